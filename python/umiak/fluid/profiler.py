"""`fluid.profiler`. Scripts import it and seldom turn it on, so this one times only the whole."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Iterator

__all__ = ["profiler", "reset_profiler", "start_profiler", "stop_profiler"]

_started: list[float] = []


def start_profiler(state: str, tracer_option: str = "Default") -> None:
    """Starts the clock."""
    if state not in ("CPU", "GPU", "All"):
        raise ValueError(f"the profiler's state is 'CPU', 'GPU' or 'All', not {state!r}")
    _started.append(time.perf_counter())


def reset_profiler() -> None:
    """Restarts the clock, if it is running."""
    _started[:] = [time.perf_counter()] if _started else []


def stop_profiler(sorted_key: str | None = None, profile_path: str = "/tmp/profile") -> None:
    """Prints the time since the start, and that there is no table of ops to sort or to write."""
    if _started:
        seconds = time.perf_counter() - _started[0]
        print(f"Profiled {seconds:.3f} s. umiak times no single ops, and writes no {profile_path}")
    _started.clear()


@contextlib.contextmanager
def profiler(
    state: str,
    sorted_key: str | None = None,
    profile_path: str = "/tmp/profile",
    tracer_option: str = "Default",
) -> Iterator[None]:
    """Times the block."""
    start_profiler(state, tracer_option)
    try:
        yield
    finally:
        stop_profiler(sorted_key, profile_path)
