"""Convolution layers."""

from __future__ import annotations

import math
from typing import Any

from ..._C import Tensor
from ...device import PlaceLike
from ...framework.dtypes import DTypeLike
from ...tensor._arguments import Shape
from ..functional._windows import (
    FORMATS,
    Padding,
    Size,
    both_sides,
    for_each_axis,
    is_channels_last,
)
from ..functional.conv import convolve
from ..functional.padding import pad
from ..initializer import Normal
from .layers import Layer, list_options

__all__ = [
    "Conv1D",
    "Conv1DTranspose",
    "Conv1d",
    "Conv2D",
    "Conv2DTranspose",
    "Conv2d",
    "Conv3D",
    "Conv3DTranspose",
    "Conv3d",
]


class _ConvNd(Layer):
    _axes: int
    _padding_mode = "zeros"
    output_padding: Size = 0

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Size,
        stride: Size,
        padding: Padding,
        dilation: Size,
        groups: int,
        data_format: str | None,
    ) -> None:
        super().__init__()
        if groups < 1 or in_channels % groups or out_channels % groups:
            raise ValueError(
                f"(InvalidArgument) {groups} groups do not divide {in_channels} and {out_channels}"
            )
        self._in_channels, self._out_channels, self._groups = in_channels, out_channels, groups
        self._kernel_size = for_each_axis(kernel_size, self._axes, "kernel_size")
        self._stride = for_each_axis(stride, self._axes, "stride")
        self._dilation = for_each_axis(dilation, self._axes, "dilation")
        self._padding = padding
        self._data_format = data_format or FORMATS[self._axes][0]
        both_sides(padding, self._axes, is_channels_last(self._data_format))

    def _add_parameters(
        self,
        channels: list[int],
        weight_attr: Any,
        bias_attr: Any,
        initializer: Any = None,
        dtype: DTypeLike = None,
        device: PlaceLike = None,
    ) -> None:
        if weight_attr is False:
            raise ValueError("a convolution needs a weight, so weight_attr cannot be False")
        self._param_attr, self._bias_attr = weight_attr, bias_attr
        shape = [*channels, *self._kernel_size]
        self.weight = self.create_parameter(shape, weight_attr, dtype, False, initializer, device)
        self.bias = self.create_parameter([self._out_channels], bias_attr, dtype, True)

    def _convolve(self, x: Tensor, padding: Padding, transposed: Any = None) -> Tensor:
        options = (self._stride, padding, self._dilation, self._groups, self._data_format)
        return convolve(self._axes, x, self.weight, self.bias, *options, None, transposed)

    def extra_repr(self) -> str:
        options = list_options(
            kernel_size=self._kernel_size,
            stride=None if set(self._stride) == {1} else self._stride,
            padding=self._padding or None,
            padding_mode=None if self._padding_mode == "zeros" else self._padding_mode,
            output_padding=self.output_padding or None,
            dilation=None if set(self._dilation) == {1} else self._dilation,
            groups=None if self._groups == 1 else self._groups,
            data_format=self._data_format,
        )
        return f"{self._in_channels}, {self._out_channels}, {options}"


class _Conv(_ConvNd):
    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Size,
        stride: Size = 1,
        padding: Padding = 0,
        dilation: Size = 1,
        groups: int = 1,
        padding_mode: str = "zeros",
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str | None = None,
        *,
        bias: bool = True,
        device: PlaceLike = None,
        dtype: DTypeLike = None,
    ) -> None:
        super().__init__(
            in_channels, out_channels, kernel_size, stride, padding, dilation, groups, data_format
        )
        if padding_mode not in ("zeros", "reflect", "replicate", "circular"):
            raise ValueError(
                f"padding_mode is zeros, reflect, replicate or circular, not {padding_mode!r}"
            )
        if padding_mode != "zeros" and not isinstance(padding, int):
            raise TypeError(f"padding in the mode {padding_mode!r} must be one integer")
        self._padding_mode = padding_mode
        spread = Normal(0, math.sqrt(2 / max(in_channels * math.prod(self._kernel_size), 1)))
        channels = [out_channels, in_channels // groups]
        self._add_parameters(channels, weight_attr, bias and bias_attr, spread, dtype, device)

    def forward(self, x: Tensor) -> Tensor:
        if self._padding_mode == "zeros":
            return self._convolve(x, self._padding)
        widths = both_sides(self._padding, self._axes, False)
        return self._convolve(pad(x, widths, self._padding_mode, 0, self._data_format), 0)


class _ConvTranspose(_ConvNd):
    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Size,
        stride: Size = 1,
        padding: Padding = 0,
        output_padding: Size = 0,
        dilation: Size = 1,
        groups: int = 1,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str | None = None,
    ) -> None:
        super().__init__(
            in_channels, out_channels, kernel_size, stride, padding, dilation, groups, data_format
        )
        self.output_padding = output_padding
        self._add_parameters([in_channels, out_channels // groups], weight_attr, bias_attr)

    def forward(self, x: Tensor, output_size: Shape | int | None = None) -> Tensor:
        sizing = (output_size, self.output_padding if output_size is None else 0)
        return self._convolve(x, self._padding, sizing)


class Conv1D(_Conv):
    """`functional.conv1d` with a weight and a bias of its own. The default format is NCL."""

    _axes = 1


class Conv2D(_Conv):
    """`functional.conv2d` with a weight and a bias of its own. The default format is NCHW."""

    _axes = 2


class Conv3D(_Conv):
    """`functional.conv3d` with a weight and a bias of its own. The default format is NCDHW."""

    _axes = 3


class Conv1DTranspose(_ConvTranspose):
    """`functional.conv1d_transpose` with a weight and a bias of its own."""

    _axes = 1

    # Paddle puts `groups` before `dilation` in this layer alone.
    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Size,
        stride: Size = 1,
        padding: Padding = 0,
        output_padding: Size = 0,
        groups: int = 1,
        dilation: Size = 1,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NCL",
    ) -> None:
        window = (kernel_size, stride, padding, output_padding, dilation)
        super().__init__(
            in_channels, out_channels, *window, groups, weight_attr, bias_attr, data_format
        )


class Conv2DTranspose(_ConvTranspose):
    """`functional.conv2d_transpose` with a weight and a bias of its own."""

    _axes = 2


class Conv3DTranspose(_ConvTranspose):
    """`functional.conv3d_transpose` with a weight and a bias of its own."""

    _axes = 3


Conv1d, Conv2d, Conv3d = Conv1D, Conv2D, Conv3D
