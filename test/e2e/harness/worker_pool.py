"""A Cluster API MachineDeployment, `workers`, whose Machines get nodes named m0, m1 and so on."""

import abc
import contextlib
import threading
from typing import Any, Callable

from .api import ApiError, Json
from .cluster import Cluster
from .objects import condition, node
from .stand_ins import CLUSTER_API
from .waiting import eventually

DELETE_MACHINE = f"{CLUSTER_API}/delete-machine"
INFRASTRUCTURE = f"infrastructure.{CLUSTER_API}"
FINALIZER = "example.com/machine"


def is_deleting(item: Json) -> bool:
    return "deletionTimestamp" in item["metadata"]


class WorkerPool(abc.ABC):
    """A thread plays the infrastructure provider. Machines go by the names of their nodes here.

    `make_node` gives the keywords of a new node, or None for one that never joins.
    While `slow_deletion` is set, a deleted Machine stays.
    """

    def __init__(self, management: Cluster, workload: Cluster, version: str = "v1beta2") -> None:
        self.management, self.workload, self.version = management, workload, version
        self.root = f"/apis/{CLUSTER_API}/{version}/namespaces/default"
        self.cluster_path = f"{self.root}/clusters/main"
        self.deployments_path = f"{self.root}/machinedeployments"
        self.make_node: Callable[[], dict[str, Any] | None] = dict
        self.slow_deletion = False
        self._names: dict[str, str] = {}
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def start(self, replicas: int, *, strategy: str = "RollingUpdate",
              topology: Json | None = None) -> None:
        """`topology` puts it under a ClusterClass, with these fields in its entry."""
        self._create_pool(replicas, strategy, topology)
        self._thread.start()
        eventually(lambda: self.management.items(self.deployments_path), timeout=120)
        if topology is not None and "replicas" not in topology:
            self.patch_deployment({"spec": {"replicas": replicas}})
        eventually(lambda: int(self.deployment().get("status", {}).get("availableReplicas", 0)),
                   replicas, timeout=120)

    def close(self) -> None:
        self._stopping.set()
        if self._thread.is_alive():
            self._thread.join()

    def deployment(self) -> Any:
        return self.management.items(self.deployments_path)[0]

    def patch_deployment(self, patch: Json) -> None:
        name = self.deployment()["metadata"]["name"]
        self.management.patch(f"{self.deployments_path}/{name}", patch)

    def change_template(self, failure_domain: str) -> None:
        """And waits for the new MachineSet."""
        sets = len(self.management.items(f"{self.root}/machinesets"))
        self.patch_deployment({"spec": {"template": {"spec": {"failureDomain": failure_domain}}}})
        eventually(lambda: len(self.management.items(f"{self.root}/machinesets")), sets + 1)

    def replicas(self) -> int:
        return int(self.deployment()["spec"]["replicas"])

    def machine_path(self, name: str) -> str:
        return next(f"{self.root}/machines/{machine}"
                    for machine, node_name in list(self._names.items()) if node_name == name)

    def machines(self, keep: Callable[[Json], bool] = lambda _: True) -> list[str]:
        return sorted(self._names.get(each["metadata"]["name"], "?")
                      for each in self.management.items(f"{self.root}/machines") if keep(each))

    def marked(self) -> list[str]:
        return self.machines(lambda each: DELETE_MACHINE in each["metadata"].get("annotations", {})
                             and not is_deleting(each))

    def deleted(self) -> list[str]:
        known = set(list(self._names.values()))
        return sorted(known - set(self.machines(lambda each: not is_deleting(each))))

    def _name(self, machine: str) -> str:
        return self._names.setdefault(machine, f"m{len(self._names)}")

    def _join(self, name: str, **more: Any) -> bool:
        """Registers the node, unless it never joins."""
        if (fields := self.make_node()) is None:
            return False
        pressures = [condition(f"{kind}Pressure", "False") for kind in ("Memory", "Disk", "PID")]
        unschedulable = fields.pop("unschedulable", False)
        fields["conditions"] = [*pressures, *fields.get("conditions", ())]
        joined = node(name, **fields, **more)
        joined["spec"].update(providerID=f"stand-in://{name}", unschedulable=unschedulable)
        self.workload.create(joined)
        return True

    def _run(self) -> None:
        while not self._stopping.wait(0.2):
            with contextlib.suppress(ApiError):  # After a lost race, the next round tries again.
                self._reconcile()

    @abc.abstractmethod
    def _create_pool(self, replicas: int, strategy: str, topology: Json | None) -> None:
        ...

    @abc.abstractmethod
    def _reconcile(self) -> None:
        ...
