"""The profiler: it follows a schedule, and keeps the latest recording."""

from __future__ import annotations

import enum
import os
import socket
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any

from .. import _C
from .events import Event, RecordEvent, TracerEventType, start_recording, stop_recording
from .schedule import ProfilerState, Scheduler, as_scheduler
from .tables import VIEWS, SortedKeys, SummaryView, Tables
from .trace import write_trace


class ProfilerTarget(enum.Enum):
    """With any but CPU, each op waits for its device, so that its time is the device's too."""

    CPU = 0
    GPU = 1
    XPU = 2
    CUSTOM_DEVICE = 3


_RECORDING = (ProfilerState.RECORD, ProfilerState.RECORD_AND_RETURN)


def export_chrome_tracing(
    dir_name: str, worker_name: str | None = None
) -> Callable[[Profiler], None]:
    """An `on_trace_ready` that writes each recording to a file of its own in that folder."""

    def export(profiler: Profiler) -> None:
        worker = worker_name or f"host_{socket.gethostname()}pid_{os.getpid()}"
        name = f"{worker}_time_{datetime.now():%Y_%m_%d_%H_%M_%S_%f}.paddle_trace.json"
        os.makedirs(dir_name, exist_ok=True)
        profiler.export(os.path.join(dir_name, name))

    return export


class Profiler:
    """Times each op, gradient and model operator of all threads, during the scheduled steps.

    `on_trace_ready` is called as each recording ends, and by default writes a trace to
    `./profiler_log`. With `timer_only` nothing is recorded, and only `step_info` serves.
    """

    def __init__(
        self,
        *,
        targets: Iterable[ProfilerTarget] | None = None,
        scheduler: Scheduler | tuple[int, int] | None = None,
        on_trace_ready: Callable[[Profiler], Any] | None = None,
        record_shapes: bool = False,
        profile_memory: bool = False,
        timer_only: bool = False,
        emit_nvtx: bool = False,
        custom_device_types: Iterable[str] | None = (),
        with_flops: bool = False,
    ) -> None:
        if emit_nvtx:
            raise NotImplementedError("Profiler: umiak emits no NVTX ranges")
        self.targets = set(map(ProfilerTarget, targets or ProfilerTarget))
        self.scheduler = as_scheduler(scheduler)
        self.on_trace_ready = on_trace_ready or export_chrome_tracing("./profiler_log")
        self.record_shapes, self.profile_memory = record_shapes, profile_memory
        self.timer_only, self.with_flops = timer_only, with_flops
        self.step_num, self.current_state = 0, ProfilerState.CLOSED
        self._waits = self.targets != {ProfilerTarget.CPU} or bool(custom_device_types)
        self._events: list[Event] = []
        self._seconds = 0.0  # that they span
        self._recording_since: float | None = None
        self._step_mark: RecordEvent | None = None
        self._step_since = _C.seconds()
        self._steps: list[tuple[float, int | None]] = []  # since the last `step_info`

    def __enter__(self) -> Profiler:
        self.start()
        return self

    def __exit__(self, *failure: Any) -> None:
        self.stop()

    def start(self) -> None:
        """Begins the first step."""
        self._begin_step()

    def step(self, num_samples: int | None = None) -> None:
        """Ends a step, which took in that many samples, and begins the next."""
        self._steps.append((_C.seconds() - self._step_since, num_samples))
        self.step_num += 1
        goes_on = self.scheduler(self.step_num) in _RECORDING
        self._end_step(goes_on and self.current_state is not ProfilerState.RECORD_AND_RETURN)
        self._begin_step()

    def stop(self) -> None:
        """Ends the step, and any recording."""
        self._end_step(keeps_recording=False)
        self.current_state = ProfilerState.CLOSED

    def _begin_step(self) -> None:
        self.current_state = self.scheduler(self.step_num)
        if self.current_state in _RECORDING and not self.timer_only:
            if self._recording_since is None:
                start_recording(self.record_shapes or self.with_flops, self._waits)
                self._recording_since = _C.seconds()
            self._step_mark = RecordEvent(
                f"ProfileStep#{self.step_num}", TracerEventType.ProfileStep
            )
            self._step_mark.begin()
        self._step_since = _C.seconds()

    def _end_step(self, keeps_recording: bool) -> None:
        if self._step_mark:
            self._step_mark.end()
        if self._recording_since is not None and not keeps_recording:
            self._seconds, self._recording_since = _C.seconds() - self._recording_since, None
            self._events = stop_recording()
            self.on_trace_ready(self)

    def step_info(self, unit: str | None = None) -> str:
        """The mean time and the rate of the steps since the last call. `unit` names the samples."""
        steps, self._steps = self._steps, []
        seconds = sum(step_seconds for step_seconds, _ in steps)
        if not seconds:
            return ""
        samples = sum(count or 0 for _, count in steps)
        count, unit = (samples, unit or "samples") if samples else (len(steps), "steps")
        return f" batch_cost: {seconds / len(steps):.5f} s ips: {count / seconds:.3f} {unit}/s"

    def _recorded(self) -> list[Event]:
        if not self._seconds:
            raise RuntimeError("Profiler: no recording has ended yet")
        return self._events

    def export(self, path: str = "", format: str = "json") -> None:
        """Writes the latest recording as a trace for Chrome or Perfetto."""
        if format != "json":
            raise NotImplementedError(f"umiak writes a trace as 'json', not {format!r}")
        write_trace(self._recorded(), path, self.profile_memory)

    def summary(
        self,
        sorted_by: SortedKeys = SortedKeys.CPUTotal,
        op_detail: bool = True,
        thread_sep: bool = False,
        time_unit: str = "ms",
        views: SummaryView | Iterable[SummaryView] | None = None,
    ) -> None:
        """Prints tables of the latest recording. With `op_detail`, ops show those they apply."""
        tables = Tables(sorted_by, time_unit, op_detail, self.record_shapes, self.with_flops)
        if views is None:
            views = [v for v in VIEWS if v is not SummaryView.MemoryView or self.profile_memory]
        views = [views] if isinstance(views, SummaryView) else list(views)
        parts: dict[str, list[Event]] = {}
        for event in self._events:
            parts.setdefault(f"Thread {event.thread}: " * thread_sep, []).append(event)
        for heading, events in parts.items():
            for view in views:
                if table := tables.view(view, events, self._seconds):
                    print(f"{heading}{table}\n")
