"""TLS, proxies and name lookup: each case runs kubectl and node-warden on one kubeconfig."""

import json
import re
import ssl
import subprocess

from harness import ClusterTest, main, node_warden, program
from harness.listener import Listener
from harness.pki import certificate, edited, resized
from harness.process import child_environment
from harness.tunnel import SocksTunnel, TlsFront, Tunnel

CA = "basicConstraints=critical,CA:TRUE"
LOOPBACK = "subjectAltName=IP:127.0.0.1"
NAME = "api.cluster.test"
NAMED = f"subjectAltName=DNS:{NAME}"
UNKNOWN_CRITICAL = "1.3.6.1.4.1.99999.1=critical,ASN1:NULL"
BAD_URI = f"{LOOPBACK},URI:http://a..b/"
UUID_OID = f"2.25.{2 ** 127}"
EXPIRED = ["-days", "0"]
PSS = ["-sigopt", "rsa_padding_mode:pss", "-sigopt", "rsa_pss_saltlen:digest"]
DESKTOP_HOSTS = "hosts: myhostname mdns4_minimal [NOTFOUND=return] resolve files\n"


class LikeKubectl(ClusterTest):
    """The real API server, behind a front that presents the case's certificates."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.root = cls.issue("root", CA)
        version = subprocess.check_output([program("kubectl"), "version", "--client", "-ojson"])
        cls.go_minor = int(re.search(rb'"go1\.(\d+)', version)[1])

    @classmethod
    def issue(cls, name, *extensions, **settings):
        return certificate(cls.plane.folder, name, *extensions, **settings)

    def leaf(self, *extensions, issuer=None, **settings):
        return self.issue("server", *(extensions or [LOOPBACK]), issuer=issuer or self.root,
                          **settings)

    def bundle(self, *pairs):
        return self.plane.write_file("pem", "".join(p.certificate.read_text() for p in pairs))

    def serving(self, *chain, version=None):
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.set_ciphers("DEFAULT:@SECLEVEL=0")
        tls.load_cert_chain(self.bundle(*chain), chain[0].key)
        if version:
            tls.minimum_version = tls.maximum_version = version
        return tls

    def kubeconfig(self, tls, root=None, host="127.0.0.1", user=None, **cluster):
        self.front = TlsFront(self.plane.port, tls)
        self.addCleanup(self.front.close)
        return self.plane.write_kubeconfig(user or {"token": self.plane.admin_token}, {
            "server": f"https://{host}:{self.front.port}",
            "certificate-authority": str((root or self.root).certificate),
            **{key.replace("_", "-"): value for key, value in cluster.items()}})

    def presenting(self, *chain, **settings):
        return self.kubeconfig(self.serving(*chain), **settings)

    def run_both(self, kubeconfig, env=None, prefix=()):
        """Yields kubectl's result, and then ours."""
        for command in ([program("kubectl"), "get", "--raw=/api/v1/nodes"],
                        [node_warden(), "cleanup"]):
            yield subprocess.run([*prefix, *command, f"--kubeconfig={kubeconfig}"], text=True,
                                 env=child_environment(env), stdin=subprocess.DEVNULL,
                                 capture_output=True, timeout=60, check=False)

    def assert_both_work(self, kubeconfig, **settings):
        for done in self.run_both(kubeconfig, **settings):
            self.assertEqual(done.returncode, 0, f"{done.args}: {done.stderr}")

    def assert_both_refuse(self, cause, kubeconfig, since_go=0, **settings):
        """We always refuse. kubectl must if it was built with Go 1.`since_go` or later."""
        with self.subTest(cause):
            results = self.run_both(kubeconfig, **settings)
            kubectl = next(results)
            if self.go_minor >= since_go:
                self.assertRegex(kubectl.stderr, "x509|tls|unable to load root certificates")
            else:
                self.front.got_request = False
            ours = next(results)
            self.assertEqual(ours.returncode, 2)
            self.assertIn(cause, ours.stderr)
            self.assertFalse(self.front.got_request)

    def assert_only_kubectl_works(self, kubeconfig, *phrases):
        with self.subTest(phrases):
            kubectl, ours = self.run_both(kubeconfig)
            self.assertEqual((kubectl.returncode, ours.returncode), (0, 2), kubectl.stderr)
            for phrase in phrases:
                self.assertIn(phrase, ours.stderr)


class Handshakes(LikeKubectl):
    def test_each_version_with_each_kind_of_key(self):
        for key in ("rsa:2048", "P-384"):
            leaf = self.leaf(key=key)
            for version in (ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3):
                with self.subTest(key, version=version):
                    self.assert_both_work(self.kubeconfig(self.serving(leaf, version=version)))

    def test_a_name_is_sent_as_sni_and_an_address_is_not(self):
        leaf = self.leaf(f"{LOOPBACK},DNS:{NAME}")
        for name in (None, NAME):
            self.assert_both_work(self.presenting(leaf, tls_server_name=name))
            self.assertEqual(self.front.server_names, {name})

    def test_insecure_skip_tls_verify_takes_any_well_formed_certificate(self):
        leaf = self.issue("other", UNKNOWN_CRITICAL, "extendedKeyUsage=clientAuth", signing=EXPIRED)
        self.assert_both_work(
            self.presenting(leaf, certificate_authority=None, insecure_skip_tls_verify=True))
        for cause, since_go, leaf in [("subjectAltName", 0, self.leaf(BAD_URI)),
                                      ("1024 bits", 24, self.leaf(key="rsa:768"))]:
            self.assert_both_refuse(cause, self.kubeconfig(
                self.serving(leaf, version=ssl.TLSVersion.TLSv1_2), certificate_authority=None,
                insecure_skip_tls_verify=True), since_go)

    def test_ed25519_is_named_with_the_remedy(self):
        signer = self.issue("signer", CA, key="ed25519")
        client = self.issue("client", LOOPBACK, key="ed25519")
        user = {"token": self.plane.admin_token, "client-certificate": str(client.certificate),
                "client-key": str(client.key)}
        for kubeconfig in (self.presenting(self.leaf(key="ed25519")),
                           self.presenting(self.leaf(issuer=signer), root=signer),
                           self.presenting(self.leaf(), user=user)):
            self.assert_only_kubectl_works(kubeconfig, "Ed25519", "RSA or ECDSA")

    def test_a_p224_authority_is_named_with_the_remedy(self):
        signer = self.issue("signer", CA, key="P-224", issuer=self.root)
        leaf = self.leaf(issuer=signer)
        for kubeconfig in (
                self.presenting(leaf, root=signer), self.presenting(leaf, signer),
                self.presenting(leaf, certificate_authority=str(self.bundle(signer, self.root)))):
            self.assert_only_kubectl_works(kubeconfig, "P-224", "ECDSA (P-256, P-384 or P-521)")

    def test_a_server_with_only_cbc_ciphers_is_named_with_the_remedy(self):
        tls = self.serving(self.leaf(), version=ssl.TLSVersion.TLSv1_2)
        tls.set_ciphers("ECDHE-ECDSA-AES128-SHA")
        self.assert_only_kubectl_works(self.kubeconfig(tls), "AES-GCM or ChaCha20")

    def test_a_server_that_does_not_speak_tls_is_named(self):
        def answer(connection):
            connection.recv(4096)
            connection.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")
            connection.recv(1)
        plain = Listener("127.0.0.1", answer)
        self.addCleanup(plain.close)
        kubeconfig = self.presenting(self.leaf(), server=f"https://{plain.address}")
        self.assertIn("not TLS", list(self.run_both(kubeconfig))[1].stderr)

    def test_a_server_that_wants_a_client_certificate(self):
        for version in (ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3):
            tls = self.serving(self.leaf(), version=version)
            tls.verify_mode = ssl.CERT_REQUIRED
            tls.load_verify_locations(self.root.certificate)
            middle = self.issue("middle", CA, "nameConstraints=critical,permitted;DNS:test",
                                issuer=self.root)
            client = self.issue("client", "extendedKeyUsage=clientAuth", issuer=middle)
            self.assert_both_work(self.kubeconfig(tls, user={
                "token": self.plane.admin_token, "client-key": str(client.key),
                "client-certificate": str(self.bundle(client, middle))}))
        tls.maximum_version = tls.minimum_version = ssl.TLSVersion.TLSv1_2
        self.assert_both_refuse("client certificate", self.kubeconfig(tls))


class Chains(LikeKubectl):
    def test_a_pinned_leaf_as_the_authority(self):
        leaf = self.leaf()
        self.assert_both_work(self.presenting(leaf, root=leaf))
        self.assert_both_refuse("unknown authority", self.presenting(self.leaf(), root=leaf))

    def test_a_chain_out_of_order_and_with_unrelated_certificates(self):
        upper = self.issue("upper", CA, issuer=self.root)
        lower = self.issue("lower", CA, issuer=upper)
        unrelated = self.issue("unrelated", CA, UNKNOWN_CRITICAL)
        leaf = self.leaf(issuer=lower)
        self.assert_both_work(self.presenting(leaf, self.root, unrelated, upper, lower))
        self.assert_both_work(self.presenting(leaf, root=lower))
        self.assert_both_refuse("unknown authority", self.presenting(leaf, lower))

    def test_an_expired_path_does_not_hide_a_good_one(self):
        old = self.issue("middle", CA, issuer=self.root, signing=EXPIRED)
        new = self.issue("middle", CA, issuer=self.root, key=old.key)
        leaf = self.leaf(issuer=old)
        self.assert_both_work(self.presenting(leaf, old, new))
        self.assert_both_refuse("expired", self.presenting(leaf, old))

    def test_what_go_lets_pass(self):
        rsa = self.issue("rsa", CA, "keyUsage=keyCertSign,encipherOnly", key="rsa:2048")
        self.assert_both_work(self.presenting(self.leaf(issuer=rsa, signing=PSS), root=rsa))
        self.assert_both_work(self.presenting(self.leaf(
            LOOPBACK, "keyUsage=critical,keyEncipherment", "certificatePolicies=critical,1.2.3")))
        self.assert_both_work(self.presenting(self.leaf(
            f"{LOOPBACK},DNS:a..b,email:nobody,URI:urn:%,URI:s://u:p@[::1]:1/%20?%,RID:1.2.3",
            f"certificatePolicies=1.2.3,{UUID_OID}", "crlDistributionPoints=URI:http://a..b",
            "authorityInfoAccess=OCSP;URI:http://a.test", "1.2.3=DER:ff")))

    def leaf_with_a_loosely_encoded_signature(self):
        """Three in four ECDSA signatures have a number that needs a leading zero."""
        while True:
            leaf = self.leaf()
            signature = ssl.PEM_cert_to_DER_cert(leaf.certificate.read_text())[-70:]
            if (at := signature.find(b"\x02\x21\x00")) >= 0:
                return edited(leaf, signature[at:], b"\x02\x81\x20" + signature[at + 3:])

    def test_a_flaw_in_the_leaf(self):
        impostor = self.issue("root", CA)
        for cause, leaf, *since_go in [
            ("expired", self.leaf(signing=EXPIRED)),
            ("SHA-1", self.leaf(signing=["-sha1"])),
            ("1024 bits", self.leaf(key="rsa:768"), 24),
            ("signature", self.leaf(issuer=impostor)),
            ("signature", self.leaf_with_a_loosely_encoded_signature()),
            ("subjectAltName", self.leaf(BAD_URI)),
            ("serverAuth", self.leaf(LOOPBACK, "extendedKeyUsage=clientAuth")),
            ("1.3.6.1.4.1.99999.1", self.leaf(LOOPBACK, UNKNOWN_CRITICAL)),
            ("negative serial", self.leaf(signing=["-set_serial", "-5"]), 23),
        ]:
            tls = self.serving(leaf, version=ssl.TLSVersion.TLSv1_2)
            self.assert_both_refuse(cause, self.kubeconfig(tls), *since_go)

    def test_rsa_pss_with_parameters_that_go_does_not_know(self):
        rsa = self.issue("rsa", CA, key="rsa:2048")
        for option in ("rsa_pss_saltlen:20", "rsa_mgf1_md:sha384"):
            leaf = self.leaf(issuer=rsa, signing=[*PSS, "-sigopt", option])
            self.assert_both_refuse("RSA-PSS", self.presenting(leaf, root=rsa))

    def test_a_flaw_in_an_issuer(self):
        for cause, extensions, *since_go in [
            ("may not sign", ["basicConstraints=CA:FALSE"]),
            ("may not sign", ["basicConstraints=CA:FALSE,pathlen:1"]),
            ("may not sign", ["keyUsage=keyCertSign"]),
            ("may not sign", [CA, "keyUsage=digitalSignature"]),
            ("serverAuth", [CA, "extendedKeyUsage=clientAuth"]),
            ("critical extension", [CA, UNKNOWN_CRITICAL]),
            ("explicit policy", [CA, "policyConstraints=requireExplicitPolicy:0"], 24),
            ("critical extension", [CA, "subjectAltName=critical,RID:1.2.3"]),
        ]:
            middle = self.issue("middle", *extensions, issuer=self.root)
            self.assert_both_refuse(cause, self.presenting(self.leaf(issuer=middle), middle),
                                    *since_go)

    def test_a_flaw_in_the_root(self):
        for cause, root in [("path length", self.issue("root", f"{CA},pathlen:0")),
                            ("expired", self.issue("root", CA, signing=EXPIRED))]:
            middle = self.issue("middle", CA, issuer=root)
            self.assert_both_refuse(
                cause, self.presenting(self.leaf(issuer=middle), middle, root=root))

    def test_name_constraints(self):
        names = f"{LOOPBACK},DNS:{NAME},URI:spiffe://id.test/api,email:ops@mail.test"
        for allowed, constraints in [
            (True, "critical,permitted;DNS:Cluster.test,permitted;IP:127.0.0.0/255.0.0.0"),
            (True, "critical,permitted;URI:.test,permitted;email:mail.test,excluded;DNS:ter.test"),
            (False, f"critical,permitted;DNS:.{NAME}"),
            (False, "permitted;DNS:other.test"),
            (False, "permitted;DNS:test,excluded;DNS:cluster.test"),
            (False, "permitted;IP:::1/ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff"),
            (False, "excluded;IP:127.0.0.0/255.0.0.0"),
            (False, "excluded;URI:id.test"),
            (False, "permitted;email:root@mail.test"),
        ]:
            with self.subTest(constraints):
                middle = self.issue("middle", CA, f"nameConstraints={constraints}",
                                    issuer=self.root)
                leaf = self.leaf(names, issuer=middle)
                if allowed:
                    self.assert_both_work(self.presenting(leaf, middle))
                else:
                    self.assert_both_refuse("name constraints", self.presenting(leaf, middle))
        self.assert_both_refuse("name constraints", self.presenting(leaf, root=middle))

    def test_any_name_constraint_requires_names_that_can_be_parsed(self):
        middle = self.issue("middle", CA, "nameConstraints=excluded;URI:a.test", issuer=self.root)
        for name in ("DNS:a..b", "email:nobody", "URI:urn:a://b.test", "URI:s://b.test:1:2"):
            leaf = self.leaf(f"{LOOPBACK},{name}", issuer=middle)
            self.assert_both_refuse("name constraints", self.presenting(leaf, middle))

    def test_the_name_must_be_a_subject_alternative_name_of_its_own_kind(self):
        wildcard = self.leaf("subjectAltName=DNS:*.Cluster.test")
        self.assert_both_work(self.presenting(wildcard, tls_server_name=NAME))
        for name, leaf in [
            ("127.0.0.1", self.issue("127.0.0.1", "extendedKeyUsage=serverAuth", issuer=self.root)),
            ("127.0.0.1", self.leaf("subjectAltName=DNS:127.0.0.1")),
            (NAME, self.issue(NAME, "extendedKeyUsage=serverAuth", issuer=self.root)),
            (NAME, self.leaf(f"subjectAltName=URI:{NAME}")),
            (f"a.{NAME}", wildcard),
            ("cluster.test", wildcard),
        ]:
            self.assert_both_refuse(f"not for {name}", self.presenting(leaf, tls_server_name=name))

    def test_a_final_dot(self):
        plain, dotted = self.leaf(NAMED), self.leaf(f"{NAMED}.")
        for leaf in (plain, dotted, self.leaf("subjectAltName=DNS:*.cluster.test")):
            self.assert_both_work(self.presenting(leaf, tls_server_name=f"{NAME}."))
            self.assertEqual(self.front.server_names, {NAME})
        for name, leaf in [(NAME, dotted),
                           (f"{NAME}.", self.leaf("subjectAltName=DNS:*.cluster.test."))]:
            self.assert_both_refuse(f"not for {name};", self.presenting(leaf, tls_server_name=name))

    def test_a_malformed_extension_even_where_the_path_does_not_need_it(self):
        leaf = self.leaf()
        for cause, since_go, extension in [
            ("subjectAltName", 0, BAD_URI),
            ("subjectAltName", 0, f"{LOOPBACK},DNS:caf\u00e9.test"),
            ("subjectAltName", 0, f"{LOOPBACK},URI:http://a:port/"),
            ("repeated policy", 24, "certificatePolicies=1.2.3,1.2.3"),
            ("31 bits", 0, f"{UUID_OID}=ASN1:NULL"),
            ("extendedKeyUsage", 0, f"extendedKeyUsage=serverAuth,{UUID_OID}"),
            ("keyUsage", 0, "keyUsage=DER:03020781"),
            ("basicConstraints", 0, "basicConstraints=DER:3003010101"),
            ("crlDistributionPoints", 0, "crlDistributionPoints=DER:30020500"),
            ("authorityInfoAccess", 0, "authorityInfoAccess=DER:30023000"),
            ("policyMappings", 24, "policyMappings=DER:30023000"),
            ("policyConstraints", 24, "policyConstraints=DER:30028100"),
            ("inhibitAnyPolicy", 24, "inhibitAnyPolicy=DER:0500"),
            ("nameConstraints", 0, "nameConstraints=permitted;DNS:a..test"),
            ("nameConstraints", 0, "nameConstraints=excluded;IP:10.0.0.0/255.0.255.0"),
        ]:
            unused = self.issue("other", extension, key=leaf.key)
            self.assert_both_refuse(cause, self.presenting(leaf, unused), since_go)

    def test_a_malformed_certificate_even_where_the_path_does_not_need_it(self):
        leaf = self.leaf()
        other = self.issue("a_b", "1.2.3=ASN1:NULL", "1.2.4=critical,ASN1:NULL")
        compressed, exponent = self.plane.new_path("key"), self.plane.new_path("key")
        for command in (["ec", "-in", other.key, "-conv_form", "compressed", "-out", compressed],
                        ["genpkey", "-algorithm", "RSA", "-pkeyopt", "rsa_keygen_bits:1024",
                         "-pkeyopt", f"rsa_keygen_pubexp:{2 ** 64 + 1}", "-out", exponent]):
            subprocess.run(["openssl", *command], check=True, capture_output=True)
        for cause, since_go, unused in [
            ("1.2.3 twice", 0, edited(other, b"\x06\x02\x2a\x04", b"\x06\x02\x2a\x03")),
            ("string type", 0, edited(other, b"\x0c\x03a_b", b"\x13\x03a_b")),
            ("strict DER", 0, edited(other, b"\x04\x01\x01\xff", b"\x04\x01\x01\x01")),
            ("compressed", 0, self.issue("other", CA, key=compressed)),
            ("exponent", 0, self.issue("other", CA, key=exponent)),
            ("negative serial", 23, self.issue("other", CA, signing=["-set_serial", "-5"])),
            ("critical subjectKey", 23, self.issue("other", "subjectKeyIdentifier=critical,hash")),
        ]:
            self.assert_both_refuse(cause, self.presenting(leaf, unused), since_go)

    def test_an_unsupported_algorithm_that_the_path_does_not_need(self):
        edwards = self.issue("edwards", CA, key="ed25519")
        middle = self.issue("middle", CA, issuer=edwards)
        certified = self.issue("certified", CA, key=edwards.key, issuer=self.root)
        self.assert_both_work(self.presenting(self.leaf(), edwards, middle, certified))
        self.assert_both_work(self.presenting(self.leaf(issuer=middle), middle, root=middle))
        self.assert_both_work(self.presenting(
            self.leaf(issuer=edwards), certificate_authority=None, insecure_skip_tls_verify=True))

    def test_an_unsupported_algorithm_does_not_hide_a_malformed_certificate(self):
        edwards = self.issue("edwards", CA, key="ed25519")
        ed448 = self.issue("ed448", CA, key="ed448")
        for cause, unused in [
            ("subjectAltName", self.issue("other", BAD_URI, issuer=edwards)),
            ("subjectAltName", self.issue("other", BAD_URI, key=edwards.key)),
            ("Ed25519 key", edited(ed448, b"\x2b\x65\x71", b"\x2b\x65\x70")),
        ]:
            for version in (ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3):
                tls = self.serving(self.leaf(), unused, version=version)
                self.assert_both_refuse(cause, self.kubeconfig(tls))

    def test_an_algorithm_with_the_wrong_parameters(self):
        ecdsa, rsa = bytes.fromhex("06082a8648ce3d040302"), bytes.fromhex("06092a864886f70d010101")
        for cause, root, old, new in [
            ("strict DER", self.root, ecdsa, ecdsa + b"\0\0"),
            ("RSA key", self.issue("rsa", CA, key="rsa:2048"), rsa + b"\5\0", rsa),
        ]:
            self.assert_both_refuse(
                cause, self.presenting(self.leaf(issuer=root), root=resized(root, old, new)))

    def test_an_issuer_with_an_unsupported_key_is_not_taken_for_an_impostor(self):
        root = self.issue("pss", CA, key="rsa-pss:2048")
        self.assert_both_refuse("key of an unsupported type",
                                self.presenting(self.leaf(issuer=root, signing=PSS), root=root))

    def test_a_malformed_authority_is_passed_over(self):
        malformed = self.issue("root", CA, BAD_URI)
        both = str(self.bundle(malformed, self.root))
        self.assert_both_work(self.presenting(self.leaf(), certificate_authority=both))
        self.assert_both_refuse("subjectAltName",
                                self.presenting(self.leaf(issuer=malformed), root=malformed))


class Environment(LikeKubectl):
    def with_etc(self, **files):
        """A command prefix that replaces files of /etc, in a mount namespace of its own."""
        files = {"hosts": f"127.0.0.1 {NAME}\n", "nsswitch.conf": "hosts: files\n", **files}
        mounts = [f"mount --bind {self.plane.write_file(name, text)} /etc/{name}"
                  for name, text in files.items()]
        return ["unshare", "--map-root-user", "--mount", "sh", "-c",
                " && ".join([*mounts, 'exec "$@"']), "sh"]

    def tunnel(self, kind=Tunnel, *arguments):
        tunnel = kind(self.front.port, *arguments)
        self.addCleanup(tunnel.close)
        return tunnel

    def test_the_system_s_authorities(self):
        kubeconfig = self.presenting(self.leaf(), certificate_authority=None)
        folder, other = self.plane.new_path("certs"), self.bundle(self.issue("other", CA))
        folder.mkdir()
        (folder / "README").write_text("not a certificate")
        self.assert_both_refuse("unknown authority", kubeconfig,
                                env={"SSL_CERT_FILE": str(other), "SSL_CERT_DIR": str(folder)})
        (folder / "any name").symlink_to(self.root.certificate)
        for env in ({"SSL_CERT_FILE": str(self.root.certificate)},
                    {"SSL_CERT_FILE": str(other), "SSL_CERT_DIR": f"{folder}/gone:{folder}"},
                    {"SSL_CERT_FILE": f"{folder}/gone", "SSL_CERT_DIR": str(folder)}):
            self.assert_both_work(kubeconfig, env=env)

    def test_the_kubeconfig_s_authority_replaces_the_system_s(self):
        kubeconfig = self.presenting(self.leaf(), root=self.issue("other", CA))
        self.assert_both_refuse("unknown authority", kubeconfig, env={
            "SSL_CERT_FILE": str(self.root.certificate), "SSL_CERT_DIR": str(self.plane.folder)})

    def test_a_token_serves_only_while_its_file_cannot(self):
        leaf, good = self.leaf(), self.plane.admin_token
        for token, path in [(good, self.plane.new_path("missing")),
                            (good, self.plane.write_file("empty", "")),
                            ("stale", self.plane.write_file("token", good))]:
            self.assert_both_work(
                self.presenting(leaf, user={"token": token, "tokenFile": str(path)}))

    def test_the_last_value_of_a_repeated_key_counts(self):
        kubeconfig = self.presenting(self.leaf())
        members = [f'"{key}": {json.dumps(value)}' for key, value in [
            ("current-context", "missing"), *json.loads(kubeconfig.read_text()).items()]]
        for form, text in [("YAML", "\n".join(members)), ("JSON", f"{{{', '.join(members)}}}")]:
            with self.subTest(form):
                self.assert_both_work(self.plane.write_file("kubeconfig", text))

    def test_a_final_dot_in_the_server_s_url(self):
        kubeconfig = self.presenting(self.leaf(f"{NAMED}."), host=f"{NAME}.")
        self.assert_both_work(kubeconfig, env={"HTTPS_PROXY": self.tunnel().url})

    def test_no_proxy(self):
        kubeconfig = self.presenting(self.leaf(NAMED), host=NAME)
        tunnel, port = self.tunnel(), self.front.port
        for direct, no_proxy in [
            (True, f"{NAME}:{port}"), (False, f"{NAME}:1"), (True, "a,*"),
            (True, "a, CLUSTER.test "), (True, "*.cluster.test"), (False, f".{NAME}"),
            (False, "ter.test"), (False, f"a {NAME}"), (False, "127.0.0.0/8"),
        ]:
            env = {"HTTPS_PROXY": tunnel.url, "NO_PROXY": no_proxy, "no_proxy": "*"}
            for done in self.run_both(kubeconfig, env, self.with_etc()):
                self.assertEqual((done.returncode, not tunnel.targets), (0, direct),
                                 f"{no_proxy}: {done}")
                tunnel.targets.clear()

    def test_https_and_socks_proxies(self):
        kubeconfig = self.presenting(self.leaf(NAMED), host=NAME)
        for tunnel in (self.tunnel(Tunnel, self.serving(self.leaf())), self.tunnel(SocksTunnel)):
            self.assert_both_work(kubeconfig, env={"HTTPS_PROXY": tunnel.url},
                                  prefix=self.with_etc())
            self.assertEqual(set(tunnel.targets), {f"{NAME}:{self.front.port}"})
        kubeconfig = self.presenting(self.leaf(NAMED), host=NAME)
        tunnel = self.tunnel(Tunnel, self.serving(self.leaf(NAMED)))
        self.assert_both_refuse("not for 127.0.0.1", kubeconfig, env={"HTTPS_PROXY": tunnel.url},
                                prefix=self.with_etc())

    def test_a_desktop_s_name_service_modules_are_not_loaded(self):
        """A static program crashes in a module that was built for another C library."""
        modules = self.plane.new_path("modules")
        modules.mkdir()
        subprocess.run(["cc", "-shared", "-xc", "-", "-o", modules / "libnss_myhostname.so.2"],
                       input="__attribute__((constructor)) void f(void) { __builtin_trap(); }",
                       text=True, check=True)
        kubeconfig = self.presenting(self.leaf(NAMED), host=NAME)
        done = subprocess.run(
            [*self.with_etc(**{"nsswitch.conf": DESKTOP_HOSTS}), node_warden(), "cleanup",
             f"--kubeconfig={kubeconfig}"], capture_output=True, timeout=60, check=False,
            env=child_environment({"LD_LIBRARY_PATH": str(modules)}))
        self.assertEqual(done.returncode, 0, done.stderr)


if __name__ == "__main__":
    main()
