"""The drain, against the real Eviction API and disruption controller."""

import json
import unittest

from harness import (NODES, OURS, PODS, POLICIES, VETO, ApiError, ClusterTest, Options, budget,
                     eventually, main, node, output_of, path_of, pod, reserve_port, stays)
from harness.objects import disruption_budget, escalating_policy
from harness.paths import LEASE
from harness.repairs import REPAIR_RECORD, await_message, repair, step
from harness.serving import plain_metrics_flags, scrape

DISRUPTION_BUDGETS = "/apis/policy/v1/namespaces/default/poddisruptionbudgets"
ATTACHMENTS = "/apis/storage.k8s.io/v1/volumeattachments"
CLAIMS = "/api/v1/namespaces/default/persistentvolumeclaims"
NO_LOAD_BALANCER = "node.kubernetes.io/exclude-from-external-load-balancers"
SAFE_TO_EVICT = "cluster-autoscaler.kubernetes.io/safe-to-evict"


class DrainTest(ClusterTest):
    options = Options(controllers=("disruption-controller",), audit=True)

    def setUp(self):
        self.addCleanup(self.cluster.delete, DISRUPTION_BUDGETS)
        self.cluster.add_node("n1", sick=True)
        self.cluster.add_node("n2")

    def protect(self, name, app):
        path = path_of(self.cluster.create(disruption_budget(name, app, minAvailable=1)))
        eventually(lambda: self.cluster.get(path)["status"]["currentHealthy"], 1)

    def cordon_of(self, name):
        stored = self.cluster.node(name)
        return (stored["spec"].get("unschedulable", False),
                stored["metadata"]["labels"].get(NO_LOAD_BALANCER))

    def start_metered(self, *flags):
        """Returns the operator, and a probe of its metrics."""
        port = reserve_port()
        return self.start_elected(*plain_metrics_flags(port), *flags), lambda: scrape(port)


class FromFiles(unittest.TestCase):
    def test_drains_share_a_budget_and_critical_pods_come_last(self):
        def web(name, node_name, **spec):
            return pod(name, nodeName=node_name, controller="ReplicaSet", **spec)

        items = [escalating_policy("p", drain={}), budget("all", "1"),
                 node("n1", sick=True, taints=[OURS]), node("n2", sick=True, taints=[OURS]),
                 node("n3"), disruption_budget("web", "web", maxUnavailable=1),
                 web("a-dns", "n1", priorityClassName="system-cluster-critical"),
                 *(web(f"web-{index}", f"n{index}", labels={"app": "web"}) for index in (1, 2, 3))]
        drains = json.loads(output_of("plan", "-o", "json", items=items))["drains"]
        self.assertEqual(
            [(drain["node"], each["pod"], each.get("reason"))
             for drain in drains for each in drain["evicts"]],
            [("n1", "web-1", None), ("n1", "a-dns", "Critical"),
             ("n2", "web-2", "DisruptionBudget")])
        self.assertIn("3 pods to be drained", output_of("plan", items=items))
        self.assertRegex(output_of("explain", "n3", items=items), r"evict\n +n3 +default/web-3\n")
        self.assertIn("Not known: the files hold no Pods", output_of("plan", items=items[:5]))


class BeforeTheComponent(DrainTest):
    def test_a_missing_right_is_named_and_the_taint_stays(self):
        self.cluster.add_pod("web", "n1")
        self.cluster.create(escalating_policy("p", drain={}))
        _, metrics = self.start_metered()
        await_message(self.cluster, "n1", "cannot list pods", 'component "drain"')
        eventually(lambda: len(self.cluster.events("RepairBlocked")), 2)
        self.assertEqual((self.cluster.tainted(), self.cluster.pods()), (["n1"], ["web"]))
        failed_writes = 'controller_runtime_reconcile_errors_total{controller="%s"}'
        self.assertEqual(metrics()[failed_writes % "noderemediationpolicy"], 0)

        self.cluster.add_account("as-in-0-1-0", {"apiGroups": [""], "verbs": ["list", "create"],
                                                 "resources": ["pods", "pods/eviction"]})
        self.plane.kubectl("create", "clusterrolebinding", "earlier", "--clusterrole=as-in-0-1-0",
                           "--serviceaccount=node-warden-system:node-warden")
        await_message(self.cluster, "n1", "cannot list volumeattachments", 'component "drain"')
        self.plane.kubectl("delete", "clusterrolebinding", "earlier")


class Draining(DrainTest):
    rights = ["drain"]

    def test_it_evicts_what_it_should_and_reports_the_rest(self):
        for index in range(45):  # More than one page.
            self.cluster.add_pod(f"web-{index}", "n1")
        self.cluster.add_pod("elsewhere", "n2")
        self.cluster.add_pod("tolerant", "n1", tolerations=[{"operator": "Exists"}])
        self.cluster.set_condition("n1", "Ready", "Unknown")
        self.cluster.add_pod("week", "n1", terminationGracePeriodSeconds=7 * 24 * 3600)
        self.cluster.add_pod("unconfirmed", "n1", terminationGracePeriodSeconds=1)
        self.cluster.add_pod("done", "n1")
        self.cluster.patch(f"{PODS}/done/status", {"status": {"phase": "Succeeded"}})
        self.cluster.add_pod("agent", "n1", controller="DaemonSet")
        self.cluster.add_pod("mirror", "n1", controller=None,
                             annotations={"kubernetes.io/config.mirror": "x"})
        policy = escalating_policy("p", drain={"timeout": "3s"})
        policy["spec"]["debounce"]["startup"] = "0s"
        self.cluster.create(policy)
        recording = self.plane.new_path("drain.ndjson")
        operator, metrics = self.start_metered(f"--record={recording}")

        eventually(lambda: repair(self.cluster, "n1").get("step"), "Drained")
        self.assertEqual(self.cluster.pods(),
                         ["agent", "done", "elsewhere", "mirror", "unconfirmed", "week"])
        await_message(self.cluster, "n1", "not confirmed by the kubelet: pod default/unconfirmed")
        self.assertEqual(self.cordon_of("n1"), (True, "true"))
        eventually(lambda: len(self.cluster.events("NodeCordoned", "n1")), 1)
        self.assertEqual(len(operator.logged("node cordoned")), 1)
        named = {line["pod"] for line in operator.logged("pod evicted")}
        self.assertEqual(named, {f"default/{name}" for name in (
            "tolerant", "unconfirmed", "week", *(f"web-{index}" for index in range(45)))})
        for reason in ("DrainStarted", "DrainCompleted"):
            eventually(lambda: sorted(event["regarding"]["name"]
                                      for event in self.cluster.events(reason)), ["n1", "p"])
        lists = [entry["requestURI"] for entry in self.plane.audit_log()
                 if entry.get("objectRef", {}).get("resource") == "pods"
                 and entry["verb"] in ("list", "watch")]
        self.assertEqual({"fieldSelector=spec.nodeName" in uri or "labelSelector=" in uri
                          for uri in lists}, {True})
        completed = 'node_warden_repairs_total{policy="p",step="drain",result="completed"}'
        self.assertEqual(metrics()[completed], 1)

        self.cluster.heal("n1")
        eventually(self.cluster.tainted, [])
        eventually(lambda: self.cluster.node("n1")["metadata"].get("annotations"), None)
        self.assertEqual(self.cordon_of("n1"), (False, None))
        operator.stop()
        self.assert_replays(recording, "add cordon", "pod default/web-44 is evicted")

    def add_pods_that_stay(self):
        """Returns the reason for which each blocks a drain."""
        def add(name, **fields):
            self.cluster.add_pod(name, "n1", **fields)

        add("bare", controller=None)
        add("cache", volumes=[{"name": "data", "emptyDir": {}}])
        add("job", labels={"cluster.x-k8s.io/drain": "wait-completed"})
        add("marked", annotations={SAFE_TO_EVICT: "false"})
        add("training", annotations={"karpenter.sh/do-not-disrupt": "true"})
        add("sole", labels={"app": "db"}, tolerations=[{"operator": "Exists"}])
        self.protect("quorum", "db")
        add("deep")
        fields = {}
        for _ in range(80):
            fields = {"f:a": fields}
        self.cluster.patch(f"{PODS}/deep", {"metadata": {"managedFields": [{
            "manager": "m", "operation": "Update", "apiVersion": "v1", "fieldsType": "FieldsV1",
            "fieldsV1": fields}]}})
        return {"bare": "NoController", "cache": "EmptyDirData", "deep": "Unreadable",
                "job": "WaitCompleted", "marked": "NotSafeToEvict", "sole": "DisruptionBudget",
                "training": "DoNotDisrupt"}

    def test_previews_and_the_drain_agree_on_what_goes_and_what_blocks(self):
        blockers = self.add_pods_that_stay()
        self.cluster.add_pod("skipped", "n1", labels={"cluster.x-k8s.io/drain": "skip"})
        self.cluster.add_pod("memory", "n1",
                             volumes=[{"name": "shm", "emptyDir": {"medium": "Memory"}}])
        self.cluster.add_pod("safe", "n1", controller=None, annotations={SAFE_TO_EVICT: "true"})
        self.cluster.add_pod("scratch", "n1", volumes=[{"name": "tmp", "emptyDir": {}}],
                             annotations={f"{SAFE_TO_EVICT}-local-volumes": "logs, tmp"})
        evicted = ["memory", "safe", "scratch"]
        policy = escalating_policy("p", drain={})

        kubeconfig = f"--kubeconfig={self.plane.kubeconfig}"
        for command in (["plan", "--live", kubeconfig], ["explain", "n1", "--live", kubeconfig]):
            drain, = json.loads(output_of(*command, "-o", "json", items=[policy]))["drains"]
            self.assertEqual([each["pod"] for each in drain["evicts"]], evicted)
            self.assertEqual({each["pod"]: each["reason"] for each in drain["blockedBy"]}, blockers)
            self.assertRegex(output_of(*command, items=[policy]),
                             r"Pods that would block a drain\n +n1 +default/bare +no controller")

        self.cluster.create(policy)
        dry_run = self.start_operator("--dry-run")
        for message, names in (("would evict pod", evicted), ("would be blocked by pod", blockers)):
            eventually(lambda: [line["pod"] for line in dry_run.logged(message)],
                       [f"default/{name}" for name in sorted(names)])
        eventually(lambda: len(dry_run.logged("would add cordon")), 1)
        dry_run.stop()
        self.assertEqual(self.cordon_of("n1"), (False, None))

        operator = self.start_elected()
        await_message(self.cluster, "n1", "pod default/bare: no controller", "default/deep",
                      "and 3 more")
        eventually(lambda: self.cluster.events("DrainBlocked", "n1"))
        self.assertEqual(self.cluster.pods(), sorted([*blockers, "skipped"]))

        operator.kill()
        self.assertEqual(self.cordon_of("n1"), (True, "true"))
        self.cluster.delete(LEASE)
        self.warden("cleanup", "--yes")
        self.assertEqual(self.cordon_of("n1"), (False, None))

    def attach(self, name):
        """A claim of that name, whose volume is attached to n1. Returns a pod's `volumes`."""
        self.cluster.post(CLAIMS, {"metadata": {"name": name}, "spec": {
            "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}},
            "volumeName": f"pv-{name}"}})
        self.cluster.post(ATTACHMENTS, {"metadata": {"name": name}, "spec": {
            "attacher": "test", "nodeName": "n1",
            "source": {"persistentVolumeName": f"pv-{name}"}}})
        self.addCleanup(self.cluster.delete, ATTACHMENTS)
        return [{"name": "data", "persistentVolumeClaim": {"claimName": name}}]

    def report_attached(self, *names):
        self.cluster.patch(f"{NODES}/n1/status", {"status": {"volumesAttached": [
            {"name": f"kubernetes.io/csi/test^{name}", "devicePath": ""} for name in names]}})

    def test_it_waits_for_volumes_and_for_the_budget_of_a_pod_that_came_back(self):
        tolerant = {"labels": {"app": "db"}, "tolerations": [{"operator": "Exists"}]}
        self.cluster.add_pod("db-0", "n1", volumes=self.attach("db"), **tolerant)
        self.cluster.add_pod("agent", "n1", controller="DaemonSet", volumes=self.attach("logs"))
        self.report_attached("db", "logs")
        self.cluster.create(escalating_policy("p", drain={}))
        recording = self.plane.new_path("volumes.ndjson")
        operator = self.start_elected(f"--record={recording}")
        await_message(self.cluster, "n1", "waiting for volume pv-db to detach")
        self.cluster.add_pod("db-0", "n1", **tolerant)
        self.cluster.delete(f"{ATTACHMENTS}/db")
        await_message(self.cluster, "n1", "1 volume in status.volumesAttached")
        self.protect("quorum", "db")
        self.report_attached("logs")
        await_message(self.cluster, "n1", "default/db-0 came after the drain began", "quorum")
        self.cluster.add_pod("db-1", "n2", labels={"app": "db"})
        eventually(lambda: step(self.cluster, "n1"), "Drained")
        self.assertEqual(self.cluster.pods(), ["agent", "db-0", "db-1"])
        operator.stop()
        self.assert_replays(recording)

    def test_a_drain_that_release_0_1_0_began_gets_its_cordon(self):
        self.cluster.add_pod("tolerant", "n1", tolerations=[{"operator": "Exists"}])
        owner = self.cluster.create(escalating_policy("p", drain={}))["metadata"]["uid"]
        uid = self.cluster.node("n1")["metadata"]["uid"]
        record = (f"v1;step=Draining;since=1767225600000;node={uid};policy={owner};"
                  "failures=0;pause=0")
        self.cluster.patch(f"{NODES}/n1", {"metadata": {"annotations": {REPAIR_RECORD: record}},
                                           "spec": {"taints": [OURS]}})
        operator = self.start_elected()
        eventually(lambda: step(self.cluster, "n1"), "Drained")
        self.assertEqual((self.cordon_of("n1"), self.cluster.pods()), ((True, "true"), []))
        self.assertNotIn("DrainStarted", operator.output())

    def test_it_evicts_itself_last_and_never_its_last_ready_replica(self):
        ours = {"app.kubernetes.io/name": "node-warden"}
        self.cluster.add_pod("a-warden", "n1", labels=ours)
        self.cluster.add_pod("web", "n1")
        self.cluster.create(escalating_policy("p", drain={"timeout": "1s", "onTimeout": "Delete"}))
        self.start_elected()
        await_message(self.cluster, "n1", "pod default/a-warden is node-warden itself")
        stays(self.cluster.pods, ["a-warden"], seconds=3)
        self.cluster.add_pod("b-warden", "n2", labels=ours)
        eventually(lambda: (step(self.cluster, "n1"), self.cluster.pods()),
                   ("Drained", ["b-warden"]))

    def test_huge_pods_neither_stop_it_nor_take_much_memory(self):
        container = {"name": "main", "image": "stand-in", "args": [""] * 400_000}
        for index in range(8):  # Together they are more than one reply may be.
            self.cluster.create(pod(f"huge-{index}", nodeName="n1", containers=[container],
                                    controller="ReplicaSet"))
        self.cluster.create(escalating_policy("p", drain={}))
        operator = self.start_elected()
        eventually(lambda: step(self.cluster, "n1"), "Drained", timeout=60)
        self.assertLess(operator.peak_memory_mib(), 32)

    def test_a_pod_whose_json_is_larger_than_a_reply_may_be_is_drained_too(self):
        container = {"name": "main", "image": "stand-in", "args": ["<" * 1_450_000]}
        self.cluster.create(pod("escaped", nodeName="n1", containers=[container],
                                controller="ReplicaSet"))
        served = self.plane.kubectl("get", "--raw", f"{PODS}/escaped").stdout
        self.assertGreater(len(served), 8 << 20)
        self.cluster.add_pod("web", "n1")
        self.cluster.create(escalating_policy("p", drain={}))
        self.start_elected()
        eventually(lambda: (step(self.cluster, "n1"), self.cluster.pods()), ("Drained", []),
                   timeout=60)

    def test_a_dry_run_of_several_steps_stops_at_the_drain_and_changes_nothing(self):
        self.cluster.set_boot_id("n1", "first")
        self.cluster.add_pod("web", "n1")
        self.cluster.create(escalating_policy("p", drain={}, reboot={}, replace={}))
        before = self.cluster.node("n1")
        dry_run = self.start_operator("--dry-run")
        eventually(lambda: [line["pod"] for line in dry_run.logged("would evict pod")],
                   ["default/web"])
        stays(lambda: [line["step"] for line in dry_run.logged("would start repair")], ["drain"])
        self.assertEqual((self.cluster.node("n1"), self.cluster.pods()), (before, ["web"]))

    def test_a_budget_holds_it_and_slows_nothing_else(self):
        self.cluster.add_pod("db-0", "n1", labels={"app": "db"})
        self.cluster.add_pod("web", "n1")
        self.protect("quorum", "db")
        logged_before = len(self.plane.audit_log())
        self.cluster.create(budget("all", "100%"))
        self.cluster.create(escalating_policy("p", drain={"timeout": "1s"}))
        self.start_elected()
        await_message(self.cluster, "n1", "pod default/db-0", "quorum",
                      "still trying after the timeout of 1s")
        self.assertEqual(self.cluster.pods(), ["db-0"])
        eventually(lambda: self.cluster.events("DrainBlocked", "n1"))

        scans = [entry for entry in self.plane.audit_log()[logged_before:]
                 if entry.get("objectRef", {}).get("resource") == "pods"
                 and entry["verb"] == "list" and "resourceVersion=0" not in entry["requestURI"]]
        self.assertEqual(scans, [])

        self.cluster.add_node("n3", sick=True)
        eventually(lambda: step(self.cluster, "n3"), "Drained")
        self.cluster.add_pod("db-1", "n2", labels={"app": "db"})
        eventually(lambda: (step(self.cluster, "n1"), self.cluster.pods()), ("Drained", ["db-1"]))

    def forbid_eviction_of(self, name):
        self.add_admission_policy(
            name, {"operations": ["CREATE"], "resources": ["pods/eviction"]},
            {"expression": f"request.name != '{name}'", "reason": "Forbidden"})
        trial = f"{PODS}/{name}/eviction?dryRun=All"
        eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}
        eventually(lambda: self.cluster.request("POST", trial, eviction).status, 403)

    def test_a_pod_that_admission_protects_does_not_keep_the_others(self):
        self.cluster.add_pod("guarded", "n1")
        self.cluster.add_pod("web", "n1")
        self.forbid_eviction_of("guarded")
        self.cluster.create(escalating_policy("p", drain={}))
        recording = self.plane.new_path("forbidden.ndjson")
        operator = self.start_elected(f"--record={recording}")
        eventually(self.cluster.pods, ["guarded"])
        await_message(self.cluster, "n1", "default/guarded", "ValidatingAdmissionPolicy")

        operator.stop()
        self.assertIn('"forbidden":true', recording.read_text(encoding="utf-8"))
        self.assert_replays(recording, "evict pods default/web")

    def test_the_deadline_deletes_what_two_budgets_and_a_weeks_grace_would_keep(self):
        week = 7 * 24 * 3600
        self.cluster.add_pod("db-0", "n1", labels={"app": "db"})
        self.protect("first", "db")
        self.protect("second", "db")
        self.cluster.add_pod("slow", "n1", terminationGracePeriodSeconds=week)
        self.cluster.add_pod("leaving", "n1", terminationGracePeriodSeconds=week)
        self.cluster.delete(f"{PODS}/leaving")
        self.cluster.create(escalating_policy("p", drain={"timeout": "6s", "onTimeout": "Delete"}))
        self.start_elected()
        await_message(self.cluster, "n1", "pod default/db-0", "more than one PodDisruptionBudget",
                      "is deleted at")

        def grace(name):
            return self.cluster.get(f"{PODS}/{name}")["metadata"].get("deletionGracePeriodSeconds")

        self.assertIn(grace("slow"), range(1, 7))
        eventually(lambda: step(self.cluster, "n1"), "Drained")
        self.assertEqual((self.cluster.pods(), grace("leaving")), (["leaving", "slow"], 1))

    def test_under_hold_a_weeks_grace_is_waited_for_and_reported(self):
        self.cluster.add_pod("leaving", "n1", terminationGracePeriodSeconds=7 * 24 * 3600)
        self.cluster.delete(f"{PODS}/leaving")
        self.cluster.create(escalating_policy("p", drain={"timeout": "1s"}))
        self.start_elected()
        await_message(self.cluster, "n1", "waiting for pod default/leaving, terminating until",
                      "still trying")
        eventually(lambda: self.cluster.events("DrainBlocked", "p"))

    def test_a_veto_during_the_wait_stops_it(self):
        self.cluster.add_pod("web", "n1")
        self.cluster.create(escalating_policy("p", drain={"after": "4s"}))
        self.start_elected()
        eventually(self.cluster.tainted, ["n1"])
        self.cluster.annotate("n1", VETO, "true")
        await_message(self.cluster, "n1", "the node is vetoed")
        stays(self.cluster.pods, ["web"], seconds=4)
        self.cluster.annotate("n1", VETO, None)
        eventually(self.cluster.pods, [])

    def test_hand_added_taints_start_only_as_many_drains_as_the_budget_allows(self):
        names = self.cluster.add_nodes(4, "hand", sick=True, taints=[OURS])
        self.cluster.create(escalating_policy("p", drain={}))
        self.start_elected()

        def started():
            return [name for name in names if step(self.cluster, name)]

        await_message(self.cluster, "hand3", "waits for room")
        eventually(lambda: len(started()), 1)
        stays(lambda: len(started()), 1)
        self.cluster.delete(f"{POLICIES}/p")
        self.cluster.await_gone(f"{POLICIES}/p")
        annotations = [each["metadata"].get("annotations") for each in self.cluster.items(NODES)]
        self.assertEqual(annotations, [None] * 6)

    def test_a_kubelet_cannot_write_our_records(self):
        self.cluster.create(escalating_policy("p", drain={}))
        self.start_elected()
        eventually(lambda: step(self.cluster, "n1"), "Drained")
        for name, key, value in [("n1", REPAIR_RECORD, None), ("n1", REPAIR_RECORD, "v1;"),
                                 ("n1", "warden.scality.com/tainted", "v1;"),
                                 ("n2", REPAIR_RECORD, "v1;")]:
            kubelet, patch = self.plane.kubelet(name), {"metadata": {"annotations": {key: value}}}
            for suffix in ("", "/status"):
                with self.assertRaisesRegex(ApiError, "403 .* a kubelet may not"):
                    kubelet.patch(f"{NODES}/{name}{suffix}", patch)


if __name__ == "__main__":
    main()
