"""The Helm chart with real Helm, and Argo CD's health checks with real Lua. Argo CD and Flux are
not run: kubectl makes the two comparisons by which they find drift."""

import json
import subprocess
import sys

from harness import DEPLOY, NAMESPACE, POLICIES, budget, eventually, main, path_of, policy
from harness.deploying import rendered, write_overlay
from harness.helm import HelmTest
from harness.paths import ADMISSION, CRDS, LEASES, RBAC, VALIDATING, crd_of

PLATFORM = "platform"
KEEP = "helm.sh/resource-policy"
PACK = "warden.scality.com/pack"


def folders_in(parent):
    return sorted({path.parent.name for path in parent.glob("*/kustomization.yaml")} - {"base"})


COMPONENTS = folders_in(DEPLOY / "components")
PACKS = folders_in(DEPLOY / "packs")
# These two need other operators' CRDs.
INSTALLABLE = [name for name in COMPONENTS if name not in ("cert-manager", "prometheus")]


def on(names):
    return dict.fromkeys(names, True)


def lua(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"[{lua(k)}] = {lua(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "{" + ", ".join(map(lua, value)) + "}"
    return "nil" if value is None else json.dumps(value, ensure_ascii=False)


class Chart(HelmTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.chart = subprocess.check_output(
            [sys.executable, "-B", DEPLOY / "release/release.py", "chart", cls.plane.folder],
            text=True).strip()

    def template(self, namespace=PLATFORM, **values):
        text = self.helm("template", "any", self.chart, "-n", namespace, values=values).stdout
        return rendered(self.plane, text)

    def upgrade(self, values, check=True):
        return self.helm("upgrade", "--install", "warden", self.chart, "-n", PLATFORM,
                         "--create-namespace", values=values, check=check)

    def test_it_renders_what_kustomize_renders(self):
        # An overlay's namespace would also move the agent, which the chart leaves in kube-system.
        movable = [name for name in COMPONENTS if not name.startswith("agent")]
        for namespace, components in ((NAMESPACE, COMPONENTS), (NAMESPACE, ["agent", "prometheus"]),
                                      (PLATFORM, []), (PLATFORM, ["placement"]),
                                      (PLATFORM, movable)):
            with self.subTest(components):
                ordered = sorted(components, key=lambda name: (name == "cert-manager", name))
                moved = {"namespace": PLATFORM} if namespace == PLATFORM else {}
                overlay = write_overlay(self.plane, *ordered, **moved)
                expected = rendered(self.plane, self.plane.kubectl("kustomize", overlay).stdout)
                expected.pop(("Namespace", NAMESPACE), None)
                objects = self.template(namespace, components=on(components),
                                        image={"tag": "latest"})
                for (kind, _), each in objects.items():
                    if kind == "CustomResourceDefinition":
                        self.assertEqual(each["metadata"]["annotations"].pop(KEEP), "keep")
                self.assertEqual(objects.keys(), expected.keys())
                for key, each in expected.items():
                    if key[0].startswith("ValidatingAdmission"):
                        each["metadata"].pop("namespace", None)  # kustomize gives them one.
                    self.assertEqual(objects[key], each)

    def test_its_packs_are_those_of_kustomize(self):
        choices = {name: [True, *folders_in(DEPLOY / "packs" / name)] for name in PACKS}
        for turn in range(max(map(len, choices.values()))):
            packs = {name: each[turn] for name, each in choices.items() if turn < len(each)}
            expected = "---\n".join(
                self.plane.kubectl("kustomize", DEPLOY / "packs" / name / (
                    "" if choice is True else choice)).stdout for name, choice in packs.items())
            objects = self.template(components=on(INSTALLABLE), packs=packs)
            self.assertEqual({key: each["spec"] for key, each in objects.items()
                              if PACK in each["metadata"].get("labels", {})},
                             {key: each["spec"]
                              for key, each in rendered(self.plane, expected).items()})
            self.assertNotIn("helm.sh/hook", json.dumps(list(objects.values())))

    def test_the_values_reach_every_pod(self):
        toleration = {"key": "dedicated", "operator": "Exists"}
        settings = {"resources": {"limits": {"memory": "1Gi"}}, "nodeSelector": {"pool": "a"},
                    "tolerations": [toleration], "extraArgs": ["--log-level=debug"],
                    "podAnnotations": {"note": "{{ text }}"}, "priorityClassName": "mine"}
        digest = f"sha256:{'0' * 64}"
        objects = self.template(
            "123", components=on(COMPONENTS), commonLabels={"team": "a"},
            image={"repository": "example.com:5000/warden", "tag": "1", "digest": digest},
            imagePullSecrets=[{"name": "pull"}], operator={**settings, "replicas": 3},
            agent=settings)
        deployment = objects["Deployment", "node-warden"]
        self.assertEqual((deployment["metadata"]["namespace"], deployment["spec"]["replicas"]),
                         ("123", 3))
        self.assertEqual({each["metadata"]["labels"]["team"] for each in objects.values()}, {"a"})
        pods = {name: each["spec"]["template"] for (kind, name), each in objects.items()
                if kind in ("Deployment", "DaemonSet")}
        self.assertIn("node-warden-agent", pods)
        for name, pod in pods.items():
            spec, container = pod["spec"], pod["spec"]["containers"][0]
            self.assertEqual(container["image"], f"example.com:5000/warden:1@{digest}")
            self.assertIn("memory", container["resources"]["requests"])
            self.assertEqual([container["resources"]["limits"]["memory"] == "1Gi",
                              container["args"][-1] == "--log-level=debug"],
                             [name != "node-warden-probe"] * 2)
            self.assertEqual(spec["imagePullSecrets"], [{"name": "pull"}])
            self.assertEqual(spec["nodeSelector"], {"kubernetes.io/os": "linux", "pool": "a"})
            self.assertEqual(spec["tolerations"][1:][-1], toleration)
            self.assertEqual(spec["priorityClassName"], "mine")
            self.assertEqual(pod["metadata"]["annotations"]["note"], "{{ text }}")

    def test_a_preference_for_nodes_is_added_to_the_operators_own(self):
        def node_affinity(**values):
            deployment = self.template(**values)["Deployment", "node-warden"]
            return deployment["spec"]["template"]["spec"]["affinity"]["nodeAffinity"]

        term = {"matchExpressions": [{"key": "pool", "operator": "Exists"}]}
        preferred = "preferredDuringSchedulingIgnoredDuringExecution"
        given = {preferred: [{"weight": 1, "preference": term}],
                 "requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}
        self.assertEqual(node_affinity(operator={"affinity": {"nodeAffinity": given}}),
                         {**given, preferred: node_affinity()[preferred] + given[preferred]})

    def test_mistaken_values_are_refused_by_name(self):
        for values, named in (({"components": {"drian": True}}, "drian"),
                              ({"components": {"agent-reboot": True}}, "components.agent=true"),
                              ({"operator": {"replicas": "two"}}, "replicas"),
                              ({"image": {"repository": "example.com/warden:1"}}, "repository"),
                              ({"packs": {PACKS[0]: "everything"}}, PACKS[0]),
                              ({"packs": {PACKS[0]: True}}, "needs components.")):
            done = self.helm("template", "any", self.chart, values=values, check=False)
            self.assertNotEqual(done.returncode, 0, values)
            self.assertIn(named, done.stderr)

    def pack_policies(self):
        return {each["metadata"]["name"]: each["metadata"]["uid"]
                for each in self.cluster.items(f"{POLICIES}?labelSelector={PACK}")}

    def check_no_drift(self):
        hooks = self.cluster.get(f"{VALIDATING}/node-warden")["webhooks"]
        self.assertTrue(all(hook["clientConfig"]["caBundle"] for hook in hooks))
        wanted = self.helm("get", "manifest", "warden", "-n", PLATFORM).stdout
        wanted = [each for (kind, _), each in rendered(self.plane, wanted).items()
                  if kind.endswith("WebhookConfiguration")]
        for each in wanted:
            live = self.cluster.get(path_of(each))["webhooks"]
            for flags in ((), ("--server-side", "--field-manager=helm")):
                applied = self.plane.kubectl("apply", "--dry-run=server", *flags, "-o", "json",
                                             "-f", "-", stdin=json.dumps(each)).stdout
                self.assertEqual(json.loads(applied)["webhooks"], live)

    def health(self, item):
        """The script gets none of Lua's libraries, as in Argo CD."""
        key = f"resource.customizations.health.{item['apiVersion'].split('/')[0]}_{item['kind']}"
        source = (f"local check = assert(loadstring({lua(self.health_checks[key])}))\n"
                  f"io.write(setfenv(check, {{obj = {lua(item)}, ipairs = ipairs}})().status)")
        return subprocess.check_output(["lua5.1", "-"], input=source, text=True)

    def check_health(self):
        patch = self.plane.kubectl("kustomize", DEPLOY / "argocd").stdout
        self.health_checks = rendered(self.plane, patch)["ConfigMap", "argocd-cm"]["data"]
        for spec in (crd["spec"] for crd in self.cluster.items(CRDS)):
            if (kind := spec["names"]["kind"]) != "NodeRepair":  # Only the operator makes one.
                self.assertIn(f"resource.customizations.health.{spec['group']}_{kind}",
                              self.health_checks)
        for item, expected in (
                (policy("works", key="example.com/a"), "Healthy"),
                (policy("paused", key="example.com/b", paused=True), "Suspended"),
                (budget("works"), "Healthy"),
                (policy("tight", key="example.com/c", guard={"maxAffectedPercent": 1}),
                 "Degraded")):
            self.assertEqual(self.health(self.cluster.create(item)), "Progressing")
            eventually(lambda item=item: self.health(self.cluster.get(path_of(item))), expected)

    def test_from_an_empty_cluster_to_uninstalling(self):
        cluster = self.cluster
        cluster.add_nodes(4)
        values = {"components": on(INSTALLABLE), "packs": on(PACKS[:1])}
        self.upgrade(values)
        self.assertTrue(cluster.items("/apis/apps/v1/namespaces/kube-system/daemonsets"))
        packed = self.pack_policies()
        self.assertTrue(packed)
        refused = cluster.request("POST", POLICIES, policy("p"))
        self.assertIn("failed calling webhook", refused.body["message"])

        operator = self.start_deployed(PLATFORM)
        for name in packed:
            eventually(lambda name=name: cluster.status_condition(name, "Ready").get("status"),
                       "True")
        self.check_health()
        cluster.create(policy("p"))
        cluster.make_sick("n0")
        eventually(cluster.tainted, ["n0"])

        # A CRD that differs from the chart's stands in for that of an older release.
        crd = crd_of(POLICIES)
        short_names = cluster.get(crd)["spec"]["names"]["shortNames"]
        cluster.patch(f"{crd}?fieldManager=helm", {"spec": {"names": {"shortNames": None}}})
        self.upgrade(values)
        self.assertEqual(cluster.get(crd)["spec"]["names"]["shortNames"], short_names)
        self.assertEqual(self.pack_policies(), packed)
        self.assertEqual(self.helm("get", "hooks", "warden", "-n", PLATFORM).stdout, "")
        self.check_no_drift()
        self.assertIn("kubectl delete noderemediationpolicy",
                      self.upgrade({**values, "packs": {}}, check=False).stderr)

        def kept():
            return (cluster.node("n0")["spec"], [
                (each["metadata"]["uid"], each["metadata"].get("deletionTimestamp"))
                for path in (CRDS, *cluster.custom_collections()) for each in cluster.items(path)])
        before = kept()
        self.helm("uninstall", "warden", "-n", PLATFORM)
        operator.stop()
        self.assertEqual(kept(), before)
        for path in (VALIDATING, f"{ADMISSION}/mutatingwebhookconfigurations",
                     f"{ADMISSION}/validatingadmissionpolicies", f"{RBAC}/clusterrolebindings"):
            self.assertEqual([each["metadata"]["name"] for each in cluster.items(path)
                              if "warden" in each["metadata"]["name"]], [])

        self.upgrade(values)
        cluster.delete(LEASES.replace(NAMESPACE, PLATFORM))  # To spare the wait for it to expire.
        self.start_deployed(PLATFORM)
        self.assertEqual(self.pack_policies(), packed)
        cluster.heal("n0")
        eventually(cluster.tainted, [], timeout=60)


if __name__ == "__main__":
    main()
