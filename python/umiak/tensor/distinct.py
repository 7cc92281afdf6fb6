"""Distinct elements, or distinct slices along an axis. A NaN differs from every other."""

from __future__ import annotations

from typing import Any

from .._C import Tensor, ops
from ..framework import dtypes
from ..framework.dtypes import DTypeLike
from ._arguments import deliver
from ._shapes import along, converted, counting, index_dtype, size_along
from .manipulation import move_axis

__all__ = ["unique", "unique_consecutive"]


def _as_rows(function: str, x: Tensor, axis: int) -> Tensor:
    return ops.flatten(ops.unsqueeze(move_axis(function, x, axis, 0), -1), (1, -1))


class _Runs:
    """The runs of equal rows of a matrix."""

    def __init__(self, rows: Tensor) -> None:
        self.length = size_along(rows, 0)
        differs = ops.any(ops.not_equal(rows, ops.roll(rows, 1, 0)), 1, False)
        self.is_start = ops.logical_or(differs, ops.equal(counting(self.length), 0))
        self.starts: Tensor = ops.nonzero(self.is_start)[:, 0]

    def numbers(self) -> Tensor:
        return ops.cumsum(self.is_start, 0) - 1

    def lengths(self) -> Tensor:
        bounds = ops.concat(self.starts, ops.full(self.length, [1], dtypes.int64), 0)
        return bounds[1:] - bounds[:-1]


def _results(values: Tensor, extras: list[Tensor], kind: dtypes.dtype) -> Any:
    return (values, *(converted(extra, kind) for extra in extras)) if extras else values


def unique(
    x: Tensor,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    dtype: DTypeLike = "int64",
    sorted: bool = True,
    name: str | None = None,
) -> Any:
    """The distinct elements, always in ascending order.

    If asked, also where each first occurs, which of them each element of x is, and their counts.
    """
    kind = index_dtype("unique", dtype)
    x, axis = along(x, axis)
    rows = _as_rows("unique", x, axis)
    order = ops.argsort_rows(rows)
    runs = _Runs(ops.gather(rows, order, 0))
    firsts = ops.gather(order, runs.starts, 0)
    extras = [firsts] if return_index else []
    if return_inverse:
        extras.append(ops.scatter(order, runs.numbers(), order, 0, False))
    if return_counts:
        extras.append(runs.lengths())
    return _results(deliver(ops.gather(x, firsts, axis), name), extras, kind)


def unique_consecutive(
    x: Tensor,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    dtype: DTypeLike = "int64",
    name: str | None = None,
) -> Any:
    """The first of each run of equal elements; if asked, each element's run, and their lengths."""
    kind = index_dtype("unique_consecutive", dtype)
    x, axis = along(x, axis)
    runs = _Runs(_as_rows("unique_consecutive", x, axis))
    extras = [runs.numbers()] if return_inverse else []
    if return_counts:
        extras.append(runs.lengths())
    return _results(deliver(ops.gather(x, runs.starts, axis), name), extras, kind)
