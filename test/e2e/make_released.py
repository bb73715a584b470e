"""Writes what a release stores in a cluster, with two repairs under way, to standard output.

Run it from test/e2e of that release's checkout, so that the CRDs and the program are the release's,
and keep the output in fixtures/released. The keys in it guard nothing.
"""

import json

from harness import (NODES, POLICIES, ControlPlane, Json, Operator, budget, eventually, path_of,
                     reserve_port)
from harness.configs import CONFIGS, config
from harness.objects import escalating_policy, placement
from harness.repairs import step
from harness.serving import OWN_CERTIFICATE, SECRET
from harness.worker_pool_stand_in import StandInPool, define_cluster_api

CENTURY = "876000h"


def store(plane: ControlPlane) -> Json:
    cluster = plane.cluster
    define_cluster_api(cluster, "v1beta2")
    machines = StandInPool(cluster, cluster)
    machines.start(3)
    machines.make_node = lambda: None
    cluster.make_sick("m1")
    cluster.add_node("drained", sick=True, labels={"pool": "metal"})
    cluster.add_node("configured", labels={"tier": "old"})
    replacing = escalating_policy("replace", replace={})
    draining = escalating_policy("drain", key="example.com/drain", drain={"after": "1s"})
    for policy, operator in ((replacing, "DoesNotExist"), (draining, "Exists")):
        policy["spec"]["nodeSelector"] = {
            "matchExpressions": [{"key": "pool", "operator": operator}]}
    objects = [budget("budget", 2), replacing, draining,
               config("config", "configured", labels={"tier": "gold"}, annotations={"team": "a"},
                      taints=[{"key": "example.com/pool", "effect": "NoSchedule"}]),
               placement("placement", "default", nodeSelector={"enforce": {"pool": "a"}})]
    for item in objects:
        cluster.create(item)
    warden = Operator(plane, ["--leader-elect", "--leader-election-namespace=node-warden-system",
                              OWN_CERTIFICATE,
                              f"--webhook-bind-address=127.0.0.1:{reserve_port()}",
                              f"--webhook-cert-lifetime={CENTURY}",
                              f"--webhook-ca-lifetime={CENTURY}"], admin=True)
    try:
        eventually(lambda: (step(cluster, "m1"), step(cluster, "drained")),
                   ("Provisioning", "Drained"), timeout=90)
        eventually(lambda: [[each["step"] for each in cluster.status(name, POLICIES)["repairs"]]
                            for name in ("replace", "drain")], [["Provisioning"], ["Drained"]])
        eventually(lambda: cluster.reason("config", "Ready", CONFIGS), "Applied")
        eventually(lambda: len(machines.machines()), 4)
        return {"objects": [cluster.get(path_of(item)) for item in objects],
                "nodes": [cluster.get(f"{NODES}/{node['metadata']['name']}")
                          for node in cluster.items(NODES)],
                "machines": [machines.deployment(), *cluster.items(f"{machines.root}/machines")],
                "secret": cluster.get(SECRET)}
    finally:
        warden.kill()
        machines.close()


def main() -> None:
    with ControlPlane() as plane:
        stored = store(plane)
    for item in [*stored["objects"], *stored["nodes"], *stored["machines"], stored["secret"]]:
        item["metadata"].pop("managedFields", None)
    print(json.dumps(stored, indent=1))


if __name__ == "__main__":
    main()
