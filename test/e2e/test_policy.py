"""A NodeRemediationPolicy's taints: decision, debounce, guard and ownership."""

import time
from datetime import datetime

from harness import (BAD_SELECTOR, CONDITION, FINALIZER, KEY, NODES, OURS, POLICIES, ClusterTest,
                     condition, eventually, main, matching, node, policy, stays, timestamp)


class Decision(ClusterTest):
    def test_every_cell_of_the_table(self):
        self.allow_old_faults()
        selected = {"labels": {"pool": "a"}}
        rows = {  # The node, then whether it ends up tainted if it starts clean, and if tainted.
            "unselected": ({"sick": True}, False, False),
            "matched": ({**selected, "sick": True}, True, True),
            "matched-lately": ({**selected, "sick": True, "ago": 0}, False, True),
            "matched-timeless": ({**selected, "sick": True, "ago": None}, False, True),
            "absent": ({**selected, "sick": None}, False, True),
            "unknown": ({**selected, "conditions": [condition(CONDITION, "Unknown", 3600)]},
                        False, True),
            "cleared": (selected, False, False),
            "cleared-lately": ({**selected, "ago": 0}, False, True),
            "cleared-timeless": ({**selected, "ago": None}, False, True),
        }
        expected = []
        for name, (fields, from_clean, from_tainted) in rows.items():
            self.cluster.add_node(f"{name}.clean", **fields)
            self.cluster.add_node(f"{name}.tainted", taints=[OURS], **fields)
            expected += [f"{name}.clean"] * from_clean + [f"{name}.tainted"] * from_tainted
        self.cluster.create(policy("p", enter="10m", exit="10m",
                                   nodeSelector={"matchLabels": {"pool": "a"}}))

        with self.cluster.watch(NODES) as watch:
            self.start_operator()
            eventually(self.cluster.tainted, sorted(expected))
            stays(self.cluster.tainted, sorted(expected))
        self.assertCountEqual([each["metadata"]["name"] for each in watch.objects()],
                              ["unselected.tainted", "matched.clean", "cleared.tainted"])

    def test_the_taint_is_as_written_and_others_are_kept_exactly(self):
        others = [{"key": "z", "value": "1", "effect": "NoExecute", "timeAdded": timestamp(60)},
                  {"key": "a", "effect": "NoSchedule"}, {"key": "a", "effect": "PreferNoSchedule"}]
        taint = {"key": KEY, "value": "v", "effect": "NoExecute"}
        self.cluster.add_node("n1", sick=True, taints=others)
        written = {**taint, "timeAdded": timestamp()}
        self.cluster.create(policy("p", remediations={"taint": written}))
        self.start_elected()
        eventually(lambda: self.cluster.taints("n1"), [*others, taint])
        self.cluster.heal("n1")
        eventually(lambda: self.cluster.taints("n1"), others)

    def test_a_policy_leaves_other_taints_with_its_key(self):
        by_hand = [{"key": KEY, "value": "manual", "effect": "PreferNoSchedule"},
                   {"key": KEY, "effect": "NoExecute"}]
        self.cluster.add_node("n1", sick=True, taints=by_hand)
        self.cluster.create(policy("p"))
        self.start_operator()
        eventually(lambda: self.cluster.taints("n1"), [*by_hand, OURS])
        self.cluster.heal("n1")
        eventually(lambda: self.cluster.taints("n1"), by_hand)

    def test_a_taint_removed_by_hand_comes_back(self):
        self.cluster.add_node("n1", sick=True)
        self.cluster.create(policy("p"))
        self.start_operator()
        eventually(self.cluster.tainted, ["n1"])
        self.cluster.patch(f"{NODES}/n1", {"spec": {"taints": None}})
        eventually(self.cluster.tainted, ["n1"])

    def test_false_and_unknown_can_be_the_trigger(self):
        type_ = "example.com/link-up"
        for status in ("True", "False", "Unknown"):
            self.cluster.add_node(status.lower(), conditions=[condition(type_, status)])
        for status in ("False", "Unknown"):
            self.cluster.create(policy(status.lower(), key=status,
                                       condition={"type": type_, "status": status}))
        self.start_operator()
        eventually(lambda: self.cluster.tainted("False"), ["false"])
        eventually(lambda: self.cluster.tainted("Unknown"), ["unknown"])

    def test_the_selector_follows_labels_and_edits(self):
        def select(*requirements):
            selector = {"matchExpressions": [dict(zip(("key", "operator", "values"), each))
                                             for each in requirements]}
            self.cluster.patch(f"{POLICIES}/p", {"spec": {"nodeSelector": selector}})

        for name, labels in (("a", {"pool": "a"}), ("b", {"pool": "b"}), ("none", {})):
            self.cluster.add_node(name, sick=True, labels=labels)
        self.cluster.create(policy("p", exit="1h"))
        self.start_operator()
        eventually(self.cluster.tainted, ["a", "b", "none"])
        select(("pool", "NotIn", ["a"]))
        eventually(self.cluster.tainted, ["b", "none"])
        select(("pool", "DoesNotExist"))
        eventually(self.cluster.tainted, ["none"])
        select(("pool", "Exists"), ("pool", "In", ["a", "c"]))
        eventually(self.cluster.tainted, ["a"])
        self.cluster.patch(f"{NODES}/a", {"metadata": {"labels": {"pool": None}}})
        self.cluster.patch(f"{NODES}/b", {"metadata": {"labels": {"pool": "c"}}})
        eventually(self.cluster.tainted, ["b"])


class Debounce(ClusterTest):
    def seconds_since_transition(self, name):
        reported = next(each for each in self.cluster.node(name)["status"]["conditions"]
                        if each["type"] == CONDITION)
        since = datetime.strptime(reported["lastTransitionTime"], "%Y-%m-%dT%H:%M:%S%z")
        return time.time() - since.timestamp()

    def test_both_waits_end_by_themselves_and_not_early(self):
        self.cluster.add_node("n1")
        self.cluster.create(policy("p", enter="2s", exit="2s"))
        self.start_operator()
        eventually(lambda: self.cluster.reason("p"), "NoRemediation")
        for change, outcome in ((self.cluster.make_sick, ["n1"]), (self.cluster.heal, [])):
            change("n1")
            eventually(self.cluster.tainted, outcome)
            self.assertGreaterEqual(self.seconds_since_transition("n1"), 2)

    def test_a_blip_is_ignored_and_an_old_fault_is_not_made_to_wait_again(self):
        self.allow_old_faults()
        self.cluster.add_node("blip", sick=True, ago=0)
        self.cluster.add_node("old", sick=True, ago=660)
        self.cluster.create(policy("p", enter="10m"))
        self.start_operator()
        eventually(lambda: self.cluster.status("p").get("pendingNodes"), ["blip"])
        self.cluster.heal("blip")
        eventually(lambda: self.cluster.status("p")["pendingCount"], 0)
        self.assertEqual(self.cluster.tainted(), ["old"])

    def test_a_detector_cannot_put_the_taint_off_for_ever(self):
        self.cluster.add_node("clock-ahead", sick=True, ago=-3600)
        self.cluster.add_node("rewrites", sick=True, ago=0)
        self.cluster.create(policy("p", enter="3s"))
        self.start_operator()
        eventually(lambda: self.cluster.make_sick("rewrites") or self.cluster.tainted(),
                   ["clock-ahead", "rewrites"])

    def test_a_held_node_is_tainted_once_it_has_a_time(self):
        self.allow_old_faults()
        self.cluster.add_node("n1", sick=True, ago=None)
        self.cluster.create(policy("p", enter="1m"))
        self.start_operator()
        eventually(lambda: self.cluster.reason("p"), "Held")
        self.assertEqual(self.cluster.tainted(), [])
        self.cluster.make_sick("n1", ago=61)
        eventually(self.cluster.tainted, ["n1"])


class Guard(ClusterTest):
    def test_it_stops_additions_above_the_limit_and_never_a_removal(self):
        self.cluster.add_nodes(6)
        self.cluster.create(policy("p", guard={"maxAffectedPercent": 50}))
        self.start_operator()
        self.cluster.make_sick("n0", "n1", "n2")
        eventually(self.cluster.tainted, ["n0", "n1", "n2"], what="exactly 50% does not trip it")

        self.cluster.make_sick("n3", "n4")
        eventually(lambda: self.cluster.status("p").get("pendingNodes"), ["n3", "n4"])
        remediating = self.cluster.status_condition("p")
        self.assertEqual((remediating["status"], remediating["reason"]), ("False", "GuardTripped"))
        self.assertIn("5 of 6 nodes match, the limit is 50%", remediating["message"])

        self.cluster.heal("n0")
        eventually(self.cluster.tainted, ["n1", "n2"])
        stays(self.cluster.tainted, ["n1", "n2"])
        self.cluster.heal("n1")
        eventually(self.cluster.tainted, ["n2", "n3", "n4"])

    def test_waiting_nodes_count_and_unknown_ones_do_not(self):
        self.allow_old_faults()
        self.cluster.add_node("due", sick=True)
        self.cluster.add_node("waiting", sick=True, ago=0)
        self.cluster.add_node("well")
        self.cluster.add_nodes(5, "silent", sick=None)
        self.cluster.create(policy("p", enter="10m", guard={"maxAffectedPercent": 50}))
        self.start_operator()
        eventually(lambda: self.cluster.reason("p"), "GuardTripped")
        self.assertEqual(self.cluster.tainted(), [])
        self.cluster.heal("silent0")
        eventually(self.cluster.tainted, ["due"])


class Ownership(ClusterTest):
    def test_no_taint_before_the_finalizer(self):
        self.cluster.add_node("n1", sick=True)
        self.cluster.create(policy("p"))
        proxy = self.start_proxy()
        proxy.refuse(lambda request: request.path == f"{POLICIES}/p", 500)
        self.start_operator(via=proxy.url)
        eventually(lambda: len(proxy.requests("PATCH", f"{POLICIES}/p")) >= 3)
        self.assertEqual(proxy.requests("PATCH", NODES), [])
        proxy.clear_faults()
        eventually(self.cluster.tainted, ["n1"])
        self.assertEqual(self.cluster.finalizers("p"), [FINALIZER])

    def test_deletion_removes_every_taint_and_only_then_our_finalizer(self):
        self.cluster.add_nodes(3, sick=True)
        item = policy("p", exit="1h")
        item["metadata"]["finalizers"] = ["example.com/theirs"]
        self.cluster.create(item)
        proxy = self.start_proxy()
        self.start_elected(via=proxy.url)
        eventually(self.cluster.tainted, ["n0", "n1", "n2"])

        proxy.refuse(matching("PATCH", f"{NODES}/n1"), 500)
        self.cluster.delete(f"{POLICIES}/p")
        eventually(self.cluster.tainted, ["n1"])
        stays(lambda: FINALIZER in self.cluster.finalizers("p"), seconds=2)
        proxy.clear_faults()
        eventually(lambda: self.cluster.finalizers("p"), ["example.com/theirs"])
        self.assertEqual(self.cluster.tainted(), [])

    def test_an_invalid_policy_freezes_but_still_cleans_up(self):
        self.cluster.add_node("n1", sick=True)
        self.cluster.add_node("n2")
        self.cluster.create(policy("p"))
        self.cluster.create(policy("valid", key="valid"))
        self.start_elected()
        eventually(lambda: self.cluster.status("p").get("remediatedNodes"), ["n1"])

        self.cluster.patch(f"{POLICIES}/p", {"spec": {"nodeSelector": BAD_SELECTOR}})
        eventually(lambda: self.cluster.reason("p"), "InvalidSpec")
        self.assertIn("Near", self.cluster.status_condition("p")["message"])
        self.cluster.heal("n1")
        self.cluster.make_sick("n2")
        eventually(lambda: self.cluster.tainted("valid"), ["n2"])
        self.assertEqual(self.cluster.tainted(), ["n1"])
        self.assertEqual(self.cluster.status("p")["remediatedNodes"], ["n1"])

        self.cluster.delete(f"{POLICIES}/p")
        self.cluster.await_gone(f"{POLICIES}/p")
        self.assertEqual(self.cluster.tainted(), [])

    def test_the_older_policy_owns_a_shared_key(self):
        self.cluster.add_node("n1", sick=True)
        self.cluster.add_node("n2")
        first = self.cluster.create(policy("z-older"))
        eventually(lambda: timestamp() > first["metadata"]["creationTimestamp"])
        for name in ("a-newer", "b-newer"):
            self.cluster.create(policy(name, condition={"type": CONDITION, "status": "False"}))
        self.start_elected()
        eventually(lambda: self.cluster.reason("a-newer"), "InvalidSpec")
        self.assertIn("z-older", self.cluster.status_condition("a-newer")["message"])
        eventually(self.cluster.tainted, ["n1"])
        self.assertEqual(self.cluster.finalizers("a-newer"), [])

        with self.cluster.watch(NODES) as watch:
            self.cluster.delete(f"{POLICIES}/a-newer")
            self.cluster.await_gone(f"{POLICIES}/a-newer")
            stays(watch.events, [])
        self.cluster.delete(f"{POLICIES}/z-older")
        eventually(self.cluster.tainted, ["n2"], what="the next in line takes the key over")

    def test_reserved_keys_are_left_alone(self):
        keys = [f"node.kubernetes.io/{name}" for name in (
            "not-ready", "unreachable", "unschedulable", "network-unavailable", "memory-pressure",
            "disk-pressure", "pid-pressure")]
        keys += ["node.cloudprovider.kubernetes.io/shutdown", "node-role.kubernetes.io/edge"]
        self.cluster.create_all([
            node("sick", sick=True),
            node("well", taints=[{"key": key, "effect": "NoSchedule"} for key in keys]),
            *(policy(f"p{index}", key=key) for index, key in enumerate(keys))])
        with self.cluster.watch(NODES) as watch:
            self.start_operator()
            for index, key in enumerate(keys):
                eventually(lambda i=index: self.cluster.reason(f"p{i}"), "InvalidSpec", what=key)
                self.assertEqual(self.cluster.finalizers(f"p{index}"), [])
            self.cluster.delete(POLICIES)
            stays(watch.events, [])


if __name__ == "__main__":
    main()
