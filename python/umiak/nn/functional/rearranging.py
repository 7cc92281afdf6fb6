"""Moving an image's elements between patches, channels, pixels and frames."""

from __future__ import annotations

from ..._C import Tensor, ops
from ...tensor._arguments import deliver
from ._windows import FORMATS, Size, for_each_axis, is_channels_last, listed

__all__ = [
    "channel_shuffle",
    "fold",
    "pixel_shuffle",
    "pixel_unshuffle",
    "temporal_shift",
    "unfold",
]


def _patches(kernel: Size, strides: Size, paddings: Size, dilations: Size) -> list[list[int]]:
    sides = listed(paddings)
    return [
        for_each_axis(kernel, 2, "kernel_sizes"),
        for_each_axis(strides, 2, "strides"),
        sides if len(sides) == 4 else for_each_axis(paddings, 2, "paddings") * 2,
        for_each_axis(dilations, 2, "dilations"),
    ]


def unfold(
    x: Tensor,
    kernel_sizes: Size,
    strides: Size = 1,
    paddings: Size = 0,
    dilations: Size = 1,
    name: str | None = None,
) -> Tensor:
    """The patches that a convolution would read, as [batch, channels * kernel elements, patches].

    `paddings` is one width, or [height, width], or [top, left, bottom, right].
    """
    patches = _patches(kernel_sizes, strides, paddings, dilations)
    return deliver(ops.image_to_patches(x, *patches), name)


def fold(
    x: Tensor,
    output_sizes: Size,
    kernel_sizes: Size,
    strides: Size = 1,
    paddings: Size = 0,
    dilations: Size = 1,
    name: str | None = None,
) -> Tensor:
    """Puts the patches of `unfold` back into images, adding where they overlap."""
    patches = _patches(kernel_sizes, strides, paddings, dilations)
    size = for_each_axis(output_sizes, 2, "output_sizes")
    return deliver(ops.patches_to_image(x, *patches, size), name)


def shuffle_options(function: str, factor: int, data_format: str) -> tuple[int, bool]:
    """Checks them, and gives the factor and whether the channels are last."""
    if not hasattr(factor, "__index__"):
        raise TypeError(f"{function}: an integer is needed, not {factor!r}")
    if not isinstance(factor, Tensor) and factor <= 0:
        raise ValueError(f"(InvalidArgument) {function}: a number above 0 is needed, not {factor}")
    return factor, is_channels_last(data_format, FORMATS[2])


def pixel_shuffle(
    x: Tensor, upscale_factor: int, data_format: str = "NCHW", name: str | None = None
) -> Tensor:
    """Lays each run of upscale_factor ** 2 channels out as a square of pixels."""
    options = shuffle_options("pixel_shuffle", upscale_factor, data_format)
    return deliver(ops.pixel_shuffle(x, *options), name)


def pixel_unshuffle(
    x: Tensor, downscale_factor: int, data_format: str = "NCHW", name: str | None = None
) -> Tensor:
    """The reverse of `pixel_shuffle`."""
    options = shuffle_options("pixel_unshuffle", downscale_factor, data_format)
    return deliver(ops.pixel_unshuffle(x, *options), name)


def channel_shuffle(
    x: Tensor, groups: int, data_format: str = "NCHW", name: str | None = None
) -> Tensor:
    """Interleaves the channels of the groups, as in ShuffleNet."""
    options = shuffle_options("channel_shuffle", groups, data_format)
    return deliver(ops.channel_shuffle(x, *options), name)


def temporal_shift(
    x: Tensor,
    seg_num: int,
    shift_ratio: float = 0.25,
    name: str | None = None,
    data_format: str = "NCHW",
) -> Tensor:
    """In a batch of clips of `seg_num` frames, takes the first `shift_ratio` of the channels from
    the frame before and the next from the frame after, with zeros at a clip's ends."""
    options = shuffle_options("temporal_shift", seg_num, data_format)
    return deliver(ops.temporal_shift(x, *options, shift_ratio), name)
