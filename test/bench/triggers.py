"""The cost of 50 policies of 5 triggers each on 5,000 nodes, beside one policy of one condition.

The operator has its webhook, metrics and election on. Each trigger has a reason pattern, a message
pattern and a label. Memory is the peak of the resident set. A heartbeat is the operator's CPU time
for 3,000 status updates that change nothing else.
"""

import time

from comparison import launch_warden
from large_nodes import in_parallel, populate
from harness import (NODES, POLICIES, STRATEGIC_PATCH, ControlPlane, Json, eventually, policy,
                     timestamp)

POLICY_COUNT, TRIGGERS, HEARTBEATS = 50, 5, 3000
TYPES = ["MemoryPressure", "DiskPressure", "PIDPressure", "KernelDeadlock", "Sick"]


def wide_policy(number: int) -> Json:
    item = policy(f"p{number}", key=f"example.com/p{number}")
    del item["spec"]["condition"]
    item["spec"]["triggers"] = [
        {"conditions": [{"type": TYPES[index], "reasons": [f"Fault({number}|{index})Error"],
                         "message": f"device \\w+ failed {number}"}],
         "labels": {"matchLabels": {"kubernetes.io/os": "linux"}}} for index in range(TRIGGERS)]
    return item


def measure(plane: ControlPlane, names: list[str], policies: list[Json]) -> None:
    cluster = plane.cluster
    cluster.create_all(policies)
    operator = launch_warden(plane)
    try:
        for item in policies:
            name = item["metadata"]["name"]
            eventually(lambda: cluster.status(name).get("selectedCount"), len(names), timeout=300)
        time.sleep(2)

        def beat(name: str) -> None:
            report = {"type": "MemoryPressure", "lastHeartbeatTime": timestamp()}
            cluster.patch(f"{NODES}/{name}/status", {"status": {"conditions": [report]}},
                          STRATEGIC_PATCH)
        before = operator.cpu_seconds()
        in_parallel(beat, names[:HEARTBEATS])
        time.sleep(1)
        heartbeat_us = (operator.cpu_seconds() - before) / HEARTBEATS * 1e6
        print(f"{len(policies):3} policies   {operator.peak_memory_mib():5.2f} MiB   "
              f"{heartbeat_us:4.0f} us a heartbeat")
    finally:
        operator.stop()
    for item in policies:
        cluster.patch(f"{POLICIES}/{item['metadata']['name']}", {"metadata": {"finalizers": None}})
    cluster.delete(POLICIES)


def main() -> None:
    with ControlPlane() as plane:
        names = populate(plane.cluster, 5000)
        measure(plane, names, [policy("p")])
        measure(plane, names, [wide_policy(number) for number in range(POLICY_COUNT)])


if __name__ == "__main__":
    main()
