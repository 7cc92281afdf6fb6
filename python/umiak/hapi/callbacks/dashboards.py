"""Callbacks that send the loss and the metrics to other packages' dashboards."""

from __future__ import annotations

import warnings
from typing import Any

from ...utils.lazy_import import try_import
from .base import Callback, Logs, number_in


class _Dashboard(Callback):
    """Writes "train/<name>" at each step, and "eval/<name>" at each epoch."""

    def __init__(self) -> None:
        super().__init__()
        self.epoch = self.train_step = 0
        self._is_fitting = False

    def _write(self, mode: str, step: int, values: dict[str, float]) -> None:
        raise NotImplementedError

    def _close(self) -> None:
        raise NotImplementedError

    def _record(self, mode: str, step: int, logs: Logs) -> None:
        values = {f"{mode}/{name}": number_in(logs, name) for name in self.params["metrics"]}
        self._write(mode, step, {tag: value for tag, value in values.items() if value is not None})

    def on_train_begin(self, logs: Logs = None) -> None:
        self.train_step, self._is_fitting = 0, True

    def on_epoch_begin(self, epoch: int, logs: Logs = None) -> None:
        self.epoch = epoch

    def on_train_batch_end(self, step: int, logs: Logs = None) -> None:
        self.train_step += 1
        self._record("train", self.train_step, logs)

    def on_eval_end(self, logs: Logs = None) -> None:
        self._record("eval", self.epoch, logs)
        if not self._is_fitting:
            self._close()

    def on_train_end(self, logs: Logs = None) -> None:
        self._is_fitting = False
        self._close()


class VisualDL(_Dashboard):
    """Writes logs for the package `visualdl` into `log_dir`."""

    def __init__(self, log_dir: str) -> None:
        super().__init__()
        self.log_dir = log_dir
        self.writer: Any = None

    def _write(self, mode: str, step: int, values: dict[str, float]) -> None:
        if self.writer is None:
            self.writer = try_import("visualdl").LogWriter(self.log_dir)
        for tag, value in values.items():
            self.writer.add_scalar(tag=tag, step=step, value=value)

    def _close(self) -> None:
        if self.writer is not None:
            self.writer.close()
        self.writer = None


class WandbCallback(_Dashboard):
    """Logs to Weights & Biases. The arguments go to `wandb.init`."""

    def __init__(
        self,
        project: str | None = None,
        entity: str | None = None,
        name: str | None = None,
        dir: str | None = None,
        mode: str | None = None,
        job_type: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__()
        self.wandb = try_import("wandb")
        self.wandb_args = dict(
            project=project,
            entity=entity,
            name=name,
            dir=dir,
            mode=mode,
            job_type=job_type,
            **kwargs,
        )
        if self.wandb.run is not None:
            warnings.warn("a wandb run is in progress, so this callback joins it", stacklevel=2)
        self._run = self._join()

    def _join(self) -> Any:
        return self.wandb.run or self.wandb.init(**self.wandb_args)

    @property
    def run(self) -> Any:
        """The wandb run. A new one starts if the last has finished."""
        self._run = self._run or self._join()
        return self._run

    def on_train_begin(self, logs: Logs = None) -> None:
        super().on_train_begin(logs)
        for pattern, axis in (("train/*", "train/step"), ("eval/*", "epoch")):
            self.run.define_metric(axis)
            self.run.define_metric(pattern, step_metric=axis)

    def _write(self, mode: str, step: int, values: dict[str, float]) -> None:
        self.run.log({"train/step" if mode == "train" else "epoch": step, **values})

    def _close(self) -> None:
        self.run.finish()
        self._run = None
