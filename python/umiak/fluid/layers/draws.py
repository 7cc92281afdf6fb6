"""Random tensors. A seed other than 0 gives the same values at every call and in every run."""

from __future__ import annotations

from collections.abc import Sequence

from ... import tensor
from ..._C import Tensor, ops
from ...framework import dtypes
from ...framework.dtypes import DTypeLike, as_dtype
from ...framework.program import building
from ...tensor._arguments import Integer, Shape, dims_of, need_tensor
from ...tensor._shapes import converted, index_dtype, invalid
from .._results import put
from .tensor import dim_of, made, with_batch_size

__all__ = [
    "gaussian_random",
    "gaussian_random_batch_size_like",
    "randint",
    "randn",
    "randperm",
    "sampling_id",
    "uniform_random",
    "uniform_random_batch_size_like",
]


def uniform_random(
    shape: Shape,
    dtype: DTypeLike = "float32",
    min: float = -1.0,
    max: float = 1.0,
    seed: int = 0,
    name: str | None = None,
) -> Tensor:
    """Uniform in [min, max)."""
    return tensor.uniform(shape, dtype, min, max, seed, name)


def gaussian_random(
    shape: Shape,
    mean: float = 0.0,
    std: float = 1.0,
    seed: int = 0,
    dtype: DTypeLike = "float32",
    name: str | None = None,
) -> Tensor:
    """Normal, with this mean and standard deviation."""
    return put(ops.normal(shape, as_dtype(dtype), mean, std, seed), name)


def uniform_random_batch_size_like(
    input: Tensor,
    shape: Sequence[int],
    dtype: DTypeLike = "float32",
    input_dim_idx: int = 0,
    output_dim_idx: int = 0,
    min: float = -1.0,
    max: float = 1.0,
    seed: int = 0,
) -> Tensor:
    """`uniform_random` with one dim taken from the input."""
    function = "uniform_random_batch_size_like"
    dims = with_batch_size(function, shape, output_dim_idx, dim_of(function, input, input_dim_idx))
    return uniform_random(dims, dtype, min, max, seed)


def gaussian_random_batch_size_like(
    input: Tensor,
    shape: Sequence[int],
    input_dim_idx: int = 0,
    output_dim_idx: int = 0,
    mean: float = 0.0,
    std: float = 1.0,
    seed: int = 0,
    dtype: DTypeLike = "float32",
) -> Tensor:
    """`gaussian_random` with one dim taken from the input."""
    function = "gaussian_random_batch_size_like"
    dims = with_batch_size(function, shape, output_dim_idx, dim_of(function, input, input_dim_idx))
    return gaussian_random(dims, mean, std, seed, dtype)


def randn(
    shape: Shape,
    out: Tensor | None = None,
    dtype: DTypeLike = None,
    device: str | None = None,
    stop_gradient: bool = True,
    name: str | None = None,
) -> Tensor:
    """Normal with mean 0 and deviation 1, by default in float32."""
    values = gaussian_random(shape, dtype=as_dtype(dtype, dtypes.float32))
    return made(values, name, out, device, stop_gradient)


def randint(
    low: int,
    high: int | None = None,
    shape: Shape | None = None,
    out: Tensor | None = None,
    dtype: DTypeLike = None,
    device: str | None = None,
    stop_gradient: bool = False,
    seed: int = 0,
    name: str | None = None,
) -> Tensor:
    """Integers in [low, high), or in [0, low) without `high`. The default shape is [1]."""
    low, high = (0, low) if high is None else (low, high)
    if low >= high:
        raise invalid("randint", f"there is no integer in [{low}, {high})")
    kind = index_dtype("randint", as_dtype(dtype, dtypes.int64) if out is None else out.dtype)
    dims = [1] if shape is None else shape
    if seed:
        steps = uniform_random(dims, dtypes.float64, 0, high - low, seed)
        values = ops.cast(ops.cast(steps, dtypes.int64) + low, kind)
    else:
        values = ops.randint(dims, kind, low, high)
    return made(values, name, out, device, stop_gradient)


def randperm(
    n: int,
    out: Tensor | None = None,
    dtype: DTypeLike = "int64",
    device: str | None = None,
    stop_gradient: bool = True,
    seed: int = 0,
) -> Tensor:
    """0 to n - 1 in random order."""
    kind = index_dtype("randperm", dtype if out is None else out.dtype)
    order = tensor.argsort(uniform_random([n], dtypes.float64, seed=seed))
    return made(converted(order, kind), None, out, device, stop_gradient)


def seeded_shares(shape: list[Integer], seed: int | Tensor | None) -> Tensor:
    """Values from [0, 1) that differ from run to run, since each run moves the seed on."""
    if seed is None:
        return ops.uniform(shape, dtypes.float64, 0, 1, 0)
    if not isinstance(seed, Tensor):
        with building(None):  # a real tensor needs no startup program
            seed = ops.full(seed, [1], dtypes.int64)
    shares = ops.uniform(shape, dtypes.float64, 0, 1, seed * 2 + 1)  # 0 would mean no seed
    seed._write(ops.full(1, [], dtypes.int64) + seed)
    return shares


def sampling_id(
    x: Tensor, min: float = 0.0, max: float = 1.0, seed: int = 0, dtype: DTypeLike = "float32"
) -> Tensor:
    """For each row of probabilities, where its running sum passes a draw from [min, max).

    The ids are int64, as in Paddle, unless `dtype` is another integer type.
    """
    if need_tensor("sampling_id", x).ndim != 2:
        raise invalid("sampling_id", f"a matrix is needed, not the shape {x.shape}")
    draws = uniform_random([dims_of(x)[0], 1], x.dtype, min, max, seed)
    ids = ops.sum(ops.cumsum(x[:, :-1], 1) <= draws, 1, False)
    return converted(ids, dtype if as_dtype(dtype) in dtypes.INTEGRAL else None)
