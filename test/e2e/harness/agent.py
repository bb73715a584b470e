"""The agent, with every path and its reboot pointed at files of the test's own."""

import itertools
import os
import time
from pathlib import Path

from .api import Json
from .cluster import Cluster
from .control_plane import ControlPlane
from .deploying import write_overlay
from .objects import pod
from .process import Process, reserve_port
from .programs import node_warden

AGENT = "node-warden-agent"
AGENT_NAMESPACE = "kube-system"
REBOOT = "warden.scality.com/reboot"
KERNEL_BUG = "kernel BUG at mm/slub.c:408!"

_serials = itertools.count(1)


def install_agent(plane: ControlPlane, *components: str, **fields: str) -> None:
    """Keywords are further fields of the kustomization."""
    plane.kubectl("apply", "--server-side", "--validate=false",
                  "--selector=app.kubernetes.io/component!=admission-webhook",
                  "-k", write_overlay(plane, "agent", *components, **fields))


def agent_token(plane: ControlPlane, node: str, namespace: str = AGENT_NAMESPACE) -> str:
    """As a kubelet would get it: bound to a pod on that node."""
    made = plane.cluster.create(pod(f"agent-{next(_serials)}", namespace=namespace, nodeName=node,
                                    controller="DaemonSet", serviceAccountName=AGENT))
    return plane.token(AGENT, namespace, boundObjectRef={
        "apiVersion": "v1", "kind": "Pod", "name": made["metadata"]["name"]})


def node_condition(cluster: Cluster, node: str, type_: str) -> Json:
    conditions = cluster.node(node)["status"]["conditions"]
    return next((each for each in conditions if each["type"] == type_), {})


class KernelRing:
    """For `--syslog-dir`: like the kernel's buffer, it is full, and drops its oldest lines."""

    BYTES = 256 * 1024

    def __init__(self, folder: Path) -> None:
        self.folder, self._text, self._time_us = folder, "", 0
        folder.mkdir()
        os.mkfifo(folder / "kmsg")
        self._wake = os.open(folder / "kmsg", os.O_RDWR)
        os.write(self._wake, b"!")
        self.log(*["eth0: renamed from veth1"] * (self.BYTES // 32))

    def close(self) -> None:
        os.close(self._wake)

    def log(self, *lines: str) -> None:
        """The lines come all at once."""
        first_us = max(self._time_us, time.monotonic_ns() // 1000)
        self._time_us = first_us + len(lines)
        text = self._text + "".join(f"<3>[{time_us / 1e6:12.6f}] {line}\n"
                                    for time_us, line in enumerate(lines, first_us))
        self._text = text[-self.BYTES:].partition("\n")[2] if len(text) > self.BYTES else text
        (self.folder / "next").write_text(self._text)
        (self.folder / "next").replace(self.folder / "log")
        os.write(self._wake, b"!")
        os.read(self._wake, 1)  # One byte stays, as when nobody reads /proc/kmsg.


class Machine:
    """What an agent finds on its node. The Node must exist."""

    def __init__(self, plane: ControlPlane, name: str, namespace: str = AGENT_NAMESPACE) -> None:
        self.plane, self.name = plane, name
        self.folder = plane.new_path(name)
        self.kernel_log, self.reboots = self.folder / "kmsg", self.folder / "reboots"
        self.state, self.kubelet_folder = self.folder / "state", self.folder / "kubelet"
        self.runtime_socket, self.kubelet_port = self.folder / "cri.sock", reserve_port()
        self.kubelet_folder.mkdir(parents=True)
        self.reboots.touch()
        self.boot("first")
        self.token = agent_token(plane, name, namespace)
        self.kubeconfig = plane.write_kubeconfig({"token": self.token}, namespace=namespace)

    def boot(self, boot_id: str) -> None:
        (self.folder / "boot_id").write_text(f"{boot_id}\n")
        self.kernel_log.write_text("")

    def log(self, *lines: str, prefix: int = 3) -> None:
        now_us = time.monotonic_ns() // 1000
        with open(self.kernel_log, "a") as log:
            log.writelines(f"{prefix},{next(_serials)},{now_us},-;{line}\n" for line in lines)

    def start_agent(self, *flags: str, reboot: bool = False,
                    ring: KernelRing | None = None) -> Process:
        log = f"--syslog-dir={ring.folder}" if ring else f"--kernel-log={self.kernel_log}"
        return Process([
            node_warden(), "agent", f"--kubeconfig={self.kubeconfig}",
            f"--node-name={self.name}", log, "--disk=sda1",
            f"--state-dir={self.state}", f"--boot-id-file={self.folder}/boot_id",
            f"--filesystem-dir={self.kubelet_folder}", f"--runtime-socket={self.runtime_socket}",
            f"--kubelet-health-port={self.kubelet_port}",
            *([f"--reboot-file={self.reboots}"] if reboot else []), *flags,
        ], self.plane.new_path(f"agent-{self.name}.log"))

    def condition(self, type_: str) -> Json:
        return node_condition(self.plane.cluster, self.name, type_)

    def verdict(self, type_: str) -> str:
        """Such as "True/KernelBug"."""
        found = self.condition(type_)
        return f"{found.get('status')}/{found.get('reason')}"
