"""Replace-then-terminate, on stand-in CRDs and a stand-in for Cluster API's controllers."""

import threading

from harness import (NODES, PODS, POLICIES, ClusterTest, ControlPlane, Options, eventually, main,
                     stays)
from harness.objects import escalating_policy
from harness.paths import LEASE
from harness.stand_ins import CLUSTER_API, MachineController, await_message, define, grant, step

POD = f"{PODS}/web"


def define_cluster_api(cluster, version):
    define(cluster, CLUSTER_API, version, "Machine", "machines")
    define(cluster, CLUSTER_API, version, "MachineDeployment", "machinedeployments")


class ReplaceTest(ClusterTest):
    def begin(self, management=None, version="v1beta2", replace=None, **metadata):
        """Three Machines, of which m1 is sick and runs a pod. By name alone, m0 would go first."""
        self.fleet = MachineController(management or self.cluster, self.cluster, version)
        self.addCleanup(self.fleet.close)
        self.fleet.start(3, **metadata)
        self.cluster.add_pod("web", "m1")
        self.cluster.sicken("m1")
        self.cluster.create(escalating_policy("p", replace=replace or {}))

    def operate(self, *flags, **settings):
        self.cluster.request("DELETE", LEASE)  # Its last holder is known to be dead.
        return self.start_elected(*flags, **settings)

    def await_fleet(self, machines):
        """And until the extra replica is given back, and its record is gone."""
        fleet = self.fleet
        eventually(lambda: (fleet.replicas(), fleet.machines(),
                            fleet.deployment()["metadata"].get("annotations")),
                   (3, machines, None), timeout=90)


class InAnotherCluster(ReplaceTest):
    def test_v1beta1_through_the_management_kubeconfig(self):
        grant(self.plane, "drain")
        with ControlPlane(Options(install=False)) as management:
            define_cluster_api(management.cluster, "v1beta1")
            self.begin(management.cluster, "v1beta1")
            unaware = self.operate()
            await_message(self.cluster, "m1", "pass --management-kubeconfig")
            unaware.kill()
            self.operate(f"--management-kubeconfig={management.kubeconfig}")
            self.await_fleet(["m0", "m2", "m3"])
            self.doCleanups()


class Replacing(ReplaceTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        define_cluster_api(cls.cluster, "v1beta2")
        grant(cls.plane, "drain", "replace")

    def test_the_original_goes_only_once_the_replacement_is_healthy(self):
        self.begin()
        self.fleet.make_node = lambda: {"sick": None}  # Ready, but its detector has not reported.
        recording = self.plane.new_path("replace.ndjson")
        operator = self.operate(f"--record={recording}")
        await_message(self.cluster, "m1", "waiting for a healthy replacement")
        stays(lambda: (self.fleet.replicas(), self.cluster.exists(POD)), (4, True), seconds=2.5)

        self.cluster.heal("m3")
        self.await_fleet(["m0", "m2", "m3"])
        self.assertFalse(self.cluster.exists(POD))
        for reason in ("ReplacementRequested", "DrainStarted", "DrainCompleted", "NodeReplaced"):
            eventually(lambda: len(self.cluster.events(reason, "p")), 1, what=reason)
        eventually(lambda: self.cluster.status("p").get("repairs"), None)
        operator.stop()
        self.assert_replays(recording)

    def test_killed_before_and_after_every_write_it_repeats_and_loses_nothing(self):
        self.begin()
        proxy = self.start_proxy()
        struck = threading.Event()
        attempts = []

        def is_step(request):
            return request.method != "GET" and any(
                part in request.path for part in ("/nodes/", "/machine", "/eviction"))

        def strikes(request):
            if is_step(request):
                attempts.append(request.path)
                operator.kill()
                struck.set()
            return is_step(request)

        with self.cluster.watch(self.fleet.deployments_path) as watch:
            for round_ in range(60):
                if "m1" not in self.fleet.machines():
                    break
                struck.clear()
                proxy.heal()
                (proxy.lose_reply if round_ % 2 else proxy.reset)(strikes, times=1)
                operator = self.operate(via=proxy.url)
                eventually(lambda: struck.is_set() or "m1" not in self.fleet.machines())
                operator.kill()
            self.await_fleet(["m0", "m2", "m3"])
            replicas = [each["spec"]["replicas"] for each in watch.objects()]
        steps = [count for count, before in zip(replicas, [3, *replicas]) if count != before]
        self.assertEqual(steps, [4, 3])
        self.assertEqual(self.fleet.deleted, ["m1"])
        self.assertGreaterEqual(len(attempts), 18)  # Nine writes or more, each struck twice.

    def test_one_that_never_becomes_healthy_never_costs_the_original(self):
        self.begin(replace={"timeout": "1s"})
        self.fleet.make_node = lambda: {"sick": True}
        self.cluster.patch(f"{POLICIES}/p", {"spec": {"debounce": {"enter": "2h"}}})
        self.cluster.sicken("m1", ago=3 * 3600)
        self.operate()
        eventually(lambda: step(self.cluster, "m1"), "Failed", timeout=90)
        self.await_fleet(["m0", "m1", "m2"])
        self.assertEqual(self.fleet.deleted, ["m3", "m4", "m5"])
        self.assertEqual((self.cluster.exists(POD), self.cluster.tainted()), (True, ["m1"]))
        eventually(lambda: len(self.cluster.events("ReplacementFailed", "m1")), 3)

    def test_the_replica_is_given_back_whatever_comes_between(self):
        veto = "karpenter.sh/do-not-repair"
        self.begin()
        self.fleet.make_node = lambda: None
        self.operate()
        for interrupt, resume in [
            (lambda: self.cluster.heal("m1"), lambda: self.cluster.sicken("m1")),
            (lambda: self.cluster.annotate("m1", veto, "true"),
             lambda: self.cluster.annotate("m1", veto, None)),
            (lambda: self.cluster.delete(f"{POLICIES}/p"),
             lambda: self.cluster.await_gone(f"{POLICIES}/p")),
        ]:
            eventually(lambda: len(self.fleet.machines()), 4)
            interrupt()
            self.await_fleet(["m0", "m1", "m2"])
            resume()
        self.assertTrue(self.cluster.exists(POD))

    def test_the_replica_is_given_back_if_the_node_went_while_no_operator_ran(self):
        self.begin()
        self.fleet.make_node = lambda: None
        operator = self.operate()
        eventually(lambda: len(self.fleet.machines()), 4)
        operator.kill()
        self.cluster.delete(f"{NODES}/m1")
        self.operate()
        self.await_fleet(["m0", "m1", "m2"])

    def test_refusals_say_why_and_change_nothing(self):
        self.begin(labels={f"topology.{CLUSTER_API}/owned": ""})
        machine = f"{self.fleet.machines_path}/m1"
        operator = self.operate()
        await_message(self.cluster, "m1", "owned by a ClusterClass topology")
        autoscaled = {f"{CLUSTER_API}/cluster-api-autoscaler-node-group-max-size": "9"}
        for path, metadata, reason in [
            (self.fleet.path, {"annotations": autoscaled}, "owned by an autoscaler"),
            (machine, {"labels": {f"{CLUSTER_API}/control-plane": ""}}, "control-plane machine"),
            (f"{NODES}/m1", {"annotations": {f"{CLUSTER_API}/machine": "m0"}},
             "Machine default/m0 is not this node's"),
            (f"{NODES}/m1", {"annotations": {f"{CLUSTER_API}/machine": None}},
             "needs the annotations"),
        ]:
            operator.kill()  # A new one looks at once.
            self.cluster.patch(path, {"metadata": metadata})
            operator = self.operate()
            await_message(self.cluster, "m1", reason)
        self.assertEqual(self.fleet.deployment()["metadata"]["generation"], 1)
        self.assertEqual(self.fleet.deleted, [])
        self.assertEqual((self.cluster.exists(POD), self.cluster.tainted()), (True, ["m1"]))


if __name__ == "__main__":
    main()
