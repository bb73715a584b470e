"""Stand-ins for Cluster API's topology, MachineDeployment, MachineSet and Machine controllers."""

from typing import Any

from .api import Json
from .cluster import Cluster
from .worker_pool import DELETE_MACHINE, FINALIZER, WorkerPool, is_deleting
from .paths import NODES
from .stand_ins import CLUSTER_API, define

LABELS = {f"{CLUSTER_API}/cluster-name": "main", f"{CLUSTER_API}/deployment-name": "workers"}


def define_cluster_api(cluster: Cluster, version: str) -> None:
    for kind in ("Cluster", "MachineDeployment", "MachineSet", "Machine"):
        define(cluster, CLUSTER_API, version, kind, f"{kind.lower()}s")


def _is_available(machine: Json) -> bool:
    return "nodeRef" in machine.get("status", {}) and not is_deleting(machine)


class StandInPool(WorkerPool):
    """As in Cluster API, a deleted Machine counts until it is gone. A deployment that shrinks
    lowers its oldest set, and a set that shrinks takes Machines that are being deleted, then those
    annotated delete-machine, then those without a node, then the rest by name.
    A RollingUpdate has maxSurge 1 and maxUnavailable 0."""

    def _create(self, kind: str, metadata: Json, spec: Json) -> Any:
        return self.management.post(f"{self.root}/{kind.lower()}s", {
            "apiVersion": f"{CLUSTER_API}/{self.version}", "kind": kind, "metadata": metadata,
            "spec": spec})

    def _create_pool(self, replicas: int, strategy: str, topology: Json | None) -> None:
        labels, spec = {f"{CLUSTER_API}/cluster-name": "main"}, {}
        if topology is not None:
            labels |= {f"topology.{CLUSTER_API}/owned": "",
                       f"topology.{CLUSTER_API}/deployment-name": "workers"}
            spec = {"topology": {"workers": {"machineDeployments": [
                {"name": "workers", **topology}]}}}
        self._create("Cluster", {"name": "main"}, spec)
        rollout = {"strategy": {"type": strategy}}
        self._create("MachineDeployment", {"name": "workers", "labels": labels},
                     {"replicas": replicas, "template": {"spec": {}},
                      **({"rollout": rollout} if self.version == "v1beta2" else rollout)})

    def _scale(self, plural: str, item: Json, replicas: int) -> None:
        if item["spec"]["replicas"] != replicas:
            metadata = item["metadata"]
            item.update(self.management.patch(f"{self.root}/{plural}/{metadata['name']}", {
                "metadata": {"resourceVersion": metadata["resourceVersion"]},
                "spec": {"replicas": replicas}}))

    def _reconcile(self) -> None:
        cluster = self.management.get(self.cluster_path)["spec"]
        deployment = self.deployment()
        paused = bool(cluster.get("paused")) or (
            f"{CLUSTER_API}/paused" in deployment["metadata"].get("annotations", {}))
        status: Json = {"conditions": [{"type": "Paused", "status": str(paused)}]}
        if not cluster.get("paused"):
            workers = cluster.get("topology", {}).get("workers", {})
            for entry in workers.get("machineDeployments", []):
                self._scale("machinedeployments", deployment,
                            entry.get("replicas", deployment["spec"]["replicas"]))
            sets = self.management.items(f"{self.root}/machinesets")
            machines = self.management.items(f"{self.root}/machines")
            if not paused:
                status |= self._reconcile_deployment(deployment, sets, machines)
            for each in sets:
                self._reconcile_set(each, machines, each is sets[-1] or not self._on_delete())
        if deployment.get("status", {}) | status != deployment.get("status"):
            self.management.patch(f"{self.deployments_path}/workers/status", {"status": status})

    def _on_delete(self) -> bool:
        spec = self.deployment()["spec"]
        return bool(spec.get("rollout", spec)["strategy"]["type"] == "OnDelete")

    @staticmethod
    def _members(machine_set: Json, machines: list[Json]) -> list[Json]:
        name = machine_set["metadata"]["name"]
        return [each for each in machines if each["metadata"]["ownerReferences"][0]["name"] == name]

    def _reconcile_deployment(self, deployment: Json, sets: list[Json],
                              machines: list[Json]) -> Json:
        """Returns its status."""
        spec, on_delete = deployment["spec"], self._on_delete()
        if not sets or sets[-1]["spec"]["template"] != spec["template"] and not spec.get("paused"):
            sets.append(self._create("MachineSet", {"name": f"set{len(sets)}", "labels": LABELS},
                                     {"replicas": 0, "template": spec["template"]}))
        *old, new = sets
        for each in old if on_delete else ():
            self._scale("machinesets", each,
                        min(each["spec"]["replicas"], len(self._members(each, machines))))
        asked = sum(each["spec"]["replicas"] for each in sets)
        present = sum(max(each["spec"]["replicas"], len(self._members(each, machines)))
                      for each in sets)
        room = max(spec["replicas"] + (0 if on_delete else 1) - present, 0)
        change = min(room, spec["replicas"] - new["spec"]["replicas"])
        self._scale("machinesets", new, new["spec"]["replicas"] + change)
        starting = new["spec"]["replicas"] - sum(map(_is_available, self._members(new, machines)))
        surplus = asked + change - spec["replicas"]
        surplus -= 0 if on_delete else max(starting, 0) + present - asked
        for each in old:
            step = min(max(surplus, 0), each["spec"]["replicas"])
            self._scale("machinesets", each, each["spec"]["replicas"] - step)
            surplus -= step
        current = "upToDateReplicas" if self.version == "v1beta2" else "updatedReplicas"
        return {"observedGeneration": deployment["metadata"]["generation"],
                "replicas": len(machines), current: len(self._members(new, machines)),
                "availableReplicas": sum(map(_is_available, machines))}

    def _reconcile_set(self, machine_set: Json, machines: list[Json], may_create: bool) -> None:
        members, wanted = self._members(machine_set, machines), machine_set["spec"]["replicas"]
        for _ in range(wanted - len(members) if may_create else 0):
            self._add_machine(machine_set)
        members.sort(key=lambda each: (
            not is_deleting(each), DELETE_MACHINE not in each["metadata"].get("annotations", {}),
            "nodeRef" in each.get("status", {}), each["metadata"]["name"]))
        for index, machine in enumerate(members):
            name = machine["metadata"]["name"]
            if is_deleting(machine) and not self.slow_deletion:
                self.workload.request("DELETE", f"{NODES}/{name}")
                self.management.patch(self.machine_path(name), {"metadata": {"finalizers": None}})
            elif not is_deleting(machine) and index < len(members) - wanted:
                self.management.delete(self.machine_path(name))

    def _add_machine(self, machine_set: Json) -> None:
        name = self._name(f"m{len(self._names)}")
        owner = {"apiVersion": machine_set["apiVersion"], "kind": "MachineSet", "controller": True,
                 "name": machine_set["metadata"]["name"], "uid": machine_set["metadata"]["uid"]}
        self._create("Machine", {"name": name, "labels": LABELS, "finalizers": [FINALIZER],
                                 "ownerReferences": [owner]}, {"providerID": f"stand-in://{name}"})
        if self._join(name, annotations={f"{CLUSTER_API}/machine": name,
                                         f"{CLUSTER_API}/cluster-namespace": "default"}):
            self.management.patch(f"{self.machine_path(name)}/status", {"status": {
                "nodeRef": {"name": name},
                "conditions": [{"type": "Available", "status": "True"}]}})
