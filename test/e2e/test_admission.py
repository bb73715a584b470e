"""The webhooks of policies and budgets, as users meet them through the API server."""

import json

from harness import (BAD_SELECTOR, BUDGETS, FINALIZER, KEY, MERGE_PATCH, NODES, OURS, POLICIES,
                     budget, eventually, main, policy)
from harness.paths import VALIDATING
from harness.serving import POLICY_HOOK, ServingTest

OTHER_KEY = "example.com/other"


class Admission(ServingTest):
    def change(self, name, spec, collection=POLICIES):
        return self.cluster.request("PATCH", f"{collection}/{name}", {"spec": spec}, MERGE_PATCH)

    def test_what_would_be_invalid_is_denied_with_the_cause(self):
        replica = self.start_replica()
        self.cluster.create(policy("first"))
        eventually(lambda: self.cluster.reason("first"))
        nightly = {"nodes": "0", "schedule": "0 25 * * *", "duration": "1h"}
        for item, phrases in [
            (policy("second"), [KEY, 'NodeRemediationPolicy "first"']),
            (policy("p", key="node.kubernetes.io/unreachable"), ["is reserved"]),
            (policy("p", key=OTHER_KEY, nodeSelector=BAD_SELECTOR), ["spec.nodeSelector", "Near"]),
            (budget("b", "ten"), ["spec.budgets[0].nodes", "ten"]),
            (budget("b", "150%"), ["spec.budgets[0].nodes", "150%"]),
            (budget("b", budgets=[{"nodes": 1}, nightly]), ["spec.budgets[1].schedule", "25"]),
            (budget("b", nodeSelector=BAD_SELECTOR), ["spec.nodeSelector"]),
        ]:
            with self.subTest(phrases):
                self.assert_denied(self.try_create(item), *phrases)

        self.cluster.create(budget("b", 3))
        self.assert_denied(self.change("b", {"budgets": [{"nodes": "-1"}]}, BUDGETS), "-1")
        self.assert_denied(self.change("first", {"nodeSelector": BAD_SELECTOR}), "Near")
        self.assertEqual(self.change("first", {"priority": 5}).status, 200)

        series = f'node_warden_admissions_total{{webhook="{POLICY_HOOK}",result="denied"}}'
        self.assertEqual(replica.metrics()[series], 4)

    def test_kubectl_shows_the_three_warnings_and_creates_the_policy(self):
        self.cluster.add_node("n1", sick=True, taints=[{**OURS, "effect": "NoExecute"}])
        self.cluster.add_node("n2", sick=True)
        self.start_replica()

        manifest = json.dumps(policy("p", effect="NoExecute", paused=True))
        warnings = self.plane.kubectl("create", "-f", "-", stdin=manifest).stderr.splitlines()
        self.assertEqual(len(warnings), 3, warnings)
        self.assertIn("matches every selected node (2)", warnings[0])
        self.assertIn("already on 1 node, such as n1", warnings[1])
        self.assertIn("ignoring PodDisruptionBudgets", warnings[2])
        self.assertTrue(self.cluster.exists(f"{POLICIES}/p"))

        self.cluster.heal("n2")
        careful = policy("q", key=OTHER_KEY, effect="NoExecute", guard={"maxAffectedPercent": 50})
        eventually(lambda: len(self.try_create(careful).warnings), 1)
        self.assertEqual(self.try_create(careful).status, 201)

        careful["spec"]["remediations"]["drain"] = {}
        [warning] = self.try_create(careful).warnings
        self.assertIn("NoExecute evicts pods before the drain does", warning)

    def test_a_key_is_free_again_once_its_policy_is_gone(self):
        self.start_replica("--leader-elect")
        self.cluster.create(policy("old"))
        eventually(lambda: self.cluster.finalizers("old"), [FINALIZER])
        self.cluster.delete(f"{POLICIES}/old")
        self.cluster.await_gone(f"{POLICIES}/old")
        self.assertEqual(self.try_create(policy("new")).status, 201)

    def test_with_the_webhook_down_a_policy_can_be_edited_and_let_go_but_not_created(self):
        replica = self.start_replica()
        self.cluster.create(policy("p"))
        eventually(lambda: self.cluster.finalizers("p"), [FINALIZER])
        replica.operator.kill()

        refused = self.try_create(policy("q", key=OTHER_KEY))
        self.assertEqual(refused.status, 500)
        self.assertIn("failed calling webhook", refused.body["message"])

        self.assertEqual(self.change("p", {"paused": True}).status, 200)
        self.cluster.delete(f"{POLICIES}/p")
        self.cluster.patch(f"{POLICIES}/p", {"metadata": {"finalizers": None}})
        self.assertFalse(self.cluster.exists(f"{POLICIES}/p"))

    def test_a_policy_that_is_already_invalid_can_be_paused_relabelled_and_mended(self):
        replica = self.start_replica()
        self.cluster.create(policy("p"))
        replica.operator.kill()
        self.service.ports.clear()
        self.assertEqual(self.change("p", {"nodeSelector": BAD_SELECTOR}).status, 200)
        self.start_replica()

        self.assertEqual(self.change("p", {"paused": True}).status, 200)
        self.cluster.patch(f"{POLICIES}/p", {"metadata": {"labels": {"owner": "sre"}}})
        self.assert_denied(self.change("p", {"priority": 1}), "spec.nodeSelector")
        self.assertEqual(self.change("p", {"nodeSelector": None}).status, 200)


class Migration(ServingTest):
    def test_stored_policies_and_their_taints_are_taken_over_as_they_are(self):
        self.cluster.delete(f"{VALIDATING}/node-warden")
        taint = {"key": KEY, "effect": "NoExecute"}
        self.cluster.add_node("sick", sick=True, taints=[taint])
        self.cluster.add_node("recovered-meanwhile", taints=[taint])
        stored = policy("p", effect="NoExecute", guard={"maxAffectedPercent": 100})
        stored["metadata"]["finalizers"] = [FINALIZER]
        self.cluster.create(stored)
        self.cluster.patch(f"{POLICIES}/p/status", {"status": {
            "remediatedCount": 2, "remediatedNodes": ["recovered-meanwhile", "sick"]}})

        with self.cluster.watch(NODES) as watch:
            self.plane.install()
            self.start_replica("--leader-elect")
            eventually(lambda: self.cluster.status("p").get("remediatedNodes"), ["sick"])
        self.assertEqual(self.cluster.tainted(), ["sick"])
        nodes = watch.objects()
        self.assertEqual([node for node in nodes if node["metadata"]["name"] == "sick"
                          and node["spec"].get("taints") != [taint]], [])

        self.cluster.delete(f"{POLICIES}/p")
        self.cluster.await_gone(f"{POLICIES}/p")
        self.assertEqual(self.cluster.tainted(), [])


if __name__ == "__main__":
    main()
