"""The shipped manifests on a real API server, and the way on and off a cluster."""

import json
import subprocess

from harness import (BUDGETS, DEPLOY, KEY, MERGE_PATCH, NAMESPACE, NODES, NODE_CONTROLLERS,
                     OPERATOR_USER, PODS, POLICIES, REPOSITORY, ApiError, ClusterTest, Options,
                     budget, eventually, main, node, path_of, policy, program, stays)
from harness.paths import CRDS, DEPLOYMENT, LEASE_NAME, VALIDATING
from harness.placement import write_overlay
from harness.process import child_environment

RECORD = "warden.scality.com/record"


class ManifestTest(ClusterTest):
    options = Options(controllers=(*NODE_CONTROLLERS, "namespace-controller"))

    def run_as_admin(self, *command, **variables):
        env = {"KUBECONFIG": str(self.plane.kubeconfig), "KUBECTL": program("kubectl"),
               "KUBECACHEDIR": str(self.plane.folder / "kubectl"), "MAKEFLAGS": "", **variables}
        return subprocess.run(command, env=child_environment(env), capture_output=True, text=True,
                              timeout=300, check=False)

    def make(self, *arguments):
        return self.run_as_admin("make", "-C", REPOSITORY, *arguments)

    def assert_succeeds(self, done):
        self.assertEqual(done.returncode, 0, done.stderr)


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
        self.start_operator()
        self.cluster.await_gone(f"{PODS}/tenant")
        stays(evicted, False)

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
        kubelet.sicken("n1")
        self.cluster.annotate("n1", RECORD, None)


class Components(ManifestTest):
    def render(self, components):
        done = self.run_as_admin(DEPLOY / "manage.sh", "render", COMPONENTS=components)
        self.assert_succeeds(done)
        listing = self.plane.kubectl("annotate", "--local", "-f", "-", "-o", "jsonpath={@}{'\\n'}",
                                     "rendered=yes", stdin=done.stdout).stdout
        return {(each["kind"], each["metadata"]["name"]): each
                for each in map(json.loads, listing.splitlines())}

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
        done = self.run_as_admin(program("kubectl"), "kustomize", overlay)
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("list-placement-before-cert-manager", done.stderr)

    def test_an_unknown_one_is_named(self):
        done = self.make("deploy", "COMPONENTS=prometheos")
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("no component 'prometheos'", done.stderr)


class Removal(ManifestTest):
    def test_deploy_then_undeploy_strands_nothing(self):
        self.addCleanup(self.plane.install)
        self.cluster.add_nodes(4, sick=True)
        self.cluster.create(budget("b", 1))
        self.cluster.create(policy("p"))
        operator = self.start_operator()
        eventually(self.cluster.tainted, ["n0"])
        operator.kill()

        deployed = self.make("deploy", "IMG=localhost:5000/team/node-warden:v1",
                             "COMPONENTS=placement drain")
        self.assert_succeeds(deployed)
        self.assertNotIn("PodSecurity", deployed.stderr)
        container = self.cluster.get(DEPLOYMENT)["spec"]["template"]["spec"]["containers"][0]
        self.assertEqual(container["image"], "localhost:5000/team/node-warden:v1")
        self.assertTrue(self.cluster.exists(f"{VALIDATING}/node-warden"))

        without_operator = self.make("undeploy", "TIMEOUT=1s")
        self.assertNotEqual(without_operator.returncode, 0)
        self.assertIn("node-warden cleanup", without_operator.stderr)
        self.assertTrue(self.cluster.exists(DEPLOYMENT))
        self.assertEqual(len(self.cluster.items(BUDGETS)), 1, "budgets must outlive policies")

        self.start_operator()
        self.assert_succeeds(self.make("undeploy"))
        self.assertEqual(self.cluster.tainted(KEY), [])
        self.assertEqual(self.cluster.items(CRDS), [])
        left = self.plane.kubectl(
            "get", "-o", "name", "mutatingwebhookconfigurations,validatingwebhookconfigurations,"
            "clusterroles,clusterrolebindings").stdout.split()
        self.assertEqual([name for name in left if "node-warden" in name], [],
                         "not even of the components, which undeploy was not told of")
        self.assertFalse(self.cluster.exists(f"/api/v1/namespaces/{NAMESPACE}"))

        self.assert_succeeds(self.make("install"))
        self.assertTrue(self.cluster.items(CRDS))
        self.assert_succeeds(self.make("uninstall"))
        self.assertEqual(self.cluster.items(CRDS), [])


if __name__ == "__main__":
    main()
