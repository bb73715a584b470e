"""Real Helm on a test's control plane, and the operator as a Helm release would run it."""

import json
import subprocess
from pathlib import Path
from typing import ClassVar, Sequence

from .api import Json
from .case import ClusterTest
from .control_plane import Options
from .objects import budget
from .process import child_environment, reserve_port
from .programs import program
from .serving import Service, webhook_address
from .waiting import eventually
from .warden import Operator


class HelmTest(ClusterTest):
    """On an empty cluster."""

    options: ClassVar[Options] = Options(install=False)
    helm_program = "helm"

    def setUp(self) -> None:
        self._services: dict[tuple[str, int], Service] = {}

    def helm(self, *arguments: str | Path, values: Json | None = None,
             check: bool = True) -> subprocess.CompletedProcess[str]:
        if values is not None:
            arguments += ("--values", self.plane.write_file("values.json", json.dumps(values)))
        home = str(self.plane.folder / "helm")
        done = subprocess.run(
            [program(self.helm_program), *arguments], capture_output=True, text=True, timeout=300,
            check=False, env=child_environment({
                "KUBECONFIG": str(self.plane.kubeconfig), "KUBECACHEDIR": home, "GOGC": "400",
                **{f"HELM_{kind}_HOME": home for kind in ("CACHE", "CONFIG", "DATA")}}))
        if check:
            self.assertEqual(done.returncode, 0, done.stderr)
        return done

    def start_deployed(self, namespace: str, command: Sequence[str | Path] = ()) -> Operator:
        """Stands in for the kubelet: runs the Deployment's arguments as its ServiceAccount, on
        loopback behind its Service. Returns once the API server admits through it."""
        pod = self.cluster.get(f"/apis/apps/v1/namespaces/{namespace}/deployments/node-warden")[
            "spec"]["template"]["spec"]
        address = webhook_address(self.cluster, namespace)
        if address not in self._services:
            self._services[address] = Service(*address)
            self.addCleanup(self._services[address].close)
        service = self._services[address]
        service.ports = [reserve_port()]
        token = self.plane.token(pod["serviceAccountName"], namespace)
        operator = self.start_operator(
            *(flag for flag in pod["containers"][0]["args"][1:] if "bind-address" not in flag),
            f"--webhook-bind-address=127.0.0.1:{service.ports[0]}", command=command,
            kubeconfig=self.plane.write_kubeconfig({"token": token}, namespace=namespace))
        eventually(lambda: self.try_create(budget("probe")).status, 201, timeout=90,
                   what="an admission")
        return operator
