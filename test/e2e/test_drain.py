"""The drain, against the real Eviction API and disruption controller."""

import urllib.request

from harness import (
    NODES,
    POLICIES,
    ClusterTest,
    Options,
    budget,
    eventually,
    main,
    reserve_port,
    run_warden,
    stays,
)
from harness.objects import escalating_policy, pod
from harness.stand_ins import REPAIR_RECORD, grant, repair, step

PODS = "/api/v1/namespaces/default/pods"
DISRUPTION_BUDGETS = "/apis/policy/v1/namespaces/default/poddisruptionbudgets"
ELECTED = ("--leader-elect",)  # Which spares the wait for a predecessor's writes.
VETO = {"metadata": {"annotations": {"warden.scality.com/do-not-repair": "true"}}}


class DrainTest(ClusterTest):
    options = Options(controllers=("disruption-controller",), audit=True)

    def setUp(self):
        self.addCleanup(self.cluster.delete, DISRUPTION_BUDGETS)
        self.cluster.add_node("n1", sick=True)
        self.cluster.add_node("n2")

    def operate(self, *flags):
        operator = self.start_operator(*ELECTED, *flags)
        self.addCleanup(operator.stop)
        return operator

    def pods(self):
        return sorted(pod["metadata"]["name"] for pod in self.cluster.items(PODS))

    def protect(self, name, app):
        self.cluster.create(
            {
                "apiVersion": "policy/v1",
                "kind": "PodDisruptionBudget",
                "metadata": {"name": name, "namespace": "default"},
                "spec": {"minAvailable": 1, "selector": {"matchLabels": {"app": app}}},
            }
        )
        eventually(
            lambda: self.cluster.get(f"{DISRUPTION_BUDGETS}/{name}")["status"]["currentHealthy"], 1
        )

    def await_message(self, *parts, node="n1"):
        eventually(
            lambda: [
                part for part in parts if part not in repair(self.cluster, node).get("message", "")
            ],
            [],
        )


class AWithoutRights(DrainTest):
    def test_a_missing_right_is_named_and_the_taint_stays(self):
        self.cluster.add_pod("web", "n1")
        self.cluster.create(escalating_policy("p", drain={}))
        self.operate()
        self.await_message("cannot list pods", 'component "drain"')
        eventually(lambda: len(self.cluster.events("RepairBlocked")), 2)
        self.assertEqual((self.cluster.tainted(), self.pods()), (["n1"], ["web"]))


class Draining(DrainTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        grant(cls.plane, "drain")

    def test_it_evicts_what_it_should_and_reports_the_rest(self):
        for index in range(45):  # More than one page.
            self.cluster.add_pod(f"web-{index}", "n1")
        self.cluster.add_pod("elsewhere", "n2")
        self.cluster.add_pod("tolerant", "n1", tolerations=[{"operator": "Exists"}])
        self.cluster.add_pod("unconfirmed", "n1", terminationGracePeriodSeconds=1)
        self.cluster.add_pod("done", "n1")
        self.cluster.patch(f"{PODS}/done/status", {"status": {"phase": "Succeeded"}})
        self.cluster.add_pod("agent", "n1")
        self.cluster.patch(
            f"{PODS}/agent",
            {
                "metadata": {
                    "ownerReferences": [
                        {
                            "apiVersion": "apps/v1",
                            "kind": "DaemonSet",
                            "name": "d",
                            "uid": "1",
                            "controller": True,
                        }
                    ]
                }
            },
        )
        self.cluster.post(
            PODS,
            {
                "metadata": {"name": "mirror", "annotations": {"kubernetes.io/config.mirror": "x"}},
                "spec": {"nodeName": "n1", "containers": [{"name": "main", "image": "stand-in"}]},
            },
        )
        self.cluster.create(escalating_policy("p", drain={}))
        recording = self.plane.new_path("drain.ndjson")
        metrics = f"127.0.0.1:{reserve_port()}"
        operator = self.operate(
            f"--record={recording}", "--metrics-secure=false", f"--metrics-bind-address={metrics}"
        )

        eventually(lambda: repair(self.cluster, "n1").get("step"), "Drained")
        self.assertEqual(
            self.pods(), ["agent", "done", "elsewhere", "mirror", "tolerant", "unconfirmed"]
        )
        self.await_message(
            "tolerating the taint: pod default/tolerant",
            "not confirmed by the kubelet: pod default/unconfirmed",
        )
        for reason in ("DrainStarted", "DrainCompleted"):
            eventually(
                lambda: sorted(event["regarding"]["name"] for event in self.cluster.events(reason)),
                ["n1", "p"],
            )
        lists = [
            entry["requestURI"]
            for entry in self.plane.audit_log()
            if entry.get("objectRef", {}).get("resource") == "pods"
            and entry["verb"] in ("list", "watch")
        ]
        self.assertEqual({"fieldSelector=spec.nodeName" in uri for uri in lists}, {True})

        with urllib.request.urlopen(f"http://{metrics}/metrics", timeout=30) as scrape:
            self.assertIn(
                b'node_warden_repairs_total{policy="p",step="drain",result="completed"} 1',
                scrape.read(),
            )

        self.cluster.heal("n1")
        eventually(
            lambda: (
                self.cluster.tainted(),
                self.cluster.node("n1")["metadata"].get("annotations"),
            ),
            ([], None),
        )
        operator.stop()
        replay = run_warden("replay", recording)
        self.assertEqual(replay.returncode, 0, replay.stdout + replay.stderr)
        self.assertIn("evict pods default/web-44", replay.stdout)

    def test_huge_pods_neither_stop_it_nor_take_much_memory(self):
        container = {"name": "main", "image": "stand-in", "args": [""] * 400_000}
        for index in range(8):  # Together they are more than one reply may be.
            self.cluster.create(pod(f"huge-{index}", nodeName="n1", containers=[container]))
        self.cluster.create(escalating_policy("p", drain={}))
        operator = self.operate()
        eventually(lambda: step(self.cluster, "n1"), "Drained", timeout=60)
        self.assertLess(operator.peak_memory_mib(), 32)

    def test_a_budget_holds_it_and_slows_nothing_else(self):
        self.cluster.add_pod("db-0", "n1", labels={"app": "db"})
        self.cluster.add_pod("web", "n1")
        self.protect("quorum", "db")
        self.cluster.create(budget("all", "100%"))
        self.cluster.create(escalating_policy("p", drain={"timeout": "1s"}))
        self.operate()
        self.await_message("pod default/db-0", "quorum", "still trying after the timeout of 1s")
        self.assertEqual(self.pods(), ["db-0"])
        self.assertTrue(eventually(lambda: self.cluster.events("DrainBlocked", "n1")))

        self.cluster.add_node("n3", sick=True)
        eventually(lambda: step(self.cluster, "n3"), "Drained")
        self.cluster.add_pod("db-1", "n2", labels={"app": "db"})
        eventually(lambda: (step(self.cluster, "n1"), self.pods()), ("Drained", ["db-1"]))

    def test_the_deadline_deletes_what_two_budgets_and_a_weeks_grace_would_keep(self):
        week = 7 * 24 * 3600
        self.cluster.add_pod("db-0", "n1", labels={"app": "db"})
        self.protect("first", "db")
        self.protect("second", "db")
        self.cluster.add_pod("slow", "n1", terminationGracePeriodSeconds=week)
        self.cluster.add_pod("leaving", "n1", terminationGracePeriodSeconds=week)
        self.cluster.delete(f"{PODS}/leaving")
        self.cluster.create(escalating_policy("p", drain={"timeout": "6s", "onTimeout": "Delete"}))
        self.operate()
        self.await_message("pod default/db-0", "more than one PodDisruptionBudget", "is deleted at")

        def grace(name):
            return self.cluster.get(f"{PODS}/{name}")["metadata"].get("deletionGracePeriodSeconds")

        self.assertIn(grace("slow"), range(1, 7))
        eventually(lambda: step(self.cluster, "n1"), "Drained")
        self.assertEqual((self.pods(), grace("leaving")), (["leaving", "slow"], 1))

    def test_under_hold_a_weeks_grace_is_waited_for_and_reported(self):
        self.cluster.add_pod("leaving", "n1", terminationGracePeriodSeconds=7 * 24 * 3600)
        self.cluster.delete(f"{PODS}/leaving")
        self.cluster.create(escalating_policy("p", drain={"timeout": "1s"}))
        self.operate()
        self.await_message("waiting for pod default/leaving, terminating until", "still trying")
        self.assertTrue(eventually(lambda: self.cluster.events("DrainBlocked", "p")))

    def test_a_veto_during_the_wait_stops_it(self):
        self.cluster.add_pod("web", "n1")
        self.cluster.create(escalating_policy("p", drain={"after": "4s"}))
        self.operate()
        eventually(self.cluster.tainted, ["n1"])
        self.cluster.patch(f"{NODES}/n1", VETO)
        self.await_message("the node is vetoed")
        stays(self.pods, ["web"], seconds=4)
        self.cluster.patch(
            f"{NODES}/n1", {"metadata": {"annotations": {"warden.scality.com/do-not-repair": None}}}
        )
        eventually(self.pods, [])

    def test_hand_added_taints_start_only_as_many_drains_as_the_budget_allows(self):
        taint = escalating_policy("p")["spec"]["remediations"]["taint"]
        names = self.cluster.add_nodes(4, "hand", sick=True, taints=[taint])
        self.cluster.create(escalating_policy("p", drain={}))
        self.operate()

        def started():
            return [name for name in names if step(self.cluster, name)]

        self.await_message("waits for room", node="hand3")
        eventually(lambda: len(started()), 1)
        stays(lambda: len(started()), 1)
        self.cluster.delete(f"{POLICIES}/p")
        eventually(lambda: self.cluster.exists(f"{POLICIES}/p"), False)
        self.assertEqual(
            [node["metadata"].get("annotations") for node in self.cluster.items(NODES)], [None] * 6
        )

    def test_a_kubelet_cannot_write_our_records(self):
        self.cluster.create(escalating_policy("p", drain={}))
        self.operate()
        eventually(lambda: step(self.cluster, "n1"), "Drained")
        for node, key, value in [
            ("n1", REPAIR_RECORD, None),
            ("n1", REPAIR_RECORD, "v1;"),
            ("n1", "warden.scality.com/tainted", "v1;"),
            ("n2", REPAIR_RECORD, "v1;"),
        ]:
            for suffix in ("", "/status"):
                reply = self.plane.kubelet(node).request(
                    "PATCH",
                    f"{NODES}/{node}{suffix}",
                    {"metadata": {"annotations": {key: value}}},
                    "application/merge-patch+json",
                )
                self.assertIn("warden.scality.com/", reply.body.get("message", ""), (node, key))


if __name__ == "__main__":
    main()
