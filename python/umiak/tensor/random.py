"""Random tensors. A seed gives the same values on every machine, but not Paddle's values."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from .._C import Tensor, ops
from ..device.places import PlaceLike, beside, on
from ..framework import dtypes
from ..framework.dtypes import DTypeLike, as_dtype
from ..framework.random import (
    Generator,
    get_cuda_rng_state,
    get_rng_state,
    manual_seed,
    seed,
    set_cuda_rng_state,
    set_rng_state,
)
from ._arguments import (
    Integer,
    Shape,
    created,
    cut_like,
    deliver,
    dims_of,
    need_tensor,
    takes_loose_dims,
)

if TYPE_CHECKING:
    from .._C import Op

__all__ = [
    "Generator",
    "bernoulli",
    "binomial",
    "get_cuda_rng_state",
    "get_rng_state",
    "log_normal",
    "manual_seed",
    "multinomial",
    "normal",
    "poisson",
    "rand",
    "rand_like",
    "randint",
    "randint_like",
    "randn",
    "randn_like",
    "randperm",
    "seed",
    "set_cuda_rng_state",
    "set_rng_state",
    "standard_gamma",
    "standard_normal",
    "uniform",
]


def _draw(function: str, op: Op, shape: Shape, dtype: DTypeLike, *parameters: Any) -> Tensor:
    """Each part of a complex number is a draw of its own."""
    kind = as_dtype(dtype)
    if kind in dtypes.INTEGRAL:
        raise TypeError(f"(NotFound) {function}: it draws floating-point numbers, not {kind}")
    if isinstance(shape, Tensor) and shape.dtype in dtypes.FLOATS:  # which Paddle allows here
        shape = ops.cast(shape, dtypes.int64)
    if kind in dtypes.FLOATS:
        return op(shape, kind, *parameters)
    dims = [shape] if isinstance(shape, int) else shape
    return ops.as_complex(op([*dims, 2], dtypes.PARTS[kind], *parameters), None)


def draw_uniform(shape: Shape, dtype: DTypeLike, low: float, high: float, seed: int = 0) -> Tensor:
    return _draw("uniform", ops.uniform, shape, dtype, low, high, seed)


def draw_normal(shape: Shape, dtype: DTypeLike, mean: Any = 0, std: float = 1) -> Tensor:
    """The parts of a complex number share the variance."""
    if as_dtype(dtype) in dtypes.COMPLEX:
        return _draw("normal", ops.normal, shape, dtype, 0, std * math.sqrt(0.5), 0) + mean
    return _draw("normal", ops.normal, shape, dtype, mean, std, 0)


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
    result = on(device, draw_uniform)(shape, dtype, 0, 1)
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
    result = on(device, draw_normal)(shape, dtype)
    return created(result, name, out, device, requires_grad, pin_memory)


standard_normal = randn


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
    result = on(device, draw_uniform)(shape, dtype, min, max, seed)
    return created(result, name, out, device, requires_grad)


def normal(
    mean: complex | Tensor = 0.0,
    std: float | Tensor = 1.0,
    shape: Shape | None = None,
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """Normal. If `mean` or `std` is a Tensor, it gives the shape and dtype."""
    if isinstance(mean, Tensor) or isinstance(std, Tensor):
        like = ops.add(mean, std)
        result = beside(like, draw_normal)(dims_of(like), like.dtype) * std + mean
    elif shape is None:
        raise TypeError("normal: a shape is needed unless mean or std is a Tensor")
    else:
        complex_kind = dtypes.complex128 if as_dtype(None) is dtypes.float64 else dtypes.complex64
        result = draw_normal(shape, complex_kind if isinstance(mean, complex) else None, mean, std)
    return created(result, name, out, None, False)


def randint(
    low: int = 0,
    high: int | None = None,
    shape: Shape = (1,),
    dtype: DTypeLike = None,
    name: str | None = None,
) -> Tensor:
    """Integers in [low, high), or in [0, low) without `high`."""
    low, high = (0, low) if high is None else (low, high)
    result = ops.randint(shape, as_dtype(dtype, dtypes.int64), low, high)
    return created(result, name, None, None, False)


def log_normal(
    mean: float | Tensor = 1.0,
    std: float | Tensor = 2.0,
    shape: Shape | None = None,
    name: str | None = None,
) -> Tensor:
    """exp of `normal`."""
    return deliver(ops.exp(normal(mean, std, shape)), name)


def rand_like(
    input: Tensor,
    name: str | None = None,
    *,
    dtype: DTypeLike = None,
    device: PlaceLike = None,
    requires_grad: bool = False,
) -> Tensor:
    """`rand` in the shape of `input`, and by default in its dtype."""
    need_tensor("rand_like", input)
    result = beside(input, draw_uniform)(dims_of(input), as_dtype(dtype, input.dtype), 0, 1)
    return created(cut_like(result, input), name, None, device, requires_grad)


def randn_like(
    x: Tensor,
    dtype: DTypeLike = None,
    name: str | None = None,
    *,
    device: PlaceLike = None,
    requires_grad: bool = False,
) -> Tensor:
    """`randn` in x's shape, and by default in its dtype."""
    need_tensor("randn_like", x)
    result = beside(x, draw_normal)(dims_of(x), as_dtype(dtype, x.dtype))
    return created(cut_like(result, x), name, None, device, requires_grad)


def randint_like(
    x: Tensor,
    low: int = 0,
    high: int | None = None,
    dtype: DTypeLike = None,
    name: str | None = None,
) -> Tensor:
    """`randint` in x's shape, and by default in its dtype."""
    need_tensor("randint_like", x)
    result = ops.cast(beside(x, randint)(low, high, dims_of(x)), as_dtype(dtype, x.dtype))
    return deliver(cut_like(result, x), name)


def randperm(
    n: Integer,
    dtype: DTypeLike = "int64",
    name: str | None = None,
    *,
    out: Tensor | None = None,
    device: PlaceLike = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    """0 to n - 1 in random order."""
    kind = as_dtype(dtype, dtypes.int64)
    if kind not in (dtypes.int32, dtypes.int64, dtypes.float32, dtypes.float64):
        raise TypeError(f"(NotFound) randperm: {kind} is too narrow, or is not real")
    result = on(device, ops.randperm)(n).astype(kind)
    return created(result, name, out, device, requires_grad, pin_memory)


def bernoulli(x: Tensor, p: float | None = None, name: str | None = None) -> Tensor:
    """1 with probability x, or with `p` if that is given, and else 0."""
    need_tensor("bernoulli", x)
    return deliver(ops.bernoulli(x if p is None else ops.full_like(x, p, x.dtype)), name)


def binomial(count: Tensor, prob: Tensor, name: str | None = None) -> Tensor:
    """The successes in `count` trials of probability `prob`, as int64."""
    return deliver(ops.binomial(count, prob), name)


def poisson(x: Tensor, name: str | None = None) -> Tensor:
    """Counts of events with the mean x."""
    return deliver(ops.poisson(x), name)


def standard_gamma(x: Tensor, name: str | None = None) -> Tensor:
    """Gamma variates with the shape x and the scale 1."""
    return deliver(ops.standard_gamma(x), name)


def multinomial(
    x: Tensor,
    num_samples: Integer = 1,
    replacement: bool = False,
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """Indices into a vector of weights, or into each row of a matrix of them."""
    need_tensor("multinomial", x)
    if x.ndim not in (1, 2):
        raise ValueError(f"(InvalidArgument) multinomial: x has 1 or 2 dims, not {x.ndim}")
    return deliver(ops.multinomial(x, num_samples, replacement), name, out)
