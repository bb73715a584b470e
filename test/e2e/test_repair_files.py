"""`plan`, `explain` and `replay -f` with a policy that escalates. None needs a cluster."""

import unittest

from harness import OURS, REPOSITORY, main, node, output_of
from harness.objects import escalating_policy

NOW = ("--now", "2026-01-01T00:00:00Z")
EXTERNAL = {"after": "0s", "templateRef": {"apiVersion": "example.com/v1", "name": "reboot",
                                           "kind": "RebootTemplate", "namespace": "default"}}


class Repairs(unittest.TestCase):
    def test_plan_and_explain_say_when_a_step_starts(self):
        items = [node("n1", sick=True), escalating_policy("p", drain={"after": "5m"})]
        for command in (["plan"], ["plan", "-o", "json"]):
            with self.subTest(command=command):
                self.assertIn("the drain starts at 2026-01-01T00:05:00Z",
                              output_of(*command, *NOW, items=items))
        self.assertIn("drain 5m after the taint", output_of("explain", "n1", *NOW, items=items))

    def test_plan_and_explain_show_a_repair_that_is_under_way(self):
        drained = node("n1", sick=True, taints=[OURS])
        drained["metadata"].update(uid="n-uid", annotations={
            "warden.scality.com/repair":
                "v1;step=Drained;since=1767225000000;node=n-uid;policy=p-uid;failures=0;pause=0"})
        owner = escalating_policy("p", drain={})
        owner["metadata"]["uid"] = "p-uid"
        self.assertIn("repair: Drained", output_of("plan", *NOW, items=[drained, owner]))
        self.assertIn("Drained since 2025-12-31T23:50:00Z",
                      output_of("explain", "n1", *NOW, items=[drained, owner]))

    def test_a_replay_says_when_each_kind_of_step_would_have_started(self):
        recording = REPOSITORY / "fixtures/recordings/one-node.ndjson"
        for step, spec in {"drain": {}, "external": EXTERNAL, "replace": {"after": "0s"}}.items():
            with self.subTest(step=step):
                lines = output_of("replay", recording,
                                  items=[escalating_policy("isolate", **{step: spec})])
                due = [line for line in lines.splitlines() if "repair step is due" in line]
                self.assertEqual(len(due), 1, lines)
                self.assertIn(step, due[0])


if __name__ == "__main__":
    main()
