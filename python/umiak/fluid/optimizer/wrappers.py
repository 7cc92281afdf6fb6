"""What is added around an optimizer's steps in a program."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..._C import Tensor, ops
from ...autograd import no_grad
from ...framework import dtypes, program
from ...framework.parameter import create_state
from ...optimizer.optimizer import Pairs
from ...optimizer.state import CopyOf, Slot, State
from ...static.averaging import Averages
from ...static.variables import create_global_var
from .base import Optimizer

_COUNTS = ("num_accumulates", "old_num_accumulates", "num_updates")
_SPILL_PERIOD = 16384  # the first sum spills into the second so often, to stay precise


class ModelAverage(Averages):
    """Averages the default program's parameters over a window of recent runs, for evaluation.

    Make it after `minimize`. The window is `average_window_rate` of all runs, within the bounds.
    """

    def __init__(
        self,
        average_window_rate: float,
        min_average_window: int = 10000,
        max_average_window: int = 10000,
        regularization: None = None,
        name: str | None = None,
    ) -> None:
        program.assume_static()
        super().__init__()
        if regularization is not None:
            raise ValueError("ModelAverage trains nothing, so it takes no regularization")
        self._rate, self._bounds = average_window_rate, (min_average_window, max_average_window)
        slots = [Slot(f"sum_{number}") for number in (1, 2, 3)]
        slots += [Slot(role, shape=[1], dtype=dtypes.int64) for role in _COUNTS]
        for parameter in self._parameters:
            state = State(parameter, slots, f"{name}_" if name else "", False).accumulators
            with no_grad():
                for variable, value in zip(state, self._next_state(parameter, *state)):
                    ops.store_state(variable, value)
            self._offer(parameter, state[:3], state[3:5])

    def _next_state(self, parameter: Tensor, *state: Tensor) -> Sequence[Tensor]:
        """The window that is filling has two sums and a count; the one before has one of each."""
        recent, spilled, old_sum, count, old_count, runs = state
        recent, count, runs = recent + parameter, count + 1, runs + 1
        window = ops.minimum(ops.cast(runs, dtypes.float64) * self._rate, self._bounds[1])
        is_full = (count >= self._bounds[0]) & (count >= ops.floor(window))
        spills, total = ops.equal(runs % _SPILL_PERIOD, 0), recent + spilled
        return (
            ops.where(is_full | spills, 0, recent),
            ops.where(is_full, 0, ops.where(spills, total, spilled)),
            ops.where(is_full, total, old_sum),
            ops.where(is_full, 0, count),
            ops.where(is_full, count, old_count),
            runs,
        )


class LookaheadOptimizer:
    """Every k steps, goes back to `alpha` of the way that they led (Zhang and others, 2019)."""

    def __init__(self, inner_optimizer: Optimizer, alpha: float = 0.5, k: int = 5) -> None:
        if inner_optimizer is None or not 0 <= alpha <= 1 or not isinstance(k, int) or k < 1:
            raise AssertionError("Lookahead needs an optimizer, alpha in [0, 1] and k above 0")
        self.inner_optimizer, self.alpha, self.k = inner_optimizer, alpha, k

    def minimize(
        self, loss: Tensor, startup_program: program.Program | None = None
    ) -> tuple[list[Any], Pairs]:
        """Adds the inner optimizer's step and this one's to the loss's program."""
        main = program.program_of(loss)
        result = self.inner_optimizer.minimize(loss, startup_program)
        with program.building(main), program.program_guard(main, startup_program), no_grad():
            steps = create_global_var([1], 0, dtypes.int32, True, name="lookahead_step")
            ops.store_state(steps, steps + 1)
            is_due = ops.equal(steps % self.k, 0)
            for fast in main.all_parameters():
                slow = create_state(f"{fast.name}@SLOW", fast.shape, fast.dtype, CopyOf(fast))
                ops.store_state(slow, ops.where(is_due, slow + (fast - slow) * self.alpha, slow))
                ops.store_state(fast, ops.where(is_due, slow, fast))
        return result


class RecomputeOptimizer:
    """The optimizer itself. Its checkpoints are a hint for saving memory."""

    def __init__(self, optimizer: Optimizer) -> None:
        self._optimizer = optimizer

    def _set_checkpoints(self, checkpoints: Sequence[Tensor]) -> None:
        self._checkpoints = checkpoints

    def __getattr__(self, name: str) -> Any:
        return getattr(super().__getattribute__("_optimizer"), name)
