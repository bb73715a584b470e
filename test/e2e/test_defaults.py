"""The smallest manifests are safe, and whatever they hold back says why."""

from harness import (CONDITION, KEY, NODES, POLICIES, ClusterTest, budget, condition, documents,
                     eventually, main, node, policy, stays)
from harness.configs import config
from harness.paths import GROUP_VERSION

CONTROL_PLANE = {"node-role.kubernetes.io/control-plane": ""}
ZONE = "topology.kubernetes.io/zone"


def draining(name, **fields):
    item = policy(name, **fields)
    item["spec"]["remediations"]["drain"] = {}
    return item


class Defaults(ClusterTest):
    rights = ["drain"]

    def assert_says_why(self, name, held, reason, phrase):
        eventually(lambda: self.cluster.events(reason, name))
        eventually(lambda: phrase in self.plane.kubectl("get", "nrp", name, "-ojson").stdout)
        for text in (self.plane.kubectl("describe", "nrp", name).stdout,
                     self.warden("plan", "--live"), self.warden("explain", held, "--live")):
            self.assertIn(phrase, " ".join(text.split()))

    def test_the_smallest_manifest_of_each_kind_with_every_node_sick(self):
        self.cluster.add_nodes(60, sick=True)
        self.start_elected()
        taint = {"key": KEY, "effect": "NoExecute"}
        smallest = {"apiVersion": GROUP_VERSION, "metadata": {"name": "p"}}
        with self.cluster.watch(NODES) as watch:
            self.plane.kubectl("apply", "-f", "-", stdin=documents(
                {**smallest, "kind": "NodeRemediationPolicy",
                 "spec": {"condition": {"type": CONDITION}, "remediations": {"taint": taint}}},
                policy("ready", key="ready", condition={"type": "Ready"}),
                {**smallest, "kind": "NodeRemediationBudget", "spec": {}},
                {**smallest, "kind": "PodPlacementPolicy", "spec": {}},
                config("c", selector={"matchLabels": {}},
                       taints=[{**taint, "key": "example.com/all"}])))
            self.assert_says_why("p", "n00", "GuardTripped", "60 of 60 nodes match")
            self.assert_says_why("ready", "n00", "InvalidSpec", "Ready is True on a healthy node")
            stays(lambda: [each for each in watch.objects() if each["spec"].get("taints")], [])
        self.assertEqual(self.cluster.status_condition("p", "Ready")["status"], "True")
        self.assertEqual(self.cluster.status("p")["observedGeneration"], 1)
        self.assertEqual(self.cluster.status_condition("ready", "Stalled")["status"], "True")

    def test_what_is_held_back_says_why(self):
        """Each policy has a pool of its own, so that one wait serves them all."""
        def add(name, pool, sick=True, labels=(), **fields):
            return node(name, sick=sick, labels={"pool": pool, **dict(labels)}, **fields)

        def of(pool):
            return {"key": pool, "nodeSelector": {"matchLabels": {"pool": pool}}}

        cordoned = add("cordoned", "kured")
        cordoned["spec"]["unschedulable"] = True
        stale = {**condition(CONDITION, "True"), "lastHeartbeatTime": "2020-01-01T00:00:00Z"}
        wide = {"guard": {"maxAffectedPercent": 100}}
        self.cluster.create_all([
            *(add(f"cp{i}", "cp", labels=CONTROL_PLANE) for i in range(3)),
            *(add(f"lost{i}", "zones", labels={ZONE: "a"}) for i in range(3)),
            *(add(f"other{i}", "zones", sick=i == 0, labels={ZONE: "b"}) for i in range(3)),
            add("stale", "stale", conditions=[stale]), cordoned,
            add("joining", "joining", conditions=[condition("Ready", "False", 3600)]),
            add("gpu", "dedicated", taints=[{"key": "dedicated", "value": "gpu",
                                             "effect": "NoSchedule"}]),
            budget("all", "100%"), draining("cp", **of("cp"), **wide),
            draining("zones", **of("zones")), draining("stale", **of("stale")),
            policy("kured", effect="NoExecute", **of("kured")),
            draining("joining", condition={"type": "Ready", "status": "False"}, **of("joining")),
            policy("dedicated", **of("dedicated"))])
        self.start_elected()
        eventually(lambda: self.cluster.tainted("cp"), ["cp0"])
        eventually(lambda: self.cluster.tainted("zones"), ["other0"])
        self.assert_says_why("cp", "cp1", "BudgetExhausted", "one control-plane node at a time")
        self.assert_says_why("zones", "lost0", "GuardTripped", f"3 of 3 nodes with {ZONE}=a")
        self.assert_says_why("stale", "stale", "StaleCondition", "no heartbeat since 2020")
        self.assert_says_why("kured", "cordoned", "OthersMaintenance", "someone else has cordoned")
        self.assert_says_why("joining", "joining", "NodeStarting", "may still be joining")
        self.assert_says_why("dedicated", "gpu", "TaintClash", "dedicated=gpu:NoSchedule")
        for key in ("stale", "kured", "joining"):
            self.assertEqual(self.cluster.tainted(key), [], key)
        self.assertEqual(self.cluster.tainted("cp"), ["cp0"])

        self.cluster.make_sick("stale")
        eventually(lambda: self.cluster.tainted("stale"), ["stale"], what="a heartbeat revives it")

    def test_a_guard_that_has_reopened_says_why_it_still_holds(self):
        self.cluster.add_nodes(4, "well")
        for name in ("a", "b"):
            self.cluster.create(node(name, conditions=[condition(CONDITION, "True")]))
        item = draining("p", triggers=[{"conditions": [{"type": CONDITION}], "enter": "10m"},
                                       {"conditions": [{"type": CONDITION}], "enter": "0s"}])
        del item["spec"]["condition"]
        self.cluster.create(item)
        self.start_elected()
        eventually(lambda: self.cluster.events("GuardTripped", "p"))
        self.cluster.set_condition("b", CONDITION, "False")
        self.assert_says_why("p", "a", "GuardReopened", "the guard has just reopened")
        self.assertEqual(self.cluster.tainted(), [])

    def test_policies_share_the_default_budget(self):
        for pool in "abcd":
            self.cluster.add_nodes(4, pool, labels={"pool": pool})
            self.cluster.add_node(f"{pool}-sick", sick=True, labels={"pool": pool})
            self.cluster.create(draining(pool, key=pool,
                                         nodeSelector={"matchLabels": {"pool": pool}}))
        self.start_elected()

        def tainted():
            return sum(len(self.cluster.tainted(pool)) for pool in "abcd")
        eventually(tainted, 2)
        eventually(lambda: len(self.cluster.events("BudgetExhausted")), 2)
        self.assertEqual(tainted(), 2)

    def test_the_order_of_a_file_does_not_matter(self):
        self.cluster.add_nodes(7, sick=True)
        self.cluster.create(policy("first", key="first", condition={"type": "Other"}))
        self.start_elected()
        eventually(lambda: self.cluster.finalizers("first"))
        items = [policy("p", effect="NoExecute", guard={"maxAffectedPercent": 100}), budget("b", 3)]
        with self.cluster.watch(NODES) as watch:
            self.plane.kubectl("apply", "-f", "-", stdin=documents(*items))
            eventually(self.cluster.tainted, ["n0", "n1", "n2"])
            self.plane.kubectl("delete", "-f", "-", stdin=documents(*reversed(items)))
            self.cluster.await_gone(f"{POLICIES}/p")
            self.assertEqual({each["metadata"]["name"] for each in watch.objects()},
                             {"n0", "n1", "n2"})


if __name__ == "__main__":
    main()
