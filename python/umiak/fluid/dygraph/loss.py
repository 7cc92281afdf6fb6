"""Losses as layers. A reduced one has the shape [1]."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..._C import Tensor
from ...framework.dtypes import DTypeLike
from ...nn import functional
from ...nn.functional._losses import check_reduction
from ...nn.layer.layers import Layer
from ...static._parts import make_weight
from ...static.noise import Noise
from .._conventions import at_least_1d

__all__ = ["NCE", "BCELoss", "L1Loss", "MSELoss", "NLLLoss"]


class _Reduced(Layer):
    def __init__(self, reduction: str = "mean") -> None:
        super().__init__()
        check_reduction(type(self).__name__, reduction)
        self.reduction = reduction


class MSELoss(_Reduced):
    """The mean, the sum or all of the squared errors."""

    def forward(self, input: Tensor, label: Tensor) -> Tensor:
        return at_least_1d(functional.mse_loss(input, label, self.reduction))


class L1Loss(_Reduced):
    """The mean, the sum or all of the absolute errors."""

    def forward(self, input: Tensor, label: Tensor) -> Tensor:
        return at_least_1d(functional.l1_loss(input, label, self.reduction))


class BCELoss(_Reduced):
    """The cross entropy of probabilities against targets from 0 to 1, times `weight`."""

    def __init__(self, weight: Tensor | None = None, reduction: str = "mean") -> None:
        super().__init__(reduction)
        self.weight = weight

    def forward(self, input: Tensor, label: Tensor) -> Tensor:
        loss = functional.binary_cross_entropy(input, label, self.weight, self.reduction)
        return at_least_1d(loss)


class NLLLoss(_Reduced):
    """Minus the labelled class's log-probability, times that class's `weight`."""

    def __init__(
        self, weight: Tensor | None = None, reduction: str = "mean", ignore_index: int = -100
    ) -> None:
        super().__init__(reduction)
        self.weight, self.ignore_index = weight, ignore_index

    def forward(self, input: Tensor, label: Tensor) -> Tensor:
        options = (self.weight, self.ignore_index, self.reduction)
        return at_least_1d(functional.nll_loss(input, label, *options))


class NCE(Layer):
    """`layers.nce` as a layer. As in Paddle, it only has a bias if `bias_attr` is given."""

    def __init__(
        self,
        num_total_classes: int,
        dim: int,
        sample_weight: Tensor | None = None,
        param_attr: Any = None,
        bias_attr: Any = None,
        num_neg_samples: int | None = None,
        sampler: str = "uniform",
        custom_dist: Sequence[float] | None = None,
        seed: int = 0,
        is_sparse: bool = False,
        dtype: DTypeLike = "float32",
    ) -> None:
        super().__init__(dtype=dtype)
        owner, classes = self.full_name(), num_total_classes
        self._noise = Noise(owner, classes, num_neg_samples, sampler, custom_dist, seed)
        self._sample_weight, self._is_sparse = sample_weight, is_sparse
        self.weight = make_weight(owner, [classes, dim], dtype, param_attr)
        self.bias = self.create_parameter([classes, 1], bias_attr or False, dtype, True)

    def forward(self, input: Tensor, label: Tensor, sample_weight: Tensor | None = None) -> Tensor:
        weights = self._sample_weight if sample_weight is None else sample_weight
        return self._noise.loss(input, label, self.weight, self.bias, weights, self._is_sparse)
