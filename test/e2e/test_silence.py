"""A connection that stays open and says nothing. This waits out a real watch: half a minute."""

from harness import NODES, ClusterTest, eventually, main, policy, stays


class Silence(ClusterTest):
    def test_a_dead_watch_and_a_dead_write_are_given_up(self):
        self.cluster.add_node("before", sick=True)
        self.cluster.add_node("after")
        self.cluster.create(policy("p"))
        proxy = self.start_proxy()
        proxy.black_hole(lambda request: request in proxy.requests("PATCH", NODES)[:1])
        operator = self.start_operator(via=proxy.url)
        eventually(self.cluster.tainted, ["before"], timeout=60)
        eventually(lambda: self.cluster.status("p").get("remediatedCount"), 1)

        seen = len(proxy.requests("WATCH", NODES))
        proxy.cut()  # A new watch is in no danger of ending before it is silenced.
        watch = eventually(lambda: [each for each in proxy.requests("WATCH", NODES)[seen:]
                                    if each.status])[0]
        proxy.black_hole(lambda request: request is watch)
        self.cluster.make_sick("after")
        stays(self.cluster.tainted, ["before"], seconds=5, what="the watch in use is silenced")
        eventually(self.cluster.tainted, ["after", "before"],
                   timeout=int(watch.query["timeoutSeconds"]) + 60)
        self.assertLessEqual(int(watch.query["timeoutSeconds"]), 22, "noticed within 30 s")
        self.assertEqual(operator.logged("watch lost; listing again"), [])


if __name__ == "__main__":
    main()
