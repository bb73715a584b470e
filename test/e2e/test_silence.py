"""A connection that stays open and says nothing. This waits out a real watch: a minute or two."""

from harness import NODES, ClusterTest, eventually, main, policy, stays


class Silence(ClusterTest):
    def test_a_dead_watch_and_a_dead_write_are_given_up(self):
        self.cluster.add_node("before", sick=True)
        self.cluster.add_node("after")
        self.cluster.create(policy("p"))
        proxy = self.start_proxy()
        proxy.black_hole(lambda request: request in proxy.requests("PATCH", NODES)[:1])
        self.start_operator(via=proxy.url)
        eventually(self.cluster.tainted, ["before"], timeout=60)
        eventually(lambda: self.cluster.status("p").get("remediatedCount"), 1)

        watch = proxy.requests("WATCH", NODES)[-1]
        proxy.black_hole(lambda request: request is watch)
        self.cluster.sicken("after")
        stays(self.cluster.tainted, ["before"], seconds=5, what="the watch in use is silenced")
        eventually(self.cluster.tainted, ["after", "before"],
                   timeout=int(watch.query["timeoutSeconds"]) + 60)


if __name__ == "__main__":
    main()
