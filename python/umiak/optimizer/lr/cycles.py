"""Schedules that rise and fall."""

from __future__ import annotations

import math
from typing import Callable

from .scheduler import LRScheduler, need, need_count, need_rate


def _cosine(start: float, end: float, done: float) -> float:
    return end + (start - end) * (1 + math.cos(math.pi * done)) / 2


def _line(start: float, end: float, done: float) -> float:
    return start + (end - start) * done


class CosineAnnealingDecay(LRScheduler):
    """Follows a cosine down to `eta_min` in `T_max` epochs, and up again."""

    def __init__(
        self,
        learning_rate: float,
        T_max: int,
        eta_min: float = 0,
        last_epoch: int = -1,
        verbose: bool = False,
    ) -> None:
        need_count("T_max", T_max)
        need_rate("eta_min", eta_min)
        self.T_max, self.eta_min = T_max, eta_min
        super().__init__(learning_rate, last_epoch, verbose)

    def get_lr(self) -> float:
        # Each rate comes from the one before, so a change that is made to `last_lr` carries on.
        if self.last_epoch == 0:
            return self.base_lr
        before, now = (_cosine(1, 0, (self.last_epoch - back) / self.T_max) for back in (1, 0))
        if (self.last_epoch - 1) % (2 * self.T_max) == self.T_max:
            return self.last_lr + (self.base_lr - self.eta_min) * now
        return self.eta_min + (self.last_lr - self.eta_min) * now / before

    def _get_closed_form_lr(self) -> float:
        return _cosine(self.base_lr, self.eta_min, self.last_epoch / self.T_max)


class CosineAnnealingWarmRestarts(LRScheduler):
    """Follows a cosine down in `T_0` epochs, and starts again, each time `T_mult` times slower."""

    def __init__(
        self,
        learning_rate: float,
        T_0: int,
        T_mult: int = 1,
        eta_min: float = 0,
        last_epoch: int = -1,
        verbose: bool = False,
    ) -> None:
        need_count("T_0", T_0, ValueError, ValueError)
        need_count("T_mult", T_mult, ValueError, ValueError)
        self.T_0, self.T_mult = T_0, T_mult
        self.eta_min = eta_min
        self._fraction = 0.0
        super().__init__(learning_rate, last_epoch, verbose)

    def get_lr(self) -> float:
        # The place in the cycle comes from the epoch, which is all that `state_dict` holds.
        self.T_cur, self.T_i = self.last_epoch + self._fraction, self.T_0
        while self.T_mult > 1 and self.T_cur >= self.T_i:
            self.T_cur, self.T_i = self.T_cur - self.T_i, self.T_i * self.T_mult
        self.T_cur %= self.T_i
        return _cosine(self.base_lr, self.eta_min, self.T_cur / self.T_i)

    def step(self, epoch: float | None = None) -> None:
        """Moves on by one epoch, or to the given one, which may have a fraction."""
        if epoch is not None:
            need(epoch >= 0, "'epoch' must be 0 or more", epoch)
            self._fraction = epoch % 1
        super().step(None if epoch is None else math.floor(epoch))


class OneCycleLR(LRScheduler):
    """Rises to `max_learning_rate` in `phase_pct` of the steps, then falls (Smith and Topin).

    It starts at that over `divide_factor`, and with `three_phase` goes back there on the way down.
    """

    def __init__(
        self,
        max_learning_rate: float,
        total_steps: int,
        divide_factor: float = 25.0,
        end_learning_rate: float = 0.0001,
        phase_pct: float = 0.3,
        anneal_strategy: str = "cos",
        three_phase: bool = False,
        last_epoch: int = -1,
        verbose: bool = False,
    ) -> None:
        peak = need_rate("max_learning_rate", max_learning_rate)
        end = need_rate("end_learning_rate", end_learning_rate)
        need_count("total_steps", total_steps, ValueError)
        need(need_rate("divide_factor", divide_factor) > 0, "'divide_factor' must be positive", 0)
        need(0 <= phase_pct <= 1, "'phase_pct' must be in [0, 1]", phase_pct)
        need(not three_phase or phase_pct < 0.5, "three phases need 'phase_pct' < 0.5", phase_pct)
        need(
            anneal_strategy in ("cos", "linear"), "the curve is 'cos' or 'linear'", anneal_strategy
        )
        start, turn = peak / divide_factor, phase_pct * total_steps - 1
        back = [(2 * turn, start)] if three_phase else []
        self._corners = [(0, start), (turn, peak), *back, (total_steps - 1, end)]
        self._curve = _cosine if anneal_strategy == "cos" else _line
        self.total_steps = total_steps
        super().__init__(start, last_epoch, verbose)

    def get_lr(self) -> float:
        epoch = self.last_epoch
        need(epoch <= self.total_steps, f"the cycle has {self.total_steps} steps", epoch)
        phases = list(zip(self._corners, self._corners[1:]))
        (begin, start), (finish, end) = next((p for p in phases if epoch <= p[1][0]), phases[-1])
        return self._curve(start, end, (epoch - begin) / (finish - begin) if finish > begin else 1)


class CyclicLR(LRScheduler):
    """Goes up and down in straight lines between two rates (Smith, 2017).

    "triangular2" halves the height in each cycle, and "exp_range" scales it by `exp_gamma` at each
    step. `scale_fn` gives the height instead, from the count of "cycle"s or of "iterations".
    """

    def __init__(
        self,
        base_learning_rate: float,
        max_learning_rate: float,
        step_size_up: int,
        step_size_down: int | None = None,
        mode: str = "triangular",
        exp_gamma: float = 1.0,
        scale_fn: Callable[[float], float] | None = None,
        scale_mode: str = "cycle",
        last_epoch: int = -1,
        verbose: bool = False,
    ) -> None:
        self.max_lr = need_rate("max_learning_rate", max_learning_rate)
        self._up = step_size_up
        self._down = step_size_up if step_size_down is None else step_size_down
        need_count("step_size_up", self._up, ValueError)
        need_count("step_size_down", self._down, ValueError)
        modes = ("triangular", "triangular2", "exp_range")
        need(scale_fn is not None or mode in modes, f"'mode' is one of {modes}", mode)
        need(scale_mode in ("cycle", "iterations"), "count by 'cycle' or 'iterations'", scale_mode)
        self.mode, self.gamma = mode, exp_gamma
        self.scale_fn, self.scale_mode = scale_fn, scale_mode
        super().__init__(base_learning_rate, last_epoch, verbose)

    def get_lr(self) -> float:
        cycles, into = divmod(self.last_epoch, self._up + self._down)
        height = into / self._up if into <= self._up else 1 - (into - self._up) / self._down
        if self.scale_fn is not None:
            height *= self.scale_fn(cycles + 1 if self.scale_mode == "cycle" else self.last_epoch)
        elif self.mode == "triangular2":
            height *= 0.5**cycles
        elif self.mode == "exp_range":
            height *= self.gamma**self.last_epoch
        return _line(self.base_lr, self.max_lr, height)
