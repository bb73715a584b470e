"""Stand-ins for Cluster API and for a medik8s remediator, whose own controllers are not run.

Their CRDs hold only what node-warden reads, and keep any other field.
"""

import contextlib
import itertools
import threading
from typing import Any, Callable

from .api import ApiError, Json
from .cluster import Cluster
from .control_plane import ControlPlane
from .objects import node
from .paths import CRDS, NODES
from .programs import DEPLOY
from .waiting import eventually

CLUSTER_API = "cluster.x-k8s.io"
DELETE_MACHINE = f"{CLUSTER_API}/delete-machine"
REPAIR_RECORD = "warden.scality.com/repair"


def define(cluster: Cluster, group: str, version: str, kind: str, plural: str) -> str:
    """Creates a namespaced CRD, and returns the path of its objects in `default`."""
    schema = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    cluster.post(CRDS, {
        "metadata": {"name": f"{plural}.{group}"},
        "spec": {"group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": plural},
                 "versions": [{"name": version, "served": True, "storage": True,
                               "subresources": {"status": {}},
                               "schema": {"openAPIV3Schema": schema}}]}})
    path = f"/apis/{group}/{version}/namespaces/default/{plural}"
    eventually(lambda: cluster.request("GET", path).status, 200)
    return path


def grant(plane: ControlPlane, *components: str) -> None:
    """Applies the rights of these components of deploy/, as they are shipped."""
    for name in components:
        plane.kubectl("apply", "--filename", DEPLOY / "components" / name / "rbac.yaml")


def repair(cluster: Cluster, node_name: str) -> Json:
    """The node's entry in the status of the policy "p"; empty if it has none."""
    repairs = cluster.status("p").get("repairs", [])
    return next((each for each in repairs if each["node"] == node_name), {})


def await_message(cluster: Cluster, node_name: str, *phrases: str) -> None:
    """Waits until that entry's message has them all."""
    def lacking() -> str:
        message = repair(cluster, node_name).get("message", "")
        return "" if all(phrase in message for phrase in phrases) else message or "no message"
    eventually(lacking, "", what=f"a message with {phrases}")


def step(cluster: Cluster, node_name: str) -> str:
    """The step in the node's own record; "" if it has none."""
    record = cluster.node(node_name)["metadata"].get("annotations", {}).get(REPAIR_RECORD, "")
    return dict(field.split("=", 1) for field in record.split(";")[1:]).get("step", "")


class MachineController:
    """Keeps one MachineDeployment's Machines, and their nodes, at its replicas.

    As in Cluster API, a Machine that is being deleted still counts. When there are too many, those
    being deleted go first, then those annotated delete-machine, then those without a node, then
    the rest by name.
    `make_node` gives the keywords of a new node, or None for one that never joins.
    """

    def __init__(self, management: Cluster, workload: Cluster, version: str) -> None:
        root = f"/apis/{CLUSTER_API}/{version}/namespaces/default"
        self.machines_path = f"{root}/machines"
        self.deployments_path = f"{root}/machinedeployments"
        self.path = f"{self.deployments_path}/workers"
        self.make_node: Callable[[], dict[str, Any] | None] = dict
        self.deleted: list[str] = []
        self._management, self._workload, self._version = management, workload, version
        self._serials = itertools.count()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def start(self, replicas: int, **metadata: Json) -> None:
        """Makes Machines and nodes m0, m1 and so on."""
        self._create(self.deployments_path, "MachineDeployment", {"name": "workers", **metadata},
                     {"replicas": replicas})
        self._reconcile()
        self._thread.start()

    def close(self) -> None:
        self._stopping.set()
        if self._thread.is_alive():
            self._thread.join()
        for path in (self.deployments_path, self.machines_path):
            self._management.delete(path)

    def deployment(self) -> Any:
        return self._management.get(self.path)

    def replicas(self) -> int:
        return int(self.deployment()["spec"]["replicas"])

    def machines(self) -> list[str]:
        machines = self._management.items(self.machines_path)
        return sorted(each["metadata"]["name"] for each in machines)

    def _run(self) -> None:
        while not self._stopping.wait(0.2):
            with contextlib.suppress(ApiError):  # It lost a race, and tries again.
                self._reconcile()

    def _create(self, path: str, kind: str, metadata: Json, spec: Json) -> None:
        self._management.post(path, {"apiVersion": f"{CLUSTER_API}/{self._version}", "kind": kind,
                                     "metadata": metadata, "spec": spec})

    def _add_machine(self) -> None:
        name = f"m{next(self._serials)}"
        provider = {"providerID": f"stand-in://{name}"}
        labels = {f"{CLUSTER_API}/deployment-name": "workers"}
        self._create(self.machines_path, "Machine", {"name": name, "labels": labels}, provider)
        if (fields := self.make_node()) is None:
            return
        joined = node(name, annotations={f"{CLUSTER_API}/machine": name,
                                         f"{CLUSTER_API}/cluster-namespace": "default"}, **fields)
        joined["spec"].update(provider)
        self._workload.create(joined)
        self._management.patch(f"{self.machines_path}/{name}/status",
                               {"status": {"nodeRef": {"name": name}}})

    def _reconcile(self) -> None:
        deployment = self.deployment()
        machines = self._management.items(self.machines_path)
        wanted = deployment["spec"]["replicas"]
        for _ in range(wanted - len(machines)):
            self._add_machine()
        machines.sort(key=lambda each: (
            "deletionTimestamp" not in each["metadata"],
            DELETE_MACHINE not in each["metadata"].get("annotations", {}),
            "nodeRef" in each.get("status", {}), each["metadata"]["name"]))
        for machine in machines[:max(len(machines) - wanted, 0)]:
            name = machine["metadata"]["name"]
            self.deleted.append(name)
            self._workload.request("DELETE", f"{NODES}/{name}")
            self._management.delete(f"{self.machines_path}/{name}")

        current = "upToDateReplicas" if self._version == "v1beta2" else "updatedReplicas"
        status = {"observedGeneration": deployment["metadata"]["generation"], "replicas": wanted,
                  current: wanted}
        if deployment.get("status") != status:
            self._management.patch(f"{self.path}/status", {"status": status})
