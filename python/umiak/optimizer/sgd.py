from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Callable

from .._C import Tensor, ops
from ..regularizer import L2Decay
from .optimizer import Optimizer, Pairs


class SGD(Optimizer):
    """parameter -= learning_rate * gradient."""

    def __init__(
        self,
        learning_rate: float = 0.001,
        parameters: Iterable[Tensor] | None = None,
        weight_decay: float | L2Decay | None = None,
        grad_clip: Callable[[Pairs], Pairs] | None = None,
        multi_precision: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__(learning_rate, parameters, weight_decay, grad_clip, name, multi_precision)

    def _update(
        self, parameter: Tensor, grad: Tensor, state: list[Tensor], rate: Any, decay: float
    ) -> None:
        ops.sgd(parameter, grad, rate, decay)
