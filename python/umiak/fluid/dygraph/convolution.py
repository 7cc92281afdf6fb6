"""Convolution and pooling layers. `use_cudnn` is a hint."""

from __future__ import annotations

from typing import Any

from ..._C import Tensor
from ...framework.dtypes import DTypeLike
from ...nn.functional._windows import (
    FORMATS,
    Padding,
    Size,
    check_image,
    for_each_axis,
    is_channels_last,
)
from ...nn.functional.conv import convolve
from ...nn.layer.layers import Layer
from ...static._parts import channels_of, make_weight
from ...static.convolution import filter_initializer, filter_shape
from ...tensor.math import activate
from ..layers.pooling import pooled, windows_of
from ._name_scope import takes_name_scope

__all__ = ["Conv2D", "Conv2DTranspose", "Conv3D", "Conv3DTranspose", "Pool2D"]


class _Convolution(Layer):
    _axes: int
    _transposed: Any = None  # as `convolve` takes it

    @takes_name_scope(inferred="num_channels")
    def __init__(
        self,
        num_channels: int | None,
        num_filters: int,
        filter_size: Size,
        stride: Size = 1,
        padding: Padding = 0,
        dilation: Size = 1,
        groups: int | None = None,
        param_attr: Any = None,
        bias_attr: Any = None,
        use_cudnn: bool = True,
        act: str | None = None,
        dtype: DTypeLike = "float32",
    ) -> None:
        super().__init__(dtype=dtype)
        self._num_channels, self._num_filters, self._groups = num_channels, num_filters, groups
        self._filter_size = for_each_axis(filter_size, self._axes, "filter_size")
        self._stride = for_each_axis(stride, self._axes, "stride")
        self._dilation = for_each_axis(dilation, self._axes, "dilation")
        self._padding, self._act = padding, act
        self._param_attr, self._bias_attr = param_attr, bias_attr
        if num_channels is not None:
            self._add_parameters(num_channels)

    def _add_parameters(self, channels: int) -> None:
        owner, filters, kernel = self.full_name(), self._num_filters, self._filter_size
        if self._transposed is None:
            shape = filter_shape(owner, channels, filters, self._groups)
            initializer = filter_initializer(channels, kernel)
        else:
            shape, initializer = filter_shape(owner, filters, channels, self._groups), None
        self.weight = make_weight(owner, shape + kernel, self._dtype, self._param_attr, initializer)
        self.bias = self.create_parameter([filters], self._bias_attr, self._dtype, True)
        self._num_channels = channels

    def forward(self, input: Tensor) -> Tensor:
        if self._num_channels is None:
            self._add_parameters(channels_of(type(self).__name__, input, False))
        axes = self._axes
        options = (self._stride, self._padding, self._dilation, self._groups or 1, FORMATS[axes][0])
        y = convolve(axes, input, self.weight, self.bias, *options, None, self._transposed)
        return activate(y, self._act)


class Conv2D(_Convolution):
    """A convolution of images, and the activation named by `act`."""

    _axes = 2


class Conv3D(_Convolution):
    """A convolution of volumes, and the activation named by `act`."""

    _axes = 3


class Conv2DTranspose(_Convolution):
    """A transposed convolution of images, and the activation named by `act`."""

    _axes = 2

    def __init__(
        self,
        num_channels: int,
        num_filters: int,
        filter_size: Size,
        output_size: Size | None = None,
        padding: Padding = 0,
        stride: Size = 1,
        dilation: Size = 1,
        groups: int | None = None,
        param_attr: Any = None,
        bias_attr: Any = None,
        use_cudnn: bool = True,
        act: str | None = None,
        dtype: DTypeLike = "float32",
    ) -> None:
        self._transposed = (output_size, 0)
        sliding = (filter_size, stride, padding, dilation, groups)
        others = (param_attr, bias_attr, use_cudnn, act, dtype)
        super().__init__(num_channels, num_filters, *sliding, *others)


class Conv3DTranspose(_Convolution):
    """A transposed convolution of volumes, and the activation named by `act`."""

    _axes = 3
    _transposed = (None, 0)

    def __init__(
        self,
        num_channels: int,
        num_filters: int,
        filter_size: Size,
        padding: Padding = 0,
        stride: Size = 1,
        dilation: Size = 1,
        groups: int | None = None,
        param_attr: Any = None,
        bias_attr: Any = None,
        use_cudnn: bool = True,
        act: str | None = None,
        dtype: DTypeLike = "float32",
    ) -> None:
        sliding = (filter_size, stride, padding, dilation, groups)
        others = (param_attr, bias_attr, use_cudnn, act, dtype)
        super().__init__(num_channels, num_filters, *sliding, *others)


class Pool2D(Layer):
    """`layers.pool2d` as a layer."""

    @takes_name_scope()
    def __init__(
        self,
        pool_size: Size = -1,
        pool_type: str = "max",
        pool_stride: Size = 1,
        pool_padding: Padding = 0,
        global_pooling: bool = False,
        use_cudnn: bool = True,
        ceil_mode: bool = False,
        exclusive: bool = True,
        data_format: str = "NCHW",
    ) -> None:
        super().__init__()
        self._pool_type, self._exclusive, self._data_format = pool_type, exclusive, data_format
        last = is_channels_last(data_format, FORMATS[2])
        options = (pool_stride, pool_padding, global_pooling, ceil_mode, last)
        self._windows = windows_of(2, pool_size, pool_type, *options)

    def forward(self, input: Tensor) -> Tensor:
        last = check_image(input, 2, self._data_format)
        return pooled(input, self._pool_type, self._windows, self._exclusive, last)
