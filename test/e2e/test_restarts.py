"""The operator or the API server goes away and comes back."""

import random
import signal
import time

from harness import (FINALIZER, NODES, POLICIES, THEIRS, ClusterTest, eventually, main, matching,
                     policy, stays)


class OperatorStops(ClusterTest):
    def test_sigterm_and_sigint_stop_it_cleanly_and_leave_the_taints(self):
        self.cluster.create(policy("p"))
        names = []
        for number in (signal.SIGTERM, signal.SIGINT):
            names.append(f"n{len(names)}")
            self.cluster.add_node(names[-1], sick=True)
            operator = self.start_operator()
            eventually(self.cluster.tainted, names)
            operator.signal(number)
            self.assertEqual(operator.wait(), 0)
            self.assertEqual(self.cluster.tainted(), names)
            self.assertEqual(self.cluster.finalizers("p"), [FINALIZER])

    def test_sigterm_does_not_wait_for_a_silent_server(self):
        self.cluster.add_node("n1", sick=True)
        self.cluster.create(policy("p"))
        proxy = self.start_proxy()
        proxy.black_hole(matching("PATCH", NODES))
        operator = self.start_operator(via=proxy.url)
        eventually(lambda: proxy.requests("PATCH", NODES))
        proxy.black_hole()
        self.assertEqual(operator.stop(timeout=25), 0)

    def test_kill_at_any_moment_loses_nothing(self):
        rng = random.Random(1)

        def run_until_killed():
            with self.cluster.watch(NODES) as watch:
                operator = self.start_operator()
                eventually(watch.events)
            time.sleep(rng.uniform(0, 0.02))
            operator.kill()

        names = self.cluster.add_nodes(60, taints=[THEIRS])
        self.cluster.create(policy("p"))
        for turn in range(6):
            sick = sorted({names[turn], *rng.sample(names[6:], 30)})
            self.cluster.make_sick(*sick)
            self.cluster.heal(*set(names) - set(sick))
            run_until_killed()
            self.assertEqual(self.cluster.finalizers("p"), [FINALIZER])
        operator = self.start_operator()
        eventually(self.cluster.tainted, sick)
        operator.kill()

        self.cluster.delete(f"{POLICIES}/p")
        run_until_killed()
        self.start_operator()
        self.cluster.await_gone(f"{POLICIES}/p")
        self.assertEqual([each["spec"]["taints"] for each in self.cluster.items(NODES)],
                         [[THEIRS]] * len(names))

    def test_a_killed_operators_late_write_is_not_stranded(self):
        self.cluster.add_node("n1", sick=True)
        self.cluster.create(policy("p"))
        proxy = self.start_proxy()
        proxy.black_hole(matching("PATCH", NODES))
        killed = self.start_operator(via=proxy.url)
        write = eventually(lambda: proxy.requests("PATCH", NODES))[0]
        killed.kill()

        self.cluster.delete(f"{POLICIES}/p")
        self.start_operator()
        time.sleep(1)
        proxy.clear_faults()
        eventually(lambda: write.status)
        self.cluster.await_gone(f"{POLICIES}/p")
        self.assertEqual(self.cluster.tainted(), [])


class ServerStops(ClusterTest):
    def test_it_outlasts_a_restart(self):
        self.cluster.add_node("n1", sick=True)
        self.cluster.add_node("n2")
        self.cluster.create(policy("p"))
        operator = self.start_operator()
        eventually(self.cluster.tainted, ["n1"])

        self.plane.restart_apiserver()
        self.assertEqual(self.cluster.tainted(), ["n1"])
        self.cluster.heal("n1")
        self.cluster.make_sick("n2")
        eventually(self.cluster.tainted, ["n2"], timeout=90)
        self.assertTrue(operator.running())

    def test_it_waits_for_a_server_that_is_down_at_the_start(self):
        self.cluster.add_node("n1", sick=True)
        self.cluster.create(policy("p"))
        kubeconfig = self.plane.kubeconfig_for(self.plane.token())
        self.plane.stop_apiserver()
        operator = self.start_operator(kubeconfig=kubeconfig)
        eventually(lambda: [line for line in operator.logs() if line["level"] in ("warn", "error")])
        stays(operator.running)
        self.plane.start_apiserver()
        eventually(self.cluster.tainted, ["n1"], timeout=90)

    def test_only_the_policy_crd_is_required(self):
        self.addCleanup(self.plane.install)
        self.plane.kubectl("delete", "crd", "noderemediationbudgets.warden.scality.com")
        self.cluster.add_node("n1", sick=True)
        self.cluster.create(policy("p"))
        self.start_operator()
        eventually(self.cluster.tainted, ["n1"])


if __name__ == "__main__":
    main()
