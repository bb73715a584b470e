"""Builders of API objects. By default they fit together: `policy()` taints `node(sick=True)`."""

from datetime import datetime, timedelta, timezone
from typing import Any, Mapping, Sequence

from .api import Json
from .paths import GROUP_VERSION

FINALIZER = "warden.scality.com/taint-cleanup"
CONDITION = "Sick"
KEY = "example.com/sick"
VETO = "warden.scality.com/do-not-repair"
OURS = {"key": KEY, "effect": "NoSchedule"}  # The taint of `policy()`.
THEIRS = {"key": "example.com/theirs", "effect": "NoSchedule"}
BAD_SELECTOR = {"matchExpressions": [{"key": "pool", "operator": "Near", "values": ["a"]}]}


class Timestamps:
    seconds_ahead = 0  # See ClusterTest.allow_old_faults.


def timestamp(ago: float = 0) -> str:
    moment = datetime.now(timezone.utc) + timedelta(seconds=Timestamps.seconds_ahead - ago)
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")


def micro_timestamp(ago: float = 0) -> str:
    """As a Lease holds it."""
    return timestamp(ago).replace("Z", ".000000Z")


def collection_of(item: Json) -> str:
    version, kind = item["apiVersion"], item["kind"].lower()
    root = f"/apis/{version}" if "/" in version else f"/api/{version}"
    if namespace := item["metadata"].get("namespace"):
        root += f"/namespaces/{namespace}"
    if kind.endswith("y"):
        return f"{root}/{kind[:-1]}ies"
    return f"{root}/{kind}{'es' if kind.endswith('s') else 's'}"


def path_of(item: Json) -> str:
    return f"{collection_of(item)}/{item['metadata']['name']}"


def condition(type_: str, status: str, ago: float | None = 0) -> Json:
    """One that changed `ago` seconds ago. With None it has no transition time."""
    return {"type": type_, "status": status, "lastHeartbeatTime": timestamp(),
            "lastTransitionTime": None if ago is None else timestamp(ago)}


def node(name: str, *, sick: bool | None = False, ago: float | None = 3600,
         labels: Mapping[str, str] | None = None, annotations: Mapping[str, str] | None = None,
         taints: Sequence[Json] = (), conditions: Sequence[Json] = (), boot_id: str = "") -> Json:
    """A Ready node with room for pods. With `sick=None` it does not report CONDITION at all."""
    reported = [condition("Ready", "True", 3600)]
    if sick is not None:
        reported.append(condition(CONDITION, str(sick), ago))
    by_type = {each["type"]: each for each in [*reported, *conditions]}
    room = {"cpu": "8", "memory": "32Gi", "pods": "110"}
    return {
        "apiVersion": "v1", "kind": "Node",
        "metadata": {"name": name, "annotations": dict(annotations or {}),
                     "labels": {"kubernetes.io/hostname": name, "kubernetes.io/os": "linux",
                                **(labels or {})}},
        "spec": {"taints": list(taints)},
        "status": {"conditions": list(by_type.values()), "capacity": room, "allocatable": room,
                   **({"nodeInfo": {"bootID": boot_id}} if boot_id else {})},
    }


def pod(name: str, *, namespace: str = "default", labels: Mapping[str, str] | None = None,
        annotations: Mapping[str, str] | None = None, controller: str | None = None,
        **spec: Any) -> Json:
    """Its grace period is 0 unless given, since no kubelet is there to confirm a deletion.

    `controller` is the kind of its owner, which does not exist.
    """
    metadata: Json = {"name": name, "namespace": namespace, "labels": dict(labels or {})}
    if annotations:
        metadata["annotations"] = dict(annotations)
    if controller:
        metadata["ownerReferences"] = [{"apiVersion": "apps/v1", "kind": controller,
                                        "name": "owner", "uid": "1", "controller": True}]
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata,
            "spec": {"containers": [{"name": "main", "image": "stand-in"}],
                     "terminationGracePeriodSeconds": 0, **spec}}


def workload(kind: str, name: str, in_namespace: str, **spec: Any) -> Json:
    """A DaemonSet, Deployment or the like. Keywords are fields of its pods' spec."""
    return {"apiVersion": "apps/v1", "kind": kind,
            "metadata": {"name": name, "namespace": in_namespace},
            "spec": {"selector": {"matchLabels": {"app": name}},
                     "template": {"metadata": {"labels": {"app": name}},
                                  "spec": pod(name, **spec)["spec"]}}}


def namespace(name: str, labels: Mapping[str, str] | None = None,
              annotations: Mapping[str, str] | None = None) -> Json:
    return {"apiVersion": "v1", "kind": "Namespace",
            "metadata": {"name": name, "labels": dict(labels or {}),
                         "annotations": dict(annotations or {})}}


def disruption_budget(name: str, app: str, **spec: Any) -> Json:
    """For the pods in `default` that are labelled with this app."""
    return {"apiVersion": "policy/v1", "kind": "PodDisruptionBudget",
            "metadata": {"name": name, "namespace": "default"},
            "spec": {"selector": {"matchLabels": {"app": app}}, **spec}}


def policy(name: str, *, key: str = KEY, effect: str = "NoSchedule", enter: str = "0s",
           exit: str = "0s", **spec: Any) -> Json:
    """Taints nodes with CONDITION, at once. Other keywords are fields of the spec, and win."""
    return {"apiVersion": GROUP_VERSION, "kind": "NodeRemediationPolicy",
            "metadata": {"name": name},
            "spec": {"condition": {"type": CONDITION}, "debounce": {"enter": enter, "exit": exit},
                     "remediations": {"taint": {"key": key, "effect": effect}}, **spec}}


def budget(name: str, nodes: str | int = "10%", **spec: Any) -> Json:
    return {"apiVersion": GROUP_VERSION, "kind": "NodeRemediationBudget",
            "metadata": {"name": name}, "spec": {"budgets": [{"nodes": nodes}], **spec}}


def maintenance(name: str, **spec: Any) -> Json:
    return {"apiVersion": GROUP_VERSION, "kind": "NodeMaintenance",
            "metadata": {"name": name}, "spec": spec}


def placement(name: str, *patterns: str, **spec: Any) -> Json:
    match = {"match": {"namespaceNamePatterns": list(patterns)}} if patterns else {}
    return {"apiVersion": GROUP_VERSION, "kind": "PodPlacementPolicy", "metadata": {"name": name},
            "spec": {**match, **spec}}


def escalating_policy(name: str, *, key: str = KEY, exit: str = "0s", **steps: Json) -> Json:
    """A `policy` with steps past the taint, such as `drain={}`, and its guard turned off."""
    built = policy(name, key=key, exit=exit, guard={"maxAffectedPercent": 100})
    built["spec"]["remediations"].update(steps)
    return built


def review(item: Json, version: str = "v1", **request: Any) -> Json:
    """The AdmissionReview of the item's creation. Keywords are fields of the request, and win."""
    group, _, item_version = item["apiVersion"].rpartition("/")
    kind = {"group": group, "version": item_version, "kind": item["kind"]}
    return {"apiVersion": f"admission.k8s.io/{version}", "kind": "AdmissionReview",
            "request": {"uid": "705ab4f5-6393-11e8-b7cc-42010a800002", "kind": kind,
                        "namespace": item["metadata"].get("namespace"), "operation": "CREATE",
                        "userInfo": {"username": "tenant", "groups": ["system:authenticated"]},
                        "object": item, "oldObject": None, "dryRun": False, **request}}
