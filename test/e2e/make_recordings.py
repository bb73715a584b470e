"""Makes fixtures/recordings again: the real binary, against a real API server."""

import shutil
from contextlib import contextmanager
from typing import Callable, Iterator

from harness import POLICIES, REPOSITORY, Cluster, ControlPlane, Operator, eventually, policy, stays

FOLDER = REPOSITORY / "fixtures" / "recordings"
POLICY = "isolate"


def await_status(cluster: Cluster, reason: str, **counts: int) -> None:
    def seen() -> tuple[str, dict[str, object]]:
        status = cluster.status(POLICY)
        return cluster.reason(POLICY), {name: status.get(f"{name}Count") for name in counts}

    eventually(seen, (reason, counts), timeout=90)


@contextmanager
def recording(plane: ControlPlane, name: str, *, enter: str = "2s",
              percent: int = 50) -> Iterator[Cluster]:
    """Four healthy nodes, one with another's taint, and a policy with a guard."""
    cluster = plane.cluster
    for node in ("n1", "n2", "n3", "n4"):
        theirs = [{"key": "example.com/gpu", "effect": "NoSchedule"}] if node == "n1" else []
        cluster.add_node(node, taints=theirs)
    cluster.create(policy(POLICY, effect="NoExecute", enter=enter, exit="2s",
                          guard={"maxAffectedPercent": percent}))
    path = plane.new_path(f"{name}.ndjson")
    with Operator(plane, [f"--record={path}", "--leader-elect"]) as operator:
        await_status(cluster, "NoRemediation", selected=4)
        yield cluster
        if operator.stop() != 0:
            raise AssertionError(operator.tail())
    shutil.copyfile(path, FOLDER / f"{name}.ndjson")
    cluster.clear()
    print(f"recorded {name}")


def isolate(cluster: Cluster, *nodes: str) -> None:
    cluster.make_sick(*nodes)
    await_status(cluster, "NodesRemediated", remediated=len(nodes))


def recover(cluster: Cluster, *nodes: str) -> None:
    cluster.heal(*nodes)
    await_status(cluster, "NoRemediation", matched=0, remediated=0)


def one_node(plane: ControlPlane) -> None:
    with recording(plane, "one-node") as cluster:
        isolate(cluster, "n1")
        cluster.set_condition("n2", "Ready", "True", 3600)
        cluster.patch("/api/v1/nodes/n3", {"metadata": {"annotations": {"example.com/a": "b"}}})
        recover(cluster, "n1")


def blip(plane: ControlPlane) -> None:
    with recording(plane, "blip", enter="5s") as cluster:
        cluster.make_sick("n1")
        await_status(cluster, "Pending", pending=1)
        recover(cluster, "n1")
        stays(cluster.tainted, [], seconds=5)


def majority_outage(plane: ControlPlane) -> None:
    # Nodes heal one by one, and at half the guard would reopen between the two.
    with recording(plane, "majority-outage", percent=25) as cluster:
        cluster.make_sick("n1", "n2", "n3")
        await_status(cluster, "GuardTripped", matched=3)
        stays(cluster.tainted, [], seconds=3)
        cluster.heal("n1", "n2")
        await_status(cluster, "NodesRemediated", matched=1, remediated=1)
        recover(cluster, "n3")


def detector_restart(plane: ControlPlane) -> None:
    with recording(plane, "detector-restart") as cluster:
        isolate(cluster, "n1")
        for node in ("n1", "n2", "n3", "n4"):
            cluster.drop_condition(node)
        await_status(cluster, "NodesRemediated", unknown=4)
        stays(cluster.tainted, ["n1"], seconds=3)
        cluster.heal("n2", "n3", "n4")
        isolate(cluster, "n1")
        await_status(cluster, "NodesRemediated", unknown=0)
        recover(cluster, "n1")


def policy_deleted(plane: ControlPlane) -> None:
    with recording(plane, "policy-deleted") as cluster:
        isolate(cluster, "n1", "n2")
        cluster.delete(f"{POLICIES}/{POLICY}")
        eventually(lambda: cluster.items(POLICIES), [])


def api_server_restart(plane: ControlPlane) -> None:
    with recording(plane, "api-server-restart") as cluster:
        isolate(cluster, "n1")
        cluster.make_sick("n2")
        await_status(cluster, "NodesRemediated", matched=2)
        plane.restart_apiserver()
        await_status(cluster, "NodesRemediated", remediated=2)
        recover(cluster, "n1", "n2")


RECORDINGS: list[Callable[[ControlPlane], None]] = [
    one_node, blip, majority_outage, detector_restart, policy_deleted, api_server_restart]

if __name__ == "__main__":
    with ControlPlane() as control_plane:
        for record in RECORDINGS:
            record(control_plane)
