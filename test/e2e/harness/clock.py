"""A clock for the operator that the test steps, through libfaketime."""

import sysconfig
from pathlib import Path

from .control_plane import ControlPlane
from .programs import node_warden


class SteppedClock:
    def __init__(self, plane: ControlPlane) -> None:
        self.seconds_ahead = 0
        self._plane = plane
        self._file = plane.new_path("offset")
        self.advance(0)

    def advance(self, seconds: int) -> None:
        self.seconds_ahead += seconds
        self._plane.write_file("offset", f"+{self.seconds_ahead}").replace(self._file)

    def command(self, monotonic: bool = False) -> list[str | Path]:
        """For `start_operator`. Nothing can be preloaded into the static binary, so this runs its
        dynamic twin. Only the wall clock moves, unless `monotonic` is set."""
        library = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH"),
                       "faketime/libfaketimeMT.so.1")
        if not library.exists():  # The loader would only warn.
            raise FileNotFoundError(f"{library} is missing; run make test")
        return ["env", f"LD_PRELOAD={library}", f"FAKETIME_TIMESTAMP_FILE={self._file}",
                "FAKETIME_NO_CACHE=1", f"FAKETIME_DONT_FAKE_MONOTONIC={int(not monotonic)}",
                Path(node_warden()).parent / "test/node-warden-dynamic"]
