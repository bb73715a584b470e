"""Budgets, zones, floors, flapping, several statuses, the veto and pausing."""

import time

from harness import (BUDGETS, CONDITION, KEY, NODES, OURS, POLICIES, VETO, ClusterTest, budget,
                     eventually, main, matching, policy, stays)
from harness.capped import Cap
from harness.cluster import most_tainted


class Pacing(ClusterTest):
    def test_never_an_eleventh_across_kill_9_and_a_change_of_leader(self):
        names = self.cluster.add_nodes(100)
        sick = names[:30]
        for index, name in enumerate(sick):
            self.cluster.make_sick(name, ago=1000 - 10 * index)
        self.cluster.create_all([budget("all", "10%"), policy("p")])
        with self.cluster.watch(NODES) as watch:
            # The first leader dies with its patches on their way.
            proxy = self.start_proxy()
            proxy.delay(matching("PATCH", NODES), 1)
            first = self.start_elected(via=proxy.url)
            eventually(lambda: proxy.requests("PATCH", "/nodes/"))
            first.kill()
            second = self.start_elected()
            eventually(self.cluster.tainted, sick[:10], timeout=60)

            self.cluster.heal(sick[0])
            eventually(self.cluster.tainted, sick[1:11])
            self.start_elected()
            second.stop()
            self.cluster.delete(f"{NODES}/{sick[1]}")
            eventually(self.cluster.tainted, sick[2:12])
            stays(self.cluster.tainted, sick[2:12])
            self.assertEqual(most_tainted(watch, KEY), 10)

        counts = {"selectedCount": 99, "allowedCount": 10, "usedCount": 10, "waitingCount": 18}
        eventually(lambda: {key: self.cluster.status("all", BUDGETS).get(key) for key in counts},
                   counts)
        self.assertTrue(self.cluster.events("BudgetExhausted", "p"))
        self.assertIn("third in line, 10 of 10 in use", self.warden("explain", sick[14]))

    def test_past_200_budgets_it_warns_and_still_obeys_the_last(self):
        self.cluster.add_node("n", sick=True)
        self.cluster.create_all([policy("p"), budget("last", 0),
                                 *(budget(f"b{index}", "100%") for index in range(200))])
        operator = self.start_elected(command=Cap(memory_mib=48, cpu_s=10).command())
        eventually(lambda: self.cluster.reason("p"), "BudgetExhausted")
        warnings = operator.logged("more objects than node-warden is made for")
        self.assertEqual([line["kind"] for line in warnings], ["NodeRemediationBudget"])
        self.cluster.patch(f"{BUDGETS}/last", {"spec": {"budgets": [{"nodes": "1"}]}})
        eventually(self.cluster.tainted, ["n"])

    def test_age_outweighs_rank_only_past_30_minutes(self):
        self.allow_old_faults()
        urgent = policy("urgent", key="example.com/urgent", priority=50,
                        condition={"type": "Urgent"})
        self.cluster.add_node("old", sick=True, ago=45 * 60)
        self.cluster.add_node("ranked")
        self.cluster.set_condition("ranked", "Urgent", "True", ago=10 * 60)
        self.cluster.add_node("young", sick=True, ago=30 * 60)
        self.cluster.create_all([budget("one", 0), policy("p"), urgent])
        self.start_elected()
        eventually(lambda: self.cluster.status("one", BUDGETS).get("waitingCount"), 3)

        def tainted():
            return self.cluster.tainted() + self.cluster.tainted("example.com/urgent")

        self.cluster.patch(f"{BUDGETS}/one", {"spec": {"budgets": [{"nodes": "1"}]}})
        eventually(tainted, ["old"])
        self.cluster.heal("old")
        eventually(tainted, ["ranked"])

    def test_a_lost_zone_is_held_while_a_bad_node_elsewhere_is_tainted(self):
        for zone in "abc":
            self.cluster.add_nodes(20, zone, sick=zone == "b", labels={"zone": zone})
        self.cluster.make_sick("a07")
        self.cluster.create(policy("p", guard={"maxAffectedPercent": 20, "topologyKey": "zone"}))
        self.start_elected()
        eventually(lambda: self.cluster.status_condition("p").get("message"),
                   "20 of 20 nodes with zone=b match, the limit is 20%")
        eventually(self.cluster.tainted, ["a07"])
        stays(self.cluster.tainted, ["a07"])

    def test_a_pool_of_two_may_repair_one_but_not_both(self):
        self.cluster.add_nodes(2, sick=True)
        self.cluster.create(policy("p", guard={"maxAffectedPercent": 20, "alwaysAllowNodes": 1}))
        self.start_elected()
        eventually(lambda: self.cluster.reason("p"), "GuardTripped")
        self.assertEqual(self.cluster.tainted(), [])
        self.cluster.heal("n1")
        eventually(self.cluster.tainted, ["n0"])

    def test_a_flapping_node_is_tainted_and_stays_so(self):
        self.cluster.add_node("n")
        flap = {"count": 3, "window": "10m"}
        self.cluster.create(policy("p", debounce={"enter": "1h", "exit": "0s", "flap": flap}))
        self.start_elected()
        eventually(lambda: self.cluster.reason("p"), "NoRemediation")
        for _ in range(2):
            self.cluster.make_sick("n")
            self.cluster.heal("n")
        stays(self.cluster.tainted, [])
        self.cluster.make_sick("n")
        eventually(self.cluster.tainted, ["n"])
        self.cluster.heal("n")
        stays(self.cluster.tainted, ["n"])

    def test_moving_between_trigger_statuses_is_one_fault(self):
        self.allow_old_faults()
        self.cluster.add_node("n")
        self.cluster.set_condition("n", CONDITION, "Unknown", ago=7200)
        self.cluster.create(
            policy("p", enter="1h", condition={"type": CONDITION, "statuses": ["True", "Unknown"]}))
        self.start_elected()
        eventually(self.cluster.tainted, ["n"])
        self.cluster.make_sick("n")
        stays(self.cluster.tainted, ["n"])
        self.cluster.patch(f"{NODES}/n", {"spec": {"taints": None}})
        eventually(self.cluster.tainted, ["n"], what="no new wait")

    def test_a_taint_removed_by_hand_stays_off_only_under_a_veto(self):
        self.cluster.add_nodes(2, sick=True)
        self.cluster.create(policy("p"))
        self.start_elected()
        eventually(self.cluster.tainted, ["n0", "n1"])
        self.plane.kubectl("annotate", "node", "n0", f"{VETO}=true")
        self.plane.kubectl("taint", "node", "n0", "n1", f"{KEY}-")
        events = eventually(lambda: self.cluster.events("TaintApplied", "n1")[1:])
        self.assertIn(f"{VETO}=true", events[0]["note"])
        stays(self.cluster.tainted, ["n1"])
        eventually(lambda: self.cluster.status("p").get("vetoedNodes"), ["n0"])

    def test_neither_a_closed_window_nor_a_pause_stops_a_removal(self):
        self.cluster.add_node("new", sick=True)
        self.cluster.add_nodes(2, "old", sick=True, taints=[OURS])
        hour = time.gmtime(time.time() - 60).tm_hour
        window = {"nodes": "0", "schedule": f"0 {hour} * * *", "duration": "2h"}
        self.cluster.create_all([budget("b", budgets=[{"nodes": "100%"}, window]), policy("p")])
        self.start_elected()
        self.cluster.heal("old0")
        eventually(self.cluster.tainted, ["old1"])
        eventually(lambda: self.cluster.status("b", BUDGETS).get("waitingCount"), 1)

        self.cluster.patch(f"{POLICIES}/p", {"spec": {"paused": True}})
        eventually(lambda: self.cluster.reason("p"), "Paused")
        self.cluster.patch(f"{BUDGETS}/b", {"spec": {"budgets": [{"nodes": "100%"}]}})
        self.cluster.heal("old1")
        eventually(self.cluster.tainted, [])
        self.assertEqual(self.cluster.status("p")["pendingNodes"], ["new"])
        self.cluster.patch(f"{POLICIES}/p", {"spec": {"paused": False}})
        eventually(self.cluster.tainted, ["new"])


if __name__ == "__main__":
    main()
