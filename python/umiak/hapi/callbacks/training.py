"""Callbacks that steer training: checkpoints, the learning rate, and when to stop."""

from __future__ import annotations

import math
import os
import warnings

from ...optimizer import lr
from .base import Callback, Logs, number_in


class ModelCheckpoint(Callback):
    """Saves as `save_dir/<epoch>` every `save_freq` epochs, and at the end as `save_dir/final`."""

    def __init__(self, save_freq: int = 1, save_dir: str | None = None) -> None:
        super().__init__()
        if save_freq < 1:
            raise ValueError(f"save_freq must be at least 1, not {save_freq}")
        self.save_freq = save_freq
        self.save_dir = save_dir

    def _save(self, name: str) -> None:
        if self.save_dir:
            path = os.path.abspath(os.path.join(self.save_dir, name))
            self.model.save(path)
            if self.params.get("verbose"):
                print(f"Saved {path}")

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        if epoch % self.save_freq == 0:
            self._save(str(epoch))

    def on_train_end(self, logs: Logs = None) -> None:
        self._save("final")


def _scheduler_of(callback: Callback) -> lr.LRScheduler | None:
    rate = getattr(callback.model._optimizer, "_learning_rate", None)
    return rate if isinstance(rate, lr.LRScheduler) else None


class LRScheduler(Callback):
    """Steps the optimizer's scheduler after each batch, or after each epoch."""

    def __init__(self, by_step: bool = True, by_epoch: bool = False) -> None:
        super().__init__()
        if by_step and by_epoch:
            raise ValueError("choose by_step or by_epoch, not both")
        self.by_step = by_step
        self.by_epoch = by_epoch

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        if self.by_epoch and (scheduler := _scheduler_of(self)):
            scheduler.step()

    def on_train_batch_end(self, step: int, logs: Logs = None) -> None:
        if self.by_step and (scheduler := _scheduler_of(self)):
            scheduler.step()


class _Watcher(Callback):
    """Follows one value from evaluation to evaluation."""

    def __init__(self, monitor: str, mode: str, patience: int, verbose: int, min_delta: float):
        super().__init__()
        if mode not in ("auto", "min", "max"):
            warnings.warn(f"the mode {mode!r} is unknown, so it is taken as 'auto'", stacklevel=3)
        self.monitor = monitor
        self.patience = patience
        self.verbose = verbose
        self.min_delta = abs(min_delta)
        self._sign = 1 if mode == "max" or (mode != "min" and "acc" in monitor) else -1
        self.on_train_begin()

    def on_train_begin(self, logs: Logs = None) -> None:
        self.best = -self._sign * math.inf
        self.wait = self.epoch = 0

    def on_epoch_begin(self, epoch: int, logs: Logs = None) -> None:
        self.epoch = epoch

    def on_eval_end(self, logs: Logs = None) -> None:
        value = number_in(logs, self.monitor)
        if value is None:
            message = f"{type(self).__name__} watches {self.monitor!r}, which is not evaluated"
            warnings.warn(message, stacklevel=2)
            return
        has_improved = self._sign * (value - self.best) > self.min_delta
        self.best, self.wait = (value, 0) if has_improved else (self.best, self.wait + 1)
        self._react(has_improved)

    def _react(self, has_improved: bool) -> None:
        raise NotImplementedError


class EarlyStopping(_Watcher):
    """Ends `fit` after `patience` evaluations in which `monitor` gains no more than `min_delta`.

    The mode "auto" takes more to be better if the name has "acc" in it. The best model is saved as
    `best_model` in the `save_dir` of `fit`.
    """

    def __init__(
        self,
        monitor: str = "loss",
        mode: str = "auto",
        patience: int = 0,
        verbose: int = 1,
        min_delta: float = 0,
        baseline: float | None = None,
        save_best_model: bool = True,
    ) -> None:
        self.baseline = baseline
        self.save_best_model = save_best_model
        self.save_dir: str | None = None
        self.stopped_epoch = 0
        super().__init__(monitor, mode, patience, verbose, min_delta)

    @property
    def best_value(self) -> float:
        return self.best

    def on_train_begin(self, logs: Logs = None) -> None:
        super().on_train_begin(logs)
        if self.baseline is not None:
            self.best = self.baseline

    def _react(self, has_improved: bool) -> None:
        self.stopped_epoch = self.epoch + 1
        if has_improved:
            if self.save_best_model and self.save_dir is not None:
                self.model.save(os.path.join(self.save_dir, "best_model"))
        elif self.wait >= self.patience:
            self.model.stop_training = True
            if self.verbose:
                print(f"Stopping after epoch {self.epoch + 1}: best {self.monitor} {self.best:g}")


class ReduceLROnPlateau(_Watcher):
    """Multiplies the learning rate by `factor` after `patience` evaluations with no gain.

    It then rests for `cooldown` evaluations.
    """

    def __init__(
        self,
        monitor: str = "loss",
        factor: float = 0.1,
        patience: int = 10,
        verbose: int = 1,
        mode: str = "auto",
        min_delta: float = 1e-4,
        cooldown: int = 0,
        min_lr: float = 0,
    ) -> None:
        if factor >= 1:
            raise ValueError(f"the factor must be below 1, not {factor}")
        self.factor = factor
        self.cooldown = cooldown
        self.min_lr = min_lr
        super().__init__(monitor, mode, patience, verbose, min_delta)

    def on_train_begin(self, logs: Logs = None) -> None:
        super().on_train_begin(logs)
        self.cooldown_counter = 0

    def in_cooldown(self) -> bool:
        return self.cooldown_counter > 0

    def _react(self, has_improved: bool) -> None:
        optimizer = self.model._optimizer
        if optimizer is None or _scheduler_of(self):
            warnings.warn("ReduceLROnPlateau needs an optimizer with a plain rate", stacklevel=2)
            return
        self.cooldown_counter = max(self.cooldown_counter - 1, 0)
        if self.in_cooldown():
            self.wait = 0
        elif not has_improved and self.wait >= self.patience and optimizer.get_lr() > self.min_lr:
            optimizer.set_lr(float(max(optimizer.get_lr() * self.factor, self.min_lr)))
            self.cooldown_counter, self.wait = self.cooldown, 0
            if self.verbose:
                print(f"After epoch {self.epoch + 1} the learning rate is {optimizer.get_lr():g}")
