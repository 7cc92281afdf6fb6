"""Stretches of time, from the C library and from the user's own marks."""

from __future__ import annotations

import contextlib
import enum
import math
import os
import threading
from dataclasses import dataclass, field
from typing import Any

from .. import _C


class TracerEventType(enum.Enum):
    """What an event stands for."""

    Operator = 0
    Dataloader = 1
    ProfileStep = 2
    CudaRuntime = 3
    Kernel = 4
    Memcpy = 5
    Memset = 6
    UserDefined = 7
    OperatorInner = 8
    Forward = 9
    Backward = 10
    Optimization = 11
    Communication = 12
    PythonOp = 13
    PythonUserDefined = 14
    DygraphKernelLaunch = 15
    StaticKernelLaunch = 16


_PRODUCTS = ("matmul", "linear", "conv", "conv_transpose", "conv_weight")
_GRADIENT = 1  # a kind of timing, in src/core/timing.h


@dataclass
class Event:
    name: str
    type: TracerEventType
    thread: int
    start: float
    end: float
    bytes: int = 0  # of the results that it allocated
    inputs: list[list[int]] = field(default_factory=list)
    outputs: list[list[int]] = field(default_factory=list)
    inner: list[Event] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        return self.end - self.start

    @property
    def flops(self) -> int:
        """Of the products and convolutions that it is or holds."""
        if self.name not in _PRODUCTS or not self.outputs or 0 in self.outputs[0]:
            return sum(event.flops for event in self.inner)
        x, y, out = self.inputs[0], self.inputs[1], self.outputs[0]
        if not self.name.startswith("conv"):
            # A batch axis may be broadcast, so the depth is told from the matrices alone.
            matrices = math.prod(x[-2:]) * math.prod(y[-2:])
            kept = out[len(out) - (len(x) > 1) - (len(y) > 1) :]
            return 2 * math.prod(out) * math.isqrt(matrices // math.prod(kept))
        roles = {"conv": (out, y), "conv_transpose": (x, y), "conv_weight": (y, out)}
        pixels, weight = roles[self.name]
        return 2 * math.prod(pixels) * math.prod(weight[1:])


# The marks of the recording that is under way, if one is.
_marks: list[Event] | None = None


def start_recording(shapes: bool, waits: bool) -> None:
    global _marks
    _C.start_timing(shapes, waits)
    _marks = []


def stop_recording() -> list[Event]:
    """The marks, and the outermost ops with the others inside them, by their starts."""
    global _marks
    marks, _marks = _marks or [], None
    open_ops: dict[int, list[Event]] = {}
    for name, kind, thread, *details in _C.stop_timing():  # each comes after what it holds
        name += "_grad" * (kind == _GRADIENT)
        event = Event(name, TracerEventType.Operator, thread, *details)  # type: ignore[arg-type]
        before = open_ops.setdefault(thread, [])
        while before and before[-1].start >= event.start:
            event.inner.append(before.pop())
        event.inner.reverse()
        before.append(event)
    ops = [event for events in open_ops.values() for event in events]
    return sorted([*marks, *ops], key=lambda event: event.start)


def _forget_marks() -> None:
    global _marks
    _marks = None


os.register_at_fork(after_in_child=_forget_marks)


class RecordEvent(contextlib.ContextDecorator):
    """Marks a block or a function, or what lies between `begin` and `end`, in a recording."""

    def __init__(
        self, name: str, event_type: TracerEventType = TracerEventType.PythonUserDefined
    ) -> None:
        self.name, self.event_type = name, event_type
        self._start: float | None = None

    def begin(self) -> None:
        """Starts the event."""
        self._start = None if _marks is None else _C.seconds()

    def end(self) -> None:
        """Ends the event."""
        if self._start is not None and _marks is not None:
            thread = threading.get_ident()
            _marks.append(Event(self.name, self.event_type, thread, self._start, _C.seconds()))
        self._start = None

    def __enter__(self) -> RecordEvent:
        self.begin()
        return self

    def __exit__(self, *failure: Any) -> None:
        self.end()

    def _recreate_cm(self) -> RecordEvent:
        """A decorated function may recurse, or run in several threads."""
        return RecordEvent(self.name, self.event_type)
