"""Each query of the Grafana dashboard, against a real Prometheus that scrapes the operator."""

import json
import re

from harness import DEPLOY, ClusterTest, budget, eventually, main, reserve_port
from harness.configs import config
from harness.objects import escalating_policy, placement
from harness.prometheus import Prometheus
from harness.serving import plain_metrics_flags

DASHBOARD = json.loads((DEPLOY / "components/grafana/dashboard.json").read_text())
QUERIES = [(panel["title"],
            target["expr"].replace("$policy", ".*").replace("$__rate_interval", "1m"))
           for panel in DASHBOARD["panels"] for target in panel.get("targets", [])]


class Dashboard(ClusterTest):
    rights = ["drain"]

    def test_every_query_has_data_and_a_blocked_drain_shows(self):
        self.cluster.add_nodes(2, sick=True)
        for node in ("n0", "n1"):
            self.cluster.add_pod(f"bare-{node}", node, controller=None)
        self.cluster.create_all([budget("b", 1), escalating_policy("p", drain={})])
        port = reserve_port()
        self.start_elected(*plain_metrics_flags(port))
        prometheus = Prometheus(self.plane, port, warden={})
        self.addCleanup(prometheus.kill)
        values = prometheus.values

        self.assertGreater(len(QUERIES), 15)
        eventually(lambda: [title for title, query in QUERIES if not values(query)], [], timeout=90)
        wanted = {"Leaders": [1], "Repairs blocked": [1], "Repairs failed": [0],
                  "Invalid policies": [0], "Tainted nodes": [1], "Budgets": [1, 1, 1]}
        eventually(lambda: {title: values(query) for title, query in QUERIES if title in wanted},
                   wanted)

        variable = DASHBOARD["templating"]["list"][1]["query"]
        metric, label = re.fullmatch(r"label_values\((\w+), (\w+)\)", variable).groups()
        self.assertTrue(values(f'{metric}{{{label}="p"}}'))
        alerts = (DEPLOY / "components/prometheus/alerts.yaml").read_text()
        self.cluster.create_all([config("c", "n0", labels={"a": "b"}), placement("pp")])
        needs_webhook = {"node_warden_certificate_expiry_timestamp_seconds"}
        eventually(lambda: {name for name in re.findall(r"node_warden_\w+", alerts)
                            if not values(name)}, needs_webhook, what="what the alerts read")


if __name__ == "__main__":
    main()
