"""Where the programs are. A missing one is an error, never a reason to skip."""

import functools
import os
import subprocess
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[3]
DEPLOY = REPOSITORY / "deploy"


@functools.cache
def program(name: str) -> str:
    """The path of etcd, kubectl, kube-apiserver, promtool and so on."""
    found = subprocess.run([DEPLOY / "toolchain/control-plane.sh", "--find", name],
                           capture_output=True, text=True, check=False)
    if found.returncode != 0:
        raise FileNotFoundError(found.stderr.strip())
    return found.stdout.strip()


def node_warden() -> str:
    """The path of the binary under test."""
    path = Path(os.environ.get("NODE_WARDEN", REPOSITORY / "build/node-warden")).absolute()
    if not path.is_file():
        raise FileNotFoundError(f"{path} is missing; run make")
    return str(path)
