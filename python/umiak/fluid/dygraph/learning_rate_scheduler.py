"""1.x's learning-rate decays. An eager optimizer calls one at each step, which moves it on.

Their formulas are written with ops, so `fluid.layers` puts the same ones in programs.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, Callable

from ..._C import Tensor, ops
from ...framework.dtypes import DTypeLike, int32
from ...optimizer import lr
from ...tensor.interop import real_tensor

__all__ = [
    "CosineDecay",
    "ExponentialDecay",
    "InverseTimeDecay",
    "LambdaDecay",
    "LearningRateDecay",
    "LinearLrWarmup",
    "MultiStepDecay",
    "NaturalExpDecay",
    "NoamDecay",
    "PiecewiseDecay",
    "PolynomialDecay",
    "ReduceLROnPlateau",
    "StepDecay",
]


class LearningRateDecay:
    """The base class. A subclass gives `step`, the rate at `step_num`."""

    def __init__(self, begin: int = 0, step: int = 1, dtype: DTypeLike = "float32") -> None:
        self.step_num, self.step_size, self.dtype = begin, step, dtype

    def _rate_at(self, steps: Tensor) -> Tensor:
        raise NotImplementedError(f"{type(self).__name__} has no step method")

    def step(self) -> Any:
        """The rate at `step_num`."""
        return self._rate_at(self.create_lr_var(self.step_num))

    def _current(self) -> Tensor:
        return self.create_lr_var(self.step())

    def __call__(self) -> Tensor:
        rate = self._current()
        self.step_num += self.step_size
        return rate

    def create_lr_var(self, lr: Any) -> Tensor:
        """A number as a tensor of shape [1]."""
        return real_tensor([float(lr)], self.dtype)

    def state_dict(self) -> dict[str, Any]:
        """Where the decay stands, as plain values."""
        return {"step_num": self.step_num}

    def set_dict(self, state_dict: Mapping[str, Any]) -> None:
        """Restores what `state_dict` gave."""
        keys = self.state_dict()
        if missing := [key for key in keys if key not in state_dict]:
            raise RuntimeError(f"the state of {type(self).__name__} lacks {missing}")
        for key in keys:
            setattr(self, key, state_dict[key])

    set_state_dict = set_dict

    def _in_optimizer_state(self) -> dict[str, Any]:
        steps = real_tensor([self.step_num], int32)
        return {"LR_Scheduler": self.state_dict(), "global_step": steps}


class PiecewiseDecay(LearningRateDecay):
    """`values[i]` before step `boundaries[i]`, and the last value after them all."""

    def __init__(
        self,
        boundaries: Sequence[int],
        values: Sequence[float],
        begin: int,
        step: int = 1,
        dtype: DTypeLike = "float32",
    ) -> None:
        super().__init__(begin, step, dtype)
        if len(values) != len(boundaries) + 1:
            raise ValueError(f"{len(boundaries)} boundaries need one value more, not {len(values)}")
        self.boundaries, self.values = boundaries, values

    def _rate_at(self, steps: Tensor) -> Tensor:
        rate = ops.full(self.values[-1], [1], steps.dtype)
        for boundary, value in reversed(list(zip(self.boundaries, self.values))):
            rate = ops.where(steps < boundary, value, rate)
        return rate


class _ByPeriods(LearningRateDecay):
    def __init__(
        self,
        learning_rate: float,
        decay_steps: int,
        decay_rate: float,
        staircase: bool = False,
        begin: int = 0,
        step: int = 1,
        dtype: DTypeLike = "float32",
    ) -> None:
        super().__init__(begin, step, dtype)
        self.learning_rate, self.decay_steps = learning_rate, decay_steps
        self.decay_rate, self.staircase = decay_rate, staircase

    def _periods(self, steps: Tensor) -> Tensor:
        periods = steps / self.decay_steps
        return ops.floor(periods) if self.staircase else periods


class NaturalExpDecay(_ByPeriods):
    """The rate times exp(-decay_rate * steps / decay_steps). `staircase` floors the quotient."""

    def _rate_at(self, steps: Tensor) -> Tensor:
        return ops.exp(self._periods(steps) * -self.decay_rate) * self.learning_rate


class ExponentialDecay(_ByPeriods):
    """The rate times decay_rate ** (steps / decay_steps). `staircase` floors the quotient."""

    def _rate_at(self, steps: Tensor) -> Tensor:
        return ops.pow(self.decay_rate, self._periods(steps)) * self.learning_rate


class InverseTimeDecay(_ByPeriods):
    """The rate over 1 + decay_rate * steps / decay_steps. `staircase` floors the quotient."""

    def _rate_at(self, steps: Tensor) -> Tensor:
        return self.learning_rate / (self._periods(steps) * self.decay_rate + 1)


class PolynomialDecay(LearningRateDecay):
    """Falls to `end_learning_rate` in `decay_steps`, which with `cycle` grows as it is passed."""

    def __init__(
        self,
        learning_rate: float,
        decay_steps: int,
        end_learning_rate: float = 0.0001,
        power: float = 1.0,
        cycle: bool = False,
        begin: int = 0,
        step: int = 1,
        dtype: DTypeLike = "float32",
    ) -> None:
        super().__init__(begin, step, dtype)
        self.learning_rate, self.end_learning_rate = learning_rate, end_learning_rate
        self.decay_steps, self.power, self.cycle = decay_steps, power, cycle

    def _rate_at(self, steps: Tensor) -> Tensor:
        done = steps / self.decay_steps
        done = done / ops.maximum(ops.ceil(done), 1) if self.cycle else ops.minimum(done, 1)
        end = self.end_learning_rate
        return (1 - done) ** self.power * (self.learning_rate - end) + end


class CosineDecay(LearningRateDecay):
    """Falls to zero along half a cosine, once an epoch."""

    def __init__(
        self,
        learning_rate: float,
        step_each_epoch: int,
        epochs: int,
        begin: int = 0,
        step: int = 1,
        dtype: DTypeLike = "float32",
    ) -> None:
        super().__init__(begin, step, dtype)
        self.learning_rate, self.step_each_epoch, self.epochs = (
            learning_rate,
            step_each_epoch,
            epochs,
        )

    def _rate_at(self, steps: Tensor) -> Tensor:
        angle = ops.floor(steps / self.step_each_epoch) * (math.pi / self.epochs)
        return (ops.cos(angle) + 1) * 0.5 * self.learning_rate


class NoamDecay(LearningRateDecay):
    """Rises in a line for `warmup_steps`, then falls as the inverse root of the step."""

    def __init__(
        self,
        d_model: int,
        warmup_steps: int,
        begin: int = 1,
        step: int = 1,
        dtype: DTypeLike = "float32",
        learning_rate: float = 1.0,
    ) -> None:
        super().__init__(begin, step, dtype)
        self.learning_rate, self.d_model, self.warmup_steps = learning_rate, d_model, warmup_steps

    def _rate_at(self, steps: Tensor) -> Tensor:
        lower = ops.minimum(steps**-0.5, steps * self.warmup_steps**-1.5)
        return lower * self.d_model**-0.5 * self.learning_rate


class LinearLrWarmup(LearningRateDecay):
    """Rises from `start_lr` to `end_lr`, then gives `learning_rate`, a number or another decay."""

    def __init__(
        self,
        learning_rate: float | Tensor | LearningRateDecay,
        warmup_steps: int,
        start_lr: float,
        end_lr: float,
        begin: int = 1,
        step: int = 1,
        dtype: DTypeLike = "float32",
    ) -> None:
        super().__init__(begin, step, dtype)
        self.learning_rate, self.warmup_steps = learning_rate, warmup_steps
        self.start_lr, self.end_lr = start_lr, end_lr

    def _rate_at(self, steps: Tensor) -> Tensor:
        later = self.learning_rate
        if isinstance(later, LearningRateDecay):
            later = later._current()
        rising = steps / self.warmup_steps * (self.end_lr - self.start_lr) + self.start_lr
        return ops.where(steps < self.warmup_steps, rising, later)

    def __call__(self) -> Tensor:
        rate = super().__call__()
        if isinstance(self.learning_rate, LearningRateDecay):
            self.learning_rate()
        return rate


def _forwarded(name: str) -> Any:
    return property(
        lambda self: getattr(self._schedule, name),
        lambda self, value: setattr(self._schedule, name, value),
    )


class _Scheduled(LearningRateDecay):
    """A schedule of `paddle.optimizer.lr`, which only the user moves on."""

    epoch_num, learning_rate = _forwarded("last_epoch"), _forwarded("last_lr")

    def __init__(self, schedule: lr.LRScheduler, dtype: DTypeLike = "float32") -> None:
        super().__init__(dtype=dtype)
        self._schedule = schedule

    def _current(self) -> Tensor:
        return self.create_lr_var(self.learning_rate)

    def state_dict(self) -> dict[str, Any]:
        return {"epoch_num": self.epoch_num, "learning_rate": float(self.learning_rate)}


class _ByEpochs(_Scheduled):
    def epoch(self, epoch: int | None = None) -> None:
        """Moves on by one epoch, or to the given one."""
        self._schedule.step(epoch)

    def _in_optimizer_state(self) -> dict[str, Any]:
        return {"LR_Scheduler": self.state_dict()}


class StepDecay(_ByEpochs):
    """Multiplies the rate by `decay_rate` every `step_size` calls of `epoch`."""

    def __init__(self, learning_rate: float, step_size: int, decay_rate: float = 0.1) -> None:
        super().__init__(lr.StepDecay(learning_rate, step_size, decay_rate))


class MultiStepDecay(_ByEpochs):
    """Multiplies the rate by `decay_rate` at each epoch in `milestones`."""

    def __init__(
        self, learning_rate: float, milestones: Sequence[int], decay_rate: float = 0.1
    ) -> None:
        super().__init__(lr.MultiStepDecay(learning_rate, milestones, decay_rate))


class LambdaDecay(_ByEpochs):
    """The rate times `lr_lambda(epoch)`."""

    def __init__(self, learning_rate: float, lr_lambda: Callable[[int], float]) -> None:
        super().__init__(lr.LambdaDecay(learning_rate, lr_lambda))


class ReduceLROnPlateau(_Scheduled):
    """Multiplies the rate by `decay_rate` when the loss has not improved for `patience` epochs."""

    best_loss = _forwarded("best")
    cooldown_counter, num_bad_epochs = _forwarded("cooldown_counter"), _forwarded("num_bad_epochs")

    def __init__(
        self,
        learning_rate: float,
        mode: str = "min",
        decay_rate: float = 0.1,
        patience: int = 10,
        verbose: bool = False,
        threshold: float = 0.0001,
        threshold_mode: str = "rel",
        cooldown: int = 0,
        min_lr: float = 0,
        eps: float = 1e-08,
        dtype: DTypeLike = "float32",
    ) -> None:
        rule = (decay_rate, patience, threshold, threshold_mode, cooldown, min_lr, eps, verbose)
        super().__init__(lr.ReduceOnPlateau(float(learning_rate), mode, *rule), dtype)

    def step(self, loss: Any) -> None:  # type: ignore[override]
        """Ends an epoch that had this loss."""
        self._schedule.step(loss)

    def state_dict(self) -> dict[str, Any]:
        own = ("best_loss", "cooldown_counter", "num_bad_epochs")
        return {**super().state_dict(), **{key: getattr(self, key) for key in own}}
