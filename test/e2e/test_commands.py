"""status, history, pause, resume, release, maintain and completion, on a real API server."""

import json
import os
import re
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

from harness import (DEPLOY, KEY, NODES, POLICIES, REPOSITORY, ClusterTest, Process, budget,
                     condition, eventually, main, node, node_warden, policy, program, run_warden,
                     stays, timestamp)
from harness.objects import disruption_budget, escalating_policy, maintenance, micro_timestamp
from harness.paths import GROUP_VERSION, LEASE, MAINTENANCES
from harness.process import child_environment
from harness.repairs import await_message, step
from harness.warden import run_on_terminal

RELEASED = "warden.scality.com/released"
HOSTILE = "disk \x1b[2J gone\nNothing needs attention."
DAY = 24 * 3600


class CommandTest(ClusterTest):
    rights = ["drain"]

    def refused(self, *arguments):
        return self.run_command(*arguments, status=2).stderr

    def json_of(self, *arguments):
        return json.loads(self.warden(*arguments, "-o", "json"))

    def problems(self):
        return [(each["reason"], each.get("node")) for each in self.json_of("status")["problems"]]

    def on_terminal(self, *arguments, typed=""):
        return run_on_terminal(*arguments, f"--kubeconfig={self.plane.kubeconfig}", typed=typed)[1]

    def paused(self):
        return [each["metadata"]["name"] for each in self.cluster.items(POLICIES)
                if each["spec"].get("paused")]


class Status(CommandTest):
    def test_a_stuck_drain_is_traced_to_its_pod_and_budget_and_the_node_is_released(self):
        cluster = self.cluster
        cluster.add_nodes(2, sick=True)
        cluster.add_node("well")
        cluster.add_pod("db-0", "n0", labels={"app": "db"})
        pdb = "/apis/policy/v1/namespaces/default/poddisruptionbudgets/db"
        cluster.create(disruption_budget("db", "db", minAvailable=1))
        self.addCleanup(cluster.delete, pdb)
        cluster.patch(f"{pdb}/status", {"status": {
            "observedGeneration": 1, "disruptionsAllowed": 0, "currentHealthy": 1,
            "desiredHealthy": 1, "expectedPods": 1}})
        cluster.create(escalating_policy("p", drain={}))
        cluster.create(budget("all", 1))
        self.start_elected()
        eventually(self.problems, [("DrainBlocked", "n0")])

        screen = self.warden("status")
        self.assertRegex(screen, r"Needs attention\n  ! DrainBlocked n0 \(nrp/p\): .*default/db-0")
        self.assertRegex(screen, r"disruption budget db\b")
        self.assertRegex(screen, r"nrb/all +Exhausted")
        self.assertRegex(screen, r"\n  n1 +nrp/p +BudgetExhausted")
        self.assertNotIn("\x1b", screen)
        self.warden("status", "--exit-code", status=1)
        (problem,) = self.json_of("status")["problems"]
        self.assertIn(problem["message"], self.warden("explain", "n0"))

        self.assertIn(f"node/n0 released: undid the taint {KEY}:NoSchedule, the cordon and the "
                      "repair", self.warden("release", "node/n0"))
        self.assertEqual((cluster.taints("n0"), cluster.node("n0")["spec"].get("unschedulable")),
                         ([], None))
        eventually(cluster.tainted, ["n1"])
        self.warden("status", "--exit-code", status=0)
        self.assertIn("unchanged", self.warden("release", "well"))
        self.assertIn('no node "nope"', self.refused("release", "nope"))
        eventually(lambda: re.search(r"(?s)Cancelled after.*Cause: Sick.*DrainStarted",
                                     self.warden("history", "n0")))

    def test_it_fits_a_terminal_and_hides_no_kind_of_problem(self):
        cluster = self.cluster
        cluster.add_nodes(60, sick=True)
        cluster.create_all(policy(f"silent-{index}", key=f"example.com/k{index}",
                                  condition={"type": "Absent"}) for index in range(30))
        cluster.create(policy("tripped", guard={"maxAffectedPercent": 10}))
        cluster.create(policy("wrong", key="example.com/wrong", condition={"type": "Ready"}))
        self.assertEqual([reason for reason, _ in self.problems()[:5]],
                         ["NoLeader", "InvalidSpec", "GuardTripped", "NoSignal", "NoSignal"])

        shown = self.on_terminal("status")
        self.assertIn("\x1b[31m", shown)
        lines = re.sub(r"\x1b\[\d*m", "", shown.rsplit("\x1b[K", 1)[1]).splitlines()
        self.assertLess(sum(max(len(line) - 1, 0) // 80 + 1 for line in lines), 24, shown)
        for phrase in ("NoLeader", "InvalidSpec", "GuardTripped", "NoSignal", "--all"):
            self.assertIn(phrase, shown)
        self.assertLess(len(self.warden("status").splitlines()), 40)
        self.assertEqual(len(re.findall(r"\n  n\d\d ", self.warden("status", "--all"))), 60)

    def test_watch_follows_the_cluster_and_keeps_a_nodes_words_as_text(self):
        cluster = self.cluster
        cluster.add_node("n1")
        cluster.create(policy("p", enter="1h", condition={"type": "Sick", "message": "disk"}))
        command = [node_warden(), "status", "--watch", f"--kubeconfig={self.plane.kubeconfig}"]
        with Process(command, self.plane.new_path("status.log")) as watch:
            eventually(lambda: "No node is tainted" in watch.output())
            cluster.patch(f"{NODES}/n1/status", {"status": {"conditions": [
                {**condition("Sick", "True"), "message": HOSTILE}]}})
            row = eventually(lambda: re.search(".*EnterDebounce.*\n", watch.output()))[0]
        self.assertIn("Nothing needs attention", row)
        self.assertNotIn("\x1b", row)


class Pausing(CommandTest):
    def test_pause_waits_for_no_webhook_and_resume_shows_what_would_start(self):
        cluster = self.cluster
        cluster.add_node("n1", sick=True)
        cluster.create(policy("p"))
        cluster.create(policy("q", key="example.com/q"))
        listener = self.hang_the_webhook()
        self.assertIn('"typo"', self.refused("pause", "p", "typo"))
        self.assertIn("either names or --all", self.refused("pause"))
        self.assertEqual(self.paused(), [])
        self.assertEqual(self.warden("pause", "p"), "nrp/p paused\n")
        self.assertEqual(self.warden("pause", "--all"),
                         "nrp/p unchanged: it was already paused\nnrp/q paused\n")
        self.assertRaises(BlockingIOError, listener.accept)
        listener.close()

        self.start_elected()
        eventually(lambda: cluster.reason("p"), "Paused")
        self.assertRegex(self.plane.kubectl("get", "nrp", "p").stdout, r"\bPaused\b")
        self.assertIn("Resume? [y/N]", self.on_terminal("resume", "p", typed="\n"))
        changes = self.json_of("resume", "nrp/p", "--dry-run")["plan"]["changes"]
        self.assertEqual([(each["node"], each["key"]) for each in changes], [("n1", KEY)])
        self.assertEqual((self.paused(), cluster.tainted()), (["p", "q"], []))

        self.assertRegex(self.warden("resume", "p"), r"(?s)\+  n1  add taint.*nrp/p resumed")
        eventually(cluster.tainted, ["n1"])
        self.assertIn("nrp/q resumed", self.on_terminal("resume", "--all", typed="y\n"))
        self.assertEqual(self.paused(), [])

    def test_what_resume_cannot_read_is_not_said_to_be_running(self):
        self.cluster.add_node("n1")
        self.cluster.create(maintenance("m", nodeNames=["n1"], paused=True))
        proxy = self.start_proxy()
        proxy.refuse(lambda request: request.path == MAINTENANCES
                     and "includeObject" not in request.query, 403)
        kubeconfig = self.plane.kubeconfig_for(self.plane.admin_token, proxy.url)
        done = run_warden("resume", "m", f"--kubeconfig={kubeconfig}")
        self.assertEqual(done.returncode, 2, done.stdout)
        self.assertIn("nmt/m could not be read", done.stderr)

    def hang_the_webhook(self):
        """Installs the shipped webhook for updates, on a socket that never answers."""
        listener = socket.create_server(("127.0.0.1", 0))
        listener.setblocking(False)
        self.addCleanup(listener.close)
        shipped = json.loads(self.plane.kubectl("create", "--dry-run=client", "-o", "json", "-f",
                                                DEPLOY / "base/webhooks.yaml").stdout)
        shipped["webhooks"] = [
            {**hook, "timeoutSeconds": 1,
             "clientConfig": {"url": f"https://127.0.0.1:{listener.getsockname()[1]}"}}
            for hook in shipped["webhooks"] if hook["name"].startswith("update.noderemediationpol")]
        self.cluster.create(shipped)
        self.addCleanup(self.plane.kubectl, "delete", "validatingwebhookconfiguration/node-warden")

        def is_called_for_more_than_a_pause():
            self.cluster.patch(f"{POLICIES}/p?dryRun=All",
                               {"spec": {"paused": True, "priority": 7}})
            try:
                listener.accept()[0].close()
            except BlockingIOError:
                return False
            return True
        eventually(is_called_for_more_than_a_pause, True)
        return listener

    def test_a_stalled_policy_is_resumed_and_a_failed_repair_released(self):
        cluster = self.cluster
        for name in ("n1", "n2", "n3", "n4"):
            cluster.add_node(name, boot_id="boot-1", sick=True)
        cluster.create(budget("all", "100%"))
        cluster.create(escalating_policy("p", reboot={"timeout": "1s"}))
        self.start_elected()
        eventually(lambda: cluster.reason("p", "Stalled"), "RepairsStalled", timeout=90)
        self.assertIn("RepairsStalled", self.plane.kubectl("get", "nrp").stdout)
        failed = [name for name in cluster.tainted() if step(cluster, name) == "Failed"]
        (spared,) = set(cluster.tainted()) - set(failed)
        await_message(cluster, spared, "is stalled")
        self.assertEqual(self.problems(),
                         [("RepairsStalled", None), *(("RepairFailed", name) for name in failed)])
        self.assertIn("is stalled", self.warden("explain", spared))

        self.assertEqual(self.json_of("release", failed[0])["results"][0]["result"], "released")
        stays(lambda: (cluster.taints(failed[0]), step(cluster, failed[0])), ([], ""))
        self.assertRegex(self.warden("resume", "p"), rf"(?s){spared}.*failures are forgotten")
        eventually(lambda: len(cluster.events("RebootRequested", spared)), 1)

    def test_a_release_that_no_operator_answers_says_so_and_is_done_later(self):
        cluster = self.cluster
        cluster.add_node("n1", sick=True)
        cluster.create(policy("p"))
        operator = self.start_elected()
        eventually(cluster.tainted, ["n1"])
        operator.kill()
        cluster.patch(LEASE, {"spec": {"renewTime": micro_timestamp(300)}})
        self.assertRegex(self.refused("release", "n1", "--timeout=0.3s"),
                         "still has the taint .*no operator answered: .* 5m.* ago")
        self.assertEqual(self.json_of("status")["leader"]["state"], "Expired")
        self.start_successor()
        eventually(cluster.tainted, [])
        cluster.heal("n1")
        eventually(lambda: cluster.annotation("n1", RELEASED), None)


class Maintaining(CommandTest):
    def test_a_node_is_held_drained_and_paused_with_all_the_rest(self):
        cluster = self.cluster
        cluster.add_nodes(2)
        cluster.add_pod("web-0", "n0")
        self.start_elected()
        self.assertIn('no node "nope"', self.refused("maintain", "n0", "nope"))
        self.assertIn("every node", self.refused("maintain", "-l", " "))
        self.assertIn("nmt/disk Drained: 1 of 1",
                      self.warden("maintain", "node/n0", "--name=disk", "--reason", HOSTILE,
                                  "--wait"))
        self.assertEqual(cluster.pods(), [])
        self.assertEqual(cluster.get(f"{MAINTENANCES}/disk")["spec"]["reason"], HOSTILE)
        self.assertRegex(self.warden("status"),
                         r"(?s)Nothing needs attention.*n0 +nmt/disk +Drained")
        self.assertIn("AlreadyRequested", self.refused("maintain", "n0", "--name=again"))
        cluster.delete(f"{MAINTENANCES}/again")
        cluster.await_gone(f"{MAINTENANCES}/again")

        self.assertEqual(self.warden("pause", "--all"), "nmt/disk paused\n")
        self.assertTrue(cluster.get(f"{MAINTENANCES}/disk")["spec"]["paused"])
        self.assertIn("nmt/disk resumed", self.warden("resume", "--all"))
        cluster.create(policy("p"))
        self.assertIn("no taint is added while the node is under maintenance",
                      self.warden("explain", "n0"))
        self.assertIn("the cordon", self.warden("release", "n0"))
        self.assertEqual(cluster.taints("n0"), [])

    def test_a_reboot_rolls_through_a_pool_stops_at_a_failure_and_is_resumed(self):
        cluster = self.cluster
        for name, pool in (("a1", "a"), ("a2", "a"), ("b1", "b")):
            cluster.add_node(name, boot_id="boot-1", labels={"pool": pool})
        self.assertEqual(self.warden("maintain", "-l", "pool=a", "--reboot", "--dry-run"),
                         "node/a1 would be rebooted\nnode/a2 would be rebooted\n")
        self.start_elected()
        with ThreadPoolExecutor() as pool:
            waiting = pool.submit(self.refused, "maintain", "-l", "pool=a", "--reboot", "--wait")
            eventually(lambda: step(cluster, "a1"), "Rebooting")
            self.assertRegex(self.warden("status"), r"(?s)a1 +nmt/reboot-\w+ +Rebooting.*\n  a2 ")
            self.assertIn("(20m to recover)", self.warden("explain", "a1"))
            name = cluster.items(MAINTENANCES)[0]["metadata"]["name"]
            cluster.patch(f"{MAINTENANCES}/{name}", {"spec": {"timeout": "1s"}})
            self.assertIn("stopped at a failure of a1", waiting.result())
        cluster.patch(f"{MAINTENANCES}/{name}", {"spec": {"timeout": "20m", "verify": "0s"}})
        self.assertEqual(self.problems(), [("Stopped", None), ("RepairFailed", "a1")])
        self.warden("release", "a1")
        self.warden("resume", name)
        eventually(lambda: step(cluster, "a2"), "Rebooting")
        cluster.set_boot_id("a2", "boot-2")
        eventually(lambda: cluster.reason(name, "Ready", MAINTENANCES), "Completed")


class Rights(CommandTest):
    def test_an_editor_is_told_each_right_that_is_missing_and_the_manual_grants_them(self):
        kubectl = self.plane.kubectl
        self.cluster.add_node("n1", sick=True)
        self.cluster.create(policy("p"))
        self.start_elected()
        eventually(self.cluster.tainted, ["n1"])
        kubectl("create", "serviceaccount", "sre")
        kubectl("create", "clusterrolebinding", "sre", "--clusterrole=node-warden-editor",
                "--serviceaccount=default:sre")
        kubeconfig = self.plane.kubeconfig_for(self.plane.token("sre", "default"))

        def said(*arguments):
            done = run_warden(*arguments, f"--kubeconfig={kubeconfig}")
            return done.stdout + done.stderr

        def follow_the_manual(role):
            manual = (REPOSITORY / "docs/commands.md").read_text()
            for line in re.findall(rf"^kubectl (create \w+ {role} .*)", manual, re.MULTILINE):
                kubectl(*line.replace("--group=sre", "--serviceaccount=default:sre").split())
        eventually(lambda: "no policy" in said("pause", "typo"))
        for command in (["status"], ["explain", "n1"], ["resume", "p"], ["maintain", "n1"],
                        ["release", "n1"], ["plan", "--live"]):
            self.assertRegex(said(*command), r'cannot (list|watch) resource "nodes"')
        follow_the_manual("node-reader")
        eventually(lambda: "the right to get leases" in said("status"))
        self.assertIn('cannot patch resource "nodes"', said("release", "n1"))
        follow_the_manual("lease-reader")
        eventually(lambda: " leads" in said("status"))
        follow_the_manual("node-patcher")
        eventually(lambda: "node/n1 released" in said("release", "n1"))


class History(CommandTest):
    def test_it_is_in_order_of_time_across_pages_and_filtered(self):
        self.cluster.create_all({
            "apiVersion": GROUP_VERSION, "kind": "NodeRepair", "metadata": {"name": f"r{days:02}"},
            "spec": {"nodeName": "gone" if days % 2 else "other"},
            "status": {"outcome": "Succeeded", "cause": HOSTILE, "evictedCount": 1,
                       "evictedPods": ["shop/web-0"], "startTime": timestamp(days * DAY + 600),
                       "endTime": timestamp(days * DAY)}} for days in range(25))

        def names(*arguments):
            items = self.json_of("history", *arguments)["items"]
            return [each["metadata"]["name"] for each in items]
        self.assertEqual(names(), [f"r{days:02}" for days in reversed(range(25))])
        self.assertEqual(names("gone", "--since", "6d"), ["r05", "r03", "r01"])
        self.assertEqual(names("--since", "1d12h"), ["r01", "r00"])
        self.assertEqual(names("--since", timestamp(3600)), ["r00"])
        table = self.warden("history")
        self.assertEqual((len(table.splitlines()), "\x1b" in table), (26, False))
        self.assertIn("Evicted: shop/web-0", self.warden("history", "gone"))
        self.assertIn("No repair", self.warden("history", "n9"))
        self.assertIn("neither a duration", self.refused("history", "--since", "week"))


class Shell(CommandTest):
    def test_bash_and_kubectl_complete_commands_flags_and_names(self):
        self.cluster.add_nodes(2)
        self.cluster.create(policy("p"))
        folder = self.plane.new_path("bin")
        folder.mkdir()
        for name in ("node-warden", "kubectl-warden", "kubectl_complete-warden"):
            (folder / name).symlink_to(node_warden())
        env = child_environment({"PATH": f"{folder}:{os.environ['PATH']}",
                                 "KUBECONFIG": str(self.plane.kubeconfig)})

        def words(*command):
            return subprocess.run(command, env=env, check=True, capture_output=True,
                                  text=True).stdout.split()

        def offered(*line):
            return words("bash", "-c", 'source <(node-warden completion bash); COMP_WORDS=("$@"); '
                         'COMP_CWORD=$(($# - 1)); _node_warden "$1"; echo "${COMPREPLY[@]}"',
                         "bash", "node-warden", *line)
        self.assertEqual(offered("re"), ["resume", "release", "replay"])
        self.assertEqual(offered("status", "--w"), ["--watch"])
        self.assertEqual(offered("status", "-o", ""), ["text", "json"])
        self.assertEqual(offered("release", ""), ["n0", "n1"])
        self.assertEqual(offered("pause", "--all", ""), ["p"])
        self.assertEqual(offered("release", "--context", "=", "absent", ""), [])
        self.assertEqual(words(program("kubectl"), "__complete", "warden", "explain", "n"),
                         ["n0", "n1", ":4"])
        self.assertEqual(words(program("kubectl"), "warden", "pause", "p"), ["nrp/p", "paused"])
        self.assertEqual(run_warden("completion", "csh").returncode, 2)

    def test_a_hidden_flag_has_no_values_to_offer(self):
        done = run_warden("__complete", "run", "--zap-log-level", "")
        self.assertEqual((done.returncode, done.stdout), (0, ":4\n"))

    def test_help_shows_no_empty_default(self):
        self.assertIn("  --reason TEXT\n", run_warden("maintain", "--help").stdout)

    def test_recursive_reads_subfolders_but_no_hidden_or_linked_ones(self):
        root = self.plane.new_path("manifests")
        for name, text in (("a/b/policy.json", json.dumps(policy("p"))),
                           ("nodes.json", json.dumps(node("n1", sick=True))),
                           (".github/ci.yaml", "not: a manifest")):
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
        (root / "a/loop").symlink_to(root)
        self.assertIn("There is no policy", run_warden("plan", "-f", root).stdout)
        self.assertIn("1 to add", run_warden("plan", "-R", "-f", root).stdout)


if __name__ == "__main__":
    main()
