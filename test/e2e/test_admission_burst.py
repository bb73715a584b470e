"""The webhooks under more connections than they have threads: the API server's, and others'."""

import collections
import contextlib
import http.client
import json
import resource
import socket
import threading

from harness import JSON_PATCH, PODS, eventually, main, pod, reserve_port
from harness.listener import hang_up
from harness.objects import placement
from harness.paths import DEPLOYMENT, MUTATING, VALIDATING
from harness.placement import PlacementTest, install_component
from harness.serving import OWN_CERTIFICATE, fetch, unverified, webhook_address

POOL = {"key": "pool", "operator": "Exists"}


class Burst(PlacementTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        install_component(cls.plane)
        _, files_max = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (files_max, files_max))

    def setUp(self):
        """The operator listens on the Service's address, since a relay would pace connections."""
        self.address = webhook_address(self.cluster)
        self.start_webhook()
        policy = placement("p", "default", tolerations={"default": [POOL]})
        eventually(lambda: self.try_create(policy).status, 201)
        self.cluster.create(policy)
        eventually(lambda: self.create_at_once(1), {"placed": 1})

    def start_webhook(self):
        port = reserve_port()
        self.operator = self.start_operator(
            OWN_CERTIFICATE, "--webhook-bind-address=%s:%d" % self.address,
            f"--health-probe-bind-address=127.0.0.1:{port}")
        eventually(lambda: fetch(port, "/readyz").status, 200)

    def set_timeouts(self, seconds):
        for kind in (MUTATING, VALIDATING):
            for hooks in self.cluster.items(kind):
                self.cluster.patch(f"{kind}/{hooks['metadata']['name']}", [
                    {"op": "add", "path": f"/webhooks/{index}/timeoutSeconds", "value": seconds}
                    for index in range(len(hooks["webhooks"]))], JSON_PATCH)

    def create_at_once(self, count):
        """Counts the outcomes. Every request is sent before any answer is read."""
        outcomes = collections.Counter()
        with contextlib.ExitStack() as stack:
            tls = unverified()
            connections = [http.client.HTTPSConnection("127.0.0.1", self.plane.port, timeout=60,
                                                       context=tls) for _ in range(count)]
            for connection in connections:
                stack.callback(connection.close)
                connection.connect()
            for number, connection in enumerate(connections):
                connection.request("POST", f"{PODS}?dryRun=All", json.dumps(pod(f"p{number}")),
                                   {"Authorization": f"Bearer {self.plane.admin_token}",
                                    "Content-Type": "application/json"})
            for connection in connections:
                body = json.load(connection.getresponse())
                placed = POOL in body.get("spec", {}).get("tolerations", [])
                outcomes["placed" if placed else body.get("message", "unplaced")[-40:]] += 1
        return outcomes

    def occupy(self, count, behave):
        """Clients that connect again whenever they are turned away, until the test ends."""
        over, connections, arrivals = threading.Event(), set(), threading.Semaphore(0)

        def persist():
            while not over.is_set():
                with contextlib.suppress(OSError), socket.create_connection(self.address) as plain:
                    connections.add(plain)
                    arrivals.release()
                    behave(plain.dup(), over)

        def end():
            over.set()
            for connection in list(connections):
                hang_up(connection)
        self.addCleanup(end)
        for _ in range(count):
            threading.Thread(target=persist, daemon=True).start()
        for _ in range(count):
            self.assertTrue(arrivals.acquire(timeout=30))

    def test_1000_pods_at_once_are_all_placed_within_the_memory_request(self):
        # No connection may be lost. How soon all are answered depends on the API server's CPU.
        self.set_timeouts(30)
        self.assertEqual(self.create_at_once(1000), {"placed": 1000})
        container = self.cluster.get(DEPLOYMENT)["spec"]["template"]["spec"]["containers"][0]
        request_mib = int(container["resources"]["requests"]["memory"].removesuffix("Mi"))
        self.assertLess(self.operator.peak_memory_mib(), request_mib)

    def test_idle_and_slow_clients_do_not_keep_the_api_server_out(self):
        def silent(plain, _):
            with plain:
                plain.recv(1)

        def drip(connection, opening, over):
            with connection:
                connection.sendall(opening)
                while not over.wait(0.3):
                    connection.sendall(b"x")

        def slow_hello(plain, over):
            drip(plain, b"\x16\x03\x01\x20\x00", over)

        def slow_request(plain, over):
            drip(unverified().wrap_socket(plain), b"POST / HTTP/1.1\r\nX: ", over)

        self.set_timeouts(5)
        self.operator.kill()  # So that the API server has no connection left to reuse.
        self.start_webhook()
        self.occupy(500, silent)
        self.occupy(200, slow_hello)
        self.occupy(200, slow_request)
        self.assertEqual(self.create_at_once(20), {"placed": 20})


if __name__ == "__main__":
    main()
