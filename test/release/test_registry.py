"""publish.sh with a real registry and cosign, and then an install from there with real Helm.
It signs with a key, offline. The workflow's keyless signing is not run."""

import json
import ssl
import sys
import threading

from harness import DEPLOY, POLICIES, eventually, program, reserve_port
from harness.serving import fetch
from released import BUILD, VERSION, ReleaseTest, run

PLATFORM = "platform"
DEPLOYMENT = f"/apis/apps/v1/namespaces/{PLATFORM}/deployments/node-warden"


class Published(ReleaseTest):
    def tool(self, *command):
        return run(*command, cwd=self.folder, COSIGN_PASSWORD="", DOCKER_CONFIG=str(self.folder),
                   HELM_CONFIG_HOME=str(self.folder), HELM_CACHE_HOME=str(self.folder))

    def start_registry(self):
        port = reserve_port()
        self.plane.spawn("docker-registry", "serve", self.plane.write_file("yml", json.dumps({
            "version": "0.1", "http": {"addr": f"127.0.0.1:{port}"},
            "storage": {"filesystem": {"rootdirectory": str(self.folder / "registry")}}})))
        eventually(lambda: fetch(port, "/v2/").status, 200)
        return f"127.0.0.1:{port}/team"

    def publish(self, registry):
        cosign = program("cosign")
        self.tool(sys.executable, "-B", DEPLOY / "release/release.py", f"--registry={registry}",
                  "all", "release", f"{BUILD}-amd64", f"{BUILD}-arm64")
        for name in ("ours", "other"):
            self.tool(cosign, "generate-key-pair", f"--output-key-prefix={name}")
        # Empty ones keep cosign from Sigstore's public services.
        self.tool(cosign, "signing-config", "create", "--out=signing.json")
        self.tool(cosign, "trusted-root", "create", "--out=root.json")
        self.tool(DEPLOY / "release/publish.sh", "release", registry, "--key=ours.key",
                  "--signing-config=signing.json", "--trusted-root=root.json")

    def check_signatures(self, registry):
        for command, *subject in (
                ("verify", f"{registry}/node-warden:{VERSION}"),
                ("verify", f"{registry}/charts/node-warden:{VERSION}"),
                ("verify-blob", "--bundle=release/SHA256SUMS.sigstore.json", "release/SHA256SUMS")):
            verify = (program("cosign"), command, "--trusted-root=root.json",
                      "--insecure-ignore-tlog", *subject)
            self.tool(*verify, "--key=ours.pub")
            with self.assertRaisesRegex(AssertionError, "signature"):
                self.tool(*verify, "--key=other.pub")

    def pull(self, image, architecture):
        """Returns the entry point, in the image's unpacked files."""
        crane = (program("crane"), f"--platform=linux/{architecture}")
        root = self.folder / architecture
        root.mkdir()
        self.tool(*crane, "export", image, "files.tar")
        self.tool("tar", "--extract", "--file=files.tar", f"--directory={root}")
        config = json.loads(self.tool(*crane, "config", image))
        self.assertEqual((config["architecture"], config["config"]["User"]),
                         (architecture, "65532:65532"))
        entry_point = root / config["config"]["Entrypoint"][0].lstrip("/")
        self.assertEqual((root / "manager").resolve(), entry_point.resolve())
        self.assertEqual(entry_point.read_bytes(), self.program_for(architecture).read_bytes())
        trusted = ssl.create_default_context(cafile=root / "etc/ssl/certs/ca-certificates.crt")
        self.assertGreater(len(trusted.get_ca_certs()), 100)
        return entry_point

    def report_available(self):
        """Stands in for the Deployment's controller and its pods, so that --wait ends."""
        eventually(lambda: self.cluster.exists(DEPLOYMENT), timeout=120)
        counts = dict.fromkeys(
            ("replicas", "updatedReplicas", "readyReplicas", "availableReplicas"), 2)
        self.cluster.patch(f"{DEPLOYMENT}/status", {"status": {
            **counts, "observedGeneration": 1, "conditions": [
                {"type": "Available", "status": "True"},
                {"type": "Progressing", "status": "True", "reason": "NewReplicaSetAvailable"}]}})

    def install(self, *arguments):
        threading.Thread(target=self.report_available, daemon=True).start()
        self.helm("install", *arguments, "--wait", "--timeout=2m")

    def test_it_is_signed_and_installs_from_the_registry(self):
        registry = self.start_registry()
        self.publish(registry)
        self.check_signatures(registry)
        release = ("warden", f"oci://{registry}/charts/node-warden", f"--version={VERSION}",
                   "--plain-http", f"--namespace={PLATFORM}", "--create-namespace",
                   "--set=components.drain=true,packs.kubelet=true")
        self.install(*release)
        packed = [each["metadata"]["uid"] for each in self.cluster.items(POLICIES)]
        self.assertTrue(packed)
        self.helm("upgrade", *release)
        self.assertEqual([each["metadata"]["uid"] for each in self.cluster.items(POLICIES)], packed)

        image = self.cluster.get(DEPLOYMENT)["spec"]["template"]["spec"]["containers"][0]["image"]
        self.assertEqual(image, f"{registry}/node-warden:{VERSION}")
        self.pull(image, "arm64")
        self.check_main_job([self.pull(image, "amd64")], PLATFORM)


class PublishedWithHelm3(Published):
    helm_program = "helm3"

    def install(self, *arguments):
        """Its --wait reads ReplicaSets, which nothing makes here."""
        self.helm("install", *arguments)
