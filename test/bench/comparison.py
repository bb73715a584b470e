"""node-warden beside Kubernetes' node-lifecycle controller, in turn, on one real API server.

Prints a table, and draws docs/performance.svg.
"""

import chart
from large_nodes import populate
from harness import (KEY, NAMESPACE, REPOSITORY, ControlPlane, Operator, Process, policy, program,
                     reserve_port)
from trial import STORM_NODES, TRIGGER, Figures, Trial

NODE_COUNT = 5000
PEER_KEY = "node.kubernetes.io/memory-pressure"
TITLES = {
    "peak_memory_mib": ("Peak memory", "MiB"),
    "binary_mib": ("Binary", "MiB"),
    "idle_percent": ("CPU when idle", "% of a core"),
    "steady_percent": ("CPU at kubelets' usual rate", "% of a core"),
    "heartbeat_cpu_us": ("CPU for a heartbeat", "µs"),
    "start_cpu_s": ("CPU from start to synced", "s"),
    "storm_cpu_s": (f"CPU for a storm of {STORM_NODES} nodes", "s"),
    "first_taint_s": ("Start to first taint", "s"),
    "reaction_p50_ms": ("Condition to taint, median", "ms"),
    "reaction_p95_ms": ("Condition to taint, 95th percentile", "ms"),
    "storm_s": ("Storm, to the last taint", "s"),
}


def launch_peer(plane: ControlPlane) -> Process:
    """Not by `plane.spawn`, which tunes Go's collector. Its rate limit is lifted."""
    return Process([program("kube-controller-manager"), f"--kubeconfig={plane.kubeconfig}",
                    "--controllers=node-lifecycle-controller", "--leader-elect=false",
                    "--secure-port=0", "--kube-api-qps=10000", "--kube-api-burst=10000",
                    "--node-monitor-grace-period=24h", "--node-startup-grace-period=24h"],
                   plane.new_path("peer.log"))


def launch_warden(plane: ControlPlane) -> Process:
    """As an admin, like the peer, so that the API server queues both alike."""
    servers = [f"--{server}-bind-address=127.0.0.1:{reserve_port()}"
               for server in ("webhook", "metrics", "health-probe")]
    return Operator(plane, [
        *servers, "--leader-elect", f"--leader-election-namespace={NAMESPACE}",
        *plane.server_certificate.flags("webhook")], admin=True)


def report(peer: Figures, ours: Figures) -> None:
    rows = [chart.Row(*TITLES[field], *values)
            for field, *values in zip(Figures._fields, peer, ours)]
    print("| | node-lifecycle | node-warden | Ratio |\n|---|--:|--:|--:|")
    for row in rows:
        print(f"| {row.title}, {row.unit} | {row.peer:.3g} | {row.ours:.3g} "
              f"| {row.ours / row.peer:.3f} |")
    (REPOSITORY / "docs/performance.svg").write_text(chart.draw(rows))


def main() -> None:
    with ControlPlane() as plane:
        names = populate(plane.cluster, NODE_COUNT)
        peer = Trial(plane, names, PEER_KEY).run(lambda: launch_peer(plane))
        plane.cluster.create(policy("memory", condition={"type": TRIGGER}))
        ours = Trial(plane, names, KEY).run(lambda: launch_warden(plane))
    report(peer, ours)


if __name__ == "__main__":
    main()
