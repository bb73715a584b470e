"""The ladder on a real API server. The test plays the agent, the kubelet and the detector."""

import shlex
import time

from harness import NODES, OURS, POLICIES, ClusterTest, budget, eventually, main, stays
from harness.agent import REBOOT
from harness.objects import escalating_policy
from harness.repairs import REPAIR_RECORD, await_message, step
from harness.stand_ins import define

ATTEMPTS = "warden.scality.com/attempts"


class Ladder(ClusterTest):
    rights = ["drain"]

    def test_a_reboot_is_proved_and_verified_across_a_restart_and_a_relapse_fails(self):
        cluster = self.cluster
        cluster.add_node("n1", sick=True, boot_id="boot-1")
        cluster.create(escalating_policy("p", reboot={"attempts": 1}, verify="2s"))
        operator = self.start_elected()
        eventually(lambda: cluster.annotation("n1", REBOOT), "v1;boot=boot-1")
        self.assertRegex(self.warden("explain", "n1"), r"(?s)1 attempt in 24h.*Rebooting since")

        operator.stop()
        cluster.set_boot_id("n1", "boot-2")
        cluster.heal("n1")
        recording = self.plane.new_path("ladder.ndjson")
        operator = self.start_elected(f"--record={recording}")
        eventually(lambda: step(cluster, "n1"), "Verifying")
        self.assertEqual((cluster.tainted(), cluster.annotation("n1", REBOOT)), (["n1"], None))
        eventually(lambda: (cluster.tainted(), step(cluster, "n1")), ([], ""))
        eventually(lambda: len(cluster.events("RepairSucceeded", "n1")), 1)

        cluster.make_sick("n1")
        eventually(lambda: cluster.status("p")["failedRepairs"], 1)
        cluster.heal("n1")
        stays(lambda: (cluster.tainted(), step(cluster, "n1"), cluster.annotation("n1", REBOOT)),
              (["n1"], "Failed", None))
        self.assertIn("stays isolated", self.warden("plan", "--live"))
        operator.stop()
        self.assert_replays(recording, "NodeRebooted", "RepairSucceeded")

        self.warden("cleanup", "--yes")
        self.assertEqual((cluster.tainted(), cluster.annotation("n1", ATTEMPTS)), ([], None))

    def test_three_failures_stall_the_policy_until_the_command_in_its_status_is_run(self):
        cluster = self.cluster
        for name in ("n1", "n2", "n3", "n4"):
            cluster.add_node(name, sick=True, boot_id="boot-1")
        cluster.create(budget("all", "100%"))
        cluster.create(escalating_policy("p", reboot={"timeout": "1s"}))
        self.start_elected()
        eventually(lambda: cluster.reason("p", "Stalled"), "RepairsStalled", timeout=90)
        steps = {name: step(cluster, name) for name in cluster.tainted()}
        self.assertEqual(sorted(steps.values()), ["Drained", "Failed", "Failed", "Failed"])
        spared = next(name for name in steps if steps[name] == "Drained")
        await_message(cluster, spared, "is stalled")
        eventually(lambda: len(cluster.events("RepairsStalled")), 1)

        message = cluster.status_condition("p", "Stalled")["message"]
        self.warden(*shlex.split(message.split("kubectl warden ")[1]))
        eventually(lambda: len(cluster.events("RebootRequested", spared)), 1)
        self.assertEqual(cluster.reason("p", "Ready"), "Active")

    def test_a_deleted_node_is_verified_in_its_successor(self):
        cluster = self.cluster
        cluster.add_node("n1", sick=True, boot_id="boot-1")
        cluster.create(escalating_policy("p", reboot={}, verify="1s"))
        operator = self.start_elected()
        eventually(lambda: step(cluster, "n1"), "Rebooting")
        operator.stop()
        cluster.delete(f"{NODES}/n1")
        self.start_elected()
        eventually(lambda: "deleted" in cluster.get(f"{POLICIES}/p")["status"]["machineRepairs"][0])
        cluster.add_node("n2", boot_id="boot-1")
        eventually(lambda: [each["note"] for each in cluster.events("RepairSucceeded", "p")],
                   ["Node n1: replaced by n2, which has been Ready and healthy for 1s"])

    def test_repairs_that_release_0_1_0_began_finish(self):
        cluster = self.cluster
        api = "remediation.example.com/v1"
        define(cluster, *api.split("/"), "FenceTemplate", "fencetemplates")
        requests = define(cluster, *api.split("/"), "Fence", "fences")
        template = {"apiVersion": api, "kind": "FenceTemplate", "namespace": "default", "name": "t"}
        policy = cluster.create(
            escalating_policy("p", external={"templateRef": template}, verify="1s"))
        owner = {"apiVersion": policy["apiVersion"], "kind": policy["kind"], "name": "p",
                 "uid": policy["metadata"]["uid"]}
        records = {
            "Requested": f"failures=0;pause=0;apiVersion={api};kind=FenceTemplate;"
                         "namespace=default;name=t",
            "Failed": "failures=3;pause=3600000;apiVersion=;kind=MachineDeployment;"
                      "namespace=default;name=workers"}
        for phase, fields in records.items():
            node = cluster.add_node(phase.lower(), sick=True, taints=[OURS])
            cluster.annotate(phase.lower(), REPAIR_RECORD,
                             f"v1;step={phase};since={int(time.time() * 1000)};"
                             f"node={node['metadata']['uid']};policy={owner['uid']};{fields}")
        cluster.post(requests, {"apiVersion": api, "kind": "Fence", "metadata": {
            "name": "requested", "ownerReferences": [owner], "annotations": {
                "warden.scality.com/node-uid": cluster.node("requested")["metadata"]["uid"]}}})

        self.start_elected(admin=True)
        eventually(lambda: [each["node"] for each in cluster.status("p").get("machineRepairs", [])],
                   ["requested"])
        cluster.heal("requested", "failed")
        eventually(lambda: (cluster.tainted(), cluster.items(requests)), ([], []))
        eventually(lambda: len(cluster.events("RepairSucceeded", "requested")), 1)
        self.assertEqual((step(cluster, "requested"), step(cluster, "failed")), ("", ""))


if __name__ == "__main__":
    main()
