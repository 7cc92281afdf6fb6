"""Moving an image's elements between patches, channels, pixels and frames."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Union

from ..._C import Tensor, ops
from ...tensor._arguments import deliver

__all__ = [
    "channel_shuffle",
    "fold",
    "pixel_shuffle",
    "pixel_unshuffle",
    "temporal_shift",
    "unfold",
]

Sizes = Union[int, Sequence[int]]


def _pair(sizes: Any) -> list[int]:
    is_single = not hasattr(sizes, "__len__") or getattr(sizes, "ndim", 1) == 0
    return [sizes] * 2 if is_single else list(sizes)


def _patches(kernel: Sizes, strides: Sizes, paddings: Sizes, dilations: Sizes) -> list[list[int]]:
    sides = _pair(paddings)
    return [
        _pair(kernel),
        _pair(strides),
        sides * 2 if len(sides) == 2 else sides,
        _pair(dilations),
    ]


def unfold(
    x: Tensor,
    kernel_sizes: Sizes,
    strides: Sizes = 1,
    paddings: Sizes = 0,
    dilations: Sizes = 1,
    name: str | None = None,
) -> Tensor:
    """The patches that a convolution would read, as [batch, channels * kernel elements, patches].

    `paddings` is one width, or [height, width], or [top, left, bottom, right].
    """
    patches = _patches(kernel_sizes, strides, paddings, dilations)
    return deliver(ops.image_to_patches(x, *patches), name)


def fold(
    x: Tensor,
    output_sizes: Sizes,
    kernel_sizes: Sizes,
    strides: Sizes = 1,
    paddings: Sizes = 0,
    dilations: Sizes = 1,
    name: str | None = None,
) -> Tensor:
    """Puts the patches of `unfold` back into images, adding where they overlap."""
    patches = _patches(kernel_sizes, strides, paddings, dilations)
    return deliver(ops.patches_to_image(x, *patches, _pair(output_sizes)), name)


def shuffle_options(function: str, factor: int, data_format: str) -> tuple[int, bool]:
    """Checks them, and gives the factor and whether the channels are last."""
    if not hasattr(factor, "__index__"):
        raise TypeError(f"{function}: an integer is needed, not {factor!r}")
    if not isinstance(factor, Tensor) and factor <= 0:
        raise ValueError(f"(InvalidArgument) {function}: a number above 0 is needed, not {factor}")
    if data_format not in ("NCHW", "NHWC"):
        raise ValueError(f"{function}: the format is 'NCHW' or 'NHWC', not {data_format!r}")
    return factor, data_format == "NHWC"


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
