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
from functools import lru_cache
from importlib import import_module
from typing import Any

import numpy as np

from inference_rows import INFERENCE_ROWS
from rows import ROWS
from workloads import Call

WARM_UP_SECONDS = 0.03
TURN_SECONDS = 0.05  # many short turns, so that each framework meets the machine at its best
SAMPLE_SECONDS = 0.001  # faster calls are timed in batches, so that the clock does not show
MIN_SAMPLES = 3
COUNTED_TURN_CALLS = 1 + MIN_SAMPLES  # where inputs run out, every framework gets the same ones

ROWS_BY_NAME = {row.name: row for row in (*ROWS, *INFERENCE_ROWS)}


def seconds_per_call(call: Call, calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        call()
    return (time.perf_counter() - start) / calls


def sample(call: Call, calls: int, seconds: float, at_least: int) -> list[float]:
    samples: list[float] = []
    deadline = time.perf_counter() + seconds
    while len(samples) < at_least or time.perf_counter() < deadline:
        samples.append(seconds_per_call(call, calls))
    return samples


@lru_cache(maxsize=1)
def inputs(row: str) -> dict[str, Any]:
    return ROWS_BY_NAME[row].inputs(np.random.RandomState(0))


class Service:
    """The requests that a worker answers."""

    def __init__(self, framework: str, threads: int) -> None:
        self.framework = import_module(f"workloads.for_{framework}")
        if framework != "umiak" and "umiak" in sys.modules:
            raise RuntimeError(f"umiak is loaded in the process that should measure {framework}")
        self.framework.set_threads(threads)
        self.kept: dict[tuple[str, str], Call] = {}  # by row and variant, for the latest row

    def describe(self) -> str:
        return str(self.framework.describe())

    def variants(self, row: str) -> list[str]:
        return list(self.framework.WORKLOADS.get(row, ()))

    def save_outputs(self, row: str, variant: str, path: str) -> None:
        call, arrays = self.build(row, variant), []
        for _ in range(ROWS_BY_NAME[row].checked_calls):
            result = call()
            for output in result if isinstance(result, tuple) else (result,):
                is_array = isinstance(output, np.ndarray)
                arrays.append((output if is_array else self.framework.to_numpy(output)).copy())
        np.savez(path, *arrays)

    def median_seconds(self, row: str, variant: str) -> float:
        call = self.build(row, variant)
        if ROWS_BY_NAME[row].calls_per_process:
            _warm_up, *samples = sample(call, 1, seconds=0, at_least=COUNTED_TURN_CALLS)
            return statistics.median(samples)
        estimate = min(sample(call, 1, WARM_UP_SECONDS, 1 if ROWS_BY_NAME[row].built_once else 2))
        samples = sample(call, math.ceil(SAMPLE_SECONDS / estimate), TURN_SECONDS, MIN_SAMPLES)
        return statistics.median(samples) / ROWS_BY_NAME[row].repeats

    def build(self, row: str, variant: str) -> Call:
        """A step starts afresh: a model trained on and on would drift into denormal numbers."""
        self.kept = {key: call for key, call in self.kept.items() if key[0] == row}
        if (row, variant) in self.kept:
            return self.kept[row, variant]
        call: Call = self.framework.WORKLOADS[row][variant](**inputs(row))
        if ROWS_BY_NAME[row].built_once:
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
