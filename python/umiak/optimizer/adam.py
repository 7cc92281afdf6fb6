"""Adam, with weight decay in the gradient or apart from it."""

from __future__ import annotations

import numbers
from collections.abc import Sequence
from typing import Any, Callable

from .._C import Tensor, ops
from ..regularizer import WeightDecayRegularizer
from .optimizer import Clip, Decay, Optimizer, Options, Parameters, Rate
from .state import Slot, State


def _power(options: Options, beta: str, usual: float) -> Slot:
    # A program's variable has no value yet, so its power starts from the usual one, as in Paddle.
    is_variable = getattr(options[beta], "_value_index", None) is not None
    return Slot(f"{beta}_pow_acc", usual if is_variable else float(options[beta]), [1])


def adam_slots(options: Options) -> list[Slot]:
    """The two moments, the powers of their betas, and for AMSGrad the peak of the second."""
    powers = [_power(options, "beta1", 0.9), _power(options, "beta2", 0.999)]
    peak = [Slot("moment2_max")] if options.get("amsgrad") else []
    return [Slot("moment1"), Slot("moment2"), *powers, *peak]


class Adam(Optimizer):
    """Adam (Kingma and Ba, 2015).

    With `lazy_mode`, a sparse gradient updates only the rows that it holds. `use_multi_tensor` is
    a hint that umiak has no need of.
    """

    _op = ops.adam

    def __init__(
        self,
        learning_rate: Rate = 0.001,
        beta1: float | Tensor = 0.9,
        beta2: float | Tensor = 0.999,
        epsilon: float | Tensor = 1e-08,
        parameters: Parameters = None,
        weight_decay: Decay = None,
        grad_clip: Clip = None,
        lazy_mode: bool = False,
        multi_precision: bool = False,
        use_multi_tensor: bool = False,
        amsgrad: bool = False,
        name: str | None = None,
    ) -> None:
        options: Options = {
            "beta1": beta1,
            "beta2": beta2,
            "epsilon": epsilon,
            "lazy_mode": lazy_mode,
            "amsgrad": amsgrad,
        }
        super().__init__(
            learning_rate, parameters, weight_decay, grad_clip, name, multi_precision, **options
        )

    def _slots(self, parameter: Tensor, options: Options) -> Sequence[Slot]:
        return adam_slots(options)

    def _update(
        self,
        parameter: Tensor,
        grad: Tensor,
        state: State,
        rate: Any,
        decay: float,
        options: Options,
    ) -> None:
        rule = (options["beta1"], options["beta2"], options["epsilon"], options["lazy_mode"])
        self._op(state.trained, grad, *state.accumulators, rate, decay, *rule)


class AdamW(Optimizer):
    """Adam that also shrinks each weight by learning_rate * weight_decay (Loshchilov and Hutter).

    `apply_decay_param_fun(name)` says which parameters shrink, and `lr_ratio(parameter)` scales
    each one's learning rate. Moments are at least float32, whatever `use_lowprecision_moment` is.
    """

    def __init__(
        self,
        learning_rate: Rate = 0.001,
        beta1: float | Tensor = 0.9,
        beta2: float | Tensor = 0.999,
        epsilon: float | Tensor = 1e-08,
        parameters: Parameters = None,
        weight_decay: float | Tensor = 0.01,
        use_lowprecision_moment: bool = False,
        lr_ratio: Callable[[Tensor], float] | None = None,
        apply_decay_param_fun: Callable[[str], bool] | None = None,
        grad_clip: Clip = None,
        lazy_mode: bool = False,
        multi_precision: bool = False,
        amsgrad: bool = False,
        name: str | None = None,
    ) -> None:
        if not isinstance(weight_decay, (numbers.Real, Tensor)):
            raise TypeError(f"AdamW: weight_decay is a number, not {type(weight_decay).__name__}")
        options: Options = {
            "beta1": beta1,
            "beta2": beta2,
            "epsilon": epsilon,
            "lazy_mode": lazy_mode,
            "amsgrad": amsgrad,
            "shrink": weight_decay,
        }
        super().__init__(
            learning_rate, parameters, None, grad_clip, name, multi_precision, **options
        )
        self._lr_ratio, self._apply_decay_param_fun = lr_ratio, apply_decay_param_fun

    def _slots(self, parameter: Tensor, options: Options) -> Sequence[Slot]:
        return adam_slots(options)

    def _shared_regularizer(self, options: Options) -> WeightDecayRegularizer | None:
        return None  # a group's "weight_decay" shrinks the weights too

    def _update(
        self,
        parameter: Tensor,
        grad: Tensor,
        state: State,
        rate: Any,
        decay: float,
        options: Options,
    ) -> None:
        decays = self._apply_decay_param_fun
        shrink = options.get("weight_decay", options["shrink"])
        if shrink is None or (decays and not decays(parameter.name)):
            shrink = 0.0
        if self._lr_ratio:
            rate = rate * self._lr_ratio(parameter)
        rule = (options["beta1"], options["beta2"], options["epsilon"], options["lazy_mode"])
        ops.adamw(state.trained, grad, *state.accumulators, rate, decay, *rule, shrink)
