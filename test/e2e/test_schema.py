"""The CRDs' validation and defaults, and fields that they do not know."""

import copy
import json

from harness import (BUDGETS, DEPLOY, JSON_PATCH, POLICIES, ApiError, ClusterTest, budget,
                     documents, eventually, main, path_of, policy, run_warden, timestamp)
from harness.configs import config
from harness.objects import collection_of, placement
from harness.paths import LEASE, crd_of
from harness.serving import ServingTest


def with_taint(**fields):
    return policy("p", remediations={"taint": {"key": "k", "effect": "NoSchedule", **fields}})


class SchemaTest(ClusterTest):
    collection = POLICIES

    def stored(self, item):
        return self.cluster.post(f"{self.collection}?dryRun=All", item)["spec"]

    def assert_refused(self, item, field):
        with self.subTest(spec=item.get("spec")):
            with self.assertRaises(ApiError) as refusal:
                self.stored(item)
            self.assertEqual(refusal.exception.status, 422)
            self.assertIn(field, refusal.exception.message)
            done = run_warden("plan", "-f", "-", stdin=documents(item))
            self.assertEqual(done.returncode, 2)
            self.assertIn("<stdin>:1: spec.", done.stderr)


class PolicySchema(SchemaTest):
    def test_defaults(self):
        bare = policy("p", guard={})
        del bare["spec"]["debounce"]
        spec = self.stored(bare)
        self.assertEqual(spec["condition"]["status"], "True")
        self.assertEqual(spec["debounce"], {"enter": "60s", "exit": "30s"})
        self.assertEqual(spec["guard"], {})

    def test_required_fields(self):
        self.assert_refused({k: v for k, v in policy("p").items() if k != "spec"}, "spec: Required")
        self.assert_refused(policy("p", remediations=None), "spec.remediations")
        self.assert_refused(policy("p", remediations={}), "spec.remediations.taint")
        self.assert_refused(policy("p", condition={}), "spec.condition.type")
        self.assert_refused(policy("p", condition={"type": ""}), "spec.condition.type")
        self.assert_refused(with_taint(key=None), "taint.key")
        self.assert_refused(with_taint(effect=None), "taint.effect")

    def test_taint_effects(self):
        for effect in ("NoSchedule", "PreferNoSchedule", "NoExecute"):
            self.stored(with_taint(effect=effect))
        for effect in ("", "noexecute", "Evict"):
            self.assert_refused(with_taint(effect=effect), "taint.effect")

    def test_a_taint_key_is_a_qualified_name(self):
        for key in ("k", "A_b.c-d", "example.com/k", "a" * 63, f"{'a' * 253}/{'b' * 63}"):
            self.stored(with_taint(key=key))
        for key in ("", "/k", "a/", "a/b/c", "-k", "k-", "a b", "Example.com/k", "a..b/k", "k\n",
                    "a" * 64, f"a/{'b' * 64}", f"{'a' * 254}/b"):
            self.assert_refused(with_taint(key=key), "taint.key")

    def test_a_taint_value_is_a_label_value(self):
        for value in ("", "v", "A_b.c-d", "a" * 63):
            self.stored(with_taint(value=value))
        for value in ("a b", "-v", "v.", "a/b", "a" * 64):
            self.assert_refused(with_taint(value=value), "taint.value")

    def test_the_taint_cannot_change_but_the_rest_can(self):
        self.cluster.create(with_taint(value="v"))
        for change in ({"key": "other"}, {"value": "w"}, {"value": None}, {"effect": "NoExecute"}):
            with self.subTest(change), self.assertRaisesRegex(ApiError, "immutable"):
                self.cluster.patch(f"{POLICIES}/p", {"spec": {"remediations": {"taint": change}}})
        for removal in ({"remediations": {"taint": None}}, {"remediations": None}, None):
            with self.subTest(removal), self.assertRaisesRegex(ApiError, "Required"):
                self.cluster.patch(f"{POLICIES}/p", {"spec": removal})
        edited = self.cluster.patch(f"{POLICIES}/p", {"spec": {"condition": {"type": "Other"}}})
        self.assertEqual(edited["metadata"]["generation"], 2)

    def test_durations(self):
        for text in ("0", "0s", "500ms", ".5s", "1.5h", "1h30m", "7µs", "999999s"):
            self.stored(policy("p", enter=text, exit=text))
        for text in ("", "60", "-1s", "+1s", "1d", "s", ".s", "1 s", "1000000s", "1h1000000s",
                     "1s" * 33):
            self.assert_refused(policy("p", enter=text), "debounce.enter")
            self.assert_refused(policy("p", exit=text), "debounce.exit")

    def test_numbers_keep_to_their_ranges(self):
        for number in (0, 100):
            self.stored(policy("p", priority=number, guard={"maxAffectedPercent": number}))
        for number in (-1, 101):
            self.assert_refused(policy("p", priority=number), "priority")
            self.assert_refused(policy("p", guard={"maxAffectedPercent": number}), "maxAffected")
        self.assert_refused(policy("p", guard={"alwaysAllowNodes": -1}), "alwaysAllowNodes")

    def test_flap(self):
        for count in (2, 100):
            self.stored(policy("p", debounce={"flap": {"count": count, "window": "10m"}}))
        for flap in ({"count": 1, "window": "1m"}, {"count": 101, "window": "1m"}, {"count": 2},
                     {"window": "1m"}, {"count": 2, "window": "-1m"}):
            self.assert_refused(policy("p", debounce={"flap": flap}), "debounce.flap")

    def test_trigger_statuses(self):
        self.stored(policy("p", condition={"type": "a.io/b-c", "statuses": ["False", "Unknown"]}))
        for fields in ({"status": "true"}, {"statuses": []}, {"statuses": ["True", "True"]},
                       {"statuses": ["Maybe"]}):
            self.assert_refused(policy("p", condition={"type": "T", **fields}), "condition.status")

    def test_a_template_reference_is_bounded(self):
        def with_template(**fields):
            item = policy("p")
            item["spec"]["remediations"]["external"] = {"templateRef": {
                "apiVersion": "a.io/v1", "kind": "ATemplate", "namespace": "n", "name": "t",
                **fields}}
            return item

        self.stored(with_template(namespace="n" * 63))
        for field, length in (("namespace", 64), ("name", 254), ("kind", 0), ("apiVersion", 318)):
            self.assert_refused(with_template(**{field: "n" * length}), f"templateRef.{field}")

    def test_time_added_and_selector_mistakes_are_let_through(self):
        self.stored(with_taint(timeAdded=timestamp()))
        mistaken = {"matchExpressions": [{"key": "not a key", "operator": "Near"}]}
        self.assertEqual(self.stored(policy("p", nodeSelector=mistaken))["nodeSelector"], mistaken)


class BudgetSchema(SchemaTest):
    collection = BUDGETS

    def test_the_default_is_ten_percent(self):
        bare = {k: v for k, v in budget("b").items() if k != "spec"}
        self.assertEqual(self.stored(bare), {"budgets": [{"nodes": "10%"}]})

    def test_what_does_not_parse_is_left_to_the_operator(self):
        entries = [{"nodes": 3}, {"nodes": "3"}, {"nodes": "many", "schedule": "at noon"}]
        self.assertEqual(self.stored(budget("b", budgets=entries))["budgets"], entries)

    def test_entries_are_bounded_and_need_nodes(self):
        self.stored(budget("b", budgets=[{"nodes": 1}] * 50))
        self.assert_refused(budget("b", budgets=[{"nodes": 1}] * 51), "at most 50")
        self.assert_refused(budget("b", budgets=[{"duration": "1h"}]), "nodes: Required")


class UnknownFields(ServingTest):
    def test_a_misspelt_field_is_refused_by_name(self):
        self.start_replica()
        for item, name in ((policy("p", pasued=True), "spec.pasued"),
                           (policy("p", guard={"topology": "a"}), "spec.guard.topology"),
                           (budget("b", budgets=[{"nodes": 1, "cron": ""}]), "budgets[0].cron"),
                           (config("c", onDelte="Keep"), "spec.onDelte"),
                           (placement("q", tolerations={"alowed": []}), "tolerations.alowed")):
            with self.subTest(name):
                done = self.plane.kubectl("apply", "-f", "-", stdin=json.dumps(item), check=False)
                self.assertIn(f"{name}: unknown field", done.stderr)
                self.assertFalse(self.cluster.exists(path_of(item)))

    def give_field_of_a_later_release(self, item, *parents):
        """Adds `later` to the kind's CRD below these parents, and sets it on the object."""
        schema = "/spec/versions/0/schema/openAPIV3Schema"
        path = schema + "".join(f"/properties/{name}" for name in (*parents, "later"))
        self.cluster.patch(crd_of(collection_of(item)), [
            {"op": "add", "path": path, "value": {"type": "string", "default": "narrow"}}],
            JSON_PATCH)

        def parent_in(stored):
            for name in parents:
                stored = stored[name]
            return stored

        eventually(lambda: "later" in parent_in(self.cluster.get(path_of(item))))
        edited = copy.deepcopy(item)
        parent_in(edited)["later"] = "narrower"
        self.cluster.patch(path_of(item), {"spec": edited["spec"]})

    def test_after_a_rollback_nothing_acts_without_the_newer_field(self):
        self.cluster.add_node("n1", sick=True)
        newer = self.start_replica("--leader-elect")
        items = [policy("p"), budget("b", 5), config("c", "n2", labels={"a": "b"}), placement("q")]
        for item in items:
            self.cluster.create(item)
        eventually(self.cluster.tainted, ["n1"])
        newer.operator.kill()
        self.service.ports.clear()
        self.cluster.add_node("n2", sick=True)
        for item, below in zip(items, (["condition"], [], ["match"], [])):
            self.give_field_of_a_later_release(item, "spec", *below)

        self.plane.kubectl("apply", "--server-side", "--force-conflicts", "-f", DEPLOY / "crds")
        for item in items:
            crd = self.cluster.get(crd_of(collection_of(item)))
            self.assertNotIn('"later"', json.dumps(crd["spec"]))
        self.cluster.delete(LEASE)
        self.start_replica("--leader-elect")
        for item in items:
            name, collection = item["metadata"]["name"], collection_of(item)
            type_ = "Remediating" if collection == POLICIES else "Ready"
            eventually(lambda: self.cluster.reason(name, type_, collection), "InvalidSpec")
            message = self.cluster.status_condition(name, type_, collection)["message"]
            self.assertIn("later: unknown field", message)
            self.assertIn("narrower", json.dumps(self.cluster.get(path_of(item))["spec"]))
        self.assertEqual(self.cluster.status("b", BUDGETS)["allowedCount"], 0)
        self.assertEqual(self.cluster.tainted(), ["n1"])
        self.assertNotIn("a", self.cluster.node("n2")["metadata"]["labels"])

        self.cluster.delete(f"{POLICIES}/p")
        eventually(self.cluster.tainted, [])


if __name__ == "__main__":
    main()
