"""The kinds of pooling that are made of gathers and scatters."""

from __future__ import annotations

import math
from typing import Any

from ..._C import Tensor, ops
from ...framework import dtypes
from ...tensor._arguments import Integer, Shape, deliver, dims_of
from ...tensor._shapes import counting, shapes_agree
from ._windows import (
    Padding,
    Size,
    both_sides,
    channels_back,
    channels_first,
    check_image,
    for_each_axis,
)
from .pooling import OutputSize, result_size

__all__ = [
    "fractional_max_pool2d",
    "fractional_max_pool3d",
    "max_unpool1d",
    "max_unpool2d",
    "max_unpool3d",
]


def _unpool(
    x: Tensor,
    indices: Tensor,
    axes: int,
    kernel_size: Size,
    stride: Size | None,
    padding: Padding,
    data_format: str,
    output_size: Any,
) -> Tensor:
    last = check_image(x, axes, data_format)
    if not shapes_agree(indices.shape, x.shape):
        raise ValueError(f"(InvalidArgument) indices {indices.shape} do not fit x {x.shape}")
    x, indices = channels_first(x, last), channels_first(indices, last)
    kernel = for_each_axis(kernel_size, axes, "kernel_size")
    steps = kernel if stride is None else for_each_axis(stride, axes, "stride")
    sides = both_sides(padding, axes, last)
    batch, channels, *counts = dims_of(x)
    size = [
        (counts[i] - 1) * steps[i] + kernel[i] - sum(sides[2 * i : 2 * i + 2]) for i in range(axes)
    ]
    if output_size is not None:
        asked = for_each_axis(
            output_size[2:] if len(output_size) > axes else output_size, axes, "output_size"
        )
        for dim, natural, step in zip(asked, size, steps):
            if isinstance(dim - natural, int) and abs(dim - natural) >= step:
                raise ValueError(
                    f"(InvalidArgument) output_size {asked} is a stride or more from {size}"
                )
        size = asked
    zeros = ops.full(0, [batch, channels, math.prod(size)], x.dtype)
    filled = zeros.put_along_axis(indices.flatten(2), x.flatten(2), 2, broadcast=False)
    return channels_back(ops.reshape(filled, [batch, channels, *size]), last)


def _fractional_taps(size: Integer, count: int, kernel: int, u: Tensor) -> Tensor:
    """The positions in each window, as [count, taps]. A short window repeats its last."""
    if count <= 0 or (isinstance(size, int) and count > size - max(kernel - 1, 0)):
        raise ValueError(f"(InvalidArgument) an axis of {size} cannot be pooled to {count}")
    extent = ops.full(size, [], dtypes.float64)
    ratio = (extent - kernel) / max(count - (kernel > 0), 1)
    if not kernel:
        base = ops.floor(extent / count)
        u = u * ops.minimum((base + 2) / ratio - 1, (extent + 1 - base) / ratio - (count - 1))
    marks = ops.cast((counting(count + 1) + u) * ratio, dtypes.int64)
    marks = (marks - marks[0])[:, None]
    starts = marks[:-1]
    ends = ops.minimum(starts + kernel if kernel else marks[1:], size)
    return ops.minimum(starts + counting(ops.max(ends - starts, None, False)), ends - 1)


def _fractional(
    x: Tensor,
    axes: int,
    output_size: OutputSize,
    kernel_size: Size | None,
    random_u: float | None,
    return_mask: bool,
    name: str | None,
) -> Any:
    check_image(x, axes, "NCHW" if axes == 2 else "NCDHW")
    if random_u is None:
        u = ops.uniform([], dtypes.float64, 1e-9, 1, 0)
    elif 0 < random_u < 1:
        u = ops.full(random_u, [], dtypes.float64)
    else:
        raise ValueError(f"(InvalidArgument) random_u is between 0 and 1, not {random_u}")
    kernel = for_each_axis(kernel_size or 0, axes, "kernel_size")
    counts = result_size(x, output_size)
    places: Any = 0  # [windows along each axis, taps along each axis]
    for axis, size in enumerate(dims_of(x)[2:]):
        taps = _fractional_taps(size, int(counts[axis]), kernel[axis], u)
        others = [other for other in range(2 * axes) if other % axes != axis]
        places = places * size + ops.unsqueeze(taps, others)
    places = places.flatten(axes)
    windows = ops.gather(x.flatten(2), places, 2)
    best = ops.argmax(windows, -1, True)
    values = deliver(windows.take_along_axis(best, -1).squeeze(-1), name)
    if not return_mask:
        return values
    return values, places.expand_as(windows).take_along_axis(best, -1).squeeze(-1).astype("int32")


def fractional_max_pool2d(
    x: Tensor,
    output_size: OutputSize,
    kernel_size: Size | None = None,
    random_u: float | None = None,
    return_mask: bool = False,
    name: str | None = None,
) -> Any:
    """Max pooling of images by a ratio that need not be whole (Graham, 2014).

    `random_u`, between 0 and 1, places the windows; without it, a draw does.
    """
    return _fractional(x, 2, output_size, kernel_size, random_u, return_mask, name)


def fractional_max_pool3d(
    x: Tensor,
    output_size: OutputSize,
    kernel_size: Size | None = None,
    random_u: float | None = None,
    return_mask: bool = False,
    name: str | None = None,
) -> Any:
    """Max pooling of volumes by a ratio that need not be whole (Graham, 2014).

    `random_u`, between 0 and 1, places the windows; without it, a draw does.
    """
    return _fractional(x, 3, output_size, kernel_size, random_u, return_mask, name)


def max_unpool1d(
    x: Tensor,
    indices: Tensor,
    kernel_size: Size,
    stride: Size | None = None,
    padding: Padding = 0,
    data_format: str = "NCL",
    output_size: Shape | None = None,
    name: str | None = None,
) -> Tensor:
    """Puts values back at the positions that `max_pool1d` gave, among zeros."""
    return deliver(
        _unpool(x, indices, 1, kernel_size, stride, padding, data_format, output_size), name
    )


def max_unpool2d(
    x: Tensor,
    indices: Tensor,
    kernel_size: Size,
    stride: Size | None = None,
    padding: Padding = 0,
    data_format: str = "NCHW",
    output_size: Shape | None = None,
    name: str | None = None,
) -> Tensor:
    """Puts values back at the positions that `max_pool2d` gave, among zeros."""
    return deliver(
        _unpool(x, indices, 2, kernel_size, stride, padding, data_format, output_size), name
    )


def max_unpool3d(
    x: Tensor,
    indices: Tensor,
    kernel_size: Size,
    stride: Size | None = None,
    padding: Padding = 0,
    data_format: str = "NCDHW",
    output_size: Shape | None = None,
    name: str | None = None,
) -> Tensor:
    """Puts values back at the positions that `max_pool3d` gave, among zeros."""
    return deliver(
        _unpool(x, indices, 3, kernel_size, stride, padding, data_format, output_size), name
    )
