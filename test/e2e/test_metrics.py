"""/metrics: that its values are true, that Prometheus takes them, and who may read them."""

import re
import subprocess
import time

from harness import (BUDGETS, POLICIES, REPOSITORY, budget, eventually, main, matching, policy,
                     program)
from harness.clock import SteppedClock
from harness.prometheus import Prometheus
from harness.serving import OWN_CERTIFICATE, ServingTest, fetch, parse_metrics

CONTROLLER = 'controller="noderemediationpolicy"'
QUEUE = f'{{{CONTROLLER},name="noderemediationpolicy"}}'
EXPIRY = "node_warden_certificate_expiry_timestamp_seconds"

# Dashboards made for controller-runtime read these.
INHERITED = [
    *(f"controller_runtime_{name}" for name in [
        "active_workers", "max_concurrent_reconciles", "reconcile_errors_total",
        "reconcile_time_seconds", "reconcile_total"]),
    "rest_client_request_latency_seconds", "rest_client_requests_total",
    *(f"workqueue_{name}" for name in [
        "adds_total", "depth", "longest_running_processor_seconds", "queue_duration_seconds",
        "retries_total", "unfinished_work_seconds", "work_duration_seconds"]),
    *(f"process_{name}" for name in [
        "cpu_seconds_total", "max_fds", "open_fds", "resident_memory_bytes", "start_time_seconds",
        "virtual_memory_bytes"]),
]


class Values(ServingTest):
    def expect(self, replica, wanted):
        eventually(lambda: {name: value for name, value in replica.metrics().items()
                            if name in wanted}, wanted)

    def test_series_follow_policies_and_budgets_and_go_with_them(self):
        self.cluster.add_nodes(3, "sick", sick=True)
        self.cluster.add_node("well")
        self.cluster.add_node("mute", sick=None)
        replica = self.start_replica("--leader-elect")
        self.cluster.create(budget("b", 2))
        eventually(lambda: self.cluster.status("b", BUDGETS))
        self.cluster.create(policy("p"))
        self.cluster.create(policy("guarded", key="a", guard={"maxAffectedPercent": 50}))
        self.cluster.create(policy("misspelt", key="b", condition={"type": "Sik"}))
        self.expect(replica, {
            **{f'node_warden_policy_nodes{{policy="p",state="{state}"}}': count for state, count in
               dict(selected=5, matched=3, pending=1, held=0, unknown=1, remediated=2).items()},
            **{f'node_warden_budget_nodes{{budget="b",state="{state}"}}': count for state, count in
               dict(selected=5, allowed=2, used=2, waiting=1).items()},
            'node_warden_budget_exhausted{budget="b"}': 1,
            'node_warden_guard_tripped{policy="p"}': 0,
            'node_warden_guard_tripped{policy="guarded"}': 1,
            'node_warden_signal_present{policy="p"}': 1,
            'node_warden_signal_present{policy="misspelt"}': 0,
            'node_warden_oldest_remediation_age_seconds{policy="guarded"}': 0,
            'node_warden_taint_operations_total{policy="p",action="add"}': 2,
            'node_warden_reaction_delay_seconds_count{action="add"}': 2,
            f"workqueue_queue_duration_seconds_count{QUEUE}": 2,
            'node_warden_objects{kind="Node"}': 5,
            'node_warden_watch_up{kind="Node"}': 1,
            "node_warden_leader": 1,
        })
        age = 'node_warden_oldest_remediation_age_seconds{policy="p"}'
        eventually(lambda: 1 < replica.metrics()[age] < 60)

        text = fetch(replica.metrics_port, "/metrics").text
        check = subprocess.run([program("promtool"), "check", "metrics"], input=text, text=True,
                               capture_output=True, check=False)
        self.assertEqual((check.returncode, check.stdout + check.stderr), (0, ""))
        self.assertEqual([name for name in INHERITED if f"# TYPE {name} " not in text], [])
        self.assertNotIn("sick0", text)
        manual = "".join(page.read_text() for page in (REPOSITORY / "docs").glob("*.md"))
        self.assertEqual([name for name in re.findall(r"# TYPE (\S+)", text)
                          if name not in manual], [], "undocumented")
        for certificate, days in [("webhook", 90), ("webhook-ca", 1825)]:
            expiry = parse_metrics(text)[f'{EXPIRY}{{certificate="{certificate}"}}']
            self.assertAlmostEqual(expiry, time.time() + days * 86400, delta=900)

        self.cluster.delete(f"{POLICIES}/p")
        self.cluster.delete(f"{BUDGETS}/b")
        eventually(lambda: [name for name in replica.metrics()
                            if 'policy="p"' in name or 'budget="b"' in name], [])
        self.assertIn('node_warden_guard_tripped{policy="guarded"}', replica.metrics())

    def test_reconciles_are_the_writes_that_the_api_server_saw(self):
        proxy = self.start_proxy()
        self.cluster.add_nodes(20, sick=True)
        replica = self.start_replica(via=proxy.url)
        self.cluster.create(policy("p"))
        eventually(lambda: self.cluster.status("p").get("remediatedCount"), 20)

        def counts():
            metrics = replica.metrics()
            writes = [request for request in proxy.requests() if request.method in ("PATCH", "PUT")
                      and ("/nodes/" in request.path or "/noderemediation" in request.path)]
            return {len(writes), metrics[f"workqueue_adds_total{QUEUE}"],
                    metrics[f"workqueue_work_duration_seconds_count{QUEUE}"],
                    sum(value for name, value in metrics.items()
                        if name.startswith("controller_runtime_reconcile_total"))}

        eventually(lambda: len(counts()), 1)
        self.assertGreater(counts().pop(), 20)
        self.expect(replica, {f"controller_runtime_active_workers{{{CONTROLLER}}}": 0,
                              f"controller_runtime_reconcile_errors_total{{{CONTROLLER}}}": 0,
                              f"workqueue_depth{QUEUE}": 0})

    def test_a_standby_serves_the_webhook_and_says_that_it_does_not_lead(self):
        leader = self.start_replica("--leader-elect")
        self.expect(leader, {"node_warden_leader": 1})
        self.cluster.add_node("n1", sick=True)
        self.cluster.create(policy("p"))

        self.service.ports.clear()
        self.service.hang_up()
        standby = self.start_replica("--leader-elect")
        self.assertEqual(self.try_create(policy("rival")).status, 403)
        self.expect(standby, {"node_warden_leader": 0,
                              'node_warden_policy_nodes{policy="p",state="remediated"}': 1,
                              'node_warden_taint_operations_total{policy="p",action="add"}': 0})


class Secure(ServingTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        for account in ("scraper", "bystander"):
            cls.plane.kubectl("create", "serviceaccount", account)
        cls.plane.kubectl("create", "clusterrolebinding", "scraper",
                          "--clusterrole=node-warden-metrics-reader",
                          "--serviceaccount=default:scraper")

    def start_secure(self, *flags):
        replica = self.launch_replica(OWN_CERTIFICATE, "--metrics-secure", *flags)
        eventually(lambda: replica.probe("/readyz").status, 200)
        return replica

    def test_an_unknown_token_gets_401_and_a_user_without_the_right_403(self):
        replica = self.start_secure("--log-level=debug")
        tokens = {"": 401, "not-a-token": 401, self.plane.token("bystander", "default"): 403,
                  self.plane.token("scraper", "default", audiences=["another"]): 401,
                  self.plane.token("scraper", "default"): 200}
        for token, status in tokens.items():
            answer = fetch(replica.metrics_port, "/metrics", secure=True,
                           headers={"Authorization": f"Bearer {token}"} if token else {})
            self.assertEqual(answer.status, status, answer.text)
            self.assertEqual("node_warden_leader" in answer.text, status == 200)
        self.assertFalse(any(token and token in replica.operator.output() for token in tokens))

    def test_only_an_outage_of_the_api_server_lets_a_known_token_through_unchecked(self):
        proxy = self.start_proxy()
        clock = SteppedClock(self.plane)
        replica = self.launch_replica(OWN_CERTIFICATE, "--metrics-secure", via=proxy.url,
                                      command=clock.command(monotonic=True))
        eventually(lambda: replica.probe("/readyz").status, 200)
        headers = {"Authorization": f"Bearer {self.plane.token('scraper', 'default')}"}

        def status_of_scrape():
            return fetch(replica.metrics_port, "/metrics", secure=True, headers=headers).status
        self.assertEqual(status_of_scrape(), 200)
        clock.advance(120)
        for review in ("tokenreviews", "subjectaccessreviews"):
            for answer, status in ((403, 503), (429, 503), (503, 200)):
                proxy.clear_faults()
                proxy.refuse(matching("POST", review), answer)
                self.assertEqual(status_of_scrape(), status, f"{review}: {answer}")

    def test_prometheus_scrapes_it_with_a_certificate_from_files(self):
        pair = self.plane.authority.issue_server("IP:127.0.0.1")
        replica = self.start_secure(*pair.flags("metrics"))
        job = {"scheme": "https", "tls_config": {"ca_file": str(self.plane.authority.certificate)},
               "authorization": {"credentials": self.plane.token("scraper", "default")}}
        with Prometheus(self.plane, replica.metrics_port, warden=job) as prometheus:
            eventually(lambda: prometheus.values("node_warden_leader and up == 1"), [1], timeout=90)


if __name__ == "__main__":
    main()
