"""`node-warden cleanup`: undoing the operator's work when it is gone."""

from harness import (FINALIZER, KEY, NAMESPACE, NODES, OURS, POLICIES, THEIRS, ClusterTest,
                     eventually, main, matching, policy, run_warden)
from harness.paths import DEPLOYMENT, LEASES, LEASE_NAME, VALIDATING, crd_of


class Cleanup(ClusterTest):
    def leave_behind(self, finalizers=(FINALIZER, "example.com/theirs")):
        """The cluster as it is when the operator was removed before its policy."""
        self.cluster.add_node("n0", sick=True, taints=[THEIRS, OURS])
        self.cluster.add_node("n1", sick=True)
        stored = policy("p")
        stored["metadata"]["finalizers"] = list(finalizers)
        self.cluster.create(stored)

    def cleanup(self, *flags, status=0, via=None, token=None):
        kubeconfig = self.plane.kubeconfig_for(token or self.plane.admin_token, via)
        done = run_warden("cleanup", "--kubeconfig", kubeconfig, *flags)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def add_hook(self, name, owner="node-warden", service="node-warden-webhook"):
        """The webhook fails closed on every update of a policy."""
        self.cluster.post(VALIDATING, {
            "metadata": {"name": name, "labels": {"app.kubernetes.io/name": owner}},
            "webhooks": [{
                "name": "test.example.com", "sideEffects": "None",
                "admissionReviewVersions": ["v1"],
                "clientConfig": {"service": {"namespace": NAMESPACE, "name": service}},
                "rules": [{"operations": ["UPDATE"], "apiGroups": ["warden.scality.com"],
                           "apiVersions": ["*"], "resources": ["noderemediationpolicies"]}]}]})
        self.addCleanup(self.cluster.request, "DELETE", f"{VALIDATING}/{name}")

    def hooks(self):
        return [hook["metadata"]["name"] for hook in self.cluster.items(VALIDATING)]

    def test_it_previews_and_then_does_just_that(self):
        self.leave_behind()
        steps = [f"remove taint {KEY} on node n0, for NodeRemediationPolicy/p",
                 "remove the finalizer of NodeRemediationPolicy/p"]
        proxy = self.start_proxy()
        preview = self.cleanup(via=proxy.url).stdout.splitlines()
        self.assertEqual(preview[:-1], [f"To do: {step}" for step in steps])
        self.assertIn("--yes", preview[-1])
        self.assertEqual({request.method for request in proxy.requests()}, {"GET"})

        report = self.cleanup("--yes").stdout.splitlines()
        self.assertEqual(report[:-1], [f"Done: {step}" for step in steps])
        self.assertEqual(self.cluster.taints("n0"), [THEIRS])
        self.assertEqual(self.cluster.taints("n1"), [])
        self.assertEqual(self.cluster.finalizers("p"), ["example.com/theirs"])
        self.assertEqual(self.cleanup("--yes").stdout, "Nothing to clean up.\n")

    def test_a_policy_that_a_simulation_cannot_undo_is_not_taken_for_clean(self):
        stored = policy("p", remediations={"taint": OURS, "replace": {}})
        stored["metadata"]["finalizers"] = [FINALIZER]
        self.cluster.create(stored)
        self.cluster.create(policy("same-key", remediations={"taint": OURS, "replace": {}}))
        self.assertIn("finalizer of NodeRemediationPolicy/p", self.cleanup().stdout)
        self.cleanup("--yes")
        self.assertEqual(self.cluster.finalizers("p"), [])

    def test_it_frees_a_crd_that_is_stuck_behind_a_webhook_that_is_gone(self):
        self.leave_behind([FINALIZER])
        self.add_hook("orphan", service="gone")
        self.cluster.delete(crd_of(POLICIES))
        self.addCleanup(self.plane.install)
        eventually(lambda: "deletionTimestamp" in self.cluster.get(f"{POLICIES}/p")["metadata"])

        self.assertIn("delete validatingwebhookconfigurations/orphan", self.cleanup().stdout)
        self.assertEqual(self.hooks(), ["orphan"])
        self.cleanup("--yes")
        self.assertEqual((self.hooks(), self.cluster.tainted()), ([], []))
        self.cluster.await_gone(crd_of(POLICIES))
        self.assertEqual(self.cleanup("--yes").stdout, "Nothing to clean up.\n")

    def test_a_webhook_stays_if_it_is_anothers_or_may_yet_be_answered(self):
        self.add_hook("ours")
        self.add_hook("theirs", owner="other", service="gone")
        self.cleanup("--yes")
        self.assertEqual(self.hooks(), ["ours", "theirs"])

        self.cluster.delete(DEPLOYMENT)
        self.addCleanup(self.plane.install)
        self.cleanup("--yes")
        self.assertEqual(self.hooks(), ["theirs"])

    def test_it_refuses_while_an_operator_leads(self):
        self.cluster.add_node("n0", sick=True)
        self.cluster.create(policy("p"))
        self.start_elected()
        eventually(self.cluster.tainted, ["n0"])
        for token in (self.plane.admin_token, self.plane.token()):  # Only one may list Leases.
            refusal = self.cleanup("--yes", status=2, token=token)
            self.assertIn("an operator is running", refusal.stderr)
        self.assertEqual((self.cluster.tainted(), self.cluster.finalizers("p")),
                         (["n0"], [FINALIZER]))

    def test_it_waits_out_the_lease_of_a_dead_operator(self):
        self.leave_behind([])
        self.cluster.post(LEASES, {"metadata": {"name": LEASE_NAME},
                                   "spec": {"holderIdentity": "dead", "leaseDurationSeconds": 1}})
        self.cleanup("--yes")
        self.assertEqual(self.cluster.tainted(), [])

    def test_what_it_cannot_finish_is_an_error_and_keeps_the_finalizer(self):
        self.leave_behind()
        self.cluster.patch(f"{NODES}/n1", {"spec": {"taints": [OURS]}})
        proxy = self.start_proxy()
        proxy.refuse(matching("PATCH", "/nodes/n0"), 403)
        done = self.cleanup("--yes", "--timeout=7s", status=2, via=proxy.url)
        self.assertRegex(done.stderr.splitlines()[-1], "not finished after 7s: 403 Forbidden")
        self.assertIn("on node n1", done.stdout)
        self.assertEqual(self.cluster.tainted(), ["n0"])
        self.assertIn(FINALIZER, self.cluster.finalizers("p"))

    def test_a_kind_that_cannot_be_read_is_not_taken_for_clean(self):
        for plural in ("nodeconfigs", "nodemaintenances"):
            proxy = self.start_proxy()
            proxy.refuse(matching(None, f"/{plural}"), 403)
            for flags in ([], ["--yes"]):
                self.assertIn(f"reading {plural}: 403",
                              self.cleanup(*flags, status=2, via=proxy.url).stderr.splitlines()[-1])

    def test_a_cluster_that_cannot_be_read_is_an_error_at_once(self):
        self.assertIn("401", self.cleanup(status=2, token="wrong").stderr)
        self.cluster.add_account("powerless")
        token = self.plane.token("powerless", "default")
        self.assertIn("403", self.cleanup(status=2, token=token).stderr.splitlines()[-1])


if __name__ == "__main__":
    main()
