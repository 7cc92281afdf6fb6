"""Optimizers that give each weight a step size of its own, composed of other ops."""

from __future__ import annotations

from collections.abc import Sequence

from .._C import Tensor, ops
from .optimizer import Clip, Decay, Optimizer, Options, Parameters, Rate, Step
from .state import Slot


def blend(average: Tensor, value: Tensor, keep: float) -> Tensor:
    """The next value of a moving average."""
    return average * keep + value * (1 - keep)


class Adagrad(Optimizer):
    """Divides by the root of the sum of all squared gradients (Duchi and others, 2011)."""

    def __init__(
        self,
        learning_rate: Rate,
        epsilon: float = 1e-06,
        parameters: Parameters = None,
        weight_decay: Decay = None,
        grad_clip: Clip = None,
        name: str | None = None,
        initial_accumulator_value: float = 0.0,
    ) -> None:
        options: Options = {
            "epsilon": epsilon,
            "initial_accumulator_value": initial_accumulator_value,
        }
        super().__init__(learning_rate, parameters, weight_decay, grad_clip, name, **options)

    def _slots(self, parameter: Tensor, options: Options) -> Sequence[Slot]:
        return [Slot("moment", options["initial_accumulator_value"])]

    def _compute(self, step: Step) -> Sequence[Tensor]:
        total = step.state[0] + ops.square(step.grad)
        return step.grad * step.rate / (ops.sqrt(total) + step.options["epsilon"]), total


class Adadelta(Optimizer):
    """Scales by the recent size of the steps over that of the gradients (Zeiler, 2012)."""

    def __init__(
        self,
        learning_rate: Rate = 0.001,
        epsilon: float = 1e-06,
        rho: float = 0.95,
        parameters: Parameters = None,
        weight_decay: Decay = None,
        grad_clip: Clip = None,
        name: str | None = None,
    ) -> None:
        options: Options = {"epsilon": epsilon, "rho": rho}
        super().__init__(learning_rate, parameters, weight_decay, grad_clip, name, **options)

    def _slots(self, parameter: Tensor, options: Options) -> Sequence[Slot]:
        return [Slot("_avg_squared_grad"), Slot("_avg_squared_update")]

    def _compute(self, step: Step) -> Sequence[Tensor]:
        (grads, moves), rho, epsilon = step.state, step.options["rho"], step.options["epsilon"]
        grads = blend(grads, ops.square(step.grad), rho)
        move = ops.sqrt((moves + epsilon) / (grads + epsilon)) * step.grad
        return move * step.rate, grads, blend(moves, ops.square(move), rho)


class RMSProp(Optimizer):
    """Divides by the gradients' recent root mean square, or if `centered` by their deviation."""

    def __init__(
        self,
        learning_rate: Rate,
        rho: float = 0.95,
        epsilon: float = 1e-06,
        momentum: float = 0.0,
        centered: bool = False,
        parameters: Parameters = None,
        weight_decay: Decay = None,
        grad_clip: Clip = None,
        name: str | None = None,
    ) -> None:
        options: Options = {
            "rho": rho,
            "epsilon": epsilon,
            "momentum": momentum,
            "centered": centered,
        }
        super().__init__(learning_rate, parameters, weight_decay, grad_clip, name, **options)

    def _slots(self, parameter: Tensor, options: Options) -> Sequence[Slot]:
        return [Slot("momentum"), Slot("mean_square"), Slot("mean_grad")]

    def _compute(self, step: Step) -> Sequence[Tensor]:
        (move, square, mean), grad, options = step.state, step.grad, step.options
        variance = square = blend(square, ops.square(grad), options["rho"])
        centre = []
        if options["centered"]:
            centre = [blend(mean, grad, options["rho"])]
            variance = square - ops.square(centre[0])
        push = grad * step.rate / ops.sqrt(variance + options["epsilon"])
        move = move * options["momentum"] + push if options["momentum"] else push
        return move, move, square, *centre


class Rprop(Optimizer):
    """Steps by the gradient's sign, further while it holds (Riedmiller and Braun, 1993).

    A step size starts as `learning_rate`, and shrinks and grows by `etas`. It is for whole batches.
    """

    def __init__(
        self,
        learning_rate: float = 0.001,
        learning_rate_range: tuple[float, float] = (1e-05, 50),
        parameters: Parameters = None,
        etas: tuple[float, float] = (0.5, 1.2),
        grad_clip: Clip = None,
        multi_precision: bool = False,
        name: str | None = None,
    ) -> None:
        if not 0 < learning_rate_range[0] <= learning_rate <= learning_rate_range[1]:
            raise ValueError(f"Rprop: {learning_rate} is not within {learning_rate_range}, above 0")
        if not 0 < etas[0] < 1 < etas[1]:
            raise ValueError(f"Rprop: etas must be in (0, 1) and above 1, not {etas}")
        options: Options = {"learning_rate_range": learning_rate_range, "etas": etas}
        super().__init__(
            learning_rate, parameters, None, grad_clip, name, multi_precision, **options
        )

    def _slots(self, parameter: Tensor, options: Options) -> Sequence[Slot]:
        return [Slot("prevs"), Slot("learning_rates", self.get_lr())]

    def _compute(self, step: Step) -> Sequence[Tensor]:
        (before, sizes), (shrink, grow) = step.state, step.options["etas"]
        agreement = ops.sign(step.grad) * ops.sign(before)
        sizes = ops.where(
            agreement > 0, sizes * grow, ops.where(agreement < 0, sizes * shrink, sizes)
        )
        sizes = ops.clip(sizes, *step.options["learning_rate_range"])
        grad = ops.where(agreement < 0, 0, step.grad)
        return ops.sign(grad) * sizes, grad, sizes
