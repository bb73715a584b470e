"""Stand-in CRDs for Cluster API, medik8s and Karpenter.

A stand-in CRD keeps any field. NODE_WARDEN_UPSTREAM names a folder with the real ones to use in
their place, laid out as docs/testing.md says.
"""

import os
from pathlib import Path
from typing import Mapping

from .cluster import Cluster
from .control_plane import ControlPlane
from .paths import CRDS
from .waiting import eventually

CLUSTER_API = "cluster.x-k8s.io"
UPSTREAM = (Path(os.environ["NODE_WARDEN_UPSTREAM"]).absolute()
            if os.environ.get("NODE_WARDEN_UPSTREAM") else None)


def define(cluster: Cluster, group: str, version: str, kind: str, plural: str, *,
           namespaced: bool = True, labels: Mapping[str, str] | None = None) -> str:
    """Creates a CRD, and returns the path of its objects: in `default`, if it is namespaced."""
    schema = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    cluster.post(CRDS, {
        "metadata": {"name": f"{plural}.{group}", "labels": dict(labels or {})},
        "spec": {"group": group, "scope": "Namespaced" if namespaced else "Cluster",
                 "names": {"kind": kind, "plural": plural},
                 "versions": [{"name": version, "served": True, "storage": True,
                               "subresources": {"status": {}},
                               "schema": {"openAPIV3Schema": schema}}]}})
    path = f"/apis/{group}/{version}/{'namespaces/default/' if namespaced else ''}{plural}"
    eventually(lambda: cluster.request("GET", path).status, 200)
    return path


def apply_upstream(plane: ControlPlane, folder: Path) -> None:
    """Applies the manifests of a folder, and waits until its CRDs are served."""
    plane.kubectl("apply", "--server-side", "--validate=false", "--filename", folder)
    plane.kubectl("wait", "--for=condition=Established", "crd", "--all", "--timeout=100s")
