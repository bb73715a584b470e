"""/healthz and /readyz, and how all three servers bear clients that misbehave."""

import contextlib
import ctypes
import json
import os
import select
import socket
import time
from pathlib import Path

from harness import budget, eventually, main, policy, run_warden, stays
from harness.capped import MIB
from harness.objects import review
from harness.serving import (OWN_CERTIFICATE, POLICY_HOOK, ServingTest, fetch, review_policy,
                             unverified)

RESIDENT = "process_resident_memory_bytes"
PTRACE_DETACH, PTRACE_SEIZE, PTRACE_INTERRUPT = 17, 0x4206, 0x4207


@contextlib.contextmanager
def main_thread_stopped(operator):
    """Holds the loop's thread as a debugger would. The servers' threads run on."""
    def ptrace(request):
        if ctypes.CDLL(None, use_errno=True).ptrace(request, operator.pid, None, None) != 0:
            raise OSError(ctypes.get_errno(), "ptrace")

    ptrace(PTRACE_SEIZE)
    ptrace(PTRACE_INTERRUPT)
    os.waitpid(operator.pid, 0)
    try:
        yield
    finally:
        ptrace(PTRACE_DETACH)


def encoded_review(item, **request):
    return json.dumps(review(item, **request)).encode()


def thread_count(replica):
    return len(list(Path(f"/proc/{replica.operator.pid}/task").iterdir()))


class Probes(ServingTest):
    def test_healthz_fails_while_the_loop_hangs(self):
        replica = self.start_replica("--health-stall-timeout=3s")
        stays(lambda: replica.probe("/healthz"), (200, "ok\n"), seconds=4)  # Idle is not hung.
        with main_thread_stopped(replica.operator):
            eventually(lambda: fetch(replica.health_port, "/healthz"),
                       (503, "the main loop has stopped turning\n"))
            self.assertEqual(fetch(replica.health_port, "/readyz").status, 503)
        eventually(lambda: replica.probe("/healthz").status, 200)

    def test_readiness_waits_for_the_first_sync_and_then_outlasts_the_api_server(self):
        kubeconfig = self.plane.kubeconfig_for(self.plane.token())
        early = self.start_replica()
        self.plane.stop_apiserver()
        late = self.launch_replica(OWN_CERTIFICATE, kubeconfig=kubeconfig)
        eventually(lambda: late.probe("/readyz"), (503, "the caches have not synced yet\n"))
        self.assertEqual(late.probe("/healthz").status, 200)

        policies_up = 'node_warden_watch_up{kind="NodeRemediationPolicy"}'
        eventually(lambda: early.metrics()[policies_up], 0)
        self.assertEqual(early.probe("/readyz").status, 200)
        self.assertEqual(review_policy(early.webhook_port, policy("p"))["status"]["code"], 503)

        self.plane.start_apiserver()
        eventually(lambda: late.probe("/readyz").status, 200, timeout=90)
        eventually(lambda: early.metrics()[policies_up], 1, timeout=90)

    def test_an_address_in_use_is_an_error_that_names_it(self):
        with socket.create_server(("127.0.0.1", 0)) as taken:
            address = f"127.0.0.1:{taken.getsockname()[1]}"
            done = run_warden("run", f"--kubeconfig={self.plane.kubeconfig}",
                              f"--health-probe-bind-address={address}")
        self.assertEqual(done.returncode, 2)
        self.assertIn(f'the health server cannot listen on "{address}"', done.stderr)
        self.assertIn("Address already in use", done.stderr)


class BadClients(ServingTest):
    def setUp(self):
        super().setUp()
        self.replica = self.start_replica()

    def connect(self, port, secure=False):
        connection = socket.create_connection(("127.0.0.1", port), timeout=30)
        if secure:
            connection = unverified().wrap_socket(connection)
        self.addCleanup(connection.close)
        return connection

    def post(self, body, path=POLICY_HOOK):
        return fetch(self.replica.webhook_port, path, secure=True, body=body)

    def assert_all_is_served(self):
        self.assertEqual(self.replica.probe("/healthz").status, 200)
        self.assertIn("node_warden_leader", self.replica.metrics())
        self.service.hang_up()
        self.assertEqual(self.try_create(policy("p")).status, 201)

    def test_malformed_and_oversized_requests_are_refused_with_the_cause(self):
        padded = {**policy("p"), "padding": "x" * (8 * MIB - 1000)}
        crowded = {**policy("p"), "x": [{}] * 100000}
        dense = b"[" + b"{}," * (2 * MIB) + b"{}]"
        for what, answer, status, phrase in [
            ("not JSON", self.post(b"\x00\xff{"), 400, "invalid JSON"),
            ("empty", self.post(b""), 400, "invalid JSON"),
            ("no review", self.post(b"{}"), 400, "not an AdmissionReview"),
            ("no object", self.post(encoded_review(padded, object=None)), 400, "request.object"),
            ("too deep", self.post(b"[" * 1000 + b"]" * 1000), 400, "64"),
            ("other kind", self.post(encoded_review(budget("b"))), 400, "only"),
            ("other path", self.post(b"{}", "/validate"), 404, ""),
            ("other method", self.post(None), 405, ""),
            ("largest", self.post(encoded_review(padded)), 200, '"allowed":true'),
            ("dense", self.post(encoded_review(crowded)), 200, "allowed"),
            ("too large", self.post(b" " * (8 * MIB + 1)), 413, "8 MiB"),
            ("too large, chunked", self.post(iter([b" " * MIB] * 9)), 413, "8 MiB"),
            ("too dense", self.post(dense), 413, "memory"),
        ]:
            with self.subTest(what):
                self.assertEqual(answer.status, status, answer.text)
                self.assertIn(phrase, answer.text)

        promise = self.connect(self.replica.webhook_port, secure=True)
        promise.sendall(f"POST {POLICY_HOOK} HTTP/1.1\r\nContent-Length: {2**40}\r\n\r\n".encode())
        self.assertRegex(promise.recv(4096), b"^HTTP/1.1 413")
        noise = self.connect(self.replica.health_port)
        noise.sendall(b"\x16\x03\x01 noise\r\n\r\n")
        self.assertRegex(noise.recv(4096), b"^HTTP/1.. 400")

        self.assert_all_is_served()
        eventually(lambda: self.replica.metrics()[RESIDENT] < 12 * MIB, timeout=10)
        self.assertEqual([line for line in self.replica.operator.logs()
                          if line["level"] != "info"], [])

    def test_hundreds_of_silent_clients_starve_nobody_spin_nothing_and_are_sent_away(self):
        replica = self.replica
        threads_before, resident_before = thread_count(replica), replica.metrics()[RESIDENT]
        silent = []
        for port in (replica.health_port, replica.metrics_port, replica.webhook_port):
            silent += [self.connect(port) for _ in range(200)]
            self.assert_all_is_served()
            # The newest is still connected, so the others did not get in by waiting it out.
            self.assertEqual(select.select(silent[-1:], [], [], 0)[0], [])

        cpu_before = replica.metrics()["process_cpu_seconds_total"]
        for connection in silent:
            while connection.recv(4096):
                pass
        self.assertLess(replica.metrics()["process_cpu_seconds_total"] - cpu_before, 1)
        eventually(lambda: thread_count(replica) <= threads_before + 1)
        eventually(lambda: replica.metrics()[RESIDENT] < resident_before + 6 * MIB)

    def test_dripping_a_handshake_headers_or_a_body_does_not_put_off_the_deadline(self):
        port = self.replica.webhook_port
        unused = self.connect(port, secure=True)  # As the API server keeps after a burst.
        handshake, headers, body = (self.connect(port, secure) for secure in (False, True, True))
        handshake.sendall(b"\x16\x03\x01\x20\x00")
        headers.sendall(b"POST / HTTP/1.1\r\nX: ")
        body.sendall(f"POST {POLICY_HOOK} HTTP/1.1\r\nContent-Length: 5000\r\n\r\n".encode())

        dripping, deadline = {handshake, headers, body}, time.monotonic() + 30
        while dripping:
            self.assertLess(time.monotonic(), deadline, "a client still holds its thread")
            for connection in list(dripping):
                try:
                    connection.sendall(b"x")
                except OSError:
                    dripping.remove(connection)
            time.sleep(0.1)
        unused.sendall(b"GET / HTTP/1.1\r\n\r\n")
        self.assertRegex(unused.recv(4096), b"^HTTP/1.1 404")
        self.assert_all_is_served()


if __name__ == "__main__":
    main()
