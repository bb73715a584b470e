"""`plan --live` and `explain` against a real API server, checked against what then happens."""

import json
import subprocess

from harness import (KEY, NODE_CONTROLLERS, POLICIES, ClusterTest, Options, budget, documents,
                     eventually, main, node, node_warden, path_of, policy, program, reserve_port,
                     run_warden)
from harness.objects import collection_of, disruption_budget
from harness.process import child_environment
from harness.warden import run_on_terminal


def toleration(seconds=None):
    return {"key": KEY, "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": seconds}


class Live(ClusterTest):
    options = Options(controllers=(*NODE_CONTROLLERS, "disruption-controller"), audit=True)

    def create(self, item):
        """For what Cluster.clear leaves."""
        self.addCleanup(self.cluster.delete, path_of(item))
        return self.cluster.create(item)

    def file(self, *items):
        return self.plane.write_file("input.json", documents(*items))

    def run_plan(self, *items, kubeconfig=None):
        files = ["-f", self.file(*items)] if items else []
        return run_warden("plan", "--live", "-o", "json", *files,
                          "--kubeconfig", kubeconfig or self.plane.kubeconfig)

    def plan(self, *items, kubeconfig=None):
        done = self.run_plan(*items, kubeconfig=kubeconfig)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return json.loads(done.stdout)

    def reader(self, name, *resources):
        """The kubeconfig of an account that may read only these, and all of our own kinds."""
        self.cluster.add_account(name, *(
            {"apiGroups": groups, "resources": names, "verbs": ["list", "watch"]}
            for groups, names in ((["", "policy"], ["namespaces", *resources]),
                                  (["warden.scality.com", "config.snappcloud.io"], ["*"]))))
        token = self.plane.token(name, "default")
        eventually(lambda: self.plane.client(token=token).request("GET", POLICIES).status, 200)
        return self.plane.kubeconfig_for(token)

    def test_the_plan_is_what_the_operator_and_kubernetes_then_do(self):
        self.cluster.add_node("sick", sick=True)
        self.cluster.add_node("well")
        web = {"app": "web"}
        self.cluster.add_pod("web-1", "sick", labels=web)
        self.cluster.add_pod("web-2", "well", labels=web)
        self.cluster.add_pod("agent", "sick", tolerations=[toleration(), toleration(1)])
        self.cluster.add_pod("brief", "sick", tolerations=[toleration(1), toleration()])
        tight = self.create(disruption_budget("tight", "web", minAvailable=2))
        loose = self.create(disruption_budget("loose", "web", minAvailable=1))
        for each in (tight, loose):
            eventually(lambda: self.cluster.get(path_of(each))["status"]["currentHealthy"], 2)
        evicting = policy("p", effect="NoExecute")

        plan = self.plan(evicting, kubeconfig=self.reader("all", "nodes", "pods",
                                                          "poddisruptionbudgets"))
        self.assertEqual([(each["node"], each["action"]) for each in plan["changes"]],
                         [("sick", "add")])
        self.assertEqual([(each["pod"], each["afterSeconds"]) for each in plan["evictions"]],
                         [("brief", 1), ("web-1", 0)])
        self.assertEqual(plan["brokenDisruptionBudgets"], [
            {"namespace": "default", "name": "tight", "healthy": 2, "evicted": 1, "required": 2}])

        def requests(resource):
            return [entry for entry in self.plane.audit_log("system:serviceaccount:default:all")
                    if resource in (None, entry["objectRef"]["resource"])]
        eventually(lambda: requests("poddisruptionbudgets"))
        self.assertEqual({entry["verb"] for entry in requests(None)}, {"list", "watch"})
        self.assertEqual(["spec.nodeName%3Dsick" in entry["requestURI"]
                          for entry in requests("pods")], [True])

        dump = self.plane.kubectl("get", "nodes,pods,pdb", "-A", "-o", "yaml").stdout
        offline = run_warden("plan", "-o", "json", "-f", "-", "-f", self.file(evicting),
                             "--now", plan["now"], stdin=dump)
        self.assertEqual(json.loads(offline.stdout), plan)

        # When a pod changes, Kubernetes updates only one of its budgets at once.
        self.cluster.patch(path_of(loose), {"spec": {"selector": {"matchLabels": {"app": "none"}}}})
        self.cluster.create(evicting)
        self.start_elected()
        eventually(self.cluster.pods, ["agent", "web-2"])
        eventually(lambda: self.cluster.get(path_of(tight))["status"]["currentHealthy"], 1)
        planned = {key: value for key, value in plan["objects"][0]["status"].items()
                   if key.endswith("Count")}
        eventually(lambda: {key: self.cluster.status("p").get(key) for key in planned}, planned)
        self.assertEqual(self.plan()["changes"], [])

    def test_a_budget_from_a_file_counts_pods_on_every_node_and_page(self):
        self.cluster.add_node("sick", sick=True)
        self.cluster.add_node("well")
        for index in range(53):
            self.cluster.add_pod(f"web-{index}", "well" if index else "sick", labels={"app": "web"})
        plan = self.plan(policy("p", effect="NoExecute"),
                         disruption_budget("tight", "web", maxUnavailable=0),
                         disruption_budget("loose", "web", minAvailable="90%"))
        self.assertEqual([(each["name"], each["healthy"])
                          for each in plan["brokenDisruptionBudgets"]], [("tight", 53)])

    def test_files_are_applied_over_the_cluster_whose_objects_stay_the_older(self):
        self.cluster.add_node("n1", sick=True)
        self.cluster.add_node("n2")
        self.cluster.create(policy("z", paused=True))
        self.assertEqual([each["reason"] for each in self.plan()["waiting"]], ["Paused"])

        newcomer = policy("a")
        newcomer["metadata"]["creationTimestamp"] = "2001-01-01T00:00:00Z"
        plan = self.plan(newcomer, policy("z"), node("n2", sick=True))
        self.assertEqual([(each["node"], each["by"]) for each in plan["changes"]],
                         [("n1", "NodeRemediationPolicy/z"), ("n2", "NodeRemediationPolicy/z")])
        self.assertEqual(self.cluster.tainted(), [])

        refused = self.run_plan(policy("z", effect="NoExecute"))
        self.assertEqual(refused.returncode, 2)
        self.assertIn("cannot be changed", refused.stderr)

    def test_without_the_right_to_list_pods_the_plan_says_what_it_does_not_know(self):
        self.cluster.add_node("sick", sick=True)
        done = self.run_plan(policy("p", effect="NoExecute"),
                             kubeconfig=self.reader("no-pods", "nodes"))
        self.assertEqual(done.returncode, 0)
        self.assertRegex(done.stderr, "^warning: listing pods: .*forbidden")
        self.assertEqual(list(json.loads(done.stdout)), ["now", "changes", "waiting", "objects"])

    def test_a_cluster_that_cannot_be_read_is_an_error(self):
        unreachable = self.plane.kubeconfig_for("none", f"https://127.0.0.1:{reserve_port()}")
        for kubeconfig, words in ((self.reader("no-nodes"), "reading nodes: .*forbidden"),
                                  (unreachable, "reading .*onnect")):
            done = self.run_plan(kubeconfig=kubeconfig)
            self.assertEqual((done.returncode, done.stdout), (2, ""))
            self.assertRegex(done.stderr, words)

    def test_a_file_is_refused_exactly_when_the_api_server_would_refuse_it(self):
        flap = {"count": 2, "window": "1m"}
        specs = [{"debounce": {"enter": text}} for text in
                 ("0", ".5s", "1.s", "1h30m", "999999h", "1000000s", "-1s", "1d", "", 60, None)]
        specs += [{"debounce": {"flap": each}} for each in (flap, {}, flap | {"count": 1})]
        specs += [{"guard": {"maxAffectedPercent": each}} for each in (0, 50.0, 0.5, 101, "50")]
        specs += [{"condition": {"type": "X", **each}} for each in (
            {"type": ""}, {"status": True}, {"status": "true"}, {"statuses": []},
            {"statuses": ["True", "True"]}, {"statuses": ["False", "Unknown"]})]
        specs += [{"nodeSelector": each} for each in (
            {"matchLabels": {"a": 1}}, {"matchLabels": {"a b": None}},
            {"matchExpressions": [{"key": "a"}]}, {"matchExpressions": [None]},
            {"matchExpressions": [{"key": "a", "operator": "Maybe"}]})]
        specs += [{"key": "a/b/c"}, {"key": "A.b/c"}, {"effect": "Evict"}, {"remediations": {}}]
        items = [policy("p", **spec) for spec in specs] + [policy("P")]
        items += [budget("b", budgets=each) for each in
                  ([], [{}], [{"nodes": 1}], [{"nodes": "x"}], [{"nodes": 1.5}], [{"node": 1}])]
        for item in items:
            with self.subTest(spec=item["spec"]):
                reply = self.cluster.request(
                    "POST", f"{collection_of(item)}?dryRun=All&fieldValidation=Strict", item)
                done = run_warden("plan", "-f", "-", stdin=json.dumps(item))
                self.assertEqual(done.returncode, 0 if reply.status == 201 else 2,
                                 (done.stderr, reply.body))

    def test_kubectl_runs_it_as_a_plugin(self):
        self.cluster.add_node("n1", sick=True)
        self.cluster.create(policy("p"))
        folder = self.plane.new_path("plugins")
        folder.mkdir()
        (folder / "kubectl-warden").symlink_to(node_warden())
        environment = child_environment({"PATH": str(folder),
                                         "KUBECONFIG": str(self.plane.kubeconfig)})
        for arguments, status, words in (
                (["plan", "--live", "--exit-code"], 1, f"+  n1  add taint {KEY}:NoSchedule"),
                (["explain", "n1"], 0, "NodeRemediationPolicy/p: due to be tainted")):
            done = subprocess.run([program("kubectl"), "warden", *arguments], env=environment,
                                  capture_output=True, text=True, timeout=60, check=False)
            self.assertEqual((done.returncode, done.stderr), (status, ""))
            self.assertIn(words, done.stdout)
            self.assertNotIn("\x1b", done.stdout)

    def on_a_terminal(self, **variables):
        status, shown = run_on_terminal("plan", "--live", f"--kubeconfig={self.plane.kubeconfig}",
                                        **variables)
        self.assertEqual(status, 0, shown)
        return shown

    def test_a_terminal_gets_progress_and_colour(self):
        self.cluster.add_nodes(100, sick=True)
        self.cluster.create(policy("p"))
        shown = self.on_a_terminal()
        self.assertIn("Reading the cluster: 100 nodes\r\x1b[K", shown)
        self.assertIn("\x1b[1m100 to add.\x1b[0m", shown)
        self.assertNotRegex(self.on_a_terminal(NO_COLOR="1"), "\x1b\\[\\d+m")
        self.assertNotIn("\x1b", self.on_a_terminal(TERM="dumb"))


class Uninstalled(ClusterTest):
    options = Options(install=False)

    def test_a_policy_can_be_tried_before_anything_is_installed(self):
        self.cluster.add_node("n1", sick=True)
        done = run_warden("plan", "--live", "-f", "-", "--kubeconfig", self.plane.kubeconfig,
                          stdin=json.dumps(policy("p")))
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertIn("1 to add.", done.stdout)


if __name__ == "__main__":
    main()
