"""Schedules that follow a curve or a staircase."""

from __future__ import annotations

import bisect
import math
from collections.abc import Sequence
from typing import Callable

from .scheduler import LRScheduler, need, need_count


class NoamDecay(LRScheduler):
    """Rises for `warmup_steps`, then falls as 1 / sqrt(epoch) (Vaswani and others, 2017)."""

    def __init__(
        self,
        d_model: int,
        warmup_steps: int,
        learning_rate: float = 1.0,
        last_epoch: int = -1,
        verbose: bool = False,
    ) -> None:
        need(d_model > 0, "'d_model' must be positive", d_model)
        self.d_model, self.warmup_steps = d_model, warmup_steps
        super().__init__(learning_rate, last_epoch, verbose)

    def get_lr(self) -> float:
        epoch = self.last_epoch
        shape = min(math.pow(epoch or 1, -0.5), math.pow(self.warmup_steps, -1.5) * epoch)
        return self.base_lr * math.pow(self.d_model, -0.5) * shape


class PiecewiseDecay(LRScheduler):
    """values[i] before the epoch boundaries[i], and the last value after them all."""

    def __init__(
        self,
        boundaries: Sequence[int],
        values: Sequence[float],
        last_epoch: int = -1,
        verbose: bool = False,
    ) -> None:
        need(len(boundaries) > 0, "'boundaries' must hold an epoch", boundaries)
        need(len(values) > len(boundaries), "'values' must outnumber 'boundaries'", values)
        self.boundaries, self.values = boundaries, values
        super().__init__(last_epoch=last_epoch, verbose=verbose)

    def get_lr(self) -> float:
        ahead = (i for i, end in enumerate(self.boundaries) if self.last_epoch < end)
        return self.values[next(ahead, -1)]


class NaturalExpDecay(LRScheduler):
    """learning_rate * exp(-gamma * epoch)."""

    def __init__(
        self, learning_rate: float, gamma: float, last_epoch: int = -1, verbose: bool = False
    ) -> None:
        need(gamma > 0, "'gamma' must be positive", gamma, AssertionError)
        self.gamma = gamma
        super().__init__(learning_rate, last_epoch, verbose)

    def get_lr(self) -> float:
        return self.base_lr * math.exp(-self.gamma * self.last_epoch)


class InverseTimeDecay(LRScheduler):
    """learning_rate / (1 + gamma * epoch)."""

    def __init__(
        self, learning_rate: float, gamma: float, last_epoch: int = -1, verbose: bool = False
    ) -> None:
        self.gamma = gamma
        super().__init__(learning_rate, last_epoch, verbose)

    def get_lr(self) -> float:
        return self.base_lr / (1 + self.gamma * self.last_epoch)


class ExponentialDecay(LRScheduler):
    """learning_rate * gamma ** epoch."""

    def __init__(
        self, learning_rate: float, gamma: float, last_epoch: int = -1, verbose: bool = False
    ) -> None:
        need(0 < gamma < 1, "'gamma' must be in (0, 1)", gamma, AssertionError)
        self.gamma = gamma
        super().__init__(learning_rate, last_epoch, verbose)

    def get_lr(self) -> float:
        return self.base_lr * self.gamma**self.last_epoch


class PolynomialDecay(LRScheduler):
    """Falls to `end_lr` in `decay_steps`. With `cycle`, it then aims at each further multiple."""

    def __init__(
        self,
        learning_rate: float,
        decay_steps: int,
        end_lr: float = 0.0001,
        power: float = 1.0,
        cycle: bool = False,
        last_epoch: int = -1,
        verbose: bool = False,
    ) -> None:
        need_count("decay_steps", decay_steps, type_error=AssertionError)
        need(power > 0, "'power' must be positive", power, AssertionError)
        self.decay_steps, self.end_lr = decay_steps, end_lr
        self.power, self.cycle = power, cycle
        super().__init__(learning_rate, last_epoch, verbose)

    def get_lr(self) -> float:
        laps = max(math.ceil(self.last_epoch / self.decay_steps), 1) if self.cycle else 1
        left = max(1 - self.last_epoch / (self.decay_steps * laps), 0)
        return (self.base_lr - self.end_lr) * math.pow(left, self.power) + self.end_lr


class StepDecay(LRScheduler):
    """Multiplies by `gamma` every `step_size` epochs."""

    def __init__(
        self,
        learning_rate: float,
        step_size: int,
        gamma: float = 0.1,
        last_epoch: int = -1,
        verbose: bool = False,
    ) -> None:
        need_count("step_size", step_size)
        need(gamma < 1, "'gamma' must be below 1", gamma)
        self.step_size, self.gamma = step_size, gamma
        super().__init__(learning_rate, last_epoch, verbose)

    def get_lr(self) -> float:
        return self.base_lr * self.gamma ** (self.last_epoch // self.step_size)


class MultiStepDecay(LRScheduler):
    """Multiplies by `gamma` at each milestone."""

    def __init__(
        self,
        learning_rate: float,
        milestones: Sequence[int],
        gamma: float = 0.1,
        last_epoch: int = -1,
        verbose: bool = False,
    ) -> None:
        need(isinstance(milestones, Sequence), "'milestones' is a list", milestones, TypeError)
        need(list(milestones) == sorted(set(milestones)), "'milestones' must rise", milestones)
        need(gamma < 1, "'gamma' must be below 1", gamma)
        self.milestones, self.gamma = milestones, gamma
        super().__init__(learning_rate, last_epoch, verbose)

    def get_lr(self) -> float:
        return self.base_lr * self.gamma ** bisect.bisect(self.milestones, self.last_epoch)


class LinearLR(LRScheduler):
    """learning_rate times a factor that goes from `start_factor` to `end_factor`, and stays."""

    def __init__(
        self,
        learning_rate: float,
        total_steps: int,
        start_factor: float = 1.0 / 3,
        end_factor: float = 1.0,
        last_epoch: int = -1,
        verbose: bool = False,
    ) -> None:
        need(0 < start_factor <= 1, "'start_factor' must be in (0, 1]", start_factor)
        need(0 <= end_factor <= 1, "'end_factor' must be in [0, 1]", end_factor)
        need(total_steps > 0, "'total_steps' must be positive", total_steps)
        self.total_steps, self.start_factor = total_steps, start_factor
        self.end_factor = end_factor
        super().__init__(learning_rate, last_epoch, verbose)

    def get_lr(self) -> float:
        done = min(self.last_epoch / self.total_steps, 1)
        return self.base_lr * (self.start_factor + (self.end_factor - self.start_factor) * done)


class LambdaDecay(LRScheduler):
    """learning_rate * lr_lambda(epoch)."""

    def __init__(
        self,
        learning_rate: float,
        lr_lambda: Callable[[int], float],
        last_epoch: int = -1,
        verbose: bool = False,
    ) -> None:
        need(callable(lr_lambda), "'lr_lambda' must be callable", lr_lambda, TypeError)
        self.lr_lambda = lr_lambda
        super().__init__(learning_rate, last_epoch, verbose)

    def get_lr(self) -> float:
        return self.base_lr * self.lr_lambda(self.last_epoch)


class MultiplicativeDecay(LRScheduler):
    """Multiplies by lr_lambda(epoch) at each epoch from 1 on."""

    def __init__(
        self,
        learning_rate: float,
        lr_lambda: Callable[[int], float],
        last_epoch: int = -1,
        verbose: bool = False,
    ) -> None:
        need(callable(lr_lambda), "'lr_lambda' must be callable", lr_lambda, TypeError)
        self.lr_lambda = lr_lambda
        self._known = (0, 1.0)  # an epoch, and the product up to it
        super().__init__(learning_rate, last_epoch, verbose)

    def get_lr(self) -> float:
        done, product = self._known if self._known[0] <= self.last_epoch else (0, 1.0)
        for epoch in range(done + 1, self.last_epoch + 1):
            product *= self.lr_lambda(epoch)
        self._known = (max(self.last_epoch, 0), product)
        return self.base_lr * product
