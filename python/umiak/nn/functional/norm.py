"""The norms. A missing weight is ones, and a missing bias zeros."""

from __future__ import annotations

import math
from typing import Any

from ..._C import Tensor, ops
from ...framework import dtypes
from ...tensor._arguments import deliver, dims_of
from ...tensor._shapes import shapes_agree
from ._windows import Size, channels_back, channels_first, is_channels_last, listed

__all__ = [
    "batch_norm",
    "group_norm",
    "instance_norm",
    "layer_norm",
    "local_response_norm",
    "rms_norm",
]


def _affine(x: Tensor, axes: slice, weight: Tensor | None, bias: Tensor | None) -> list[Tensor]:
    """The weight and the bias as vectors, with an element for each position on these axes."""

    def vector(given: Tensor | None, default: int) -> Tensor:
        if given is None:
            return ops.full(default, [math.prod(dims_of(x)[axes])], x.dtype)
        return given if given.ndim == 1 else given.flatten()

    return [vector(weight, 1), vector(bias, 0)]


_CHANNELS = slice(1, 2)


def batch_norm(
    x: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    training: bool = False,
    momentum: float = 0.9,
    epsilon: float = 1e-05,
    data_format: str = "NCHW",
    use_global_stats: bool | None = None,
    name: str | None = None,
) -> Tensor:
    """Standardises each channel by the running statistics, or while training by the batch's.

    The running ones then keep the share `momentum`, and take the rest from the batch's mean and
    biased variance. `use_global_stats`, unless None, decides in place of `training`.
    """
    last = is_channels_last(data_format)
    x = channels_first(x, last)
    learns = training if use_global_stats is None else not use_global_stats
    affine = _affine(x, _CHANNELS, weight, bias)
    y, mean, variance = ops.batch_norm(x, *affine, running_mean, running_var, epsilon, learns)
    if learns:
        ops.moving_average(running_mean, mean, momentum)
        ops.moving_average(running_var, variance, momentum)
    return deliver(channels_back(y, last), name)


def group_norm(
    x: Tensor,
    num_groups: int,
    epsilon: float = 1e-05,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Tensor:
    """Standardises each sample's groups of channels."""
    last = is_channels_last(data_format)
    x = channels_first(x, last)
    y = ops.group_norm(x, *_affine(x, _CHANNELS, weight, bias), num_groups, epsilon)
    return deliver(channels_back(y, last), name)


def instance_norm(
    x: Tensor,
    running_mean: Tensor | None = None,
    running_var: Tensor | None = None,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    use_input_stats: bool = True,
    momentum: float = 0.9,
    eps: float = 1e-05,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Tensor:
    """Standardises each channel of each sample.

    Without `use_input_stats`, the running statistics serve instead. They are never updated.
    """
    if not use_input_stats and running_mean is not None and running_var is not None:
        return batch_norm(
            x, running_mean, running_var, weight, bias, False, momentum, eps, data_format, name=name
        )
    if x.ndim < 2:
        raise ValueError(f"(InvalidArgument) instance_norm: the shape {x.shape} has no channels")
    channels = dims_of(x)[-1 if is_channels_last(data_format) else 1]
    return group_norm(x, channels, eps, weight, bias, data_format, name)


def _first_normalised(x: Tensor, normalized_shape: Any) -> int:
    shape = listed(normalized_shape)
    own = x.shape[-len(shape) :]
    if own != shape and not shapes_agree(own, shape):
        raise ValueError(f"(InvalidArgument) the shape {x.shape} does not end in {shape}")
    return x.ndim - len(shape)


def layer_norm(
    x: Tensor,
    normalized_shape: Size,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    epsilon: float = 1e-05,
    name: str | None = None,
) -> Tensor:
    """Standardises over the last axes, which have `normalized_shape`."""
    axis = _first_normalised(x, normalized_shape)
    affine = _affine(x, slice(axis, None), weight, bias)
    return deliver(ops.layer_norm(x, *affine, axis, epsilon), name)


def rms_norm(
    input: Tensor,
    normalized_shape: Size,
    weight: Tensor | None = None,
    eps: float = 1e-05,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """Divides by the root mean square over the last axes. Also returns the factors it used."""
    axes = list(range(_first_normalised(input, normalized_shape), input.ndim))
    x = input if input.dtype is dtypes.float64 else input.astype(dtypes.float32)
    factors = ops.rsqrt(ops.mean(x * x, axes, True) + eps)
    y = x * factors if weight is None else x * factors * weight.reshape(dims_of(x)[axes[0] :])
    return deliver(y.astype(input.dtype), name), factors.flatten()


def local_response_norm(
    x: Tensor,
    size: int,
    alpha: float = 0.0001,
    beta: float = 0.75,
    k: float = 1.0,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Tensor:
    """x / (k + alpha m)^beta, where m is the mean square over `size` neighbouring channels."""
    last = is_channels_last(data_format)
    if x.ndim < 3:
        raise ValueError(f"(InvalidArgument) local_response_norm: {x.shape} has under 3 dims")
    x = channels_first(x, last)
    squares = (x * x).flatten(2).transpose([0, 2, 1])
    mean = ops.avg_pool(squares, [size], [1], [size // 2, (size - 1) // 2], False, False, False)
    mean = mean.transpose([0, 2, 1]).reshape(dims_of(x))
    return deliver(channels_back(x / (mean * alpha + k) ** beta, last), name)
