"""The manual's links, paths, flags and examples are those of this tree and this binary."""

import json
import os
import re
import subprocess
import textwrap
import unittest
from pathlib import Path

from harness import (REPOSITORY, ClusterTest, documents, eventually, main, node, node_warden,
                     program, run_warden)
from harness.deploying import grant
from harness.objects import escalating_policy
from harness.paths import REPAIRS
from harness.process import child_environment

PAGES = {path: path.read_text() for pattern in ("*.md", "docs/*.md")
         for path in REPOSITORY.glob(pattern)}
MANUAL = "".join(PAGES.values())
LINK = r"\]\((?!https:)([^)#]*)#?([^)]*)\)"
FLAG = r"(?<![\w-])--?[a-zA-Z][\w-]*"
POLICY_HEAD = """\
apiVersion: warden.scality.com/v1alpha1
kind: NodeRemediationPolicy
metadata: {name: example}
spec:
  condition: {type: Example}
"""


def page(name):
    return PAGES[REPOSITORY / "docs" / name]


def blocks(language, text=MANUAL):
    return [textwrap.dedent(block) for block in re.findall(f"(?s)```{language}\n(.*?)```", text)]


def manifests():
    """A block that shows only a policy's `remediations` is made into a whole policy."""
    return [block if block.startswith("apiVersion") else POLICY_HEAD + textwrap.indent(block, "  ")
            for block in blocks("yaml") if block.startswith(("apiVersion", "remediations"))]


def anchors(text):
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"(?m)^#+ (.*)", text)}


class Manual(unittest.TestCase):
    def found(self, pattern, text=MANUAL):
        matches = re.findall(pattern, text, re.DOTALL)
        self.assertTrue(matches, f"nothing matches {pattern}")
        return matches

    def commands(self):
        listing, = self.found(r"Commands:(.*?)\nExamples:", run_warden("--help").stdout)
        return self.found(r"\n  ([a-z-]+) ", listing)

    def test_links_lead_somewhere(self):
        self.found(LINK)
        for source, text in PAGES.items():
            for target, anchor in re.findall(LINK, text):
                with self.subTest(page=source.name, target=target, anchor=anchor):
                    path = (source.parent / target).resolve() if target else source
                    self.assertTrue(path.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(PAGES[path]))

    def test_paths_exist(self):
        paths = self.found(r"[` ]((?:core|adapters|cmd|deploy|test|fixtures)/[a-z0-9_./*-]+)[`\s]")
        self.assertEqual([path for path in paths if not any(REPOSITORY.glob(path))], [])

    def test_the_source_names_only_pages_that_exist(self):
        named = {name for folder in ("adapters", "cmd", "core", "deploy", "test")
                 for path in (REPOSITORY / folder).rglob("*")
                 if path.suffix in (".c", ".h", ".py", ".yaml")
                 for name in re.findall(r"docs/[\w-]+\.md", path.read_text(errors="replace"))}
        self.assertIn("docs/runbook.md", named)
        self.assertEqual([name for name in named if REPOSITORY / name not in PAGES], [])

    def test_every_command_is_listed(self):
        listed = [name for name in self.commands() if f"`{name}`" in page("commands.md")]
        self.assertEqual(listed, self.commands())

    def test_each_command_that_is_shown_takes_its_flags(self):
        shown = self.found(r"(?m)(?:^|`|\$ )(?:kubectl warden|node-warden) ([a-z-]+)([^`#\n]*)",
                           "".join(blocks("sh") + blocks("console"))
                           + "".join(re.findall(r"`(?:kubectl |node-)warden [^`]+`", MANUAL)))
        shown += self.found(rf"`({'|'.join(self.commands())}) ([^`]*)`", MANUAL)
        for command, arguments in set(shown):
            with self.subTest(command=command, arguments=arguments):
                self.assertIn(command, self.commands())
                known = re.findall(FLAG, run_warden(command, "--help").stdout)
                self.assertLessEqual(set(re.findall(FLAG, arguments)), set(known))

    def test_the_example_objects_pass_plan(self):
        self.assertTrue(manifests())
        for example in manifests():
            with self.subTest(example):
                done = run_warden("plan", "-f", "-", stdin=example)
                self.assertEqual((done.returncode, done.stderr), (0, ""))
                self.assertNotIn("InvalidSpec", done.stdout)

    def test_what_is_shown_for_the_fixtures_is_the_real_output(self):
        for command, shown in self.found(r"\$ node-warden ([^\n]*fixtures/[^\n]*)\n(.*?)```"):
            output = run_warden(*(REPOSITORY / word if word.startswith("fixtures/") else word
                                  for word in command.split())).stdout
            for excerpt in shown.split("...\n"):
                self.assertIn(excerpt, output)


class Fleet(unittest.TestCase):
    """The rows of the table in docs/fleet.md."""

    SUNDAY = "2026-01-04T03:00:00Z"
    MONDAY_AT_NINE = "2026-01-05T08:00:00Z"

    def plan(self, faults, now=SUNDAY):
        nodes = []
        for zone in "abc":
            for pool, count in (("workers", 10), ("gpu", 4)):
                for name in (f"{pool}-{zone}{index}" for index in range(count)):
                    statuses = {"Ready": "True", "KernelFault": "False", "FilesystemFault": "False",
                                "GPUFault": "False", **faults.get(name, {})}
                    reported = [{"type": type_, "status": status, "lastHeartbeatTime": now,
                                 "lastTransitionTime": "2026-01-04T02:00:00Z"}
                                for type_, status in statuses.items()]
                    nodes.append(node(name, sick=None, conditions=reported, labels={
                        "pool": pool, "topology.kubernetes.io/zone": zone}))
        files = [*blocks("yaml", page("fleet.md")), *map(documents, nodes)]
        done = run_warden("plan", "-o", "json", "--now", now, "-f", "-",
                          stdin="\n---\n".join(files))
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return json.loads(done.stdout)

    def changed(self, plan, type_):
        return [change["node"] for change in plan["changes"] if change["type"] == type_]

    def waiting(self, plan):
        return {wait["node"]: wait["reason"] for wait in plan["waiting"]}

    def test_the_third_worker_waits(self):
        plan = self.plan({f"workers-{zone}0": {"KernelFault": "True"} for zone in "abc"})
        self.assertEqual(self.changed(plan, "cordon"), ["workers-a0", "workers-b0"])
        self.assertEqual(self.waiting(plan), {"workers-c0": "BudgetExhausted"})

    def test_a_lost_zone_is_left_alone(self):
        lost = {f"workers-a{index}": {"Ready": "Unknown"} for index in range(10)}
        plan = self.plan({**lost, "workers-b0": {"KernelFault": "True"}})
        self.assertEqual(self.changed(plan, "taint"), ["workers-b0"])
        self.assertEqual(self.waiting(plan), dict.fromkeys(lost, "GuardTripped"))

    def test_a_gpu_is_tainted_on_sunday_and_drained_on_monday(self):
        fault = {"gpu-a0": {"GPUFault": "True"}}
        plan = self.plan(fault)
        self.assertEqual((self.changed(plan, "taint"), self.changed(plan, "cordon")),
                         (["gpu-a0"], []))
        self.assertEqual(self.changed(self.plan(fault, self.MONDAY_AT_NINE), "cordon"), ["gpu-a0"])

    def test_two_gpus_in_one_zone_trip_the_guard(self):
        faults = dict.fromkeys(("gpu-a0", "gpu-a1"), {"GPUFault": "True"})
        self.assertEqual(self.waiting(self.plan(faults)), dict.fromkeys(faults, "GuardTripped"))


class OnACluster(ClusterTest):
    def run_script(self, script, **files):
        """In a folder that holds these YAML files, with the plugin installed."""
        folder = Path(self.plane.new_path("manual"))
        folder.mkdir()
        (folder / "kubectl").symlink_to(program("kubectl"))
        (folder / "kubectl-warden").symlink_to(Path(node_warden()).resolve())
        for name, text in files.items():
            (folder / f"{name}.yaml").write_text(text)
        done = subprocess.run(
            ["bash", "-e", "-o", "pipefail", "-c", script], cwd=folder, stdin=subprocess.DEVNULL,
            capture_output=True, text=True, timeout=180, check=False,
            env=child_environment({"PATH": f"{folder}:{os.environ['PATH']}", "HOME": str(folder),
                                   "KUBECONFIG": str(self.plane.kubeconfig)}))
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def test_the_api_server_accepts_every_example(self):
        for example in manifests():
            with self.subTest(example):
                self.plane.kubectl("create", "--dry-run=server", "--validate=strict", "-f", "-",
                                   stdin=example)

    def test_the_first_policy_works_as_typed(self):
        self.cluster.add_node("worker-1", sick=None)
        self.start_elected()
        text = page("first-policy.md")
        output = self.run_script("".join(blocks("sh", text)), drill=blocks("yaml", text)[0])
        self.assertIn("example.com/drill:NoSchedule is on the node", output)
        self.assertEqual(self.cluster.tainted("example.com/drill"), [])
        conditions = self.cluster.node("worker-1")["status"]["conditions"]
        self.assertEqual([each["type"] for each in conditions], ["Ready"])

    def follow(self, heading, block=0):
        section = page("runbook.md").split(f"\n## {heading}\n")[1]
        return self.run_script(blocks("sh", section)[block].replace("NODE", "n1"))

    def test_the_runbook_works_as_typed(self):
        grant(self.plane, "drain")
        self.cluster.add_node("n1", sick=True)
        self.cluster.add_pod("scratch", "n1", controller=None)
        self.cluster.create(escalating_policy("p", drain={}))
        self.start_elected()
        eventually(lambda: self.cluster.events("DrainBlocked", "n1") != [])
        self.assertRegex(self.follow("Find why a drain is stuck"), "default/scratch .*controller")

        self.follow("Pause everything", block=1)
        eventually(lambda: self.cluster.reason("p"), "Paused")
        self.follow("Pause everything")
        eventually(lambda: self.cluster.reason("p"), "NodesRemediated")

        eventually(lambda: len(self.cluster.items(REPAIRS)), 1)
        self.follow("Release a node")
        self.assertEqual(self.cluster.tainted(), [])
        self.assertIn("DrainBlocked", self.follow("Find what happened to a node"))


if __name__ == "__main__":
    main()
