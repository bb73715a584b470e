"""Notifications, against a local receiver that can be slow, down and rate-limiting."""

import json
import ssl
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness import CONDITION, ClusterTest, condition, eventually, main, policy, reserve_port, stays
from harness.objects import escalating_policy

SECRET = "T0/B0/hunter2"
HANG = None


class Receiver(ThreadingHTTPServer):
    """Gives `answers` in turn, each a status and headers, and then 200."""

    def __init__(self, port, answers, pair):
        super().__init__(("127.0.0.1", port), Handler)
        self.answers, self.times, self.delivered = list(answers), [], []
        self.closing = threading.Event()
        if pair:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*pair)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.times.append(time.monotonic())
        answer = self.server.answers.pop(0) if self.server.answers else (200, {})
        if answer is HANG:
            self.server.closing.wait()
            return
        if answer[0] == 200 and self.path == f"/{SECRET}":
            self.server.delivered.append(body)
        self.send_response(answer[0])
        for name, value in {**answer[1], "Content-Length": "0"}.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *arguments):
        pass


class Notifications(ClusterTest):
    rights = ["drain"]

    def setUp(self):
        self.port = reserve_port()

    def receive(self, *answers, pair=None):
        receiver = Receiver(self.port, answers, pair)
        self.addCleanup(receiver.close)
        return receiver

    def start_notifying(self, *flags, scheme="http", **settings):
        """The file is as an editor on Windows saves it."""
        url = self.plane.write_file("url", f"\ufeff{scheme}://127.0.0.1:{self.port}/{SECRET}\r\n")
        return self.start_elected(f"--notify-url-file={url}", "--log-level=debug", *flags,
                                  **settings)

    def assert_keeps_the_url_secret(self, operator):
        for part in ("hunter2", f":{self.port}", f"port {self.port}"):
            self.assertNotIn(part, operator.output())

    def trip_a_guard(self):
        self.cluster.add_nodes(2, sick=True)
        self.cluster.create(policy("guarded", key="a", guard={"maxAffectedPercent": 10}))

    def test_a_repair_is_told_over_tls_and_a_nodes_text_stays_text(self):
        receiver = self.receive(pair=self.plane.authority.issue_server("IP:127.0.0.1"))
        self.cluster.add_node("n1", conditions=[{
            **condition(CONDITION, "True"), "reason": "Broken",
            "message": "<!channel> ` @all & <https://example.com|x>"}])
        self.cluster.add_pod("bare", "n1", controller=None)
        self.cluster.create(escalating_policy("p", drain={}))
        operator = self.start_notifying(
            scheme="https", env={"SSL_CERT_FILE": str(self.plane.authority.certificate)})

        def told():
            return "\n".join(post["text"] for post in receiver.delivered)
        eventually(lambda: "repair blocked on node `n1` (DrainBlocked, by `p`)" in told())
        self.assertRegex(told(), r"repair step started on node `n1` \(DrainStarted, by `p`\): `"
                                 r"[^`]*Broken[^`]*&lt;!channel&gt; ' @all &amp; &lt;https[^`<>]*`")
        self.cluster.heal("n1")
        eventually(lambda: "repair ended on node `n1`" in told())
        self.assert_keeps_the_url_secret(operator)

    def test_a_receiver_that_is_down_and_then_rate_limits_gets_it_all_in_the_end(self):
        self.trip_a_guard()
        operator = self.start_notifying("--notify-format=json")
        eventually(lambda: operator.logged("cannot send a notification"))
        receiver = self.receive((429, {"Retry-After": "4"}))
        self.cluster.create(policy("second", key="b", guard={"maxAffectedPercent": 10}))
        (post,) = eventually(lambda: receiver.delivered)
        self.assertGreaterEqual(receiver.times[1] - receiver.times[0], 4)
        self.assertEqual((post["total"], post["counts"]["guardTripped"]), (2, 2))
        self.assertEqual([(each["type"], each["name"]) for each in post["notifications"]],
                         [("guardTripped", "guarded"), ("guardTripped", "second")])
        self.assertEqual(len(operator.logged("cannot send a notification")), 1)
        self.assert_keeps_the_url_secret(operator)

    def test_a_receiver_that_hangs_holds_up_neither_a_taint_nor_a_stop(self):
        receiver = self.receive(HANG, HANG)
        self.trip_a_guard()
        operator = self.start_notifying()
        eventually(lambda: receiver.times)
        self.cluster.create(policy("p"))
        eventually(self.cluster.tainted, ["n0", "n1"])
        self.assertEqual(operator.stop(), 0)
        self.assertNotIn("Timeout", str(operator.logged("cannot send a notification")))

    def test_an_untrusted_receiver_gets_nothing(self):
        receiver = self.receive(pair=self.plane.authority.issue_server("DNS:another.example"))
        self.trip_a_guard()
        operator = self.start_notifying(
            scheme="https", env={"SSL_CERT_FILE": str(self.plane.authority.certificate)})
        (line,) = eventually(lambda: operator.logged("cannot send a notification"))
        self.assertIn("not trusted", line["cause"])
        self.assertEqual(receiver.times, [])

    def test_a_dry_run_sends_none(self):
        receiver = self.receive()
        self.trip_a_guard()
        operator = self.start_notifying("--dry-run")
        eventually(lambda: "GuardTripped" in operator.output())
        self.assertEqual(operator.stop(), 0)  # A real run would send what it holds now.
        stays(lambda: receiver.times, [], seconds=0.2)

    def test_what_is_no_url_is_refused_without_being_quoted(self):
        url = f"http://127.0.0.1:{self.port}/{SECRET}"
        for given, cause in ((url, "the name of a file"),
                             (self.plane.write_file("url", f"url: {url}"), "must hold one"),
                             (self.plane.write_file("url", f"{url}\n{url}"), "must hold one"),
                             (self.plane.write_file("url", "\n"), "empty")):
            operator = self.start_operator(f"--notify-url-file={given}")
            self.assertEqual(operator.wait(), 2)
            self.assertIn(cause, operator.output())
            self.assert_keeps_the_url_secret(operator)


if __name__ == "__main__":
    main()
