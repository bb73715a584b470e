"""The operator's reports: status, columns, Events, logs, and `plan` beforehand."""

import json
import time

from harness import (CONDITION, NODES, OURS, POLICIES, ClusterTest, condition, eventually, main,
                     matching, policy, run_warden, stays, timestamp)
from harness.configs import config

STATES = ("selected", "matched", "pending", "held", "unknown", "remediated")
EXPECTED = {
    "selected": ["absent", "due", "recovered", "timeless", "unknown", "waiting", "well"],
    "matched": ["due", "timeless", "waiting"],
    "pending": ["waiting"],
    "held": ["timeless"],
    "unknown": ["absent", "unknown"],
    "remediated": ["due"],
}


def lists_of(status):
    return {state: status.get(f"{state}Nodes", []) for state in STATES}


def counts_of(status):
    return {state: status.get(f"{state}Count") for state in STATES}


class ReportingTest(ClusterTest):
    def add_a_node_in_every_state(self):
        self.allow_old_faults()
        pool = {"labels": {"pool": "a"}}
        self.cluster.add_node("well", **pool)
        self.cluster.add_node("waiting", sick=True, ago=0, **pool)
        self.cluster.add_node("unknown", conditions=[condition(CONDITION, "Unknown")], **pool)
        self.cluster.add_node("timeless", sick=True, ago=None, **pool)
        self.cluster.add_node("recovered", taints=[OURS], **pool)
        self.cluster.add_node("due", sick=True, **pool)
        self.cluster.add_node("absent", sick=None, **pool)
        self.cluster.add_node("elsewhere", sick=True)
        self.cluster.create(policy("p", enter="10m", nodeSelector={"matchLabels": {"pool": "a"}}))


class Status(ReportingTest):
    def test_lists_counts_and_columns(self):
        def table(*flags):
            heads, cells = self.plane.kubectl("get", "nrp", *flags).stdout.splitlines()
            self.assertEqual(heads.split()[-1], "AGE")
            return dict(zip(heads.split()[:-1], cells.split()))

        self.add_a_node_in_every_state()
        self.start_operator()
        eventually(lambda: lists_of(self.cluster.status("p")), EXPECTED)
        status = self.cluster.status("p")
        self.assertEqual(counts_of(status), {k: len(v) for k, v in EXPECTED.items()})
        self.assertFalse(status.get("listsTruncated"))
        narrow = {"NAME": "p", "CONDITION": CONDITION, "STATE": "NodesRemediated", "READY": "True",
                  "REASON": "Active", "MATCHED": "3", "REMEDIATED": "1", "UNKNOWN": "2"}
        self.assertEqual(table(), narrow)
        self.assertEqual(table("-o", "wide"),
                         {**narrow, "SELECTED": "7", "PENDING": "1", "HELD": "1"})

    def test_the_reason_is_the_first_that_applies(self):
        self.allow_old_faults()

        def remediating():
            found = self.cluster.status_condition("p")
            return found.get("status"), found.get("reason")

        self.cluster.create(policy("p", enter="10m"))
        self.start_operator()
        eventually(remediating, ("False", "NoRemediation"))
        self.assertEqual(counts_of(self.cluster.status("p")), dict.fromkeys(STATES, 0))
        self.cluster.add_node("silent", sick=None)
        eventually(remediating, ("False", "Held"))
        self.cluster.add_node("waiting", sick=True, ago=0)
        eventually(remediating, ("False", "Pending"))
        self.cluster.add_node("due", sick=True)
        eventually(remediating, ("True", "NodesRemediated"))
        self.cluster.patch(f"{POLICIES}/p", {"spec": {"guard": {"maxAffectedPercent": 10}}})
        eventually(remediating, ("False", "GuardTripped"))
        self.cluster.patch(f"{POLICIES}/p", {"spec": {"nodeSelector": {"matchLabels": {"?": ""}}}})
        eventually(remediating, ("False", "InvalidSpec"))
        self.assertEqual(self.cluster.status_condition("p")["observedGeneration"], 3)

    def test_a_misspelt_condition_shows_as_no_signal(self):
        def signal():
            return self.cluster.status_condition("p", "SignalPresent").get("status")

        self.cluster.add_node("n1")
        self.cluster.create(policy("p", condition={"type": "Sikc"}))
        self.start_operator()
        eventually(signal, "False")
        self.cluster.patch(f"{POLICIES}/p", {"spec": {"condition": {"type": CONDITION}}})
        eventually(signal, "True")

    def test_lists_are_cut_at_the_limit_and_counts_are_not(self):
        names = self.cluster.add_nodes(5, sick=True)
        self.cluster.create(policy("p"))
        self.start_operator("--status-list-limit=3")
        eventually(lambda: self.cluster.status("p").get("remediatedCount"), 5)
        status = self.cluster.status("p")
        self.assertEqual((status["remediatedNodes"], status["listsTruncated"]), (names[:3], True))

        for name in names[:2]:
            self.cluster.delete(f"{NODES}/{name}")
        eventually(lambda: self.cluster.status("p")["remediatedNodes"], names[2:])
        self.assertFalse(self.cluster.status("p").get("listsTruncated"))

    def test_it_is_written_at_most_once_a_second_and_only_when_it_changes(self):
        self.cluster.create(policy("p"))
        proxy = self.start_proxy()
        started = time.monotonic()
        operator = self.start_operator(via=proxy.url)
        eventually(lambda: self.cluster.reason("p"))
        for index in range(20):
            self.cluster.add_node(f"n{index}")
            time.sleep(0.1)
        eventually(lambda: self.cluster.status("p")["selectedCount"], 20)
        written = [each for each in proxy.requests("PATCH", "/status") if each.status == 200]
        self.assertLessEqual(len(written), time.monotonic() - started + 1)

        operator.stop()
        proxy = self.start_proxy()
        self.start_operator(via=proxy.url)
        eventually(lambda: proxy.requests("WATCH", NODES))
        self.cluster.heal("n0", "n1", ago=3600)
        stays(lambda: proxy.requests("PATCH"), [], seconds=2)


class Events(ReportingTest):
    def test_taints_show_in_kubectl_describe_and_in_the_log(self):
        self.cluster.add_node("n1", sick=True)
        self.cluster.create(policy("disk"))
        operator = self.start_operator()
        eventually(lambda: len(self.cluster.events("TaintApplied")), 2)
        self.cluster.heal("n1")
        eventually(lambda: len(self.cluster.events("TaintRemoved")), 2)

        for kind, name, other in (("node", "n1", "disk"), ("nrp", "disk", "n1")):
            events = self.plane.kubectl("describe", kind, name).stdout.partition("\nEvents:")[2]
            for reason in ("TaintApplied", "TaintRemoved"):
                self.assertRegex(events, rf"Normal +{reason} .*\b{other}\b")

        lines = operator.logs()
        for line in lines:
            self.assertLessEqual({"level", "ts", "msg"}, line.keys())
        self.assertEqual([line for line in lines if line["level"] == "error"], [])
        about_the_node = [line for line in lines if line.get("node") == "n1"]
        self.assertEqual([line["policy"] for line in about_the_node], ["disk", "disk"])
        self.assertNotIn(operator.token(), operator.output())

    def test_a_node_config_lists_its_changes_in_an_event_on_the_node(self):
        self.cluster.add_node("n1", labels={"tier": "old"})
        self.cluster.create(config("c", labels={"tier": "gold"}, annotations={"owner": "private"},
                                   taints=[{"key": "pool", "effect": "NoSchedule"}]))
        self.start_elected()
        event, = eventually(lambda: self.cluster.events("NodeConfigured", "n1"))
        for phrase in ("NodeConfig c ", "updated label tier=gold", "added annotation owner",
                       "added taint pool:NoSchedule"):
            self.assertIn(phrase, event["note"])
        self.assertNotIn("private", event["note"])

    def test_a_change_whose_reply_is_lost_is_reported_once(self):
        proxy = self.start_proxy()
        names = self.cluster.add_nodes(16, sick=True)
        for index, name in enumerate(names):
            proxy.lose_reply(matching("PATCH", f"/nodes/{name}"), times=1,
                             status=(None, 200, 502, 504)[index % 4])
        self.cluster.create(policy("p"))
        operator = self.start_elected(via=proxy.url)
        eventually(lambda: len(self.cluster.events("TaintApplied", "p")), len(names))
        self.assertEqual(operator.stop(), 0)
        self.assertCountEqual([line["node"] for line in operator.logged("taint added")], names)
        self.assertCountEqual(
            [event["regarding"]["name"] for event in self.cluster.events("TaintApplied")],
            names + ["p"] * len(names))

    def test_a_warning_comes_once_when_its_state_begins(self):
        def warnings():
            return {reason: [each["type"] for each in self.cluster.events(reason, name)]
                    for reason, name in (("GuardTripped", "guarded"), ("InvalidSpec", "invalid"),
                                         ("MissingTransitionTime", "held"))}

        self.cluster.add_node("n1", sick=True, ago=None)
        self.cluster.create(policy("held", key="a", enter="1m"))
        self.cluster.create(policy("guarded", key="b", guard={"maxAffectedPercent": 10}))
        self.cluster.create(policy("invalid", key="node.kubernetes.io/unreachable"))
        self.start_operator()
        once = dict.fromkeys(warnings(), ["Warning"])
        eventually(warnings, once)
        self.cluster.add_node("n2", sick=True, ago=None)
        eventually(lambda: self.cluster.status("held").get("heldCount"), 2)
        stays(warnings, once)

    def test_a_node_with_the_longest_name_gets_its_event(self):
        name = ".".join(["a" * 63] * 3 + ["b" * 61])
        self.cluster.add_node(name, sick=True, labels={"kubernetes.io/hostname": "long"})
        self.cluster.create(policy("p"))
        self.start_operator()
        eventually(lambda: self.cluster.events("TaintApplied", name))

    def test_text_from_the_cluster_stays_text_in_an_events_note(self):
        messages = {"n1": '", "reason": "Forged\\ %s\r\n\x01\x1b[2J\x9b\u202e<é>', "n2": "é" * 2000}
        for name, message in messages.items():
            self.cluster.add_node(name, conditions=[
                {**condition(CONDITION, "True"), "message": message}])
        self.cluster.create(policy("p", condition={"type": CONDITION, "message": "."}))
        self.start_operator()
        hostile, long = (eventually(lambda: self.cluster.events("TaintApplied", name))[0]["note"]
                         for name in messages)
        self.assertIn(r'", "reason": "Forged\ %s\u000d\n\u0001\u001b[2J\u009b\u202e<é>', hostile)
        self.assertIn("é" * 20, long)
        self.assertNotIn("\ufffd", long, "it is cut between characters")

    def test_text_from_the_cluster_cannot_break_a_log_line(self):
        type_ = 'Odd"\\\n\x1b[31m<é>'
        self.cluster.add_node("n1", conditions=[condition(type_, "True")])
        self.cluster.create(policy("p", condition={"type": type_}))
        as_json = self.start_operator("--log-level=debug")
        eventually(lambda: self.cluster.events("TaintApplied", "n1"))
        as_json.stop()
        self.assertIn(type_, as_json.logged("taint added")[0]["why"])

        as_text = self.start_operator("--log-format=text", "--log-level=debug")
        self.cluster.set_condition("n1", type_, "False")
        eventually(lambda: self.cluster.events("TaintRemoved", "n1"))
        as_text.stop()
        self.assertIn("[31m<é> has been False", as_text.output())
        self.assertNotIn("\x1b", as_text.output())
        for line in as_text.output().splitlines():
            self.assertRegex(line, r"^\d{4}-")


class Plan(ReportingTest):
    def plan(self, output_format, now):
        files = []
        for kind in ("nodes", "nrp"):
            dump = self.plane.kubectl("get", kind, "-o", output_format, "--show-managed-fields")
            files += ["-f", self.plane.write_file(f"{kind}.{output_format}", dump.stdout)]
        done = run_warden("plan", *files, "--now", now, "-o", "json", "--exit-code")
        self.assertEqual(done.stderr, "")
        return done.returncode, json.loads(done.stdout)

    def test_a_plan_of_kubectls_output_is_what_run_then_does(self):
        self.add_a_node_in_every_state()
        now = timestamp()
        exit_code, planned = self.plan("yaml", now)
        self.assertEqual(exit_code, 1)
        self.assertEqual(self.plan("json", now), (exit_code, planned))
        self.assertCountEqual([(each["action"], each["node"]) for each in planned["changes"]],
                              [("add", "due"), ("remove", "recovered")])
        self.assertCountEqual([(each["node"], each["reason"]) for each in planned["waiting"]],
                              [("waiting", "EnterDebounce"), ("timeless", "MissingTransitionTime")])

        with self.cluster.watch(NODES) as watch:
            self.start_operator()
            status = planned["objects"][0]["status"]
            eventually(lambda: lists_of(self.cluster.status("p")), lists_of(status))
            eventually(lambda: sorted(each["metadata"]["name"] for each in watch.objects()),
                       ["due", "recovered"])
        self.assertEqual(self.cluster.tainted(), ["due"])
        self.assertEqual(counts_of(self.cluster.status("p")), counts_of(status))

        exit_code, settled = self.plan("yaml", timestamp())
        self.assertEqual((exit_code, settled["changes"]), (0, []))


if __name__ == "__main__":
    main()
