"""Child processes that cannot outlive us, and the ports and folders that they use."""

import os
import random
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Mapping, Sequence, TypeVar

# The kernel sends the parent-death signal when the *thread* that forked ends, so one long-lived
# thread starts every child.
_spawner = ThreadPoolExecutor(max_workers=1)
_port_claims: list[socket.socket] = []
_SCRATCH_PREFIX = "node-warden-test"
_P = TypeVar("_P", bound="Process")


def child_environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    """Ours, less whatever could lead a child to a real cluster or through a proxy."""
    kept = {name: value for name, value in os.environ.items()
            if not name.startswith("KUBERNETES_SERVICE_") and not name.lower().endswith("_proxy")}
    return {**kept, "KUBECONFIG": os.devnull, **(extra or {})}


class Process:
    """A running program whose standard output and error go to the file `log_path`. The end of a
    `with` kills it."""

    def __init__(self, argv: Sequence[str | Path], log_path: Path,
                 env: Mapping[str, str] | None = None) -> None:
        self.log_path = log_path
        with open(log_path, "ab") as log:
            self._child = _spawner.submit(lambda: subprocess.Popen(
                ["setpriv", "--pdeathsig", "KILL", *argv], stdin=subprocess.DEVNULL, stdout=log,
                stderr=log, cwd=log_path.parent, env=child_environment(env),
                start_new_session=True)).result()
        self.pid = self._child.pid

    def __enter__(self: _P) -> _P:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def running(self) -> bool:
        return self._child.poll() is None

    def check_running(self) -> None:
        if not self.running():
            raise AssertionError(f"exited with {self._child.returncode}\n{self.tail()}")

    def cpu_seconds(self) -> float:
        """Of all its threads, past and present."""
        return time.clock_gettime(~self.pid << 3 | 2)  # The id from clock_getcpuclockid(3).

    def peak_memory_mib(self) -> float:
        """The largest resident set so far."""
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) / 1024

    def output(self) -> str:
        return self.log_path.read_text(errors="replace")

    def tail(self, lines: int = 40) -> str:
        return "\n".join([f"--- {self.log_path.name}", *self.output().splitlines()[-lines:]])

    def signal(self, number: int) -> None:
        self._child.send_signal(number)

    def wait(self, timeout: float = 30) -> int:
        """The exit status; negative if a signal ended it."""
        return self._child.wait(timeout)

    def stop(self, timeout: float = 30) -> int:
        """Sends SIGTERM and returns the exit status."""
        self.signal(signal.SIGTERM)
        return self.wait(timeout)

    def kill(self) -> None:
        self._child.kill()
        self._child.wait()


def reserve_port() -> int:
    """A free loopback port that stays ours until we exit, even while nothing listens on it.

    It lies below the range of outgoing connections, and an abstract socket of its name keeps the
    tests that run beside us from choosing it too.
    """
    while True:
        port = random.SystemRandom().randrange(20000, 32000)
        claim = socket.socket(socket.AF_UNIX)
        try:
            claim.bind(f"\0{_SCRATCH_PREFIX}-port-{port}")
            socket.create_server(("127.0.0.1", port)).close()
        except OSError:
            claim.close()
        else:
            _port_claims.append(claim)
            return port


def _scratch_parent() -> Path:
    """In memory if there is room, which makes etcd's fsync free."""
    memory = Path("/dev/shm")
    roomy = os.access(memory, os.W_OK) and shutil.disk_usage(memory).total > 2**31
    return memory if roomy else Path(tempfile.gettempdir())


def scratch_folders(owner_pid: int | str = "*") -> list[Path]:
    return list(_scratch_parent().glob(f"{_SCRATCH_PREFIX}.{owner_pid}.*"))


def make_scratch_folder() -> Path:
    """A private folder. Also removes those whose owners were killed before they could."""
    for folder in scratch_folders():
        if not Path("/proc", folder.name.split(".")[1]).exists():
            shutil.rmtree(folder, ignore_errors=True)
    return Path(tempfile.mkdtemp(prefix=f"{_SCRATCH_PREFIX}.{os.getpid()}.", dir=_scratch_parent()))
