"""The binary under caps that the kernel enforces. Time is CPU time, which a busy machine does not
use up, and memory is all that it may write to, whether or not it does."""

import subprocess
from pathlib import Path
from typing import NamedTuple

from .process import child_environment
from .programs import node_warden

MIB = 2**20


class Cap(NamedTuple):
    memory_mib: int
    cpu_s: int

    def prlimit(self) -> list[str]:
        return ["prlimit", f"--data={self.memory_mib * MIB}", f"--cpu={self.cpu_s}", "--core=0"]

    def impose(self, pid: int) -> None:
        subprocess.run([*self.prlimit(), f"--pid={pid}"], check=True)

    def command(self, *arguments: str | Path) -> list[str | Path]:
        return [*self.prlimit(), "--", node_warden(), *arguments]

    def run(self, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run(self.command(*arguments), stdin=subprocess.DEVNULL, text=True,
                              capture_output=True, env=child_environment(), check=False)
