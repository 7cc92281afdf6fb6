"""Random tensors. A seed gives the same values on every machine, but not Paddle's values."""

from __future__ import annotations

import operator

from .. import _C
from .._C import Tensor, ops
from ..device import PlaceLike
from ..framework import dtypes
from ..framework.dtypes import DTypeLike, as_dtype
from ._arguments import Shape, created, deliver, dims_of, takes_loose_dims

__all__ = ["normal", "rand", "randint", "randn", "seed", "uniform"]


def seed(seed: int) -> None:
    """Restarts the generator."""
    _C.seed(operator.index(seed))


@takes_loose_dims(0)
def rand(
    shape: Shape,
    dtype: DTypeLike = None,
    name: str | None = None,
    *,
    out: Tensor | None = None,
    device: PlaceLike = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    """Uniform in [0, 1)."""
    result = ops.uniform(shape, as_dtype(dtype), 0, 1, 0)
    return created(result, name, out, device, requires_grad, pin_memory)


@takes_loose_dims(0)
def randn(
    shape: Shape,
    dtype: DTypeLike = None,
    name: str | None = None,
    *,
    out: Tensor | None = None,
    device: PlaceLike = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    """Normal with mean 0 and deviation 1."""
    result = ops.normal(shape, as_dtype(dtype), 0, 1, 0)
    return created(result, name, out, device, requires_grad, pin_memory)


def uniform(
    shape: Shape,
    dtype: DTypeLike = None,
    min: float = 0.0,
    max: float = 1.0,
    seed: int = 0,
    name: str | None = None,
    *,
    out: Tensor | None = None,
    device: PlaceLike = None,
    requires_grad: bool = False,
) -> Tensor:
    """Uniform in [min, max). A seed other than 0 gives the same values at every call."""
    result = ops.uniform(shape, as_dtype(dtype), min, max, seed)
    return created(result, name, out, device, requires_grad)


def normal(
    mean: float | Tensor = 0.0,
    std: float | Tensor = 1.0,
    shape: Shape | None = None,
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """Normal. If `mean` or `std` is a Tensor, it gives the shape and dtype."""
    if isinstance(mean, Tensor) or isinstance(std, Tensor):
        like = ops.add(mean, std)
        result = ops.normal(dims_of(like), like.dtype, 0, 1, 0) * std + mean
    elif shape is None:
        raise TypeError("normal: a shape is needed unless mean or std is a Tensor")
    else:
        result = ops.normal(shape, as_dtype(None), mean, std, 0)
    return deliver(result, name, out)


def randint(
    low: int = 0,
    high: int | None = None,
    shape: Shape = (1,),
    dtype: DTypeLike = None,
    name: str | None = None,
) -> Tensor:
    """Integers in [low, high), or in [0, low) without `high`."""
    low, high = (0, low) if high is None else (low, high)
    return deliver(ops.randint(shape, as_dtype(dtype, dtypes.int64), low, high), name)
