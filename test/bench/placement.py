"""Reviews a second of a 4 KB pod, over TLS, with one policy and with 200 on 5,000 namespaces.

The load runs on the same machine, on 16 connections. The two servers take turns, so that noise
falls on both, and each figure is the median of three rounds. The first round also pays for
each namespace's first review, which tries every policy; later ones look the result up.
"""

import json
import statistics
import subprocess
from pathlib import Path
from typing import NamedTuple

from harness import Json, node_warden, pod
from harness.objects import placement, review
from harness.placement import Standalone

ROUNDS, SECONDS, POD_BYTES = 3, 1.5, 4096
POOL = {"key": "pool", "operator": "Equal", "value": "prod", "effect": "NoSchedule"}
GIVEN = [{"key": f"node.kubernetes.io/{key}", "operator": "Exists", "effect": "NoExecute",
          "tolerationSeconds": 300} for key in ("not-ready", "unreachable")]


class Figures(NamedTuple):
    per_second: float
    p50_ms: float
    p99_ms: float
    server_cpu_us: float


def policies(count: int) -> list[Json]:
    """Policy N takes 25 namespaces by a pattern."""
    return [placement(f"p{index}", f"team-({'|'.join(f'{index * 25 + k:04}' for k in range(25))})",
                      priority=index,
                      nodeSelector={"enforce": {"pool": "prod"}, "allowed": {"disk": ["ssd"]}},
                      tolerations={"default": [POOL], "allowed": []}) for index in range(count)]


def sample_review(placed: bool) -> str:
    """Grown with many small members, as a real pod is, and not with one long string."""
    item = pod("web-5d4f8c7b9-x2x7k", namespace="team-0000", labels={"app": "web"},
               nodeSelector={"disk": "ssd", **({"pool": "prod"} if placed else {})},
               tolerations=[*GIVEN, *([POOL] if placed else [])])
    variables = item["spec"]["containers"][0].setdefault("env", [])
    while len(json.dumps(item, separators=(",", ":"))) < POD_BYTES:
        variables.append({"name": f"SETTING_{len(variables)}", "value": "some value"})
    return json.dumps(review(item), separators=(",", ":"))


def measure(server: Standalone, path: str, namespaces: int) -> Figures:
    mutating = path == "/mutate-pods"
    before = server.process.cpu_seconds()
    output = subprocess.run(
        [Path(node_warden()).parent / "test/bench_reviews",
         f"https://127.0.0.1:{server.port}{path}", server.authority.certificate,
         sample_review(placed=not mutating), str(namespaces), str(SECONDS),
         '"patch":' if mutating else '"allowed":true'],
        check=True, stdout=subprocess.PIPE, text=True).stdout
    reviews, seconds, p50, p99 = map(float, output.split())
    spent = server.process.cpu_seconds() - before
    return Figures(reviews / seconds, p50, p99, spent / reviews * 1e6)


def main() -> None:
    print("hook            policies  namespaces  reviews/s  p50 ms  p99 ms  server CPU us")
    with Standalone(policies(1)) as small, Standalone(policies(200)) as large:
        cases = [(small, 1, 1), (large, 200, 5000)]
        for path in ("/mutate-pods", "/validate-pods"):
            rounds = [[measure(server, path, namespaces) for server, _, namespaces in cases]
                      for _ in range(ROUNDS)]
            for (_, count, namespaces), samples in zip(cases, zip(*rounds)):
                rate, p50, p99, cpu = map(statistics.median, zip(*samples))
                print(f"{path:15} {count:8} {namespaces:11} {rate:10.0f} "
                      f"{p50:7.2f} {p99:7.2f} {cpu:14.0f}")


if __name__ == "__main__":
    main()
