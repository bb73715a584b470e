"""`run --dry-run`, with read-only rights. The audit log shows that it only reads."""

from harness import (CONDITION, KEY, NODES, POLICIES, THEIRS, ClusterTest, Options, budget,
                     documents, eventually, main, matching, policy, reserve_port, stays)
from harness.objects import escalating_policy

READER = "system:serviceaccount:default:reader"
READS = {"get", "list", "watch"}
ADD, REMOVE = "would add taint", "would remove taint"


def changes(operator):
    return [(line["msg"], line["node"]) for line in operator.logs()
            if line["msg"].startswith(("would ", "taint ")) and "NodeRepair" not in line["msg"]]


class DryRun(ClusterTest):
    options = Options(audit=True)

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.cluster.add_account("reader",
                                {"apiGroups": ["*"], "resources": ["*"], "verbs": sorted(READS)})

    def start_dry_run(self, *flags, via=None):
        kubeconfig = self.plane.kubeconfig_for(self.plane.token("reader", "default"), via)
        return self.start_operator("--dry-run", *flags, kubeconfig=kubeconfig)

    def assert_it_only_read(self, operator):
        self.assertEqual(operator.stop(), 0)
        verbs = {entry["verb"] for entry in self.plane.audit_log(READER)}
        self.assertIn("list", verbs)
        self.assertLessEqual(verbs, READS)
        self.assertEqual(self.cluster.tainted(), [])

    def test_each_change_is_printed_once_and_so_is_its_undoing(self):
        self.cluster.add_node("n1", sick=True)
        self.cluster.add_node("n2")
        self.cluster.create(policy("p"))
        operator = self.start_dry_run("--leader-elect", "--leader-election-namespace=default",
                                      "--webhook-cert-secret=certificate",
                                      f"--webhook-bind-address=127.0.0.1:{reserve_port()}",
                                      f"--metrics-bind-address=127.0.0.1:{reserve_port()}")
        eventually(lambda: changes(operator), [(ADD, "n1")])
        line = operator.logged(ADD)[0]
        self.assertEqual((line["taint"], line["by"]),
                         (f"{KEY}:NoSchedule", "NodeRemediationPolicy/p"))
        self.assertIn(CONDITION, line["why"])

        self.cluster.patch(f"{NODES}/n1", {"spec": {"taints": [THEIRS]}})
        self.cluster.patch(f"{POLICIES}/p", {"spec": {"priority": 1}})
        self.cluster.make_sick("n1", "n2")
        eventually(lambda: changes(operator), [(ADD, "n1"), (ADD, "n2")])
        self.cluster.heal("n1")
        eventually(lambda: changes(operator)[2:], [(REMOVE, "n1")])
        self.assertEqual((self.cluster.finalizers("p"), self.cluster.status("p")),
                         ([], {"observedGeneration": -1}))  # The default in the CRD.

        self.cluster.delete(f"{POLICIES}/p")
        self.cluster.create(policy("p"))
        eventually(lambda: changes(operator)[3:], [(REMOVE, "n2"), (ADD, "n2")])
        self.assert_it_only_read(operator)

    def test_changes_wait_for_their_debounce_and_would_be_taints_use_the_budget(self):
        self.allow_old_faults()
        self.cluster.add_node("n1", sick=True, ago=7200)
        self.cluster.add_node("n2", sick=True, ago=3600)
        self.cluster.add_node("n3", sick=True, ago=30 * 60 - 25)
        self.cluster.create(budget("b", "1"))
        self.cluster.create(policy("p", enter="30m"))
        operator = self.start_dry_run()
        eventually(lambda: changes(operator), [(ADD, "n1")])
        stays(lambda: changes(operator), [(ADD, "n1")])

        self.cluster.delete(f"{NODES}/n1")
        eventually(lambda: changes(operator)[1:], [(ADD, "n2")])
        self.cluster.heal("n2")
        eventually(lambda: changes(operator)[2:], [(REMOVE, "n2")])
        eventually(lambda: changes(operator)[3:], [(ADD, "n3")])
        self.assertIn("True for 30m", operator.logged(ADD)[-1]["why"])
        self.assert_it_only_read(operator)

    def test_nothing_is_decided_while_the_watch_is_down_nor_repeated_after_it(self):
        self.cluster.add_node("n1", sick=True)
        self.cluster.add_nodes(2, prefix="m")
        self.cluster.create(policy("p", enter="5s"))
        proxy = self.start_proxy()
        operator = self.start_dry_run(via=proxy.url)
        eventually(lambda: changes(operator), [(ADD, "n1")])

        self.cluster.make_sick("m1")
        eventually(lambda: changes(operator)[1:], [(ADD, "m1")])
        self.cluster.make_sick("m0", ago=0)
        stays(lambda: changes(operator)[2:], [])
        proxy.refuse(matching(path=NODES), 503)
        proxy.cut()
        self.cluster.heal("m0", "m1")
        stays(lambda: changes(operator)[2:], [], seconds=6.5)
        proxy.clear_faults()
        eventually(lambda: changes(operator)[2:], [(REMOVE, "m1")], timeout=60)
        self.assert_it_only_read(operator)

    def test_files_are_tried_in_place_of_what_is_applied(self):
        self.cluster.add_node("n1", sick=True)
        self.cluster.create(policy("p", enter="1h"))
        file = self.plane.write_file("try.json", documents(policy("p"), policy("q", key="a/b")))
        operator = self.start_dry_run("-f", str(file))
        eventually(lambda: sorted(line["by"] for line in operator.logged(ADD)),
                   ["NodeRemediationPolicy/p", "NodeRemediationPolicy/q"])
        self.assert_it_only_read(operator)

        real = self.start_operator("-f", str(file))
        self.assertEqual(real.wait(), 2)
        self.assertIn("-f needs --dry-run", real.output())

    def test_a_repair_is_said_to_start_and_goes_no_further(self):
        template = {"apiVersion": "example.com/v1", "kind": "RebootTemplate",
                    "namespace": "default", "name": "reboot"}
        steps = {"drain": {}, "external": {"after": "0s", "templateRef": template},
                 "replace": {"after": "0s"}}
        self.cluster.create(budget("b", 3))
        for step, spec in steps.items():
            self.cluster.add_node(step, sick=True, labels={"step": step})
            built = escalating_policy(step, key=f"example.com/{step}", **{step: spec})
            built["spec"]["nodeSelector"] = {"matchLabels": {"step": step}}
            self.cluster.create(built)
        operator = self.start_dry_run()

        def started():
            return sorted((line["node"], line["policy"], line["step"])
                          for line in operator.logged("would start repair"))

        eventually(started, [(step, step, step) for step in steps])
        stays(started, [(step, step, step) for step in steps], seconds=3)
        self.assertNotIn("DrainStarted", [line["reason"] for line in operator.logged("repair")])
        self.assert_it_only_read(operator)


if __name__ == "__main__":
    main()
