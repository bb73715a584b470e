"""NodeRepairs: one for each repair, whatever happens to the operator, and never too many."""

from harness import (CONDITION, KEY, NODES, POLICIES, ClusterTest, condition, eventually, main,
                     matching, policy, stays, timestamp)
from harness.deploying import grant
from harness.objects import escalating_policy
from harness.paths import GROUP_VERSION, REPAIRS, crd_of
from harness.repairs import repair

DAY = 24 * 3600
WARNING = "cannot keep the history in NodeRepairs; all else goes on"


def evicting(name="p", **spec):
    return policy(name, effect="NoExecute", guard={"maxAffectedPercent": 100}, **spec)


def stored(name, ended_ago):
    """One of a usual size: six steps and thirty pods."""
    step = {"time": timestamp(ended_ago), "reason": "DrainStarted", "message": "m" * 100}
    return {"apiVersion": GROUP_VERSION, "kind": "NodeRepair", "metadata": {"name": name},
            "spec": {"nodeName": "gone"},
            "status": {"outcome": "Recovered", "endTime": timestamp(ended_ago), "steps": [step] * 6,
                       "evictedCount": 30,
                       "evictedPods": [f"production/web-5d8f7c9b6d-{n:05}" for n in range(30)]}}


class HistoryTest(ClusterTest):
    def outcomes(self):
        return [(item["spec"]["nodeName"], item["status"]["outcome"])
                for item in self.cluster.items(REPAIRS)]

    def reasons(self):
        (item,) = self.cluster.items(REPAIRS)
        return [step["reason"] for step in item["status"]["steps"]]


class Recording(HistoryTest):
    def setUp(self):
        self.cluster.add_node("n1", conditions=[
            {**condition(CONDITION, "True"), "reason": "Xid79", "message": "fell off the bus"}])
        self.cluster.add_node("n2")

    def test_a_drain_is_recorded_from_cause_to_end_and_outlives_its_node_and_policy(self):
        grant(self.plane, "drain")
        for name in ("web-0", "web-1"):
            self.cluster.add_pod(name, "n1")
        self.cluster.create(escalating_policy("p", drain={}))
        self.start_elected()
        eventually(lambda: repair(self.cluster, "n1").get("step"), "Drained")
        eventually(self.outcomes, [("n1", "InProgress")])
        name = self.cluster.items(REPAIRS)[0]["metadata"]["name"]
        self.cluster.patch(f"{REPAIRS}/{name}", {"metadata": {"annotations": {"ticket": "42"}}})
        self.cluster.heal("n1")
        eventually(self.outcomes, [("n1", "Recovered")])
        self.cluster.delete(f"{POLICIES}/p")
        self.cluster.delete(f"{NODES}/n1")
        self.cluster.await_gone(f"{POLICIES}/p")

        item = self.cluster.get(f"{REPAIRS}/{name}")
        self.assertRegex(name, r"^n1-\d{8}-\d{6}-[0-9a-f]{4}$")
        self.assertEqual(item["metadata"]["annotations"], {"ticket": "42"})
        self.assertRegex(item["status"]["cause"], "Sick has been True.*Xid79.*fell off the bus")
        self.assertEqual(sorted(item["status"]["evictedPods"]), ["default/web-0", "default/web-1"])
        self.assertEqual(self.reasons(),
                         ["TaintApplied", "DrainStarted", "DrainCompleted", "TaintRemoved"])
        table = self.plane.kubectl("get", "noderepairs", "-l", "warden.scality.com/node=n1").stdout
        self.assertRegex(table, rf"{name} +n1 +p +Recovered +TaintRemoved +2 +\d+s +\d+s")

    def test_a_killed_operator_leaves_one_object_and_its_successor_ends_what_is_over(self):
        self.cluster.make_sick("n2")
        self.cluster.add_node("n3", sick=True)
        self.cluster.create(evicting())
        first = self.start_elected()
        eventually(self.outcomes, [(node, "InProgress") for node in ("n1", "n2", "n3")])
        first.kill()
        self.cluster.delete(f"{NODES}/n3")
        self.cluster.heal("n2")

        self.start_successor()
        eventually(self.outcomes,
                   [("n1", "InProgress"), ("n2", "Recovered"), ("n3", "NodeDeleted")])
        self.cluster.make_sick("n2")
        eventually(lambda: len(self.outcomes()), 4)
        self.cluster.delete(f"{POLICIES}/p")
        eventually(lambda: sorted(self.outcomes()), [
            ("n1", "Cancelled"), ("n2", "Cancelled"), ("n2", "Recovered"), ("n3", "NodeDeleted")])

    def test_a_taint_that_evicts_nothing_is_not_recorded(self):
        self.cluster.create(policy("p"))
        self.start_elected()
        eventually(self.cluster.tainted, ["n1"])
        stays(self.outcomes, [])

    def test_a_missing_right_stops_nothing_and_is_said_once(self):
        self.cluster.add_account(
            "old-install",
            {"apiGroups": ["", "coordination.k8s.io", "events.k8s.io", "config.snappcloud.io"],
             "resources": ["*"], "verbs": ["*"]},
            {"apiGroups": ["warden.scality.com"], "verbs": ["*"],
             "resources": ["noderemediationpolicies", "*/status", "noderemediationbudgets",
                           "podplacementpolicies"]})
        self.cluster.create(evicting())
        operator = self.start_elected(
            kubeconfig=self.plane.kubeconfig_for(self.plane.token("old-install", "default")))
        eventually(lambda: operator.logged(WARNING))
        self.cluster.make_sick("n2")
        eventually(lambda: self.cluster.tainted(KEY), ["n1", "n2"])
        stays(lambda: len(operator.logged(WARNING)), 1, seconds=2)
        self.assertIn("noderepairs", operator.logged(WARNING)[0]["cause"])

    def test_a_missing_crd_stops_nothing_and_the_history_begins_once_it_is_there(self):
        self.cluster.delete(crd_of(REPAIRS))
        self.addCleanup(self.plane.install)
        self.cluster.await_gone(crd_of(REPAIRS))
        self.cluster.create(evicting())
        operator = self.start_elected()
        eventually(lambda: operator.logged(WARNING))
        self.assertEqual(self.cluster.tainted(), ["n1"])
        self.plane.install()
        eventually(self.outcomes, [("n1", "InProgress")], timeout=120)
        self.assertEqual(len(operator.logged(WARNING)), 1)

    def test_writes_that_hang_or_lose_their_reply_hold_up_no_taint_and_make_no_second(self):
        proxy = self.start_proxy()
        proxy.black_hole(matching(None, "/noderepairs"))
        self.cluster.create(evicting())
        self.start_elected(via=proxy.url)
        eventually(self.cluster.tainted, ["n1"])
        self.cluster.make_sick("n2")
        eventually(self.cluster.tainted, ["n1", "n2"])
        self.assertEqual(self.outcomes(), [])
        proxy.clear_faults()
        proxy.lose_reply(matching("POST", "/noderepairs"))
        eventually(self.outcomes, [("n1", "InProgress"), ("n2", "InProgress")], timeout=60)
        self.cluster.heal("n1", "n2")
        eventually(self.outcomes, [("n1", "Recovered"), ("n2", "Recovered")], timeout=60)

    def test_a_dry_run_only_says_what_it_would_record(self):
        self.cluster.create(evicting())
        operator = self.start_operator("--dry-run")
        eventually(lambda: operator.logged("would record NodeRepair"))
        self.cluster.heal("n1")
        eventually(lambda: [line["outcome"] for line in operator.logged("would record NodeRepair")],
                   ["InProgress", "Recovered"])
        self.assertEqual(self.outcomes(), [])


class Retention(HistoryTest):
    def names(self):
        return {item["metadata"]["name"] for item in self.cluster.items(REPAIRS)}

    def run_one_repair(self, node):
        """Returns the operator's peak memory in KiB."""
        self.cluster.add_node(node, sick=True)
        operator = self.start_elected()
        eventually(lambda: self.cluster.items(f"{REPAIRS}?labelSelector=warden.scality.com/node="
                                              f"{node}"), timeout=120)
        eventually(lambda: self.cluster.exists(f"{REPAIRS}/expired"), False)
        peak = operator.peak_memory_mib() * 1024
        operator.stop()
        return peak

    def test_the_oldest_make_room_and_the_rest_cost_next_to_nothing(self):
        self.addCleanup(self.cluster.delete, REPAIRS)
        self.cluster.create(evicting())
        self.cluster.create_all([stored("expired", 31 * DAY), stored("oldest", 29 * DAY)])
        few = self.run_one_repair("n1")
        self.assertIn("oldest", self.names())

        self.cluster.create_all(stored(f"old-{index}", DAY) for index in range(1998))
        many = self.run_one_repair("n2")
        self.assertEqual(len(self.names()), 2000)
        self.assertNotIn("oldest", self.names())
        print(f"peak memory: {few:.0f} KiB with 2 stored, {many:.0f} KiB with 2,000")
        self.assertLess(many - few, 700)


if __name__ == "__main__":
    main()
