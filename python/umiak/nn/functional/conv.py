"""Convolution."""

from __future__ import annotations

from ..._C import Tensor, ops
from ...tensor._arguments import Shape, deliver
from ...tensor._shapes import on_axis
from ._windows import (
    Padding,
    Size,
    both_sides,
    channels_back,
    channels_first,
    check_image,
    for_each_axis,
)

__all__ = ["conv1d", "conv1d_transpose", "conv2d", "conv2d_transpose", "conv3d", "conv3d_transpose"]


def convolve(
    axes: int,
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: Size,
    padding: Padding,
    dilation: Size,
    groups: int,
    data_format: str,
    name: str | None = None,
    transposed: tuple[Shape | int | None, Size] | None = None,
) -> Tensor:
    """Any convolution. `transposed` has a transposed one's output size and output padding."""
    last = check_image(x, axes, data_format)
    x = channels_first(x, last)
    channels = weight.shape[:1] if transposed is None else [n * groups for n in weight.shape[1:2]]
    bias = bias.flatten() if bias is not None and bias.ndim != 1 else bias
    is_fused = bias is not None and bias.shape == channels
    inputs = [x, weight, bias] if is_fused else [x, weight]
    options = (
        for_each_axis(stride, axes, "stride"),
        both_sides(padding, axes, last),
        for_each_axis(dilation, axes, "dilation"),
        groups,
    )
    if transposed is None:
        y = ops.conv(*inputs, *options)
    else:
        size, extra = transposed[0], for_each_axis(transposed[1], axes, "output_padding")
        if size is not None and any(extra):
            raise ValueError("(InvalidArgument) give output_size or output_padding, but not both")
        sizes = () if size is None else for_each_axis(size, axes, "output_size")
        y = ops.conv_transpose(*inputs, *options, sizes, extra)
    if bias is not None and not is_fused:  # Paddle adds any bias by broadcasting
        y = y + on_axis(bias, 1, y.ndim)
    return deliver(channels_back(y, last), name)


def conv1d(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Size = 1,
    padding: Padding = 0,
    dilation: Size = 1,
    groups: int = 1,
    data_format: str = "NCL",
    name: str | None = None,
) -> Tensor:
    """Slides filters of shape [out channels, channels / groups, length] along signals.

    `conv2d` explains the options.
    """
    return convolve(1, x, weight, bias, stride, padding, dilation, groups, data_format, name)


def conv2d(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Size = 1,
    padding: Padding = 0,
    dilation: Size = 1,
    groups: int = 1,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Tensor:
    """Slides filters of shape [out channels, channels / groups, height, width] over images.

    `padding` is one number, one for each axis, one for each side, a pair for each dim of x,
    "VALID" for none, or "SAME" for as much as gives ceil(size / stride) results.
    """
    return convolve(2, x, weight, bias, stride, padding, dilation, groups, data_format, name)


def conv3d(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Size = 1,
    padding: Padding = 0,
    dilation: Size = 1,
    groups: int = 1,
    data_format: str = "NCDHW",
    name: str | None = None,
) -> Tensor:
    """Slides filters of shape [out channels, channels / groups, depth, height, width] in volumes.

    `conv2d` explains the options.
    """
    return convolve(3, x, weight, bias, stride, padding, dilation, groups, data_format, name)


def conv1d_transpose(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Size = 1,
    padding: Padding = 0,
    output_padding: Size = 0,
    groups: int = 1,
    dilation: Size = 1,
    output_size: Shape | int | None = None,
    data_format: str = "NCL",
    name: str | None = None,
) -> Tensor:
    """The transpose of `conv1d`, with a weight of shape [channels, out channels / groups, ...]."""
    sizing = (output_size, output_padding)
    return convolve(
        1, x, weight, bias, stride, padding, dilation, groups, data_format, name, sizing
    )


def conv2d_transpose(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Size = 1,
    padding: Padding = 0,
    output_padding: Size = 0,
    dilation: Size = 1,
    groups: int = 1,
    output_size: Shape | int | None = None,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Tensor:
    """The transpose of `conv2d`, with a weight of shape [channels, out channels / groups, ...].

    A stride leaves several sizes of result open. `output_size` or `output_padding` picks one.
    """
    sizing = (output_size, output_padding)
    return convolve(
        2, x, weight, bias, stride, padding, dilation, groups, data_format, name, sizing
    )


def conv3d_transpose(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Size = 1,
    padding: Padding = 0,
    output_padding: Size = 0,
    groups: int = 1,
    dilation: Size = 1,
    output_size: Shape | int | None = None,
    data_format: str = "NCDHW",
    name: str | None = None,
) -> Tensor:
    """The transpose of `conv3d`, with a weight of shape [channels, out channels / groups, ...]."""
    sizing = (output_size, output_padding)
    return convolve(
        3, x, weight, bias, stride, padding, dilation, groups, data_format, name, sizing
    )
