"""run --record, and replays of what it wrote."""

import json
import stat

from harness import POLICIES, ClusterTest, documents, eventually, main, policy, run_warden


class Recording(ClusterTest):
    def setUp(self):
        self.path = self.plane.new_path("recording.ndjson")

    def taint_one_node(self, *flags):
        self.cluster.add_node("n1", sick=True)
        self.cluster.create(policy("p"))
        operator = self.start_operator(*flags)
        eventually(lambda: self.cluster.reason("p"), "NodesRemediated")
        return operator

    def test_it_survives_a_kill_amid_writes_and_the_restart_after(self):
        names = self.cluster.add_nodes(100, sick=True)
        self.cluster.create(policy("p"))
        operator = self.start_operator(f"--record={self.path}")
        eventually(lambda: self.path.exists() and '"changed"' in self.path.read_text())
        operator.kill()
        incident = self.path.read_text()
        for name in self.cluster.tainted():
            self.assertIn(f'"kind":"Node","name":"{name}","version"', incident)

        operator = self.start_operator(f"--record={self.path}")
        eventually(self.cluster.tainted, names)
        self.assertEqual(operator.stop(), 0)
        kept = self.path.with_name(f"{self.path.name}.1")
        self.assertEqual(kept.read_text(), incident)
        self.assert_replays(kept, "add taint", "without a marker")
        self.assert_replays(self.path, "stopping")

    def test_it_ends_at_a_cap_that_the_cluster_does_not_fit_in_and_the_operator_goes_on(self):
        operator = self.taint_one_node(f"--record={self.path}", "--record-max-bytes=2000")
        self.cluster.heal("n1")
        eventually(self.cluster.tainted, [])
        self.assertEqual([line["cause"] for line in operator.logged("recording stopped")],
                         ["it has reached its size limit"])
        self.assertLessEqual(self.path.stat().st_size, 2000)
        self.assertEqual(json.loads(self.path.read_text().splitlines()[-1]),
                         {"recording": "end", "reason": "size limit"})
        self.assert_replays(self.path, "at its size limit")

    def test_it_rotates_within_its_cap_and_each_file_replays_alone(self):
        operator = self.taint_one_node(f"--record={self.path}", "--record-max-bytes=60000")
        previous = self.path.with_name(f"{self.path.name}.previous")
        while not (previous.exists() and '"continued":true' in previous.read_text()):
            for change, tainted in ((self.cluster.heal, []), (self.cluster.make_sick, ["n1"])):
                change("n1")
                eventually(self.cluster.tainted, tainted)
            self.assertEqual(operator.logged("recording stopped"), [])
        self.assertEqual(operator.stop(), 0)

        files = sorted(self.path.parent.glob(f"{self.path.name}*"))
        self.assertEqual(files, [self.path, previous])
        self.assertLessEqual(sum(file.stat().st_size for file in files), 60000)
        self.assert_replays(self.path, "stopping", "middle of a run")
        self.assert_replays(previous, "condition Sick is True", "add taint", "at its size limit")
        trial = run_warden("replay", previous, "-f", "-", stdin=documents(policy("q", key="a/b")))
        self.assertIn("add taint a/b", trial.stdout, trial.stderr)

    def test_a_full_disk_costs_one_line_in_the_log(self):
        operator = self.taint_one_node("--record=/dev/full")
        self.assertEqual(operator.stop(), 0)
        self.assertEqual([line["cause"] for line in operator.logged("recording stopped")],
                         ["No space left on device"])

    def test_it_holds_no_credentials_and_no_other_annotations(self):
        private = {"example.com/password": "hunter2"}
        self.cluster.add_node("n2", annotations={**private, "karpenter.sh/do-not-repair": "true"})
        operator = self.taint_one_node(f"--record={self.path}", "--leader-elect")
        self.cluster.patch(f"{POLICIES}/p", {"metadata": {"annotations": private}})
        self.cluster.heal("n1")
        eventually(lambda: self.cluster.reason("p"), "NoRemediation")
        self.assertEqual(operator.stop(), 0)

        text = self.path.read_text()
        for secret in (*operator.token().split("."), "hunter2", "-----BEGIN"):
            self.assertNotIn(secret, text)
        self.assertIn("karpenter.sh/do-not-repair", text)
        self.assertEqual(stat.S_IMODE(self.path.stat().st_mode), 0o600)
        self.assert_replays(self.path, "2 changes")

    def test_a_dry_run_can_be_recorded(self):
        self.cluster.add_node("n1", sick=True)
        self.cluster.create(policy("p"))
        operator = self.start_operator("--dry-run", f"--record={self.path}")
        eventually(lambda: "would add taint" in operator.output())
        self.assertEqual(operator.stop(), 0)
        self.assert_replays(self.path, "1 change ")

    def test_an_unusable_path_or_cap_is_refused(self):
        for flags, cause in (([f"--record={self.path}/below"], "No such file or directory"),
                             ([f"--record={self.path}", "--record-max-bytes=9"], "at least 1024")):
            operator = self.start_operator(*flags)
            self.assertEqual(operator.wait(), 2)
            self.assertIn(cause, operator.output())


if __name__ == "__main__":
    main()
