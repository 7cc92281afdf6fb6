"""Normalisation layers."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from ..._C import Tensor, ops
from ...device import PlaceLike
from ...framework import dtypes, ranks
from ...framework.dtypes import DTypeLike
from ...framework.parameter import ParamAttr
from ...tensor.math import activate
from ..functional import norm
from ..functional._windows import (
    FORMATS,
    Size,
    channels_back,
    channels_first,
    is_channels_last,
    listed,
)
from ..initializer import Constant
from ._applies import AppliesToInput, alias
from .layers import Layer, list_options

__all__ = [
    "BatchNorm",
    "BatchNorm1D",
    "BatchNorm2D",
    "BatchNorm3D",
    "GroupNorm",
    "InstanceNorm1D",
    "InstanceNorm2D",
    "InstanceNorm3D",
    "LayerNorm",
    "LocalResponseNorm",
    "SyncBatchNorm",
]


class _Norm(Layer):
    _ranks: Sequence[int] = ()  # that an input may have; any, if there are none

    def _affine(
        self,
        width: int,
        weight_attr: Any,
        bias_attr: Any,
        dtype: DTypeLike = None,
        device: PlaceLike = None,
    ) -> tuple[Any, Any]:
        self._weight_attr, self._bias_attr = weight_attr, bias_attr
        weight = self.create_parameter([width], weight_attr, dtype, False, Constant(1), device)
        return weight, self.create_parameter([width], bias_attr, dtype, True)

    def _check_rank(self, x: Tensor) -> None:
        if self._ranks and x.ndim not in self._ranks:
            ranks = " or ".join(map(str, self._ranks))
            raise ValueError(
                f"(InvalidArgument) {type(self).__name__} takes {ranks} dims, not {x.shape}"
            )

    def _format(self, data_format: str | None) -> str:
        default = FORMATS[self._ranks[-1] - 2][0] if self._ranks else "NCHW"
        is_channels_last(data_format or default)
        return data_format or default


class _BatchNormBase(_Norm):
    def __init__(
        self,
        num_features: int,
        momentum: float = 0.9,
        epsilon: float = 1e-05,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str | None = None,
        use_global_stats: bool | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__()
        self._configure(num_features, momentum, epsilon, data_format, use_global_stats, name)
        names = (f"{name}_mean", f"{name}_variance") if name else (None, None)
        self._add_parameters(weight_attr, bias_attr, names, None)

    def _configure(
        self,
        num_features: int,
        momentum: float,
        epsilon: float,
        data_format: str | None,
        use_global_stats: bool | None,
        name: str | None,
    ) -> None:
        self._num_features, self._momentum, self._epsilon = num_features, momentum, epsilon
        self._data_format = self._format(data_format)
        self._use_global_stats, self._name = use_global_stats, name

    def _add_parameters(
        self, weight_attr: Any, bias_attr: Any, names: Sequence[str | None], dtype: DTypeLike
    ) -> None:
        dtype = dtypes.float64 if dtypes.as_dtype(dtype) is dtypes.float64 else dtypes.float32
        self.weight, self.bias = self._affine(self._num_features, weight_attr, bias_attr, dtype)
        self._mean, self._variance = (
            self.create_parameter(
                [self._num_features], ParamAttr(name, Constant(start), trainable=False), dtype
            )
            for name, start in zip(names, (0, 1))
        )

    def forward(self, input: Tensor) -> Tensor:
        self._check_rank(input)
        state = (self._mean, self._variance, self.weight, self.bias)
        options = (self._momentum, self._epsilon, self._data_format, self._use_global_stats)
        return norm.batch_norm(input, *state, self.training, *options)

    def extra_repr(self) -> str:
        return list_options(
            num_features=self._num_features,
            momentum=self._momentum,
            epsilon=self._epsilon,
            data_format=None if self._data_format == "NCHW" else self._data_format,
            name=self._name,
        )


class BatchNorm1D(_BatchNormBase):
    """`functional.batch_norm` for [batch, channels] or for signals, with its own state."""

    _ranks = (2, 3)


class BatchNorm2D(_BatchNormBase):
    """`functional.batch_norm` for images, with its own state."""

    _ranks = (4,)


class BatchNorm3D(_BatchNormBase):
    """`functional.batch_norm` for volumes, with its own state."""

    _ranks = (5,)


class BatchNorm(_BatchNormBase):
    """The older batch norm, for any rank, and with an activation named by `act`."""

    _param_attr, _data_layout = alias("_weight_attr"), alias("_data_format")

    def __init__(
        self,
        num_channels: int,
        act: str | None = None,
        is_test: bool = False,
        momentum: float = 0.9,
        epsilon: float = 1e-05,
        param_attr: Any = None,
        bias_attr: Any = None,
        dtype: DTypeLike = "float32",
        data_layout: str = "NCHW",
        in_place: bool = False,
        moving_mean_name: str | None = None,
        moving_variance_name: str | None = None,
        do_model_average_for_mean_and_var: bool = True,
        use_global_stats: bool = False,
        trainable_statistics: bool = False,
    ) -> None:
        Layer.__init__(self)
        uses_running = True if use_global_stats else False if trainable_statistics else None
        self._configure(num_channels, momentum, epsilon, data_layout, uses_running, None)
        self._add_parameters(param_attr, bias_attr, (moving_mean_name, moving_variance_name), dtype)
        self._act = act
        self.training = not is_test

    def forward(self, input: Tensor) -> Tensor:
        return activate(super().forward(input), self._act or None)


class SyncBatchNorm(_BatchNormBase):
    """Batch norm over the batches of all ranks. With one process, that is plain batch norm."""

    def __init__(
        self,
        num_features: int,
        momentum: float = 0.9,
        epsilon: float = 1e-05,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NCHW",
        name: str | None = None,
    ) -> None:
        super().__init__(
            num_features, momentum, epsilon, weight_attr, bias_attr, data_format, None, name
        )

    def forward(self, input: Tensor) -> Tensor:
        learns = self.training if self._use_global_stats is None else not self._use_global_stats
        if not learns or ranks.rank_count() == 1:
            return super().forward(input)
        from ...distributed._statistics import joint_moments

        last = is_channels_last(self._data_format)
        x = channels_first(input, last).astype(self._mean.dtype)
        mean, variance = joint_moments(x)
        for running, own in (self._mean, mean), (self._variance, variance):
            ops.moving_average(running, own.detach().flatten(), self._momentum)
        y = (x - mean) * ops.rsqrt(variance + self._epsilon)
        y = y if self.weight is None else y * self.weight.reshape(mean.shape)
        y = y if self.bias is None else y + self.bias.reshape(mean.shape)
        return channels_back(y.astype(input.dtype), last)

    @classmethod
    def convert_sync_batchnorm(cls, layer: Layer) -> Layer:
        """Replaces each BatchNorm1D, 2D or 3D in `layer` by one of these with the same state."""
        converted = layer
        if isinstance(layer, (BatchNorm1D, BatchNorm2D, BatchNorm3D)):
            converted = cls(
                layer._num_features,
                layer._momentum,
                layer._epsilon,
                False,
                False,
                layer._data_format,
            )
            for name in ("weight", "bias", "_mean", "_variance", "_use_global_stats", "training"):
                setattr(converted, name, getattr(layer, name))
        for name, child in layer.named_children():
            converted.add_sublayer(name, cls.convert_sync_batchnorm(child))
        return converted


class _InstanceNormBase(_Norm):
    def __init__(
        self,
        num_features: int,
        epsilon: float = 1e-05,
        momentum: float = 0.9,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__()
        self._num_features, self._epsilon, self._momentum = num_features, epsilon, momentum
        self._data_format = self._format(data_format)
        self.scale, self.bias = self._affine(num_features, weight_attr, bias_attr)

    def forward(self, input: Tensor) -> Tensor:
        self._check_rank(input)
        return norm.instance_norm(
            input,
            weight=self.scale,
            bias=self.bias,
            eps=self._epsilon,
            data_format=self._data_format,
        )

    def extra_repr(self) -> str:
        return list_options(num_features=self._num_features, epsilon=self._epsilon)


class InstanceNorm1D(_InstanceNormBase):
    """Standardises each channel of each signal."""

    _ranks = (2, 3)


class InstanceNorm2D(_InstanceNormBase):
    """Standardises each channel of each image."""

    _ranks = (4,)


class InstanceNorm3D(_InstanceNormBase):
    """Standardises each channel of each volume."""

    _ranks = (5,)


class GroupNorm(_Norm):
    """Standardises each sample's groups of channels."""

    def __init__(
        self,
        num_groups: int,
        num_channels: int,
        epsilon: float = 1e-05,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NCHW",
        name: str | None = None,
        *,
        affine: bool = True,
        device: PlaceLike = None,
        dtype: DTypeLike = None,
    ) -> None:
        super().__init__()
        self._num_groups, self._num_channels, self._epsilon = num_groups, num_channels, epsilon
        self._data_format = self._format(data_format)
        attrs = (affine and weight_attr, affine and bias_attr)
        self.weight, self.bias = self._affine(num_channels, *attrs, dtype, device)
        for parameter in self.parameters():  # Paddle freezes them in this norm alone
            if parameter.optimize_attr["learning_rate"] == 0:
                parameter.trainable = False

    def forward(self, input: Tensor) -> Tensor:
        return norm.group_norm(
            input, self._num_groups, self._epsilon, self.weight, self.bias, self._data_format
        )

    def extra_repr(self) -> str:
        return list_options(
            num_groups=self._num_groups, num_channels=self._num_channels, epsilon=self._epsilon
        )


class LayerNorm(_Norm):
    """Standardises over the last axes, which have `normalized_shape`."""

    def __init__(
        self,
        normalized_shape: Size,
        epsilon: float = 1e-05,
        weight_attr: Any = None,
        bias_attr: Any = None,
        name: str | None = None,
        *,
        elementwise_affine: bool = True,
        bias: bool = True,
        device: PlaceLike = None,
        dtype: DTypeLike = None,
    ) -> None:
        super().__init__()
        self._normalized_shape = listed(normalized_shape)
        self._epsilon = epsilon
        attrs = (elementwise_affine and weight_attr, elementwise_affine and bias and bias_attr)
        width = math.prod(self._normalized_shape)
        self.weight, self.bias = self._affine(width, *attrs, dtype, device)

    def forward(self, input: Tensor) -> Tensor:
        return norm.layer_norm(input, self._normalized_shape, self.weight, self.bias, self._epsilon)

    def extra_repr(self) -> str:
        return list_options(normalized_shape=self._normalized_shape, epsilon=self._epsilon)


class LocalResponseNorm(AppliesToInput, function=norm.local_response_norm):
    """`functional.local_response_norm` as a layer."""

    def __init__(
        self,
        size: int,
        alpha: float = 0.0001,
        beta: float = 0.75,
        k: float = 1.0,
        data_format: str = "NCHW",
        name: str | None = None,
    ) -> None:
        super().__init__(locals())
