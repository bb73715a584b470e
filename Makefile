# Short names for the everyday commands, each doing its own set-up. The build itself is CMake's.

BUILD ?= build
JOBS ?= $(shell nproc)
# End-to-end tests mostly wait, so more of them run at once than there are cores.
TEST_JOBS ?= $(shell expr $(JOBS) + 4)
IMG ?= node-warden:latest
CONTAINER_TOOL ?= $(shell command -v docker || command -v podman || command -v buildah)
TOOLCHAIN := deploy/toolchain
RELEASE := python3 -B deploy/release/release.py --registry='$(REGISTRY)'

.PHONY: chart image-archive release test-release test-node
.PHONY: install deploy undeploy uninstall
.PHONY: all configure demo quick test test-oldest bench fuzz generate fixtures lint format package image clean

# The static, stripped release binary, at build/node-warden.
all: configure
	cmake --build $(BUILD) --parallel $(JOBS) --target node-warden

configure:
	@$(TOOLCHAIN)/packages.sh build test
	@test -f $(BUILD)/CTestTestfile.cmake || \
	    cmake -S . -B $(BUILD) $$(command -v ninja >/dev/null && echo -G Ninja)

# The operator at work on a real API server on loopback.
demo: all
	@$(TOOLCHAIN)/packages.sh openssl
	@$(TOOLCHAIN)/control-plane.sh etcd kube-apiserver kube-controller-manager kubectl >/dev/null
	@NODE_WARDEN=$(BUILD)/node-warden python3 -B test/e2e/demo.py

# What to run after each change to the core: one sanitized flavour, and no servers.
quick: configure
	cmake --build $(BUILD) --parallel $(JOBS) --target test_core test_scenario test_sim_asan
	$(BUILD)/test/test_core --jobs $(JOBS)
	$(BUILD)/test/test_scenario fixtures/scenarios/*.scenario
	$(BUILD)/test/test_sim_asan --seed 1 --count 10
	$(BUILD)/test/test_sim_asan --suite repairs --seed 1 --count 5

# Every test, or those whose names match the regular expression ONLY.
test: configure
	@$(TOOLCHAIN)/packages.sh openssl libfaketime lua5.1 iproute2 nftables
	@$(TOOLCHAIN)/control-plane.sh >/dev/null
	cmake --build $(BUILD) --parallel $(JOBS)
	ctest --test-dir $(BUILD) --parallel $(TEST_JOBS) --output-on-failure --no-tests=error \
	    $(if $(ONLY),--tests-regex '$(ONLY)')

# The end-to-end tests on the oldest Kubernetes that is supported.
test-oldest: export KUBERNETES_VERSION := 1.30.3
test-oldest:
	@server=$$($(TOOLCHAIN)/control-plane.sh kube-apiserver) && \
	    "$$server" --version | grep -F "v$$KUBERNETES_VERSION" || \
	    { echo "kube-apiserver $$KUBERNETES_VERSION is needed, not '$$server'" >&2; exit 2; }
	$(MAKE) test ONLY='$(or $(ONLY),^e2e)'

# The image and the chart under a real kubelet in a QEMU guest, or the cases that ONLY names.
test-node: image-archive chart
	@$(TOOLCHAIN)/packages.sh openssl qemu-system-x86 e2fsprogs libelf1
	@$(TOOLCHAIN)/control-plane.sh etcd kube-apiserver kube-controller-manager kube-scheduler \
	    kubectl helm >/dev/null
	GUEST=$$($(TOOLCHAIN)/guest.sh) BUILD='$(BUILD)' PYTHONPATH=test/e2e \
	    python3 -B -m unittest discover --verbose --start-directory test/node $(if $(ONLY),-k '$(ONLY)')

# Each fuzz target for ten minutes, or those whose names match ONLY.
fuzz: configure
	cmake --build $(BUILD) --parallel $(JOBS) --target fuzz_parsers_build
	ctest --test-dir $(BUILD) --build-config fuzz --parallel $(JOBS) --output-on-failure \
	    --no-tests=error --tests-regex '^long\.$(if $(ONLY),($(ONLY)))'

# Every benchmark, or those that ONLY lists; see docs/performance.md.
bench: all
	@$(TOOLCHAIN)/packages.sh iproute2 openssl time
	@$(TOOLCHAIN)/control-plane.sh etcd kube-apiserver kube-controller-manager kubectl >/dev/null
	cmake --build $(BUILD) --parallel $(JOBS) --target benchmarks
	@test/bench/run.sh $(BUILD) $(ONLY)

# deploy/crds, the other manifests' lines for each kind, and docs/reference.md.
generate: configure
	cmake --build $(BUILD) --parallel $(JOBS) --target generate
	$(BUILD)/generate

# fixtures/recordings and fixtures/wire, made again against a real API server.
fixtures: all
	@$(TOOLCHAIN)/packages.sh openssl
	@$(TOOLCHAIN)/control-plane.sh etcd kube-apiserver kubectl >/dev/null
	python3 -B test/e2e/make_wire_fixtures.py
	NODE_WARDEN=$(BUILD)/node-warden python3 -B test/e2e/make_recordings.py
	NODE_WARDEN=$(BUILD)/node-warden python3 -B test/replay/test_replay.py --rewrite

# The whole tree, or the files and folders in FILES. CMake runs again to learn of new files.
lint: configure
	@$(TOOLCHAIN)/packages.sh lint
	@cmake -B $(BUILD) -S . >/dev/null
	@BUILD=$(BUILD) JOBS=$(JOBS) .ci/lint $(FILES)

format:
	@$(TOOLCHAIN)/packages.sh lint
	@.ci/lint --format $(FILES)

# build/node-warden-VERSION-linux-ARCH.tar.gz
package: all
	cd $(BUILD) && cpack

# These three write to build/release; see docs/releasing.md. REGISTRY is where the image will be.
chart:
	@$(TOOLCHAIN)/packages.sh python3
	@$(RELEASE) chart $(BUILD)/release

image-archive: all
	@$(TOOLCHAIN)/packages.sh ca-certificates
	@$(RELEASE) image $(BUILD)/release $(BUILD)

# Without ccache, which would change the file names that assertions print, and so the bytes.
release: CONFIGURE := cmake -S . -G Ninja -DBUILD_TESTING=OFF -DCCACHE=OFF
release:
	@$(TOOLCHAIN)/packages.sh build arm64 python3 git ca-certificates
	$(CONFIGURE) -B $(BUILD)-amd64
	$(CONFIGURE) -B $(BUILD)-arm64 --toolchain $(TOOLCHAIN)/arm64.cmake
	cmake --build $(BUILD)-amd64 --parallel $(JOBS) --target node-warden
	cmake --build $(BUILD)-arm64 --parallel $(JOBS) --target node-warden
	rm -rf $(BUILD)/release
	@$(RELEASE) --download-url='$(DOWNLOAD_URL)' all $(BUILD)/release $(BUILD)-amd64 $(BUILD)-arm64

# The slow tests of what `release` wrote, or those whose names contain ONLY.
test-release: release
	@$(TOOLCHAIN)/packages.sh openssl
	@$(TOOLCHAIN)/control-plane.sh etcd kube-apiserver kube-controller-manager kubectl \
	    helm helm3 crane cosign docker-registry >/dev/null
	BUILD='$(BUILD)' REGISTRY='$(REGISTRY)' DOWNLOAD_URL='$(DOWNLOAD_URL)' PYTHONPATH=test/e2e \
	    python3 -B -m unittest discover --verbose --start-directory test/release $(if $(ONLY),-k '$(ONLY)')

# BASE names another Debian image to build in.
image:
	$(or $(CONTAINER_TOOL),$(error make image needs docker, podman or buildah)) build \
	    --tag '$(IMG)' $(if $(BASE),--build-arg 'BASE=$(BASE)') .

# On the cluster of kubectl's current context; see deploy/manage.sh --help. `install` is for the
# CRDs alone, and `undeploy` keeps them and their objects.
# COMPONENTS names folders of deploy/components.
install deploy undeploy uninstall:
	@IMG='$(IMG)' deploy/manage.sh $@

clean:
	rm -rf $(BUILD) $(BUILD)-amd64 $(BUILD)-arm64
