"""How long `status` takes on a real API server with 5,000 large nodes, a tenth of them sick.

Each figure is the median of nine runs. Two seconds or more of wall time fail the benchmark. The CPU
times say how much of that is ours, and what a busy machine has added.
"""

import os
import statistics
import sys
import time
from typing import NamedTuple

from large_nodes import in_parallel, populate
from harness import ControlPlane, Operator, budget, eventually, policy, run_warden

COUNT, SICK, TAINTED, POLICY_COUNT = 5000, 500, 100, 5
RUNS, SECONDS_MAX = 9, 2


class Run(NamedTuple):
    wall_s: float
    own_cpu_s: float
    server_cpu_s: float
    lines: float


def clocks(plane: ControlPlane) -> tuple[float, float, float]:
    times = os.times()
    return (time.monotonic(), times.children_user + times.children_system,
            plane.apiserver.cpu_seconds() + plane.etcd.cpu_seconds())


def time_status(plane: ControlPlane) -> Run:
    before = clocks(plane)
    done = run_warden("status", f"--kubeconfig={plane.kubeconfig}")
    wall_s, own_cpu_s, server_cpu_s = (end - start for start, end in zip(before, clocks(plane)))
    assert done.stdout.startswith(f"{COUNT} nodes"), done.stderr
    return Run(wall_s, own_cpu_s, server_cpu_s, len(done.stdout.splitlines()))


def main() -> int:
    with ControlPlane() as plane:
        cluster = plane.cluster
        in_parallel(cluster.make_sick, populate(cluster, COUNT)[:SICK])
        cluster.create(budget("all", TAINTED))
        cluster.create(policy("p"))
        cluster.create_all(policy(f"p{index}", key=f"example.com/k{index}",
                                  condition={"type": "KernelDeadlock"})
                           for index in range(1, POLICY_COUNT))
        with Operator(plane, ["--leader-elect"]):
            eventually(lambda: cluster.status("p").get("remediatedCount"), TAINTED, timeout=300)
            runs = [time_status(plane) for _ in range(RUNS)]
    median = Run(*(statistics.median(column) for column in zip(*runs)))
    print(f"status printed {median.lines:.0f} lines in {median.wall_s:.2f} s, at a load of "
          f"{os.getloadavg()[0]:.1f} on {os.cpu_count()} cores. CPU time: {median.own_cpu_s:.2f} s "
          f"its own, {median.server_cpu_s:.2f} s in the API server and etcd")
    return int(median.wall_s >= SECONDS_MAX)


if __name__ == "__main__":
    sys.exit(main())
