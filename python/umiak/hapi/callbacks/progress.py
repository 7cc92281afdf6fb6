"""Showing how a pass over the data is going."""

from __future__ import annotations

import numbers
import sys
import time
from collections.abc import Sequence
from typing import Any

from tqdm import tqdm

from .base import Callback, Logs


def _shown(value: Any) -> str:
    if isinstance(value, (list, tuple)):
        return " ".join(map(_shown, value))
    if isinstance(value, numbers.Real):
        return format(float(value), ".4e" if 0 < abs(float(value)) < 1e-3 else ".4f")
    return str(value)


class _Progress:
    """One pass: a bar at `verbose` 1, a line every so often at 2, and with timings at 3."""

    def __init__(self, steps: int | None, names: Sequence[str], verbose: int, every: int) -> None:
        self._steps, self._names, self._verbose, self._every = steps, names, verbose, every
        self._bar = tqdm(total=steps, unit="step", file=sys.stdout) if verbose == 1 else None
        self._step = self._reported = self._samples = 0
        self._reading = 0.0
        self._start = self._idle_since = time.perf_counter()

    def batch_begins(self) -> None:
        self._reading += time.perf_counter() - self._idle_since

    def batch_ends(self, logs: Logs) -> None:
        self._step += 1
        self._samples += (logs or {}).get("batch_size", 1)
        if self._step % self._every == 0:
            self._report(logs or {})
        if self._bar is not None:
            self._bar.update()
        self._idle_since = time.perf_counter()

    def close(self, logs: Logs) -> None:
        if self._reported < self._step:
            self._report(logs or {})
        if self._bar is not None:
            self._bar.close()

    def _report(self, logs: dict[str, Any]) -> None:
        self._reported = self._step
        fields = [f"{name}: {_shown(logs[name])}" for name in self._names if name in logs]
        if self._bar is not None:
            self._bar.set_postfix_str(" - ".join(fields), refresh=False)
        elif self._verbose:
            elapsed = time.perf_counter() - self._start
            if self._verbose > 2:
                fields.append(f"reading: {self._reading / elapsed:.0%} of the time")
                fields.append(f"{self._samples / elapsed:.1f} samples/s")
            position = f"step {self._step}" + (f"/{self._steps}" if self._steps else "")
            pace = f"{1000 * elapsed / self._step:.0f}ms/step"
            print(position, *fields, pace, sep=" - ", flush=True)


class ProgBarLogger(Callback):
    """Shows the latest loss and the metrics so far, every `log_freq` steps.

    `verbose` is 0 for nothing, 1 for a bar, 2 for lines, and 3 for lines with timings.
    """

    def __init__(self, log_freq: int = 1, verbose: int = 2) -> None:
        super().__init__()
        if log_freq < 1:
            raise ValueError(f"log_freq must be at least 1, not {log_freq}")
        self.log_freq = log_freq
        self.verbose = verbose

    def _begin(self, title: str, plan: Logs) -> None:
        if self.verbose:
            print(title, flush=True)
        steps, names = (plan or {}).get("steps"), (plan or {}).get("metrics", ())
        self._progress = _Progress(steps, names, self.verbose, self.log_freq)

    def on_epoch_begin(self, epoch: int, logs: Logs = None) -> None:
        self._begin(f"Epoch {epoch + 1}/{self.params['epochs']}", self.params)

    def on_eval_begin(self, logs: Logs = None) -> None:
        self._begin("Evaluating", logs)

    def on_predict_begin(self, logs: Logs = None) -> None:
        self._begin("Predicting", logs)

    def on_train_batch_begin(self, step: int, logs: Logs = None) -> None:
        self._progress.batch_begins()

    def on_train_batch_end(self, step: int, logs: Logs = None) -> None:
        self._progress.batch_ends(logs)

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        self._progress.close(logs)

    def on_eval_end(self, logs: Logs = None) -> None:
        self._progress.close(logs)

    on_eval_batch_begin = on_predict_batch_begin = on_train_batch_begin
    on_eval_batch_end = on_predict_batch_end = on_train_batch_end
    on_predict_end = on_eval_end
