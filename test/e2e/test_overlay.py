"""The operator in a namespace of the user's, through a kustomize overlay, with a real Prometheus
that scrapes it as the ServiceMonitor says. The Prometheus Operator itself is not run."""

import base64
import json

from harness import (DEPLOY, ClusterTest, Options, budget, eventually, main, pod, policy,
                     reserve_port)
from harness.deploying import rendered, run_as_admin, write_overlay
from harness.objects import namespace, placement
from harness.prometheus import Prometheus
from harness.serving import OWN_CERTIFICATE, Service, webhook_address
from harness.stand_ins import define

PLATFORM = "platform"
ROOT = f"/api/v1/namespaces/{PLATFORM}"


class Overlay(ClusterTest):
    options = Options(install=False)

    def apply(self):
        self.plane.spawn("kube-controller-manager", f"--kubeconfig={self.plane.kubeconfig}",
                         "--secure-port=0", "--leader-elect=false",
                         "--controllers=serviceaccount-token-controller",
                         f"--service-account-private-key-file={self.plane.authority.key}")
        for kind in ("ServiceMonitor", "PrometheusRule"):
            define(self.cluster, "monitoring.coreos.com", "v1", kind, f"{kind.lower()}s")
        self.plane.kubectl("apply", "-f", "-", stdin=json.dumps(namespace(PLATFORM, {"team": "a"})))
        self.before = self.cluster.get(ROOT)
        overlay = write_overlay(self.plane, "placement", "prometheus", namespace=PLATFORM)
        manifests = self.plane.kubectl("kustomize", overlay).stdout
        self.plane.kubectl("apply", "-f", "-", stdin=manifests)
        self.objects = rendered(self.plane, manifests)

    def start(self):
        service = Service(*webhook_address(self.cluster, PLATFORM))
        self.addCleanup(service.close)
        service.ports.append(reserve_port())
        self.metrics_port = reserve_port()
        self.operator = self.start_elected(
            OWN_CERTIFICATE, f"--webhook-bind-address=127.0.0.1:{service.ports[0]}",
            f"--metrics-bind-address=127.0.0.1:{self.metrics_port}",
            kubeconfig=self.plane.write_kubeconfig({"token": self.plane.token(namespace=PLATFORM)},
                                                   namespace=PLATFORM))
        eventually(lambda: self.try_create(budget("probe")).status, 201, what="a first admission")

    def secret_value(self, reference):
        def read():
            return self.cluster.get(f"{ROOT}/secrets/{reference['name']}").get("data", {})
        return base64.b64decode(eventually(lambda: read().get(reference["key"]))).decode()

    def check_tainting_and_events(self):
        self.cluster.add_node("n1", sick=True)
        self.cluster.create(policy("p"))
        eventually(self.cluster.tainted, ["n1"])
        eventually(lambda: [event for event in self.cluster.items("/api/v1/events")
                            if event["involvedObject"]["name"] == "n1"])

    def check_scraping(self):
        endpoint, = self.objects["ServiceMonitor", "node-warden"]["spec"]["endpoints"]
        token = self.secret_value(endpoint["authorization"]["credentials"])
        tls = endpoint["tlsConfig"]
        own = self.plane.write_file("ca.crt", self.secret_value(tls["ca"]["secret"]))
        jobs = {job: {"scheme": endpoint["scheme"], "authorization": {"credentials": token},
                      "tls_config": {"ca_file": str(authority), "server_name": tls["serverName"]}}
                for job, authority in (("own", own), ("other", self.plane.authority.certificate))}
        with Prometheus(self.plane, self.metrics_port, **jobs) as prometheus:
            eventually(lambda: {job: prometheus.values(f'up{{job="{job}"}}') for job in jobs},
                       {"own": [1], "other": [0]}, timeout=90)

        scraper = self.plane.client(token=token)
        for path in ("/metrics", "/api/v1/nodes", f"{ROOT}/secrets", f"{ROOT}/pods"):
            self.assertEqual(scraper.request("GET", path).status, 403, path)

    def check_that_the_operator_can_start_while_it_is_down(self):
        self.cluster.create(placement("p", nodeSelector={"enforce": {"pool": "a"}}))
        eventually(lambda: self.try_create(pod("x")).body.get("spec", {}).get("nodeSelector"))
        self.operator.kill()
        eventually(lambda: self.try_create(pod("x")).status, 403, timeout=90)
        self.assertEqual(self.try_create(pod("x", namespace=PLATFORM)).status, 201)

    def check_undeploying(self):
        run_as_admin(self.plane, DEPLOY / "manage.sh", "undeploy")
        left = self.plane.kubectl("get", "-n", PLATFORM, "-o", "name",
                                  "deployments,services,serviceaccounts,servicemonitors")
        self.assertEqual(left.stdout, "")
        eventually(lambda: self.try_create(pod("x")).status, 201)

    def test_everything_works_and_the_namespace_is_never_touched(self):
        self.apply()
        self.start()
        self.check_tainting_and_events()
        self.check_scraping()
        self.check_that_the_operator_can_start_while_it_is_down()
        self.check_undeploying()
        self.assertEqual(self.cluster.get(ROOT), self.before)
        self.assertNotIn(("Namespace", PLATFORM), self.objects, "or pruning would delete it")


if __name__ == "__main__":
    main()
