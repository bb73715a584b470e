"""`plan` and `explain` on files. REWRITE_EXPECTED=1 rewrites fixtures/preview/expected."""

import json
import os
import unittest

from harness import (BAD_SELECTOR, FINALIZER, KEY, OURS, REPOSITORY, VETO, budget, documents, main,
                     node, output_of, pod, policy, run_warden)
from harness.configs import config
from harness.objects import placement

FIXTURES = REPOSITORY / "fixtures/preview"
INPUT = ("-f", FIXTURES, "--now", "2026-01-01T00:00:00Z")


def run(*arguments, items):
    return run_warden(*arguments, "-f", "-", stdin=documents(*items))


def sick(count):
    return [node(f"n{index:02}", sick=True) for index in range(count)]


class Files(unittest.TestCase):
    maxDiff = None

    def plan(self, *items):
        return json.loads(output_of("plan", "-o", "json", items=items))

    def assert_refused(self, done, words):
        self.assertEqual((done.returncode, done.stdout), (2, ""))
        self.assertIn(words, done.stderr)
        self.assertEqual(done.stderr.count("\n"), 1)

    def test_the_output_is_as_expected(self):
        for name, command in {"plan": ["plan"], "explain": ["explain", "worker-2"]}.items():
            for suffix, form in {"txt": "text", "json": "json"}.items():
                with self.subTest(name=name, form=form):
                    done = run_warden(*command, *INPUT, "-o", form)
                    self.assertEqual((done.returncode, done.stderr), (0, ""))
                    expected = FIXTURES / f"expected/{name}.{suffix}"
                    if os.environ.get("REWRITE_EXPECTED"):
                        expected.write_text(done.stdout)
                    self.assertEqual(done.stdout, expected.read_text())

    def test_a_config_is_matched_against_more_names_than_one_tick_tries(self):
        items = [*sick(1200), config("c", r"n\d+", labels={"a": "b"})]
        self.assertEqual(len(self.plan(*items)["changes"]), 1200)
        self.assertIn("NodeConfig/c: to be applied", output_of("explain", "n999", items=items))

    def test_the_samples_are_valid(self):
        done = run_warden("plan", "-f", REPOSITORY / "deploy/samples")
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertIn("NodeRemediationPolicy/", done.stdout)
        self.assertNotIn("InvalidSpec", done.stdout)

    def test_the_exit_code_tells_a_change_from_a_wait(self):
        waiting = [policy("p", enter="2h"), *sick(1)]
        self.assertEqual(run("plan", "--exit-code", items=waiting).returncode, 0)
        self.assertEqual(run("plan", "--exit-code", items=[policy("p"), *sick(1)]).returncode, 1)

    def test_the_exit_code_is_2_for_an_invalid_object_of_any_kind(self):
        for item in (policy("bad", nodeSelector=BAD_SELECTOR), config("bad", "n["),
                     budget("bad", nodeSelector=BAD_SELECTOR), placement("bad", "n[")):
            with self.subTest(kind=item["kind"]):
                done = run("plan", "--exit-code", items=[item, *sick(1)])
                self.assertEqual(done.returncode, 2)
                self.assertIn(f"{item['kind']}/bad is invalid", done.stderr)
                self.assertEqual(done.stdout.count("!  InvalidSpec: "), 1)
                self.assertEqual(run("plan", items=[item]).returncode, 0)

    def test_an_object_that_is_not_ready_is_pointed_out_once(self):
        items = [config("c", "typo"), *sick(1)]
        self.assertEqual(self.plan(*items)["objects"][0]["warnings"],
                         [{"reason": "NoNodesMatched", "message": "no node matches spec.match"}])
        self.assertIn("\n  !  NoNodesMatched: no node matches spec.match\n\n",
                      output_of("plan", items=items))

    def test_a_disruptive_policy_that_is_not_applied_yet_shows_its_taints(self):
        well = [node(f"well{index}") for index in range(9)]
        plan = self.plan(policy("p", effect="NoExecute"), *sick(1), *well)
        self.assertEqual(([each["node"] for each in plan["changes"]], plan["waiting"]),
                         (["n00"], []))

    def test_a_numeric_toleration_spares_its_pod(self):
        graded = config("c", taints=[{"key": "grade", "value": "10", "effect": "NoExecute"}])
        pods = [pod(how.lower(), nodeName="n00",
                    tolerations=[{"key": "grade", "operator": how, "value": "9"}])
                for how in ("Gt", "Lt")]
        plan = self.plan(graded, *sick(1), *pods)
        self.assertEqual([each["pod"] for each in plan["evictions"]], ["lt"])

    def test_lists_are_whole_and_text_is_short(self):
        items = [policy("p", guard={"maxAffectedPercent": 10}), *sick(600)]
        plan = self.plan(*items)
        self.assertEqual(len(plan["waiting"]), 600)
        self.assertEqual(len(plan["objects"][0]["status"]["matchedNodes"]), 600)
        text = output_of("plan", items=items)
        self.assertIn("!  GuardTripped: 600 of 600", text)
        self.assertIn("and 590 more", text)

    def test_evictions_are_unknown_and_not_none_without_pods(self):
        items = [policy("p", effect="NoExecute"), *sick(1)]
        self.assertEqual(list(self.plan(*items)), ["now", "changes", "waiting", "objects"])
        self.assertIn("Not known: the files hold no Pods", output_of("plan", items=items))
        plan = self.plan(*items, pod("elsewhere", nodeName="other"))
        self.assertEqual(plan["evictions"], [])
        self.assertNotIn("brokenDisruptionBudgets", plan)

    def test_a_later_object_is_applied_over_an_earlier_one(self):
        old, young = policy("z", paused=True), policy("a")
        old["metadata"]["creationTimestamp"] = "2020-01-01T00:00:00Z"
        young["metadata"]["creationTimestamp"] = "2021-01-01T00:00:00Z"
        plan = self.plan(old, young, policy("z"), *sick(1))
        self.assertEqual([each["by"] for each in plan["changes"]], ["NodeRemediationPolicy/z"])
        self.assert_refused(run("plan", items=[old, policy("z", effect="NoExecute")]),
                            "<stdin>:2: spec.remediations.taint: policy z already has the taint")

    def test_a_policy_being_deleted_shows_its_removals(self):
        going = policy("p")
        going["metadata"] |= {"deletionTimestamp": "2020-01-01T00:00:00Z",
                              "finalizers": [FINALIZER]}
        tainted = node("n", sick=True, taints=[OURS])
        self.assertIn(f"-  n  remove taint {KEY}", output_of("plan", items=[going, tainted]))

    def test_explain_knows_who_gets_the_last_slot(self):
        items = [policy("p"), budget("b", 1), *sick(2)]
        self.assertIn("p: due to be tainted", output_of("explain", "node/n00", items=items))
        self.assertIn("held back (BudgetExhausted)", output_of("explain", "n01", items=items))

    def test_explain_counts_the_slots_that_are_about_to_be_freed(self):
        recovered = node("well", taints=[OURS])
        items = [policy("p"), budget("b", 1), recovered, *sick(2)]
        items[0]["metadata"]["finalizers"] = [FINALIZER]
        self.assertEqual([each["node"] for each in self.plan(*items)["changes"]], ["n00", "well"])
        self.assertIn("p: due to be tainted", output_of("explain", "n00", items=items))
        self.assertIn("first in line", output_of("explain", "n01", items=items))

    def test_explain_promises_no_taint_that_a_pause_or_veto_would_stop(self):
        vetoed = node("n", annotations={VETO: "true"})
        for items in ([policy("p", paused=True), node("n")], [policy("p"), vetoed]):
            self.assertRegex(output_of("explain", "n", items=items), "next +no taint is added")

    def test_text_from_files_cannot_drive_the_terminal(self):
        name = "n\x1b[2J\x9b\n"
        items = [policy("p", effect="NoExecute"), node(name, sick=True), pod(name, nodeName=name)]
        for command in (["plan"], ["plan", "-o", "json"], ["explain", name]):
            self.assertNotRegex(output_of(*command, items=items), "[\x1b\x9b]")

    def test_an_empty_file_is_pointed_out(self):
        done = run("plan", items=[])
        self.assertEqual((done.returncode, done.stderr), (0, "warning: -f - holds no objects\n"))

    def test_mistakes_get_one_clear_line(self):
        self.assert_refused(run_warden("plan"), "needs -f FILE, --live, or both")
        self.assert_refused(run_warden("plan", "-f", FIXTURES, "--now", "noon"), "--now")
        self.assert_refused(run_warden("explain", "nobody", *INPUT), 'no node "nobody"')
        self.assert_refused(run("plan", items=[policy("p", pasued=True)]),
                            "<stdin>:1: spec.pasued: unknown field")
        twice = node("n", sick=True, taints=[{"key": "k", "effect": "NoSchedule"}] * 2)
        self.assert_refused(run("plan", items=[policy("p"), twice]),
                            "<stdin>:2: spec.taints[1]: repeats k:NoSchedule")
        self.assert_refused(run("plan", items=[budget(f"b{index}") for index in range(201)]),
                            "more than 200 noderemediationbudgets")


if __name__ == "__main__":
    main()
