"""The demo shows what it promises, and leaves nothing behind however it ends."""

import re
import shutil
import signal
import sys
import tempfile
import unittest
from pathlib import Path

from harness import Process, eventually, main
from harness.process import scratch_folders


def children_of(pid):
    return [int(child) for task in Path(f"/proc/{pid}/task").iterdir()
            for child in (task / "children").read_text().split()]


def is_alive(pid, named=""):
    try:
        status = Path(f"/proc/{pid}/status").read_text()
        return status.startswith(f"Name:\t{named}") and "\nState:\tZ" not in status
    except OSError:
        return False


class Demo(unittest.TestCase):
    def setUp(self):
        folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, folder)
        self.demo = Process([sys.executable, "-B", Path(__file__).absolute().with_name("demo.py")],
                            folder / "demo.log")
        self.addCleanup(self.demo.kill)

    def children_at(self, text):
        eventually(lambda: self.demo.check_running() or text in self.demo.output(), timeout=180)
        children = children_of(self.demo.pid)
        self.assertGreaterEqual(len(children), 8)
        self.assertEqual(len(scratch_folders(self.demo.pid)), 1)
        return children

    def assert_left_nothing(self, children):
        self.assertEqual(list(filter(is_alive, children)), [])
        self.assertEqual(scratch_folders(self.demo.pid), [])

    def test_from_start_to_end(self):
        children = self.children_at("\n1. ")
        self.assertEqual(self.demo.wait(180), 0, self.demo.output())
        _, start, failed, repaired, mass_failure = re.split(r"\n\d\. ", self.demo.output())
        self.assertRegex(start, r"stood\sin\sfor")
        self.assertRegex(failed, r"worker-2 +True +first +true +example.com/kernel-fault")
        self.assertNotIn("web-2", failed)
        self.assertRegex(repaired, r"worker-2 +False +second +<none> +<none>")
        self.assertRegex(repaired, r"worker-2 +kernel-fault +Succeeded")
        self.assertRegex(repaired, r"(?s)TaintApplied.*DrainCompleted.*RebootRequested.*"
                                   r"NodeRebooted.*RepairSucceeded")
        self.assertRegex(mass_failure, r"GuardTripped +5 of 5 nodes match")
        self.assertEqual(len(re.findall(r"worker-\d +True +\w+ +<none> +<none>", mass_failure)), 5)
        self.assertEqual(re.findall(r"web-(\d)", mass_failure), ["1", "3", "4", "5"])
        self.assert_left_nothing(children)

    def test_ctrl_c(self):
        children = self.children_at("\n1. ")
        self.demo.signal(signal.SIGINT)
        self.assertEqual(self.demo.wait(), 130, self.demo.output())
        self.assertNotIn("Traceback", self.demo.output())
        self.assert_left_nothing(children)

    def test_even_kill_takes_the_children_along(self):
        children = eventually(lambda: [pid for pid in children_of(self.demo.pid)
                                       if is_alive(pid, named="etcd")])
        self.demo.kill()
        eventually(lambda: list(filter(is_alive, children)), [])


if __name__ == "__main__":
    main()
