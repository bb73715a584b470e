"""The cost of rolling one NodeConfig out to every node, on a real API server and etcd.

The config sets a label, an annotation and a taint on 5,000 nodes of about 10 KB. Writes are counted
in the API server's audit log. Other nodes fall sick one at a time, first with the operator idle and
then during the rollout: a delay runs from the reply to that report until a watch shows the taint.
Memory is the operator's resident set.
"""

import os
import statistics
import time
from pathlib import Path

from large_nodes import populate
from harness import KEY, NODES, ControlPlane, Json, Operator, Options, eventually, policy
from harness.configs import CONFIGS, config

PROBES, IDLE_PROBES, QUIET_SECONDS, TIMEOUT_SECONDS = 60, 10, 20, 1200


def memory_mib(operator: Operator, field: str) -> float:
    lines = Path(f"/proc/{operator.pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def worker_writes(plane: ControlPlane) -> list[Json]:
    return [entry for entry in plane.audit_log() if entry["verb"] == "patch"
            and entry["objectRef"].get("name", "").startswith("worker-")]


def taint_delay_ms(plane: ControlPlane, name: str) -> float:
    time.sleep(0.2)  # Back to back, the probes are so many that the operator reads in batches.
    with plane.cluster.watch(f"{NODES}?fieldSelector=metadata.name%3D{name}") as watch:
        plane.cluster.make_sick(name, ago=60)
        start = time.monotonic()
        while not any(taint["key"] == KEY for seen in watch.objects()
                      for taint in seen["spec"].get("taints", [])):
            assert time.monotonic() - start < TIMEOUT_SECONDS, f"{name} got no taint"
            time.sleep(0.001)
        return (time.monotonic() - start) * 1000


def spread(delays_ms: list[float]) -> str:
    return (f"median {statistics.median(delays_ms):.0f} ms, worst {max(delays_ms):.0f} ms, "
            f"of {len(delays_ms)}")


def measure(plane: ControlPlane, operator: Operator, count: int, probes: list[str]) -> None:
    cluster = plane.cluster
    eventually(lambda: cluster.status("p").get("selectedCount"), count + len(probes),
               timeout=TIMEOUT_SECONDS)
    eventually(lambda: len([line for line in operator.logged("cache synced")
                            if line["kind"] == "Node"]), 2,
               timeout=TIMEOUT_SECONDS)  # Without an election it lists again before it settles.
    idle = [taint_delay_ms(plane, probes.pop()) for _ in range(IDLE_PROBES)]
    Path(f"/proc/{operator.pid}/clear_refs").write_text("5")  # Resets the peak.
    before_mib = memory_mib(operator, "VmRSS")

    start = time.monotonic()
    cluster.create(config("c", r"worker-.+", labels={"example.com/tier": "gold"},
                          annotations={"example.com/owner": "platform"},
                          taints=[{"key": "example.com/pool", "effect": "NoSchedule"}]))
    busy = []
    while cluster.reason("c", "Ready", CONFIGS) != "Applied":
        assert time.monotonic() - start < TIMEOUT_SECONDS, "the rollout does not end"
        if probes:
            busy.append(taint_delay_ms(plane, probes.pop()))
        time.sleep(0.3)
    seconds = time.monotonic() - start
    assert cluster.status("c", CONFIGS)["appliedCount"] == count
    time.sleep(2)  # For the policy's last status.
    writes, requests = worker_writes(plane), plane.audit_log()
    time.sleep(QUIET_SECONDS)
    later = [entry for entry in plane.audit_log()[len(requests):] if entry["verb"] != "watch"]

    print(f"rollout to {count} nodes   {seconds:.1f} s, at a load of {os.getloadavg()[0]:.1f} on "
          f"{os.cpu_count()} cores")
    print(f"writes a node           {len(writes) / count:.4f} ({len(writes)})")
    events = sum("/events" in entry["requestURI"] for entry in later)
    print(f"requests in {QUIET_SECONDS} s after  {events} for Events, {len(later) - events} others")
    print(f"taint delay, idle       {spread(idle)}")
    print(f"taint delay, rollout    {spread(busy)}")
    print(f"memory                  {before_mib:.2f} MiB before, "
          f"{memory_mib(operator, 'VmHWM') - before_mib:+.2f} at the peak, "
          f"{memory_mib(operator, 'VmRSS') - before_mib:+.2f} after")


def main() -> None:
    with ControlPlane(Options(audit=True)) as plane:
        count = len(populate(plane.cluster, 5000))
        probes = plane.cluster.add_nodes(IDLE_PROBES + PROBES, prefix="probe-")
        plane.cluster.create(policy("p"))
        with Operator(plane) as operator:
            measure(plane, operator, count, probes)


if __name__ == "__main__":
    main()
