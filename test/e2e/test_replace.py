"""Replacing machines, on stand-ins for Cluster API and Karpenter or on the real ones."""

import threading

from harness import (NODES, PODS, POLICIES, ClusterTest, ControlPlane, Options, eventually, main,
                     stays)
from harness.objects import escalating_policy
from harness.repairs import await_message, step
from harness.stand_ins import CLUSTER_API, UPSTREAM, apply_upstream, define
from harness.worker_pool_stand_in import StandInPool, define_cluster_api
from harness.worker_pool_upstream import UpstreamPool, install_cluster_api

POD = f"{PODS}/web"
NODE_CLAIMS = "/apis/karpenter.sh/v1/nodeclaims"
OUR_ANNOTATIONS = ("warden.scality.com/replacement", f"{CLUSTER_API}/paused")
AUTOSCALED = {f"{CLUSTER_API}/cluster-api-autoscaler-node-group-min-size": "1",
              f"{CLUSTER_API}/cluster-api-autoscaler-node-group-max-size": "9"}


class ReplaceTest(ClusterTest):
    def begin(self, pool=None, replace=None, **settings):
        """Three Machines, of which m1 is sick and runs a pod. By name alone, m0 would go first."""
        self.pool = pool or (UpstreamPool(self.plane, UPSTREAM / "cluster-api") if UPSTREAM
                             else StandInPool(self.cluster, self.cluster))
        self.addCleanup(self.pool.close)
        self.pool.start(3, **settings)
        self.ask_to_replace("m1", replace)

    def ask_to_replace(self, name, replace):
        self.cluster.add_pod("web", name)
        self.cluster.make_sick(name)
        self.cluster.create(escalating_policy("p", replace=replace or {}, verify="0s"))

    def await_pool(self, machines, deleted=None):
        """And until the extra replica is given back, and nothing of ours is left."""
        def state():
            annotations = self.pool.deployment()["metadata"].get("annotations", {})
            return (self.pool.replicas(), self.pool.machines(), self.pool.marked(),
                    [key for key in OUR_ANNOTATIONS if key in annotations])
        eventually(state, (3, machines, [], []), timeout=90)
        if deleted is not None:
            stays(self.pool.deleted, deleted, seconds=3 if UPSTREAM else 0.5)

    def hold_replacement(self):
        """Runs until the new node, m3, has joined. It is not healthy until the test heals it."""
        self.pool.make_node = lambda: {"sick": None}
        self.start_successor()
        await_message(self.cluster, "m1", "has not been reported healthy")
        self.pool.make_node = dict


class InAnotherCluster(ReplaceTest):
    rights = ["drain"]

    def test_v1beta1_through_the_management_kubeconfig(self):
        with ControlPlane(Options(install=False)) as management:
            define_cluster_api(management.cluster, "v1beta1")
            self.begin(StandInPool(management.cluster, self.cluster, "v1beta1"))
            unaware = self.start_successor()
            await_message(self.cluster, "m1", "pass --management-kubeconfig")
            unaware.kill()
            self.start_successor(f"--management-kubeconfig={management.kubeconfig}")
            self.await_pool(["m0", "m2", "m3"])
            self.doCleanups()


class UpstreamCases:
    """With stand-ins these would only repeat the scenarios, so they run on the real manager."""

    def test_on_delete_a_machine_is_replaced_in_whichever_machine_set_it_is(self):
        self.begin(strategy="OnDelete")
        self.hold_replacement()
        self.pool.change_template("b")
        self.cluster.heal("m3")
        self.await_pool(["m0", "m2", "m3"], deleted=["m1"])
        self.cluster.make_sick("m2")  # Its successor, m4, is alone in the newer set.
        self.await_pool(["m0", "m3", "m4"], deleted=["m1", "m2"])
        self.cluster.make_sick("m4")
        self.await_pool(["m0", "m3", "m5"], deleted=["m1", "m2", "m4"])

    def test_a_rolling_update_that_is_stuck_costs_no_machine_and_keeps_no_mark(self):
        self.begin()
        self.hold_replacement()
        self.pool.make_node = lambda: None
        self.pool.change_template("b")
        eventually(self.pool.machines, ["m0", "m1", "m2", "m3", "m4"])
        self.cluster.heal("m1")
        eventually(lambda: (step(self.cluster, "m1"), self.pool.replicas()), ("", 3), timeout=90)
        eventually(lambda: len(self.pool.machines()), 4)
        stays(lambda: (self.pool.machines()[:3], self.pool.marked()), (["m0", "m1", "m2"], []),
              seconds=3)

    def test_nothing_moves_while_the_cluster_or_the_deployment_is_paused(self):
        self.begin()
        self.pool.make_node = lambda: {"sick": None}
        self.cluster.patch(self.pool.cluster_path, {"spec": {"paused": True}})
        self.start_successor()
        await_message(self.cluster, "m1", "Cluster default/main is paused")
        self.assertEqual(self.pool.replicas(), 3)
        self.cluster.patch(self.pool.cluster_path, {"spec": {"paused": False}})
        await_message(self.cluster, "m1", "has not been reported healthy")

        self.pool.patch_deployment({"spec": {"paused": True}})
        await_message(self.cluster, "m1", "MachineDeployment default/workers is paused")
        self.cluster.heal("m3")
        stays(lambda: self.cluster.exists(POD), seconds=2.5)
        self.pool.patch_deployment({"spec": {"paused": False}})
        self.await_pool(["m0", "m2", "m3"], deleted=["m1"])

    def test_a_topology_that_sets_no_replicas_is_scaled_through_its_deployment(self):
        self.begin(topology={})
        self.start_successor()
        self.await_pool(["m0", "m2", "m3"], deleted=["m1"])


class Replacing(ReplaceTest, UpstreamCases if UPSTREAM else object):
    rights = ["drain", "replace"]

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        if UPSTREAM:
            install_cluster_api(cls.plane, UPSTREAM / "cluster-api")
            apply_upstream(cls.plane, UPSTREAM / "karpenter")
        else:
            define_cluster_api(cls.cluster, "v1beta2")
            define(cls.cluster, "karpenter.sh", "v1", "NodeClaim", "nodeclaims", namespaced=False)

    def test_the_original_goes_only_once_the_replacement_is_healthy(self):
        self.begin()
        self.pool.make_node = lambda: {"unschedulable": True}
        recording = self.plane.new_path("replace.ndjson")
        operator = self.start_successor(f"--record={recording}")
        await_message(self.cluster, "m1", "waiting for a healthy replacement", "is cordoned")
        stays(lambda: (self.pool.replicas(), self.cluster.exists(POD)), (4, True), seconds=2.5)

        self.cluster.patch(f"{NODES}/m3", {"spec": {"unschedulable": False}})
        self.await_pool(["m0", "m2", "m3"])
        self.assertFalse(self.cluster.exists(POD))
        for reason in ("ReplacementRequested", "DrainStarted", "DrainCompleted", "NodeReplaced"):
            eventually(lambda: len(self.cluster.events(reason, "p")), 1, what=reason)
        eventually(lambda: self.cluster.status("p").get("repairs"), None)
        operator.stop()
        self.assert_replays(recording)

    def test_killed_before_and_after_every_write_it_repeats_and_loses_nothing(self):
        self.begin()
        proxy = self.start_proxy()
        killed = threading.Event()
        attempts = []

        def is_step(request):
            return request.method != "GET" and any(
                part in request.path for part in ("/nodes/", "/machine", "/eviction"))

        def kill_at_step(request):
            if is_step(request):
                attempts.append(request.path)
                operator.kill()
                killed.set()
            return is_step(request)

        with self.cluster.watch(self.pool.deployments_path) as watch:
            for round_ in range(60):
                if "m1" not in self.pool.machines():
                    break
                killed.clear()
                proxy.clear_faults()
                (proxy.lose_reply if round_ % 2 else proxy.reset)(kill_at_step, times=1)
                operator = self.start_successor(via=proxy.url)
                eventually(lambda: killed.is_set() or "m1" not in self.pool.machines())
                operator.kill()
            self.await_pool(["m0", "m2", "m3"])
            replicas = [each["spec"]["replicas"] for each in watch.objects()]
        steps = [count for count, before in zip(replicas, [3, *replicas]) if count != before]
        self.assertEqual(steps, [4, 3])
        self.assertEqual(self.pool.deleted(), ["m1"])
        self.assertGreaterEqual(len(attempts), 18)  # Nine writes or more, with two kills for each.

    def test_one_that_never_becomes_healthy_never_costs_the_original(self):
        self.begin(replace={"timeout": "8s" if UPSTREAM else "1s"})
        self.pool.make_node = lambda: {"sick": None}  # Its detector never reports.
        self.start_successor()
        eventually(lambda: step(self.cluster, "m1"), "Failed", timeout=150)
        self.await_pool(["m0", "m1", "m2"])
        self.assertEqual(self.pool.deleted(), ["m3", "m4", "m5"])
        self.assertEqual((self.cluster.exists(POD), self.cluster.tainted()), (True, ["m1"]))
        eventually(lambda: len(self.cluster.events("ReplacementFailed", "m1")), 3)

    def test_the_replica_is_given_back_whatever_comes_between(self):
        veto = "karpenter.sh/do-not-repair"
        self.begin()
        self.pool.make_node = lambda: None
        self.start_successor()
        for interrupt, resume in [
            (lambda: self.cluster.heal("m1"), lambda: self.cluster.make_sick("m1")),
            (lambda: self.cluster.annotate("m1", veto, "true"),
             lambda: self.cluster.annotate("m1", veto, None)),
            (lambda: self.cluster.delete(f"{POLICIES}/p"),
             lambda: self.cluster.await_gone(f"{POLICIES}/p")),
        ]:
            eventually(lambda: len(self.pool.machines()), 4)
            interrupt()
            self.await_pool(["m0", "m1", "m2"])
            resume()
        self.assertTrue(self.cluster.exists(POD))

    def test_the_replica_is_given_back_if_the_node_went_while_no_operator_ran(self):
        self.begin()
        self.pool.make_node = lambda: None
        operator = self.start_successor()
        eventually(lambda: len(self.pool.machines()), 4)
        operator.kill()
        self.cluster.delete(f"{NODES}/m1")
        self.start_successor()
        self.await_pool(["m0", "m1", "m2"])

    def test_on_delete_a_template_change_does_not_make_recovery_cost_a_healthy_machine(self):
        self.begin(strategy="OnDelete")
        self.pool.change_template("b")
        self.pool.slow_deletion = True
        self.hold_replacement()
        self.cluster.heal("m1")
        self.await_pool(["m0", "m1", "m2", "m3"], deleted=["m3"])
        self.pool.slow_deletion = False
        self.await_pool(["m0", "m1", "m2"], deleted=["m3"])

    def test_a_topology_is_scaled_through_its_cluster(self):
        self.begin(topology={"replicas": 3})
        self.start_successor()
        self.await_pool(["m0", "m2", "m3"], deleted=["m1"])
        topology = self.cluster.get(self.pool.cluster_path)["spec"]["topology"]
        self.assertEqual(topology["workers"]["machineDeployments"][0]["replicas"], 3)

    def test_an_autoscaled_pool_is_drained_and_takes_delete_first(self):
        self.begin()
        self.pool.patch_deployment({"metadata": {"annotations": AUTOSCALED}})
        self.start_successor()
        eventually(lambda: step(self.cluster, "m1"), "Failed")
        self.assertEqual((self.cluster.exists(POD), self.pool.deleted()), (False, []))
        eventually(lambda: any("Set replace.strategy: DeleteFirst" in event["note"]
                               for event in self.cluster.events("RepairBlocked", "m1")))

        self.cluster.patch(f"{POLICIES}/p",
                           {"spec": {"remediations": {"replace": {"strategy": "DeleteFirst"}}}})
        self.cluster.annotate("m1", "warden.scality.com/repair", None)
        self.await_pool(["m0", "m2", "m3"], deleted=["m1"])
        self.assertEqual(self.pool.deployment()["metadata"]["generation"], 1)

    def test_delete_first_deletes_only_the_node_claim_of_the_node(self):
        pool = {"karpenter.sh/nodepool": "default"}
        for name in ("k0", "k1"):
            self.cluster.add_node(name, labels=pool)
            self.cluster.patch(f"{NODES}/{name}", {"spec": {"providerID": f"aws:///{name}"}})
            self.cluster.post(NODE_CLAIMS, {
                "apiVersion": "karpenter.sh/v1", "kind": "NodeClaim",
                "metadata": {"name": f"claim-{name}", "labels": pool,
                             "finalizers": ["karpenter.sh/termination"]},
                "spec": {"requirements": [], "nodeClassRef": {
                    "group": "karpenter.k8s.aws", "kind": "EC2NodeClass", "name": "default"}}})
            self.cluster.patch(f"{NODE_CLAIMS}/claim-{name}/status",
                               {"status": {"nodeName": name, "providerID": f"aws:///{name}"}})
        self.ask_to_replace("k1", {"strategy": "DeleteFirst"})
        recording = self.plane.new_path("claim.ndjson")
        operator = self.start_successor(f"--record={recording}")
        eventually(lambda: len(self.cluster.events("NodeReplaced", "k1")), 1)
        self.assertEqual([claim["metadata"]["name"] for claim in self.cluster.items(NODE_CLAIMS)
                          if "deletionTimestamp" in claim["metadata"]], ["claim-k1"])
        self.assertFalse(self.cluster.exists(POD))
        operator.stop()
        self.assert_replays(recording)


if __name__ == "__main__":
    main()
