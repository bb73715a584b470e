"""The operator behind a bad network, a struggling API server and other writers."""

from concurrent.futures import ThreadPoolExecutor

from harness import (BUDGETS, MERGE_PATCH, NODES, OURS, POLICIES, ClusterTest, budget, eventually,
                     main, matching, policy, stays)


class FaultTest(ClusterTest):
    def setUp(self):
        self.proxy = self.start_proxy()
        self.cluster.create(policy("p"))

    def start(self, *flags):
        return self.start_operator(*flags, via=self.proxy.url)

    def start_and_settle(self, *flags):
        operator = self.start(*flags)
        eventually(lambda: self.cluster.reason("p") and self.cluster.finalizers("p"))
        eventually(lambda: [each for each in self.proxy.requests("WATCH", NODES) if each.status])
        return operator

    def lists(self):
        return [each for each in self.proxy.requests("GET") if each.path == NODES]


class Reading(FaultTest):
    def test_nodes_come_as_protobuf_and_heartbeats_cause_no_request(self):
        self.cluster.add_node("n1")
        self.start_and_settle()
        watch = self.proxy.requests("WATCH", NODES)[0]
        self.assertIn("protobuf", self.lists()[0].reply_type)
        self.assertIn("protobuf", watch.reply_type)
        self.assertEqual(watch.query["allowWatchBookmarks"], "true")
        for ago in range(10):
            self.cluster.heal("n1", ago=ago)
        stays(lambda: self.proxy.requests(path=f"{NODES}/"), [])

    def test_json_is_the_fallback(self):
        self.proxy.json_only = True
        self.cluster.add_node("n1", sick=True)
        self.start()
        eventually(self.cluster.tainted, ["n1"])
        self.cluster.heal("n1")
        eventually(self.cluster.tainted, [])
        self.assertEqual({each.reply_type.split(";")[0] for each in self.proxy.requests(path=NODES)
                          if each.status}, {"application/json"})

    def test_a_paged_list_counts_only_when_it_is_whole(self):
        # The first page alone would trip no guard.
        self.cluster.add_nodes(250, "a-well")
        self.cluster.add_nodes(251, "b-sick", sick=True)
        self.cluster.patch(f"{POLICIES}/p", {"spec": {"guard": {"maxAffectedPercent": 50}}})
        self.proxy.refuse(lambda request: "continue" in request.query, 410, times=1)
        self.start()
        eventually(lambda: self.cluster.status("p").get("selectedCount"), 501)
        self.assertEqual(self.cluster.reason("p"), "GuardTripped")
        self.assertEqual(self.proxy.requests("PATCH", NODES), [])
        pages = [("continue" in each.query, each.status) for each in self.lists()]
        self.assertEqual(pages[pages.index((True, 410)) + 1], (False, 200), "it starts over")
        self.assertIn((True, 200), pages)

    def test_410_brings_a_new_list_with_what_was_missed(self):
        self.cluster.add_nodes(3)
        self.start_and_settle()
        self.proxy.black_hole(matching("WATCH", NODES))
        self.cluster.delete(f"{NODES}/n0")
        self.cluster.make_sick("n1")
        earlier = len(self.proxy.requests(path=NODES))
        self.proxy.fail_watch(matching("WATCH", NODES), 410, times=1)
        self.proxy.cut()
        self.proxy.black_hole(lambda request: False)
        eventually(self.cluster.tainted, ["n1"])
        eventually(lambda: self.cluster.status("p")["selectedNodes"], ["n1", "n2"])
        eventually(lambda: "WATCH GET" in " ".join(
            each.verb for each in self.proxy.requests(path=NODES)[earlier:]))

    def test_no_taint_changes_on_stale_knowledge(self):
        self.cluster.patch(f"{POLICIES}/p", {"spec": {"debounce": {"enter": "4s"}}})
        self.cluster.add_node("n1")
        self.start_and_settle()
        self.cluster.make_sick("n1")
        eventually(lambda: self.cluster.status("p").get("pendingNodes"), ["n1"])
        self.proxy.refuse(lambda request: request.path == NODES, 500)
        self.proxy.cut()
        stays(lambda: self.proxy.requests("PATCH", NODES), [], seconds=4.5)
        self.assertLess(len(self.proxy.requests(path=NODES)), 15, "it must back off")
        self.proxy.clear_faults()
        eventually(self.cluster.tainted, ["n1"], timeout=60)

    def test_a_stray_404_does_not_lift_a_budget(self):
        self.cluster.create(budget("b", 0))
        self.cluster.add_node("n1", sick=True)
        operator = self.start_and_settle("--leader-elect")
        self.proxy.refuse(matching("WATCH", BUDGETS), 404, times=1)
        self.proxy.cut()
        eventually(lambda: "the CRD is not installed" in operator.output())
        self.cluster.patch(f"{BUDGETS}/b", {"spec": {"budgets": [{"nodes": "0%"}]}})
        eventually(lambda: self.cluster.get(f"{BUDGETS}/b")["status"]["conditions"][0]
                   ["observedGeneration"], 2)
        self.assertEqual(self.proxy.requests("PATCH", NODES), [])

    def test_retry_after_is_obeyed(self):
        self.cluster.add_node("n1", sick=True)
        self.proxy.refuse(matching("GET", NODES), 429, retry_after=3, times=1)
        self.proxy.refuse(matching("PATCH", NODES), 429, retry_after=2, times=1)
        self.start()
        eventually(self.cluster.tainted, ["n1"])
        lists, patches = self.lists(), self.proxy.requests("PATCH", NODES)
        self.assertGreaterEqual(lists[1].at - lists[0].at, 2.99)
        self.assertGreaterEqual(patches[1].at - patches[0].at, 1.99)


class Writing(FaultTest):
    def test_writes_are_concurrent_but_bounded(self):
        names = self.cluster.add_nodes(60, sick=True)
        self.proxy.delay(matching("PATCH", NODES), 0.2)
        self.start()
        eventually(self.cluster.tainted, names)
        patches = self.proxy.requests("PATCH", NODES)
        in_flight = [sum(other.at <= each.at < other.done_at for other in patches)
                     for each in patches]
        self.assertIn(max(in_flight), range(2, 9))
        self.assertEqual(len(patches), len(names))

    def test_failed_writes_are_tried_again_and_land_once(self):
        self.cluster.add_node("failed", sick=True)
        self.cluster.add_node("reset", sick=True)
        self.cluster.add_node("unanswered", sick=True)
        self.proxy.refuse(matching("PATCH", "/failed"), 500, times=2)
        self.proxy.reset(matching("PATCH", "/reset"), times=2)
        self.proxy.lose_reply(matching("PATCH", "/unanswered"), times=1)
        operator = self.start()
        eventually(lambda: self.cluster.status("p").get("remediatedCount"), 3)
        causes = [line["cause"] for line in operator.logs()
                  if line.get("node") == "reset" and "cause" in line]
        self.assertIn("the connection broke", causes[0])
        for name in ("failed", "reset", "unanswered"):
            self.assertEqual(self.cluster.taints(name), [OURS])

    def test_a_node_that_cannot_be_written_does_not_stop_the_others(self):
        names = self.cluster.add_nodes(20, sick=True)
        self.proxy.refuse(matching("PATCH", f"{NODES}/n0"), 403)
        operator = self.start()
        eventually(self.cluster.tainted, names[10:])
        eventually(lambda: any("injected by the test" in str(line) for line in operator.logs()))

    def test_refused_status_and_events_do_not_stop_taints(self):
        self.cluster.add_node("n1", sick=True)
        self.proxy.refuse(matching(path="/status"), 500)
        self.proxy.refuse(matching(path="/events"), 500)
        self.start()
        eventually(self.cluster.tainted, ["n1"])
        self.cluster.heal("n1")
        eventually(self.cluster.tainted, [])
        self.proxy.clear_faults()
        eventually(lambda: self.cluster.reason("p"), "NoRemediation")


class OtherWriters(FaultTest):
    def hold_the_next_write(self):
        self.proxy.black_hole(matching("PATCH", NODES))
        self.start()
        return eventually(lambda: self.proxy.requests("PATCH", NODES))[0]

    def test_a_write_that_was_overtaken_neither_loses_nor_revives_a_taint(self):
        before, after = ({"key": key, "effect": "NoSchedule"} for key in ("before", "after"))
        self.cluster.add_node("n1", sick=True, taints=[before])
        self.hold_the_next_write()
        self.cluster.patch(f"{NODES}/n1", {"spec": {"taints": [after]}})
        self.proxy.clear_faults()
        eventually(lambda: self.cluster.taints("n1"), [after, OURS])

    def test_a_late_write_does_not_taint_a_node_that_has_recovered(self):
        self.cluster.add_node("n1", sick=True)
        write = self.hold_the_next_write()
        self.cluster.heal("n1")
        self.proxy.clear_faults()
        eventually(lambda: write.status, 409)
        self.assertEqual(self.cluster.tainted(), [])

    def test_a_late_write_does_not_taint_a_new_node_of_the_same_name(self):
        self.cluster.add_node("n1", sick=True)
        write = self.hold_the_next_write()
        self.cluster.delete(f"{NODES}/n1")
        self.cluster.add_node("n1")
        self.proxy.clear_faults()
        eventually(lambda: write.status >= 400)
        self.assertEqual(self.cluster.tainted(), [])

    def test_another_busy_writer_always_finds_its_last_write(self):
        def write_taints(name):
            written = []
            for turn in range(60):
                self.cluster.set_condition(name, "Sick", str(turn % 6 >= 3))
                mine = [{"key": f"other-{turn}", "effect": "NoSchedule"}]
                status = 409
                while status == 409:
                    seen = self.cluster.node(name)
                    taints = seen["spec"].get("taints", [])
                    self.assertEqual([each for each in taints if each != OURS], written)
                    patch = {"metadata": {"resourceVersion": seen["metadata"]["resourceVersion"]},
                             "spec": {"taints": [each for each in taints if each == OURS] + mine}}
                    status = self.cluster.request("PATCH", f"{NODES}/{name}", patch,
                                                  MERGE_PATCH).status
                written = mine
            eventually(lambda: self.cluster.taints(name) in ([OURS, *written], [*written, OURS]))

        names = self.cluster.add_nodes(3)
        self.start_and_settle()
        with ThreadPoolExecutor() as pool:
            list(pool.map(write_taints, names))


if __name__ == "__main__":
    main()
