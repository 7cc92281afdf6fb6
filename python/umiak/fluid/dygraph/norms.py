"""Norms, and PRelu."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from ..._C import Tensor
from ...framework.dtypes import DTypeLike
from ...nn import functional
from ...nn.functional._windows import Size, is_channels_last, listed
from ...nn.initializer import Constant
from ...nn.layer import norm, spectral
from ...nn.layer.layers import Layer
from ...static._parts import make_weight
from ...static.norms import affine_parameters, slope_shape, sloped
from ...tensor.math import activate
from ._name_scope import takes_name_scope

__all__ = ["BatchNorm", "GroupNorm", "InstanceNorm", "LayerNorm", "PRelu", "SpectralNorm"]


class BatchNorm(norm.BatchNorm):
    """`nn.BatchNorm`, which may be given a name scope first."""

    __init__ = takes_name_scope()(norm.BatchNorm.__init__)


class SpectralNorm(spectral.SpectralNorm):
    """`nn.SpectralNorm`, whose input is called `weight`."""

    def forward(self, weight: Tensor) -> Tensor:
        return super().forward(weight)


class InstanceNorm(Layer):
    """Standardises each channel of each sample, and applies `scale` and `bias`."""

    def __init__(
        self,
        num_channels: int,
        epsilon: float = 1e-05,
        param_attr: Any = None,
        bias_attr: Any = None,
        dtype: DTypeLike = "float32",
    ) -> None:
        super().__init__(dtype=dtype)
        self.scale, self.bias = affine_parameters(
            self.full_name(), dtype, num_channels, param_attr, bias_attr
        )
        self._epsilon = epsilon

    def forward(self, input: Tensor) -> Tensor:
        return functional.instance_norm(input, weight=self.scale, bias=self.bias, eps=self._epsilon)


class LayerNorm(Layer):
    """Standardises over the last axes, and applies the activation named by `act`."""

    def __init__(
        self,
        normalized_shape: Size,
        scale: bool = True,
        shift: bool = True,
        epsilon: float = 1e-05,
        param_attr: Any = None,
        bias_attr: Any = None,
        act: str | None = None,
        dtype: DTypeLike = "float32",
    ) -> None:
        super().__init__(dtype=dtype)
        self._normalized_shape, self._epsilon, self._act = listed(normalized_shape), epsilon, act
        size = math.prod(self._normalized_shape)
        attrs = (param_attr if scale else False, bias_attr if shift else False)
        self.weight, self.bias = affine_parameters(self.full_name(), dtype, size, *attrs)

    def forward(self, input: Tensor) -> Tensor:
        options = (self.weight, self.bias, self._epsilon)
        return activate(functional.layer_norm(input, self._normalized_shape, *options), self._act)


class GroupNorm(Layer):
    """`functional.group_norm`. As in Paddle, it only has a parameter whose attr is given."""

    def __init__(
        self,
        channels: int,
        groups: int,
        epsilon: float = 1e-05,
        param_attr: Any = None,
        bias_attr: Any = None,
        act: str | None = None,
        data_layout: str = "NCHW",
        dtype: DTypeLike = "float32",
    ) -> None:
        super().__init__(dtype=dtype)
        is_channels_last(data_layout)
        self._groups, self._epsilon, self._act = groups, epsilon, act
        self._data_layout = data_layout
        attrs = (param_attr or False, bias_attr or False)
        self.weight, self.bias = affine_parameters(self.full_name(), dtype, channels, *attrs)

    def forward(self, input: Tensor) -> Tensor:
        options = (self._epsilon, self.weight, self.bias, self._data_layout)
        return activate(functional.group_norm(input, self._groups, *options), self._act)


class PRelu(Layer):
    """`layers.prelu` as a layer. As in Paddle, its slopes start at 1."""

    def __init__(
        self,
        mode: str,
        channel: int | None = None,
        input_shape: Sequence[int] | None = None,
        param_attr: Any = None,
        dtype: DTypeLike = "float32",
    ) -> None:
        super().__init__("prelu", dtype)
        shape: Any = [1, channel] if mode == "channel" else input_shape
        if (mode == "channel" and channel is None) or (mode == "element" and shape is None):
            raise AssertionError("PRelu: 'channel' needs channel, and 'element' needs input_shape")
        self._mode = mode
        self.weight = make_weight(
            self.full_name(), slope_shape(mode, shape), dtype, param_attr, Constant(1)
        )

    def forward(self, input: Tensor) -> Tensor:
        return sloped(input, self.weight, self._mode)
