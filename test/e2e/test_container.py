"""The binary as its image runs it: alone in a read-only root, as a pod's user and account."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness import (NAMESPACE, ClusterTest, Process, eventually, main, node_warden, policy,
                     reserve_port, run_warden)
from harness.paths import DEPLOYMENT, LEASE
from harness.serving import fetch

USER = 65532
ACCOUNT = "var/run/secrets/kubernetes.io/serviceaccount"


def chmod(root, mode):
    subprocess.run(["chmod", "-R", mode, root], check=True)


class Container(ClusterTest):
    def make_root(self):
        root = Path(tempfile.mkdtemp(prefix="node-warden-root."))
        self.addCleanup(shutil.rmtree, root)
        self.addCleanup(chmod, root, "u+w")
        shutil.copy(node_warden(), root / "node-warden")
        (root / ACCOUNT).mkdir(parents=True)
        for name in ("token", "ca.crt", "namespace"):
            (root / ACCOUNT / name).symlink_to(f"..data/{name}")
        return root

    def project(self, root, name):
        """Swaps in a new token as a kubelet does."""
        token = self.plane.revocable_token(name)
        chmod(root, "u+w")
        folder = root / ACCOUNT / f"..{name}"
        folder.mkdir()
        (folder / "token").write_text(token)
        (folder / "namespace").write_text(NAMESPACE)
        shutil.copy(self.plane.authority.certificate, folder / "ca.crt")
        (root / ACCOUNT / "..next").symlink_to(folder.name)
        (root / ACCOUNT / "..next").rename(root / ACCOUNT / "..data")
        chmod(root, "a=rX")
        return token

    def start_in(self, root, *flags):
        if os.geteuid() == 0:
            enter = [f"--setuid={USER}", f"--setgid={USER}"]
        else:
            enter = [f"--map-user={USER}", f"--map-group={USER}"]
        pod = Process(["env", "-i", "KUBERNETES_SERVICE_HOST=127.0.0.1",
                       f"KUBERNETES_SERVICE_PORT={self.plane.port}", shutil.which("unshare"),
                       f"--root={root}", *enter, "/node-warden", *flags],
                      self.plane.new_path("pod.log"))
        self.addCleanup(pod.kill)
        return pod

    def test_it_works_in_an_empty_root_and_follows_a_rotating_token(self):
        self.cluster.add_node("n0", sick=True)
        self.cluster.add_node("n1")
        self.cluster.create(policy("p"))
        root = self.make_root()
        first = self.project(root, "first")
        pod = self.start_in(root, "--leader-elect", "--health-probe-bind-address=0",
                            "--enable-http2=false", "-zap-log-level", "debug")
        eventually(lambda: pod.check_running() or self.cluster.tainted(), ["n0"])

        status = Path(f"/proc/{pod.pid}/status").read_text()
        self.assertRegex(status, r"CapEff:\s0+\n")
        self.assertNotRegex(status, r"Uid:\s0\s")
        self.assertEqual(sorted(os.listdir(f"/proc/{pod.pid}/root")), ["node-warden", "var"])
        self.assertTrue(self.cluster.get(LEASE)["spec"]["holderIdentity"])

        second = self.project(root, "second")
        self.plane.revoke("first")
        revoked = self.plane.client(token=first)
        eventually(lambda: revoked.request("GET", LEASE).status, 401)
        self.cluster.make_sick("n1")
        eventually(self.cluster.tainted, ["n0", "n1"])

        self.assertEqual(pod.stop(), 0)
        self.assertNotIn(first, pod.output())
        self.assertNotIn(second, pod.output())

    def test_the_deployments_own_arguments_bring_up_all_three_servers_there(self):
        deployment = self.cluster.get(DEPLOYMENT)
        container = deployment["spec"]["template"]["spec"]["containers"][0]
        ports = {name: reserve_port() for name in ("health-probe", "metrics", "webhook")}
        root = self.make_root()
        token = self.project(root, "served")
        pod = self.start_in(root, *container["args"], *(
            f"--{name}-bind-address=127.0.0.1:{port}" for name, port in ports.items()))
        for probe in ("readinessProbe", "livenessProbe"):
            path = container[probe]["httpGet"]["path"]
            eventually(lambda path=path: pod.check_running() or fetch(ports["health-probe"], path),
                       (200, "ok\n"))
        review = fetch(ports["webhook"], "/validate-pods", secure=True, body=b"{}")
        self.assertIn("not an AdmissionReview", review.text)
        for bearer, status in ((token, 403), (self.plane.admin_token, 200)):
            scrape = fetch(ports["metrics"], "/metrics", secure=True,
                           headers={"Authorization": f"Bearer {bearer}"})
            self.assertEqual(scrape.status, status)
        self.assertEqual(pod.stop(), 0)

    def test_a_log_whose_reader_has_gone_does_not_stop_it(self):
        self.cluster.add_node("n0")
        self.cluster.create(policy("p"))
        operator = self.start_operator(
            command=["bash", "-c", 'exec "$@" > >(true) 2>&1', "-", node_warden()])
        eventually(lambda: self.cluster.reason("p"))
        self.cluster.make_sick("n0")
        eventually(self.cluster.tainted, ["n0"])
        self.assertEqual(operator.stop(), 0)

    def test_output_that_cannot_be_written_is_an_error(self):
        self.assertRegex(run_warden("version").stdout, r"^node-warden \d+\.\d+\.\d+\n")
        with open("/dev/full", "wb") as full:
            done = subprocess.run([node_warden(), "version"], stdout=full, stderr=subprocess.PIPE,
                                  text=True, check=False)
        self.assertEqual(done.returncode, 2)
        self.assertIn("No space left on device", done.stderr)


if __name__ == "__main__":
    main()
