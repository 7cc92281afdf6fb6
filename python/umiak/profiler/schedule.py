"""Which steps a profiler records."""

from __future__ import annotations

import enum
from collections.abc import Callable


class ProfilerState(enum.Enum):
    """What a profiler does during a step. The last one also ends a recording."""

    CLOSED = 0
    READY = 1
    RECORD = 2
    RECORD_AND_RETURN = 3


Scheduler = Callable[[int], ProfilerState]


def make_scheduler(
    *, closed: int, ready: int, record: int, repeat: int = 0, skip_first: int = 0
) -> Scheduler:
    """Skips some steps, and then goes round these three states `repeat` times, or forever if 0."""
    if min(closed, ready, repeat, skip_first) < 0 or record < 1:
        raise ValueError("make_scheduler: no count may be negative, and `record` is at least 1")
    period = closed + ready + record

    def state_of(step: int) -> ProfilerState:
        rounds, place = divmod(step - skip_first, period)
        if rounds < 0 or 0 < repeat <= rounds or place < closed:
            return ProfilerState.CLOSED
        if place < closed + ready:
            return ProfilerState.READY
        return ProfilerState.RECORD if place < period - 1 else ProfilerState.RECORD_AND_RETURN

    return state_of


def as_scheduler(given: Scheduler | tuple[int, int] | None) -> Scheduler:
    """A pair is a range of steps, and None is all of them."""
    if given is None:
        return lambda step: ProfilerState.RECORD
    if callable(given):
        return given
    start, end = given
    if not 0 <= start < end:
        raise ValueError(f"Profiler: the scheduler {given} is not a range of steps")
    ready = min(start, 1)
    return make_scheduler(closed=start - ready, ready=ready, record=end - start, repeat=1)
