"""The work that each controller is given: MemoryPressure goes in, and a taint must come out."""

import random
import statistics
import threading
import time
from pathlib import Path
from typing import Callable, NamedTuple, Sequence

from large_nodes import in_parallel
from harness import NODES, STRATEGIC_PATCH, ControlPlane, Json, Process, eventually, timestamp

TRIGGER = "MemoryPressure"
PROBES, STORM_NODES, HEARTBEATS, IDLE_SECONDS = 100, 500, 3000, 30
KUBELET_REPORT_SECONDS = 300


class Figures(NamedTuple):
    peak_memory_mib: float
    binary_mib: float
    idle_percent: float
    steady_percent: float
    heartbeat_cpu_us: float
    start_cpu_s: float
    storm_cpu_s: float
    first_taint_s: float
    reaction_p50_ms: float
    reaction_p95_ms: float
    storm_s: float


class TaintLog:
    """Since when each node has carried one taint, as a watch shows it."""

    def __init__(self, key: str) -> None:
        self._key = key
        self._since: dict[str, float] = {}
        self._news = threading.Condition()

    def observe(self, node: Json) -> None:
        name = node["metadata"]["name"]
        with self._news:
            if self._key in [taint["key"] for taint in node["spec"].get("taints", [])]:
                self._since.setdefault(name, time.monotonic())
            elif name in self._since:
                del self._since[name]
            self._news.notify()

    def await_exactly(self, names: Sequence[str]) -> float:
        """Waits until these nodes alone are tainted, and returns when the last one was."""
        wanted = set(names)
        with self._news:
            if not self._news.wait_for(lambda: self._since.keys() == wanted, timeout=300):
                raise TimeoutError(f"{len(self._since)} nodes have {self._key}, not {len(wanted)}")
            return max(self._since.values(), default=0)


class Trial:
    """Leaves the nodes healthy and untainted, as it found them."""

    controller: Process

    def __init__(self, plane: ControlPlane, names: Sequence[str], key: str) -> None:
        self._plane = plane
        self._names = names
        self._taints = TaintLog(key)
        self._random = random.Random(1)

    def run(self, launch: Callable[[], Process]) -> Figures:
        with self._plane.cluster.watch(NODES, self._taints.observe):
            first_taint_s, start_cpu_s = self._start(launch)
            reactions_ms = [self._react(name) * 1000
                            for name in self._random.sample(self._names, PROBES)]
            storm_s, storm_cpu_s = self._storm(self._random.sample(self._names, STORM_NODES))
        heartbeat_cpu_s = self._cpu_for(lambda: in_parallel(self._beat, self._names[:HEARTBEATS]))
        self._await_quiet()
        idle_cpu_s = self._cpu_for(lambda: time.sleep(IDLE_SECONDS))
        steady_cpu_s = self._cpu_for(self._beat_as_kubelets_do)
        figures = Figures(
            self.controller.peak_memory_mib(),
            Path(f"/proc/{self.controller.pid}/exe").stat().st_size / 2**20,
            idle_cpu_s / IDLE_SECONDS * 100, steady_cpu_s / IDLE_SECONDS * 100,
            heartbeat_cpu_s / HEARTBEATS * 1e6, start_cpu_s, storm_cpu_s, first_taint_s,
            statistics.median(reactions_ms),
            statistics.quantiles(reactions_ms, n=20)[-1], storm_s)
        self.controller.stop()
        return figures

    def _start(self, launch: Callable[[], Process]) -> tuple[float, float]:
        """The sick node is the last that a list shows."""
        self._make_sick(self._names[-1])
        began = time.monotonic()
        self.controller = launch()
        seconds = self._taints.await_exactly(self._names[-1:]) - began
        self._await_quiet()
        cpu_seconds = self.controller.cpu_seconds()
        self._recover(self._names[-1:])
        return seconds, cpu_seconds

    def _react(self, name: str) -> float:
        time.sleep(0.1)
        began = time.monotonic()
        self._make_sick(name)
        seconds = self._taints.await_exactly([name]) - began
        self._recover([name])
        return seconds

    def _storm(self, names: Sequence[str]) -> tuple[float, float]:
        """The CPU time includes whatever follows the last taint, such as Events."""
        self._await_quiet()
        began, cpu_before = time.monotonic(), self.controller.cpu_seconds()
        in_parallel(self._make_sick, names)
        seconds = self._taints.await_exactly(names) - began
        self._await_quiet()
        cpu_seconds = self.controller.cpu_seconds() - cpu_before
        self._recover(names)
        self._await_quiet()
        return seconds, cpu_seconds

    def _make_sick(self, name: str) -> None:
        self._plane.cluster.set_condition(name, TRIGGER, "True", ago=60)

    def _recover(self, names: Sequence[str]) -> None:
        in_parallel(lambda name: self._plane.cluster.set_condition(name, TRIGGER, "False", ago=60),
                    names)
        self._taints.await_exactly([])

    def _beat(self, name: str) -> None:
        ready = {"type": "Ready", "lastHeartbeatTime": timestamp()}
        self._plane.cluster.patch(f"{NODES}/{name}/status", {"status": {"conditions": [ready]}},
                                  STRATEGIC_PATCH)

    def _beat_as_kubelets_do(self) -> None:
        """So far apart that each wakes the controller by itself."""
        began, interval = time.monotonic(), KUBELET_REPORT_SECONDS / len(self._names)
        for number, name in enumerate(self._names[:round(IDLE_SECONDS / interval)], start=1):
            self._beat(name)
            time.sleep(max(0, began + number * interval - time.monotonic()))

    def _cpu_for(self, work: Callable[[], None]) -> float:
        before = self.controller.cpu_seconds()
        work()
        return self.controller.cpu_seconds() - before

    def _await_quiet(self) -> None:
        def is_quiet() -> bool:
            server_before = self._plane.apiserver.cpu_seconds()
            own = self._cpu_for(lambda: time.sleep(1))
            return own < 0.05 and self._plane.apiserver.cpu_seconds() - server_before < 0.15
        eventually(is_quiet, timeout=180, what="the controller and the API server are quiet")
