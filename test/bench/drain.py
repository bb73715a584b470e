"""The API server's cost of a drain that waits for a PodDisruptionBudget, beside `kubectl drain`.

Each runs for the same time on a real API server and etcd, and is measured by the server's own
metrics: first from its start, then once it has settled into waiting. The operator's figures leave
out its watches and its status, which it has with or without a drain.
"""

import time
from typing import NamedTuple

from harness import ControlPlane, Operator, Options, eventually, pod
from harness.deploying import grant
from harness.objects import disruption_budget, escalating_policy
from harness.serving import parse_metrics

OTHER_PODS, SECONDS = 3000, 60
RESOURCES = ("pods", "nodes", "daemonsets", "volumeattachments")


class Cost(NamedTuple):
    pods_read: float  # From etcd, by lists.
    requests: float
    server_ms: float


def cost_so_far(plane: ControlPlane) -> Cost:
    metrics = parse_metrics(plane.cluster.request("GET", "/metrics", accept="text/plain").body)

    def total(name: str, *resources: str) -> float:
        return sum(value for key, value in metrics.items()
                   if key.startswith(name + "{") and 'verb="WATCH"' not in key
                   and any(f'resource="{resource}"' in key for resource in resources))

    return Cost(total("apiserver_storage_list_fetched_objects_total", "pods"),
                total("apiserver_request_total", *RESOURCES),
                total("apiserver_request_duration_seconds_sum", *RESOURCES) * 1000)


def measure(plane: ControlPlane, name: str, before: Cost) -> None:
    for period in ("first", "second"):
        time.sleep(SECONDS)
        after = cost_so_far(plane)
        cost = Cost(*(late - early for late, early in zip(after, before)))
        print(f"{name:<14}{period:>7} {SECONDS} s: {cost.pods_read:6.0f} pods read from etcd, "
              f"{cost.requests:3.0f} requests, {cost.server_ms:5.0f} ms in the server", flush=True)
        before = after


def main() -> None:
    with ControlPlane(Options(controllers=("disruption-controller",))) as plane:
        cluster = plane.cluster
        grant(plane, "drain")
        cluster.add_node("n1")
        cluster.add_node("n2")
        cluster.create_all([pod(f"other-{index}", nodeName="n2") for index in range(OTHER_PODS)])
        cluster.add_pod("db", "n1", labels={"app": "db"})
        cluster.create(disruption_budget("db", "db", minAvailable=1))

        before = cost_so_far(plane)
        kubectl = plane.spawn("kubectl", f"--kubeconfig={plane.kubeconfig}", "drain", "n1")
        measure(plane, "kubectl drain", before)
        assert kubectl.running(), kubectl.output()
        kubectl.kill()
        plane.kubectl("uncordon", "n1")

        cluster.create(escalating_policy("p", drain={}))
        with Operator(plane) as operator:
            eventually(lambda: cluster.status("p").get("selectedCount"), 2)
            cluster.make_sick("n1")
            measure(plane, "node-warden", cost_so_far(plane))
            assert cluster.events("DrainBlocked", "n1"), operator.output()


if __name__ == "__main__":
    main()
