"""The base class of the end-to-end tests."""

import atexit
import signal
import subprocess
import sys
import unittest
from pathlib import Path
from typing import Any, ClassVar, Sequence

from .api import Json, Reply
from .clock import SteppedClock
from .cluster import Cluster
from .control_plane import ControlPlane, Options
from .deploying import grant
from .objects import Timestamps, collection_of
from .paths import ADMISSION, LEASE
from .proxy import FaultProxy
from .warden import Operator, run_warden

_planes: list[ControlPlane] = []


def _shared_plane(options: Options) -> ControlPlane:
    if _planes and _planes[0].options != options:
        _planes.pop().close()
    if not _planes:
        _planes.append(ControlPlane(options))
        atexit.register(_planes[0].close)
    return _planes[0]


class ClusterTest(unittest.TestCase):
    """The classes of one file share a control plane, as long as their `options` are equal.
    They run in order of name.

    After each test its operators are killed and the cluster is cleared (see Cluster.clear).
    If it failed, their logs are shown.
    """

    options: ClassVar[Options] = Options()
    rights: ClassVar[Sequence[str]] = ()  # The components whose rights the operator is granted.
    plane: ClassVar[ControlPlane]
    cluster: ClassVar[Cluster]
    maxDiff = None

    @classmethod
    def setUpClass(cls) -> None:
        cls.plane = _shared_plane(cls.options)
        cls.cluster = cls.plane.cluster
        grant(cls.plane, *cls.rights)

    def allow_old_faults(self) -> None:
        """No wait starts before its Node was created, and the API server sets that time. So this
        moves the test's timestamps and its operators' clocks three hours on."""
        Timestamps.seconds_ahead = 3 * 3600
        self.addCleanup(setattr, Timestamps, "seconds_ahead", 0)

    def start_operator(self, *flags: str, **settings: Any) -> Operator:
        """Takes the keywords of Operator, and does not wait for it to be ready."""
        if Timestamps.seconds_ahead:
            clock = SteppedClock(self.plane)
            clock.advance(Timestamps.seconds_ahead)
            settings["command"] = clock.command()
        operator = Operator(self.plane, flags, **settings)
        self._operators.append(operator)
        self.addCleanup(self._end_operator, operator)
        return operator

    def start_elected(self, *flags: str, **settings: Any) -> Operator:
        """Without an election, an operator spends no budget and drops no finalizer for 12 s."""
        return self.start_operator("--leader-elect", *flags, **settings)

    def start_successor(self, *flags: str, **settings: Any) -> Operator:
        """An elected operator that need not wait for the Lease of a killed one to expire."""
        self.cluster.request("DELETE", LEASE)
        return self.start_elected(*flags, **settings)

    def start_proxy(self, **settings: Any) -> FaultProxy:
        """For `start_operator(via=proxy.url)`."""
        proxy = FaultProxy(self.plane, **settings)
        self.addCleanup(proxy.close)
        return proxy

    def run_command(self, *arguments: str | Path, status: int = 0,
                    stdin: str = "") -> subprocess.CompletedProcess[str]:
        """Runs a command of the binary as the admin, and checks its exit status."""
        done = run_warden(*arguments, f"--kubeconfig={self.plane.kubeconfig}", stdin=stdin)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def warden(self, *arguments: str | Path, **settings: Any) -> str:
        """The standard output of `run_command`."""
        return self.run_command(*arguments, **settings).stdout

    def try_create(self, item: Json) -> Reply:
        """Goes through admission, and stores nothing."""
        return self.cluster.request("POST", f"{collection_of(item)}?dryRun=All", item)

    def add_admission_policy(self, name: str, rule: Json, validation: Json) -> None:
        """Denies requests to the core API that fail `validation`, from soon until the test ends."""
        rules = [{"apiGroups": [""], "apiVersions": ["v1"], **rule}]
        for plural, spec in {
            "validatingadmissionpolicies": {"matchConstraints": {"resourceRules": rules},
                                            "validations": [validation]},
            "validatingadmissionpolicybindings": {"policyName": name, "validationActions": ["Deny"]}
        }.items():
            self.cluster.post(f"{ADMISSION}/{plural}", {"metadata": {"name": name}, "spec": spec})
            self.addCleanup(self.cluster.delete, f"{ADMISSION}/{plural}/{name}")

    def assert_replays(self, recording: Path | str, *phrases: str) -> None:
        done = run_warden("replay", recording)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        for phrase in phrases:
            self.assertIn(phrase, done.stdout)

    def run(self, result: unittest.TestResult | None = None) -> unittest.TestResult | None:
        result = result or self.defaultTestResult()
        self._operators: list[Operator] = []
        self.addCleanup(self._clear_cluster)
        problems_before = len(result.failures) + len(result.errors)
        super().run(result)
        if len(result.failures) + len(result.errors) > problems_before:
            for operator in self._operators:
                print(operator.tail(), file=sys.stderr)
        return result

    def _end_operator(self, operator: Operator) -> None:
        operator.kill()
        crashes = (signal.SIGSEGV, signal.SIGABRT, signal.SIGBUS, signal.SIGILL, signal.SIGFPE)
        self.assertNotIn(-operator.wait(), crashes, "the operator crashed")

    def _clear_cluster(self) -> None:
        if not self.plane.apiserver.running():
            self.plane.start_apiserver()
        self.cluster.clear()


def main() -> None:
    """Runs the tests of the file that was started. SIGTERM cleans up as Ctrl-C does."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    unittest.main(verbosity=2)
