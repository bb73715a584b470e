"""Leader election: one replica writes, and another takes over in time."""

import signal
import sys
import time

from harness import (KEY, NAMESPACE, ClusterTest, eventually, main, matching, policy, reserve_port,
                     run_warden, stays)
from harness.paths import LEASE, LEASE_NAME
from harness.serving import review_policy


def writes(proxy, since=0.0):
    return [(request.method, request.path) for request in proxy.requests()
            if request.method != "GET" and request.at >= since]


class Election(ClusterTest):
    def setUp(self):
        self.cluster.add_nodes(2)
        self.cluster.create(policy("p"))

    def holder(self):
        reply = self.cluster.request("GET", LEASE)
        return reply.body["spec"].get("holderIdentity", "") if reply.status == 200 else ""

    def start_replica(self, *flags):
        """Behind a proxy of its own, once it has seen the Lease and is watching nodes."""
        proxy = self.start_proxy()
        replica = self.start_elected(*flags, via=proxy.url)
        eventually(lambda: [r for r in proxy.requests("WATCH", "/nodes") if r.status == 200])
        eventually(lambda: [r for r in proxy.requests("GET", "/leases/") if r.status])
        return replica, proxy, replica.logged("starting")[0]["identity"]

    def start_leader(self):
        leader, proxy, identity = self.start_replica()
        eventually(self.holder, identity)
        eventually(lambda: self.cluster.reason("p"), "NoRemediation")
        return leader, proxy, identity

    def time_takeover(self, ending, number):
        """From the signal until the successor has tainted a node."""
        leader, _, _ = self.start_leader()
        _, _, successor = self.start_replica()
        began = time.monotonic()
        leader.signal(number)
        leader.wait()
        self.cluster.make_sick("n0")
        eventually(self.cluster.tainted, ["n0"], timeout=60)
        seconds = time.monotonic() - began
        print(f"takeover after {ending}: {seconds:.1f} s ... ", end="", file=sys.stderr)
        spec = self.cluster.get(LEASE)["spec"]
        self.assertEqual((spec["holderIdentity"], spec["leaseTransitions"]), (successor, 1))
        return seconds

    def test_a_leader_that_starts_lists_the_nodes_once(self):
        proxy = self.start_proxy()
        proxy.delay(matching("GET", "/leases/"), 0.5, times=1)
        self.start_elected(via=proxy.url)
        eventually(lambda: self.cluster.reason("p"), "NoRemediation")
        self.assertEqual(len(proxy.requests("GET", "/api/v1/nodes")), 1)

    def test_a_leader_that_follows_another_never_acts_on_a_list_from_the_cache(self):
        def versions(proxy):
            return [r.query.get("resourceVersion") for r in proxy.requests("GET", "/api/v1/nodes")]

        first, first_proxy, _ = self.start_leader()
        standby, standby_proxy, _ = self.start_replica()
        self.assertEqual((versions(first_proxy), versions(standby_proxy)), (["0"], ["0"]))
        first.signal(signal.SIGTERM)
        first.wait()
        eventually(lambda: versions(standby_proxy), ["0", None])
        standby.signal(signal.SIGTERM)
        standby.wait()
        restarted, restarted_proxy, _ = self.start_leader()
        self.assertEqual(versions(restarted_proxy), [None])

        restarted.signal(signal.SIGKILL)
        restarted.wait()
        self.cluster.delete(LEASE)
        self.cluster.make_sick("n0")
        proxy = self.start_proxy()
        proxy.delay(lambda r: r.path == "/api/v1/nodes" and "resourceVersion" not in r.query, 1)
        self.start_elected(via=proxy.url)
        eventually(self.cluster.tainted, ["n0"])
        current = proxy.requests("GET", "/api/v1/nodes")[-1]
        self.assertNotIn("resourceVersion", current.query)
        self.assertGreater(proxy.requests("PATCH", "/api/v1/nodes")[0].at, current.at + 1)

    def test_takeover_after_a_clean_stop(self):
        # Waiting out the Lease takes more than 10 s.
        self.assertLess(self.time_takeover("SIGTERM", signal.SIGTERM), 10)

    def test_takeover_after_kill_waits_out_the_lease(self):
        seconds = self.time_takeover("SIGKILL", signal.SIGKILL)
        self.assertGreater(seconds, 10)
        self.assertLess(seconds, 20)

    def test_a_standby_writes_nothing_but_keeps_its_caches_and_serves_the_webhook(self):
        _, _, leader = self.start_leader()
        port = reserve_port()
        standby, proxy, _ = self.start_replica(f"--webhook-bind-address=127.0.0.1:{port}",
                                               *self.plane.server_certificate.flags("webhook"))

        self.cluster.create(policy("latecomer", key="example.com/late"))
        self.cluster.make_sick("n0")
        eventually(lambda: self.cluster.tainted("example.com/late"), ["n0"])
        rival = policy("x", key="example.com/late")
        eventually(lambda: "latecomer" in str(review_policy(port, rival)))

        self.assertEqual(standby.stop(), 0)
        self.assertEqual(writes(proxy), [])
        self.assertEqual(self.holder(), leader)

    def test_a_leader_that_was_frozen_past_its_lease_writes_nothing(self):
        leader, proxy, identity = self.start_leader()
        successor, successor_proxy, successor_identity = self.start_replica()
        # So that the work is still there to be done when the old leader wakes.
        successor_proxy.refuse(matching("PATCH", "/nodes/"), 403)
        # It freezes with a write to repeat, an Event to repeat, and an answer on its way.
        self.cluster.add_node("n2")
        proxy.delay(matching("PATCH", "/nodes/n2"), 2)
        proxy.refuse(matching("POST", "/events"), 503)
        proxy.refuse(matching("PATCH", "/nodes/n1"), 429)
        self.cluster.make_sick("n0", "n1", "n2")
        eventually(lambda: proxy.requests("POST", "/events") and proxy.requests("PATCH", "/n2"))
        leader.signal(signal.SIGSTOP)
        eventually(self.holder, successor_identity, timeout=60)

        proxy.clear_faults()
        woken = time.monotonic()
        leader.signal(signal.SIGCONT)
        eventually(lambda: len([r for r in proxy.requests("GET", "/leases/") if r.at > woken]) >= 3)
        self.assertEqual(writes(proxy, woken), [])
        self.assertEqual(self.cluster.tainted(KEY), ["n0", "n2"])

        self.assertEqual(successor.stop(), 0)
        eventually(self.holder, identity)
        eventually(self.cluster.tainted, ["n0", "n1", "n2"])

    def test_a_leader_that_cannot_renew_stops_writing_until_it_can(self):
        leader, proxy, _ = self.start_leader()
        proxy.refuse(matching(path="/leases/"), 500)
        eventually(lambda: leader.logged("stopped leading"))
        self.cluster.make_sick("n0")
        stays(self.cluster.tainted, [])
        proxy.clear_faults()
        eventually(self.cluster.tainted, ["n0"])

    def test_it_shares_the_lease_with_client_go(self):
        leader, _, identity = self.start_leader()
        rival = self.plane.spawn(
            "kube-controller-manager", f"--kubeconfig={self.plane.kubeconfig}", "--secure-port=0",
            "--controllers=podgc", f"--leader-elect-resource-namespace={NAMESPACE}",
            f"--leader-elect-resource-name={LEASE_NAME}", "--leader-elect-retry-period=200ms")
        self.addCleanup(rival.kill)
        eventually(lambda: "acquire leader lease" in rival.output(), timeout=60)
        stays(self.holder, identity)

        self.assertEqual(leader.stop(), 0)
        eventually(lambda: self.holder() not in ("", identity), timeout=10)
        self.cluster.make_sick("n0")
        _, proxy, _ = self.start_replica()
        eventually(lambda: len(proxy.requests("GET", "/leases/")) >= 2)
        self.assertEqual(writes(proxy), [])

    def test_outside_a_pod_the_namespace_must_be_known(self):
        kubeconfig = self.plane.write_kubeconfig({"token": "unused"}, namespace="")
        done = run_warden("--kubeconfig", kubeconfig, "--leader-elect",
                          "--health-probe-bind-address=0")
        self.assertEqual(done.returncode, 2)
        self.assertIn("--leader-election-namespace", done.stderr)


if __name__ == "__main__":
    main()
