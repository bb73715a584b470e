"""The operator beside kubectl: behind real nginx and HAProxy, and under someone's hung webhook."""

import socket
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from harness import OURS, ClusterTest, Options, budget, eventually, main, policy, reserve_port
from harness.balancers import HAProxy, Nginx
from harness.deploying import grant
from harness.objects import escalating_policy
from harness.paths import LEASE

RESUMING = "watch lost; resuming"


def times_for_nodes(operator, message):
    return sum(line["kind"] == "Node" for line in operator.logged(message))


class NetworkTest(ClusterTest):
    options = Options(audit=True)

    def setUp(self):
        self.earlier = len(self.plane.audit_log())

    def requests(self, verb, resource):
        return [entry for entry in self.plane.audit_log()[self.earlier:] if entry["verb"] == verb
                and entry.get("objectRef", {}).get("resource") == resource]

    def kubectl_via(self, balancer, *arguments):
        return self.plane.kubectl(
            f"--kubeconfig={self.plane.kubeconfig_for(self.plane.admin_token, balancer.url)}",
            *arguments).stdout

    def cut_every_two_seconds(self, haproxy):
        stop = threading.Event()

        def cut():
            while not stop.wait(2):
                haproxy.cut()
        thread = threading.Thread(target=cut)
        thread.start()
        self.addCleanup(thread.join)
        self.addCleanup(stop.set)


class Balancers(NetworkTest):
    def test_cuts_every_two_seconds_cost_no_list(self):
        names = self.cluster.add_nodes(1000)
        self.cluster.create(budget("b", 20))
        self.cluster.create(policy("p"))
        haproxy = HAProxy(self.plane, idle_s=35)
        self.addCleanup(haproxy.kill)
        self.assertEqual(len(self.kubectl_via(haproxy, "get", "nodes", "-oname").split()), 1000)
        recording = self.plane.new_path("recording")
        operator = self.start_elected(f"--record={recording}", via=haproxy.url)
        dry_run = self.start_operator("--dry-run", via=haproxy.url, admin=True)
        eventually(lambda: self.cluster.status("p").get("selectedCount"), 1000)
        eventually(lambda: times_for_nodes(dry_run, "cache synced"))
        pages = len(self.requests("list", "nodes"))

        self.cut_every_two_seconds(haproxy)
        slowest = 0.0
        for name in names[:20]:
            began = time.monotonic()
            self.cluster.make_sick(name)
            eventually(lambda: self.cluster.taints(name), [OURS])
            slowest = max(slowest, time.monotonic() - began)
            time.sleep(0.3)  # Spreads them over the cuts.
        print(f"slowest taint: {slowest:.1f} s ... ", end="", file=sys.stderr)

        self.cluster.make_sick(names[20])
        enough = times_for_nodes(operator, RESUMING) + 1
        eventually(lambda: times_for_nodes(operator, RESUMING) > enough)
        self.assertEqual(self.cluster.tainted(), names[:20], "the budget holds")
        eventually(lambda: names[19] in dry_run.output())
        self.assertEqual(operator.logged("watch lost; listing again"), [])
        self.assertEqual(self.requests("list", "nodes")[pages:], [])
        self.assertEqual(operator.stop(), 0)
        self.assert_replays(recording, names[19])

    def test_an_idle_timeout_costs_no_list(self):
        self.cluster.add_node("n1")
        self.cluster.create(policy("p"))
        haproxy = HAProxy(self.plane, idle_s=2)
        self.addCleanup(haproxy.kill)
        operator = self.start_elected(via=haproxy.url)
        eventually(lambda: times_for_nodes(operator, RESUMING))
        self.cluster.make_sick("n1")
        eventually(self.cluster.tainted, ["n1"])
        self.assertIn(OURS["key"], self.kubectl_via(haproxy, "get", "node/n1", "-oyaml"))
        self.assertEqual(len(self.requests("list", "nodes")), 1)

    def test_nginx_with_its_default_buffering(self):
        self.cluster.add_node("n1")
        self.cluster.create(policy("p"))
        nginx = Nginx(self.plane)
        self.addCleanup(nginx.kill)
        self.assertEqual(self.kubectl_via(nginx, "get", "nodes", "-oname"), "node/n1\n")
        operator = self.start_elected(via=nginx.url)
        eventually(lambda: self.cluster.reason("p"), "NoRemediation")
        self.cluster.make_sick("n1")
        eventually(self.cluster.tainted, ["n1"])
        self.cluster.heal("n1")
        eventually(self.cluster.tainted, [])
        self.assertIn("proxy_buffering off", operator.output())
        self.assertEqual(len(self.requests("list", "nodes")), 1)


class Neighbours(NetworkTest):
    def hang_a_webhook(self):
        """The webhook fails open after 10 s, on evictions and on nodes labelled `slow`."""
        port = reserve_port()
        self.addCleanup(socket.create_server(("127.0.0.1", port)).close)
        common = {"clientConfig": {"url": f"https://127.0.0.1:{port}"}, "failurePolicy": "Ignore",
                  "sideEffects": "None", "admissionReviewVersions": ["v1"]}
        rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"]}
        self.cluster.create({
            "apiVersion": "admissionregistration.k8s.io/v1", "metadata": {"name": "hung"},
            "kind": "ValidatingWebhookConfiguration", "webhooks": [
                {"name": "nodes.example.com", "rules": [{**rule, "resources": ["nodes"]}],
                 "objectSelector": {"matchLabels": {"slow": "yes"}}, **common},
                {"name": "pods.example.com", "rules": [{**rule, "resources": ["pods/eviction"]}],
                 **common}]})
        self.addCleanup(self.plane.kubectl, "delete", "validatingwebhookconfiguration/hung")

    def test_a_taint_and_an_eviction_outlast_a_hung_webhook(self):
        grant(self.plane, "drain")
        for name in ("slow", "by-kubectl"):
            self.cluster.add_node(name, labels={"slow": "yes"})
        self.cluster.add_nodes(8)
        self.cluster.add_pod("web", "n0")
        self.cluster.create(policy("p"))
        drain = escalating_policy("drain", key="example.com/drain", drain={})
        drain["spec"]["condition"] = {"type": "Worn"}
        self.cluster.create(drain)
        self.hang_a_webhook()
        self.start_elected()
        eventually(lambda: self.cluster.reason("p"), "NoRemediation")

        with ThreadPoolExecutor() as pool:
            began = time.monotonic()
            by_kubectl = pool.submit(self.plane.kubectl, "label", "node/by-kubectl", "a=b")
            self.cluster.make_sick("slow")
            self.cluster.set_condition("n0", "Worn", "True")
            eventually(self.cluster.tainted, ["slow"], timeout=90)
            self.assertGreater(time.monotonic() - began, 9, "the webhook held it")
            eventually(self.cluster.pods, [], timeout=90)
            by_kubectl.result()

    def test_a_renewed_lease_keeps_what_others_put_on_it(self):
        self.start_elected()
        eventually(lambda: self.cluster.request("GET", LEASE).status, 200)
        theirs = {"labels": {"team": "sre"}, "annotations": {"note": "caf\u00e9 <&>"}}
        before = self.cluster.patch(LEASE, {"metadata": theirs})["spec"]["renewTime"]
        eventually(lambda: self.cluster.get(LEASE)["spec"]["renewTime"] != before)
        metadata = self.cluster.get(LEASE)["metadata"]
        self.assertEqual({key: metadata.get(key) for key in theirs}, theirs)


if __name__ == "__main__":
    main()
