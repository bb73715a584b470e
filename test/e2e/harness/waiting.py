"""Assertions about a cluster that changes in its own time."""

import time
from typing import Any, Callable, TypeVar

T = TypeVar("T")

_TRUTHY: Any = object()


def _holds(value: object, expected: object) -> bool:
    return bool(value) if expected is _TRUTHY else value == expected


def _mismatch(value: object, expected: object, what: str) -> str:
    wanted = "something true" if expected is _TRUTHY else repr(expected)
    return f"{what + ': ' if what else ''}wanted {wanted}, saw {value!r}"


def eventually(probe: Callable[[], T], expected: object = _TRUTHY, *, timeout: float = 30,
               what: str = "") -> T:
    """Polls until `probe()` equals `expected` (by default: is true), and returns that value."""
    deadline = time.monotonic() + timeout
    pause = 0.01
    while not _holds(value := probe(), expected):
        if time.monotonic() > deadline:
            raise AssertionError(f"after {timeout:g} s, {_mismatch(value, expected, what)}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.2)
    return value


def stays(probe: Callable[[], object], expected: object = _TRUTHY, *, seconds: float = 1,
          what: str = "") -> None:
    """Fails unless `probe()` equals `expected` (by default: is true) for all of `seconds`."""
    start = time.monotonic()
    while True:
        elapsed = time.monotonic() - start
        if not _holds(value := probe(), expected):
            raise AssertionError(f"at {elapsed:.1f} s, {_mismatch(value, expected, what)}")
        if elapsed >= seconds:
            return
        time.sleep(0.1)
