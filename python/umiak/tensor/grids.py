"""Tensors made from ranges and from all pairings of vectors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._C import Tensor, ops
from ..framework import dtypes
from ..framework.dtypes import DTypeLike, as_dtype
from ._arguments import Integer, deliver, is_scalar_integer, need_integer, need_list, need_tensor
from ._shapes import (
    check_choice,
    converted,
    counting,
    flat,
    invalid,
    on_axis,
    size_along,
    truncated,
)

__all__ = [
    "cartesian_prod",
    "combinations",
    "logspace",
    "meshgrid",
    "tril_indices",
    "triu_indices",
    "vander",
]


def _grids(function: str, vectors: Sequence[Tensor], axes: Sequence[int]) -> list[Tensor]:
    """Views in which each vector runs along its axis."""
    if not vectors or any(need_tensor(function, vector).ndim > 1 for vector in vectors):
        raise invalid(
            function, f"vectors are needed, not the shapes {[[*x.shape] for x in vectors]}"
        )
    dims = [size_along(vectors[axis], 0) for axis in axes]
    return [ops.expand(on_axis(flat(x), axis, len(dims)), dims) for x, axis in zip(vectors, axes)]


def meshgrid(*args: Any, name: str | None = None, indexing: str | None = None) -> list[Tensor]:
    """Each of the vectors, repeated over the grid that they span. "xy" swaps its first two axes."""
    vectors = args[0] if len(args) == 1 and isinstance(args[0], (list, tuple)) else args
    check_choice("meshgrid", "indexing", indexing or "ij", ("ij", "xy"))
    axes = list(range(len(vectors)))
    if indexing == "xy":
        axes[:2] = axes[:2][::-1]
    return [deliver(ops.clone(grid), name) for grid in _grids("meshgrid", vectors, axes)]


def cartesian_prod(x: Sequence[Tensor], name: str | None = None) -> Tensor:
    """A row for each way to take one element of every vector. One vector is its own product."""
    x = need_list("cartesian_prod", "x", x)
    grids = _grids("cartesian_prod", x, range(len(x)))
    return x[0] if len(x) == 1 else deliver(ops.flatten(ops.stack(*grids, -1), (0, -2)), name)


def combinations(
    x: Tensor, r: int = 2, with_replacement: bool = False, name: str | None = None
) -> Tensor:
    """A row for each way to choose r elements of a vector, in the order of their indices."""
    need_tensor("combinations", x)
    if x.ndim != 1:
        raise TypeError(f"combinations: a vector is needed, not the shape {x.shape}")
    if not is_scalar_integer(r) or r < 0:
        raise invalid("combinations", f"r cannot be {r!r}")
    if r == 0:
        return deliver(ops.empty([0], x.dtype), name)
    if 0 <= x.size < r and not with_replacement:
        return deliver(ops.gather(x, ops.empty([0, r], dtypes.int64), 0), name)
    places, gap = counting(size_along(x, 0)), int(not with_replacement)
    chosen = places[:, None]
    for later in reversed(range(r - 1)):
        # Each choice leaves room for the later ones, so no step outgrows the last.
        has_room = places < size_along(x, 0) - later * gap
        pairs = ops.nonzero((places >= chosen[:, -1:] + gap) & has_room)
        chosen = ops.concat(ops.gather(chosen, pairs[:, 0], 0), pairs[:, 1:], 1)
    return deliver(ops.gather(x, chosen, 0), name)


def _triangle_indices(
    triangle: Any, row: int, col: int | None, offset: int, dtype: DTypeLike
) -> Tensor:
    shape = [row, row if col is None else col]
    if not all(is_scalar_integer(dim) and dim >= 0 for dim in shape):
        raise TypeError(f"a triangle's rows and columns are counted by integers, not {shape}")
    places = ops.nonzero(triangle(ops.full(True, shape, dtypes.bool_), offset))
    return ops.cast(ops.transpose(places, (1, 0)), as_dtype(dtype))


def tril_indices(row: int, col: int | None, offset: int = 0, dtype: DTypeLike = "int64") -> Tensor:
    """The rows and the columns, as [2, count], of the elements that `tril` keeps."""
    return _triangle_indices(ops.tril, row, col, offset, dtype)


def triu_indices(
    row: int, col: int | None = None, offset: int = 0, dtype: DTypeLike = "int64"
) -> Tensor:
    """The rows and the columns, as [2, count], of the elements that `triu` keeps."""
    return _triangle_indices(ops.triu, row, col, offset, dtype)


def logspace(
    start: float | Tensor,
    stop: float | Tensor,
    num: Integer,
    base: float | Tensor = 10.0,
    dtype: DTypeLike = None,
    name: str | None = None,
) -> Tensor:
    """`base` to the powers of `linspace(start, stop, num)`."""
    powers = ops.pow(base, ops.linspace(start, stop, truncated(num), dtypes.float64))
    return deliver(converted(powers, as_dtype(dtype)), name)


def vander(
    x: Tensor, n: int | None = None, increasing: bool = False, name: str | None = None
) -> Tensor:
    """The powers of a vector as n columns, from n - 1 down to 0, or up from 0."""
    need_tensor("vander", x)
    if x.ndim != 1 or (n is not None and need_integer("vander", "n", n) < 0):
        raise invalid("vander", f"a vector and a count are needed, not the shape {x.shape} and {n}")
    factors = ops.where(counting(size_along(x, 0) if n is None else n), x[:, None], 1)
    powers = ops.cumprod(factors, 1)
    return deliver(powers if increasing else ops.flip(powers, 1), name)
