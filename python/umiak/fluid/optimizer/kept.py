"""The rules that `paddle.optimizer` still has, with the arguments that they took in 1.x."""

from __future__ import annotations

import warnings
from collections.abc import Sequence

from ... import optimizer
from ..._C import Tensor, ops
from ...optimizer.optimizer import Clip, Decay, Step
from .base import Optimizer, ParameterList, Rate


class SGD(Optimizer, optimizer.SGD):
    """parameter -= learning_rate * gradient."""

    def __init__(
        self,
        learning_rate: Rate,
        parameter_list: ParameterList = None,
        regularization: Decay = None,
        grad_clip: Clip = None,
        name: str | None = None,
    ) -> None:
        self._construct(locals())


class Momentum(Optimizer, optimizer.Momentum):
    """SGD along a velocity, which becomes momentum * velocity + gradient."""

    def __init__(
        self,
        learning_rate: Rate,
        momentum: float,
        parameter_list: ParameterList = None,
        use_nesterov: bool = False,
        regularization: Decay = None,
        grad_clip: Clip = None,
        name: str | None = None,
    ) -> None:
        self._construct(locals(), rescale_grad=1.0)


class Adagrad(Optimizer, optimizer.Adagrad):
    """Divides by the root of the sum of all squared gradients."""

    def __init__(
        self,
        learning_rate: Rate,
        epsilon: float = 1e-06,
        parameter_list: ParameterList = None,
        regularization: Decay = None,
        grad_clip: Clip = None,
        name: str | None = None,
        initial_accumulator_value: float = 0.0,
    ) -> None:
        self._construct(locals())


class Adam(Optimizer, optimizer.Adam):
    """Adam. With `lazy_mode`, a sparse gradient updates only the rows that it holds."""

    def __init__(
        self,
        learning_rate: Rate = 0.001,
        beta1: float | Tensor = 0.9,
        beta2: float | Tensor = 0.999,
        epsilon: float = 1e-08,
        parameter_list: ParameterList = None,
        regularization: Decay = None,
        grad_clip: Clip = None,
        name: str | None = None,
        lazy_mode: bool = False,
    ) -> None:
        self._construct(locals())

    _op = ops.old_adam


class Adamax(Optimizer, optimizer.Adamax):
    """Adam with a decaying maximum in place of the second moment."""

    def __init__(
        self,
        learning_rate: Rate = 0.001,
        beta1: float = 0.9,
        beta2: float = 0.999,
        epsilon: float = 1e-08,
        parameter_list: ParameterList = None,
        regularization: Decay = None,
        grad_clip: Clip = None,
        name: str | None = None,
    ) -> None:
        self._construct(locals())


class Adadelta(Optimizer, optimizer.Adadelta):
    """Adadelta as it was published, and as 1.x ran it: with no learning rate."""

    def __init__(
        self,
        learning_rate: Rate,
        epsilon: float = 1e-06,
        rho: float = 0.95,
        parameter_list: ParameterList = None,
        regularization: Decay = None,
        grad_clip: Clip = None,
        name: str | None = None,
    ) -> None:
        if not isinstance(learning_rate, (int, float)) or learning_rate != 1:
            warnings.warn(
                "as in Paddle 1.x, fluid's Adadelta steps at a rate of 1 whatever it is given; "
                "paddle.optimizer.Adadelta has a learning rate",
                stacklevel=2,
            )
        self._construct(locals())

    def _compute(self, step: Step) -> Sequence[Tensor]:
        return super()._compute(step._replace(rate=1.0))


class RMSProp(Optimizer, optimizer.RMSProp):
    """Divides by the gradients' recent root mean square, or if `centered` by their deviation."""

    def __init__(
        self,
        learning_rate: Rate,
        rho: float = 0.95,
        epsilon: float = 1e-06,
        momentum: float = 0.0,
        centered: bool = False,
        parameter_list: ParameterList = None,
        regularization: Decay = None,
        grad_clip: Clip = None,
        name: str | None = None,
    ) -> None:
        self._construct(locals())
