"""Whether every Event arrives when 5,000 nodes fail at once under three policies, on a real API
server and etcd. Other nodes fall sick one at a time, first with the operator idle and then while
the Events wait, to see whether those delay a taint. Memory is the operator's resident set.
"""

import os
import time

from harness import ControlPlane, Operator, eventually, policy
from harness.paths import EVENTS
from rollout import TIMEOUT_SECONDS, memory_mib, spread, taint_delay_ms

COUNT, PROBES = 5000, 10
POLICY_NAMES = ("disk", "kernel", "network")


def stored_events(plane: ControlPlane) -> int:
    page = plane.cluster.get(f"{EVENTS}?limit=1")
    return len(page["items"]) + int(page["metadata"].get("remainingItemCount", 0))


def measure(plane: ControlPlane, operator: Operator, probes: list[str]) -> None:
    cluster = plane.cluster
    eventually(lambda: cluster.status("p").get("selectedCount"), len(probes),
               timeout=TIMEOUT_SECONDS)
    others = stored_events(plane)
    idle = [taint_delay_ms(plane, probes.pop()) for _ in range(PROBES)]
    before_mib, start = memory_mib(operator, "VmRSS"), time.monotonic()
    for name in POLICY_NAMES:
        cluster.create(policy(name, key=f"example.com/{name}",
                              nodeSelector={"matchLabels": {"pool": "workers"}}))
    for name in POLICY_NAMES:
        eventually(lambda: cluster.status(name).get("remediatedCount"), COUNT,
                   timeout=TIMEOUT_SECONDS)
    tainted_seconds = time.monotonic() - start
    due = others + 2 * (COUNT * len(POLICY_NAMES) + 2 * PROBES)
    waiting = due - stored_events(plane)
    busy = []
    while probes:
        time.sleep(0.5)
        busy.append(taint_delay_ms(plane, probes.pop()))
    while stored_events(plane) < due and not operator.logged("dropping Events"):
        assert time.monotonic() - start < TIMEOUT_SECONDS, "the Events do not all arrive"
        time.sleep(5)

    print(f"tainted after             {tainted_seconds:.0f} s, with {waiting} Events to go, at a "
          f"load of {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    print(f"Events stored             {stored_events(plane)} of {due}, "
          f"after {time.monotonic() - start:.0f} s")
    print(f"taint delay, idle         {spread(idle)}")
    print(f"taint delay, Events wait  {spread(busy)}")
    print(f"memory                    {before_mib:.2f} MiB before, "
          f"{memory_mib(operator, 'VmHWM'):.2f} at the peak")


def main() -> None:
    with ControlPlane() as plane:
        plane.cluster.add_nodes(COUNT, prefix="worker.north.cloud.example-", sick=True,
                                labels={"pool": "workers"})
        probes = plane.cluster.add_nodes(2 * PROBES, prefix="probe-", labels={"pool": "probes"})
        plane.cluster.create(policy("p", nodeSelector={"matchLabels": {"pool": "probes"}}))
        with Operator(plane) as operator:
            measure(plane, operator, probes)


if __name__ == "__main__":
    main()
