"""The webhook's certificates: the operator's own, in a Secret, and those that come as files."""

import base64
import os
import shutil
import subprocess
import time

from harness import JSON_PATCH, NAMESPACE, eventually, main, policy, run_warden, stays
from harness.paths import MUTATING, VALIDATING
from harness.pki import Authority
from harness.serving import OWN_CERTIFICATE, SECRET, SERVICE_NAME, ServingTest, served_certificate

# Replicas look every sixtieth of a certificate's life, so these two make them quick to notice.
ONE_MINUTE = "--webhook-cert-lifetime=1m"
SHORT_LIVES = ("--webhook-cert-lifetime=18s", "--webhook-ca-lifetime=24s")


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def warnings(replica):
    return [line["error"] for line in replica.operator.logs()
            if line["level"] == "warn" and "error" in line]


class CertificateTest(ServingTest):
    def setUp(self):
        super().setUp()
        self.cluster.request("DELETE", SECRET)
        self.set_bundle("")

    def set_bundle(self, pem):
        count = len(self.cluster.get(f"{VALIDATING}/node-warden")["webhooks"])
        self.cluster.patch(f"{VALIDATING}/node-warden", [
            {"op": "add", "path": f"/webhooks/{index}/clientConfig/caBundle", "value": encoded(pem)}
            for index in range(count)], JSON_PATCH)

    def admit_on_a_new_connection(self):
        self.service.hang_up()
        reply = self.try_create(policy("p"))
        self.assertEqual(reply.status, 201, reply.body)


class OwnCertificate(CertificateTest):
    def test_replicas_that_start_together_settle_on_one_secret(self):
        replicas = [self.launch_replica(OWN_CERTIFICATE) for _ in range(3)]
        self.put_in_service(*replicas)

        secret = self.secret()
        self.assertEqual(sorted(secret), ["ca.crt", "ca.key", "format", "tls.crt", "tls.key"])
        self.assertEqual(secret["format"], "1")
        self.assertEqual(self.bundles(), {secret["ca.crt"]})
        for replica in replicas:
            self.assertEqual(served_certificate(replica.webhook_port), secret["tls.crt"])
            self.assertEqual(warnings(replica), [])
            self.admit_on_a_new_connection()
        output = "".join(replica.operator.output() for replica in replicas)
        self.assertEqual(output.count("webhook certificates stored"), 1)
        self.assertNotIn(secret["tls.key"].splitlines()[1], output)

        subprocess.run(["openssl", "verify", "-x509_strict", "-purpose", "sslserver",
                        "-verify_hostname", SERVICE_NAME,
                        "-CAfile", self.plane.write_file("ca.crt", secret["ca.crt"]),
                        self.plane.write_file("tls.crt", secret["tls.crt"])],
                       check=True, capture_output=True)
        self.assertEqual(replicas[0].operator.stop(), 0)

    def test_no_admission_fails_while_the_certificate_and_the_authority_are_replaced(self):
        replicas = [self.launch_replica(OWN_CERTIFICATE, *SHORT_LIVES) for _ in range(2)]
        self.put_in_service(*replicas)
        first_authority = self.secret()["ca.crt"]

        leaves, admissions, deadline = set(), 0, time.monotonic() + 60
        while any(first_authority in bundle for bundle in self.bundles()):
            self.assertLess(time.monotonic(), deadline, "the first CA is still trusted")
            self.admit_on_a_new_connection()
            leaves.add(served_certificate(replicas[admissions % 2].webhook_port))
            admissions += 1
            time.sleep(0.05)
        self.admit_on_a_new_connection()
        self.assertGreaterEqual(len(leaves), 3)  # The first CA signed two, and then the next one.
        self.assertGreater(admissions, 20)

    def test_a_bundle_that_is_wiped_and_a_secret_that_is_deleted_are_restored(self):
        replica = self.start_replica(ONE_MINUTE)
        before = self.secret()
        self.set_bundle("")
        eventually(self.bundles, {before["ca.crt"]})

        self.cluster.delete(SECRET)
        eventually(lambda: served_certificate(replica.webhook_port) != before["tls.crt"])
        self.assertEqual(self.bundles(), {self.secret()["ca.crt"]})
        self.assertNotIn(before["ca.crt"], self.secret()["ca.crt"])

    def test_placement_webhooks_get_the_bundle_when_they_appear(self):
        self.start_replica(ONE_MINUTE, admin=True)
        for collection, kind in [(VALIDATING, "Validating"), (MUTATING, "Mutating")]:
            self.cluster.post(collection, {
                "apiVersion": "admissionregistration.k8s.io/v1",
                "kind": f"{kind}WebhookConfiguration",
                "metadata": {"name": "node-warden-placement"},
                "webhooks": [{"name": "none.example.com", "sideEffects": "None",
                              "admissionReviewVersions": ["v1"],
                              "clientConfig": {"service": {"namespace": NAMESPACE,
                                                           "name": "node-warden-webhook"}}}]})
            path = f"{collection}/node-warden-placement"
            self.addCleanup(self.cluster.delete, path)
            eventually(lambda: self.bundles(path), {self.secret()["ca.crt"]})

    def test_a_secret_of_somebody_else_is_left_alone_and_nodes_are_tainted_all_the_same(self):
        first = self.start_replica()
        self.cluster.create(policy("p"))
        first.operator.kill()
        self.cluster.patch(SECRET, {"data": {"format": None}})
        before = self.secret()

        self.cluster.add_node("n1", sick=True)
        replica = self.launch_replica(OWN_CERTIFICATE)
        eventually(self.cluster.tainted, ["n1"])
        self.assertEqual(replica.probe("/readyz"), (503, "the webhook has no certificate yet\n"))
        self.assertEqual(len(warnings(replica)), 1)
        self.assertIn("did not write", warnings(replica)[0])
        self.assertEqual(self.secret(), before)

    def test_a_secret_of_a_later_format_is_served_and_not_rewritten(self):
        self.start_replica(ONE_MINUTE).operator.kill()
        self.cluster.patch(SECRET, {"data": {"format": encoded("2"), "ca.key": None}})
        before = self.secret()

        replica = self.launch_replica(OWN_CERTIFICATE)
        eventually(lambda: replica.probe("/readyz").status, 200)
        self.assertEqual(served_certificate(replica.webhook_port), before["tls.crt"])
        stays(self.secret, before)

    def test_a_missing_right_is_named_in_the_log(self):
        replica = self.launch_replica("--webhook-cert-secret=another")
        self.assertIn(f"Secret {NAMESPACE}/another: 403", eventually(lambda: warnings(replica))[0])
        self.assertEqual(replica.probe("/healthz").status, 200)


class CertificateFiles(CertificateTest):
    def setUp(self):
        super().setUp()
        self.authority = Authority(self.plane.folder)
        self.set_bundle(self.authority.certificate.read_text())
        self.folder = self.plane.new_path("certificate")
        self.folder.mkdir()

    def project(self):
        """Puts a new pair in the folder as a kubelet does, and returns the certificate."""
        pair = self.authority.issue_server(f"DNS:{SERVICE_NAME}")
        version = self.folder / f"..{pair.key.stem}"
        version.mkdir()
        for source, name in [(pair.certificate, "tls.crt"), (pair.key, "tls.key")]:
            shutil.copy(source, version / name)
            if not (self.folder / name).is_symlink():
                (self.folder / name).symlink_to(f"..data/{name}")
        (self.folder / "..next").symlink_to(version.name)
        os.replace(self.folder / "..next", self.folder / "..data")
        return pair.certificate.read_text()

    def admit_until(self, condition):
        eventually(lambda: self.admit_on_a_new_connection() or condition())

    def test_no_admission_fails_across_a_swap_or_a_half_written_pair(self):
        self.project()
        replica = self.launch_replica(f"--webhook-cert-path={self.folder}")
        self.put_in_service(replica)

        second = self.project()
        self.admit_until(lambda: served_certificate(replica.webhook_port) == second)

        third = self.authority.issue_server(f"DNS:{SERVICE_NAME}")
        shutil.copy(third.certificate, self.folder / "tls.crt")
        self.admit_until(lambda: "does not belong" in "".join(warnings(replica)))
        self.assertEqual(served_certificate(replica.webhook_port), second)

        shutil.copy(third.key, self.folder / "tls.key")
        self.admit_until(
            lambda: served_certificate(replica.webhook_port) == third.certificate.read_text())
        self.assertFalse(self.cluster.exists(SECRET))

    def test_an_rsa_pair_which_is_cert_managers_default_serves_under_other_names(self):
        subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes",
                        "-subj", "/CN=x", "-addext", f"subjectAltName=DNS:{SERVICE_NAME}",
                        "-out", "c.pem", "-keyout", "k.pem"],
                       cwd=self.folder, check=True, capture_output=True)
        self.set_bundle((self.folder / "c.pem").read_text())
        self.put_in_service(self.launch_replica(
            f"--webhook-cert-path={self.folder}", "--webhook-cert-name=c.pem",
            "--webhook-cert-key=k.pem"))

    def test_files_that_are_missing_at_the_start_are_an_error_that_names_them(self):
        done = run_warden("run", f"--kubeconfig={self.plane.kubeconfig}",
                          "--health-probe-bind-address=0", "--webhook-bind-address=127.0.0.1:0",
                          f"--webhook-cert-path={self.folder}")
        self.assertEqual(done.returncode, 2)
        self.assertIn(f"--webhook-cert-path: {self.folder}/tls.crt: No such file", done.stderr)


if __name__ == "__main__":
    main()
