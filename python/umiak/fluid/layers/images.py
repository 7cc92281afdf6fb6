"""Convolutions, and ops that pad, crop and rearrange images."""

from __future__ import annotations

from collections.abc import Sequence

from ..._C import Tensor, ops
from ...framework import dtypes
from ...nn import functional
from ...nn.functional import pixel_shuffle, temporal_shift, unfold
from ...nn.functional._losses import check_shape
from ...nn.functional._windows import check_image, for_each_axis
from ...static.convolution import conv2d, conv2d_transpose, conv3d, conv3d_transpose
from ...tensor._arguments import Shape, deliver, dims_of
from ...tensor._shapes import check_choice, counting, invalid, on_axis
from .draws import seeded_shares

__all__ = [
    "conv2d",
    "conv2d_transpose",
    "conv3d",
    "conv3d_transpose",
    "fsp_matrix",
    "pad2d",
    "pixel_shuffle",
    "random_crop",
    "shuffle_channel",
    "space_to_depth",
    "temporal_shift",
    "unfold",
]

_PAD_MODES = {"constant": "constant", "reflect": "reflect", "edge": "replicate"}


def pad2d(
    input: Tensor,
    paddings: Shape = (0, 0, 0, 0),
    mode: str = "constant",
    pad_value: float = 0.0,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Tensor:
    """Borders at the top, bottom, left and right: "constant", "reflect" or a copy of the "edge"."""
    check_image(input, 2, data_format)
    check_choice("pad2d", "mode", mode, _PAD_MODES)
    if isinstance(paddings, Tensor):
        paddings = ops.reshape(paddings, [4])
    top, bottom, left, right = for_each_axis(paddings, 4, "paddings")
    sides = [left, right, top, bottom]
    return functional.pad(input, sides, _PAD_MODES[mode], pad_value, data_format, name=name)


def random_crop(x: Tensor, shape: Sequence[int], seed: int | Tensor | None = None) -> Tensor:
    """Crops the last dims to `shape`, at a new random place for each instance."""
    first = x.ndim - len(shape)
    if first < 0 or any(size < 0 or 0 <= dim < size for dim, size in zip(x.shape[first:], shape)):
        raise invalid("random_crop", f"the shape {x.shape} cannot be cropped to {shape}")
    dims = dims_of(x)
    shares = seeded_shares([len(shape), *dims[:first], *[1] * len(shape)], seed)
    for axis, size in enumerate(shape, first):
        starts = ops.cast(shares[axis - first] * (dims[axis] - size + 1), dtypes.int64)
        x = ops.take_along_axis(x, starts + on_axis(counting(size), axis, x.ndim), axis)
    return x


def space_to_depth(x: Tensor, blocksize: int, name: str | None = None) -> Tensor:
    """Darknet's reorg, as in YOLOv2: fewer pixels and blocksize² times the channels.

    Trained weights depend on its odd order, which is not that of `functional.pixel_unshuffle`.
    """
    check_image(x, 2, "NCHW")
    area = blocksize**2
    factors = (area, blocksize, blocksize)
    if blocksize < 2 or any(dim > 0 and dim % by for dim, by in zip(x.shape[1:], factors)):
        raise invalid("space_to_depth", f"the shape {x.shape} has no blocks of {blocksize}")
    batch, channels, height, width = dims_of(x)
    blocks = x.reshape([batch, blocksize, blocksize, channels // area, height, width])
    shape = [batch, channels * area, height // blocksize, width // blocksize]
    return deliver(blocks.transpose([0, 3, 4, 1, 5, 2]).reshape(shape), name)


def shuffle_channel(x: Tensor, group: int, name: str | None = None) -> Tensor:
    """Interleaves the channels of the groups, as in ShuffleNet."""
    return functional.channel_shuffle(x, group, name=name)


def fsp_matrix(x: Tensor, y: Tensor) -> Tensor:
    """The mean product over pixels of each channel of x with each of y, for distillation."""
    check_image(x, 2, "NCHW")
    check_shape("fsp_matrix", "y", y, [x.shape[0], -1, *x.shape[2:]])
    _, _, height, width = dims_of(x)
    return ops.matmul(x.flatten(2), y.flatten(2), False, True) / (height * width)
