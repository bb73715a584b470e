"""The agent on a real API server, with the shipped rights, in a namespace of the user's. Its kernel
log, disk and reboot are files, and its kubelet and runtime are stand-ins."""

import os

from harness import (JSON_PATCH, MERGE_PATCH, NODES, STRATEGIC_PATCH, ClusterTest, Options,
                     condition, eventually, main, run_warden, stays)
from harness.agent import AGENT, KERNEL_BUG, REBOOT, KernelRing, Machine, install_agent
from harness.deploying import rendered, write_overlay
from harness.node_services import HEALTHY, HTTP2_SETTINGS, UNHEALTHY, NodeService
from harness.objects import namespace

PLATFORM = "platform"
NO_FAULT = "False/Healthy"
XID = "NVRM: Xid (PCI:0000:05:00): 79, GPU has fallen off the bus."


class Agent(ClusterTest):
    options = Options(install=False, audit=True)

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.cluster.create(namespace(PLATFORM))
        install_agent(cls.plane, "agent-reboot", namespace=PLATFORM)

    def setUp(self):
        self.cluster.add_node("n1")
        self.machine = Machine(self.plane, "n1", PLATFORM)

    def start(self, *flags, **settings):
        agent = self.machine.start_agent("--period=300ms", *flags, **settings)
        self.addCleanup(agent.kill)
        return agent

    def await_verdict(self, type_, verdict):
        eventually(lambda: self.machine.verdict(type_), verdict, what=type_)

    def serve(self, address, answer):
        service = NodeService(address, answer)
        self.addCleanup(service.close)
        return service

    def writes(self):
        return self.requests("patch")

    def requests(self, verb):
        entries = self.plane.audit_log(f"system:serviceaccount:{PLATFORM}:{AGENT}")
        return sum(entry["verb"] == verb for entry in entries)

    def test_a_lasting_fault_holds_until_the_next_boot(self):
        agent = self.start("--checks=kernel")
        self.await_verdict("KernelFault", NO_FAULT)
        self.machine.log(XID, prefix=11)
        self.machine.log("EXT4-fs (sdz): Remounting filesystem read-only", KERNEL_BUG)
        self.await_verdict("KernelFault", "True/KernelBug")
        before = self.machine.condition("KernelFault")
        self.assertEqual(before["message"], KERNEL_BUG)
        self.assertEqual([self.machine.verdict(type_) for type_ in
                          ("GPUFault", "FilesystemFault", "KubeletFault", "Ready")],
                         [NO_FAULT, NO_FAULT, "None/None", "True/None"])
        self.assertEqual(agent.stop(), 0)

        self.machine.kernel_log.unlink()
        agent = self.start("--checks=kernel")
        self.await_verdict("GPUFault", "Unknown/CannotCheck")
        after = self.machine.condition("KernelFault")
        self.assertEqual({**after, "lastHeartbeatTime": 0}, {**before, "lastHeartbeatTime": 0})
        agent.stop()

        self.machine.boot("second")
        self.start("--checks=kernel")
        self.await_verdict("KernelFault", NO_FAULT)

    def test_a_flood_through_a_pipe_costs_a_few_writes_and_hides_no_fault(self):
        self.machine.kernel_log.unlink()
        os.mkfifo(self.machine.kernel_log)
        agent = self.start("--checks=kernel")
        self.await_verdict("GPUFault", NO_FAULT)
        before = self.writes()
        noise = ["I/O error, dev sda1, sector 8 op 0x0:(READ)", "eth0: renamed from veth1"] * 25000
        self.machine.log(*noise, "x" * 100000, XID, *noise, KERNEL_BUG)
        self.await_verdict("KernelFault", "True/KernelBug")
        self.assertEqual(self.machine.verdict("GPUFault"), "True/NvidiaXid")
        self.assertEqual(self.machine.verdict("FilesystemFault"), "True/IOErrors")
        self.assertLessEqual(self.writes() - before, 4)
        self.assertLess(agent.peak_memory_mib(), 6)

    def test_lines_that_the_kernel_has_overwritten_are_told_of(self):
        ring = KernelRing(self.machine.folder / "ring")
        self.addCleanup(ring.close)
        self.start("--checks=kernel", ring=ring)
        self.await_verdict("KernelFault", NO_FAULT)
        ring.log(KERNEL_BUG)
        self.await_verdict("KernelFault", "True/KernelBug")
        self.assertEqual(self.machine.verdict("GPUFault"), NO_FAULT)
        ring.log(XID, *["eth0: renamed from veth1"] * 10000)
        self.await_verdict("GPUFault", "Unknown/LinesLost")
        self.assertEqual(self.machine.verdict("KernelFault"), "True/KernelBug")

    def test_probes_and_one_that_hangs(self):
        kubelet = self.serve(self.machine.kubelet_port, HEALTHY)
        self.start()
        self.await_verdict("KubeletFault", NO_FAULT)
        self.await_verdict("FilesystemFault", NO_FAULT)
        self.await_verdict("RuntimeFault", "Unknown/CannotCheck")
        runtime = self.serve(self.machine.runtime_socket, HTTP2_SETTINGS)
        self.await_verdict("RuntimeFault", NO_FAULT)

        pipe = self.machine.folder / "pipe"  # Opening it blocks, as a dead disk does.
        os.mkfifo(pipe)
        pipe.replace(self.machine.kubelet_folder / ".node-warden")
        runtime.answer, kubelet.answer = None, UNHEALTHY
        self.await_verdict("FilesystemFault", "True/CheckHung")
        self.await_verdict("RuntimeFault", "True/RuntimeUnhealthy")
        self.await_verdict("KubeletFault", "True/KubeletUnhealthy")
        kubelet.answer = HEALTHY
        self.await_verdict("KubeletFault", NO_FAULT)
        kubelet.close()
        self.await_verdict("KubeletFault", "True/KubeletUnhealthy")
        self.await_verdict("PodNetworkFault", "Unknown/CannotCheck")

    def test_own_rules_and_bad_ones(self):
        rule = "rules:\n- condition: HardwareFault\n  reason: FanFailed\n  pattern: "
        rules = self.plane.write_file("rules.yaml", f"{rule}|\n    fan\\d: stalled\n")
        self.machine.log("fan2: stalled")
        self.start("--checks=kernel", f"--rules={rules}")
        self.await_verdict("HardwareFault", "True/FanFailed")
        for text, complaint in ((f"{rule}a(", "missing closing parenthesis"),
                                (f"{rule}.*", "would match every line"),
                                (f"{rule}a\n  count: 2", "a count needs a window"),
                                (f"{rule}a\n  windw: 2m", "windw"),
                                (f"{rule}a".replace("HardwareFault", "Ready"), "KernelFault")):
            agent = self.start(f"--rules={self.plane.write_file('bad.yaml', text)}")
            self.assertEqual(agent.wait(), 2)
            self.assertIn(complaint, agent.output())
        self.assertIn("--node-name", run_warden("agent").stderr)

    def test_a_reboot_is_for_the_present_boot_and_happens_once(self):
        def reboots():
            return self.machine.reboots.read_text().count("\n")

        self.cluster.annotate("n1", REBOOT, "v1;boot=older")
        agent = self.start("--checks=kernel", reboot=True)
        self.await_verdict("KernelFault", NO_FAULT)
        stays(reboots, 0)
        self.cluster.annotate("n1", REBOOT, "v1;boot=first")
        eventually(reboots, 1)
        for boot_id in ("first", "second"):
            agent.stop()
            self.machine.boot(boot_id)
            agent = self.start("--checks=kernel", reboot=True)
            stays(reboots, 1)
        self.cluster.annotate("n1", REBOOT, "v1;boot=second")
        eventually(reboots, 2)
        self.assertNotIn("cannot", agent.output())

    def test_a_reboot_that_could_not_start_is_tried_again(self):
        self.machine.reboots.unlink()
        self.machine.reboots.mkdir()
        self.cluster.annotate("n1", REBOOT, "v1;boot=first")
        agent = self.start("--checks=kernel", reboot=True)
        eventually(lambda: "cannot reboot" in agent.output())
        self.machine.reboots.rmdir()
        eventually(self.machine.reboots.exists, timeout=45)

    def test_one_watch_lasts_although_etcd_is_ahead_of_the_cache_of_nodes(self):
        before = self.requests("watch")
        self.start("--checks=kernel", reboot=True)
        self.await_verdict("KernelFault", NO_FAULT)
        eventually(lambda: self.requests("watch"), before + 1)
        self.cluster.annotate("n1", REBOOT, "v1;boot=older")  # The agent then watches anew.
        self.cluster.create(namespace("newer-than-the-node"))
        eventually(lambda: self.requests("watch"), before + 2)
        stays(lambda: self.requests("watch"), before + 2, seconds=4)

    def refusal(self, client, path, patch, content_type=STRATEGIC_PATCH):
        reply = client.request("PATCH", f"{NODES}/{path}?dryRun=All", patch, content_type)
        return "" if reply.status == 200 else f"{reply.status} {reply.body['message']}"

    def test_an_agent_writes_only_its_own_conditions(self):
        def conditions(*items):
            return {"status": {"conditions": list(items)}}

        self.cluster.add_node("n2")
        agent = self.plane.client(token=self.machine.token)
        own = conditions(condition("KernelFault", "True"))
        eventually(lambda: "that its pod is on" in self.refusal(agent, "n2/status", own))
        self.assertEqual(self.refusal(agent, "n1/status", own), "")
        unbound = self.plane.client(token=self.plane.token(AGENT, PLATFORM))
        self.assertIn("that its pod is on", self.refusal(unbound, "n1/status", own))
        self.assertIn("cannot patch", self.refusal(agent, "n1", {"spec": {"unschedulable": True}}))
        for patch in (conditions(condition("Ready", "False")), conditions(condition("New", "True")),
                      conditions({"type": "Ready", "$patch": "delete"})):
            self.assertIn("only its own conditions", self.refusal(agent, "n1/status", patch))
        for patch in ({"metadata": {"labels": {"a": "b"}}}, {"metadata": {"labels": None}},
                      {"metadata": {"finalizers": ["example.com/a"]}},
                      {"status": {"capacity": {"cpu": "99"}}},
                      {"status": {"nodeInfo": {"bootID": "forged"}}}):
            self.assertIn("nothing but conditions", self.refusal(agent, "n1/status", patch))
        self.assertIn("only its own conditions", self.refusal(
            agent, "n1/status", [{"op": "remove", "path": "/status/conditions"}], JSON_PATCH))

    def test_it_is_not_privileged_and_has_a_reboots_rights_only_with_that_component(self):
        for reboots in (False, True):
            overlay = write_overlay(self.plane, "agent", *["agent-reboot"] * reboots)
            objects = rendered(self.plane, self.plane.kubectl("kustomize", overlay).stdout)
            pod = objects["DaemonSet", AGENT]["spec"]["template"]["spec"]
            container, = pod["containers"]
            self.assertEqual(container["securityContext"], {
                "allowPrivilegeEscalation": False, "readOnlyRootFilesystem": True,
                "capabilities": {"drop": ["ALL"], "add": ["SYSLOG"]}})
            rules = [rule for (kind, _), role in objects.items() if kind == "ClusterRole"
                     for rule in role.get("rules", [])]
            self.assertEqual([pod.get("hostPID", False), "--reboot" in container["args"],
                              "appArmorProfile" in pod["securityContext"],
                              any("reboots" in rule.get("resources", []) for rule in rules)],
                             [reboots] * 4)

    def test_only_the_operator_requests_a_reboot(self):
        request = {"metadata": {"annotations": {REBOOT: "v1;boot=first"}}}
        self.cluster.add_account("add-on", {"apiGroups": [""], "resources": ["nodes"],
                                            "verbs": ["patch"]})
        add_on = self.plane.client(token=self.plane.token("add-on", "default"))
        eventually(lambda: "only the operator" in self.refusal(add_on, "n1", request, MERGE_PATCH))
        for client in (self.plane.kubelet("n1"), self.plane.client(token=self.machine.token)):
            for path in ("n1", "n1/status"):
                self.assertRegex(self.refusal(client, path, request), "^403 ")
        operator = self.plane.client(token=self.plane.token(namespace=PLATFORM))
        operator.patch(f"{NODES}/n1", request)
        self.assertEqual(self.refusal(add_on, "n1", {"metadata": {"labels": {"a": "b"}}}), "")


if __name__ == "__main__":
    main()
