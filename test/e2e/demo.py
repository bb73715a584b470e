"""`make demo`: the real operator and agents on a real API server, as seen through kubectl."""

import shlex
import signal
import sys
import textwrap

from harness import ControlPlane, Operator, Process, eventually, stays
from harness.agent import KERNEL_BUG, Machine, install_agent
from harness.deploying import grant
from harness.paths import REPAIRS

CONDITION = "KernelFault"
KEY = "example.com/kernel-fault"
NAME = "kernel-fault"
WORKERS = [f"worker-{number}" for number in range(1, 6)]
BROKEN = "worker-2"

POLICY = f"""\
apiVersion: warden.scality.com/v1alpha1
kind: NodeRemediationPolicy
metadata: {{name: {NAME}}}
spec:
  condition: {{type: {CONDITION}}}
  debounce: {{enter: 3s, exit: 2s}}
  remediations:
    taint: {{key: {KEY}, effect: NoSchedule}}
    drain: {{}}
    reboot: {{}}
    verify: 3s
"""

NODE_COLUMNS = (f'NODE:.metadata.name,FAULT:.status.conditions[?(@.type=="{CONDITION}")].status,'
                "BOOT:.status.nodeInfo.bootID,CORDONED:.spec.unschedulable,"
                "TAINT:.spec.taints[*].key")
POD_COLUMNS = "POD:.metadata.name,NODE:.spec.nodeName,STATUS:.status.phase"
REPAIR_COLUMNS = ("NODE:.spec.nodeName,BY:.spec.requestedBy.name,OUTCOME:.status.outcome,"
                  "EVICTED:.status.evictedPods[*]")


def styled(text: str, style: int) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if sys.stdout.isatty() else text


def say(text: str) -> None:
    print(f"\n{styled(textwrap.fill(text, 96), 1)}", flush=True)


def show(table: str) -> None:
    """Wraps the last column."""
    rows = table.splitlines()
    margin = " " * (4 + rows[0].rfind(" ") + 1)
    for row in rows:
        print(textwrap.fill(row, 100, initial_indent="    ", subsequent_indent=margin,
                            break_on_hyphens=False, break_long_words=False), flush=True)


class Demo:
    def __init__(self, plane: ControlPlane) -> None:
        self.plane = plane
        self.cluster = plane.cluster
        self.machines: dict[str, Machine] = {}
        self.agents: dict[str, Process] = {}

    def set_up(self) -> None:
        for number, worker in enumerate(WORKERS, 1):
            self.cluster.add_node(worker, sick=None)
            self.cluster.add_pod(f"web-{number}", worker)
            self.machines[worker] = Machine(self.plane, worker)
            self.boot(worker, "first")
        say("1. Five nodes, each with a pod and an agent, and one policy. The machines are stood "
            "in for: a kernel log is a file, a reboot is a line in another file, the pods run "
            "nothing, and this script plays the kubelets. `make test-node` has a real one.")
        print(f"\n{textwrap.indent(POLICY, '    ')}", end="")
        self.kubectl("apply -f -", stdin=POLICY)
        eventually(self.faults, ["False"] * len(WORKERS))
        self.await_reason("NoRemediation")
        self.table("get nodes", NODE_COLUMNS)

    def one_node_fails(self) -> None:
        say(f'2. The kernel log of {BROKEN} says "{KERNEL_BUG}". Its agent reports that, and '
            "the node is tainted, drained and asked to reboot.")
        self.machines[BROKEN].log(KERNEL_BUG)
        eventually(self.machines[BROKEN].reboots.read_text, timeout=60, what="the agent's reboot")
        self.table("get nodes", NODE_COLUMNS)
        self.table("get pods", POD_COLUMNS)

    def it_is_repaired(self) -> None:
        say(f"3. {BROKEN} comes back with a new boot ID and a clean log. When it has been healthy "
            "for 3 s, the taint and the cordon go. The NodeRepair tells the story.")
        self.agents[BROKEN].stop()
        self.boot(BROKEN, "second")
        eventually(lambda: ["endTime" in each["status"] for each in self.cluster.items(REPAIRS)],
                   [True], timeout=60, what="the end of the NodeRepair")
        self.table("get nodes", NODE_COLUMNS)
        self.table("get noderepairs", REPAIR_COLUMNS)
        (repair,) = self.cluster.items(REPAIRS)
        steps = [f"{each['reason']:18}{each['message']}" for each in repair["status"]["steps"]]
        print()
        show("\n".join([f"{'STEP':18}MESSAGE", *steps]))

    def all_nodes_fail(self) -> None:
        say("4. Every node reports the fault at once. Emptying them all would be an outage of its "
            "own, so the default guard holds: nothing is tainted, evicted or rebooted.")
        for machine in self.machines.values():
            machine.log(KERNEL_BUG)
        eventually(self.faults, ["True"] * len(WORKERS))
        self.await_reason("GuardTripped")
        stays(lambda: self.cluster.tainted(KEY), [], seconds=4)
        self.table("get nodes", NODE_COLUMNS)
        self.table("get pods", POD_COLUMNS)
        self.table("get nrp", "POLICY:.metadata.name,"
                   'REASON:.status.conditions[?(@.type=="Remediating")].reason,'
                   'MESSAGE:.status.conditions[?(@.type=="Remediating")].message')

    def boot(self, worker: str, boot_id: str) -> None:
        """Does what the machine and its kubelet would."""
        machine = self.machines[worker]
        machine.boot(boot_id)
        self.cluster.set_boot_id(worker, boot_id)
        self.agents[worker] = machine.start_agent("--checks=kernel", reboot=True)

    def faults(self) -> list[str | None]:
        return [machine.condition(CONDITION).get("status") for machine in self.machines.values()]

    def await_reason(self, reason: str) -> None:
        eventually(lambda: self.cluster.reason(NAME), reason)

    def table(self, command: str, columns: str) -> None:
        self.kubectl(command, "-o", f"custom-columns={columns}")

    def kubectl(self, command: str, *formatting: str, stdin: str = "") -> None:
        output = self.plane.kubectl(*shlex.split(command), *formatting, stdin=stdin).stdout
        print(styled(f"\n    $ kubectl {command}{' -o ...' if formatting else ''}", 36))
        show(output)


def run() -> None:
    say("Starting etcd, kube-apiserver, the operator and five agents on loopback. These are real.")
    with ControlPlane() as plane:
        grant(plane, "drain")
        install_agent(plane, "agent-reboot")
        operator = Operator(plane, ["--leader-elect"])
        demo = Demo(plane)
        try:
            demo.set_up()
            demo.one_node_fails()
            demo.it_is_repaired()
            demo.all_nodes_fail()
        except AssertionError:
            print(operator.tail(), file=sys.stderr)
            raise
        finally:
            for process in (operator, *demo.agents.values()):
                process.kill()
    say("Done. Everything that was started has been stopped.")


def main() -> int:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        run()
    except KeyboardInterrupt:
        say("Interrupted. Everything that was started has been stopped.")
        return 130
    except (AssertionError, OSError) as error:
        print(f"demo: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
