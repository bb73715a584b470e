"""NodeConfig on a real API server: the operator, its commands, and its webhook."""

import json

from harness import (DEPLOY, KEY, MERGE_PATCH, NODES, OURS, POLICIES, ClusterTest, eventually, main,
                     matching, node, policy, run_warden, stays)
from harness.configs import CONFIGS, CONFIG_FINALIZER, RECORD, config, settings_of
from harness.deploying import run_as_admin
from harness.paths import crd_of
from harness.serving import ServingTest

TIER, OWNER, EDGE = "example.com/tier", "example.com/owner", "example.com/edge"
GOLD = {TIER: "gold"}
EDGE_TAINT = {"key": EDGE, "effect": "NoSchedule"}


class ConfigTest(ClusterTest):
    def settings(self, name="n1"):
        return settings_of(self.cluster.node(name))

    def tier(self, name="n1"):
        return self.settings(name)["labels"].get(TIER)

    def reason(self, name="c"):
        return self.cluster.reason(name, "Ready", CONFIGS)

    def message(self, name="c", type_="Ready"):
        return self.cluster.status_condition(name, type_, CONFIGS).get("message", "")


class Operating(ConfigTest):
    def start_via_proxy(self):
        proxy = self.start_proxy()
        self.start_operator(via=proxy.url)
        return proxy

    def add_used_node(self):
        """One with the config's label already, and other values under the config's other keys."""
        old = {"key": EDGE, "value": "old", "effect": "NoExecute",
               "timeAdded": "2025-01-02T03:04:05Z"}
        self.cluster.add_node("n1", labels=GOLD, annotations={OWNER: 'a "b"\n100% é', "x": "y"},
                              taints=[old, {"key": "theirs", "effect": "NoSchedule"}])
        return self.settings()

    def full_config(self, **spec):
        return config("c", r"n\d", labels={**GOLD, EDGE: ""}, annotations={OWNER: "network"},
                      taints=[EDGE_TAINT], **spec)

    def test_the_undo_is_exact_after_a_deletion_while_the_operator_was_down(self):
        before = self.add_used_node()
        self.cluster.add_node("n1-not")
        recording = self.plane.new_path("recording.ndjson")
        operator = self.start_operator(f"--record={recording}")
        self.cluster.create(config("warm-up"))
        eventually(lambda: self.reason("warm-up"), "Applied")
        self.cluster.create(self.full_config())
        eventually(self.reason, "Applied")
        now = self.settings()
        self.assertEqual(now["annotations"][OWNER], "network")
        self.assertEqual(now["taints"], [EDGE_TAINT, *before["taints"][1:]])
        status = self.cluster.status("c", CONFIGS)
        self.assertEqual((status["matchedCount"], status["appliedCount"], status["matchedNodes"]),
                         (1, 1, ["n1"]))
        self.assertRegex(self.plane.kubectl("get", "nodeconfig", "c").stdout,
                         r"c +1 +1 +Applied +False")
        self.assertEqual(operator.stop(), 0)
        self.assert_replays(recording, "4 changes to nodes, as recorded")
        other = self.plane.write_file("c.json", json.dumps(config("c", annotations={"x": "z"})))
        trial = run_warden("replay", recording, "-f", other).stdout
        self.assertIn("would have made 2 changes", trial)

        self.cluster.delete(f"{CONFIGS}/c")
        self.assertEqual(self.cluster.finalizers("c", CONFIGS), [CONFIG_FINALIZER])
        self.start_elected()
        eventually(self.settings, before)
        self.cluster.await_gone(f"{CONFIGS}/c")

    def test_a_new_node_gets_one_patch_with_its_remediation_taint_and_then_none(self):
        self.cluster.create(policy("p"))
        proxy = self.start_via_proxy()
        eventually(lambda: self.cluster.reason("p"))
        self.cluster.create(self.full_config())
        self.cluster.create(config("d", labels={TIER: "lead"}, priority=-1))
        eventually(lambda: self.reason() and self.reason("d"))
        self.cluster.add_node("n1", sick=True)
        eventually(self.reason, "Applied")
        self.assertLessEqual({KEY, EDGE}, {taint["key"] for taint in self.cluster.taints("n1")})
        eventually(lambda: self.message("d", "Conflict"),
                   f'on node n1, NodeConfig "c" wins label {TIER}')
        eventually(lambda: self.cluster.events("Conflict", "d"))
        stays(lambda: len(proxy.requests("PATCH", NODES)), 1)

    def test_a_kubelet_can_neither_forge_nor_drop_the_record(self):
        self.cluster.add_node("n1")
        self.cluster.add_node("n2", labels=GOLD)
        self.cluster.create(config("c", "n1", labels=GOLD))
        self.start_operator()
        record = eventually(lambda: self.settings()["annotations"].get(RECORD))

        def annotate(name, value, key=RECORD, suffix=""):
            return self.plane.kubelet(name).request(
                "PATCH", f"{NODES}/{name}{suffix}", {"metadata": {"annotations": {key: value}}},
                MERGE_PATCH).status

        self.assertEqual(annotate("n2", "fine", key=OWNER), 200)
        eventually(lambda: annotate("n2", record, suffix="?dryRun=All"), 403)
        for suffix in ("", "/status"):
            self.assertEqual(annotate("n2", record, suffix=suffix), 403)
            self.assertEqual(annotate("n1", None, suffix=suffix), 403)
        joining = node("n3", annotations={RECORD: record})
        self.assertEqual(self.plane.kubelet("n3").request("POST", NODES, joining).status, 403)
        self.assertEqual(self.tier("n2"), "gold")

    def test_another_writer_is_not_fought_at_full_speed(self):
        self.cluster.add_node("n1")
        self.cluster.create(config("c", labels=GOLD))
        proxy = self.start_via_proxy()

        def undo():
            self.cluster.patch(f"{NODES}/n1", {"metadata": {"labels": {TIER: None}}})
            return self.reason()

        eventually(undo, "Contested")
        self.assertIn(f"undoing label {TIER} on node n1", self.message())
        self.assertLessEqual(len([r for r in proxy.requests("PATCH", NODES) if r.status == 200]), 7)

    def test_a_config_that_the_server_refuses_does_not_hold_up_a_taint(self):
        self.add_admission_policy(
            "ban", {"operations": ["CREATE", "UPDATE"], "resources": ["nodes"]},
            {"expression": "!('banned' in object.metadata.labels)",
             "message": "that label is banned"})
        eventually(lambda: self.try_create(node("probe", labels={"banned": ""})).status, 422)
        self.cluster.create_all([policy("p"), config("c", labels={"banned": ""})])
        proxy = self.start_via_proxy()
        eventually(lambda: self.reason() and self.cluster.reason("p"))

        self.cluster.add_node("n1", sick=True)
        eventually(self.cluster.tainted, ["n1"])
        eventually(self.reason, "Rejected")
        self.assertIn("that label is banned", self.message())
        mixed, alone = proxy.requests("PATCH", NODES)[:2]
        self.assertTrue(KEY.encode() in mixed.body and b"banned" in mixed.body)
        self.assertNotIn(b"banned", alone.body)

    def test_while_configs_cannot_be_read_taints_go_on_and_nothing_is_undone(self):
        self.cluster.add_node("n1")
        self.cluster.create_all([policy("p"), config("c", labels=GOLD)])
        operator = self.start_operator()
        eventually(self.tier, "gold")
        operator.kill()

        for status, (report, tainted) in {403: (self.cluster.make_sick, ["n1"]),
                                          404: (self.cluster.heal, [])}.items():
            proxy = self.start_proxy()
            proxy.refuse(matching(path="config.snappcloud.io"), status)
            operator = self.start_operator(via=proxy.url)
            report("n1")
            eventually(self.cluster.tainted, tainted)
            stays(self.tier, "gold", seconds=0.5)
            operator.kill()

    def test_plan_explain_and_a_dry_run_predict_what_the_operator_does(self):
        before = self.add_used_node()
        manifest = json.dumps(self.full_config())
        plan = json.loads(self.warden("plan", "--live", "-f", "-", "-o", "json", "--exit-code",
                                      status=1, stdin=manifest))
        expected = [("remove", "taint", EDGE, "old"), ("add", "taint", EDGE, ""),
                    ("add", "label", EDGE, ""), ("update", "annotation", OWNER, "network")]
        self.assertEqual([(c["action"], c["type"], c["key"], c["value"]) for c in plan["changes"]],
                         expected)
        explanation = self.warden("explain", "n1", "--live", "-f", "-", stdin=manifest)
        self.assertIn("NodeConfig/c: to be applied", explanation)
        self.assertIn(f'{OWNER} becomes "network"; without any config it is "a "b"', explanation)

        dry_run = self.start_operator("--dry-run")
        eventually(lambda: '"Node"' in dry_run.output())
        self.cluster.create(self.full_config())
        eventually(lambda: [line["msg"] for line in dry_run.logs() if "would" in line["msg"]],
                   [f"would {action} {type_}" for action, type_, _, _ in expected])
        dry_run.kill()
        self.assertEqual(self.settings(), before)

        self.start_operator()
        eventually(self.reason, "Applied")
        self.warden("plan", "--live", "--exit-code")
        trimmed = json.dumps(config("c", "n1", labels={**GOLD, EDGE: ""}, taints=[EDGE_TAINT]))
        self.assertIn("the config no longer sets it",
                      self.warden("plan", "--live", "-f", "-", stdin=trimmed))
        dump = json.dumps(self.cluster.node("n1"))  # Files without the config are no deletion.
        self.assertEqual(run_warden("plan", "-f", "-", "--exit-code", stdin=dump).returncode, 0)

    def test_cleanup_undoes_configs_but_for_those_to_keep(self):
        before = self.add_used_node()
        self.cluster.create_all([self.full_config(),
                                 config("kept", labels={"kept": "yes"}, onDelete="Keep")])
        operator = self.start_operator()
        eventually(lambda: (self.reason(), self.reason("kept")), ("Applied", "Applied"))
        operator.kill()

        proxy = self.start_proxy()
        proxy.refuse(matching(path="config.snappcloud.io"), 403)
        blind = run_warden("cleanup", "--kubeconfig",
                           self.plane.kubeconfig_for(self.plane.admin_token, proxy.url))
        self.assertEqual((blind.returncode, blind.stdout), (2, ""))
        self.assertIn("reading nodeconfigs", blind.stderr)

        self.assertIn(f"To do: update annotation {OWNER} on node n1", self.warden("cleanup"))
        self.assertIn("remove the finalizer of NodeConfig/kept", self.warden("cleanup", "--yes"))
        before["labels"]["kept"] = "yes"
        self.assertEqual(self.settings(), before)
        self.assertEqual(self.cluster.finalizers("c", CONFIGS), [])

    def test_a_manifest_for_the_original_operator_applies_and_so_do_the_samples(self):
        self.cluster.add_node("okd-edge-1")
        self.plane.kubectl("apply", "--validate=strict", "-f", "-", stdin="""
            apiVersion: config.snappcloud.io/v1alpha1
            kind: NodeConfig
            metadata: {name: c}
            spec:
              match: {nodeNamePatterns: [okd-edge-.*]}
              merge:
                labels: {node-role.kubernetes.io/edge: "true"}
                annotations: {nodeconfig.config.snappcloud.io/managed: "true"}
                taints:
                - {key: node-role.kubernetes.io/edge, effect: NoExecute,
                   timeAdded: "2021-09-01T00:00:00Z"}""")
        for sample in DEPLOY.glob("samples/nodeconfig-*.yaml"):
            self.plane.kubectl("apply", "--validate=strict", "-f", sample)
        self.start_operator()
        eventually(lambda: [self.reason(name) for name in ("c", "standard-tier", "edge")],
                   ["Applied", "Applied", "NoNodesMatched"])
        self.assertIn({"key": "node-role.kubernetes.io/edge", "effect": "NoExecute"},
                      self.cluster.taints("okd-edge-1"))

    def test_uninstalling_takes_everything_off_first(self):
        before = self.add_used_node()
        self.cluster.create(self.full_config())
        self.start_elected()
        eventually(self.reason, "Applied")
        self.addCleanup(self.plane.install)
        run_as_admin(self.plane, DEPLOY / "manage.sh", "uninstall", typed="yes\n")
        self.assertFalse(self.cluster.exists(crd_of(CONFIGS)))
        self.assertEqual(self.settings(), before)


class Webhook(ServingTest, ConfigTest):
    def warnings(self, item):
        return self.plane.kubectl("apply", "--dry-run=server", "-f", "-",
                                  stdin=json.dumps(item)).stderr

    def test_what_would_be_invalid_is_denied_in_either_order_of_creation(self):
        self.cluster.add_node("a" * 40 + "-b")
        replica = self.start_replica()
        self.cluster.create_all([policy("p"), config("c", labels=GOLD, taints=[EDGE_TAINT])])
        eventually(lambda: (self.reason(), bool(self.cluster.reason("p"))), ("Applied", True))
        for item, phrase in [
            (config("x", "edge-("), "missing closing parenthesis"),
            (config("x", "(a+)+[bc]?"), "too many steps"),
            (config("x", labels={TIER: "no spaces"}), "spec.merge.labels"),
            (config("x", annotations={RECORD: "v1"}), "reserved for node-warden"),
            (config("x", taints=[{"key": "k", "effect": "Never"}]), "spec.merge.taints[0]"),
            (config("x", taints=[EDGE_TAINT, EDGE_TAINT]), "same key and effect"),
            (config("x", taints=[{"key": KEY, "effect": "NoExecute"}]),
             'NodeRemediationPolicy "p"'),
            (policy("q", key=EDGE), 'NodeConfig "c"'),
        ]:
            with self.subTest(phrase):
                self.assert_denied(self.try_create(item), phrase)
        clash = {"spec": {"merge": {"taints": [OURS]}}}
        self.assertEqual(self.cluster.request("PATCH", f"{CONFIGS}/c", clash, MERGE_PATCH).status,
                         403)
        self.assertFalse(self.cluster.exists(f"{POLICIES}/q"))

        series = ['node_warden_config_nodes{config="c",state="applied"}',
                  'node_warden_config_valid{config="c"}',
                  'node_warden_config_changes_total{config="c",action="add"}']
        eventually(lambda: [replica.metrics().get(name) for name in series], [1, 1, 2])

    def test_it_warns_of_evictions_and_of_labels_that_a_kubelet_could_give_itself(self):
        evicting = {"key": EDGE, "effect": "NoExecute"}
        self.cluster.add_node("n1", taints=[evicting])
        self.cluster.add_node("n2")
        self.start_replica()
        self.assertIn("will be held back", self.warnings(config("c", taints=[evicting])))
        unguarded = config("c", taints=[evicting], guard={"maxAffectedPercent": 100})
        self.assertIn("from 1 node, such as n2", self.warnings(unguarded))
        self.assertEqual(self.warnings(config("c", "n1", taints=[evicting])), "")

        role = {"node-role.kubernetes.io/edge": ""}
        for key, labels, warns in [("pool", role, True),
                                   ("topology.kubernetes.io/zone", role, True),
                                   ("node-restriction.kubernetes.io/pool", role, False),
                                   ("pool", {"node.kubernetes.io/edge": ""}, False)]:
            with self.subTest(key=key, labels=labels):
                item = config("c", selector={"matchLabels": {key: "a"}}, labels=labels)
                self.assertEqual("a kubelet can give" in self.warnings(item), warns)


if __name__ == "__main__":
    main()
