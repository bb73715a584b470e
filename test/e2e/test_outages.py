"""Faults that strike while nodes fail and recover under a budget.

The tests check every version of every node, as a watch on the API server shows them.
"""

import collections
import contextlib
import itertools
import signal
import time

from harness import (BUDGETS, CONDITION, NAMESPACE, NODES, OURS, POLICIES, THEIRS, ClusterTest,
                     budget, eventually, main, matching, node_warden, policy, stays)
from harness.clock import SteppedClock
from harness.paths import EVENTS, LEASES, RBAC, crd_of

LIMIT = 2
BINDING = f"{RBAC}/clusterrolebindings/node-warden"
HOUR = 3600


def is_sick(node):
    return any((each["type"], each["status"]) == (CONDITION, "True")
               for each in node["status"]["conditions"])


class OutageTest(ClusterTest):
    """Twice as many nodes are sick as the budget allows, so some always wait for a slot."""

    def setUp(self):
        self.names = self.cluster.add_nodes(10, taints=[THEIRS])
        self.sick = set(self.names[:2 * LIMIT])
        self.cluster.make_sick(*self.sick)
        self.next_names = itertools.cycle(self.names[::-1])
        self.cluster.create(budget("b", LIMIT))
        self.cluster.create(policy("p"))
        self.proxy = self.start_proxy()
        self.history = []
        self.watching = contextlib.ExitStack()
        self.addCleanup(self.watching.close)
        self.begin_watch()

    def begin_watch(self):
        """The operator must not be writing meanwhile."""
        self.history += self.cluster.items(NODES)
        self.watch = self.watching.enter_context(self.cluster.watch(NODES))

    def end_watch(self):
        last = self.cluster.patch(f"{NODES}/n0", {"metadata": {"labels": {
            "mark": str(len(self.history))}}})
        eventually(lambda: last in self.watch.objects(), what="the watch has caught up")
        self.watching.close()
        self.history += [node for node in self.watch.objects()
                         if node["metadata"]["name"] in self.names]

    def start(self, *flags, **settings):
        self.operator = self.start_elected(*flags, via=self.proxy.url, **settings)
        self.settle()

    def rotate_faults(self):
        """The tainted nodes recover, and as many others fall sick."""
        recovering = self.sick.intersection(self.cluster.tainted())
        well = (name for name in self.next_names if name not in self.sick)
        for name in recovering:
            self.cluster.heal(name)
            self.cluster.make_sick(falling := next(well))
            self.sick.add(falling)
        self.sick -= recovering

    def rotate_faults_with_writes_held(self):
        """Returns once the proxy holds a write to a node."""
        self.proxy.black_hole(matching("PATCH", NODES))
        since = len(self.proxy.requests("PATCH", NODES))
        self.rotate_faults()
        eventually(lambda: self.proxy.requests("PATCH", NODES)[since:])

    def settle(self):
        def tainted_are_sick():
            self.operator.check_running()
            return [name in self.sick for name in self.cluster.tainted()]
        eventually(tainted_are_sick, [True] * LIMIT, timeout=90)

    def assert_nothing_lost_doubled_or_stranded(self):
        self.settle()
        self.rotate_faults()
        self.settle()
        eventually(lambda: self.cluster.status("p").get("remediatedNodes"), self.cluster.tainted())
        eventually(lambda: self.cluster.status("b", BUDGETS).get("usedCount"), LIMIT)
        self.end_watch()
        additions = self.check_history()

        self.cluster.delete(f"{POLICIES}/p")
        self.cluster.await_gone(f"{POLICIES}/p")
        eventually(lambda: [(node["spec"]["taints"], node["metadata"].get("annotations"))
                            for node in self.cluster.items(NODES)],
                   [([THEIRS], None)] * len(self.names))
        self.assertEqual(self.operator.stop(), 0)
        for name in self.names:
            self.assertLessEqual(len(self.cluster.events("TaintApplied", name)), additions[name])

    def check_history(self):
        """Returns how often each node was tainted."""
        tainted, additions = set(), collections.Counter()
        for node in self.history:
            name, taints = node["metadata"]["name"], node["spec"]["taints"]
            self.assertIn(taints, ([THEIRS], [THEIRS, OURS]), name)
            if (OURS in taints) != (name in tainted):
                self.assertEqual(OURS in taints, is_sick(node), f"{name} changed without cause")
                tainted ^= {name}
                additions[name] += OURS in taints
            self.assertLessEqual(len(tainted), LIMIT, f"over budget: {sorted(tainted)}")
        self.assertGreaterEqual(additions.total(), LIMIT, "the watch saw too little")
        return additions


class Network(OutageTest):
    def test_connections_that_are_slowed_reset_and_black_holed(self):
        self.start()
        self.proxy.delay(matching(), 0.3)
        self.rotate_faults()
        self.settle()
        self.proxy.clear_faults()

        self.proxy.lose_reply(matching("PATCH", NODES), times=3)
        self.proxy.lose_reply(matching("POST", "/events"), times=3)
        self.rotate_faults()
        self.proxy.cut()
        self.settle()

        # The held writes land late, on nodes that have changed since.
        before = self.cluster.tainted()
        self.rotate_faults_with_writes_held()
        self.proxy.black_hole()
        self.cluster.make_sick(*before)
        self.sick.update(before)
        stays(self.cluster.tainted, before)
        self.proxy.clear_faults()
        self.assert_nothing_lost_doubled_or_stranded()

    def test_bursts_of_410_429_500_and_401(self):
        self.start()
        for kind in (NODES, POLICIES, BUDGETS):
            self.proxy.fail_watch(matching("WATCH", kind), 410, times=2)
        self.proxy.cut()
        self.rotate_faults()
        self.settle()
        for status in (429, 500, 401):
            for path in (NODES, "/status", "/events"):
                self.proxy.refuse(matching(path=path), status, times=4,
                                  retry_after=1 if status == 429 else None)
            self.rotate_faults()
            self.settle()
            self.assertIn(status, [each.status for each in self.proxy.requests("PATCH", NODES)])
        self.assert_nothing_lost_doubled_or_stranded()


class Server(OutageTest):
    def test_etcd_is_killed_and_then_the_api_server_with_it(self):
        self.start()
        self.rotate_faults_with_writes_held()
        self.plane.etcd.kill()
        self.proxy.clear_faults()
        time.sleep(1)  # The writes are now with a server that cannot store them.
        self.plane.start_etcd()
        self.settle()

        # No watch outlives the server, so node writes are held back while ours is down.
        self.proxy.black_hole(matching("PATCH", NODES))
        self.rotate_faults()
        self.end_watch()
        self.plane.etcd.kill()
        self.plane.stop_apiserver()
        self.plane.start_etcd()
        self.plane.start_apiserver()
        self.begin_watch()
        self.proxy.clear_faults()
        self.assert_nothing_lost_doubled_or_stranded()

    def test_rights_are_removed_and_restored(self):
        self.start()
        binding = self.cluster.get(BINDING)
        binding["metadata"] = {"name": binding["metadata"]["name"]}
        with contextlib.ExitStack() as restore:
            self.cluster.delete(BINDING)
            restore.callback(self.cluster.create, binding)
            account = self.plane.client(token=self.plane.token())
            eventually(lambda: account.request("GET", NODES).status, 403)
            before = self.cluster.tainted()
            self.rotate_faults()  # Open watches go on, so at first only writes are refused.
            eventually(lambda: self.operator.logged("node patch failed"))
            self.proxy.cut()
            eventually(lambda: {"Node", "NodeRemediationPolicy", "NodeRemediationBudget"} <= {
                line["kind"] for line in self.operator.logged("a right is missing")})
            self.assertEqual(self.cluster.tainted(), before)
        self.assert_nothing_lost_doubled_or_stranded()

    def test_the_token_is_revoked_before_it_is_rotated(self):
        path = self.plane.new_path("token")
        path.write_text(self.plane.revocable_token("first"))
        self.start(kubeconfig=self.plane.write_kubeconfig(
            {"tokenFile": str(path)}, {"server": self.proxy.url}, NAMESPACE))
        self.plane.revoke("first")
        eventually(lambda: 401 in [each.status for each in self.proxy.requests()])
        before = self.cluster.tainted()
        self.rotate_faults()
        eventually(lambda: 401 in [each.status for each in self.proxy.requests("PATCH", NODES)])
        self.assertEqual(self.cluster.tainted(), before)
        path.write_text(self.plane.revocable_token("second"))
        self.assert_nothing_lost_doubled_or_stranded()

    def test_the_crds_are_deleted_and_created_again(self):
        self.start()
        self.end_watch()  # Sick nodes are about to lose their taints, and rightly.
        self.addCleanup(self.plane.install)
        for collection in (POLICIES, BUDGETS):
            self.cluster.delete(crd_of(collection))
            self.cluster.await_gone(crd_of(collection))
            self.assertEqual(self.cluster.tainted(), [])
        eventually(lambda: len(self.operator.logged(
            "the CRD is not installed; skipping this kind until it is")), 2)
        self.history.clear()
        self.cluster.delete(EVENTS)
        self.begin_watch()

        # The operator finds the policies' CRD first, although the budget is the older.
        self.proxy.black_hole(lambda request: request.path in (POLICIES, BUDGETS))
        self.plane.install()
        self.cluster.create(budget("b", LIMIT))
        self.cluster.create(policy("p"))
        synced = len(self.operator.logged("cache synced"))
        self.proxy.black_hole(matching(path=BUDGETS))
        eventually(lambda: self.operator.logged("cache synced")[synced:])
        stays(self.cluster.tainted, [])
        self.proxy.clear_faults()
        self.assert_nothing_lost_doubled_or_stranded()


class Host(OutageTest):
    def test_the_leader_is_frozen_amid_its_writes_and_wakes_beside_its_successor(self):
        self.start()
        frozen = self.operator
        self.rotate_faults_with_writes_held()
        frozen.signal(signal.SIGSTOP)
        self.proxy.clear_faults()

        self.operator = self.start_elected()
        self.settle()
        self.rotate_faults()
        frozen.signal(signal.SIGCONT)
        eventually(lambda: frozen.logged("stopped leading"))
        self.assert_nothing_lost_doubled_or_stranded()
        self.assertEqual(frozen.stop(), 0)

    def test_its_standard_streams_are_closed(self):
        self.start(command=["sh", "-c", 'exec "$@" <&- >&- 2>&-', "-", node_warden()])
        self.assert_nothing_lost_doubled_or_stranded()

    def test_the_disk_fills_up_under_a_recording(self):
        disk = self.plane.new_path("disk")
        disk.mkdir()
        self.start(f"--record={disk}/recording", command=[
            "unshare", "--map-root-user", "--mount", "sh", "-c",
            'mount -t tmpfs -o size=48k tmpfs "$0" && exec "$@"', disk, node_warden()])

        def causes():
            return [line["cause"] for line in self.operator.logged("recording stopped")]
        self.assertEqual(causes(), [])
        eventually(lambda: self.rotate_faults() or self.settle() or causes(),
                   ["No space left on device"])

        self.assert_replays(f"/proc/{self.operator.pid}/root{disk}/recording", "add taint")
        self.assert_nothing_lost_doubled_or_stranded()

    def test_the_wall_clock_steps_forward_and_back(self):
        clock = SteppedClock(self.plane)
        self.cluster.patch(f"{BUDGETS}/b", {"spec": {"nodeSelector": {"matchExpressions": [
            {"key": "kubernetes.io/hostname", "operator": "In", "values": self.names}]}}})
        self.cluster.create(policy("slow", key="example.com/slow", enter="30m",
                                   condition={"type": "Slow"}))
        self.start(command=clock.command())

        # Forward, a wait ends although nothing has happened on the cluster.
        self.cluster.add_node("slow")
        self.cluster.set_condition("slow", "Slow", "True")
        eventually(lambda: self.cluster.status("slow").get("pendingNodes"), ["slow"])
        clock.advance(HOUR)
        eventually(lambda: self.cluster.tainted("example.com/slow"), ["slow"])
        self.rotate_faults()
        self.settle()

        # Back, the taint stays, and neither retries nor the Lease wait for the hour to pass again.
        self.proxy.refuse(matching("PATCH", NODES), 500, times=2 * LIMIT)
        self.rotate_faults()
        clock.advance(-HOUR)
        stepped = time.monotonic()
        self.settle()
        eventually(lambda: [each for each in self.proxy.requests("PUT", LEASES)
                            if each.at > stepped and each.status == 200])
        self.assertEqual(self.cluster.tainted("example.com/slow"), ["slow"])
        self.assertEqual(self.operator.logged("stopped leading"), [])
        self.cluster.delete(f"{NODES}/slow")
        self.assert_nothing_lost_doubled_or_stranded()


if __name__ == "__main__":
    main()
