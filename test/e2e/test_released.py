"""The objects of release 0.1.0 open whole: fixtures/released is put into a cluster with today's
CRDs, and today's operator carries on from there."""

import base64
import json

from harness import NODES, REPOSITORY, eventually, main, path_of, timestamp
from harness.configs import CONFIGS, settings_of
from harness.repairs import step
from harness.serving import OWN_CERTIFICATE, SECRET, ServingTest, served_certificate
from harness.stand_ins import CLUSTER_API, define

RELEASED = (REPOSITORY / "fixtures/released/0.1.0.json").read_text()


class Released(ServingTest):
    rights = ["drain", "replace"]

    def assert_holds(self, whole, part):
        """Defaults may have been added, and nothing else may differ."""
        if isinstance(part, dict):
            for key, value in part.items():
                self.assertIn(key, whole)
                self.assert_holds(whole[key], value)
        elif isinstance(part, list):
            self.assertEqual(len(whole), len(part))
            for pair in zip(whole, part):
                self.assert_holds(*pair)
        else:
            self.assertEqual(whole, part)

    def restore(self):
        """The API server gives out new uids, so those in annotations are renewed to match."""
        def everything(stored):
            return [*stored["objects"], *stored["nodes"], *stored["machines"]]

        text = RELEASED
        for item in everything(json.loads(text)):
            del item["metadata"]["resourceVersion"]
            old_uid = item["metadata"].pop("uid")
            text = text.replace(old_uid, self.cluster.create(item)["metadata"]["uid"])
        stored = json.loads(text)
        for node in stored["nodes"]:
            for condition in node["status"]["conditions"]:
                condition["lastHeartbeatTime"] = timestamp()
        for item in everything(stored):
            self.cluster.patch(path_of(item), {"metadata": {
                key: item["metadata"].get(key) for key in ("annotations", "ownerReferences")}})
            self.cluster.patch(f"{path_of(item)}/status", {"status": item.get("status", {})})
        self.cluster.request("DELETE", SECRET)
        del stored["secret"]["metadata"]["resourceVersion"]
        self.cluster.create(stored["secret"])
        return stored

    def test_all_of_it_opens_and_the_operator_carries_on(self):
        cluster = self.cluster
        define(cluster, CLUSTER_API, "v1beta2", "Machine", "machines")
        define(cluster, CLUSTER_API, "v1beta2", "MachineDeployment", "machinedeployments")
        self.plane.kubectl("delete", "validatingwebhookconfiguration", "node-warden")
        stored = self.restore()
        nodes = {node["metadata"]["name"]: node for node in stored["nodes"]}
        deployment = path_of(stored["machines"][0])
        self.assertEqual(len({item["kind"] for item in stored["objects"]}), 4)
        for item in stored["objects"]:
            self.assert_holds(cluster.get(path_of(item)),
                              {"spec": item["spec"], "status": item["status"]})

        # Recovery calls the replacement off however old it is by now, which its timeout would not.
        cluster.heal("m1")
        replica = self.launch_replica(OWN_CERTIFICATE, "--leader-elect")
        eventually(lambda: replica.probe("/readyz").status, 200)
        self.assertEqual(served_certificate(replica.webhook_port),
                         base64.b64decode(stored["secret"]["data"]["tls.crt"]).decode())
        eventually(lambda: cluster.get(deployment)["spec"]["replicas"], 3, timeout=60)
        self.assertEqual(stored["machines"][0]["spec"]["replicas"], 4)

        understood = {'node_warden_policy_valid{policy="replace"}': 1,
                      'node_warden_policy_valid{policy="drain"}': 1,
                      'node_warden_budget_nodes{budget="budget",state="allowed"}': 2,
                      'node_warden_config_nodes{config="config",state="applied"}': 1,
                      'node_warden_placement_policy_valid{policy="placement"}': 1}
        eventually(lambda: {name: value for name, value in replica.metrics().items()
                            if name in understood}, understood)
        self.assertEqual(step(cluster, "drained"), "Drained")
        self.assert_holds(cluster.status("drain")["repairs"], [
            {key: repair[key] for key in ("node", "step", "since")}
            for repair in stored["objects"][2]["status"]["repairs"]])
        for name in ("drained", "configured"):
            self.assertEqual(settings_of(cluster.node(name)), settings_of(nodes[name]))
        self.assertEqual(cluster.get(SECRET)["data"], stored["secret"]["data"])

        cluster.delete(f"{CONFIGS}/config")
        cluster.await_gone(f"{CONFIGS}/config")
        undone = settings_of(cluster.get(f"{NODES}/configured"))
        self.assertEqual((undone["labels"]["tier"], undone["annotations"], undone["taints"]),
                         ("old", {}, []))


if __name__ == "__main__":
    main()
