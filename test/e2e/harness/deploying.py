"""The manifests and scripts of deploy/, on a test's control plane."""

import json
import os
import subprocess
from pathlib import Path

from .api import Json
from .control_plane import ControlPlane
from .process import child_environment
from .programs import DEPLOY, program


def grant(plane: ControlPlane, *components: str) -> None:
    """Applies the rights of these components of deploy/, as they are shipped."""
    for name in components:
        plane.kubectl("apply", "--filename", DEPLOY / "components" / name / "rbac.yaml")


def write_overlay(plane: ControlPlane, *components: str, **fields: str) -> Path:
    """Keywords are further fields of its kustomization."""
    overlay = plane.new_path("overlay")
    overlay.mkdir()
    base = os.path.relpath(DEPLOY, overlay)
    (overlay / "kustomization.yaml").write_text(json.dumps({
        "resources": [base], "components": [f"{base}/components/{name}" for name in components],
        **fields}))
    return overlay


def rendered(plane: ControlPlane, manifests: str) -> dict[tuple[str, str], Json]:
    """The objects of a YAML stream, by kind and name."""
    listing = plane.kubectl("annotate", "--local", "-f", "-", "-o", "jsonpath={@}{'\\n'}",
                            "rendered=yes", stdin=manifests).stdout
    return {(each["kind"], each["metadata"]["name"]): each
            for each in map(json.loads, listing.splitlines())}


def run_as_admin(plane: ControlPlane, *command: str | Path, typed: str = "", check: bool = True,
                 **variables: str) -> subprocess.CompletedProcess[str]:
    """For manage.sh and make. Further keywords are environment variables."""
    env = {"KUBECONFIG": str(plane.kubeconfig), "KUBECTL": program("kubectl"), "MAKEFLAGS": "",
           "KUBECACHEDIR": str(plane.folder / "kubectl"), **variables}
    done = subprocess.run(command, env=child_environment(env), capture_output=True, text=True,
                          input=typed, timeout=300, check=False)
    if check and done.returncode != 0:
        raise AssertionError(f"{command}: {done.stderr}")
    return done
