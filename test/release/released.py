"""The files of `make release`, and a base class for the tests that `make test-release` runs."""

import os
import subprocess
import tempfile
from pathlib import Path
from typing import ClassVar, Sequence

from harness import NAMESPACE, REPOSITORY, ControlPlane, eventually, policy
from harness.deploying import run_as_admin
from harness.helm import HelmTest
from harness.process import child_environment

BUILD = REPOSITORY / os.environ.get("BUILD", "build")
RELEASE = BUILD / "release"
(CHART,) = RELEASE.glob("*.tgz")
NAME = CHART.stem
VERSION = NAME.removeprefix("node-warden-")


def run(*command: str | Path, cwd: Path = REPOSITORY, **variables: str) -> str:
    """The standard output of a command that must succeed. It finds no cluster by itself."""
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False,
                          env=child_environment({"MAKEFLAGS": "", "BUILD": "build", **variables}))
    if done.returncode != 0:
        raise AssertionError(f"{command} failed:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
    return done.stdout


class ReleaseTest(HelmTest):
    """Each class has an empty cluster and a folder outside the checkout to itself."""

    folder: ClassVar[Path]

    @classmethod
    def setUpClass(cls) -> None:
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
        cls.plane = ControlPlane(cls.options)
        cls.addClassCleanup(cls.plane.close)
        cls.cluster = cls.plane.cluster

    @classmethod
    def unpack(cls, name: str) -> Path:
        """Returns the folder that a .tar.gz of the release holds."""
        before = set(cls.folder.iterdir())
        run("tar", "--extract", "--file", RELEASE / name, cwd=cls.folder)
        (unpacked,) = set(cls.folder.iterdir()) - before
        return unpacked

    def program_for(self, architecture: str) -> Path:
        return self.unpack(f"{NAME}-linux-{architecture}.tar.gz") / "bin/node-warden"

    def deploy_from(self, source: Path, components: str = "", image: str = "node-warden") -> None:
        run_as_admin(self.plane, "make", "-C", source, "deploy", f"COMPONENTS={components}",
                     f"IMG={image}")

    def check_main_job(self, command: Sequence[str | Path], namespace: str = NAMESPACE) -> None:
        """The deployed operator admits a policy, taints a sick node, and frees it on recovery."""
        self.start_deployed(namespace, command)
        self.cluster.add_nodes(3)
        self.cluster.create(policy("p"))
        self.cluster.make_sick("n1")
        eventually(self.cluster.tainted, ["n1"], timeout=90)
        self.cluster.heal("n1")
        eventually(self.cluster.tainted, [], timeout=90)
