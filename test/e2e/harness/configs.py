"""NodeConfigs, and what they touch on a node."""

from typing import Any, Mapping, Sequence

from .api import Json

CONFIGS = "/apis/config.snappcloud.io/v1alpha1/nodeconfigs"
CONFIG_FINALIZER = "warden.scality.com/node-config-cleanup"
RECORD = "warden.scality.com/node-config"


def config(name: str, *patterns: str, selector: Json | None = None,
           labels: Mapping[str, str] | None = None, annotations: Mapping[str, str] | None = None,
           taints: Sequence[Json] = (), **spec: Any) -> Json:
    """With neither patterns nor a selector it matches every node."""
    match: Json = {"nodeNamePatterns": list(patterns)} if patterns else {}
    if selector is not None or not patterns:
        match["nodeSelector"] = selector or {}
    merge = {"labels": dict(labels or {}), "annotations": dict(annotations or {}),
             "taints": list(taints)}
    return {"apiVersion": "config.snappcloud.io/v1alpha1", "kind": "NodeConfig",
            "metadata": {"name": name}, "spec": {"match": match, "merge": merge, **spec}}


def settings_of(node: Json) -> Json:
    return {"labels": node["metadata"].get("labels", {}),
            "annotations": node["metadata"].get("annotations", {}),
            "taints": node["spec"].get("taints", [])}
