"""The rules that only 1.x has, composed of other ops."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Callable

from ..._C import Tensor, ops
from ...optimizer.adam import adam_slots
from ...optimizer.adam_variants import next_moments, trust_ratio
from ...optimizer.adaptive import blend
from ...optimizer.optimizer import Clip, Decay, Options, Step
from ...optimizer.state import Slot
from .base import Optimizer, ParameterList, Rate


class DecayedAdagrad(Optimizer):
    """Adagrad over a moving average of the squared gradients."""

    def __init__(
        self,
        learning_rate: Rate,
        decay: float = 0.95,
        epsilon: float = 1e-06,
        parameter_list: ParameterList = None,
        regularization: Decay = None,
        grad_clip: Clip = None,
        name: str | None = None,
    ) -> None:
        self._construct(locals())

    def _slots(self, parameter: Tensor, options: Options) -> Sequence[Slot]:
        return [Slot("moment")]

    def _compute(self, step: Step) -> Sequence[Tensor]:
        square = blend(step.state[0], ops.square(step.grad), step.options["decay"])
        return step.grad * step.rate / (ops.sqrt(square) + step.options["epsilon"]), square


class Ftrl(Optimizer):
    """Follows the regularized leader, which makes weights sparse (McMahan and others, 2013)."""

    def __init__(
        self,
        learning_rate: Rate,
        l1: float = 0.0,
        l2: float = 0.0,
        lr_power: float = -0.5,
        parameter_list: ParameterList = None,
        regularization: Decay = None,
        grad_clip: Clip = None,
        name: str | None = None,
    ) -> None:
        self._construct(locals())

    def _slots(self, parameter: Tensor, options: Options) -> Sequence[Slot]:
        return [Slot("squared"), Slot("linear")]

    def _compute(self, step: Step) -> Sequence[Tensor]:
        (before, linear), options = step.state, step.options
        squares, power = before + ops.square(step.grad), -options["lr_power"]
        stiffness = squares**power / step.rate
        linear = linear + step.grad - (stiffness - before**power / step.rate) * step.weight
        best = (ops.sign(linear) * options["l1"] - linear) / (stiffness + 2 * options["l2"])
        return step.weight - ops.where(ops.abs(linear) > options["l1"], best, 0), squares, linear


class LarsMomentum(Optimizer):
    """Momentum whose rate is scaled to the norm of each parameter (You and others, 2017)."""

    def __init__(
        self,
        learning_rate: Rate,
        momentum: float,
        lars_coeff: float = 0.001,
        lars_weight_decay: float = 0.0005,
        parameter_list: ParameterList = None,
        regularization: Decay = None,
        grad_clip: Clip = None,
        name: str | None = None,
    ) -> None:
        self._construct(locals())

    def _slots(self, parameter: Tensor, options: Options) -> Sequence[Slot]:
        return [Slot("velocity")]

    def _compute(self, step: Step) -> Sequence[Tensor]:
        options, decay = step.options, step.options["lars_weight_decay"]
        size, slope = (ops.sqrt(ops.squared_norm(x)) for x in (step.weight, step.grad))
        trust = size * options["lars_coeff"] / (slope + size * decay)
        rate = ops.where((size > 0) & (slope > 0), trust, 1) * step.rate
        velocity = step.state[0] * options["momentum"] + (step.grad + step.weight * decay) * rate
        return velocity, velocity


class Lamb(Optimizer):
    """Lamb as 1.x had it: the moments are not corrected for their start at zero."""

    def __init__(
        self,
        learning_rate: Rate = 0.001,
        lamb_weight_decay: float = 0.01,
        beta1: float = 0.9,
        beta2: float = 0.999,
        epsilon: float = 1e-06,
        parameter_list: ParameterList = None,
        regularization: Decay = None,
        grad_clip: Clip = None,
        exclude_from_weight_decay_fn: Callable[[Tensor], bool] | None = None,
        name: str | None = None,
    ) -> None:
        self._construct(locals())

    def _slots(self, parameter: Tensor, options: Options) -> Sequence[Slot]:
        return adam_slots(options)

    def _compute(self, step: Step) -> Sequence[Tensor]:
        options, excludes = step.options, step.options["exclude_from_weight_decay_fn"]
        mean, square = next_moments(step, *step.state[:2])
        decay = 0 if excludes and excludes(step.parameter) else options["lamb_weight_decay"]
        move = mean / (ops.sqrt(square) + options["epsilon"]) + step.weight * decay
        return move * (trust_ratio(step.weight, move) * step.rate), mean, square


class Dpsgd(Optimizer):
    """SGD along a gradient of norm `clip` at most, with noise of deviation sigma / batch_size."""

    def __init__(
        self,
        learning_rate: Rate = 0.001,
        clip: float = 0.9,
        batch_size: float = 0.999,
        sigma: float = 1e-08,
        parameter_list: ParameterList = None,
    ) -> None:
        super().__init__(learning_rate, parameter_list, limit=clip, noise=sigma / batch_size)

    def _compute(self, step: Step) -> Sequence[Tensor]:
        excess = ops.maximum(ops.sqrt(ops.squared_norm(step.grad)) / step.options["limit"], 1)
        noise = ops.normal(step.weight.shape, step.weight.dtype, 0, step.options["noise"], 0)
        return [(step.grad / excess + noise) * step.rate]
