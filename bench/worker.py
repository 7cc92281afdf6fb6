"""The process in which one framework runs: `worker.py FRAMEWORK THREADS`.

It answers requests from `remote.py`, one JSON line each, and needs only that framework and NumPy.
Paddle 1.8 has it run on Python 3.7, along with the rows and their inputs.
"""

from __future__ import annotations

import json
import math
import os
import statistics
import sys
import time
from functools import lru_cache, partial
from importlib import import_module
from typing import Any

import numpy as np

from gpu_rows import DEVICE_ROWS
from inference_rows import INFERENCE_ROWS
from rows import ROWS, Row
from workloads import Call, Device

WARM_UP_SECONDS = 0.03
TURN_SECONDS = 0.05  # many short turns, so that each framework meets the machine at its best
SAMPLE_SECONDS = 0.001  # faster calls are timed in batches, so that the clock does not show
EVENT_SAMPLE_SECONDS = 0.005  # so that the first launch's delay does not show
MIN_SAMPLES = 3
COUNTED_TURN_CALLS = 1 + MIN_SAMPLES  # where inputs run out, every framework gets the same ones


class HostEvent:
    """The host's clock, with the methods of a device's event."""

    def record(self) -> None:
        self.seconds = time.perf_counter()

    def synchronize(self) -> None:
        """The CPU's work has ended when it returns."""

    def elapsed_time(self, end: HostEvent) -> float:
        return (end.seconds - self.seconds) * 1e3


def seconds_per_call(device: Device, call: Call, calls: int) -> float:
    """The queue is empty at the start, so time that it spends waiting for the host counts too."""
    event = device.event or HostEvent
    start, end = event(), event()
    start.record()
    for _ in range(calls):
        call()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) / 1e3 / calls


def sample(device: Device, call: Call, calls: int, seconds: float, at_least: int) -> list[float]:
    samples: list[float] = []
    deadline = time.perf_counter() + seconds
    while len(samples) < at_least or time.perf_counter() < deadline:
        samples.append(seconds_per_call(device, call, calls))
    return samples


@lru_cache(maxsize=1)
def inputs(row: Row) -> dict[str, Any]:
    return row.inputs(np.random.RandomState(0))


class Service:
    """The requests that a worker answers."""

    def __init__(self, framework: str, threads: int) -> None:
        self.framework = import_module(f"workloads.for_{framework}")
        if framework != "umiak" and "umiak" in sys.modules:
            raise RuntimeError(f"umiak is loaded in the process that should measure {framework}")
        self.framework.set_threads(threads)
        self.device = Device()
        self.rows = {row.name: row for row in (*ROWS, *INFERENCE_ROWS)}
        self.kept: dict[tuple[str, str], Call] = {}  # by row and variant, for the latest row

    def describe(self) -> str:
        return str(self.framework.describe())

    def use_device(self, kind: str) -> str | None:
        """Turns to the rows for "gpu" or "opencl". Gives the device's model, if there is one."""
        device = self.framework.use_device(kind)
        if device is None:
            return None
        self.device, self.rows = device, {row.name: row for row in DEVICE_ROWS[kind]}
        return self.device.model

    def variants(self, row: str) -> list[str]:
        return list(self.framework.WORKLOADS.get(row, ()))

    def save_outputs(self, row: str, variant: str, path: str) -> None:
        call, arrays = self.build(row, variant), []
        for _ in range(self.rows[row].checked_calls):
            result = call()
            for output in result if isinstance(result, tuple) else (result,):
                is_array = isinstance(output, np.ndarray)
                arrays.append((output if is_array else self.framework.to_numpy(output)).copy())
        np.savez(path, *arrays)

    def median_seconds(self, row: str, variant: str) -> float:
        timed = partial(sample, self.device, self.build(row, variant))
        if self.rows[row].calls_per_process:
            _warm_up, *samples = timed(1, seconds=0, at_least=COUNTED_TURN_CALLS)
            return statistics.median(samples)
        estimate = min(timed(1, WARM_UP_SECONDS, 1 if self.rows[row].built_once else 2))
        least = EVENT_SAMPLE_SECONDS if self.device.event else SAMPLE_SECONDS
        samples = timed(math.ceil(least / estimate), TURN_SECONDS, MIN_SAMPLES)
        return statistics.median(samples) / self.rows[row].repeats

    def build(self, row: str, variant: str) -> Call:
        """A step starts afresh: a model trained on and on would drift into denormal numbers."""
        self.kept = {key: call for key, call in self.kept.items() if key[0] == row}
        if (row, variant) in self.kept:
            return self.kept[row, variant]
        with self.device.placing():
            call: Call = self.framework.WORKLOADS[row][variant](**inputs(self.rows[row]))
        if self.rows[row].built_once:
            self.kept[row, variant] = call
        return call


def main() -> None:
    # Frameworks print, from C too, so the replies get a descriptor of their own.
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    service = Service(sys.argv[1], int(sys.argv[2]))
    for line in sys.stdin:
        request, *arguments = json.loads(line)
        print(json.dumps(getattr(service, request)(*arguments)), file=replies, flush=True)


if __name__ == "__main__":
    main()
