"""The shipped image and chart under a real kubelet: `make test-node`.

The cases share one guest and run in order of name, since the last leaves it broken.
"""

import os
import re
import sys
import time

from guest import (API_IP, DISKS, IDLE_IMAGE, NODE, PATIENCE, WEBHOOK_PORT, Guest,
                   GuestControlPlane)
from harness import NAMESPACE, NODES, PODS, POLICIES, REPOSITORY, budget, eventually, stays
from harness.agent import AGENT, AGENT_NAMESPACE
from harness.helm import HelmTest
from harness.objects import collection_of
from harness.paths import REPAIRS
from harness.serving import Service

RELEASE = REPOSITORY / os.environ.get("BUILD", "build") / "release"
POLICY = "agent-machine"
TAINT = f"status-taint.cluster-autoscaler.kubernetes.io/{POLICY}"
HEALTHY = dict.fromkeys(("KernelFault", "FilesystemFault", "HardwareFault", "GPUFault",
                         "KubeletFault", "RuntimeFault"), "False")
SYSLOG_CALL = "NR 103"

# With no kube-proxy, pods are told where the API server is.
API_SERVER = {"extraEnv": [{"name": "KUBERNETES_SERVICE_HOST", "value": API_IP}]}
VALUES = {
    "components": {"drain": True, "agent": True, "agent-reboot": True},
    "packs": {"agent": "reboot"},
    "agent": API_SERVER,
    # The operator has no other node to go to, so it stays and is rebooted with this one.
    "operator": {**API_SERVER, "replicas": 1, "podLabels": {"cluster.x-k8s.io/drain": "skip"}},
}
SHORT_WAITS = {"spec": {"debounce": {"enter": "2s", "exit": "2s"},
                        "remediations": {"verify": "5s"}}}
WEB = {"apiVersion": "apps/v1", "kind": "Deployment",
       "metadata": {"name": "web", "namespace": "default"},
       "spec": {"selector": {"matchLabels": {"app": "web"}}, "template": {
           "metadata": {"labels": {"app": "web"}},
           "spec": {"containers": [{"name": "web", "image": IDLE_IMAGE}]}}}}

STARTED = time.monotonic()


def note(text):
    print(f"\n{time.monotonic() - STARTED:4.0f} s  {text}", end=" ", file=sys.stderr, flush=True)


def wait_for(what, probe, *expected):
    value = eventually(probe, *expected, timeout=PATIENCE, what=what)
    note(what)
    return value


class RealNode(HelmTest):
    @classmethod
    def setUpClass(cls):
        cls.plane = GuestControlPlane()
        cls.addClassCleanup(cls.plane.close)
        cls.cluster = cls.plane.cluster
        cls.guest = Guest(cls.plane, *RELEASE.glob("*-image.tar"))
        cls.addClassCleanup(cls.guest.close)
        cls().install()

    def _clear_cluster(self):
        """The node and the release stay for the next case."""

    def install(self):
        self.guest.await_ready()
        note("the node is Ready")
        self.helm("install", "warden", *RELEASE.glob("*.tgz"), "--namespace", NAMESPACE,
                  "--create-namespace", values=VALUES)
        self.cluster.create(WEB)
        (operator,) = wait_for("the operator is ready", lambda: self.ready_pods(NAMESPACE))
        self.route_webhook(operator["status"]["podIP"])
        self.cluster.patch(f"{POLICIES}/{POLICY}", SHORT_WAITS)
        wait_for("the agent's checks pass", self.verdicts, HEALTHY)

    def route_webhook(self, pod_ip):
        """Does what kube-proxy would, until the guest reboots."""
        address = self.cluster.get(
            f"/api/v1/namespaces/{NAMESPACE}/services/node-warden-webhook")["spec"]["clusterIP"]
        service = Service(address, WEBHOOK_PORT)
        self.addClassCleanup(service.close)
        service.ports = [self.guest.webhook_port]
        self.guest.run(f"iptables -t nat -A PREROUTING -i eth0 -p tcp --dport {WEBHOOK_PORT} "
                       f"-j DNAT --to-destination {pod_ip}")
        probe = budget("probe")
        wait_for("its webhook admits", lambda: self.cluster.request(
            "POST", f"{collection_of(probe)}?dryRun=All", probe).status, 201)

    def ready_pods(self, namespace):
        return [pod for pod in self.cluster.items(f"/api/v1/namespaces/{namespace}/pods")
                if any(each["ready"] for each in pod["status"].get("containerStatuses", []))]

    def verdicts(self):
        return {type_: self.guest.condition(type_).get("status") for type_ in HEALTHY}

    def reason(self, type_):
        return self.guest.condition(type_)["reason"]

    def agent_log(self):
        return self.guest.run("cat /var/log/pods/kube-system_node-warden-agent-*/agent/*.log")

    def agent_pid(self):
        return self.guest.run("ps | awk '/node-warden [a]gent --/ {print $1}'").strip()

    def agent_status(self, field):
        """Its value in /proc for each of the agent's threads."""
        found = self.guest.run(f"grep -h ^{field}: /proc/{self.agent_pid()}/task/*/status")
        return [int(value) for value in re.findall(r"\d+", found)]

    def agent_writes(self):
        entries = self.plane.audit_log(f"system:serviceaccount:{AGENT_NAMESPACE}:{AGENT}")
        return sum(entry["verb"] == "patch" for entry in entries)

    def note_idle_cost(self, seconds=30):
        """In counts, which are the same on a real CPU."""
        woken = sum(self.agent_status("voluntary_ctxt_switches"))
        trace = self.guest.run(
            f"cd /sys/kernel/tracing; ls /proc/{self.agent_pid()}/task >set_event_pid; : >trace; "
            f"echo sys_enter >set_event; sleep {seconds}; : >set_event; grep -o 'NR [0-9]*' trace")
        woken = sum(self.agent_status("voluntary_ctxt_switches")) - woken
        calls, scale = trace.splitlines(), 60 // seconds
        note(f"in an idle minute: {woken * scale} wake-ups and {len(calls) * scale} system calls, "
             f"{calls.count(SYSLOG_CALL) * scale} of them to syslog(2)")

    def forget_faults(self):
        """By a new agent with no saved state. The fault's line must have left the kernel's log."""
        self.guest.run(f"rm -f /run/node-warden/state.json; kill {self.agent_pid()}")
        wait_for("a new agent's checks pass", self.verdicts, HEALTHY)

    def print_lines(self, lines, pause_ms):
        """In its pauses the flood yields the one CPU, as if the agent had another to run on."""
        self.guest.run("mkdir -p /sys/fs/cgroup/flood; cd /sys/fs/cgroup/flood; "
                       "echo 1 >cpu.idle; echo $$ >cgroup.procs; "
                       f"insmod /root/flood.ko lines={lines} pause_ms={pause_ms}; rmmod flood")

    def check_that_a_flood_hides_no_fault(self, lines):
        before, start = self.agent_writes(), time.monotonic()
        self.print_lines(lines, pause_ms=10)
        seconds = time.monotonic() - start
        fault = self.guest.condition("GPUFault")
        self.assertRegex(fault["message"], rf"\): 79, .* line {lines // 2}$")
        self.assertEqual(self.verdicts(), {**HEALTHY, "GPUFault": "True"})
        writes, peak_mib = self.agent_writes() - before, max(self.agent_status("VmHWM")) / 1024
        note(f"{lines} lines in {seconds:.0f} s, none lost: {writes} writes, {peak_mib:.1f} MiB")
        self.assertLessEqual(writes, 4)
        self.assertLess(peak_mib, 4)

    def isolation(self):
        spec = self.cluster.node(NODE)["spec"]
        return {"tainted": self.cluster.tainted(TAINT) == [NODE],
                "cordoned": spec.get("unschedulable", False)}

    def test_1_a_kernel_bug_is_repaired_by_a_reboot(self):
        (web,) = wait_for("a pod runs", lambda: self.ready_pods("default"))
        first_boot = self.guest.boot_id()
        self.guest.run("echo '<2>kernel BUG at mm/slub.c:408!' >/dev/kmsg")
        stays(self.verdicts, HEALTHY, seconds=4, what="a line from user space")

        # The kubelet sets this to 1, and the kernel would then reboot by itself.
        self.guest.run("sysctl -w kernel.panic_on_oops=0")
        injected = time.monotonic()
        self.guest.run("! insmod /root/bug.ko")
        wait_for("the agent reports the BUG", lambda: self.reason("KernelFault"), "KernelBug")
        note(f"that took {time.monotonic() - injected:.1f} s from the start of insmod")
        self.assertRegex(self.guest.condition("KernelFault")["message"],
                         r"^kernel BUG at module/bug.c:\d+!$")

        wait_for("the node is isolated", self.isolation, {"tainted": True, "cordoned": True})
        wait_for("the pod is gone",
                 lambda: self.cluster.exists(f"{PODS}/{web['metadata']['name']}"), False)
        wait_for("the node is Ready after a reboot",
                 lambda: self.guest.boot_id() not in ("", first_boot))
        wait_for("the node is released", self.isolation, {"tainted": False, "cordoned": False})
        wait_for("a new pod runs", lambda: self.ready_pods("default"))
        wait_for("the NodeRepair has ended", lambda: [
            "endTime" in each["status"] for each in self.cluster.items(REPAIRS)], [True])

        self.assertEqual(self.verdicts(), HEALTHY)
        self.assertEqual(self.guest.console().count("reboot: Restarting system"), 1)
        (operator,) = self.cluster.items(f"/api/v1/namespaces/{NAMESPACE}/pods")
        self.assertGreater(operator["status"]["containerStatuses"][0]["restartCount"], 0)
        status = self.cluster.items(REPAIRS)[0]["status"]
        for step in status["steps"]:
            note(f"{step['time']} {step['reason']}: {step['message']}")
        self.assertEqual(status["outcome"], "Succeeded")
        self.assertIn("KernelFault", status["cause"])
        self.assertEqual(status["evictedPods"], [f"default/{web['metadata']['name']}"])
        self.assertEqual([step["reason"] for step in status["steps"]], [
            "TaintApplied", "DrainStarted", "DrainCompleted", "RebootRequested", "NodeRebooted",
            "RepairSucceeded", "TaintRemoved"])

    def test_2_a_frozen_runtime_is_reported_until_it_answers(self):
        self.guest.run("kill -STOP $(pidof containerd)")
        try:
            wait_for("the agent reports the runtime",
                     lambda: self.reason("RuntimeFault"), "RuntimeUnhealthy")
        finally:
            self.guest.run("kill -CONT $(pidof containerd)")
        wait_for("the agent's checks pass", self.verdicts, HEALTHY)

    def test_3_a_flood_hides_no_fault_or_else_is_told_of(self):
        cordon = f"{NODES}/{NODE}"  # No repair starts on a node that someone else has cordoned.
        self.cluster.patch(cordon, {"spec": {"unschedulable": True}})
        self.note_idle_cost()
        self.check_that_a_flood_hides_no_fault(100_000)
        self.forget_faults()

        # As rsyslog does, a logger takes the lines from /proc/kmsg, and here it is always first.
        logger = self.guest.run("cat /proc/kmsg >/run/logged 2>&1 & echo $!").strip()
        self.guest.run(f"renice -n -20 -p {logger}")
        self.note_idle_cost()
        self.check_that_a_flood_hides_no_fault(10_000)
        self.assertEqual(int(self.guest.run("grep -cE ' line [0-9]{1,4}$' /run/logged")), 10_000)
        self.forget_faults()
        start = time.monotonic()
        self.print_lines(1, pause_ms=0)
        wait_for("the agent reports a lone line", lambda: self.reason("GPUFault"), "NvidiaXid")
        note(f"that took {time.monotonic() - start:.1f} s")
        self.guest.run(f"kill {logger}")

        self.print_lines(10_000, pause_ms=0)  # This keeps the only CPU until the log has wrapped.
        wait_for("the agent reports a loss", lambda: self.reason("KernelFault"), "LinesLost")
        self.forget_faults()
        wait_for("the taint is gone", self.isolation, {"tainted": False, "cordoned": True})
        self.cluster.patch(cordon, {"spec": {"unschedulable": False}})

    def test_4_a_kernel_that_panics_reboots_unreported(self):
        first_boot, repairs = self.guest.boot_id(), len(self.cluster.items(REPAIRS))
        self.assertEqual(self.guest.run("sysctl -n kernel.panic_on_oops kernel.panic").split(),
                         ["1", "10"])
        heartbeat = self.guest.condition("KernelFault")["lastHeartbeatTime"]
        self.guest.run("(sleep 1; insmod /root/bug.ko) >/dev/null 2>&1 &")
        wait_for("the node is Ready after a reboot",
                 lambda: self.guest.boot_id() not in ("", first_boot))
        self.assertIn("Kernel panic", self.guest.console())
        boot_id = self.guest.boot_id()
        wait_for("the kubelet tells of the reboot", lambda: any(
            event["reason"] == "Rebooted" and boot_id in event["message"]
            for event in self.cluster.items("/api/v1/events")))
        wait_for("the agent reports again",
                 lambda: self.guest.condition("KernelFault")["lastHeartbeatTime"] != heartbeat)
        stays(self.verdicts, HEALTHY, seconds=5, what="the new boot")
        self.assertEqual(len(self.cluster.items(REPAIRS)), repairs)

    def test_5_a_failed_disk_counts_only_if_it_is_the_nodes_own(self):
        own_disks = set(re.findall(r'"disk":"(\w+)"', self.agent_log()))
        self.assertEqual(own_disks, {DISKS["kubelet"], "nvme0n1", "nvme0"})

        volume = DISKS["volume"]
        self.guest.run(f"mkdir /volume; mount -t ext4 -o errors=remount-ro /dev/{volume} /volume")
        self.guest.break_disk("volume")
        wait_for("a volume has gone read-only", lambda: (
            f"EXT4-fs ({volume}): Remounting filesystem read-only" in self.guest.run(
                "dd if=/dev/zero of=/volume/file count=1 conv=fsync || dmesg")))
        stays(self.verdicts, HEALTHY, seconds=5, what="a failed volume")

        self.guest.break_disk("kubelet")
        wait_for("the agent reports the kubelet's disk",
                 lambda: self.reason("FilesystemFault"), "ReadOnly")
        self.assertEqual(self.guest.condition("FilesystemFault")["message"],
                         f"EXT4-fs ({DISKS['kubelet']}): Remounting filesystem read-only")
        wait_for("the node is isolated", self.isolation, {"tainted": True, "cordoned": True})
