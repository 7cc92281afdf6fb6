"""Convolutions as functions that make their own parameters. `use_cudnn` is a hint."""

from __future__ import annotations

import math
from typing import Any, Callable

from .._C import Tensor
from ..framework.parameter import make_parameter
from ..nn.functional._windows import both_sides, check_image, for_each_axis
from ..nn.functional.conv import convolve
from ..nn.initializer import Normal
from ..tensor._arguments import documented
from ..tensor.math import activate
from ..utils import unique_name
from ._parts import channels_of, make_weight


def filter_shape(owner: str, channels: int, filters: int, groups: int | None) -> list[int]:
    """The first two dims of a convolution's weight."""
    groups = 1 if groups is None else groups
    if groups < 1 or filters < 1 or channels % groups or filters % groups:
        raise ValueError(
            f"(InvalidArgument) {owner}: {channels} channels and {filters} filters "
            f"cannot form {groups} groups"
        )
    return [filters, channels // groups]


def filter_initializer(channels: int, kernel: list[int]) -> Normal:
    """He's initializer. As in Paddle, it counts the channels of all groups."""
    return Normal(0, math.sqrt(2 / (channels * math.prod(kernel))))


def _owner(kind: str, is_depthwise: bool) -> str:
    """Paddle names the parameters after the operator that it picks."""
    return unique_name.generate(f"depthwise_{kind}" if is_depthwise and "2d" in kind else kind)


def _convolution(axes: int, default_format: str) -> Callable[..., Tensor]:
    kind = f"conv{axes}d"

    def function(
        input: Tensor,
        num_filters: int,
        filter_size: Any,
        stride: Any = 1,
        padding: Any = 0,
        dilation: Any = 1,
        groups: int | None = None,
        param_attr: Any = None,
        bias_attr: Any = None,
        use_cudnn: bool = True,
        act: str | None = None,
        name: str | None = None,
        data_format: str = default_format,
    ) -> Tensor:
        channels = channels_of(kind, input, check_image(input, axes, data_format))
        kernel = for_each_axis(filter_size, axes, "filter_size")
        shape = [*filter_shape(kind, channels, num_filters, groups), *kernel]
        owner = name or _owner(kind, channels == groups and not use_cudnn)
        initializer = filter_initializer(channels, kernel)
        weight = make_weight(owner, shape, input.dtype, param_attr, initializer)
        bias = make_parameter(owner, [num_filters], input.dtype, bias_attr, True, None)
        options = (stride, padding, dilation, groups or 1, data_format)
        return activate(convolve(axes, input, weight, bias, *options, owner), act)

    return documented(function, kind, f"`functional.{kind}` with new filters and a new bias.")


def _kernel_for(sizes: Any, wanted: Any, stride: Any, padding: Any, dilation: Any) -> list[int]:
    """The filter size with which a transposed convolution gives the wanted size."""
    if min(sizes) < 0 or min(padding, default=-1) < 0:
        raise ValueError("without filter_size, the input's size and the padding must be numbers")
    padded = map(sum, zip(padding[::2], padding[1::2]))
    return [
        (goal - (size - 1) * step + margin - 1) // spacing + 1
        for size, goal, step, margin, spacing in zip(sizes, wanted, stride, padded, dilation)
    ]


def _transposed(axes: int, default_format: str) -> Callable[..., Tensor]:
    kind = f"conv{axes}d_transpose"

    def function(
        input: Tensor,
        num_filters: int,
        output_size: Any = None,
        filter_size: Any = None,
        padding: Any = 0,
        stride: Any = 1,
        dilation: Any = 1,
        groups: int | None = None,
        param_attr: Any = None,
        bias_attr: Any = None,
        use_cudnn: bool = True,
        act: str | None = None,
        name: str | None = None,
        data_format: str = default_format,
    ) -> Tensor:
        last = check_image(input, axes, data_format)
        if filter_size is None:
            if output_size is None:
                raise ValueError(f"{kind}: give filter_size or output_size")
            filter_size = _kernel_for(
                input.shape[1:-1] if last else input.shape[2:],
                for_each_axis(output_size, axes, "output_size"),
                for_each_axis(stride, axes, "stride"),
                both_sides(padding, axes, last),
                for_each_axis(dilation, axes, "dilation"),
            )
        channels = channels_of(kind, input, last)
        shape = filter_shape(kind, num_filters, channels, groups)
        shape += for_each_axis(filter_size, axes, "filter_size")
        owner = name or _owner(kind, channels == groups == num_filters and not use_cudnn)
        weight = make_weight(owner, shape, input.dtype, param_attr)
        bias = make_parameter(owner, [num_filters], input.dtype, bias_attr, True, None)
        options = (stride, padding, dilation, groups or 1, data_format)
        return activate(convolve(axes, input, weight, bias, *options, owner, (output_size, 0)), act)

    return documented(function, kind, f"`functional.{kind}` with new filters and a new bias.")


conv2d, conv3d = _convolution(2, "NCHW"), _convolution(3, "NCDHW")
conv2d_transpose, conv3d_transpose = _transposed(2, "NCHW"), _transposed(3, "NCDHW")
