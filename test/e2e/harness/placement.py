"""For tests of pod placement: the component on a cluster, and the `webhook` command."""

import json
import shutil
from pathlib import Path
from typing import Any

from .api import Json
from .control_plane import ControlPlane
from .deploying import write_overlay
from .objects import pod
from .paths import PLACEMENTS
from .pki import Authority
from .process import Process, make_scratch_folder, reserve_port
from .programs import node_warden
from .serving import Replica, ServingTest, fetch
from .waiting import eventually

ANNOTATION = "scheduler.alpha.kubernetes.io/"


def install_component(plane: ControlPlane) -> None:
    """Through an overlay, as a user would."""
    overlay = write_overlay(plane, "placement")
    plane.kubectl("apply", "--server-side", "--validate=false", "-k", overlay)


class Standalone:
    """The `webhook` command, ready, with these policies. Use it in a `with`, or call `close`."""

    def __init__(self, policies: Path | list[Json]) -> None:
        self.folder = make_scratch_folder()
        self.authority = Authority(self.folder)
        pair = self.authority.issue_server("IP:127.0.0.1")
        if isinstance(policies, list):
            listed = {"apiVersion": "v1", "kind": "List", "items": policies}
            policies = self.folder / "policies.json"
            policies.write_text(json.dumps(listed))
        self.port, self.metrics_port, health_port = (reserve_port() for _ in range(3))
        self.process = Process([
            node_warden(), "webhook", "-f", policies, *pair.flags("webhook"),
            f"--webhook-bind-address=127.0.0.1:{self.port}",
            f"--metrics-bind-address=127.0.0.1:{self.metrics_port}",
            f"--health-probe-bind-address=127.0.0.1:{health_port}"], self.folder / "webhook.log")

        def ready() -> int:
            self.process.check_running()
            return fetch(health_port, "/readyz").status
        eventually(ready, 200)

    def __enter__(self) -> "Standalone":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.process.kill()
        shutil.rmtree(self.folder, ignore_errors=True)


class PlacementTest(ServingTest):
    def start_placing(self, *flags: str, **settings: Any) -> Replica:
        """Returns once the API server calls both pod hooks."""
        replica = self.start_replica(*flags, **settings)

        def called() -> bool:
            self.try_create(pod("probe"))
            series = 'node_warden_admissions_total{webhook="/validate-pods",result="allowed"}'
            return replica.metrics()[series] > 0
        eventually(called, what="the pod hooks are called")
        return replica

    def apply(self, *policies: Json) -> None:
        """Returns once the operator has seen them."""
        for policy in policies:
            self.cluster.create(policy)
        self.await_status(*(policy["metadata"]["name"] for policy in policies))

    def await_status(self, *names: str) -> None:
        eventually(lambda: all(self.cluster.reason(name, "Ready", PLACEMENTS) for name in names))
