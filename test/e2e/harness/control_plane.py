"""A real etcd and kube-apiserver on loopback, with controllers and a scheduler on request."""

import itertools
import json
import secrets
import shutil
import ssl
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Mapping, Sequence

from .api import Json
from .cluster import Cluster
from .paths import NAMESPACE, SECRETS
from .pki import Authority, KeyPair
from .process import Process, child_environment, make_scratch_folder, reserve_port
from .programs import DEPLOY, program
from .waiting import eventually

OPERATOR_USER = f"system:serviceaccount:{NAMESPACE}:node-warden"

# Together they evict pods from a node with a NoExecute taint; neither does so alone.
NODE_CONTROLLERS = ("node-lifecycle-controller", "taint-eviction-controller")

# Collecting garbage is much of what these programs spend on starting.
_GO_ENVIRONMENT = {"GOGC": "400"}


@dataclass(frozen=True)
class Options:
    controllers: Sequence[str] = ()  # Names for kube-controller-manager's --controllers.
    scheduler: bool = False
    apiserver_flags: Sequence[str] = ()
    audit: bool = False  # See ControlPlane.audit_log.
    install: bool = True  # Apply deploy/.
    webhooks: bool = False  # With its webhook configurations, which refuse until they are served.


class ControlPlane:
    """Use it in a `with`, or call `close`. Tokens, client certificates, RBAC, the Node authorizer
    and NodeRestriction are always on."""

    def __init__(self, options: Options = Options()) -> None:
        self.options = options
        self.folder = make_scratch_folder()
        self.port = reserve_port()
        self.admin_token = secrets.token_hex(16)
        self._processes: list[Process] = []
        self._clients: list[Cluster] = []
        self._serials = itertools.count(1)
        try:
            self._etcd_url, self._etcd_peer_url = (f"http://127.0.0.1:{reserve_port()}"
                                                   for _ in range(2))
            self.start_etcd()
            self.authority = Authority(self.folder)
            self.server_certificate = self.authority.issue_server("IP:127.0.0.1", "IP:::1",
                                                                  "DNS:localhost")
            self.cluster = self.client(token=self.admin_token)
            self.kubeconfig = self.write_kubeconfig({"token": self.admin_token})
            self.start_apiserver()
            self._start_controllers()
            if options.install:
                self.install()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> "ControlPlane":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for client in self._clients:
            client.close()
        for process in reversed(self._processes):
            process.kill()
        shutil.rmtree(self.folder, ignore_errors=True)

    def new_path(self, name: str) -> Path:
        """A path in our folder that nothing else has, ending in `name`."""
        return self.folder / f"{next(self._serials)}-{name}"

    def write_file(self, name: str, text: str) -> Path:
        path = self.new_path(name)
        path.write_text(text)
        return path

    def spawn(self, name: str, *flags: str) -> Process:
        """Starts one of the programs of control-plane.sh, until `close` at the latest."""
        process = Process([program(name), *flags], self.new_path(f"{name}.log"), _GO_ENVIRONMENT)
        self._processes.append(process)
        return process

    def kubectl(self, *arguments: str | Path, stdin: str = "",
                check: bool = True) -> subprocess.CompletedProcess[str]:
        """Runs as the admin."""
        done = subprocess.run(
            [program("kubectl"), f"--kubeconfig={self.kubeconfig}",
             f"--cache-dir={self.folder}/kubectl", *arguments], input=stdin, capture_output=True,
            text=True, timeout=120, check=False, env=child_environment(_GO_ENVIRONMENT))
        if check and done.returncode != 0:
            raise AssertionError(f"kubectl {' '.join(map(str, arguments))}: {done.stderr}")
        return done

    def install(self) -> None:
        """Applies deploy/ as it is shipped. With no kubelet, its Deployment runs nothing."""
        only = "" if self.options.webhooks else "app.kubernetes.io/component!=admission-webhook"
        self.kubectl("apply", "--server-side", "--validate=false", "-k", DEPLOY, "--selector", only)
        self._await_custom_resources()

    def tls(self) -> ssl.SSLContext:
        """A new client context that trusts our authority."""
        return ssl.create_default_context(cafile=self.authority.certificate)

    def client(self, *, token: str = "", certificate: KeyPair | None = None) -> Cluster:
        tls = self.tls()
        if certificate:
            tls.load_cert_chain(*certificate)
        self._clients.append(Cluster(self.port, tls, token))
        return self._clients[-1]

    def kubelet(self, node: str) -> Cluster:
        """A client with the identity of that node's kubelet."""
        pair = self.authority.issue_client(f"system:node:{node}", "system:nodes")
        return self.client(certificate=pair)

    def token(self, account: str = "node-warden", namespace: str = NAMESPACE, **spec: Json) -> str:
        """A new token of a ServiceAccount."""
        path = f"/api/v1/namespaces/{namespace}/serviceaccounts/{account}/token"
        return str(self.cluster.post(path, {"spec": spec})["status"]["token"])

    def revocable_token(self, name: str) -> str:
        """One of the operator's, which is bound to a new Secret of this name."""
        uid = self.cluster.post(SECRETS, {"metadata": {"name": name}})["metadata"]["uid"]
        return self.token(
            boundObjectRef={"apiVersion": "v1", "kind": "Secret", "name": name, "uid": uid})

    def revoke(self, name: str) -> None:
        """The API server remembers a good token for 10 s more."""
        self.cluster.delete(f"{SECRETS}/{name}")

    def write_kubeconfig(self, user: Mapping[str, object],
                         cluster: Mapping[str, object] | None = None,
                         namespace: str = "default") -> Path:
        """`user` is the kubeconfig's user entry. `cluster` overrides fields; None drops one."""
        entry: dict[str, object] = {
            "server": f"https://127.0.0.1:{self.port}",
            "certificate-authority": str(self.authority.certificate), **(cluster or {})}
        context = {"cluster": "test", "user": "test", "namespace": namespace}
        return self.write_file("kubeconfig", json.dumps({
            "apiVersion": "v1", "kind": "Config", "current-context": "test",
            "clusters": [{"name": "test",
                          "cluster": {k: v for k, v in entry.items() if v is not None}}],
            "users": [{"name": "test", "user": dict(user)}],
            "contexts": [{"name": "test", "context": context}]}))

    def kubeconfig_for(self, token: str, via: str | None = None) -> Path:
        """In the operator's namespace. `via` is the URL of a FaultProxy."""
        return self.write_kubeconfig({"token": token}, {"server": via} if via else None, NAMESPACE)

    def audit_log(self, user: str = OPERATOR_USER) -> list[Json]:
        """An entry for each request of this user that has been answered. Needs Options.audit."""
        complete_lines = (self.folder / "audit.log").read_text().split("\n")[:-1]
        entries = {entry["auditID"]: entry for entry in map(json.loads, complete_lines)}
        return [entry for entry in entries.values() if entry["user"].get("username") == user]

    def stop_apiserver(self) -> None:
        """With SIGKILL: a graceful stop waits a minute for open watches."""
        self.apiserver.kill()

    def start_apiserver(self) -> None:
        self.apiserver = self.spawn("kube-apiserver", *self._apiserver_flags())
        eventually(self._apiserver_ready, timeout=180, what="the API server is ready")
        self._await_custom_resources()

    def restart_apiserver(self) -> None:
        self.stop_apiserver()
        self.start_apiserver()

    def start_etcd(self) -> None:
        """After `etcd.kill()`, on the same data. Does not wait."""
        url, peer_url = self._etcd_url, self._etcd_peer_url
        self.etcd = self.spawn(
            "etcd", f"--data-dir={self.folder}/etcd", f"--listen-client-urls={url}",
            f"--advertise-client-urls={url}", f"--listen-peer-urls={peer_url}",
            f"--initial-advertise-peer-urls={peer_url}", f"--initial-cluster=default={peer_url}",
            "--heartbeat-interval=50", "--election-timeout=250")

    def _apiserver_flags(self) -> list[str]:
        tokens = self.write_file("tokens.csv", f"{self.admin_token},admin,1,system:masters\n")
        # Without the controllers behind them, these would refuse pods and taint nodes for good.
        disabled = ["ServiceAccount"]
        if "node-lifecycle-controller" not in self.options.controllers:
            disabled.append("TaintNodesByCondition")
        flags = [
            f"--etcd-servers={self._etcd_url}", f"--secure-port={self.port}",
            "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none", "--profiling=false",
            # The server dials a webhook at its ClusterIP, so each plane has its own on loopback.
            f"--service-cluster-ip-range=127.{self.port // 256}.{self.port % 256}.0/24",
            f"--tls-cert-file={self.server_certificate.certificate}",
            f"--tls-private-key-file={self.server_certificate.key}",
            f"--client-ca-file={self.authority.certificate}", f"--token-auth-file={tokens}",
            f"--service-account-key-file={self.authority.certificate}",
            f"--service-account-signing-key-file={self.authority.key}",
            "--service-account-issuer=https://127.0.0.1", "--authorization-mode=Node,RBAC",
            "--enable-admission-plugins=NodeRestriction",
            f"--disable-admission-plugins={','.join(disabled)}",
        ]
        if self.options.audit:
            rules = self.write_file("audit.json", json.dumps({
                "apiVersion": "audit.k8s.io/v1", "kind": "Policy",
                "omitStages": ["RequestReceived"],
                "rules": [{"level": "None", "users": ["system:apiserver"]},
                          {"level": "Metadata"}]}))
            flags += [f"--audit-policy-file={rules}", f"--audit-log-path={self.folder}/audit.log"]
        return [*flags, *self.options.apiserver_flags]

    def _apiserver_ready(self) -> bool:
        self.etcd.check_running()
        self.apiserver.check_running()
        try:
            return (self.cluster.request("GET", "/readyz").status == 200
                    and self.cluster.exists("/api/v1/namespaces/default"))
        except OSError:
            return False

    def _await_custom_resources(self) -> None:
        paths = self.cluster.custom_collections()
        eventually(lambda: [path for path in paths
                            if self.cluster.request("GET", path).status != 200], [])

    def _start_controllers(self) -> None:
        flags = [f"--kubeconfig={self.kubeconfig}", "--secure-port=0", "--leader-elect=false",
                 "--kube-api-qps=200", "--kube-api-burst=200"]
        if self.options.controllers:
            # Stand-in nodes send no heartbeats.
            self.spawn("kube-controller-manager", *flags, "--node-monitor-grace-period=24h",
                       "--node-startup-grace-period=24h",
                       f"--controllers={','.join(self.options.controllers)}")
        if self.options.scheduler:
            self.spawn("kube-scheduler", *flags)
