"""Relatives of Adam, composed of other ops."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Callable

from .._C import Tensor, ops
from .adam import adam_slots
from .adaptive import blend
from .optimizer import Clip, Decay, Optimizer, Options, Parameters, Rate, Step
from .state import Slot


def next_moments(step: Step, mean: Tensor, square: Tensor) -> tuple[Tensor, Tensor]:
    """The moving averages of the gradient and of its square."""
    grad, options = step.grad, step.options
    return blend(mean, grad, options["beta1"]), blend(square, ops.square(grad), options["beta2"])


def trust_ratio(weight: Tensor, move: Tensor) -> Tensor:
    """The norm of the weight over that of the move, or 1 if either is zero."""
    size, stride = ops.squared_norm(weight), ops.squared_norm(move)
    return ops.where((size > 0) & (stride > 0), ops.sqrt(size / stride), 1)


def _number(power: Tensor) -> Tensor:
    return ops.reshape(power, [])


class _WithBetas(Optimizer):
    def __init__(
        self,
        learning_rate: Rate = 0.001,
        beta1: float = 0.9,
        beta2: float = 0.999,
        epsilon: float = 1e-08,
        parameters: Parameters = None,
        weight_decay: Decay = None,
        grad_clip: Clip = None,
        name: str | None = None,
    ) -> None:
        options: Options = {"beta1": beta1, "beta2": beta2, "epsilon": epsilon}
        super().__init__(learning_rate, parameters, weight_decay, grad_clip, name, **options)


class Adamax(_WithBetas):
    """Adam with a decaying maximum in place of the second moment (Kingma and Ba, 2015)."""

    def _slots(self, parameter: Tensor, options: Options) -> Sequence[Slot]:
        return [
            Slot("moment"),
            Slot("inf_norm"),
            Slot("beta1_pow_acc", float(options["beta1"]), [1]),
        ]

    def _compute(self, step: Step) -> Sequence[Tensor]:
        (mean, peak, power), options = step.state, step.options
        mean = blend(mean, step.grad, options["beta1"])
        peak = ops.maximum(ops.abs(step.grad), peak * options["beta2"] + options["epsilon"])
        move = mean / peak * (step.rate / (1 - _number(power)))
        return move, mean, peak, power * options["beta1"]


class Lamb(Optimizer):
    """AdamW whose step is scaled to the norm of each parameter (You and others, 2020).

    A parameter that does not decay takes Adam's step as it is, unless `always_adapt` is set.
    """

    def __init__(
        self,
        learning_rate: Rate = 0.001,
        lamb_weight_decay: float = 0.01,
        beta1: float = 0.9,
        beta2: float = 0.999,
        epsilon: float = 1e-06,
        parameters: Parameters = None,
        grad_clip: Clip = None,
        exclude_from_weight_decay_fn: Callable[[Tensor], bool] | None = None,
        multi_precision: bool = False,
        always_adapt: bool = False,
        name: str | None = None,
    ) -> None:
        options: Options = {
            "lamb_weight_decay": lamb_weight_decay,
            "beta1": beta1,
            "beta2": beta2,
            "epsilon": epsilon,
            "exclude_from_weight_decay_fn": exclude_from_weight_decay_fn,
            "always_adapt": always_adapt,
        }
        super().__init__(
            learning_rate, parameters, None, grad_clip, name, multi_precision, **options
        )

    def _slots(self, parameter: Tensor, options: Options) -> Sequence[Slot]:
        return adam_slots(options)

    def _compute(self, step: Step) -> Sequence[Tensor]:
        (mean, square, power1, power2), options = step.state, step.options
        mean, square = next_moments(step, mean, square)
        excludes = options["exclude_from_weight_decay_fn"]
        decay = 0 if excludes and excludes(step.parameter) else options["lamb_weight_decay"]
        spread = ops.sqrt(square / (1 - _number(power2))) + options["epsilon"]
        move, rate = mean / (1 - _number(power1)) / spread + step.weight * decay, step.rate
        if decay > 0 or options["always_adapt"]:
            rate = trust_ratio(step.weight, move) * rate
        return move * rate, mean, square, power1 * options["beta1"], power2 * options["beta2"]


class NAdam(Optimizer):
    """Adam with Nesterov's momentum, which grows as `momentum_decay` says (Dozat, 2016)."""

    def __init__(
        self,
        learning_rate: Rate = 0.002,
        beta1: float = 0.9,
        beta2: float = 0.999,
        epsilon: float = 1e-08,
        momentum_decay: float = 0.004,
        parameters: Parameters = None,
        weight_decay: Decay = None,
        grad_clip: Clip = None,
        name: str | None = None,
    ) -> None:
        options: Options = {
            "beta1": beta1,
            "beta2": beta2,
            "epsilon": epsilon,
            "momentum_decay": momentum_decay,
        }
        super().__init__(learning_rate, parameters, weight_decay, grad_clip, name, **options)

    def _slots(self, parameter: Tensor, options: Options) -> Sequence[Slot]:
        products = [Slot(role, 1) for role in ("momentum_decay_pow", "beta2_pow", "mu_product")]
        return [*products, Slot("moment1"), Slot("moment2")]

    def _compute(self, step: Step) -> Sequence[Tensor]:
        (fading, power2, product, mean, square), options = step.state, step.options
        mean, square = next_moments(step, mean, square)
        fading, power2 = fading * 0.96, power2 * options["beta2"]
        now, then = (
            (1 - 0.5 * base ** options["momentum_decay"]) * options["beta1"]
            for base in (fading, fading * 0.96)
        )
        product = product * now
        ahead = then * mean / (1 - product * then) + (1 - now) * step.grad / (1 - product)
        spread = ops.sqrt(square / (1 - power2)) + options["epsilon"]
        return ahead / spread * step.rate, fading, power2, product, mean, square


class RAdam(_WithBetas):
    """Adam that ignores the second moment until it can be trusted (Liu and others, 2020)."""

    def _slots(self, parameter: Tensor, options: Options) -> Sequence[Slot]:
        products = [Slot(role, 1) for role in ("beta1_pow", "beta2_pow", "rho")]
        return [*products, Slot("moment1"), Slot("moment2")]

    def _compute(self, step: Step) -> Sequence[Tensor]:
        (power1, power2, lag, mean, square), options = step.state, step.options
        mean, square = next_moments(step, mean, square)
        beta2 = options["beta2"]
        power1, power2 = power1 * options["beta1"], power2 * beta2
        lag = (lag * (beta2 - power2) + power2) / (1 - power2)  # t * beta2^t / (1 - beta2^t)
        limit = 2 / (1 - beta2) - 1
        length = limit - 2 * lag
        trust = (length - 4) * (length - 2) * limit / (length * ((limit - 4) * (limit - 2)))
        scale = ops.sqrt(trust * (1 - power2)) / (ops.sqrt(square) + options["epsilon"])
        move = mean / (1 - power1) * ops.where(length > 5, scale, 1) * step.rate
        return move, power1, power2, lag, mean, square
