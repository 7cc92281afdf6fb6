"""The base class, and the schedules that are more than a function of the epoch."""

from __future__ import annotations

import numbers
import warnings
from collections.abc import Mapping
from typing import Any

from ..._C import Tensor
from ...framework.dtypes import float64
from ...tensor.interop import real_tensor


def need(condition: bool, rule: str, value: object, error: type[Exception] = ValueError) -> None:
    """Refuses an argument, with the type of exception that Paddle has for it."""
    if not condition:
        raise error(f"{rule}, not {value!r}")


def need_count(
    name: str,
    value: object,
    error: type[Exception] = AssertionError,
    type_error: type[Exception] = TypeError,
) -> None:
    """Refuses all but a positive integer."""
    rule = f"'{name}' must be a positive integer"
    need(isinstance(value, numbers.Integral), rule, value, type_error)
    need(value > 0, rule, value, error)  # type: ignore[operator]


def need_rate(name: str, value: Any) -> float:
    """Refuses all but a number that is not negative."""
    need(isinstance(value, numbers.Real), f"'{name}' must be a number", value, TypeError)
    need(value >= 0, f"'{name}' must be 0 or more", value)
    return float(value)


class LRScheduler:
    """The base class. A subclass gives `get_lr`, and sets its own attributes before `__init__`.

    An epoch is whatever lies between two calls of `step`. Calling a scheduler gives its rate.
    """

    _mirror: Tensor | None = None

    def __init__(
        self, learning_rate: float = 0.1, last_epoch: int = -1, verbose: bool = False
    ) -> None:
        self.base_lr = self.last_lr = need_rate("learning_rate", learning_rate)
        self.last_epoch = last_epoch
        self.verbose = verbose
        self.step()

    @property
    def last_lr(self) -> float:
        """The current rate."""
        rate: float = vars(self)["last_lr"]
        return rate

    @last_lr.setter
    def last_lr(self, rate: float) -> None:
        vars(self)["last_lr"] = rate
        if self._mirror is not None:
            self._mirror.set_value(real_tensor(float(rate), float64))

    def _live_rate(self) -> Tensor:
        """A tensor that follows `last_lr`. A program captures it, so each run sees the rate."""
        if self._mirror is None:
            self._mirror = real_tensor(float(self.last_lr), float64)
        return self._mirror

    def __call__(self) -> float:
        return self.last_lr

    def get_lr(self) -> float:
        """The rate for `last_epoch`."""
        raise NotImplementedError(f"{type(self).__name__} has no get_lr method")

    def _announce(self) -> None:
        if self.verbose:
            print(f"Epoch {self.last_epoch}: the rate of {type(self).__name__} is {self.last_lr}.")

    def step(self, epoch: int | None = None) -> None:
        """Moves on by one epoch, or to the given one."""
        self.last_epoch = self.last_epoch + 1 if epoch is None else epoch
        rate = self.get_lr if epoch is None else getattr(self, "_get_closed_form_lr", self.get_lr)
        self.last_lr = rate()
        self._announce()

    def state_keys(self) -> None:
        """Sets `keys`, the attributes that `state_dict` holds."""
        self.keys = ["last_epoch", "last_lr"]

    def state_dict(self) -> dict[str, Any]:
        """Where the schedule stands, as plain values."""
        self.state_keys()
        state = {key: vars(self)[key] for key in self.keys if key in vars(self)}
        return {k: float(v) if isinstance(v, Tensor) else v for k, v in state.items()}

    def set_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        """Restores what `state_dict` gave."""
        self.state_keys()
        if missing := [key for key in self.keys if key not in state_dict]:
            raise RuntimeError(f"the state of {type(self).__name__} lacks {missing}")
        if unused := state_dict.keys() - {*self.keys, *self.state_dict()}:
            warnings.warn(f"{type(self).__name__} has no use for {sorted(unused)}", stacklevel=2)
        for key in self.keys:
            setattr(self, key, state_dict[key])

    def set_dict(self, state_dict: Mapping[str, Any]) -> None:
        """As `set_state_dict`."""
        self.set_state_dict(state_dict)


class LinearWarmup(LRScheduler):
    """Rises from `start_lr` towards `end_lr`, and then follows a number or another schedule."""

    def __init__(
        self,
        learning_rate: float | LRScheduler,
        warmup_steps: int,
        start_lr: float,
        end_lr: float,
        last_epoch: int = -1,
        verbose: bool = False,
    ) -> None:
        if not isinstance(learning_rate, LRScheduler):
            need_rate("learning_rate", learning_rate)
        need_count("warmup_steps", warmup_steps, type_error=AssertionError)
        need(end_lr > start_lr, "'end_lr' must be above 'start_lr'", end_lr, AssertionError)
        self.learning_rate, self.warmup_steps = learning_rate, warmup_steps
        self.start_lr, self.end_lr = start_lr, end_lr
        super().__init__(start_lr, last_epoch, verbose)

    def get_lr(self) -> float:
        if self.last_epoch < self.warmup_steps:
            rise = (self.end_lr - self.start_lr) * self.last_epoch / self.warmup_steps
            return self.start_lr + rise
        if not isinstance(self.learning_rate, LRScheduler):
            return self.learning_rate
        self.learning_rate.step(self.last_epoch - self.warmup_steps)
        return self.learning_rate()

    def state_dict(self) -> dict[str, Any]:
        state = super().state_dict()
        if isinstance(self.learning_rate, LRScheduler):
            state["LinearWarmup_LR"] = self.learning_rate.state_dict()
        return state

    def set_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        if isinstance(self.learning_rate, LRScheduler):
            self.learning_rate.set_state_dict(state_dict["LinearWarmup_LR"])
        super().set_state_dict(state_dict)


class ReduceOnPlateau(LRScheduler):
    """Multiplies the rate by `factor` once a metric has not improved for over `patience` epochs.

    To improve is to beat the best by `threshold`: a share of it ("rel") or an amount ("abs").
    """

    def __init__(
        self,
        learning_rate: float,
        mode: str = "min",
        factor: float = 0.1,
        patience: int = 10,
        threshold: float = 0.0001,
        threshold_mode: str = "rel",
        cooldown: int = 0,
        min_lr: float = 0,
        epsilon: float = 1e-08,
        verbose: bool = False,
    ) -> None:
        self.mode, self.threshold_mode = mode.lower(), threshold_mode.lower()
        need(self.mode in ("min", "max"), "'mode' is 'min' or 'max'", mode)
        need(
            self.threshold_mode in ("rel", "abs"),
            "'threshold_mode' is 'rel' or 'abs'",
            threshold_mode,
        )
        need(factor < 1, "'factor' must be below 1", factor)
        self.factor, self.patience, self.threshold = factor, patience, threshold
        self.cooldown, self.min_lr, self.epsilon = cooldown, min_lr, epsilon
        self.base_lr = self.last_lr = need_rate("learning_rate", learning_rate)
        self.last_epoch = self.cooldown_counter = self.num_bad_epochs = 0
        self.best: float | None = None
        self.verbose = verbose

    def get_lr(self) -> float:
        return self.last_lr

    def state_keys(self) -> None:
        self.keys = ["cooldown_counter", "best", "num_bad_epochs", "last_epoch", "last_lr"]

    def _improves(self, value: float) -> bool:
        if self.best is None:
            return True
        margin = self.threshold * (self.best if self.threshold_mode == "rel" else 1)
        return value < self.best - margin if self.mode == "min" else value > self.best + margin

    def step(self, metrics: Any, epoch: int | None = None) -> None:  # type: ignore[override]
        """Takes this epoch's metric: a number, or a tensor or an array that holds one."""
        is_number = isinstance(metrics, numbers.Real)
        need(is_number or hasattr(metrics, "size"), "a metric is a number", metrics, TypeError)
        need(is_number or metrics.size == 1, "a metric is one number", metrics, AssertionError)
        value = float(metrics if is_number else metrics.item())
        self.last_epoch = self.last_epoch + 1 if epoch is None else epoch
        if self.cooldown_counter > 0:
            self.cooldown_counter -= 1
        elif self._improves(value):
            self.best, self.num_bad_epochs = value, 0
        elif self.num_bad_epochs < self.patience:
            self.num_bad_epochs += 1
        else:
            self.cooldown_counter, self.num_bad_epochs = self.cooldown, 0
            lower = max(self.last_lr * self.factor, self.min_lr)
            if self.last_lr - lower > self.epsilon:
                self.last_lr = lower
                self._announce()
