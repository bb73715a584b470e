"""Cluster API's own manager and CRDs, with a provider that makes Node objects and no machines."""

import base64
import json
from pathlib import Path
from typing import Any

from .api import Json
from .control_plane import ControlPlane
from .worker_pool import FINALIZER, INFRASTRUCTURE, WorkerPool, is_deleting
from .process import Process, reserve_port
from .stand_ins import CLUSTER_API, apply_upstream, define
from .waiting import eventually

KUBERNETES_VERSION = "v1.33.0"
GROUPS = {"FakeCluster": INFRASTRUCTURE, "FakeMachine": INFRASTRUCTURE,
          "FakeConfig": f"bootstrap.{CLUSTER_API}",
          "FakeControlPlane": f"controlplane.{CLUSTER_API}"}
STATUSES = {
    "FakeCluster": {"initialization": {"provisioned": True}},
    "FakeConfig": {"initialization": {"dataSecretCreated": True}, "dataSecretName": "none"},
    "FakeControlPlane": {"initialization": {"controlPlaneInitialized": True},
                         "externalManagedControlPlane": True, "version": KUBERNETES_VERSION},
}


def _group_of(kind: str) -> str:
    return GROUPS.get(kind.removesuffix("Template"), CLUSTER_API)


def _path_of(kind: str) -> str:
    plural = f"{kind.lower()}{'es' if kind.endswith('s') else 's'}"
    return f"/apis/{_group_of(kind)}/v1beta2/namespaces/default/{plural}"


def _reference(kind: str) -> Json:
    return {"apiGroup": _group_of(kind), "kind": kind, "name": "main"}


def _template(kind: str) -> Json:
    return {"templateRef": {"apiVersion": f"{_group_of(kind)}/v1beta2", "kind": f"{kind}Template",
                            "name": "main"}}


def install_cluster_api(plane: ControlPlane, folder: Path) -> None:
    apply_upstream(plane, folder / "crds")
    for kind in (name + suffix for name in GROUPS for suffix in ("", "Template")):
        define(plane.cluster, _group_of(kind), "v1beta2", kind, f"{kind.lower()}s",
               labels={f"{CLUSTER_API}/v1beta2": "v1beta2"})


class UpstreamPool(WorkerPool):
    """The cluster manages itself. The manager and its webhooks last from `start` to `close`."""

    def __init__(self, plane: ControlPlane, folder: Path) -> None:
        super().__init__(plane.cluster, plane.cluster)
        self._plane, self._folder = plane, folder
        self._manager: Process | None = None
        self._provisioned: set[str] = set()

    def close(self) -> None:
        super().close()
        if self._manager is not None:
            self._manager.kill()
        self._plane.kubectl("delete", "--ignore-not-found", "-f", self._folder / "webhooks.yaml")
        self.management.request("DELETE", "/api/v1/namespaces/default/secrets/main-kubeconfig")

    def _start_manager(self) -> None:
        plane, port = self._plane, reserve_port()
        pair = plane.server_certificate
        self._manager = manager = Process([
            self._folder / "manager", f"--kubeconfig={plane.kubeconfig}", "--health-addr=0",
            "--diagnostics-address=0", f"--webhook-port={port}",
            f"--webhook-cert-dir={pair.certificate.parent}",
            f"--webhook-cert-name={pair.certificate.name}", f"--webhook-key-name={pair.key.name}",
            "--feature-gates=ClusterTopology=true",
            "--skip-crd-migration-phases=StorageVersionMigration,CleanupManagedFields",
        ], plane.new_path("cluster-api.log"))

        def is_serving() -> bool:
            manager.check_running()
            return "Starting workers" in manager.output()
        eventually(is_serving, timeout=120)
        listed = plane.kubectl("create", "--dry-run=client", "--validate=false", "-o",
                               "jsonpath={@}{'\\n'}", "-f", self._folder / "webhooks.yaml")
        authority = base64.b64encode(plane.authority.certificate.read_bytes()).decode()
        for configuration in map(json.loads, listed.stdout.splitlines()):
            for hook in configuration["webhooks"]:
                path = hook["clientConfig"]["service"]["path"]
                hook["clientConfig"] = {"url": f"https://127.0.0.1:{port}{path}",
                                        "caBundle": authority}
            plane.kubectl("create", "--validate=false", "-f", "-", stdin=json.dumps(configuration))

    def _create(self, kind: str, spec: Json, name: str = "main") -> Any:
        return self.management.post(_path_of(kind), {
            "apiVersion": f"{_group_of(kind)}/v1beta2", "kind": kind, "metadata": {"name": name},
            "spec": spec})

    def _create_pool(self, replicas: int, strategy: str, topology: Json | None) -> None:
        self._start_manager()
        self.management.post("/api/v1/namespaces/default/secrets", {
            "metadata": {"name": "main-kubeconfig",
                         "labels": {f"{CLUSTER_API}/cluster-name": "main"}},
            "stringData": {"value": self._plane.kubeconfig.read_text()}})
        endpoint: Json = {"controlPlaneEndpoint": {"host": "127.0.0.1", "port": self._plane.port}}
        for kind in GROUPS:
            spec: Json = endpoint if kind == "FakeCluster" else {"fake": True}
            self._create(f"{kind}Template", {"template": {"spec": spec}})
        rollout = {"rollout": {"strategy": {"type": strategy}}}
        if topology is not None:
            self._create("ClusterClass", {
                "infrastructure": _template("FakeCluster"),
                "controlPlane": _template("FakeControlPlane"),
                "workers": {"machineDeployments": [{
                    "class": "plain", "bootstrap": _template("FakeConfig"),
                    "infrastructure": _template("FakeMachine"), **rollout}]}})
            self._create("Cluster", {"topology": {
                "classRef": {"name": "main"}, "version": KUBERNETES_VERSION,
                "workers": {"machineDeployments": [
                    {"name": "workers", "class": "plain", **topology}]}}})
            return
        self._create("FakeCluster", endpoint)
        self._create("FakeControlPlane", {"version": KUBERNETES_VERSION})
        self._create("Cluster", {"infrastructureRef": _reference("FakeCluster"),
                                 "controlPlaneRef": _reference("FakeControlPlane")})
        self._create("MachineDeployment", {
            "clusterName": "main", "replicas": replicas, **rollout,
            "selector": {"matchLabels": {"pool": "workers"}},
            "template": {"metadata": {"labels": {"pool": "workers"}}, "spec": {
                "clusterName": "main", "version": KUBERNETES_VERSION,
                "bootstrap": {"configRef": _reference("FakeConfigTemplate")},
                "infrastructureRef": _reference("FakeMachineTemplate")}}}, "workers")

    def _reconcile(self) -> None:
        for kind, status in STATUSES.items():
            for item in self.management.items(_path_of(kind)):
                if "status" not in item:
                    self.management.patch(f"{_path_of(kind)}/{item['metadata']['name']}/status",
                                          {"status": status})
        for item in self.management.items(_path_of("FakeMachine")):  # Each has its Machine's name.
            machine = item["metadata"]["name"]
            path = f"{_path_of('FakeMachine')}/{machine}"
            if is_deleting(item) and not self.slow_deletion:
                self.management.patch(path, {"metadata": {"finalizers": None}})
            elif not is_deleting(item) and machine not in self._provisioned:
                name = self._name(machine)
                self.management.patch(path, {"metadata": {"finalizers": [FINALIZER]},
                                             "spec": {"providerID": f"stand-in://{name}"}})
                self.management.patch(f"{path}/status",
                                      {"status": {"initialization": {"provisioned": True}}})
                self._provisioned.add(machine)
                self._join(name)
