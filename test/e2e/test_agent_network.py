"""The pod network check, with real packet loss, the real operator and real EndpointSlices.

The file runs itself again in a network namespace that has no link to the machine's network. That
is the hosts' network, where the API server and the agents are. Each node's probe pod has a further
namespace, and a bridge joins those."""

import socket

from harness import (DEPLOY, POLICIES, ClusterTest, Options, Process, eventually, main, node_warden,
                     pod, stays)
from harness.agent import AGENT_NAMESPACE, Machine, install_agent
from harness.deploying import run_as_admin
from harness.private_network import enter_private_network, shell

NAMES = [f"n{index}" for index in range(1, 6)]
POLICY = "agent-pod-network"
KEY = f"status-taint.cluster-autoscaler.kubernetes.io/{POLICY}"
SLICES = "/apis/discovery.k8s.io/v1/namespaces/default/endpointslices"
NO_FAULT, FAULT = "False/Healthy", "True/PeersUnreachable"


def lose(name, percent):
    """Drops that share of the packets that reach the node's probe pod."""
    shell(f"ip netns exec {name} nft 'flush ruleset; add table inet loss;"
          "add chain inet loss in { type filter hook input priority 0; };"
          f"add rule inet loss in numgen random mod 100 offset 1 <= {percent} drop'")


class PodNetwork(ClusterTest):
    options = Options(controllers=["endpointslice-controller"])

    def add_running_pod(self, item, address):
        path = f"/api/v1/namespaces/{item['metadata']['namespace']}/pods"
        self.cluster.create(item)
        self.cluster.patch(f"{path}/{item['metadata']['name']}/status", {"status": {
            "phase": "Running", "podIP": address, "podIPs": [{"ip": address}],
            "conditions": [{"type": "Ready", "status": "True"}]}})

    def start_probe_pod(self, machine):
        probe = Process(["ip", "netns", "exec", machine.name, node_warden(), "agent-probe",
                         f"--pod-ip=192.0.2.{machine.name[1:]}", f"--state-dir={machine.state}"],
                        self.plane.new_path("probe.log"))
        self.addCleanup(probe.kill)
        return probe

    def add_machine(self, name):
        self.cluster.add_node(name)
        machine = Machine(self.plane, name)
        shell(f"ip netns add {name}; ip link add {name} type veth peer eth0 netns {name};"
              f"ip link set {name} master pods up; ip -n {name} link set eth0 up;"
              f"ip -n {name} address add 192.0.2.{name[1:]}/24 dev eth0")
        self.addCleanup(machine.start_agent("--checks=network", "--period=600ms").kill)
        self.probes[name] = self.start_probe_pod(machine)
        probe = pod(f"probe-{name}", namespace=AGENT_NAMESPACE, nodeName=name,
                    controller="DaemonSet", labels={"app.kubernetes.io/name": "node-warden-probe"})
        self.add_running_pod(probe, f"192.0.2.{name[1:]}")
        web = pod(f"web-{name}", nodeName=name, controller="ReplicaSet", labels={"app": "web"})
        self.add_running_pod(web, f"192.0.2.10{name[1:]}")
        self.machines[name] = machine

    def verdicts(self):
        return [machine.verdict("PodNetworkFault") for machine in self.machines.values()]

    def serving(self):
        return sorted(endpoint["nodeName"] for each in self.cluster.items(SLICES)
                      for endpoint in each["endpoints"] or [] if endpoint["conditions"]["ready"]
                      and "nodeName" in endpoint)

    def install(self):
        install_agent(self.plane, "drain")
        self.plane.kubectl("apply", "-k", DEPLOY / "packs/agent")
        self.cluster.patch(f"{POLICIES}/{POLICY}",
                           {"spec": {"debounce": {"enter": "4s", "exit": "0s"}}})
        self.cluster.create({
            "apiVersion": "v1", "kind": "Service",
            "metadata": {"name": "web", "namespace": "default"},
            "spec": {"selector": {"app": "web"}, "ports": [{"port": 80}]}})
        self.start_elected()

    def check_that_a_lone_node_cannot_tell(self):
        self.add_machine(NAMES[0])
        eventually(lambda: self.machines["n1"].condition("PodNetworkFault").get("message"),
                   "no other node has a ready probe pod")
        self.assertEqual(self.verdicts(), ["Unknown/CannotCheck"])

    def check_that_one_node_is_taken_out(self):
        lose("n3", 10)
        stays(self.verdicts, [NO_FAULT] * 5, seconds=2.5)
        lose("n3", 100)
        eventually(self.verdicts, [NO_FAULT, NO_FAULT, FAULT, NO_FAULT, NO_FAULT])
        eventually(lambda: self.cluster.tainted(KEY), ["n3"])
        eventually(self.serving, ["n1", "n2", "n4", "n5"], timeout=60)
        lose("n3", 0)
        eventually(self.verdicts, [NO_FAULT] * 5)
        eventually(lambda: self.cluster.tainted(KEY), [], timeout=60)

    def check_that_the_guard_holds(self):
        for name in NAMES[1:]:
            lose(name, 100)
        eventually(self.verdicts, [FAULT] * 5)
        eventually(lambda: self.cluster.reason(POLICY), "GuardTripped")
        stays(lambda: self.cluster.tainted(KEY), [], seconds=5)

    def check_that_a_missing_probe_pod_is_no_fault(self):
        for name in NAMES:
            lose(name, 0)
        self.probes["n1"].kill()
        eventually(self.verdicts, ["Unknown/CannotCheck"] + [NO_FAULT] * 4)
        self.start_probe_pod(self.machines["n1"])
        eventually(self.verdicts, [NO_FAULT] * 5)

    def check_undeploying(self):
        run_as_admin(self.plane, DEPLOY / "manage.sh", "undeploy")
        left = self.plane.kubectl("get", "-A", "-o", "name", "daemonsets,services,serviceaccounts,"
                                  "networkpolicies,roles,clusterroles,validatingadmissionpolicies")
        self.assertNotRegex(left.stdout, "node-warden-(agent|probe)")

    def test_only_a_node_that_alone_is_cut_off_is_tainted(self):
        self.assertIn("pods", [name for _, name in socket.if_nameindex()], "run this file itself")
        self.machines, self.probes = {}, {}
        self.install()
        self.check_that_a_lone_node_cannot_tell()
        for name in NAMES[1:]:
            self.add_machine(name)
        eventually(self.verdicts, [NO_FAULT] * 5)
        eventually(self.serving, NAMES)
        self.check_that_one_node_is_taken_out()
        self.check_that_the_guard_holds()
        self.check_that_a_missing_probe_pod_is_no_fault()
        self.check_undeploying()


if __name__ == "__main__":
    enter_private_network()
    shell("ip link add pods up type bridge")
    main()
