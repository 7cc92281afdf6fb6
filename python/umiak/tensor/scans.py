"""Running totals and differences. For a scan, an axis of None means x flattened."""

from __future__ import annotations

from typing import Callable

from .._C import Tensor, ops
from ..framework import dtypes
from ..framework.dtypes import DTypeLike
from ._arguments import (
    Integer,
    Operand,
    axis_index,
    deliver,
    documented,
    need_integer,
    need_tensor,
)
from ._shapes import along, converted, index_dtype, invalid, on_axis, truncated, window

__all__ = [
    "cummax",
    "cummin",
    "cumprod",
    "cumsum",
    "cumulative_trapezoid",
    "diff",
    "logcumsumexp",
    "trapezoid",
]


def cumsum(
    x: Tensor,
    axis: Integer | None = None,
    dtype: DTypeLike = None,
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """The running sum, in `dtype` if that is given. Otherwise integers and bools sum to int64."""
    result = ops.cumsum(*along(converted(x, dtype), truncated(axis)))
    return deliver(converted(result, dtype), name, out)


def cumprod(
    x: Tensor,
    dim: int | None = None,
    dtype: DTypeLike = None,
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """The running product, in x's dtype or in `dtype`."""
    return deliver(ops.cumprod(*along(converted(x, dtype), dim)), name, out)


def logcumsumexp(
    x: Tensor, axis: int | None = None, dtype: DTypeLike = None, name: str | None = None
) -> Tensor:
    """log(cumsum(exp(x))), without overflow."""
    return deliver(ops.logcumsumexp(*along(converted(x, dtype), axis)), name)


def _running(extreme: str, doc: str) -> Callable[..., tuple[Tensor, Tensor]]:
    find = getattr(ops, f"cumarg{extreme}")

    def function(
        x: Tensor, axis: int | None = None, dtype: DTypeLike = "int64", name: str | None = None
    ) -> tuple[Tensor, Tensor]:
        kind = index_dtype(f"cum{extreme}", dtype)
        x, axis = along(x, axis)
        places = find(x, axis)
        return deliver(ops.take_along_axis(x, places, axis), name), converted(places, kind)

    return documented(function, f"cum{extreme}", doc)


cummax = _running("max", "The largest element so far, and where it was last seen. A NaN wins.")
cummin = _running("min", "The smallest element so far, and where it was last seen. A NaN wins.")


def _neighbours(x: Tensor, axis: int) -> tuple[Tensor, Tensor]:
    return window(x, axis, 1), window(x, axis, 0, -1)


def diff(
    x: Tensor,
    n: int = 1,
    axis: int = -1,
    prepend: Tensor | None = None,
    append: Tensor | None = None,
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """Each element minus the one before, n times over, after x is extended at either end."""
    need_tensor("diff", x)
    if need_integer("diff", "n", n) < 1:
        raise invalid("diff", f"n must be at least 1, not {n}")
    if prepend is not None or append is not None:
        x = ops.concat(*(part for part in (prepend, x, append) if part is not None), axis)
    subtract = ops.logical_xor if x.dtype is dtypes.bool_ else ops.subtract
    size = x.shape[axis] if isinstance(axis, int) and -x.ndim <= axis < x.ndim else -1
    for _ in range(n if size < 0 else min(n, size + 1)):  # nothing is left after that many
        x = subtract(*_neighbours(x, axis))
    return deliver(x, name, out)


def _trapezoids(
    function: str, y: Tensor, x: Tensor | None, dx: Operand | None, axis: int
) -> Tensor:
    if x is not None and dx is not None:
        raise invalid(function, "give the points x or their spacing dx, not both")
    need_tensor(function, y)
    if x is not None and need_tensor(function, x).ndim == 1:
        dx = on_axis(diff(x), axis_index(function, axis, y.ndim), y.ndim)
    elif x is not None:
        dx = diff(x, axis=axis)
    heights = ops.add(*_neighbours(y, axis)) / 2
    return heights if dx is None else heights * dx


def trapezoid(
    y: Tensor,
    x: Tensor | None = None,
    dx: Operand | None = None,
    axis: int = -1,
    name: str | None = None,
) -> Tensor:
    """The integral of y by the trapezoid rule, at the points x or at a spacing of dx (or 1)."""
    return deliver(ops.sum(_trapezoids("trapezoid", y, x, dx, axis), axis, False), name)


def cumulative_trapezoid(
    y: Tensor,
    x: Tensor | None = None,
    dx: Operand | None = None,
    axis: int = -1,
    name: str | None = None,
) -> Tensor:
    """`trapezoid` up to each point from the second on."""
    return deliver(ops.cumsum(_trapezoids("cumulative_trapezoid", y, x, dx, axis), axis), name)
