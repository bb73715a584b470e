"""The binary under test: as a command, and as a running operator."""

import contextlib
import json
import os
import pty
import subprocess
from pathlib import Path
from typing import Mapping, Sequence

from .api import Json
from .control_plane import ControlPlane
from .process import Process, child_environment
from .programs import node_warden


def run_warden(*arguments: str | Path, stdin: str = "", env: Mapping[str, str] | None = None,
               timeout: float = 60) -> subprocess.CompletedProcess[str]:
    """Runs a command to its end. It finds no cluster unless it is given a kubeconfig."""
    return subprocess.run([node_warden(), *arguments], input=stdin, capture_output=True, text=True,
                          env=child_environment(env), timeout=timeout, check=False)


def run_on_terminal(*arguments: str, typed: str = "", **variables: str) -> tuple[int, str]:
    """Returns the exit status, and what a colour terminal of 24 by 80 was sent. Further keywords
    are environment variables."""
    ours, theirs = pty.openpty()
    subprocess.run(["stty", "rows", "24", "cols", "80"], stdin=theirs, check=True)
    env = child_environment({"TERM": "xterm", "NO_COLOR": "", **variables})
    shown = b""
    with subprocess.Popen([node_warden(), *arguments], stdin=theirs, stdout=theirs, stderr=theirs,
                          env=env) as child:
        os.close(theirs)
        os.write(ours, typed.encode())
        with contextlib.suppress(OSError):  # How Linux ends a terminal's output.
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    return child.returncode, shown.decode()


def documents(*items: Json) -> str:
    """For `-f`, one to a line."""
    return "\n".join(map(json.dumps, items))


def output_of(*arguments: str | Path, items: Sequence[Json]) -> str:
    """The output of a command that gets `items` with `-f`. It must succeed without a warning."""
    done = run_warden(*arguments, "-f", "-", stdin=documents(*items))
    if done.returncode != 0 or done.stderr:
        raise AssertionError(f"exited with {done.returncode}: {done.stderr}")
    return done.stdout


class Operator(Process):
    """`node-warden run`, as its own ServiceAccount unless `admin` or `kubeconfig` says otherwise.

    `via` is the URL of a FaultProxy. The probes are off unless `flags` gives them an address.
    `command` stands in for the binary's path, and must end by executing the program.
    """

    def __init__(self, plane: ControlPlane, flags: Sequence[str] = (), *, admin: bool = False,
                 via: str | None = None, kubeconfig: Path | None = None,
                 env: Mapping[str, str] | None = None, command: Sequence[str | Path] = ()) -> None:
        self.kubeconfig = kubeconfig or plane.kubeconfig_for(
            plane.admin_token if admin else plane.token(), via)
        if not any("health-probe-bind-address" in flag for flag in flags):
            flags = [*flags, "--health-probe-bind-address=0"]
        command = command or [node_warden()]
        super().__init__([*command, "run", f"--kubeconfig={self.kubeconfig}", *flags],
                         plane.new_path("node-warden.log"), env)

    def logs(self) -> list[Json]:
        """Every complete line so far. Fails if one is not JSON."""
        return [json.loads(line) for line in self.output().split("\n")[:-1]]

    def logged(self, message: str) -> list[Json]:
        return [line for line in self.logs() if line["msg"] == message]

    def token(self) -> str:
        return str(json.loads(self.kubeconfig.read_text())["users"][0]["user"]["token"])
