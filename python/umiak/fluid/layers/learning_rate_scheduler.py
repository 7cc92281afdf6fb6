"""Learning rates that a program works out from a count of its runs. In eager mode, decays."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Callable

from ..._C import Tensor, ops
from ...framework import dtypes
from ...framework.program import default_main_program, in_dynamic_mode
from ...static.variables import create_global_var
from ..dygraph import learning_rate_scheduler as decays

__all__ = [
    "autoincreased_step_counter",
    "cosine_decay",
    "exponential_decay",
    "inverse_time_decay",
    "linear_lr_warmup",
    "natural_exp_decay",
    "noam_decay",
    "piecewise_decay",
    "polynomial_decay",
]


def _counter(name: str, begin: int, step: int, store: Callable[[Tensor, Tensor], object]) -> Tensor:
    block = default_main_program().global_block()
    if not block.has_var(name):
        counter = create_global_var([1], begin - 1, dtypes.int64, True, name=name)
        store(counter, counter + step)
    return block.var(name)


def autoincreased_step_counter(
    counter_name: str | None = None, begin: int = 1, step: int = 1
) -> Tensor:
    """A variable that starts from `begin` - 1, and to which each run first adds `step`."""
    return _counter(counter_name or "@STEP_COUNTER@", begin, step, Tensor._write)  # type: ignore[attr-defined]


def _decay_step_counter(begin: int = 0) -> Tensor:
    """The number of this training run. A clone for testing does not count."""
    return ops.cast(_counter("@LR_DECAY_COUNTER@", begin, 1, ops.store_state), dtypes.float32)


def _scheduled(decay: decays.LearningRateDecay, begin: int = 0, name: str | None = None) -> Any:
    """The decay or its rate. Where 1.x kept that in a variable, checkpoints have its `name`."""
    if in_dynamic_mode():
        return decay
    rate = decay._rate_at(_decay_step_counter(begin))
    if name is None:
        return rate
    variable = create_global_var([1], 0, rate.dtype, True, name=name)
    ops.store_state(variable, rate)
    return variable


def exponential_decay(
    learning_rate: float, decay_steps: int, decay_rate: float, staircase: bool = False
) -> Any:
    """The rate times decay_rate ** (steps / decay_steps). `staircase` floors the quotient."""
    return _scheduled(decays.ExponentialDecay(learning_rate, decay_steps, decay_rate, staircase))


def natural_exp_decay(
    learning_rate: float, decay_steps: int, decay_rate: float, staircase: bool = False
) -> Any:
    """The rate times exp(-decay_rate * steps / decay_steps). `staircase` floors the quotient."""
    return _scheduled(decays.NaturalExpDecay(learning_rate, decay_steps, decay_rate, staircase))


def inverse_time_decay(
    learning_rate: float, decay_steps: int, decay_rate: float, staircase: bool = False
) -> Any:
    """The rate over 1 + decay_rate * steps / decay_steps. `staircase` floors the quotient."""
    return _scheduled(decays.InverseTimeDecay(learning_rate, decay_steps, decay_rate, staircase))


def polynomial_decay(
    learning_rate: float,
    decay_steps: int,
    end_learning_rate: float = 0.0001,
    power: float = 1.0,
    cycle: bool = False,
) -> Any:
    """Falls to `end_learning_rate` in `decay_steps`, which with `cycle` grows as it is passed."""
    decay = decays.PolynomialDecay(learning_rate, decay_steps, end_learning_rate, power, cycle)
    return _scheduled(decay)


def piecewise_decay(boundaries: Sequence[int], values: Sequence[float]) -> Any:
    """`values[i]` before step `boundaries[i]`, and the last value after them all."""
    return _scheduled(decays.PiecewiseDecay(boundaries, values, 0), name="learning_rate")


def noam_decay(d_model: int, warmup_steps: int, learning_rate: float = 1.0) -> Any:
    """Rises in a line for `warmup_steps`, then falls as the inverse root of the step."""
    return _scheduled(decays.NoamDecay(d_model, warmup_steps, learning_rate=learning_rate), 1)


def cosine_decay(learning_rate: float, step_each_epoch: int, epochs: int) -> Any:
    """Falls to zero along half a cosine, once an epoch."""
    return _scheduled(decays.CosineDecay(learning_rate, step_each_epoch, epochs))


def linear_lr_warmup(learning_rate: Any, warmup_steps: int, start_lr: float, end_lr: float) -> Any:
    """Rises from `start_lr` to `end_lr`, then gives `learning_rate`, a number or another decay."""
    decay = decays.LinearLrWarmup(learning_rate, warmup_steps, start_lr, end_lr)
    return _scheduled(decay, name="learning_rate_warmup")
