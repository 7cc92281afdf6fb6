"""Steps along the gradient, or along an average of gradients."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._C import Tensor, ops
from ..framework import dtypes
from .optimizer import Clip, Decay, Optimizer, Options, Parameters, Rate, Step
from .state import Slot, State


class SGD(Optimizer):
    """parameter -= learning_rate * gradient."""

    def __init__(
        self,
        learning_rate: Rate = 0.001,
        parameters: Parameters = None,
        weight_decay: Decay = None,
        grad_clip: Clip = None,
        multi_precision: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__(learning_rate, parameters, weight_decay, grad_clip, name, multi_precision)

    def _update(
        self,
        parameter: Tensor,
        grad: Tensor,
        state: State,
        rate: Any,
        decay: float,
        options: Options,
    ) -> None:
        ops.sgd(state.trained, grad, rate, decay)


class Momentum(Optimizer):
    """SGD along a velocity, which becomes momentum * velocity + rescale_grad * gradient.

    `use_multi_tensor` is a hint that umiak has no need of.
    """

    def __init__(
        self,
        learning_rate: Rate = 0.001,
        momentum: float = 0.9,
        parameters: Parameters = None,
        use_nesterov: bool = False,
        weight_decay: Decay = None,
        grad_clip: Clip = None,
        multi_precision: bool = False,
        rescale_grad: float = 1.0,
        use_multi_tensor: bool = False,
        name: str | None = None,
    ) -> None:
        options: Options = {
            "momentum": momentum,
            "use_nesterov": use_nesterov,
            "rescale_grad": rescale_grad,
        }
        super().__init__(
            learning_rate, parameters, weight_decay, grad_clip, name, multi_precision, **options
        )

    def _slots(self, parameter: Tensor, options: Options) -> Sequence[Slot]:
        return [Slot("velocity")]

    def _update(
        self,
        parameter: Tensor,
        grad: Tensor,
        state: State,
        rate: Any,
        decay: float,
        options: Options,
    ) -> None:
        rule = (options["momentum"], options["rescale_grad"], options["use_nesterov"])
        ops.momentum(state.trained, grad, *state.accumulators, rate, decay, *rule)


class ASGD(Optimizer):
    """SGD along the mean of the last `batch_num` gradients (Schmidt and others, 2013)."""

    def __init__(
        self,
        learning_rate: Rate = 0.001,
        batch_num: int = 1,
        parameters: Parameters = None,
        weight_decay: Decay = None,
        grad_clip: Clip = None,
        multi_precision: bool = False,
        name: str | None = None,
    ) -> None:
        if batch_num is None or batch_num <= 0:
            raise ValueError(f"ASGD: batch_num must be positive, not {batch_num}")
        super().__init__(
            learning_rate,
            parameters,
            weight_decay,
            grad_clip,
            name,
            multi_precision,
            batch_num=batch_num,
        )

    def _slots(self, parameter: Tensor, options: Options) -> Sequence[Slot]:
        history = Slot("y", shape=[options["batch_num"], *parameter.shape])
        return [Slot("d"), Slot("m", shape=[1], dtype=dtypes.int64), history]

    def _compute(self, step: Step) -> Sequence[Tensor]:
        total, steps, history = step.state
        place = ops.reshape(steps, []) % len(history)
        total = total - ops.gather(history, place, 0) + step.grad
        if history._value_index is None:  # one row is written, where a program copies them all
            ops.store_state(history[int(place)], step.grad)
        else:
            ops.store_state(history, ops.scatter(history, step.grad, place, 0, False))
        count = ops.cast(ops.minimum(ops.reshape(steps, []) + 1, len(history)), total.dtype)
        return total * (step.rate / count), total, steps + 1
