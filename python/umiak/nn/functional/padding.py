"""Padding."""

from __future__ import annotations

from ..._C import Tensor, ops
from ...tensor._arguments import Integer, Operand, Shape, deliver
from ._windows import FORMATS, is_channels_last

__all__ = ["pad", "zeropad2d"]

_MODES = ("constant", "reflect", "replicate", "circular")


def _ends_with_channels(x: Tensor, data_format: str | None) -> bool:
    if x.ndim - 2 not in FORMATS:
        raise AssertionError(f"pad: this padding is for 3 to 5 dims, not the shape {x.shape}")
    return data_format is not None and is_channels_last(data_format.upper(), FORMATS[x.ndim - 2])


def pad(
    x: Tensor,
    pad: Shape,
    mode: str = "constant",
    value: Operand = 0.0,
    data_format: str | None = None,
    pad_from_left_axis: bool = True,
    name: str | None = None,
) -> Tensor:
    """x with borders that hold `value`, or that 'reflect', 'replicate' or wrap ('circular') it.

    `pad` has pairs of widths, before and after; a negative width crops. One pair for each spatial
    axis of `data_format` reads left, right, top, bottom, front, back. One pair for every axis
    starts at the first, if `pad_from_left_axis`. Any other number of pairs starts at the last.
    """
    if not isinstance(pad_from_left_axis, int):  # Paddle 2 has the name in this place
        pad_from_left_axis, name = True, pad_from_left_axis
    if mode not in _MODES:
        raise AssertionError(f"pad: the mode is one of {_MODES}, not {mode!r}")
    count = len(pad)
    if count % 2 or count > 2 * x.ndim:
        raise ValueError(f"(InvalidArgument) pad: {count} widths do not fit the shape {x.shape}")
    pairs: list[tuple[Integer, Integer]] = [(pad[i], pad[i + 1]) for i in range(0, count, 2)]
    if len(pairs) < x.ndim or not pad_from_left_axis:
        is_spatial = pairs and (mode != "constant" or len(pairs) == x.ndim - 2)
        if is_spatial and _ends_with_channels(x, data_format) and len(pairs) < x.ndim:
            pairs.insert(0, (0, 0))
        pairs = [(0, 0)] * (x.ndim - len(pairs)) + pairs[::-1]
    widths = [width for pair in pairs for width in pair]
    return deliver(ops.pad(x, value, widths, _MODES.index(mode)), name)


def zeropad2d(
    x: Tensor, padding: Shape, data_format: str = "NCHW", name: str | None = None
) -> Tensor:
    """Images with borders of zeros, whose widths are left, right, top and bottom."""
    return pad(x, padding, data_format=data_format, name=name)
