"""Changes to a cluster, and questions about it. With no kubelets, we report for nodes and pods."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any, Iterable

from . import objects
from .api import MERGE_PATCH, STRATEGIC_PATCH, Api, Json, Watch
from .objects import CONDITION, KEY
from .paths import CRDS, EVENTS, LEASE, NODES, PODS, POLICIES, RBAC
from .waiting import eventually

RANKED_NODES = 30


def _path_in(collection: str, item: Json) -> str:
    """`collection` spans all namespaces."""
    root, plural = collection.rsplit("/", 1)
    if namespace := item["metadata"].get("namespace"):
        root += f"/namespaces/{namespace}"
    return f"{root}/{plural}/{item['metadata']['name']}"


def most_tainted(nodes: Watch, *keys: str) -> int:
    """The most nodes that had one of these taints at once, in the API server's order of events."""
    tainted: set[str] = set()
    most = 0
    for kind, node in nodes.events():
        tainted.discard(node["metadata"]["name"])
        if kind != "DELETED" and any(one["key"] in keys for one in node["spec"].get("taints", [])):
            tainted.add(node["metadata"]["name"])
        most = max(most, len(tainted))
    return most


class Cluster(Api):
    def create(self, item: Json) -> Any:
        return self.post(objects.collection_of(item), item)

    def create_all(self, items: Iterable[Json]) -> list[Json]:
        """Several at a time, so in no particular order."""
        with ThreadPoolExecutor(max_workers=8) as pool:
            return list(pool.map(self.create, items))

    def add_node(self, name: str, **fields: Any) -> Any:
        """Takes the keywords of `objects.node`."""
        return self.create(objects.node(name, **fields))

    def add_nodes(self, count: int, prefix: str = "n", **fields: Any) -> list[str]:
        """Returns their names, which are padded so that they sort."""
        names = [f"{prefix}{index:0{len(str(count - 1))}}" for index in range(count)]
        # A node's age orders a budget's queue, so those that tests rank are made in turn.
        for name in names[:RANKED_NODES]:
            self.create(objects.node(name, **fields))
        self.create_all(objects.node(name, **fields) for name in names[RANKED_NODES:])
        return names

    def add_pod(self, name: str, node: str, *, controller: str | None = "ReplicaSet",
                **fields: Any) -> Any:
        """A pod that is Running and Ready on `node`. Takes the keywords of `objects.pod`."""
        created = self.create(objects.pod(name, nodeName=node, controller=controller, **fields))
        status = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
        return self.patch(f"{objects.path_of(created)}/status", {"status": status})

    def add_account(self, name: str, *rules: Json) -> None:
        """A ServiceAccount in `default` with these rights, for the life of the control plane."""
        named = {"metadata": {"name": name}}
        self.post("/api/v1/namespaces/default/serviceaccounts", named)
        self.post(f"{RBAC}/clusterroles", {**named, "rules": list(rules)})
        self.post(f"{RBAC}/clusterrolebindings", {
            **named, "roleRef": {"kind": "ClusterRole", "name": name},
            "subjects": [{"kind": "ServiceAccount", "name": name, "namespace": "default"}]})

    def annotate(self, node: str, key: str, value: str | None) -> None:
        """None removes it."""
        self.patch(f"{NODES}/{node}", {"metadata": {"annotations": {key: value}}})

    def set_condition(self, node: str, type_: str, status: str, ago: float | None = 0) -> None:
        self._patch_condition(node, objects.condition(type_, status, ago))

    def drop_condition(self, node: str, type_: str = CONDITION) -> None:
        self._patch_condition(node, {"type": type_, "$patch": "delete"})

    def set_boot_id(self, node: str, boot_id: str) -> None:
        self.patch(f"{NODES}/{node}/status", {"status": {"nodeInfo": {"bootID": boot_id}}})

    def make_sick(self, *nodes: str, ago: float | None = 0) -> None:
        for node in nodes:
            self.set_condition(node, CONDITION, "True", ago)

    def heal(self, *nodes: str, ago: float | None = 0) -> None:
        for node in nodes:
            self.set_condition(node, CONDITION, "False", ago)

    def node(self, name: str) -> Any:
        return self.get(f"{NODES}/{name}")

    def annotation(self, node: str, key: str) -> Any:
        return self.node(node)["metadata"].get("annotations", {}).get(key)

    def taints(self, node: str) -> list[Json]:
        return list(self.node(node)["spec"].get("taints", []))

    def pods(self) -> list[str]:
        """The sorted names of those in `default`."""
        return sorted(pod["metadata"]["name"] for pod in self.items(PODS))

    def tainted(self, key: str = KEY) -> list[str]:
        """The sorted names of the nodes that have a taint with this key."""
        return sorted(node["metadata"]["name"] for node in self.items(NODES)
                      if any(taint["key"] == key for taint in node["spec"].get("taints", [])))

    def status(self, name: str, collection: str = POLICIES) -> Json:
        """Empty until the operator has written one."""
        return dict(self.get(f"{collection}/{name}").get("status", {}))

    def status_condition(self, name: str, type_: str = "Remediating",
                         collection: str = POLICIES) -> Json:
        conditions = self.status(name, collection).get("conditions", [])
        return next((each for each in conditions if each["type"] == type_), {})

    def reason(self, name: str, type_: str = "Remediating", collection: str = POLICIES) -> str:
        return str(self.status_condition(name, type_, collection).get("reason", ""))

    def finalizers(self, name: str, collection: str = POLICIES) -> list[str]:
        return list(self.get(f"{collection}/{name}")["metadata"].get("finalizers", []))

    def events(self, reason: str, regarding: str | None = None) -> list[Json]:
        """The Events of cluster-scoped objects, or of the one with the name `regarding`."""
        return [event for event in self.items(EVENTS) if event.get("reason") == reason
                and regarding in (None, event["regarding"]["name"])]

    def await_gone(self, path: str) -> None:
        eventually(lambda: self.exists(path), False, what=path)

    def custom_collections(self) -> list[str]:
        """The path of every kind that a CRD defines."""
        specs = [crd["spec"] for crd in self.items(CRDS)]
        return [f"/apis/{spec['group']}/{version['name']}/{spec['names']['plural']}"
                for spec in specs for version in spec["versions"] if version["storage"]]

    def clear(self) -> None:
        """Deletes every custom resource and node, the pods and Events in `default`, and the Lease,
        which a killed operator would leave for the next to wait out."""
        for collection in self.custom_collections():
            for path in (_path_in(collection, item) for item in self.items(collection)):
                self.request("DELETE", path)
                self.request("PATCH", path, {"metadata": {"finalizers": None}}, MERGE_PATCH)
        for path in (f"{PODS}?gracePeriodSeconds=0", NODES, EVENTS):
            self.delete(path)
        self.request("DELETE", LEASE)

    def _patch_condition(self, node: str, condition: Json) -> None:
        self.patch(f"{NODES}/{node}/status", {"status": {"conditions": [condition]}},
                   STRATEGIC_PATCH)
