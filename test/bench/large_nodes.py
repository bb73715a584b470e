"""A cluster of nodes as large as a cloud's: 16 labels, 8 conditions and 35 images each."""

import uuid
from concurrent.futures import ThreadPoolExecutor
from typing import Callable, Iterable

from harness import Cluster, Json, condition, node

_PROBLEMS = ("MemoryPressure", "DiskPressure", "PIDPressure", "NetworkUnavailable",
             "KernelDeadlock", "ReadonlyFilesystem", "ContainerRuntimeUnhealthy")


def in_parallel(work: Callable[[str], object], names: Iterable[str]) -> None:
    with ThreadPoolExecutor(max_workers=8) as pool:
        list(pool.map(work, names))


def _identifier(seed: str) -> str:
    return uuid.uuid5(uuid.NAMESPACE_DNS, seed).hex


def _labels(name: str, zone: str) -> dict[str, str]:
    pool = name.partition(".")[0][-1]
    labels = {"node-role.kubernetes.io/worker": "", "cloud.example.com/pool": f"general-{pool}",
              "cloud.example.com/template": _identifier(pool)[:20],
              "cloud.example.com/disk-image": _identifier("disk")[:20],
              "cloud.example.com/billing": "reserved", "beta.kubernetes.io/os": "linux"}
    for prefixes, key, value in [
            (("", "beta."), "arch", "amd64"), (("node.", "beta."), "instance-type", "standard-8"),
            (("topology.", "failure-domain.beta."), "region", "north"),
            (("topology.", "failure-domain.beta."), "zone", zone)]:
        labels.update({f"{prefix}kubernetes.io/{key}": value for prefix in prefixes})
    return labels


def _image(number: int) -> Json:
    repository = f"containers.example.com/apps/app-{number}"
    return {"names": [f"{repository}@sha256:{_identifier(repository) * 2}",
                      f"{repository}:2.{number}.1"], "sizeBytes": 50_000_000 + number}


def _worker(name: str) -> Json:
    machine = _identifier(name)
    zone = f"north-{int(machine, 16) % 3}"
    built = node(name, sick=None, labels=_labels(name, zone),
                 conditions=[condition(problem, "False", 86400) for problem in _PROBLEMS],
                 annotations={"volumes.kubernetes.io/controller-managed-attach-detach": "true",
                              "csi.volume.kubernetes.io/nodeid": f'{{"example.com":"{machine}"}}',
                              "node.alpha.kubernetes.io/ttl": "60"})
    built["spec"]["providerID"] = f"cloud://{zone}/{machine[:20]}"
    status = built["status"]
    for each in status["conditions"]:
        each.update(reason=f"{each['type']}Checked", message="the last check found nothing wrong")
    status["images"] = [_image(number) for number in range(35)]
    status["nodeInfo"] = {
        "machineID": machine, "systemUUID": machine, "bootID": machine, "architecture": "amd64",
        "operatingSystem": "linux", "osImage": "Debian GNU/Linux 12 (bookworm)",
        "kernelVersion": "6.1.0", "kubeletVersion": "v1.34.0",
        "containerRuntimeVersion": "containerd://2.0.0"}
    return built


def populate(cluster: Cluster, count: int) -> list[str]:
    """Returns the nodes' names."""
    names = [f"worker-{number:05}.north.cloud.example" for number in range(count)]

    def create(name: str) -> None:
        cluster.create(_worker(name))
    in_parallel(create, names)
    return names
