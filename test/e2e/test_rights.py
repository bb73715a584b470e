"""The base install grants exactly what the operator uses, going by the API server's audit log."""

import itertools

from harness import OPERATOR_USER, Options, budget, eventually, main, policy
from harness.configs import config
from harness.objects import maintenance, placement
from harness.paths import GROUP_VERSION, RBAC, REPAIRS
from harness.serving import ServingTest, fetch


class Rights(ServingTest):
    options = Options(webhooks=True, audit=True)

    def granted(self):
        """As (API group, resource, verb), by every role that is bound to the ServiceAccount."""
        account = OPERATOR_USER.rsplit(":", 1)[1]
        bindings = [*self.cluster.items(f"{RBAC}/rolebindings"),
                    *self.cluster.items(f"{RBAC}/clusterrolebindings")]
        return {right for binding in bindings for subject in binding.get("subjects", [])
                if subject["name"] == account for rule in self.rules_of(binding)
                for right in itertools.product(rule["apiGroups"], rule["resources"], rule["verbs"])}

    def rules_of(self, binding):
        role = binding["roleRef"]
        where = ("clusterroles" if role["kind"] == "ClusterRole"
                 else f"namespaces/{binding['metadata']['namespace']}/roles")
        return self.cluster.get(f"{RBAC}/{where}/{role['name']}")["rules"]

    def used(self):
        rights = set()
        for entry in self.plane.audit_log():
            target = entry["objectRef"]
            resource = "/".join(filter(None, [target["resource"], target.get("subresource")]))
            rights.add((target.get("apiGroup", ""), resource, entry["verb"]))
        return rights

    def test_every_right_is_used(self):
        for name, status in (("expired", {"endTime": "2001-01-01T00:00:00Z"}), ("left-open", {})):
            self.cluster.post(REPAIRS, {
                "apiVersion": GROUP_VERSION, "kind": "NodeRepair", "metadata": {"name": name},
                "spec": {"nodeName": "gone"},
                "status": {"outcome": "Unknown", "evictedCount": 0, **status}})
        replica = self.start_replica("--leader-elect", "--metrics-secure",
                                     "--webhook-cert-lifetime=18s")
        self.cluster.add_node("n1", sick=True)
        self.cluster.create_all(
            [policy("p", effect="NoExecute"), budget("b"), config("c", "n1", labels={"a": "b"}),
             placement("pp")])
        self.cluster.create(maintenance("m", nodeNames=["n1"], paused=True))
        fetch(replica.metrics_port, "/metrics", secure=True,
              headers={"Authorization": f"Bearer {self.plane.admin_token}"})

        granted = self.granted()
        self.assertIn(("", "nodes", "patch"), granted)
        eventually(lambda: granted - self.used(), set(), timeout=90, what="needless rights")
        # Namespaces are listed once a placement policy exists; that right is the component's.
        self.assertEqual(self.used() - granted, {("", "namespaces", "list")})


if __name__ == "__main__":
    main()
