"""Events as tables of text."""

from __future__ import annotations

import enum
import statistics
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from .events import Event, TracerEventType


class SortedKeys(enum.Enum):
    """The column that orders a table. An op has one time, which includes its device's."""

    CPUTotal = 0
    CPUAvg = 1
    CPUMax = 2
    CPUMin = 3
    GPUTotal = 4
    GPUAvg = 5
    GPUMax = 6
    GPUMin = 7
    Calls = 8


class SummaryView(enum.Enum):
    """Paddle's tables. umiak has OverView, OperatorView, MemoryView and UDFView."""

    DeviceView = 0
    OverView = 1
    ModelView = 2
    DistributedView = 3
    KernelView = 4
    OperatorView = 5
    MemoryView = 6
    MemoryManipulationView = 7
    UDFView = 8


VIEWS = (
    SummaryView.OverView,
    SummaryView.OperatorView,
    SummaryView.MemoryView,
    SummaryView.UDFView,
)
_UNITS = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}
_MEASURES: dict[str, Callable[[Sequence[float]], float]] = {
    "Total": sum,
    "Avg": statistics.fmean,
    "Max": max,
    "Min": min,
}


def _grouped(events: Iterable[Event], key: Callable[[Event], str]) -> dict[str, list[Event]]:
    groups: dict[str, list[Event]] = {}
    for event in events:
        groups.setdefault(key(event), []).append(event)
    return groups


def _aligned(title: str, rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows)]
    lines = [
        "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
        for name, *cells in rows
    ]
    return "\n".join([title, lines[0], "-" * len(lines[0]), *lines[1:]])


@dataclass
class Tables:
    order: SortedKeys
    unit: str
    inner: bool  # ops show those that they apply
    shapes: bool  # ops are told apart by their inputs' shapes
    flops: bool

    def __post_init__(self) -> None:
        if self.unit not in _UNITS:
            raise ValueError(f"the time unit is one of {', '.join(_UNITS)}, not {self.unit!r}")

    def view(self, view: SummaryView, events: Sequence[Event], seconds: float) -> str:
        """Empty if there is nothing to show. Shares are of `seconds`."""
        ops = [event for event in events if event.type is TracerEventType.Operator]
        if view is SummaryView.OverView:
            return self._times("Overview", events, lambda event: event.type.name, seconds)
        if view is SummaryView.OperatorView:
            return self._times("Operator Summary", ops, self._label, seconds, are_ops=True)
        if view is SummaryView.MemoryView:
            return self._memory(ops)
        if view is SummaryView.UDFView:
            others = (TracerEventType.Operator, TracerEventType.ProfileStep)
            marks = [event for event in events if event.type not in others]
            return self._times("UserDefined Summary", marks, self._label, seconds)
        raise NotImplementedError(f"umiak's profiler has no {view.name}")

    def _label(self, event: Event) -> str:
        return " ".join([event.name, *map(str, event.inputs if self.shapes else ())])

    def _times(
        self,
        title: str,
        events: Sequence[Event],
        key: Callable[[Event], str],
        seconds: float,
        are_ops: bool = False,
    ) -> str:
        head = ["Name", "Calls", *_MEASURES, "Ratio (%)", *["GFLOP/s"] * (are_ops and self.flops)]
        rows = [head, *self._rows(events, key, seconds, are_ops)]
        return _aligned(f"{title} (time unit: {self.unit})", rows) if events else ""

    def _rows(
        self, events: Iterable[Event], key: Callable[[Event], str], whole: float, are_ops: bool
    ) -> Iterator[list[str]]:
        measure = len if self.order is SortedKeys.Calls else _MEASURES[self.order.name[3:]]
        groups = _grouped(events, key)
        times = {name: [event.seconds for event in group] for name, group in groups.items()}
        for name in sorted(groups, key=lambda name: -measure(times[name])):
            total = sum(times[name])
            row = [name, str(len(times[name]))]
            row += [f"{each(times[name]) * _UNITS[self.unit]:.3f}" for each in _MEASURES.values()]
            row.append(f"{100 * total / whole:.1f}")
            if are_ops and self.flops:
                flops = sum(event.flops for event in groups[name])
                row.append(f"{flops / total / 1e9:.1f}" if flops and total else "")
            yield row
            if are_ops and self.inner:
                inner = (each for event in groups[name] for each in event.inner)
                for label, *cells in self._rows(inner, key, whole, are_ops):
                    yield [f"  {label}", *cells]

    def _memory(self, ops: Sequence[Event]) -> str:
        groups = _grouped((event for event in ops if event.bytes), self._label)
        sizes = {name: [event.bytes for event in group] for name, group in groups.items()}
        rows = [
            [name, *(f"{each(sizes[name]):,}" for each in (len, sum, max))]
            for name in sorted(sizes, key=lambda name: -sum(sizes[name]))
        ]
        title = "Memory Summary (bytes allocated for results)"
        return _aligned(title, [["Name", "Calls", "Total", "Max"], *rows]) if rows else ""
