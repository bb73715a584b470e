"""Memory and descriptors stay flat while nodes come and go under ever new names.

SOAK_SECONDS makes it go on for that long; by default it does a fixed, small number of rounds.
"""

import itertools
import os
import re
import statistics
import sys
import time
from pathlib import Path

from harness import NODES, ClusterTest, budget, eventually, main, node, policy, reserve_port
from harness.configs import config
from harness.serving import fetch, plain_metrics_flags

NODES_A_ROUND = 20
LIMIT = 4
WARM_UP_ROUNDS = 6
MEASURED_ROUNDS = 18
# A leak grows in both halves of the run. Connections that come and go move memory by up to 330 KiB.
STEADY_GROWTH_MAX_KIB = 96
GROWTH_MAX_KIB = 400


def memory_kib(pid):
    """Heap, stacks and data, counted page by page."""
    return int(re.search(r"Anonymous: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())[1])


def descriptors(pid):
    return len(os.listdir(f"/proc/{pid}/fd"))


class Soak(ClusterTest):
    def churn(self, serial):
        """Names, labels and taints are long and never come back, so that keeping any shows."""
        def unique(index):
            return f"{serial}-{index}-".ljust(63, "x")

        self.cluster.create_all(
            node(unique(index), sick=index % 2 == 0,
                 labels={f"l{each}.example.com/{unique(index)}": "" for each in range(16)},
                 taints=[{"key": f"example.com/{unique(index)}", "effect": "NoSchedule"}])
            for index in range(NODES_A_ROUND))
        first = eventually(lambda: (names := self.cluster.tainted())[LIMIT - 1:] and names)
        self.cluster.heal(*first[:2])
        eventually(lambda: len(set(self.cluster.tainted()) - set(first)), 2)
        self.cluster.delete(NODES)

    def test_memory_and_descriptors_are_flat(self):
        self.cluster.create_all([
            budget("b", LIMIT),
            policy("p", guard={"maxAffectedPercent": 100, "topologyKey": "kubernetes.io/hostname"},
                   debounce={"enter": "0s", "exit": "0s", "flap": {"count": 5, "window": "1h"}}),
            config("c", r"\d+-\d-x+", labels={"example.com/configured": "true"})])
        proxy, port = self.start_proxy(), reserve_port()
        operator = self.start_elected(*plain_metrics_flags(port), via=proxy.url)
        until = time.monotonic() + float(os.environ.get("SOAK_SECONDS", 0))
        samples = []
        for serial in itertools.count(1):
            self.churn(serial)
            self.assertEqual(fetch(port, "/metrics").status, 200)
            samples.append((memory_kib(operator.pid), descriptors(operator.pid)))
            if serial >= WARM_UP_ROUNDS + MEASURED_ROUNDS and time.monotonic() >= until:
                break
            if serial % WARM_UP_ROUNDS == WARM_UP_ROUNDS // 2:
                proxy.cut()

        memory, open_files = zip(*samples[WARM_UP_ROUNDS:])
        part = len(memory) // 3
        early, middle, late = map(statistics.median,
                                  (memory[:part], memory[part:-part], memory[-part:]))
        print(f"{serial * NODES_A_ROUND} nodes: {early:.0f} KiB, then {late:.0f} KiB; at most "
              f"{max(open_files[:part])} descriptors, then {max(open_files[-part:])} ... ",
              end="", file=sys.stderr)
        self.assertLessEqual(min(middle - early, late - middle), STEADY_GROWTH_MAX_KIB, memory)
        self.assertLessEqual(late - early, GROWTH_MAX_KIB, memory)
        self.assertLessEqual(min(open_files[-part:]), max(open_files[:part]), open_files)
        self.assertEqual(operator.stop(), 0)


if __name__ == "__main__":
    main()
