"""Makes fixtures/wire again: bodies exactly as a real API server sends them."""

import http.client
import json

from harness import NODES, POLICIES, REPOSITORY, ControlPlane, condition, policy

FOLDER = REPOSITORY / "fixtures" / "wire"
JSON = "application/json"
FORMS = {"pb": "application/vnd.kubernetes.protobuf", "json": JSON}
WATCH = "watch=1&allowWatchBookmarks=true&timeoutSeconds=3&resourceVersion="


def capture(plane: ControlPlane, name: str, path: str, accept: str,
            patch: object = None) -> None:
    headers = {"Authorization": f"Bearer {plane.admin_token}", "Accept": accept,
               "Content-Type": "application/merge-patch+json"}
    connection = http.client.HTTPSConnection("127.0.0.1", plane.port, context=plane.tls())
    try:
        connection.request("GET" if patch is None else "PATCH", path,
                           None if patch is None else json.dumps(patch), headers)
        (FOLDER / name).write_bytes(connection.getresponse().read())
    finally:
        connection.close()


def capture_both(plane: ControlPlane, name: str, path: str, patch: object = None) -> None:
    for suffix, accept in FORMS.items():
        capture(plane, f"{name}.{suffix}", path, accept, patch)


def add_worker(plane: ControlPlane, name: str) -> str:
    """About as large as a kubelet's own node. Returns its version."""
    taint = {"key": "example.com/gpu", "value": "a100", "effect": "NoExecute",
             "timeAdded": "2026-01-01T00:00:00Z"}
    pressures = [condition(f"{what}Pressure", "False", 3600) for what in ("Memory", "Disk", "PID")]
    plane.cluster.add_node(name, taints=[taint], conditions=pressures,
                           labels={f"example.com/label-{i}": f"value-{i}" for i in range(10)},
                           annotations={"example.com/odd": 'a\0b <"é"> }'})
    images = [{"names": [f"example.com/team/image-{i}@sha256:{i:064}", f"example.com/image-{i}:1"],
               "sizeBytes": 10**8} for i in range(50)]
    node = plane.cluster.patch(f"{NODES}/{name}/status", {"status": {"images": images}})
    return str(node["metadata"]["resourceVersion"])


def capture_nodes(plane: ControlPlane) -> None:
    cluster = plane.cluster
    cluster.add_node("n0", sick=True, ago=None)
    version = add_worker(plane, "n1")
    cluster.add_node("n2")
    cluster.make_sick("n1")
    capture_both(plane, "nodes-page", f"{NODES}?limit=2")
    cluster.delete(f"{NODES}/n2")
    capture_both(plane, "nodes-watch", f"{NODES}?{WATCH}{version}")
    capture_both(plane, "not-found", f"{NODES}/n9")
    capture_both(plane, "conflict", f"{NODES}/n1", {"metadata": {"resourceVersion": version}})
    capture(plane, "patched.json", f"{NODES}/n0",
            f"{JSON};as=PartialObjectMetadata;g=meta.k8s.io;v=v1",
            {"metadata": {"labels": {"a": "b"}}})


def capture_policies(plane: ControlPlane) -> None:
    version = plane.cluster.create(policy("p1"))["metadata"]["resourceVersion"]
    plane.cluster.create(policy("p2"))
    capture(plane, "policies-page.json", POLICIES, JSON)
    plane.cluster.delete(f"{POLICIES}/p1")
    capture(plane, "policies-watch.json", f"{POLICIES}?{WATCH}{version}", JSON)
    capture(plane, "no-such-kind.txt", "/apis/example.com/v1/things", JSON)


if __name__ == "__main__":
    with ControlPlane() as control_plane:
        capture_nodes(control_plane)
        capture_policies(control_plane)
        control_plane.restart_apiserver()
        control_plane.cluster.get(NODES)
        capture_both(control_plane, "expired-watch", f"{NODES}?{WATCH}2")
