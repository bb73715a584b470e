"""For tests of what the operator serves: its webhook's Service, probes and metrics."""

import base64
import contextlib
import http.client
import itertools
import json
import re
import socket
import ssl
from typing import Any, ClassVar, Mapping, NamedTuple

from .api import Json, Reply
from .case import ClusterTest
from .cluster import Cluster
from .control_plane import Options
from .listener import Listener, relay
from .objects import budget, review
from .paths import NAMESPACE, SECRETS, VALIDATING
from .process import reserve_port
from .waiting import eventually
from .warden import Operator

SECRET = f"{SECRETS}/node-warden-webhook-cert"
POLICY_HOOK = "/validate-warden-scality-com-v1alpha1-noderemediationpolicy"
SERVICE_NAME = f"node-warden-webhook.{NAMESPACE}.svc"
OWN_CERTIFICATE = "--webhook-cert-secret=node-warden-webhook-cert"


class Answer(NamedTuple):
    status: int  # 0 if nothing listens.
    text: str


def unverified() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context


def fetch(port: int, path: str, *, secure: bool = False, body: bytes | None = None,
          headers: Mapping[str, str] | None = None) -> Answer:
    """A GET, or with a body a POST, on a connection of its own to 127.0.0.1."""
    connection = (http.client.HTTPSConnection("127.0.0.1", port, timeout=30, context=unverified())
                  if secure else http.client.HTTPConnection("127.0.0.1", port, timeout=30))
    with contextlib.closing(connection):
        try:
            connection.request("GET" if body is None else "POST", path, body, dict(headers or {}))
        except ConnectionRefusedError:
            return Answer(0, "")
        response = connection.getresponse()
        return Answer(response.status, response.read().decode())


def review_policy(port: int, policy: Json) -> Json:
    """The response of the webhook on this port to the policy's creation."""
    answer = fetch(port, POLICY_HOOK, secure=True, body=json.dumps(review(policy)).encode())
    return dict(json.loads(answer.text)["response"])


def plain_metrics_flags(port: int) -> list[str]:
    return [f"--metrics-bind-address=127.0.0.1:{port}", "--metrics-secure=false"]


def parse_metrics(text: str) -> dict[str, float]:
    """By name and labels as they are written, such as 'up{job="a"}'."""
    return {series: float(value) for series, value in re.findall(r"(?m)^([^#].*) (\S+)$", text)}


def scrape(port: int) -> dict[str, float]:
    return parse_metrics(fetch(port, "/metrics").text)


def served_certificate(port: int) -> str:
    """In PEM."""
    return ssl.get_server_certificate(("127.0.0.1", port))


def webhook_address(cluster: Cluster, namespace: str = NAMESPACE) -> tuple[str, int]:
    """Where the API server dials the webhooks."""
    spec = cluster.get(f"/api/v1/namespaces/{namespace}/services/node-warden-webhook")["spec"]
    return spec["clusterIP"], spec["ports"][0]["port"]


class Service:
    """Stands in for kube-proxy: gives each connection to the next of `ports` on 127.0.0.1."""

    def __init__(self, cluster_ip: str, port: int) -> None:
        self.ports: list[int] = []
        self._turns = itertools.count()
        self._clients: set[socket.socket] = set()
        self._listener = Listener(cluster_ip, self._serve, port)

    def close(self) -> None:
        self._listener.close()

    def hang_up(self) -> None:
        """Ends the idle connections, and waits until their clients have noticed."""
        for client in list(self._clients):
            with contextlib.suppress(OSError):
                client.shutdown(socket.SHUT_WR)
        eventually(lambda: not self._clients, what="the API server has closed its connections")

    def _serve(self, client: socket.socket) -> None:
        self._clients.add(client)
        try:
            if ports := list(self.ports):
                relay(client, ports[next(self._turns) % len(ports)])
        finally:
            self._clients.discard(client)


class Replica(NamedTuple):
    operator: Operator
    health_port: int
    metrics_port: int
    webhook_port: int

    def probe(self, path: str) -> Answer:
        self.operator.check_running()
        return fetch(self.health_port, path)

    def metrics(self) -> dict[str, float]:
        return scrape(self.metrics_port)


class ServingTest(ClusterTest):
    """On the shipped manifests with their webhook configuration, behind a working Service."""

    options: ClassVar[Options] = Options(webhooks=True)

    def setUp(self) -> None:
        self.service = Service(*webhook_address(self.cluster))
        self.addCleanup(self.service.close)

    def launch_replica(self, *flags: str, **settings: Any) -> Replica:
        """With plain metrics, unless `flags` say otherwise. Does not wait."""
        health, metrics, webhook = (reserve_port() for _ in range(3))
        operator = self.start_operator(
            f"--health-probe-bind-address=127.0.0.1:{health}", *plain_metrics_flags(metrics),
            f"--webhook-bind-address=127.0.0.1:{webhook}", *flags, **settings)
        return Replica(operator, health, metrics, webhook)

    def put_in_service(self, *replicas: Replica) -> None:
        """Waits until they are ready, and the API server has learnt to trust them."""
        for replica in replicas:
            eventually(lambda: replica.probe("/readyz"), (200, "ok\n"))
            self.service.ports.append(replica.webhook_port)
        eventually(lambda: self.try_create(budget("probe")).status, 201, what="a first admission")

    def start_replica(self, *flags: str, **settings: Any) -> Replica:
        """One that keeps its own certificate, and is in service."""
        replica = self.launch_replica(OWN_CERTIFICATE, *flags, **settings)
        self.put_in_service(replica)
        return replica

    def assert_denied(self, reply: Reply, *phrases: str) -> None:
        self.assertEqual(reply.status, 403, reply.body)
        for phrase in ("denied the request", *phrases):
            self.assertIn(phrase, reply.body["message"])

    def secret(self) -> dict[str, str]:
        data = self.cluster.get(SECRET).get("data", {})
        return {key: base64.b64decode(value).decode() for key, value in data.items()}

    def bundles(self, configuration: str = f"{VALIDATING}/node-warden") -> set[str]:
        """The different values of caBundle among its webhooks."""
        return {base64.b64decode(webhook["clientConfig"].get("caBundle", "")).decode()
                for webhook in self.cluster.get(configuration)["webhooks"]}
