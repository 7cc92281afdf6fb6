from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any, Callable

from .._C import Tensor, ops
from ..nn.initializer import Constant
from ..regularizer import L2Decay
from .optimizer import Optimizer, Pairs


def _check_range(role: str, value: float | Tensor, limit: float) -> None:
    if not isinstance(value, Tensor) and not 0 <= value < limit:
        raise ValueError(f"Adam: {role} is in [0, {limit}), not {value}")


class Adam(Optimizer):
    """Adam (Kingma and Ba, 2015).

    With `lazy_mode`, a sparse gradient updates only the rows that it holds. `use_multi_tensor` is
    a hint that umiak has no need of.
    """

    def __init__(
        self,
        learning_rate: float = 0.001,
        beta1: float | Tensor = 0.9,
        beta2: float | Tensor = 0.999,
        epsilon: float | Tensor = 1e-08,
        parameters: Iterable[Tensor] | None = None,
        weight_decay: float | L2Decay | None = None,
        grad_clip: Callable[[Pairs], Pairs] | None = None,
        lazy_mode: bool = False,
        multi_precision: bool = False,
        use_multi_tensor: bool = False,
        amsgrad: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__(learning_rate, parameters, weight_decay, grad_clip, name, multi_precision)
        _check_range("beta1", beta1, 1)
        _check_range("beta2", beta2, 1)
        _check_range("epsilon", epsilon, math.inf)
        self._beta1, self._beta2, self._epsilon = beta1, beta2, epsilon
        self._lazy_mode, self._amsgrad = lazy_mode, amsgrad

    def _create_state(self, parameter: Tensor) -> list[Tensor]:
        def moment(role: str) -> Tensor:
            return self._accumulator(parameter, role, parameter.shape, Constant())

        def power(role: str, beta: float | Tensor) -> Tensor:
            return self._accumulator(parameter, role, [1], Constant(float(beta)))

        return [
            moment("moment1"),
            moment("moment2"),
            power("beta1_pow_acc", self._beta1),
            power("beta2_pow_acc", self._beta2),
            *([moment("moment2_max")] if self._amsgrad else []),
        ]

    def _update(
        self, parameter: Tensor, grad: Tensor, state: list[Tensor], rate: Any, decay: float
    ) -> None:
        options = (self._beta1, self._beta2, self._epsilon, self._lazy_mode)
        ops.adam(parameter, grad, *state, rate, decay, *options)
