"""External repair by the medik8s protocol. The test plays the remediator, on stand-in CRDs."""

from harness import NODES, PODS, POLICIES, ClusterTest, Options, eventually, main, run_warden, stays
from harness.objects import escalating_policy
from harness.paths import RBAC
from harness.stand_ins import await_message, define, grant, step

GROUP = "remediation.example.com"
TEMPLATE = {"apiVersion": f"{GROUP}/v1", "kind": "FenceTemplate", "namespace": "default",
            "name": "power"}
SPEC = {"agent": "ipmi", "password": "not-for-recordings"}


class External(ClusterTest):
    options = Options(controllers=("clusterrole-aggregation-controller",))

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        # Plurals that no rule would guess.
        cls.templates = define(cls.cluster, GROUP, "v1", "FenceTemplate", "blueprints")
        cls.requests = define(cls.cluster, GROUP, "v1", "Fence", "fencings")
        cls.request = f"{cls.requests}/n1"
        cls.cluster.post(f"{RBAC}/clusterroles", {
            "metadata": {"name": "fence",
                         "labels": {"rbac.ext-remediation/aggregate-to-ext-remediation": "true"}},
            "rules": [{"apiGroups": [GROUP], "resources": ["blueprints"], "verbs": ["get"]},
                      {"apiGroups": [GROUP], "resources": ["fencings"],
                       "verbs": ["get", "list", "create", "delete"]}]})
        grant(cls.plane, "drain", "external")
        eventually(lambda: cls.cluster.get(f"{RBAC}/clusterroles/node-warden-external")["rules"])

    def setUp(self):
        self.cluster.add_node("n1", sick=True)
        self.cluster.post(self.templates, {
            "apiVersion": f"{GROUP}/v1", "kind": "FenceTemplate", "metadata": {"name": "power"},
            "spec": {"template": {"spec": SPEC}}})

    def hold_request(self, finalizers=("example.com/fencing",)):
        self.cluster.patch(self.request, {"metadata": {"finalizers": finalizers}})

    def await_request(self, **steps):
        self.cluster.create(escalating_policy("p", external={"templateRef": TEMPLATE}, **steps))
        self.recording = self.plane.new_path("external.ndjson")
        operator = self.start_elected(f"--record={self.recording}")
        eventually(lambda: step(self.cluster, "n1"), "Requested")
        return operator

    def test_it_drains_requests_and_keeps_the_taint_until_the_request_is_gone(self):
        self.cluster.add_pod("web", "n1")
        operator = self.await_request(drain={})
        request = self.cluster.get(self.request)
        owner = request["metadata"]["ownerReferences"][0]
        self.assertEqual(request["spec"], SPEC)
        uid = self.cluster.get(f"{POLICIES}/p")["metadata"]["uid"]
        self.assertEqual((owner["kind"], owner["uid"]), ("NodeRemediationPolicy", uid))
        self.assertFalse(self.cluster.exists(f"{PODS}/web"))
        eventually(lambda: len(self.cluster.events("RepairRequested")), 2)

        self.hold_request()
        self.cluster.heal("n1")
        eventually(lambda: "deletionTimestamp" in self.cluster.get(self.request)["metadata"])
        stays(self.cluster.tainted, ["n1"])
        self.hold_request(None)
        eventually(lambda: (self.cluster.tainted(), step(self.cluster, "n1")), ([], ""))

        operator.stop()
        self.assertNotIn(SPEC["password"], self.recording.read_text() + operator.output())
        self.assert_replays(self.recording)

    def test_it_never_adopts_anothers(self):
        theirs = self.cluster.post(self.requests, {"apiVersion": f"{GROUP}/v1", "kind": "Fence",
                                                   "metadata": {"name": "n1"}})
        self.cluster.create(escalating_policy("p", external={"templateRef": TEMPLATE}))
        self.start_elected()
        await_message(self.cluster, "n1", "was not made by this policy")
        self.cluster.heal("n1")
        eventually(self.cluster.tainted, [])
        self.assertEqual(self.cluster.get(self.request), theirs)

    def test_a_missing_template_or_kind_says_what_to_do(self):
        self.cluster.create(
            escalating_policy("p", external={"templateRef": {**TEMPLATE, "name": "typo"}}))
        self.start_elected()
        await_message(self.cluster, "n1", "FenceTemplate default/typo does not exist. Create it")
        absent = {"templateRef": {"apiVersion": "absent.example.com/v1"}}
        self.cluster.patch(f"{POLICIES}/p", {"spec": {"remediations": {"external": absent}}})
        await_message(self.cluster, "n1", "Install the remediator")
        eventually(lambda: len(self.cluster.events("RepairBlocked", "n1")), 2)
        self.assertEqual(self.cluster.tainted(), ["n1"])

    def test_the_request_of_a_node_recreated_meanwhile_is_withdrawn(self):
        self.await_request().stop()
        self.cluster.delete(f"{NODES}/n1")
        self.cluster.add_node("n1")
        self.start_elected()
        self.cluster.await_gone(self.request)

    def test_deleting_the_policy_withdraws_the_request_first(self):
        self.await_request()
        self.cluster.delete(f"{POLICIES}/p")
        self.cluster.await_gone(f"{POLICIES}/p")
        self.assertEqual((self.cluster.exists(self.request), self.cluster.tainted()), (False, []))

    def test_cleanup_can_abandon_a_request_that_will_not_go(self):
        self.await_request().stop()
        self.hold_request()
        preview = run_warden("cleanup", f"--kubeconfig={self.plane.kubeconfig}")
        self.assertIn("undo the repair of node n1", preview.stdout)
        done = run_warden("cleanup", "--yes", "--abandon", f"--kubeconfig={self.plane.kubeconfig}")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn("Fence default/n1 is still being deleted", done.stdout + done.stderr)
        self.assertEqual((self.cluster.tainted(), self.cluster.finalizers("p")), ([], []))

    def clean_up_without_the_finalizer(self):
        self.cluster.patch(f"{POLICIES}/p", {"metadata": {"finalizers": None}})
        done = run_warden("cleanup", "--yes", f"--kubeconfig={self.plane.kubeconfig}")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual((self.cluster.exists(self.request), self.cluster.tainted()), (False, []))

    def test_cleanup_sees_a_repair_through_whose_policy_has_lost_its_finalizer(self):
        self.await_request(drain={}).stop()
        self.clean_up_without_the_finalizer()

    def test_cleanup_does_so_even_if_the_node_is_gone(self):
        self.await_request().stop()
        self.cluster.delete(f"{NODES}/n1")
        self.clean_up_without_the_finalizer()


if __name__ == "__main__":
    main()
