"""How the cost of `plan` grows: each case at one size and at ten times that.

Time is CPU time, the least of three runs. Memory is the peak resident size. A ratio over twelve
fails the benchmark.
"""

import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Callable, Iterable, Iterator, NamedTuple

from harness import Json, budget, node, node_warden, pod, policy
from harness.objects import disruption_budget, escalating_policy

RUNS, GROWTH, RATIO_MAX = 3, 10, 12
NO_GUARD = {"maxAffectedPercent": 100}


class Cost(NamedTuple):
    cpu_s: float
    mib: float


def sick_nodes(count: int) -> Iterator[Json]:
    return (node(f"n{index}", sick=True) for index in range(count))


def evictions(pods: int, budgets: int) -> Iterator[Json]:
    yield policy("p", effect="NoExecute", guard=NO_GUARD)
    yield from workloads(500, pods, budgets)


def workloads(nodes: int, pods: int, budgets: int) -> Iterator[Json]:
    """Every node is sick. All pods are in one namespace, and no budget has a status."""
    yield from sick_nodes(nodes)
    for index in range(pods):
        yield pod(f"p{index}", nodeName=f"n{index % nodes}", controller="ReplicaSet",
                  labels={"a-chart": "shop", "app": f"app{index % budgets}"})
    for index in range(budgets):
        item = disruption_budget(f"b{index}", f"app{index}", minAvailable=1)
        item["spec"]["selector"]["matchLabels"]["a-chart"] = "shop"
        yield item


def policies(count: int) -> Iterator[Json]:
    yield from (policy(f"p{index}", key=f"example.com/k{index}") for index in range(count))
    yield from sick_nodes(500)


def drains(count: int) -> Iterator[Json]:
    yield escalating_policy("p", drain={})
    yield budget("all", "100%")
    yield from workloads(count, count * 20, count * 2)


CASES: list[tuple[str, int, Callable[[int], Iterable[Json]]]] = [
    ("pods, under 100 disruption budgets", 15_000, lambda size: evictions(size, 100)),
    ("disruption budgets, of ten pods each", 1_500, lambda size: evictions(size * 10, size)),
    ("policies, each firing on 500 nodes", 20, policies),
    ("drains, of 20 pods and two disruption budgets each", 500, drains),
]


def children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(path: Path) -> Cost:
    """GNU time starts it, since a child of Python would begin with Python's resident size.

    Its own times are in hundredths of a second, which is too coarse for the small cases.
    """
    before_s = children_cpu_s()
    done = subprocess.run(["time", "-f", "%M", node_warden(), "plan", "-f", path], check=True,
                          stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    return Cost(children_cpu_s() - before_s, int(done.stderr) / 1024)


def cost_of(items: Iterable[Json]) -> Cost:
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        file.writelines(json.dumps(item) + "\n" for item in items)
        file.flush()
        return min(measure(Path(file.name)) for _ in range(RUNS))


def main() -> int:
    worst = 0.0
    for name, size, build in CASES:
        small, large = cost_of(build(size)), cost_of(build(size * GROWTH))
        time_ratio, memory_ratio = large.cpu_s / small.cpu_s, large.mib / small.mib
        worst = max(worst, time_ratio, memory_ratio)
        print(f"{size:,} and {size * GROWTH:,} {name}: "
              f"{small.cpu_s:.3f} and {large.cpu_s:.3f} s ({time_ratio:.1f}x), "
              f"{small.mib:.0f} and {large.mib:.0f} MiB ({memory_ratio:.1f}x)", flush=True)
    return int(worst > RATIO_MAX)


if __name__ == "__main__":
    sys.exit(main())
