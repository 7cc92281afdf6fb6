"""Losses as layers."""

from __future__ import annotations

from ..._C import Tensor
from .. import functional
from .layers import Layer


class CrossEntropyLoss(Layer):
    """`functional.cross_entropy` with its options fixed."""

    def __init__(
        self,
        weight: Tensor | None = None,
        ignore_index: int = -100,
        reduction: str = "mean",
        soft_label: bool = False,
        axis: int = -1,
        use_softmax: bool = True,
        label_smoothing: float = 0.0,
        name: str | None = None,
    ) -> None:
        super().__init__()
        self.weight, self.ignore_index, self.reduction = weight, ignore_index, reduction
        self._options = (soft_label, axis, use_softmax, label_smoothing, name)

    def forward(self, input: Tensor, label: Tensor) -> Tensor:
        return functional.cross_entropy(
            input, label, self.weight, self.ignore_index, self.reduction, *self._options
        )


class MSELoss(Layer):
    """`functional.mse_loss` with its reduction fixed."""

    def __init__(self, reduction: str = "mean") -> None:
        super().__init__()
        self.reduction = reduction

    def forward(self, input: Tensor, label: Tensor) -> Tensor:
        return functional.mse_loss(input, label, self.reduction)
