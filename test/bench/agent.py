"""What the agent costs, and how soon a fault is on the Node, on a real API server.

It runs all five checks and watches for reboot requests. The kernel log has the shipped reader, on a
file and a pipe that stand in for syslog(2) and /proc/kmsg. The kubelet and the runtime are
stand-ins. One probe pod answers for a full EndpointSlice of peers, in a private network namespace.
"""

import threading
import time
from pathlib import Path

from harness import ControlPlane, Options, Process, eventually, node_warden
from harness.agent import AGENT, AGENT_NAMESPACE, KERNEL_BUG, KernelRing, Machine, install_agent
from harness.node_services import HEALTHY, HTTP2_SETTINGS, NodeService
from harness.private_network import enter_private_network, shell

IDLE_SECONDS, FLOOD_LINES, FLOOD_LINES_PER_SECOND = 60, 100_000, 20_000
NOISE = ["I/O error, dev sda1, sector 50224640 op 0x0:(READ) flags 0x84700",
         "NVRM: Xid (PCI:0000:05:00): 13, pid=77, name=python3, Graphics Exception"] * 100


def flood(ring: KernelRing, lines: int) -> None:
    due = time.monotonic()
    for _ in range(lines // len(NOISE)):
        ring.log(*NOISE)
        due = max(due + len(NOISE) / FLOOD_LINES_PER_SECOND, time.monotonic())
        time.sleep(max(0, due - time.monotonic()))


def delay_seconds(machine: Machine, ring: KernelRing, type_: str, fault: str, noise: int) -> float:
    """From the fault's line, which so many lines of noise follow."""
    start = time.monotonic()
    ring.log(fault)
    writer = threading.Thread(target=flood, args=(ring, noise))
    writer.start()
    eventually(lambda: machine.verdict(type_).startswith("True"))
    delay = time.monotonic() - start
    writer.join()
    return delay


def wake_ups(agent: Process) -> int:
    return sum(int(status.read_text().partition("\nvoluntary_ctxt_switches:")[2].split()[0])
               for status in Path(f"/proc/{agent.pid}/task").glob("*/status"))


def measure(plane: ControlPlane, machine: Machine, ring: KernelRing, agent: Process) -> None:
    def writes() -> int:
        entries = plane.audit_log(f"system:serviceaccount:{AGENT_NAMESPACE}:{AGENT}")
        return sum(entry["verb"] == "patch" for entry in entries)

    eventually(lambda: machine.verdict("PodNetworkFault"), "False/Healthy")
    cpu, before, woken = agent.cpu_seconds(), writes(), wake_ups(agent)
    time.sleep(IDLE_SECONDS)
    share = 100 * (agent.cpu_seconds() - cpu) / IDLE_SECONDS
    print(f"idle for {IDLE_SECONDS} s   {agent.peak_memory_mib():.2f} MiB at the peak, "
          f"{share:.3f}% of a core, {wake_ups(agent) - woken} wake-ups, {writes() - before} writes")
    delay = delay_seconds(machine, ring, "KernelFault", KERNEL_BUG, 0)
    print(f"one fault       on the Node after {delay:.2f} s")

    cpu, before = agent.cpu_seconds(), writes()
    flood(ring, FLOOD_LINES // 2)
    delay = delay_seconds(machine, ring, "GPUFault", "NVRM: Xid (PCI:0000:05:00): 79, gone",
                          FLOOD_LINES // 2)
    time.sleep(2)
    print(f"{FLOOD_LINES} lines    the fault in their middle after {delay:.2f} s, "
          f"{agent.peak_memory_mib():.2f} MiB at the peak, "
          f"{agent.cpu_seconds() - cpu:.2f} s of CPU, {writes() - before} writes, "
          f"{'SOME' if 'LinesLost' in agent.output() else 'none'} lost")


def start_peers(plane: ControlPlane, machine: Machine) -> Process:
    shell("ip address add 192.0.2.1/24 dev lo")
    plane.cluster.create({
        "apiVersion": "discovery.k8s.io/v1", "kind": "EndpointSlice", "addressType": "IPv4",
        "metadata": {"name": "peers", "namespace": AGENT_NAMESPACE,
                     "labels": {"kubernetes.io/service-name": "node-warden-probe"}},
        "ports": [{"port": 9444, "protocol": "UDP"}],
        "endpoints": [{"addresses": [f"192.0.2.{index}"], "nodeName": f"peer-{index}",
                       "conditions": {"ready": True, "serving": True, "terminating": False},
                       "targetRef": {"kind": "Pod", "name": f"node-warden-probe-{index}",
                                     "namespace": AGENT_NAMESPACE, "uid": f"{index:036}"}}
                      for index in range(1, 101)]})
    return Process([node_warden(), "agent-probe", "--pod-ip=0.0.0.0",
                    f"--state-dir={machine.state}"], plane.new_path("probe.log"))


def main() -> None:
    enter_private_network()
    with ControlPlane(Options(install=False, audit=True)) as plane:
        install_agent(plane, "agent-reboot")
        plane.cluster.add_node("n1")
        machine = Machine(plane, "n1")
        ring = KernelRing(machine.folder / "ring")
        NodeService(machine.kubelet_port, HEALTHY)
        NodeService(machine.runtime_socket, HTTP2_SETTINGS)
        probe = start_peers(plane, machine)
        agent = machine.start_agent(reboot=True, ring=ring)
        try:
            measure(plane, machine, ring, agent)
            print(f"the probe pod   {probe.peak_memory_mib():.2f} MiB at the peak")
        finally:
            agent.kill()
            probe.kill()


if __name__ == "__main__":
    main()
