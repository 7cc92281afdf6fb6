"""Pooling over windows."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Union

from ..._C import Tensor, ops
from ...tensor._arguments import Integer, deliver, dims_of
from ._windows import (
    Padding,
    Size,
    both_sides,
    channels_back,
    channels_first,
    check_image,
    for_each_axis,
)

__all__ = [
    "adaptive_avg_pool1d",
    "adaptive_avg_pool2d",
    "adaptive_avg_pool3d",
    "adaptive_max_pool1d",
    "adaptive_max_pool2d",
    "adaptive_max_pool3d",
    "avg_pool1d",
    "avg_pool2d",
    "avg_pool3d",
    "lp_pool1d",
    "lp_pool2d",
    "max_pool1d",
    "max_pool2d",
    "max_pool3d",
]

OutputSize = Union[Integer, Sequence[Union[Integer, None]]]


class _Windows(NamedTuple):
    image: Tensor  # with its channels first
    last: bool
    attrs: tuple[Any, ...]  # the kernel, stride, padding, ceil_mode and adaptive


def _windows(
    x: Tensor,
    axes: int,
    kernel_size: Size,
    stride: Size | None,
    padding: Padding,
    ceil_mode: bool,
    data_format: str,
) -> _Windows:
    last = check_image(x, axes, data_format)
    if ceil_mode and isinstance(padding, str) and padding.upper() == "VALID":
        raise ValueError("(InvalidArgument) padding 'VALID' cannot go with ceil_mode")
    kernel = for_each_axis(kernel_size, axes, "kernel_size")
    steps = kernel if stride is None else for_each_axis(stride, axes, "stride")
    attrs = (kernel, steps, both_sides(padding, axes, last), ceil_mode, False)
    return _Windows(channels_first(x, last), last, attrs)


def result_size(image: Tensor, size: OutputSize) -> list[Any]:
    """A size for each axis of the image, in which None stands for the image's own."""
    if isinstance(size, (list, tuple)) and len(size) == image.ndim - 2:
        size = [dims_of(image)[2 + i] if dim is None else dim for i, dim in enumerate(size)]
    return for_each_axis(size, image.ndim - 2, "output_size")


def _fitted(x: Tensor, axes: int, size: OutputSize, data_format: str) -> _Windows:
    last = check_image(x, axes, data_format)
    image = channels_first(x, last)
    return _Windows(image, last, (result_size(image, size), (), (), False, True))


def _average(windows: _Windows, exclusive: bool, divisor: float | None = None) -> Tensor:
    mean = ops.avg_pool(windows.image, *windows.attrs, exclusive)
    if divisor is not None:
        if divisor <= 0:
            raise ValueError(f"(InvalidArgument) divisor_override cannot be {divisor}")
        mean = mean * (math.prod(windows.attrs[0]) / divisor)
    return channels_back(mean, windows.last)


def _largest(windows: _Windows, return_mask: bool, name: str | None) -> Any:
    values, places = ops.max_pool(windows.image, *windows.attrs)
    values = deliver(channels_back(values, windows.last), name)
    return (values, channels_back(places.detach(), windows.last)) if return_mask else values


def window_sums(
    image: Tensor, kernel: list[Any], steps: list[Any], sides: Sequence[Any], ceil_mode: bool
) -> Tensor:
    """A convolution with ones, since what a mean divides by varies at the edges."""
    if ceil_mode and sides:
        sides = [side + (steps[i // 2] - 1) * (i % 2) for i, side in enumerate(sides)]
    channels = dims_of(image)[1]
    ones = ops.full(1, [channels, 1, *kernel], image.dtype)
    return ops.conv(image, ones, steps, sides, (), channels)


def _power_mean(windows: _Windows, p: float) -> Tensor:
    if p == 0:
        raise ValueError("(InvalidArgument) norm_type cannot be 0")
    if p == math.inf:
        return _largest(windows, False, None)
    sums = window_sums(windows.image**p, *windows.attrs[:4])
    return channels_back(sums ** (1 / p), windows.last)


def avg_pool1d(
    x: Tensor,
    kernel_size: Size,
    stride: Size | None = None,
    padding: Padding = 0,
    exclusive: bool = True,
    ceil_mode: bool = False,
    name: str | None = None,
) -> Tensor:
    """The mean of each window of signals. `avg_pool2d` explains the options."""
    return deliver(
        _average(_windows(x, 1, kernel_size, stride, padding, ceil_mode, "NCL"), exclusive), name
    )


def avg_pool2d(
    x: Tensor,
    kernel_size: Size,
    stride: Size | None = None,
    padding: Padding = 0,
    ceil_mode: bool = False,
    exclusive: bool = True,
    divisor_override: float | None = None,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Tensor:
    """The mean of each window of images.

    With `exclusive`, padding is left out of the count. `ceil_mode` keeps a last window that runs
    over the end. `divisor_override` takes the place of the kernel's size as the divisor.
    """
    return deliver(
        _average(
            _windows(x, 2, kernel_size, stride, padding, ceil_mode, data_format),
            exclusive,
            divisor_override,
        ),
        name,
    )


def avg_pool3d(
    x: Tensor,
    kernel_size: Size,
    stride: Size | None = None,
    padding: Padding = 0,
    ceil_mode: bool = False,
    exclusive: bool = True,
    divisor_override: float | None = None,
    data_format: str = "NCDHW",
    name: str | None = None,
) -> Tensor:
    """The mean of each window of volumes. `avg_pool2d` explains the options."""
    return deliver(
        _average(
            _windows(x, 3, kernel_size, stride, padding, ceil_mode, data_format),
            exclusive,
            divisor_override,
        ),
        name,
    )


def lp_pool1d(
    x: Tensor,
    norm_type: float,
    kernel_size: Size,
    stride: Size | None = None,
    padding: Padding = 0,
    ceil_mode: bool = False,
    data_format: str = "NCL",
    name: str | None = None,
) -> Tensor:
    """The p-th root of the sum of p-th powers, for each window of signals."""
    return deliver(
        _power_mean(
            _windows(x, 1, kernel_size, stride, padding, ceil_mode, data_format), norm_type
        ),
        name,
    )


def lp_pool2d(
    x: Tensor,
    norm_type: float,
    kernel_size: Size,
    stride: Size | None = None,
    padding: Padding = 0,
    ceil_mode: bool = False,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Tensor:
    """The p-th root of the sum of p-th powers, for each window of images."""
    return deliver(
        _power_mean(
            _windows(x, 2, kernel_size, stride, padding, ceil_mode, data_format), norm_type
        ),
        name,
    )


def max_pool1d(
    x: Tensor,
    kernel_size: Size,
    stride: Size | None = None,
    padding: Padding = 0,
    return_mask: bool = False,
    ceil_mode: bool = False,
    name: str | None = None,
) -> Any:
    """The maximum of each window of signals; with `return_mask`, also its flat position."""
    return _largest(
        _windows(x, 1, kernel_size, stride, padding, ceil_mode, "NCL"), return_mask, name
    )


def max_pool2d(
    x: Tensor,
    kernel_size: Size,
    stride: Size | None = None,
    padding: Padding = 0,
    return_mask: bool = False,
    ceil_mode: bool = False,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Any:
    """The maximum of each window of images; with `return_mask`, also its flat position."""
    return _largest(
        _windows(x, 2, kernel_size, stride, padding, ceil_mode, data_format), return_mask, name
    )


def max_pool3d(
    x: Tensor,
    kernel_size: Size,
    stride: Size | None = None,
    padding: Padding = 0,
    return_mask: bool = False,
    ceil_mode: bool = False,
    data_format: str = "NCDHW",
    name: str | None = None,
) -> Any:
    """The maximum of each window of volumes; with `return_mask`, also its flat position."""
    return _largest(
        _windows(x, 3, kernel_size, stride, padding, ceil_mode, data_format), return_mask, name
    )


def adaptive_avg_pool1d(x: Tensor, output_size: OutputSize, name: str | None = None) -> Tensor:
    """Averages signals down to a size."""
    return deliver(_average(_fitted(x, 1, output_size, "NCL"), True), name)


def adaptive_avg_pool2d(
    x: Tensor, output_size: OutputSize, data_format: str = "NCHW", name: str | None = None
) -> Tensor:
    """Averages images down to a size, in which None keeps an axis."""
    return deliver(_average(_fitted(x, 2, output_size, data_format), True), name)


def adaptive_avg_pool3d(
    x: Tensor, output_size: OutputSize, data_format: str = "NCDHW", name: str | None = None
) -> Tensor:
    """Averages volumes down to a size, in which None keeps an axis."""
    return deliver(_average(_fitted(x, 3, output_size, data_format), True), name)


def adaptive_max_pool1d(
    x: Tensor, output_size: OutputSize, return_mask: bool = False, name: str | None = None
) -> Any:
    """`max_pool1d` with windows that are fitted to the size of the result."""
    return _largest(_fitted(x, 1, output_size, "NCL"), return_mask, name)


def adaptive_max_pool2d(
    x: Tensor, output_size: OutputSize, return_mask: bool = False, name: str | None = None
) -> Any:
    """`max_pool2d` with windows that are fitted to the size of the result."""
    return _largest(_fitted(x, 2, output_size, "NCHW"), return_mask, name)


def adaptive_max_pool3d(
    x: Tensor, output_size: OutputSize, return_mask: bool = False, name: str | None = None
) -> Any:
    """`max_pool3d` with windows that are fitted to the size of the result."""
    return _largest(_fitted(x, 3, output_size, "NCDHW"), return_mask, name)
