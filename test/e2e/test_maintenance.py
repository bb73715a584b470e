"""NodeMaintenance on a real API server, with real agents whose reboots are lines in a file."""

import contextlib

from harness import (KEY, MERGE_PATCH, NODES, PODS, STRATEGIC_PATCH, budget, condition, eventually,
                     main, node, output_of)
from harness.agent import Machine, install_agent, node_condition
from harness.cluster import most_tainted
from harness.objects import escalating_policy, maintenance
from harness.paths import MAINTENANCES, REPAIRS, crd_of
from harness.repairs import step
from harness.serving import ServingTest

TAINT = "warden.scality.com/maintenance"
LIFECYCLE = ("DrainInProgress", "Drained", "MaintenanceInProgress")


class Maintenance(ServingTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        install_agent(cls.plane, "drain", "agent-reboot")

    def state(self, name):
        return self.cluster.reason(name, "Ready", MAINTENANCES)

    def lifecycle(self, name):
        conditions = self.cluster.node(name)["status"]["conditions"]
        return {each["type"]: each["reason"] for each in conditions if each["type"] in LIFECYCLE}

    def start_machine(self, name):
        self.cluster.add_node(name, labels={"pool": "a"}, boot_id="first")
        machine = Machine(self.plane, name)
        self.addCleanup(machine.start_agent("--checks=kernel", reboot=True).kill)
        return machine

    def finish_reboot(self, machine):
        eventually(lambda: len(machine.reboots.read_text().splitlines()), 1, what=machine.name)
        machine.boot("second")
        self.cluster.set_boot_id(machine.name, "second")

    def test_a_rolling_reboot_shares_a_budget_with_a_fault_and_survives_a_kill(self):
        recording = self.plane.new_path("roll.ndjson")
        first = self.start_replica("--leader-elect", f"--record={recording}")
        machines = [self.start_machine(name) for name in ("a1", "a2")]
        self.cluster.add_node("other")
        self.cluster.add_pod("web", "a1")
        watching = contextlib.ExitStack()
        self.addCleanup(watching.close)
        watch = watching.enter_context(self.cluster.watch(NODES))
        self.cluster.create_all([budget("b", 1), escalating_policy("p", drain={})])
        self.cluster.create(maintenance("roll", nodeSelector={"matchLabels": {"pool": "a"}},
                                        action="Reboot", verify="1s", reason="new kernel"))

        eventually(lambda: step(self.cluster, "a1"), "Rebooting")
        self.assertEqual(self.cluster.pods(), [])
        self.cluster.make_sick("other", "a1")
        eventually(lambda: self.cluster.reason("p", "HeldBack"), "UnderMaintenance")
        self.assertEqual(self.cluster.tainted(), [])
        explained = self.warden("explain", "a1")
        self.assertIn("NodeMaintenance/roll: under maintenance", explained)
        self.assertIn("no policy acts on the node while it is under NodeMaintenance", explained)
        self.assertRegex(self.plane.kubectl("get", "nodemaintenances").stdout,
                         r"roll +Reboot +InProgress +2 +0 +a1 +\w+ +new kernel")

        self.cluster.heal("a1")
        self.finish_reboot(machines[0])
        eventually(lambda: self.lifecycle("other"),
                   dict.fromkeys(LIFECYCLE[1:], "NodeWardenRepair"))
        eventually(lambda: self.state("roll"), "Waiting")
        first.operator.kill()
        self.assert_replays(recording, TAINT)

        self.cluster.heal("other")
        self.start_successor()
        self.finish_reboot(machines[1])
        eventually(lambda: (self.state("roll"), self.cluster.tainted(TAINT)), ("Completed", []))
        self.assertEqual([len(each.reboots.read_text().splitlines()) for each in machines], [1, 1])
        self.assertEqual(most_tainted(watch, KEY, TAINT), 1)
        eventually(lambda: [self.lifecycle(name) for name in ("a1", "a2", "other")], [{}] * 3)
        eventually(lambda: self.history("roll"), [
            (name, "planned Reboot (new kernel)", "Succeeded") for name in ("a1", "a2")])

    def history(self, owner):
        return sorted((each["spec"]["nodeName"], each["status"].get("cause"),
                       each["status"]["outcome"])
                      for each in self.cluster.items(REPAIRS) if owner in str(each["spec"]))

    def test_a_hold_lasts_until_it_is_deleted_and_no_second_one_is_admitted(self):
        theirs = {**condition("MaintenanceInProgress", "True"), "reason": "AdminRequested"}
        self.cluster.add_node("n1", conditions=[theirs])
        self.cluster.add_pod("bare", "n1", controller=None)
        replica = self.start_replica("--leader-elect")
        self.cluster.create(maintenance("disk", nodeNames=["n1"]))
        eventually(lambda: self.lifecycle("n1"), {"DrainInProgress": "NodeWardenMaintenance",
                                                  "MaintenanceInProgress": "AdminRequested"})
        eventually(lambda: "default/bare" in self.cluster.status_condition(
            "disk", "Ready", MAINTENANCES).get("message", ""), True)

        for spec, phrase in (({"nodeNames": ["n1"]}, "node n1 is already in NodeMaintenance disk"),
                             ({"nodeNames": ["n2"]}, "there is no node n2"),
                             ({"nodeSelector": {}}, "must not be empty"),
                             ({"nodeSelector": {"matchLabels": {"a": "b"}}}, "selects no node"),
                             ({}, "exactly one of nodeNames and nodeSelector")):
            self.assertIn(phrase, self.try_create(maintenance("second", **spec)).body["message"])
        edit = self.cluster.request("PATCH", f"{MAINTENANCES}/disk",
                                    {"spec": {"action": "Replace"}}, MERGE_PATCH)
        self.assertIn("cannot be changed", edit.body["message"])

        self.cluster.delete(f"{PODS}/bare")
        self.plane.kubectl("wait", "nodemaintenance/disk", "--for=condition=Ready", "--timeout=60s")
        eventually(lambda: node_condition(self.cluster, "n1", "Drained").get("status"), "True")
        unready = {"status": {"conditions": [condition("Ready", "False")]}}
        refused = self.plane.client(token=replica.operator.token()).request(
            "PATCH", f"{NODES}/n1/status", unready, STRATEGIC_PATCH)
        self.assertIn("may write only the conditions", refused.body["message"])

        self.plane.kubectl("delete", "nodemaintenance", "disk", "--timeout=60s")
        self.assertEqual(self.cluster.node("n1")["spec"], {})
        eventually(lambda: self.lifecycle("n1"), {"MaintenanceInProgress": "AdminRequested"})
        eventually(lambda: self.history("disk"), [("n1", "planned Hold", "Succeeded")])

    def test_plan_shows_the_first_node_and_why_the_others_wait(self):
        planned = output_of("plan", items=[node("n1"), node("n2"), maintenance(
            "roll", nodeNames=["n1", "n2"], action="Reboot")])
        self.assertRegex(planned, rf"\+ +n1 +add taint {TAINT}=roll:NoSchedule +planned Reboot")
        self.assertRegex(planned, r"n2 +waits \(OneAtATime\)")
        self.assertNotIn("(!)", planned)

    def test_without_the_crd_tainting_goes_on_and_a_held_node_stays_held(self):
        held = {"key": TAINT, "value": "disk", "effect": "NoSchedule"}
        self.cluster.add_node("held", sick=True, taints=[held])
        self.cluster.add_node("sick", sick=True)
        self.cluster.delete(crd_of(MAINTENANCES))
        self.addCleanup(self.plane.install)
        self.cluster.await_gone(crd_of(MAINTENANCES))
        self.start_replica("--leader-elect")
        self.cluster.create_all([budget("b", 2), escalating_policy("p", drain={})])
        eventually(lambda: step(self.cluster, "sick"), "Drained")
        self.assertEqual(self.cluster.taints("held"), [held])


if __name__ == "__main__":
    main()
