"""The sample policies, applied as they are shipped. The test plays the detector, and steps the
operator's wall clock over their waits."""

import json
import re

from harness import (BUDGETS, DEPLOY, NODES, NODE_CONTROLLERS, POLICIES, ClusterTest, Options,
                     condition, eventually, main, path_of, stays)
from harness.clock import SteppedClock
from harness.objects import namespace, workload
from harness.paths import RBAC
from harness.stand_ins import define
from harness.worker_pool_stand_in import StandInPool, define_cluster_api

SAMPLES = DEPLOY / "samples"
MEDIK8S = "self-node-remediation.medik8s.io"
CONTROL_PLANE = ["cp0", "cp1", "cp2"]
FAULTS = {"container-runtime": "ContainerRuntimeUnhealthy", "kernel-deadlock": "KernelDeadlock",
          "readonly-filesystem": "ReadonlyFilesystem", "xfs-shutdown": "XfsShutdown",
          "kubelet-restarts": "FrequentKubeletRestart",
          "netdevice-leak": "FrequentUnregisterNetDevice"}
HEALTHY = [condition(fault, "False", 3600) for fault in FAULTS.values()]


class Samples(ClusterTest):
    options = Options(controllers=(*NODE_CONTROLLERS, "clusterrole-aggregation-controller"))
    rights = ["drain", "external", "replace"]

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        define_cluster_api(cls.cluster, "v1beta2")
        for kind in ("SelfNodeRemediation", "SelfNodeRemediationTemplate"):
            define(cls.cluster, MEDIK8S, "v1alpha1", kind, f"{kind.lower()}s")
        cls.cluster.create(namespace("medik8s"))
        cls.cluster.post(f"{RBAC}/clusterroles", {
            "metadata": {"name": "medik8s",
                         "labels": {"rbac.ext-remediation/aggregate-to-ext-remediation": "true"}},
            "rules": [{"apiGroups": [MEDIK8S], "resources": ["*"], "verbs": ["*"]}]})
        cls.detector = cls.cluster.create(workload("DaemonSet", "detector", "default"))

    def setUp(self):
        """Three zones, each with a control-plane node and three workers, such as a0."""
        self.workers = []
        for zone, name in zip("abc", CONTROL_PLANE):
            labels = {"topology.kubernetes.io/zone": zone}
            self.workers += self.cluster.add_nodes(3, zone, labels=labels, conditions=HEALTHY)
            self.cluster.add_node(name, conditions=HEALTHY,
                                  labels={**labels, "node-role.kubernetes.io/control-plane": ""})
        self.clock = SteppedClock(self.plane)

    def pass_time(self, minutes):
        self.clock.advance(minutes * 60)

    def apply(self, *samples):
        """Returns once the operator reports on every policy."""
        for sample in samples:
            self.plane.kubectl("apply", "--validate=strict", "-f", SAMPLES / f"{sample}.yaml")
        self.start_elected(command=self.clock.command())
        eventually(lambda: all(each.get("status", {}).get("selectedCount")
                               for each in self.cluster.items(POLICIES)))

    def report(self, policy, *nodes, status="True", matched=None):
        """Returns once the policy counts that many nodes as matched; by default, these."""
        for name in nodes:
            self.cluster.set_condition(name, FAULTS.get(policy, "Ready"), status,
                                       ago=-self.clock.seconds_ahead)
        eventually(lambda: self.cluster.status(policy).get("matchedCount", 0),
                   len(nodes) if matched is None else matched)

    def tainted(self, policy):
        spec = self.cluster.get(f"{POLICIES}/{policy}")["spec"]
        return self.cluster.tainted(spec["remediations"]["taint"]["key"])

    def add_pods(self, node):
        """A ReplicaSet's, and the detector's with the toleration that its usual chart has."""
        web = {"kind": "ReplicaSet", "metadata": {"name": "web", "uid": "1"}}
        tolerant = {"tolerations": [{"operator": "Exists", "effect": "NoSchedule"}]}
        for owner, spec in ((web, {}), (self.detector, tolerant)):
            name = owner["metadata"]["name"]
            self.cluster.patch(path_of(self.cluster.add_pod(name, node, **spec)), {"metadata": {
                "ownerReferences": [{"apiVersion": "apps/v1", "kind": owner["kind"], "name": name,
                                     "uid": owner["metadata"]["uid"], "controller": True}]}})

    def test_the_rule_of_kernel_deadlock_knows_containerd(self):
        comment = re.search(r'(?s)\{"type".*?"\}', (SAMPLES / "kernel-deadlock.yaml").read_text())
        rule = json.loads(comment[0].replace("#", ""))
        self.assertEqual(rule["condition"], FAULTS["kernel-deadlock"])
        for task, fires in (("containerd:1177 blocked", True), ("postgres:9 blocked", False),
                            ("containerd:1177 blocked in I/O wait", True)):
            line = f"INFO: task {task} for more than 120 seconds."
            self.assertEqual(bool(re.search(rule["pattern"] + "$", line)), fires, line)

    def test_kernel_deadlock_drains_and_leaves_the_detector_to_clear_it(self):
        self.add_pods("a0")
        self.apply("kernel-deadlock")
        self.report("kernel-deadlock", "a0")
        self.pass_time(3)
        eventually(self.cluster.pods, ["detector"])
        stays(self.cluster.pods, ["detector"])
        self.report("kernel-deadlock", "a0", status="False", matched=0)
        self.pass_time(6)
        eventually(lambda: self.cluster.taints("a0"), [])

    def test_the_marking_samples_fire_in_zones_of_three_and_evict_nothing(self):
        self.add_pods("a0")
        self.apply("readonly-filesystem", "container-runtime", "not-ready", "budget")
        self.report("readonly-filesystem", "a0", "b0", "b1", "b2")
        eventually(lambda: self.tainted("readonly-filesystem"), ["a0"], what="zone b is held")
        self.assertEqual(self.cluster.status("workers", BUDGETS)["selectedCount"], 9)

        for status in ("True", "False", "True", "False", "True"):
            self.report("container-runtime", "a0", status=status, matched=int(status == "True"))
            self.pass_time(1)
        eventually(lambda: self.tainted("container-runtime"), ["a0"], what="the third episode")

        self.report("not-ready", "cp2", status="False")
        self.pass_time(6)
        eventually(lambda: self.tainted("not-ready"), ["cp2"])
        self.report("not-ready", "cp2", status="True", matched=0)
        self.pass_time(5)
        stays(lambda: self.tainted("not-ready"), ["cp2"])
        self.pass_time(6)
        eventually(lambda: self.tainted("not-ready"), [])
        self.assertEqual(self.cluster.pods(), ["detector", "web"])

    def test_repair_drain_waits_and_then_drains(self):
        self.add_pods("a0")
        self.apply("repair-drain")
        self.report("xfs-shutdown", "a0")
        self.pass_time(2)
        eventually(lambda: self.cluster.status("xfs-shutdown").get("repairs"))
        stays(self.cluster.pods, ["detector", "web"])
        self.pass_time(6)
        eventually(self.cluster.pods, ["detector"])

    def test_repair_reboot_asks_for_a_worker_and_for_no_control_plane_node(self):
        root = f"/apis/{MEDIK8S}/v1alpha1/namespaces/medik8s"
        self.cluster.post(f"{root}/selfnoderemediationtemplates", {
            "apiVersion": f"{MEDIK8S}/v1alpha1", "kind": "SelfNodeRemediationTemplate",
            "metadata": {"name": "self-node-remediation-automatic-strategy-template"},
            "spec": {"template": {"spec": {"remediationStrategy": "Automatic"}}}})
        self.add_pods("a0")
        self.apply("repair-reboot")
        self.report("kubelet-restarts", *CONTROL_PLANE, "a0", matched=1)
        self.pass_time(2)
        eventually(self.cluster.pods, ["detector"])
        self.pass_time(11)
        eventually(lambda: [each["metadata"]["name"]
                            for each in self.cluster.items(f"{root}/selfnoderemediations")], ["a0"])
        self.assertEqual(self.tainted("kubelet-restarts"), ["a0"])

    def test_repair_replace_replaces_the_machine(self):
        self.cluster.delete(NODES)
        pool = StandInPool(self.cluster, self.cluster)
        self.addCleanup(pool.close)
        pool.make_node = lambda: {"conditions": HEALTHY}
        pool.start(3)
        self.apply("repair-replace")
        self.report("netdevice-leak", "m1")
        self.pass_time(6)
        eventually(lambda: self.cluster.status("netdevice-leak").get("repairs"))
        self.pass_time(11)
        eventually(lambda: self.cluster.exists(f"{NODES}/m3"))
        self.pass_time(3)
        eventually(pool.machines, ["m0", "m2", "m3"], timeout=90)

    def test_no_sample_acts_when_every_node_reports_every_fault(self):
        self.add_pods("a0")
        for name in (*self.workers, *CONTROL_PLANE):
            for fault in FAULTS.values():
                self.cluster.set_condition(name, fault, "True")
        self.apply(*(path.stem for path in SAMPLES.glob("*.yaml")
                     if "kind: NodeRemediationPolicy" in path.read_text()))
        self.assertEqual({each["metadata"]["name"] for each in self.cluster.items(POLICIES)},
                         {*FAULTS, "not-ready"}, "a new sample needs its fault played here")
        self.pass_time(60)
        eventually(lambda: {self.cluster.reason(name) for name in FAULTS}, {"GuardTripped"})
        stays(lambda: [name for name in FAULTS if self.tainted(name)], [], seconds=2)
        self.assertEqual(self.cluster.pods(), ["detector", "web"])


if __name__ == "__main__":
    main()
