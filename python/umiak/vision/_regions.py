"""Reading images at places that are data: the bins of boxes, and the taps of a convolution."""

from __future__ import annotations

import math
from typing import Any

from .._C import Tensor, ops
from ..nn.functional._windows import Size, for_each_axis
from ..nn.initializer import Normal
from ..nn.layer.layers import Layer
from ..tensor._arguments import deliver, need_tensors, present
from ._boxes import counts_in_lod


def _pooled(
    op: str, x: Tensor, boxes: Tensor, counts: Tensor | None, size: Size, *options: Any
) -> Tensor:
    need_tensors(op, x, boxes, *present(counts))
    counts = counts_in_lod(boxes) if counts is None else counts
    size = for_each_axis(size, 2, "output_size")
    result: Tensor = getattr(ops, op)(x, boxes, counts, size, *options)
    return result


def roi_align(
    x: Tensor,
    boxes: Tensor,
    boxes_num: Tensor | None,
    output_size: Size,
    spatial_scale: float = 1.0,
    sampling_ratio: int = -1,
    aligned: bool = True,
    name: str | None = None,
) -> Tensor:
    """The mean of bilinear samples in each bin of each box, as [boxes, channels, *output_size].

    `boxes_num` counts each image's boxes; if it is None, they are ragged. A bin has
    `sampling_ratio` samples along each axis, or by default about one for each pixel.
    """
    options = (spatial_scale, sampling_ratio, aligned)
    return deliver(_pooled("roi_align", x, boxes, boxes_num, output_size, *options), name)


def roi_pool(
    x: Tensor,
    boxes: Tensor,
    boxes_num: Tensor | None,
    output_size: Size,
    spatial_scale: float = 1.0,
    name: str | None = None,
) -> Tensor:
    """As `roi_align`, but the largest of a bin's pixels, or 0 if it has none."""
    return deliver(_pooled("roi_pool", x, boxes, boxes_num, output_size, spatial_scale), name)


def psroi_pool(
    x: Tensor,
    boxes: Tensor,
    boxes_num: Tensor | None,
    output_size: Size,
    spatial_scale: float = 1.0,
    name: str | None = None,
) -> Tensor:
    """As `roi_align`, but the mean of a bin's pixels, in channels that no other bin reads."""
    return deliver(_pooled("psroi_pool", x, boxes, boxes_num, output_size, spatial_scale), name)


class _Pooling(Layer):
    def __init__(self, output_size: Size, spatial_scale: float = 1.0) -> None:
        super().__init__()
        self._output_size, self._spatial_scale = output_size, spatial_scale


class RoIAlign(_Pooling):
    """`roi_align` as a layer."""

    def forward(self, x: Tensor, boxes: Tensor, boxes_num: Tensor, aligned: bool = True) -> Tensor:
        return roi_align(x, boxes, boxes_num, self._output_size, self._spatial_scale, -1, aligned)


class RoIPool(_Pooling):
    """`roi_pool` as a layer."""

    def forward(self, x: Tensor, boxes: Tensor, boxes_num: Tensor) -> Tensor:
        return roi_pool(x, boxes, boxes_num, self._output_size, self._spatial_scale)

    def extra_repr(self) -> str:
        return f"output_size={self._output_size}, spatial_scale={self._spatial_scale}"


class PSRoIPool(Layer):
    """`psroi_pool` as a layer."""

    def __init__(self, output_size: Size, spatial_scale: float = 1.0) -> None:
        super().__init__()
        self.output_size, self.spatial_scale = output_size, spatial_scale

    def forward(self, x: Tensor, boxes: Tensor, boxes_num: Tensor) -> Tensor:
        return psroi_pool(x, boxes, boxes_num, self.output_size, self.spatial_scale)


def deform_conv2d(
    x: Tensor,
    offset: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Size = 1,
    padding: Size = 0,
    dilation: Size = 1,
    deformable_groups: int = 1,
    groups: int = 1,
    mask: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """A convolution whose taps move by `offset`, and are weighed by `mask` if there is one.

    The offset has a channel for each deformable group, tap and (y, x), in that order.
    """
    inputs = [x, offset, weight, *present(mask)]
    need_tensors("deform_conv2d", *inputs, *present(bias))
    window = {"stride": stride, "padding": padding, "dilation": dilation}
    pairs = (for_each_axis(value, 2, role) for role, value in window.items())
    result = ops.deform_conv(*inputs, *pairs, groups, deformable_groups)
    return deliver(result if bias is None else result + bias.reshape([weight.shape[0], 1, 1]), name)


class DeformConv2D(Layer):
    """`deform_conv2d` with filters and a bias of its own."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Size,
        stride: Size = 1,
        padding: Size = 0,
        dilation: Size = 1,
        deformable_groups: int = 1,
        groups: int = 1,
        weight_attr: Any = None,
        bias_attr: Any = None,
    ) -> None:
        super().__init__()
        if weight_attr is False:
            raise AssertionError("DeformConv2D needs its weight, so weight_attr cannot be False")
        if groups < 1 or in_channels % groups:
            raise ValueError(f"(InvalidArgument) {groups} groups do not divide {in_channels}")
        self._in_channels, self._out_channels = in_channels, out_channels
        self._groups, self._deformable_groups = groups, deformable_groups
        self._kernel_size = for_each_axis(kernel_size, 2, "kernel_size")
        self._stride = for_each_axis(stride, 2, "stride")
        self._padding = for_each_axis(padding, 2, "padding")
        self._dilation = for_each_axis(dilation, 2, "dilation")
        shape = [out_channels, in_channels // groups, *self._kernel_size]
        initializer = Normal(0, math.sqrt(2 / (in_channels * math.prod(self._kernel_size))))
        self.weight = self.create_parameter(shape, weight_attr, default_initializer=initializer)
        self.bias = self.create_parameter([out_channels], bias_attr, is_bias=True)

    def forward(self, x: Tensor, offset: Tensor, mask: Tensor | None = None) -> Tensor:
        window = (self._stride, self._padding, self._dilation)
        groups = (self._deformable_groups, self._groups)
        return deform_conv2d(x, offset, self.weight, self.bias, *window, *groups, mask)
