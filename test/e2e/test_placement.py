"""Pod placement through the real API server, scheduler and DaemonSet controller."""

import json

from harness import (DEPLOY, NAMESPACE, ApiError, Options, eventually, main, matching, path_of, pod,
                     policy, run_warden, stays)
from harness.paths import DEPLOYMENT
from harness.placement import (PLACEMENTS, PlacementTest, install_component, namespace, placement,
                               workload)
from harness.serving import OWN_CERTIFICATE

POOL = {"key": "pool", "operator": "Equal", "value": "prod", "effect": "NoSchedule"}
SICK = {"key": "example.com/sick", "operator": "Exists"}
PURPOSES = {"system": "system-processes", "prod": "production", "other": "non-production"}


class Case(PlacementTest):
    options = Options(webhooks=True, scheduler=True)

    def ready(self, name):
        return self.cluster.reason(name, "Ready", PLACEMENTS)


class BeforeTheComponent(Case):
    def test_namespaces_are_not_needed_until_there_is_a_policy_and_never_stop_tainting(self):
        proxy = self.start_proxy()
        replica = self.start_replica(via=proxy.url)
        watch_up = 'node_warden_watch_up{kind="%s"}'
        eventually(lambda: replica.metrics().get(watch_up % "PodPlacementPolicy"), 1)
        self.assertNotIn(watch_up % "Namespace", replica.metrics())
        self.assertEqual([r for r in proxy.requests() if r.path == "/api/v1/namespaces"], [])
        self.assertEqual([line for line in replica.operator.logs() if line["level"] != "info"], [])

        self.cluster.create(placement("p"))
        eventually(lambda: self.ready("p"), "NamespacesUnknown")
        self.cluster.add_node("n1", sick=True)
        self.cluster.create(policy("sick"))
        eventually(self.cluster.tainted, ["n1"])
        self.assertEqual(replica.probe("/readyz").status, 200)


class WithTheComponent(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        install_component(cls.plane)
        cls.plane.spawn("kube-controller-manager", f"--kubeconfig={cls.plane.kubeconfig}",
                        "--secure-port=0", "--leader-elect=false",
                        "--use-service-account-credentials", "--controllers=daemonset-controller")
        cls.cluster.create_all([
            *map(namespace, ["prod-web", "dev", "locked", "legacy"]),
            namespace("cni", {"warden.scality.com/placement": "fail-open"})])

    def refusal(self, item, client=None):
        with self.assertRaises(ApiError) as refused:
            (client or self.cluster).create(item)
        self.assertEqual(refused.exception.status, 403, refused.exception.message)
        return refused.exception.message

    def node_of(self, item):
        path = path_of(self.cluster.create(item))
        return eventually(lambda: self.cluster.get(path)["spec"].get("nodeName"))

    def deploy(self, daemon_set):
        path = path_of(self.cluster.create(daemon_set))
        self.addCleanup(self.cluster.delete, path)
        return path

    def nodes_of(self, space, app):
        """A Pending pod counts as ""."""
        pods = self.cluster.items(f"/api/v1/namespaces/{space}/pods?labelSelector=app%3D{app}")
        return sorted(each["spec"].get("nodeName", "") for each in pods)

    def test_the_enforcer_sample_sends_each_pod_to_its_pool(self):
        self.start_placing()
        for name, purpose in PURPOSES.items():
            self.cluster.add_node(name, labels={"purpose": purpose})
        self.plane.kubectl("apply", "-f", DEPLOY / "samples/placement-by-purpose.yaml")
        self.await_status("purpose-system", "purpose-production", "purpose-non-production")

        asked = {"purpose": "production", "example.com/no-node": "has-this"}
        for space, node in (("kube-system", "system"), ("prod-web", "prod"), ("dev", "other")):
            unnamed = pod("", namespace=space, nodeSelector=asked)
            unnamed["metadata"]["generateName"] = "asks-"
            self.assertEqual(self.node_of(unnamed), node)
            self.assertEqual(self.node_of(pod("plain", namespace=space)), node)

        self.deploy(workload("DaemonSet", "cni", "kube-system"))
        path = self.deploy(workload("DaemonSet", "agent", "prod-web"))
        eventually(lambda: self.nodes_of("kube-system", "cni"), ["other", "prod", "system"])
        eventually(lambda: self.nodes_of("prod-web", "agent"), ["prod"])
        eventually(lambda: self.cluster.get(path)["status"]["desiredNumberScheduled"], 1)

    def test_a_daemon_set_from_before_the_policy_stays_until_its_template_changes(self):
        self.start_placing()
        self.cluster.add_node("a", labels={"pool": "a"})
        path = self.deploy(workload("DaemonSet", "old", "legacy", hostNetwork=True))
        eventually(lambda: self.nodes_of("legacy", "old"), ["a"])
        self.enact(placement("p", nodeSelector={"enforce": {"pool": "a"}, "allowed": {}},
                             tolerations={"allowed": []}))

        self.cluster.add_node("b", labels={"pool": "b"})
        eventually(lambda: self.nodes_of("legacy", "old"), ["a", "b"])
        labelled = self.cluster.patch(path, {"metadata": {"labels": {"team": "x"}}})
        self.assertEqual(labelled["metadata"]["generation"], 1)
        with self.assertRaisesRegex(ApiError, "toleration example.com/sick"):
            self.cluster.patch(path, {"spec": {"template": {"spec": {"tolerations": [SICK]}}}})
        self.plane.kubectl("rollout", "restart", "-n", "legacy", "daemonset/old")
        eventually(lambda: self.nodes_of("legacy", "old"), ["a"])

    def test_limits_hold_on_create_and_on_update(self):
        replica = self.start_placing()
        self.cluster.add_node("n1", labels={"purpose": "production", "disk": "ssd"},
                              taints=[{"key": "pool", "value": "prod", "effect": "NoSchedule"}])
        older = self.cluster.create(pod("older", namespace="prod-web", tolerations=[SICK]))
        self.plane.kubectl("apply", "-f", DEPLOY / "samples/placement-production.yaml")
        self.await_status("production")

        self.assertEqual(self.node_of(pod("ordinary", namespace="prod-web")), "n1")
        self.assertIn("PodPlacementPolicy production: toleration example.com/sick=*:* is not "
                      "allowed; allowed: pool=prod:NoSchedule",
                      self.refusal(pod("x", namespace="prod-web", tolerations=[SICK])))
        self.assertIn("nodeName n1", self.refusal(pod("x", namespace="prod-web", nodeName="n1")))
        avoid = {"matchExpressions": [{"key": "disk", "operator": "NotIn", "values": ["ssd"]}]}
        affinity = {"nodeAffinity": {
            "requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [avoid]}}}
        self.assertIn("disk notin (ssd)",
                      self.refusal(pod("x", namespace="prod-web", affinity=affinity)))
        self.cluster.create({"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass",
                             "metadata": {"name": "sandbox"}, "handler": "sandbox",
                             "scheduling": {"nodeSelector": {"sandbox": "yes"}}})
        self.assertIn("RuntimeClass sandbox",
                      self.refusal(pod("x", namespace="prod-web", runtimeClassName="sandbox")))

        ordinary = self.cluster.get("/api/v1/namespaces/prod-web/pods/ordinary")
        with self.assertRaisesRegex(ApiError, "403 .* toleration example.com/sick"):
            self.cluster.patch(path_of(ordinary),
                               {"spec": {"tolerations": [*ordinary["spec"]["tolerations"], SICK]}})
        gated = self.cluster.create(
            pod("gated", namespace="prod-web", schedulingGates=[{"name": "example.com/wait"}]))
        for change in ({"nodeSelector": {"gpu": "yes"}}, {"affinity": affinity}):
            with self.subTest(change), self.assertRaisesRegex(ApiError, "403 .* not allowed"):
                self.cluster.patch(path_of(gated), {"spec": change})
        self.cluster.patch(path_of(older),
                           {"spec": {"tolerations": [*older["spec"]["tolerations"], POOL]}})
        denied = 'node_warden_placement_decisions_total{policy="production",result="denied"}'
        self.assertEqual(replica.metrics()[denied], 7)

    def test_only_a_kubelet_makes_a_mirror_pod_and_only_its_controller_a_daemon_pod(self):
        self.start_placing()
        node = self.cluster.add_node("n1")
        self.enact(placement("p", "locked", nodeSelector={"enforce": {"pool": "a"}},
                             tolerations={"allowed": []}, daemonSets="Skip", allowNodeName=True))

        def claiming(metadata, **spec):
            item = pod("claimant", namespace="locked", nodeName="n1", **spec)
            item["metadata"].update(metadata)
            return item
        mirror = {"annotations": {"kubernetes.io/config.mirror": "hash"}, "ownerReferences": [{
            "apiVersion": "v1", "kind": "Node", "name": "n1", "uid": node["metadata"]["uid"],
            "controller": True}]}
        owned = {"ownerReferences": [{"apiVersion": "apps/v1", "kind": "DaemonSet", "name": "d",
                                      "uid": "1", "controller": True}]}
        for claim in (mirror, owned):
            self.assertIn("toleration", self.refusal(claiming(claim, tolerations=[SICK])))
            self.assertEqual(self.try_create(claiming(claim)).body["spec"]["nodeSelector"],
                             {"pool": "a"})
        real = self.plane.kubelet("n1").create(claiming(mirror, tolerations=[SICK]))
        self.assertNotIn("nodeSelector", real["spec"])

    def test_with_the_operator_down_system_namespaces_can_still_start_pods(self):
        replica = self.start_placing()
        self.enact(placement("p", nodeSelector={"enforce": {"pool": "a"}}))
        for space in ("kube-system", "cni"):
            self.assertIn("nodeSelector", self.try_create(pod("x", namespace=space)).body["spec"])
        deployment = self.cluster.get(DEPLOYMENT)
        own = pod("x", namespace=NAMESPACE, **deployment["spec"]["template"]["spec"])
        self.assertNotIn("pool", self.try_create(own).body["spec"]["nodeSelector"])
        running = self.cluster.create(pod("running", namespace="dev"))
        # An overlay's `namespace:` renames the Namespace, but not what the hooks' selectors name.
        labels = self.cluster.get(f"/api/v1/namespaces/{NAMESPACE}")["metadata"]["labels"]
        self.cluster.create(namespace("renamed", labels))
        moved = pod("x", namespace="renamed", **own["spec"])

        replica.operator.kill()
        for item in (own, moved, pod("x", namespace="kube-system"), pod("x", namespace="cni")):
            self.assertEqual(self.try_create(item).status, 201)
        self.assertEqual(self.try_create(pod("x", namespace="dev")).status, 500)
        self.cluster.patch(path_of(running), {"metadata": {"labels": {"still": "works"}}})

    def test_a_namespace_that_the_cache_lacks_is_waited_for_and_never_guessed(self):
        proxy = self.start_proxy()
        replica = self.start_placing(via=proxy.url)
        self.enact(placement("p", match={"namespaceSelector": {"matchLabels": {"tier": "gold"}}},
                             nodeSelector={"enforce": {"pool": "gold"}}))
        for index in range(10):
            self.cluster.create(namespace(f"fresh-{index}", {"tier": "gold"}))
            placed = self.try_create(pod("x", namespace=f"fresh-{index}")).body
            self.assertEqual(placed["spec"]["nodeSelector"], {"pool": "gold"})

        proxy.black_hole(matching("WATCH", "/api/v1/namespaces"))
        self.cluster.create(namespace("unseen", {"tier": "gold"}))
        self.cluster.create(namespace("unseen-cni", {"warden.scality.com/placement": "fail-open"}))
        self.assertEqual(self.try_create(pod("x", namespace="unseen")).status, 500)
        self.assertIn("has not seen namespace unseen", replica.operator.output())
        self.assertEqual(self.try_create(pod("x", namespace="unseen-cni")).status, 201)
        proxy.heal()
        self.assertEqual(self.try_create(pod("x", namespace="unseen")).status, 201)

        proxy.refuse(matching(), 503)
        proxy.cut()
        stays(lambda: self.try_create(pod("x", namespace="unseen")).body["spec"]["nodeSelector"],
              {"pool": "gold"}, what="the last known policies apply")

    def test_a_warn_policy_stops_no_pod_even_in_a_namespace_that_the_cache_lacks(self):
        proxy = self.start_proxy()
        self.start_placing(via=proxy.url)
        self.enact(placement("p", nodeSelector={"enforce": {"pool": "a"}}),
                   placement("trial", mode="Warn", namespaceAnnotations=True))
        proxy.black_hole(matching("WATCH", "/api/v1/namespaces"))
        self.cluster.create(namespace("unheard-of"))
        placed = self.try_create(pod("x", namespace="unheard-of"))
        self.assertEqual(placed.status, 201, placed.body)
        self.assertEqual(placed.body["spec"]["nodeSelector"], {"pool": "a"})

    def test_a_replica_is_not_ready_before_it_can_place_pods(self):
        self.start_placing()
        self.enact(placement("p", namespaceAnnotations=True))
        for path in (PLACEMENTS, "/api/v1/namespaces"):
            proxy = self.start_proxy()
            proxy.black_hole(lambda request, path=path: request.path == path)
            late = self.launch_replica(OWN_CERTIFICATE, via=proxy.url)
            eventually(lambda: late.probe("/healthz").status, 200)
            eventually(lambda: late.metrics().get('node_warden_watch_up{kind="Node"}'), 1)
            stays(lambda: late.probe("/readyz"), (503, "the caches have not synced yet\n"))
            proxy.heal()
            eventually(lambda: late.probe("/readyz").status, 200)

    def test_status_warnings_invalid_policies_and_their_recording(self):
        recording = self.plane.new_path("recording")
        replica = self.start_placing(f"--record={recording}")
        self.enact(placement("wide", "dev|locked"),
                   placement("narrow", "dev", priority=1),
                   placement("trial", "dev", priority=9, mode="Warn", tolerations={"allowed": []},
                             nodeSelector={"enforce": {"pool": "a"}}))

        def figures():
            status = self.cluster.status("wide", PLACEMENTS)
            return status["matchedNamespaces"], status["matchedCount"], status["appliedCount"]
        eventually(figures, (["dev", "locked"], 2, 1))
        self.assertRegex(self.plane.kubectl("get", "ppp").stdout, r"trial +Warn +9 +1 +0 +Warning")
        warned = self.try_create(pod("x", namespace="dev", tolerations=[SICK]))
        self.assertNotIn("nodeSelector", warned.body["spec"])
        self.assertRegex(" ".join(warned.warnings), "trial would add .* trial would deny")

        self.assertIn("missing closing parenthesis", self.refusal(placement("bad", "(")))
        self.service.ports.clear()  # So that updates of policies fail open.
        self.service.hang_up()
        self.cluster.patch(f"{PLACEMENTS}/wide", {"spec": {"nodeSelector": {"remove": ["a b"]}}})
        self.cluster.patch(f"{PLACEMENTS}/narrow",
                           {"spec": {"match": {"namespaceNamePatterns": ["dev", "("]}}})
        self.put_in_service(replica)
        eventually(lambda: [self.ready("wide"), self.ready("narrow")], ["InvalidSpec"] * 2)
        self.assertIn("PodPlacementPolicy wide: InvalidSpec",
                      self.refusal(pod("x", namespace="dev")))
        eventually(lambda: len(self.cluster.events("InvalidSpec", "wide")), 1)
        valid = 'node_warden_placement_policy_valid{policy="wide"}'
        eventually(lambda: replica.metrics().get(valid), 0)
        self.cluster.delete(f"{PLACEMENTS}/wide")
        eventually(lambda: [series for series in replica.metrics() if '"wide"' in series], [])

        self.assertEqual(replica.operator.stop(), 0)
        self.assertIn('"matchedNamespaces":["dev","locked"]', recording.read_text())
        self.assert_replays(recording)

    def test_plan_reads_policies_and_namespaces_from_the_cluster(self):
        self.start_placing()
        self.enact(placement("p", nodeSelector={"enforce": {"pool": "a"}}, match={
            "namespaceSelector": {"matchLabels": {"warden.scality.com/placement": "fail-open"}}}))
        for space, status in (("cni", 1), ("dev", 0)):
            done = run_warden("plan", "--live", f"--kubeconfig={self.plane.kubeconfig}", "-f", "-",
                              "--exit-code", stdin=json.dumps(workload("Deployment", "w", space)))
            self.assertEqual((done.returncode, done.stderr), (status, ""))
            self.assertNotIn("not known", done.stdout)


if __name__ == "__main__":
    main()
