"""From the last release, built from git history, to this one, while a drain is under way."""

from harness import (NAMESPACE, NODES, OURS, POLICIES, REPOSITORY, Options, eventually, path_of,
                     stays)
from harness.objects import disruption_budget, escalating_policy
from harness.paths import DEPLOYMENT, VALIDATING
from harness.repairs import await_message, repair
from harness.serving import SECRET
from released import BUILD, CHART, VERSION, ReleaseTest, run

LAST_RELEASE = "e729afe"


def build_last_release():
    source = BUILD / f"release-{LAST_RELEASE}"
    if not source.exists():
        run("git", "archive", f"--prefix={source.name}/", f"--output={source}.tar", LAST_RELEASE)
        run("tar", "--extract", "--file", f"{source}.tar", cwd=BUILD)
    run("cmake", "-S", ".", "-B", "build", "-G", "Ninja", "-DBUILD_TESTING=OFF", cwd=source)
    run("cmake", "--build", "build", "--target", "node-warden", cwd=source)
    return source


class Upgrading:
    options = Options(install=False, controllers=("disruption-controller",), audit=True)

    def progress(self):
        node = self.cluster.node("n0")
        entry = repair(self.cluster, "n0")
        return {"taints": [each for each in node["spec"]["taints"] if each["key"] == OURS["key"]],
                "tainted": node["metadata"]["annotations"]["warden.scality.com/tainted"],
                "step": entry.get("step"), "since": entry.get("since"),
                "starts": len(self.cluster.events("DrainStarted", "n0")),
                "pods": self.cluster.pods(), "certificate": self.cluster.get(SECRET)["data"],
                "uids": [self.cluster.get(path)["metadata"]["uid"]
                         for path in (f"{POLICIES}/p", DEPLOYMENT)]}

    def test_the_drain_carries_on(self):
        cluster = self.cluster
        source = build_last_release()
        self.deploy_from(source, "drain")
        old = self.start_deployed(NAMESPACE, [source / "build/node-warden"])
        cluster.add_nodes(3)
        for name in ("free", "protected"):
            cluster.add_pod(name, "n0", labels={"app": name})
        protection = path_of(cluster.create(disruption_budget("d", "protected", minAvailable=1)))
        eventually(lambda: cluster.get(protection)["status"]["currentHealthy"], 1)
        cluster.create(escalating_policy("p", drain={"timeout": "1h"}))
        cluster.make_sick("n0")
        eventually(cluster.pods, ["protected"], timeout=90)
        await_message(cluster, "n0", "default/protected")
        eventually(lambda: self.progress()["starts"], 1)
        before = self.progress()
        self.assertEqual(before["step"], "Draining")

        def evictions():
            return sum(entry.get("objectRef", {}).get("subresource") == "eviction"
                       for entry in self.plane.audit_log())

        with cluster.watch(NODES) as watch:
            self.upgrade()
            container = cluster.get(DEPLOYMENT)["spec"]["template"]["spec"]["containers"][0]
            self.assertTrue(container["image"].endswith(f":{VERSION}"), container["image"])
            new = self.start_deployed(NAMESPACE, [self.program_for("amd64")])
            self.assertEqual(old.stop(), 0)
            tried = evictions()
            eventually(lambda: evictions() > tried, timeout=90, what="the new leader drains")
            stays(self.progress, before, seconds=3)
        for node in watch.objects():
            if node["metadata"]["name"] == "n0":
                self.assertIn(before["taints"][0], node["spec"]["taints"])
        eventually(lambda: all(hook["clientConfig"].get("caBundle") for hook in
                               cluster.get(f"{VALIDATING}/node-warden")["webhooks"]))

        cluster.delete(protection)
        eventually(lambda: repair(cluster, "n0").get("step"), "Drained", timeout=90)
        self.assertEqual(cluster.pods(), [])
        cluster.heal("n0")
        eventually(lambda: cluster.node("n0")["spec"], {}, timeout=400)
        self.assertEqual([line for line in new.logs() if line["level"] == "error"], [])


class WithKustomize(Upgrading, ReleaseTest):
    def upgrade(self):
        self.deploy_from(REPOSITORY, "drain", f"node-warden:{VERSION}")


class FromKustomizeToHelm(Upgrading, ReleaseTest):
    def upgrade(self):
        release = ("node-warden", CHART, f"--namespace={NAMESPACE}", "--set=components.drain=true")
        self.helm("install", *release, "--take-ownership", "--force-conflicts")
        self.helm("upgrade", *release)
