"""Pooling of images and volumes. `use_cudnn` is a hint."""

from __future__ import annotations

import math
from typing import Any, Callable

from ..._C import Tensor, ops
from ...nn.functional._windows import (
    Padding,
    Size,
    both_sides,
    channels_back,
    channels_first,
    check_image,
    for_each_axis,
)
from ...nn.functional.pooling import window_sums
from ...tensor._arguments import deliver, documented
from ...tensor._shapes import check_choice, invalid

__all__ = ["adaptive_pool2d", "adaptive_pool3d", "pool2d", "pool3d"]


def windows_of(
    axes: int,
    size: Size,
    pool_type: str,
    stride: Size,
    padding: Padding,
    is_global: bool,
    ceil_mode: bool,
    last: bool,
) -> tuple[Any, ...]:
    """Checks a pool's options, and gives the attributes of its op."""
    function = f"pool{axes}d"
    check_choice(function, "pool_type", pool_type, ("max", "avg"))
    if is_global:
        return [1] * axes, (), (), False, True
    if size == -1:
        raise invalid(function, "give pool_size or global_pooling")
    if ceil_mode and isinstance(padding, str) and padding.upper() == "VALID":
        raise invalid(function, "padding 'VALID' cannot go with ceil_mode")
    steps, sides = for_each_axis(stride, axes, "pool_stride"), both_sides(padding, axes, last)
    return for_each_axis(size, axes, "pool_size"), steps, sides, ceil_mode, False


def pooled(
    x: Tensor, pool_type: str, windows: tuple[Any, ...], exclusive: bool, last: bool
) -> Tensor:
    """The maximum or the mean of each of those windows."""
    x = channels_first(x, last)
    kernel, steps, sides, ceil_mode, is_adaptive = windows
    is_even = is_adaptive or (sides and sides[::2] == sides[1::2] and not ceil_mode)
    if pool_type == "max":
        y = ops.max_pool(x, *windows)[0]
    elif exclusive or is_even:
        y = ops.avg_pool(x, *windows, exclusive)
    else:  # 1.x divides by the whole kernel, even where that overhangs the padding
        y = window_sums(x, kernel, steps, sides, ceil_mode) / math.prod(kernel)
    return channels_back(y, last)


def _pool(axes: int, default_format: str) -> Callable[..., Tensor]:
    def function(
        input: Tensor,
        pool_size: Size = -1,
        pool_type: str = "max",
        pool_stride: Size = 1,
        pool_padding: Padding = 0,
        global_pooling: bool = False,
        use_cudnn: bool = True,
        ceil_mode: bool = False,
        name: str | None = None,
        exclusive: bool = True,
        data_format: str = default_format,
    ) -> Tensor:
        last = check_image(input, axes, data_format)
        options = (pool_stride, pool_padding, global_pooling, ceil_mode, last)
        windows = windows_of(axes, pool_size, pool_type, *options)
        return deliver(pooled(input, pool_type, windows, exclusive, last), name)

    doc = 'The "max" or "avg" of each window, or of all. An `exclusive` mean leaves padding out.'
    return documented(function, f"pool{axes}d", doc)


def _adaptive_pool(axes: int, data_format: str) -> Callable[..., Any]:
    kind = f"adaptive_pool{axes}d"

    def function(
        input: Tensor,
        pool_size: Size,
        pool_type: str = "max",
        require_index: bool = False,
        name: str | None = None,
    ) -> Any:
        check_image(input, axes, data_format)
        check_choice(kind, "pool_type", pool_type, ("max",) if require_index else ("max", "avg"))
        windows = (for_each_axis(pool_size, axes, "pool_size"), (), (), False, True)
        if not require_index:
            return deliver(pooled(input, pool_type, windows, True, False), name)
        values, places = ops.max_pool(input, *windows)
        return deliver(values, name), places.detach()

    doc = "Pools down to `pool_size`. With `require_index`, also each maximum's flat position."
    return documented(function, kind, doc)


pool2d, pool3d = _pool(2, "NCHW"), _pool(3, "NCDHW")
adaptive_pool2d, adaptive_pool3d = _adaptive_pool(2, "NCHW"), _adaptive_pool(3, "NCDHW")
