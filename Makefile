# Short names for the everyday commands, each doing its own set-up. The build itself is CMake's.

BUILD ?= build
JOBS ?= $(shell nproc)
TOOLCHAIN := deploy/toolchain

.PHONY: all configure test clean

# The static, stripped release binary, at build/node-warden.
all: configure
	cmake --build $(BUILD) --parallel $(JOBS) --target node-warden

configure:
	@$(TOOLCHAIN)/packages.sh build test
	@test -f $(BUILD)/CTestTestfile.cmake || \
	    cmake -S . -B $(BUILD) $$(command -v ninja >/dev/null && echo -G Ninja)

# Every test, or those whose names match the regular expression ONLY.
test: configure
	cmake --build $(BUILD) --parallel $(JOBS)
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error \
	    $(if $(ONLY),--tests-regex '$(ONLY)')

clean:
	rm -rf $(BUILD)
