"""The shipped manifests on a real API server, and the way on and off a cluster."""

import json

from harness import (BUDGETS, DEPLOY, KEY, MERGE_PATCH, NAMESPACE, NODES, NODE_CONTROLLERS,
                     OPERATOR_USER, PODS, POLICIES, REPOSITORY, ApiError, ClusterTest, Options,
                     budget, eventually, main, node, node_warden, path_of, pod, policy, stays,
                     timestamp)
from harness.configs import config
from harness.deploying import rendered, run_as_admin, write_overlay
from harness.objects import maintenance, workload
from harness.paths import CRDS, DEPLOYMENT, GROUP_VERSION, LEASE_NAME, SECRETS, VALIDATING

RECORD = "warden.scality.com/record"


class ManifestTest(ClusterTest):
    options = Options(controllers=(*NODE_CONTROLLERS, "namespace-controller"), scheduler=True)

    def make(self, *arguments, **settings):
        return run_as_admin(self.plane, "make", "-C", REPOSITORY, *arguments,
                            NODE_WARDEN=node_warden(), **settings)


class Base(ManifestTest):
    def pod_spec(self):
        return self.cluster.get(DEPLOYMENT)["spec"]["template"]["spec"]

    def add_operator_pod(self, node_name, spec):
        """Returns a probe of whether it is being evicted."""
        path = path_of(self.cluster.add_pod("operator", node_name, namespace=NAMESPACE, **spec))
        self.addCleanup(self.cluster.delete, f"{path}?gracePeriodSeconds=0")
        return lambda: "deletionTimestamp" in self.cluster.get(path)["metadata"]

    def operator_may(self, verb, resource, group="", namespace="", name=""):
        attributes = {"verb": verb, "resource": resource, "group": group, "namespace": namespace,
                      "name": name}
        review = {"spec": {"user": OPERATOR_USER, "resourceAttributes": attributes}}
        answer = self.cluster.post("/apis/authorization.k8s.io/v1/subjectaccessreviews", review)
        return answer["status"]["allowed"]

    def test_the_samples_are_accepted_and_valid(self):
        self.plane.kubectl("apply", "-f", DEPLOY / "samples")
        self.start_operator()
        names = [each["metadata"]["name"] for each in self.cluster.items(POLICIES)]
        self.assertIn("kernel-deadlock", names)
        for name in names:
            reason = eventually(lambda name=name: self.cluster.reason(name))
            self.assertNotEqual(reason, "InvalidSpec", name)

    def test_the_namespace_admits_the_operators_pod_and_no_laxer_one(self):
        self.add_operator_pod("n1", self.pod_spec())
        with self.assertRaisesRegex(ApiError, 'violates PodSecurity "restricted'):
            self.cluster.add_pod("lax", "n1", namespace=NAMESPACE)

    def test_the_operator_does_not_evict_itself(self):
        self.cluster.add_node("n1", sick=True)
        evicted = self.add_operator_pod("n1", self.pod_spec())
        self.cluster.add_pod("tenant", "n1")
        self.cluster.create(policy("p", effect="NoExecute"))
        self.start_elected()
        self.cluster.await_gone(f"{PODS}/tenant")
        stays(evicted, False)

    def test_replicas_avoid_a_node_that_a_policy_has_emptied_unless_no_other_is_left(self):
        template = self.cluster.get(DEPLOYMENT)["spec"]["template"]
        # The scheduler spreads the pods of one owner.
        replicas = workload("ReplicaSet", "replicas", NAMESPACE)
        replicas["spec"] = {"selector": {"matchLabels": template["metadata"]["labels"]},
                            "template": template}
        uid = self.cluster.create(replicas)["metadata"]["uid"]
        self.addCleanup(self.cluster.delete, path_of(replicas))

        def schedule(name):
            item = pod(name, namespace=NAMESPACE, labels=template["metadata"]["labels"],
                       **template["spec"])
            item["metadata"]["ownerReferences"] = [{
                "apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "replicas", "uid": uid,
                "controller": True}]
            path = path_of(self.cluster.create(item))
            self.addCleanup(self.cluster.delete, f"{path}?gracePeriodSeconds=0")
            return eventually(lambda: self.cluster.get(path)["spec"].get("nodeName"))

        busy = [{"name": "main", "image": "stand-in",
                 "resources": {"requests": {"cpu": "7", "memory": "28Gi"}}}]
        for name in ("sick", "well-a", "well-b"):
            self.cluster.add_node(name, labels={"topology.kubernetes.io/zone": name})
            if name != "sick":
                self.cluster.add_pod(name, name, containers=busy, tolerations=[
                    {"operator": "Exists"}])
        self.cluster.create(policy("p", effect="NoExecute", guard={"maxAffectedPercent": 100}))
        self.start_elected()
        self.cluster.make_sick("sick")
        eventually(self.cluster.tainted, ["sick"])
        self.assertEqual({schedule("first"), schedule("second")}, {"well-a", "well-b"})
        self.assertNotEqual(schedule("surge"), "sick")

        self.cluster.make_sick("well-a", "well-b")
        eventually(self.cluster.tainted, ["sick", "well-a", "well-b"])
        schedule("last-resort")

    def test_the_operator_still_leaves_a_dead_node(self):
        spec = self.pod_spec()
        for toleration in spec["tolerations"]:
            if "tolerationSeconds" in toleration:
                toleration["tolerationSeconds"] = 1
        self.cluster.add_nodes(3)
        evicted = self.add_operator_pod("n0", spec)
        self.cluster.set_condition("n0", "Ready", "Unknown")
        eventually(evicted, timeout=60)

    def test_rights_end_at_the_operators_own_objects(self):
        for verb, resource, group, namespace, name in [
            ("get", "secrets", "", NAMESPACE, "node-warden-webhook-cert"),
            ("update", "leases", "coordination.k8s.io", NAMESPACE, LEASE_NAME),
            ("patch", "validatingwebhookconfigurations", "admissionregistration.k8s.io", "",
             "node-warden"),
        ]:
            with self.subTest(resource):
                self.assertTrue(self.operator_may(verb, resource, group, namespace, name))
                self.assertFalse(self.operator_may(verb, resource, group, namespace, "another"))
        self.assertFalse(self.operator_may("list", "secrets", namespace=NAMESPACE))
        self.assertFalse(self.operator_may("create", "secrets", namespace="default"))
        self.assertFalse(self.operator_may("delete", "nodes"))

    def test_a_kubelet_cannot_touch_our_annotations(self):
        kubelet = self.plane.kubelet("n1")

        def annotate(path, annotations):
            patch = {"metadata": {"annotations": annotations}}
            return kubelet.request("PATCH", f"{path}?dryRun=All", patch, MERGE_PATCH).status

        def register(**fields):
            return kubelet.request("POST", f"{NODES}?dryRun=All", node("n1", **fields)).status

        eventually(lambda: register(annotations={RECORD: "forged"}), 403)
        self.assertEqual(register(), 201)
        self.cluster.add_node("n1", annotations={RECORD: "true"})
        for path in (f"{NODES}/n1", f"{NODES}/n1/status"):
            for change in ({RECORD: "forged"}, {RECORD: None}, None, {f"{RECORD}-2": "forged"}):
                with self.subTest(path=path, change=change):
                    self.assertEqual(annotate(path, change), 403)
            self.assertEqual(annotate(path, {"example.com/its-own": "fine"}), 200)
        kubelet.make_sick("n1")
        self.cluster.annotate("n1", RECORD, None)


class Components(ManifestTest):
    def render(self, components):
        done = run_as_admin(self.plane, DEPLOY / "manage.sh", "render", COMPONENTS=components)
        return rendered(self.plane, done.stdout)

    def test_they_render_together_and_cert_manager_takes_over_the_certificate(self):
        objects = self.render("cert-manager network-policy prometheus")
        self.assertLessEqual({"ServiceMonitor", "PrometheusRule"}, {kind for kind, _ in objects})
        self.assertNotIn("node-warden-certificate", {name for _, name in objects})

        pod = objects["Deployment", "node-warden"]["spec"]["template"]["spec"]
        arguments = " ".join(pod["containers"][0]["args"])
        self.assertNotIn("--webhook-cert-secret", arguments)
        mount = pod["containers"][0]["volumeMounts"][0]["mountPath"]
        self.assertIn(f"--webhook-cert-path={mount}", arguments)
        self.assertEqual(pod["volumes"][0]["secret"]["secretName"],
                         objects["Certificate", "node-warden-webhook"]["spec"]["secretName"])
        annotations = objects["ValidatingWebhookConfiguration", "node-warden"]["metadata"]
        self.assertEqual(annotations["annotations"]["cert-manager.io/inject-ca-from"],
                         f"{NAMESPACE}/node-warden-webhook")
        self.cluster.create(objects["NetworkPolicy", "node-warden"])

    def test_every_name_follows_an_overlays_namespace(self):
        overlay = write_overlay(self.plane, "placement", "cert-manager", "prometheus", "drain",
                                "external", "replace", "network-policy", namespace="platform")
        text = self.plane.kubectl("kustomize", overlay).stdout
        self.assertNotIn(NAMESPACE, text)
        objects = rendered(self.plane, text)
        certificate = objects["Certificate", "node-warden-webhook"]["spec"]
        self.assertEqual(certificate["dnsNames"], ["node-warden-webhook.platform.svc"])
        self.assertIn("inject-ca-from: platform/node-warden-webhook", text)
        self.assertEqual(
            objects["ServiceMonitor", "node-warden"]["spec"]["endpoints"][0]["tlsConfig"],
            {"serverName": certificate["dnsNames"][0],
             "ca": {"secret": {"name": certificate["secretName"], "key": "ca.crt"}}})

    def test_cert_manager_takes_over_the_pod_hooks_too_in_whichever_order_they_are_named(self):
        for components in ("placement cert-manager", "cert-manager placement"):
            objects = self.render(components)
            for kind in ("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"):
                metadata = objects[kind, "node-warden-placement"]["metadata"]
                self.assertIn("cert-manager.io/inject-ca-from", metadata["annotations"])
            roles = [each for (kind, _), each in objects.items() if kind == "ClusterRole"]
            self.assertNotIn("webhookconfigurations", json.dumps(roles))

    def test_an_overlay_that_would_leave_the_pod_hooks_without_a_ca_is_refused(self):
        overlay = write_overlay(self.plane, "cert-manager", "placement")
        done = self.plane.kubectl("kustomize", overlay, check=False)
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("list-placement-before-cert-manager", done.stderr)

    def test_an_unknown_one_is_named(self):
        done = self.make("deploy", "COMPONENTS=prometheos", check=False)
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("no component 'prometheos'", done.stderr)


class Removal(ManifestTest):
    def setUp(self):
        self.addCleanup(self.plane.install)
        self.cluster.add_nodes(4, sick=True)
        self.cluster.create(budget("b", 1))
        self.cluster.create(policy("p"))
        self.cluster.create(config("gpu", "n3", labels={"gpu": "yes"}))
        self.operator = self.start_elected()
        eventually(self.marks, (["n0"], ["n3"]))
        eventually(lambda: self.cluster.status("p").get("remediatedCount"), 1)

    def marks(self):
        labelled = self.cluster.items(f"{NODES}?labelSelector=gpu")
        return self.cluster.tainted(KEY), [each["metadata"]["name"] for each in labelled]

    def installed(self):
        names = self.plane.kubectl(
            "get", "-A", "-o", "name", "deployments,services,serviceaccounts,priorityclasses,"
            "mutatingwebhookconfigurations,validatingwebhookconfigurations,roles,rolebindings,"
            "validatingadmissionpolicies,clusterroles,clusterrolebindings").stdout.split()
        return [name for name in names if "node-warden" in name]

    def assert_uninstalled(self):
        self.assertEqual((self.marks(), self.cluster.items(CRDS), self.installed()),
                         (([], []), [], []))
        self.assertEqual(self.cluster.get(f"/api/v1/namespaces/{NAMESPACE}")["status"]["phase"],
                         "Active")

    def test_undeploy_removes_the_operator_alone_and_uninstall_then_does_its_work(self):
        self.assertEqual(self.operator.stop(), 0)
        self.cluster.post(SECRETS, {"metadata": {"name": "pull"}})
        deployed = self.make("deploy", "IMG=localhost:5000/team/node-warden:v1",
                             "COMPONENTS=placement drain")
        self.assertNotIn("PodSecurity", deployed.stderr)
        container = self.cluster.get(DEPLOYMENT)["spec"]["template"]["spec"]["containers"][0]
        self.assertEqual(container["image"], "localhost:5000/team/node-warden:v1")
        self.assertTrue(self.cluster.exists(f"{VALIDATING}/node-warden"))

        self.make("undeploy")
        self.assertEqual(self.installed(), [], "not even the components that it was not told of")
        self.assertEqual(self.marks(), (["n0"], ["n3"]))
        self.assertEqual([len(self.cluster.items(each)) for each in (POLICIES, BUDGETS)], [1, 1])
        self.assertTrue(self.cluster.exists(f"{SECRETS}/pull"))

        self.make("uninstall", typed="yes\n")
        self.assert_uninstalled()

    def test_uninstall_says_what_goes_and_needs_a_yes_and_the_operator(self):
        self.cluster.create(maintenance("disk", nodeNames=["n2"], paused=True))
        self.cluster.create_all({
            "apiVersion": GROUP_VERSION, "kind": "NodeRepair", "metadata": {"name": name},
            "spec": {"nodeName": "gone"},
            "status": {"outcome": "Recovered", "evictedCount": 0, "endTime": timestamp()}}
            for name in ("first", "second"))
        for typed in ("", "y\n"):
            asked = self.make("uninstall", typed=typed, check=False)
            self.assertNotEqual(asked.returncode, 0)
        for line in ("context 'test'", "NodeRemediationBudget/b", "NodeConfig/gpu: the labels",
                     "NodeMaintenance/disk: it is called off", "2 NodeRepair(s): the history",
                     f"NodeRemediationPolicy/p: its taint {KEY}:NoSchedule comes off 1 node"):
            self.assertIn(line, asked.stdout)
        self.assertEqual(self.marks(), (["n0"], ["n3"]))

        self.assertEqual(self.operator.stop(), 0)
        without_operator = self.make("uninstall", "TIMEOUT=1s", typed="yes\n", check=False)
        self.assertNotEqual(without_operator.returncode, 0)
        self.assertIn("node-warden cleanup", without_operator.stderr)
        self.assertTrue(self.cluster.exists(DEPLOYMENT))
        self.assertEqual(len(self.cluster.items(BUDGETS)), 1, "budgets must outlive policies")

        self.start_elected()
        self.make("uninstall", typed="yes\n")
        self.assert_uninstalled()


if __name__ == "__main__":
    main()
