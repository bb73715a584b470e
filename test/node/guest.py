"""A real node in QEMU: Linux, systemd, AppArmor, containerd and a kubelet.

deploy/toolchain/guest.sh makes its disk, which $GUEST names. Its network is QEMU's own, with one
way out, to the API server, and one way in, to the operator's webhook. Both are on loopback.
"""

import io
import json
import os
import socket
import subprocess
import tarfile
from pathlib import Path
from typing import Mapping

from harness import NODES, ControlPlane, Json, Options, Process, eventually, reserve_port
from harness.agent import node_condition

NODE = "guest"
IDLE_IMAGE = "idle:local"
WEBHOOK_PORT = 9443
PATIENCE = 600  # Seconds. The guest's one CPU is emulated.

# Addresses for documentation, which exist only inside QEMU.
NETWORK, GATEWAY, NODE_IP, API_IP = "192.0.2.0/24", "192.0.2.2", "192.0.2.15", "192.0.2.100"
POD_NETWORK = "198.51.100.0/24"

# What QEMU calls a disk, and what the guest does.
DISKS = {"kubelet": "vdb", "volume": "vdc"}

CONTROLLERS = ("daemonset", "deployment", "disruption", "endpointslice", "nodelifecycle",
               "replicaset", "root-ca-cert-publisher", "serviceaccount")

SET_UP = f"""\
modprobe -a virtio_net virtio_console overlay bridge veth
ip link set eth0 up
ip address add {NODE_IP}/24 dev eth0
ip route add default via {GATEWAY}
sysctl -w net.ipv4.ip_forward=1
iptables -t nat -A POSTROUTING -s {POD_NETWORK} -o eth0 -j MASQUERADE
mount -t ext4 -o errors=remount-ro /dev/{DISKS["kubelet"]} /var/lib/kubelet
"""

# An emulated CPU is slow to clear pages and to read a timer, and it translates a program again at
# each new address.
KERNEL_FLAGS = ("root=/dev/nvme0n1 rootwait rw init=/sbin/guest-init console=ttyS0 quiet "
                "systemd.unit=node.target systemd.mask=systemd-sysusers.service "
                "mitigations=off cryptomgr.notests init_on_alloc=0 transparent_hugepage=never "
                "tsc=reliable norandmaps nokaslr")

END_OF_OUTPUT = "\n--- exit status "
SHELL = f"""\
exec <>"$(echo /dev/vport*p1)" >&0 2>&1
while read -r command; do
    sh -ec "$command" </dev/null
    echo "{END_OF_OUTPUT}$?"
done
"""

CONTAINERD = f"""\
version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "docker.io/library/{IDLE_IMAGE}"
cni = {{bin_dir = "/usr/lib/cni", conf_dir = "/etc/cni/net.d"}}
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"
options = {{SystemdCgroup = true}}
"""


class GuestControlPlane(ControlPlane):
    """An empty one, with what real pods need: tokens, a scheduler and their controllers."""

    def __init__(self) -> None:
        super().__init__(Options(scheduler=True, install=False, audit=True))
        self.spawn("kube-controller-manager", f"--kubeconfig={self.kubeconfig}", "--secure-port=0",
                   "--leader-elect=false", f"--controllers={','.join(CONTROLLERS)}",
                   f"--root-ca-file={self.authority.certificate}",
                   f"--node-monitor-grace-period={PATIENCE}s")

    def _apiserver_flags(self) -> list[str]:
        self.server_certificate = self.authority.issue_server("IP:127.0.0.1", f"IP:{API_IP}")
        return [flag for flag in super()._apiserver_flags()
                if not flag.startswith("--disable-admission-plugins")]


def _service(command: str, *settings: str) -> str:
    return "\n".join(["[Unit]", "Requires=set-up.service", "After=set-up.service", "[Service]",
                      f"ExecStart={command}", "Restart=always", "RestartSec=1",
                      "Environment=GOGC=400", *settings, ""])


def _node_files(plane: ControlPlane) -> dict[str, bytes]:
    identity = plane.authority.issue_client(f"system:node:{NODE}", "system:nodes")
    kubeconfig = plane.write_kubeconfig(
        {"client-certificate": "node.crt", "client-key": "node.key"},
        {"server": f"https://{API_IP}", "certificate-authority": "ca.crt"})
    units = "etc/systemd/system"
    texts = {
        "etc/passwd": "root:x:0:0::/root:/bin/sh\n", "etc/group": "root:x:0:\n",
        "etc/hostname": f"{NODE}\n", "etc/hosts": "127.0.0.1 localhost\n", "etc/resolv.conf": "",
        "etc/machine-id": f"{1:032}\n", "etc/os-release": "ID=debian\n",
        "etc/systemd/journald.conf": "[Journal]\nReadKMsg=no\n",
        "etc/containerd/config.toml": CONTAINERD,
        "etc/cni/net.d/pods.conflist": json.dumps({
            "cniVersion": "1.0.0", "name": "pods", "plugins": [{
                "type": "bridge", "isDefaultGateway": True,
                "ipam": {"type": "host-local", "subnet": POD_NETWORK, "dataDir": "/run/ipam"}}]}),
        "etc/guest/set-up": SET_UP, "etc/guest/shell": SHELL,
        "etc/guest/ca.crt": plane.authority.certificate.read_text(),
        "etc/guest/node.crt": identity.certificate.read_text(),
        "etc/guest/node.key": identity.key.read_text(),
        "etc/guest/kubeconfig": kubeconfig.read_text(),
        "etc/guest/kubelet.json": json.dumps({
            "apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration",
            "cgroupDriver": "systemd", "enableServer": False, "makeIPTablesUtilChains": False,
            "localStorageCapacityIsolation": False, "evictionHard": {"memory.available": "20Mi"}}),
        f"{units}/node.target":
            "[Unit]\nWants=basic.target shell.service containerd.service kubelet.service\n",
        f"{units}/set-up.service":
            "[Service]\nType=oneshot\nRemainAfterExit=yes\n"
            "ExecStart=/bin/sh -e /etc/guest/set-up\n",
        f"{units}/shell.service": _service("/bin/sh /etc/guest/shell"),
        f"{units}/containerd.service":
            _service("/bin/containerd", "Delegate=yes", "KillMode=process"),
        f"{units}/kubelet.service": _service(
            "/bin/kubelet --config=/etc/guest/kubelet.json --kubeconfig=/etc/guest/kubeconfig "
            f"--node-ip={NODE_IP} --housekeeping-interval=1m"),
    }
    return {path: text.encode() for path, text in texts.items()}


def _write_tar(path: Path, files: Mapping[str, bytes]) -> None:
    with tarfile.open(path, "w") as archive:
        for name, data in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))


class Guest:
    """Starts to boot. `images` are archives for containerd, which `await_ready` imports."""

    def __init__(self, plane: ControlPlane, *images: Path) -> None:
        self._cluster, self._folder = plane.cluster, plane.folder
        self.webhook_port = reserve_port()
        made = Path(os.environ["GUEST"])
        _write_tar(self._folder / "files.img", {
            **_node_files(plane), **{f"root/{image.name}": image.read_bytes() for image in images}})
        disks = []
        for name in ("files", *DISKS):
            if name in DISKS:
                subprocess.run(["/usr/sbin/mke2fs", "-q", "-t", "ext4", f"{name}.img", "64M"],
                               cwd=self._folder, check=True, capture_output=True)
            disks += ["-drive", f"id={name},file={name}.img,format=raw,if=none,werror=report",
                      "-device", f"virtio-blk-pci,drive={name}"]
        self._qemu = Process([
            "qemu-system-x86_64", "-nodefaults", "-display", "none", "-serial", "stdio",
            "-accel", "tcg", "-cpu", "Nehalem,+rdrand", "-m", "1024", "-kernel", made / "vmlinuz",
            "-append", KERNEL_FLAGS,
            "-drive", f"id=root,file={made}/root.img,format=raw,if=none,snapshot=on",
            "-device", "nvme,drive=root,serial=root", *disks,
            "-netdev", f"user,id=net,restrict=on,ipv6=off,net={NETWORK},"
                       f"guestfwd=tcp:{API_IP}:443-cmd:{made}/busybox nc 127.0.0.1 {plane.port},"
                       f"hostfwd=tcp:127.0.0.1:{self.webhook_port}-{NODE_IP}:{WEBHOOK_PORT}",
            "-device", "virtio-net-pci,netdev=net,romfile=",
            "-monitor", "unix:monitor.sock,server=on,wait=off",
            "-chardev", "socket,id=shell,path=shell.sock,server=on,wait=off",
            "-device", "virtio-serial-pci", "-device", "virtserialport,chardev=shell,nr=1",
        ], self._folder / "console.log")
        self._shell = self._connect("shell.sock")
        self._monitor = self._connect("monitor.sock")

    def close(self) -> None:
        self._qemu.kill()
        self._shell.close()
        self._monitor.close()

    def await_ready(self) -> None:
        eventually(self.boot_id, timeout=PATIENCE, what="the node is Ready")
        self.run("for image in /root/*.tar; do ctr -n k8s.io images import $image; done")

    def boot_id(self) -> str:
        """As the Node has it; "" unless it is Ready."""
        self._qemu.check_running()
        if (not self._cluster.exists(f"{NODES}/{NODE}")
                or self.condition("Ready").get("status") != "True"):
            return ""
        return str(self._cluster.node(NODE)["status"]["nodeInfo"]["bootID"])

    def condition(self, type_: str) -> Json:
        return node_condition(self._cluster, NODE, type_)

    def run(self, command: str) -> str:
        """The output of one line of shell, which runs as root in the guest and must succeed."""
        self._shell.sendall(f"{command}\n".encode())
        answer = ""
        while not (END_OF_OUTPUT in answer and answer.partition(END_OF_OUTPUT)[2].endswith("\n")):
            self._qemu.check_running()
            answer += self._shell.recv(65536).decode(errors="replace")
        output, _, status = answer.partition(END_OF_OUTPUT)
        if int(status) != 0:
            raise AssertionError(f"in the guest, `{command}` gave {int(status)}:\n{output}")
        return output

    def break_disk(self, name: str) -> None:
        """From now on every read and write of this one of DISKS fails, below the guest's kernel."""
        self._monitor.sendall(f"drive_del {name}\n".encode())

    def console(self) -> str:
        return self._qemu.output()

    def _connect(self, name: str) -> socket.socket:
        connection = socket.socket(socket.AF_UNIX)

        def attempt() -> int:
            self._qemu.check_running()
            return connection.connect_ex(str(self._folder / name))

        eventually(attempt, 0, what=name)
        connection.settimeout(PATIENCE)
        return connection
