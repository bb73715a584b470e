"""Pod placement through the real API server, scheduler and DaemonSet controller."""

import json

from harness import (DEPLOY, NAMESPACE, ApiError, Options, eventually, main, matching, path_of, pod,
                     policy, run_warden, stays)
from harness.objects import namespace, placement, workload
from harness.paths import DEPLOYMENT, PLACEMENTS
from harness.placement import PlacementTest, install_component
from harness.serving import OWN_CERTIFICATE

POOL = {"key": "pool", "operator": "Equal", "value": "prod", "effect": "NoSchedule"}
SICK = {"key": "example.com/sick", "operator": "Exists"}
FAIL_OPEN = {"warden.scality.com/placement": "fail-open"}
REVIEWED = "warden.scality.com/placement-policy"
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
            namespace("cni", FAIL_OPEN)])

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

    def nodes_of(self, where, app):
        """A Pending pod counts as ""."""
        pods = self.cluster.items(f"/api/v1/namespaces/{where}/pods?labelSelector=app%3D{app}")
        return sorted(each["spec"].get("nodeName", "") for each in pods)

    def test_the_enforcer_sample_sends_each_pod_to_its_pool(self):
        self.start_placing()
        for name, purpose in PURPOSES.items():
            self.cluster.add_node(name, labels={"purpose": purpose})
        self.plane.kubectl("apply", "-f", DEPLOY / "samples/placement-by-purpose.yaml")
        self.await_status("purpose-system", "purpose-production", "purpose-non-production")

        asked = {"purpose": "production", "example.com/no-node": "has-this"}
        for where, node in (("kube-system", "system"), ("prod-web", "prod"), ("dev", "other")):
            unnamed = pod("", namespace=where, nodeSelector=asked)
            unnamed["metadata"]["generateName"] = "asks-"
            self.assertEqual(self.node_of(unnamed), node)
            self.assertEqual(self.node_of(pod("plain", namespace=where)), node)

        self.deploy(workload("DaemonSet", "cni", "kube-system"))
        self.deploy(workload("DaemonSet", "cni", "dev"))
        eventually(lambda: self.nodes_of("dev", "cni"), ["other", "prod", "system"])
        path = self.deploy(workload("DaemonSet", "agent", "prod-web"))
        eventually(lambda: self.nodes_of("kube-system", "cni"), ["other", "prod", "system"])
        eventually(lambda: self.nodes_of("prod-web", "agent"), ["prod"])
        eventually(lambda: self.cluster.get(path)["status"]["desiredNumberScheduled"], 1)

    def test_a_daemon_set_from_before_the_policy_stays_until_its_template_changes(self):
        self.start_placing()
        self.cluster.add_node("a", labels={"pool": "a"})
        path = self.deploy(workload("DaemonSet", "old", "legacy", hostNetwork=True))
        eventually(lambda: self.nodes_of("legacy", "old"), ["a"])
        self.apply(placement("p", nodeSelector={"enforce": {"pool": "a"}, "allowed": {}},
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
        self.apply(placement("p", "locked", nodeSelector={"enforce": {"pool": "a"}},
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

    def test_a_system_namespace_is_matched_only_by_its_exact_name(self):
        self.start_placing()
        pool = {"nodeSelector": {"enforce": {"pool": "a"}}, "tolerations": {"allowed": []}}
        self.apply(placement("absent", **pool), placement("wild", ".*", "kube-.*", "cn[i]", **pool),
                   placement("selector", match={"namespaceSelector": {}}, **pool))
        for name in ("absent", "wild", "selector"):
            matched = eventually(
                lambda name=name: self.cluster.status(name, PLACEMENTS).get("matchedNamespaces"))
            self.assertEqual({"kube-system", "cni", "dev"} & set(matched), {"dev"})
            self.assertRegex(self.cluster.status_condition(name, "Ready", PLACEMENTS)["message"],
                             r"spares \d system namespaces that no pattern names exactly")
        self.cluster.create(namespace("new-cni", FAIL_OPEN))
        for where in ("kube-system", "cni", "new-cni"):
            proxy = self.try_create(workload("DaemonSet", "proxy", where, tolerations=[SICK]))
            self.assertNotIn("nodeSelector", proxy.body["spec"]["template"]["spec"])

        self.apply(placement("named", "kube-system", "cni", priority=-1, **pool))
        for where in ("kube-system", "cni"):
            placed = self.try_create(pod("x", namespace=where)).body
            self.assertEqual(placed["spec"]["nodeSelector"], {"pool": "a"})

    def test_applying_the_manifest_without_the_policy_gives_the_daemon_set_back(self):
        self.start_placing()
        self.apply(placement("p", "dev", tolerations={"default": [POOL]}, nodeSelector={
            "remove": ["old"], "default": {"disk": "ssd"}, "enforce": {"pool": "a"}}))
        own = {"nodeSelector": {"old": "yes", "pool": "b"}, "tolerations": [SICK]}
        adopted = {"nodeSelector": {"disk": "ssd"}, "tolerations": [POOL]}
        cases = [(f"{name}{len(flags)}", flags, first, last) for flags in ([], ["--server-side"])
                 for name, first, last in (("bare", {}, {}), ("own", own, own),
                                           ("adopted", {}, adopted))]

        def apply(name, flags, spec):
            manifest = workload("DaemonSet", name, "dev", **spec)
            self.plane.kubectl("apply", *flags, "-f", "-", stdin=json.dumps(manifest))
            return self.cluster.get(path_of(manifest))

        def placing(daemon_set):
            spec = daemon_set["spec"]["template"]["spec"]
            return {key: spec[key] for key in ("nodeSelector", "tolerations") if spec.get(key)}

        self.addCleanup(self.cluster.delete, "/apis/apps/v1/namespaces/dev/daemonsets")
        for name, flags, first, _ in cases:
            placed = apply(name, flags, first)
            self.assertEqual(placing(placed)["nodeSelector"], {"disk": "ssd", "pool": "a"})
            self.assertEqual(apply(name, flags, first)["metadata"]["generation"], 1, "no rollout")
        self.cluster.delete(f"{PLACEMENTS}/p")
        eventually(lambda: self.try_create(pod("x", namespace="dev")).body["spec"].get(
            "nodeSelector"), None)
        labelled = self.cluster.patch(path_of(placed), {"metadata": {"labels": {"a": "b"}}})
        self.assertEqual(labelled["metadata"]["generation"], 1)
        for name, flags, _, last in cases:
            with self.subTest(name):
                restored = apply(name, flags, last)
                self.assertEqual(placing(restored), last)
                self.assertEqual([key for key in restored["metadata"]["annotations"]
                                  if key.startswith("warden.")], [])

    def test_a_default_for_an_absent_node_replaces_the_300_seconds_of_kubernetes(self):
        self.start_placing()

        def absent(kind, seconds):
            return {"key": f"node.kubernetes.io/{kind}", "operator": "Exists",
                    "effect": "NoExecute", "tolerationSeconds": seconds}
        self.apply(placement("p", "dev", tolerations={
            "default": [absent("not-ready", 30), absent("unreachable", 900)]}))
        for own, not_ready in (([], 30), ([absent("not-ready", 60)], 60)):
            placed = self.try_create(pod("x", namespace="dev", tolerations=own)).body
            self.assertCountEqual(placed["spec"]["tolerations"],
                                  [absent("not-ready", not_ready), absent("unreachable", 900)])

    def test_with_the_operator_down_only_an_enforced_policy_stops_pods(self):
        replica = self.start_placing()
        self.apply(placement("p", ".*", "kube-system", "cni",
                             nodeSelector={"enforce": {"pool": "a"}}))
        self.cluster.add_node("n1", labels={"pool": "a"})
        self.deploy(workload("DaemonSet", "network", "dev"))
        deployment = self.cluster.get(DEPLOYMENT)
        own = pod("x", namespace=NAMESPACE, **deployment["spec"]["template"]["spec"])
        self.assertNotIn("pool", self.try_create(own).body["spec"]["nodeSelector"])
        running = self.cluster.create(pod("running", namespace="dev"))
        self.assertEqual(running["metadata"]["annotations"], {REVIEWED: "p"})

        replica.operator.kill()
        tenant = pod("x", namespace="dev")
        # The API server looks for a new CRD's objects every 30 s.
        eventually(lambda: self.try_create(tenant).status, 403, timeout=90)
        self.assertIn("PodPlacementPolicy p is enforced", self.refusal(tenant))
        self.refusal(workload("DaemonSet", "new", "dev"))
        forged = {**tenant, "metadata": {**tenant["metadata"], "annotations": {REVIEWED: "p"}}}
        self.assertEqual(self.try_create(forged).status, 500)
        for annotation in (None, "p"):
            with self.subTest(annotation), self.assertRaises(ApiError):
                self.cluster.patch(path_of(running), {
                    "metadata": {"annotations": {REVIEWED: annotation}},
                    "spec": {"tolerations": [*running["spec"]["tolerations"], SICK]}})
        for item in (own, pod("x", namespace="kube-system"), pod("x", namespace="cni")):
            self.assertEqual(self.try_create(item).status, 201)
        self.cluster.patch(path_of(running), {"metadata": {"labels": {"still": "works"}}})
        self.cluster.add_node("n2", labels={"pool": "a"})
        eventually(lambda: self.nodes_of("dev", "network"), ["n1", "n2"])

        for mode, status in (("Warn", 201), ("Enforce", 403)):
            self.cluster.patch(f"{PLACEMENTS}/p", {"spec": {"mode": mode}})
            eventually(lambda: self.try_create(tenant).status, status)
        self.cluster.delete(f"{PLACEMENTS}/p")
        eventually(lambda: self.try_create(tenant).status, 201)

    def test_a_namespace_that_the_cache_lacks_is_waited_for_and_never_guessed(self):
        proxy = self.start_proxy()
        replica = self.start_placing(via=proxy.url)
        self.apply(placement("p", match={"namespaceSelector": {"matchLabels": {"tier": "gold"}}},
                             nodeSelector={"enforce": {"pool": "gold"}}))
        for index in range(10):
            self.cluster.create(namespace(f"fresh-{index}", {"tier": "gold"}))
            placed = self.try_create(pod("x", namespace=f"fresh-{index}")).body
            self.assertEqual(placed["spec"]["nodeSelector"], {"pool": "gold"})

        proxy.black_hole(matching("WATCH", "/api/v1/namespaces"))
        self.cluster.create(namespace("unseen", {"tier": "gold"}))
        self.cluster.create(namespace("unseen-cni", FAIL_OPEN))
        self.assertIn("has not reviewed", self.refusal(pod("x", namespace="unseen")))
        self.assertIn("has not seen namespace unseen", replica.operator.output())
        self.assertEqual(self.try_create(pod("x", namespace="unseen-cni")).status, 201)
        proxy.clear_faults()
        self.assertEqual(self.try_create(pod("x", namespace="unseen")).status, 201)

        proxy.refuse(matching(), 503)
        proxy.cut()
        stays(lambda: self.try_create(pod("x", namespace="unseen")).body["spec"]["nodeSelector"],
              {"pool": "gold"}, what="the last known policies apply")

    def test_a_warn_policy_stops_no_pod_even_in_a_namespace_that_the_cache_lacks(self):
        proxy = self.start_proxy()
        self.start_placing(via=proxy.url)
        self.apply(placement("p", nodeSelector={"enforce": {"pool": "a"}}),
                   placement("trial", mode="Warn", namespaceAnnotations=True))
        proxy.black_hole(matching("WATCH", "/api/v1/namespaces"))
        self.cluster.create(namespace("unheard-of"))
        placed = self.try_create(pod("x", namespace="unheard-of"))
        self.assertEqual(placed.status, 201, placed.body)
        self.assertEqual(placed.body["spec"]["nodeSelector"], {"pool": "a"})
        self.cluster.create(namespace("unheard-of-cni", FAIL_OPEN))
        spared = self.try_create(pod("x", namespace="unheard-of-cni"))
        self.assertNotIn("nodeSelector", spared.body["spec"])

    def test_a_replica_is_not_ready_before_it_can_place_pods(self):
        self.start_placing()
        self.apply(placement("p", namespaceAnnotations=True))
        for path in (PLACEMENTS, "/api/v1/namespaces"):
            proxy = self.start_proxy()
            proxy.black_hole(lambda request, path=path: request.path == path)
            late = self.launch_replica(OWN_CERTIFICATE, via=proxy.url)
            eventually(lambda: late.probe("/healthz").status, 200)
            eventually(lambda: late.metrics().get('node_warden_watch_up{kind="Node"}'), 1)
            stays(lambda: late.probe("/readyz"), (503, "the caches have not synced yet\n"))
            proxy.clear_faults()
            eventually(lambda: late.probe("/readyz").status, 200)

    def test_status_warnings_invalid_policies_and_their_recording(self):
        recording = self.plane.new_path("recording")
        replica = self.start_placing(f"--record={recording}")
        self.apply(placement("wide", "dev|locked"),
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
        self.plane.kubectl("wait", "--for=condition=Stalled", "ppp/wide")
        self.assertEqual(self.cluster.status("wide", PLACEMENTS)["observedGeneration"], 2)
        self.assertEqual(self.cluster.status_condition("trial", "Stalled", PLACEMENTS), {})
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
        self.apply(placement("p", nodeSelector={"enforce": {"pool": "a"}}, match={
            "namespaceNamePatterns": ["cni", "dev"],
            "namespaceSelector": {"matchLabels": FAIL_OPEN}}))
        for where, status in (("cni", 1), ("dev", 0)):
            done = run_warden("plan", "--live", f"--kubeconfig={self.plane.kubeconfig}", "-f", "-",
                              "--exit-code", stdin=json.dumps(workload("Deployment", "w", where)))
            self.assertEqual((done.returncode, done.stderr), (status, ""))
            self.assertNotIn("not known", done.stdout)


if __name__ == "__main__":
    main()
