"""External repair by the medik8s protocol. The test plays the remediator, on stand-in CRDs or on
those of Self Node Remediation."""

from harness import NODES, PODS, POLICIES, ClusterTest, Options, eventually, main, stays, timestamp
from harness.objects import escalating_policy, micro_timestamp, namespace
from harness.paths import RBAC
from harness.repairs import await_message, step
from harness.stand_ins import UPSTREAM, apply_upstream, define

if UPSTREAM:
    API, KIND = "self-node-remediation.medik8s.io/v1alpha1", "SelfNodeRemediation"
    PLURALS = ("selfnoderemediationtemplates", "selfnoderemediations")
    SPEC = {"remediationStrategy": "OutOfServiceTaint"}
else:
    API, KIND = "remediation.example.com/v1", "Fence"
    PLURALS = ("blueprints", "fencings")  # No rule would guess them.
    SPEC = {"password": "not-for-recordings"}
TEMPLATE = {"apiVersion": API, "kind": f"{KIND}Template", "namespace": "default", "name": "power"}
MEDIK8S = "remediation.medik8s.io"
LEASES = "/apis/coordination.k8s.io/v1/namespaces/medik8s-leases/leases"


class External(ClusterTest):
    options = Options(controllers=("clusterrole-aggregation-controller",))
    rights = ["drain", "external"]
    templates, requests = (f"/apis/{API}/namespaces/default/{plural}" for plural in PLURALS)
    request = f"{requests}/n1"

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        if UPSTREAM:
            apply_upstream(cls.plane, UPSTREAM / "medik8s")
        else:
            cls.define_remediator()
        eventually(lambda: cls.cluster.get(f"{RBAC}/clusterroles/node-warden-external")["rules"])

    @classmethod
    def define_remediator(cls):
        group, version = API.split("/")
        define(cls.cluster, group, version, f"{KIND}Template", PLURALS[0])
        define(cls.cluster, group, version, KIND, PLURALS[1])
        cls.cluster.post(f"{RBAC}/clusterroles", {
            "metadata": {"name": "fence",
                         "labels": {"rbac.ext-remediation/aggregate-to-ext-remediation": "true"}},
            "rules": [{"apiGroups": [group], "resources": [PLURALS[0]], "verbs": ["get"]},
                      {"apiGroups": [group], "resources": [PLURALS[1]],
                       "verbs": ["get", "list", "create", "patch", "delete"]}]})

    def setUp(self):
        self.cluster.add_node("n1", sick=True)
        self.cluster.delete(LEASES)
        self.cluster.post(self.templates, {
            "apiVersion": API, "kind": f"{KIND}Template",
            "metadata": {"name": "power",
                         "annotations": {f"{MEDIK8S}/multiple-templates-support": "true"}},
            "spec": {"template": {"spec": SPEC}}})

    def report(self, **statuses):
        self.cluster.patch(f"{self.request}/status", {"status": {"conditions": [
            {"type": type_, "status": str(status), "reason": "Test", "message": "",
             "lastTransitionTime": timestamp()} for type_, status in statuses.items()]}})

    def is_deleted(self):
        return "deletionTimestamp" in self.cluster.get(self.request)["metadata"]

    def hold_request(self, finalizers=("example.com/fencing",)):
        self.cluster.patch(self.request, {"metadata": {"finalizers": finalizers}})

    def await_request(self, **steps):
        self.cluster.create(
            escalating_policy("p", external={"templateRef": TEMPLATE}, verify="0s", **steps))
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
        eventually(self.is_deleted)
        stays(self.cluster.tainted, ["n1"])
        self.hold_request(None)
        eventually(lambda: (self.cluster.tainted(), step(self.cluster, "n1")), ([], ""))

        operator.stop()
        self.assertNotIn(next(iter(SPEC.values())), self.recording.read_text() + operator.output())
        self.assert_replays(self.recording)

    def test_a_failure_stops_the_remediator_and_ends_the_step(self):
        operator = self.await_request()
        self.hold_request()
        self.report(Processing=False, Succeeded=False)
        operator.kill()  # A new one looks at once.
        self.start_successor()
        eventually(self.is_deleted)
        annotations = self.cluster.get(self.request)["metadata"]["annotations"]
        self.assertRegex(annotations[f"{MEDIK8S}/nhc-timed-out"], r"^\d{4}-.*Z$")
        self.hold_request(None)
        eventually(lambda: step(self.cluster, "n1"), "Failed")
        self.assertEqual(self.cluster.events("RepairWithdrawn"), [])

    def test_a_remediator_that_deletes_the_node_finishes_and_its_finalizer_holds_nothing_up(self):
        operator = self.await_request()
        self.hold_request()
        self.report(PermanentNodeDeletionExpected=True, Processing=True)
        self.cluster.delete(f"{NODES}/n1")
        await_message(self.cluster, "n1", "has deleted the node")
        self.assertFalse(self.is_deleted())
        self.report(PermanentNodeDeletionExpected=True, Succeeded=True)
        operator.kill()
        self.start_successor()
        eventually(self.is_deleted)

        self.cluster.add_node("n1", sick=True)
        eventually(lambda: step(self.cluster, "n1"), "Requested")
        self.assertEqual([each["metadata"]["annotations"][f"{MEDIK8S}/node-name"]
                          for each in self.cluster.items(self.requests)], ["n1", "n1"])
        self.cluster.delete(f"{POLICIES}/p")
        self.cluster.await_gone(f"{POLICIES}/p")
        self.assertEqual(len(self.cluster.items(self.requests)), 1)

    def test_it_takes_turns_by_the_nodes_lease_and_may_write_no_other(self):
        self.cluster.create(namespace("medik8s-leases"))
        lease = f"{LEASES}/node-n1"
        self.cluster.post(LEASES, {"metadata": {"name": "node-n1"}, "spec": {
            "holderIdentity": "node-maintenance", "leaseDurationSeconds": 3600,
            "renewTime": micro_timestamp(60)}})
        self.cluster.create(escalating_policy("p", external={"templateRef": TEMPLATE}))
        operator = self.start_elected()
        await_message(self.cluster, "n1", '"node-maintenance" holds')
        self.assertFalse(self.cluster.exists(self.request))

        self.cluster.patch(lease, {"spec": {"leaseDurationSeconds": 1}})
        operator.kill()
        self.start_successor()
        eventually(lambda: step(self.cluster, "n1"), "Requested")
        spec = self.cluster.get(lease)["spec"]
        self.assertEqual((spec["holderIdentity"], spec["leaseTransitions"]), ("node-warden", 1))
        self.cluster.heal("n1")
        self.cluster.await_gone(lease)

        ours = self.plane.client(token=self.plane.token())
        elsewhere = LEASES.replace("medik8s-leases", "kube-system") + "?dryRun=All"
        eventually(lambda: ours.request("POST", elsewhere, {"metadata": {"name": "a"}}).status, 403)

    def test_it_never_adopts_or_doubles_anothers(self):
        theirs = self.cluster.post(self.requests, {"apiVersion": API, "kind": KIND, "metadata": {
            "generateName": "n1-", "annotations": {f"{MEDIK8S}/node-name": "n1"}}})
        self.cluster.create(escalating_policy("p", external={"templateRef": TEMPLATE}))
        self.start_elected()
        await_message(self.cluster, "n1", "was not made by this policy")
        self.cluster.heal("n1")
        eventually(self.cluster.tainted, [])
        self.assertEqual(self.cluster.items(self.requests), [theirs])

    def test_a_missing_template_or_kind_says_what_to_do(self):
        self.cluster.create(
            escalating_policy("p", external={"templateRef": {**TEMPLATE, "name": "typo"}}))
        self.start_elected()
        await_message(self.cluster, "n1", f"{KIND}Template default/typo does not exist. Create it")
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
        self.assertIn("undo the repair of node n1", self.warden("cleanup"))
        done = self.run_command("cleanup", "--yes", "--abandon")
        self.assertIn(f"{KIND} default/n1 is still being deleted", done.stdout + done.stderr)
        self.assertEqual((self.cluster.tainted(), self.cluster.finalizers("p")), ([], []))

    def clean_up_without_the_finalizer(self):
        self.cluster.patch(f"{POLICIES}/p", {"metadata": {"finalizers": None}})
        self.warden("cleanup", "--yes")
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
