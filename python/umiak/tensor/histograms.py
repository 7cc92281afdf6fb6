"""Counting values in bins. A bin holds its left edge, and the last one its right edge too."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from .._C import Tensor, ops
from ..framework import dtypes
from ._arguments import (
    Integer,
    deliver,
    dims_of,
    is_scalar_integer,
    need_list,
    need_number,
    need_tensor,
)
from ._constants import to_tensor
from ._shapes import converted, flat, invalid, on_axis, shapes_agree

__all__ = ["bincount", "histogram", "histogram_bin_edges", "histogramdd"]


def _check_weights(function: str, weights: Tensor | None, shape: Sequence[int]) -> None:
    if weights is not None and not shapes_agree(need_tensor(function, weights).shape, shape):
        raise invalid(function, f"the weights have the shape {weights.shape}, not {shape}")


def bincount(
    x: Tensor, weights: Tensor | None = None, minlength: Integer = 0, name: str | None = None
) -> Tensor:
    """How often each of 0, 1, 2, ... occurs in a vector of integers, or the sum of its weights."""
    need_tensor("bincount", x)
    _check_weights("bincount", weights, x.shape)
    if weights is not None and weights.dtype is not dtypes.float32:
        weights = converted(weights, dtypes.float64)
    return deliver(ops.bincount(x, 1 if weights is None else weights, minlength), name)


def _extent(function: str, x: Tensor, given: Sequence[float] | None, margin: float) -> list[Any]:
    """The given ends, or else x's own. Equal ones are each moved out by the margin."""
    ends: Sequence[Any] = given or (0, 0)
    if given is None and x.size != 0:
        ends = ops.min(x, None, False), ops.max(x, None, False)
    if given is not None or x._value_index is None:
        first, last = (float(need_number(function, "an end", end)) for end in ends)
        if not (math.isfinite(last - first) and first <= last):
            raise invalid(function, f"bins cannot reach from {first} to {last}")
    low, high = (ops.full(end, [], dtypes.float64) for end in ends)
    widening = ops.where(ops.equal(low, high), margin, 0)
    return [low - widening, high + widening]


def _check_count(function: str, bins: int) -> None:
    if not is_scalar_integer(bins) or bins < 1:
        raise invalid(function, f"there cannot be {bins!r} bins")


def histogram(
    input: Tensor,
    bins: int = 100,
    min: float = 0.0,
    max: float = 0.0,
    weight: Tensor | None = None,
    density: bool = False,
    name: str | None = None,
) -> Tensor:
    """Counts in equal bins from min to max, or over the input's range if the two are equal.

    With weights, or as a density that integrates to 1, the result is float32.
    """
    need_tensor("histogram", input)
    _check_count("histogram", bins)
    _check_weights("histogram", weight, input.shape)
    x = flat(input)
    ends = _extent("histogram", x, None if min == max else (min, max), 1)
    # The ends are rounded as the elements were, so that one written as max is counted.
    low, high = (ops.cast(end, x.dtype) if x.dtype in dtypes.FLOATS else end for end in ends)
    low, high, x = (converted(value, dtypes.float64) for value in (low, high, x))
    places = ops.minimum(ops.cast((x - low) * bins / (high - low), dtypes.int64), bins - 1)
    places = ops.where((x >= low) & (x <= high), places, bins)
    counts = bincount(places, None if weight is None else flat(weight), bins + 1)[:bins]
    if density:
        counts = converted(counts, dtypes.float64) / ops.sum(counts, 0, False) * bins / (high - low)
    counts = ops.reshape(counts, [bins])  # so that a program knows the size
    is_count = weight is None and not density
    return deliver(converted(counts, None if is_count else dtypes.float32), name)


def histogram_bin_edges(
    input: Tensor, bins: int = 100, min: float = 0.0, max: float = 0.0, name: str | None = None
) -> Tensor:
    """The edges of equal bins from min to max, or over the input's range if both are 0."""
    function = "histogram_bin_edges"
    _check_count(function, bins)
    given = None if min == max == 0 else (min, max)
    ends = _extent(function, need_tensor(function, input), given, 0.5)
    return deliver(ops.linspace(*ends, bins + 1, dtypes.as_dtype(None)), name)


def _edges(column: Tensor, bins: Any, extent: Sequence[float] | None) -> Tensor:
    if is_scalar_integer(bins):
        _check_count("histogramdd", bins)
        return ops.linspace(*_extent("histogramdd", column, extent, 0.5), bins + 1, column.dtype)
    edges = to_tensor(bins, column.dtype)
    if edges.ndim != 1 or edges.size < 2:
        raise invalid("histogramdd", f"edges of shape {edges.shape} bound no bins")
    return edges


def histogramdd(
    x: Tensor,
    bins: int | Sequence[int] | Sequence[Tensor] = 10,
    ranges: Sequence[float] | None = None,
    density: bool = False,
    weights: Tensor | None = None,
    name: str | None = None,
) -> tuple[Tensor, list[Tensor]]:
    """Counts points, whose coordinates lie along x's last axis, in a grid. Also gives its edges.

    `bins` is a count for every coordinate, or has a count or the ascending edges for each.
    `ranges` lists the low and the high end for each coordinate that has a count.
    """
    need_tensor("histogramdd", x)
    if x.ndim < 2 or x.shape[-1] < 1 or x.dtype not in dtypes.FLOATS:
        raise invalid("histogramdd", f"{x.dtype} of shape {x.shape} is not a list of points")
    rank = x.shape[-1]
    grid_bins = [bins] * rank if is_scalar_integer(bins) else need_list("histogramdd", "bins", bins)
    if len(grid_bins) != rank or (ranges is not None and len(ranges) != 2 * rank):
        raise invalid("histogramdd", f"each of {rank} coordinates needs its bins and two ends")
    _check_weights("histogramdd", weights, x.shape[:-1])
    edges, places = [], []
    for axis in range(rank):
        column = flat(x[..., axis])
        extent = None if ranges is None else ranges[2 * axis : 2 * axis + 2]
        edges.append(_edges(column, grid_bins[axis], extent))
        is_on_last_edge = ops.equal(column, edges[-1][-1])
        places.append(ops.searchsorted(edges[-1], column, True) - is_on_last_edge)
    # A further bin at each end takes the points outside.
    grid = ops.full(0, [dims_of(edge)[0] + 1 for edge in edges], dtypes.float64)
    counts = ops.scatter(grid, 1 if weights is None else flat(weights), *places, 0, True)
    counts = counts[(slice(1, -1),) * rank]
    if density:
        counts = counts / ops.sum(counts, None, False)
        for axis, edge in enumerate(edges):
            counts = counts / on_axis(edge[1:] - edge[:-1], axis, rank)
    return deliver(ops.cast(counts, x.dtype), name), edges
