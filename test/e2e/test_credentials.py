"""Every way that a kubeconfig can name a server and a user, and the ways it can be wrong."""

import base64
import json
import sys

from harness import NODES, OPERATOR_USER, ClusterTest, eventually, main, policy, run_warden
from harness.pki import Authority
from harness.tunnel import Tunnel

EXEC_VERSION = "client.authentication.k8s.io/v1"
PLUGIN = """
import json, os, sys
version = json.loads(os.environ["KUBERNETES_EXEC_INFO"])["apiVersion"]
with open(os.environ["STATUS_FILE"]) as status:
    json.dump({"apiVersion": version, "kind": "ExecCredential", "status": json.load(status)},
              sys.stdout)
"""


def encoded(path):
    return base64.b64encode(path.read_bytes()).decode()


class CredentialsTest(ClusterTest):
    def kubeconfig(self, user=None, cluster=None):
        return self.plane.write_kubeconfig(user or {"token": self.plane.token()}, cluster)


class Accepted(CredentialsTest):
    def setUp(self):
        self.cluster.add_node("n1", sick=True)
        self.cluster.create(policy("p"))

    def assert_works(self, user=None, cluster=None):
        operator = self.start_operator("--log-level=debug",
                                       kubeconfig=self.kubeconfig(user, cluster))
        eventually(self.cluster.tainted, ["n1"])
        return operator

    def assert_survives_rotation(self, user, provide):
        old, new = self.plane.token(), self.plane.token()
        provide(old)
        proxy = self.start_proxy()
        operator = self.assert_works(user, {"server": proxy.url})
        provide(new)
        proxy.refuse(lambda request: request.headers["authorization"] == f"Bearer {old}", 401)
        self.cluster.heal("n1")
        eventually(self.cluster.tainted, [])
        self.assertEqual(proxy.requests("PATCH", NODES)[-1].headers["authorization"],
                         f"Bearer {new}")
        for token in (old, new):
            self.assertNotIn(token, operator.output())

    def plugin(self, status_file):
        return {"exec": {"apiVersion": EXEC_VERSION, "command": sys.executable,
                         "args": ["-c", PLUGIN], "interactiveMode": "Never",
                         "env": [{"name": "STATUS_FILE", "value": str(status_file)}]}}

    def test_client_certificate_by_relative_paths(self):
        pair = self.plane.authority.issue_client(OPERATOR_USER)
        self.assert_works({"client-certificate": pair.certificate.name,
                           "client-key": pair.key.name})

    def test_a_renewed_client_certificate_replaces_one_that_is_refused(self):
        # As with one that has expired, the handshake succeeds and each request gets 401.
        pair = Authority(self.plane.folder).issue_client(OPERATOR_USER)
        operator = self.start_operator(kubeconfig=self.kubeconfig(
            {"client-certificate": str(pair.certificate), "client-key": str(pair.key)}))
        eventually(lambda: "Unauthorized" in operator.output())
        renewed = self.plane.authority.issue_client(OPERATOR_USER)
        renewed.certificate.replace(pair.certificate)
        renewed.key.replace(pair.key)
        eventually(self.cluster.tainted, ["n1"])

    def test_what_kubectl_flattens_into_yaml(self):
        pair = self.plane.authority.issue_client(OPERATOR_USER)
        source = self.kubeconfig({"client-certificate": str(pair.certificate),
                                  "client-key": str(pair.key)})
        flat = self.plane.kubectl("config", "view", "--flatten", f"--kubeconfig={source}").stdout
        self.assertIn(f"client-key-data: {encoded(pair.key)}", flat)
        self.start_operator(kubeconfig=self.plane.write_file("flat.yaml", flat))
        eventually(self.cluster.tainted, ["n1"])

    def test_a_token_file_that_rotates(self):
        path = self.plane.new_path("token")
        self.assert_survives_rotation({"tokenFile": str(path)},
                                      lambda token: path.write_text(f"{token}\n"))

    def test_an_exec_plugin_whose_token_is_revoked(self):
        path = self.plane.new_path("status.json")
        self.assert_survives_rotation(self.plugin(path),
                                      lambda token: path.write_text(json.dumps({"token": token})))

    def test_an_exec_plugin_with_a_certificate(self):
        pair = self.plane.authority.issue_client(OPERATOR_USER)
        status = {"clientCertificateData": pair.certificate.read_text(),
                  "clientKeyData": pair.key.read_text()}
        self.assert_works(self.plugin(self.plane.write_file("status.json", json.dumps(status))))

    def test_tls_server_name(self):
        proxy = self.start_proxy(certificate=self.plane.authority.issue_server("DNS:api.invalid"))
        self.assert_works(cluster={"server": proxy.url, "tls-server-name": "api.invalid"})

    def test_ipv6(self):
        self.assert_works(cluster={"server": self.start_proxy(host="::1").url})

    def test_proxy_url(self):
        tunnel = Tunnel(self.plane.port)
        self.addCleanup(tunnel.close)
        self.assert_works(cluster={"proxy-url": tunnel.url})
        self.assertEqual(set(tunnel.targets), {f"127.0.0.1:{self.plane.port}"})


class Refused(CredentialsTest):
    def assert_refused(self, cause, *arguments):
        with self.subTest(cause):
            done = run_warden("run", "--health-probe-bind-address=0", *arguments, timeout=20)
            self.assertEqual((done.returncode, done.stdout), (2, ""))
            self.assertEqual(len(done.stderr.splitlines()), 1, done.stderr)
            self.assertIn(cause, done.stderr)

    def test_a_server_that_cannot_prove_its_name_gets_no_request(self):
        flawed = {"another name": self.plane.authority.issue_server("DNS:api.invalid"),
                  "another address": self.plane.authority.issue_server("IP:127.0.0.2"),
                  "another CA": Authority(self.plane.folder).issue_server("IP:127.0.0.1")}
        for flaw, certificate in flawed.items():
            with self.subTest(flaw):
                proxy = self.start_proxy(certificate=certificate)
                operator = self.start_operator(via=proxy.url)
                eventually(lambda o=operator: "certificate" in o.output().lower())
                operator.kill()
                self.assertEqual(proxy.requests(), [])

    def test_a_proxy_that_does_not_parse_is_named_without_its_password(self):
        kubeconfig = self.kubeconfig(cluster={"proxy-url": "http://me:sesame#1@127.0.0.1:1"})
        done = run_warden("cleanup", f"--kubeconfig={kubeconfig}", timeout=20)
        self.assertEqual(done.returncode, 2)
        self.assertNotIn("sesame", done.stderr)
        self.assertIn("proxy-url", done.stderr)

    def test_bad_flags(self):
        valid = f"--kubeconfig={self.kubeconfig()}"
        self.assert_refused("leader-elekt", valid, "--leader-elekt")
        self.assert_refused("status-list-limit", valid, "--status-list-limit=5001")
        self.assert_refused("status-list-limit", valid, "--status-list-limit=many")
        self.assert_refused("status-list-limit", valid, "--status-list-limit")
        self.assert_refused("loud", valid, "--log-level=loud")
        self.assert_refused("stray", valid, "stray")
        self.assert_refused("staging", valid, "--context=staging")

    def test_bad_kubeconfigs(self):
        missing = str(self.plane.new_path("missing"))
        failing = {"apiVersion": EXEC_VERSION, "command": "false", "interactiveMode": "Never"}
        for cause, path in [
            (missing, missing),
            ("broken.yaml", self.plane.write_file("broken.yaml", "clusters: [unclosed\n")),
            ("context", self.plane.write_file("empty.yaml", "")),
            ("server", self.kubeconfig(cluster={"server": None})),
            (missing, self.kubeconfig(cluster={"certificate-authority": missing})),
            ("certificate-authority-data", self.kubeconfig(
                cluster={"certificate-authority": None, "certificate-authority-data": "%%%"})),
            (missing, self.kubeconfig({"tokenFile": missing})),
            ("client-key", self.kubeconfig(
                {"client-certificate": str(self.plane.authority.certificate)})),
            ("auth-provider", self.kubeconfig({"auth-provider": {"name": "oidc"}})),
            ("false", self.kubeconfig({"exec": failing})),
            (missing, self.kubeconfig({"exec": {**failing, "command": missing}})),
        ]:
            self.assert_refused(cause, f"--kubeconfig={path}")


if __name__ == "__main__":
    main()
