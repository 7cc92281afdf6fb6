"""`fluid.profiler`, which is `paddle.profiler` under its old names."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from ..profiler import Profiler, ProfilerTarget, SortedKeys, SummaryView

__all__ = ["profiler", "reset_profiler", "start_profiler", "stop_profiler"]

_ORDERS = {
    **dict.fromkeys((None, "default", "total"), SortedKeys.CPUTotal),
    "calls": SortedKeys.Calls,
    "ave": SortedKeys.CPUAvg,
    "max": SortedKeys.CPUMax,
    "min": SortedKeys.CPUMin,
}

_running: list[tuple[Profiler, bool]] = []  # at most one, and whether it shows inner ops


def start_profiler(state: str, tracer_option: str = "Default") -> None:
    """Starts recording. With 'OpDetail' or 'AllOpDetail', each op shows those that it applies."""
    if state not in ("CPU", "GPU", "All"):
        raise ValueError(f"the profiler's state is 'CPU', 'GPU' or 'All', not {state!r}")
    if not _running:
        targets = [ProfilerTarget.CPU] if state == "CPU" else None
        started = Profiler(targets=targets, on_trace_ready=lambda _: None)
        started.start()
        _running.append((started, tracer_option != "Default"))


def reset_profiler() -> None:
    """Forgets what has been recorded so far."""
    for running, _ in _running:
        running.stop()
        running.start()


def stop_profiler(sorted_key: str | None = None, profile_path: str = "/tmp/profile") -> None:
    """Prints the table of ops, and writes a trace for Chrome where fluid wrote its own format."""
    if sorted_key not in _ORDERS:
        raise ValueError(f"the profiler cannot sort by {sorted_key!r}")
    if _running:
        stopped, has_detail = _running.pop()
        stopped.stop()
        stopped.summary(_ORDERS[sorted_key], has_detail, views=SummaryView.OperatorView)
        stopped.export(profile_path)


@contextlib.contextmanager
def profiler(
    state: str,
    sorted_key: str | None = None,
    profile_path: str = "/tmp/profile",
    tracer_option: str = "Default",
) -> Iterator[None]:
    """Records the block."""
    start_profiler(state, tracer_option)
    try:
        yield
    finally:
        stop_profiler(sorted_key, profile_path)
