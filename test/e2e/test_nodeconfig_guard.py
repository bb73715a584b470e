"""A NodeConfig's guards on a real API server, and where they are reported."""

import json

from harness import KEY, ClusterTest, eventually, main, stays
from harness.configs import CONFIGS, config

GPU = {"pool": "gpu"}


class Safeguards(ClusterTest):
    def reason(self, type_="Ready"):
        return self.cluster.reason("c", type_, CONFIGS)

    def edit(self, **spec):
        self.cluster.patch(f"{CONFIGS}/c", {"spec": spec})

    def test_no_execute_for_every_node_is_held_until_the_limit_is_raised(self):
        names = self.cluster.add_nodes(60)
        item = config("c", selector={"matchLabels": {}}, labels=GPU,
                      taints=[{"key": KEY, "effect": "NoExecute"}])
        plan = self.warden("plan", "--live", "-f", "-", stdin=json.dumps(item))
        self.assertIn("!  GuardTripped: 60 of 60 nodes", plan)
        self.assertNotIn("add taint", plan)

        self.cluster.create(item)
        self.start_elected()
        eventually(lambda: self.reason("Stalled"), "GuardTripped")
        eventually(lambda: self.cluster.node(names[-1])["metadata"]["labels"].get("pool"), "gpu")
        eventually(lambda: self.cluster.events("GuardTripped", "c"))
        self.assertIn("held back (GuardTripped)", self.warden("explain", names[0]))
        self.cluster.add_node("new-while-held")
        stays(self.cluster.tainted, [])

        self.edit(guard={"maxAffectedPercent": 100})
        eventually(self.reason, "Applied")
        self.assertEqual(len(self.cluster.tainted()), 61)
        self.assertFalse(self.reason("Stalled"))

        self.edit(guard={"maxAffectedPercent": 20})
        eventually(lambda: self.cluster.status("c", CONFIGS)["observedGeneration"], 3)
        self.cluster.add_node("new-in-pool")
        eventually(lambda: len(self.cluster.tainted()), 62)

    def test_a_typo_in_the_selector_undoes_nothing(self):
        names = self.cluster.add_nodes(3, labels=GPU)
        self.cluster.create(config("c", selector={"matchLabels": GPU},
                                   taints=[{"key": KEY, "effect": "NoSchedule"}]))
        self.start_elected()
        eventually(self.reason, "Applied")
        self.edit(match={"nodeSelector": {"matchLabels": {"pool": "gup"}}})
        eventually(lambda: self.reason("Stalled"), "NoNodesMatched")
        self.assertEqual(self.cluster.status_condition("c", "Ready", CONFIGS)["status"], "False")
        eventually(lambda: self.cluster.events("NoNodesMatched", "c"))
        self.assertIn("on 3 nodes is left in place", self.warden("plan", "--live"))
        self.assertIn("not undone (NoNodesMatched)", self.warden("explain", names[0]))
        self.assertEqual(self.cluster.tainted(), names)

        self.cluster.delete(f"{CONFIGS}/c")
        eventually(self.cluster.tainted, [])


if __name__ == "__main__":
    main()
