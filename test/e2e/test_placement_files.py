"""Pod placement with no cluster: the `webhook` command, and `plan`."""

import base64
import json
import time
import unittest

from harness import DEPLOY, documents, main, pod, run_warden
from harness.objects import namespace, placement, review, workload
from harness.placement import ANNOTATION, Standalone
from harness.serving import fetch, scrape

PRODUCTION = DEPLOY / "samples/placement-production.yaml"
POOL = {"key": "pool", "operator": "Equal", "value": "prod", "effect": "NoSchedule"}
EVERYTHING = [{"operator": "Exists"}]


class Webhook(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = Standalone(PRODUCTION)
        cls.addClassCleanup(cls.server.close)

    def post(self, path, body, **headers):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        return fetch(self.server.port, path, secure=True, body=data, headers=headers)

    def response(self, path, body):
        answer = self.post(path, body)
        self.assertEqual(answer.status, 200, answer.text)
        reply = json.loads(answer.text)
        self.assertEqual((reply["apiVersion"], reply["response"]["uid"]),
                         (body["apiVersion"], body["request"]["uid"]))
        return reply["response"]

    def test_both_versions_of_the_review_are_answered_in_kind(self):
        for version in ("v1", "v1beta1"):
            changed = self.response("/mutate-pods", review(pod("p", namespace="prod-a"), version))
            self.assertEqual(json.loads(base64.b64decode(changed["patch"])), [
                {"op": "add", "path": "/spec/nodeSelector",
                 "value": {"disk": "ssd", "purpose": "production"}},
                {"op": "add", "path": "/spec/tolerations", "value": []},
                {"op": "add", "path": "/spec/tolerations/-", "value": POOL}])
            greedy = pod("p", namespace="prod-a", nodeSelector={"purpose": "production"},
                         tolerations=EVERYTHING)
            denied = self.response("/validate-pods", review(greedy, version))
            self.assertEqual((denied["allowed"], denied["status"]["code"]), (False, 403))
        metrics = scrape(self.server.metrics_port)
        for result in ("changed", "denied"):
            self.assertEqual(metrics["node_warden_placement_decisions_total"
                                     f'{{policy="production",result="{result}"}}'], 2)

    def test_the_expiry_alert_has_a_series_to_go_by(self):
        metrics = scrape(self.server.metrics_port)
        series = 'node_warden_certificate_expiry_timestamp_seconds{certificate="webhook"}'
        self.assertGreater(metrics[series], time.time())

    def test_what_is_not_a_new_pod_of_a_matched_namespace_is_left_alone(self):
        item = pod("p", namespace="prod-a", tolerations=EVERYTHING)
        for body in (review(pod("p", namespace="dev", tolerations=EVERYTHING)),
                     review(item, operation="UPDATE", oldObject=item),
                     review(item, operation="DELETE", object=None, oldObject=item),
                     review(item, subResource="status"),
                     review(workload("Deployment", "d", "prod-a"))):
            for path in ("/mutate-pods", "/validate-pods"):
                self.assertEqual(self.response(path, body),
                                 {"uid": body["request"]["uid"], "allowed": True})

    def test_a_malformed_review_gets_400_and_an_oversized_one_413(self):
        item = pod("p", namespace="prod-a")
        valid = json.dumps(review(item)).encode()
        for path in ("/mutate-pods", "/validate-pods"):
            for body, cause in (
                    (b"", "invalid JSON"), (valid[:-1], "invalid JSON"), (b"[" * 100, "nested"),
                    (valid.replace(b'"stand-in"', b"stand-in"), "invalid JSON"),
                    (b"[]", "AdmissionReview"), (review(item, "v2"), "AdmissionReview"),
                    (review(item, object=None), "request.object"),
                    (review(item, namespace=""), "request.namespace"),
                    (review(item, operation="UPDATE"), "request.oldObject"),
                    (review(pod("p", tolerations=[{"key": 1}])), "spec.tolerations[0].key")):
                with self.subTest(path=path, body=body):
                    answer = self.post(path, body)
                    self.assertEqual(answer.status, 400)
                    self.assertIn(cause, answer.text)
            self.assertEqual(self.post(path, b"", **{"Content-Length": str(9 << 20)}).status, 413)

    def test_it_stops_cleanly(self):
        with Standalone([placement("p")]) as server:
            self.assertEqual(server.process.stop(), 0)

    def test_it_refuses_policies_that_it_cannot_serve(self):
        labelled = {"namespaceSelector": {"matchLabels": {"a": "b"}}}
        for item, cause in ((placement("p", match=labelled), "namespaceSelector needs a cluster"),
                            (placement("p", namespaceAnnotations=True), "namespaceAnnotations"),
                            (placement("p", "("), "PodPlacementPolicy p: InvalidSpec"),
                            (placement("p", tolerations={"alowed": []}), "alowed: unknown field"),
                            (namespace("n"), "no PodPlacementPolicy"),
                            (placement("p"), "needs --webhook-cert-path")):
            with self.subTest(cause):
                done = run_warden("webhook", "-f", "-", "--webhook-bind-address=127.0.0.1:0",
                                  "--health-probe-bind-address=0", stdin=documents(item))
                self.assertEqual(done.returncode, 2)
                self.assertIn(cause, done.stderr)


class Plan(unittest.TestCase):
    def plan(self, *items, flags=("-f", PRODUCTION)):
        return run_warden("plan", "-f", "-", "--exit-code", *flags, stdin=documents(*items))

    def pods(self, *items):
        return json.loads(self.plan(*items, flags=("-o", "json")).stdout)["pods"]

    def test_the_exit_code_tells_whether_anything_is_changed_or_denied(self):
        placed = {"nodeSelector": {"disk": "ssd", "purpose": "production"}, "tolerations": [POOL]}
        for spec, status, line in (
                (placed, 0, "=  allowed as it is"),
                ({}, 1, "+  add nodeSelector purpose=production"),
                ({**placed, "nodeName": "n1"}, 1, "!  denied by PodPlacementPolicy production")):
            done = self.plan(workload("Deployment", "web", "prod-a", **spec))
            self.assertEqual(done.returncode, status, done.stderr)
            self.assertIn("Deployment prod-a/web, under PodPlacementPolicy production", done.stdout)
            self.assertIn(line, done.stdout)

    def test_json_lists_every_kind_that_holds_a_pod(self):
        policy = placement("p", nodeSelector={"enforce": {"a": "b"}}, daemonSets="Skip",
                           tolerations={"default": [POOL], "allowed": []})
        job = {**workload("Job", "job", "n", tolerations=EVERYTHING), "apiVersion": "batch/v1"}
        cron = {**job, "kind": "CronJob", "spec": {"jobTemplate": {"spec": job["spec"]}}}
        found = self.pods(pod("p", namespace="n"), job, cron, workload("DaemonSet", "d", "n"),
                          workload("StatefulSet", "s", "n"), policy)
        self.assertEqual(found[0], {
            "kind": "Pod", "namespace": "n", "name": "p", "by": "PodPlacementPolicy/p",
            "allowed": True, "warnings": [],
            "changes": [{"action": "add", "type": "nodeSelector", "key": "a", "value": "b"},
                        {"action": "add", "type": "toleration", **POOL}]})
        self.assertEqual([(each["kind"], "denial" in each, len(each["changes"])) for each in found],
                         [("Pod", False, 2), ("Job", True, 1), ("CronJob", True, 1),
                          ("DaemonSet", False, 0), ("StatefulSet", False, 2)])

    def test_a_namespace_is_read_from_the_files_or_said_to_be_missing(self):
        policy = placement("p", namespaceAnnotations=True)
        annotated = namespace("known", annotations={f"{ANNOTATION}node-selector": "a=b"})
        known, missing = self.pods(policy, annotated, pod("p", namespace="known"), pod("p"))
        self.assertEqual((len(known["changes"]), known["warnings"]), (1, []))
        self.assertIn("namespace default is not known", missing["warnings"][0])

    def test_a_manifest_without_a_namespace_goes_where_the_flag_says(self):
        item = pod("p")
        del item["metadata"]["namespace"]
        self.assertEqual(self.plan(item).returncode, 0)
        self.assertEqual(self.plan(item, flags=("-f", PRODUCTION, "-n", "prod-a")).returncode, 1)

    def test_a_pod_that_exists_is_not_judged(self):
        running = pod("p", namespace="prod-a", nodeName="n1")
        running["metadata"]["uid"] = "1"
        self.assertEqual(self.plan(running).returncode, 0)

    def test_an_unreadable_workload_is_an_error_only_where_it_would_be_judged(self):
        broken = workload("Deployment", "web", "prod-a", nodeSelector={"ssd": True})
        done = self.plan(broken)
        self.assertEqual(done.returncode, 2)
        self.assertIn(":1: spec.template.spec.nodeSelector.ssd: must be a string", done.stderr)
        self.assertEqual(self.plan(broken, flags=()).returncode, 0)


if __name__ == "__main__":
    main()
