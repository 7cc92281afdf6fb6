"""Statistics. An axis of None, or an empty list, means all of them."""

from __future__ import annotations

import numbers
from collections.abc import Sequence
from typing import Any, Union

from .._C import Tensor, ops
from ..framework import dtypes
from ..framework.dtypes import DTypeLike
from ._arguments import Axes, deliver, dims_of, is_scalar_integer, need_tensor, need_tensors
from ._shapes import check_choice, converted, invalid, listed_axes, size_along
from .reduction import sum as total

__all__ = [
    "count_nonzero",
    "median",
    "nanmean",
    "nanmedian",
    "nanquantile",
    "nansum",
    "quantile",
    "reduce_as",
    "std",
    "var",
]

KnownAxes = Union[int, Sequence[int], None]
Quantiles = Union[float, Sequence[float], Tensor]

_NAN = float("nan")


def _widened(x: Tensor) -> Tensor:
    """At least float32."""
    return x if x.dtype in (dtypes.float64, *dtypes.COMPLEX) else converted(x, dtypes.float32)


def _narrowed(result: Tensor, x: Tensor) -> Tensor:
    return converted(result, x.dtype if x.dtype in dtypes.FLOATS else None)


def _variance(x: Tensor, axis: KnownAxes, keepdim: bool, correction: float) -> Tensor:
    axes, x = listed_axes("var", axis, x.ndim), _widened(x)
    deviations = x - ops.mean(x, axes, True)
    squares = ops.square(ops.abs(deviations) if x.dtype in dtypes.COMPLEX else deviations)
    count: Any = 1
    for one in axes:
        count = count * size_along(x, one)
    freedom = (
        ops.relu(count - correction) if isinstance(count, Tensor) else max(count - correction, 0)
    )
    return ops.sum(squares, axes, keepdim) / freedom


def var(
    x: Tensor,
    axis: KnownAxes = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    name: str | None = None,
    *,
    correction: float = 1,
    out: Tensor | None = None,
) -> Tensor:
    """The variance: squared deviations over n - correction. `unbiased` makes that 1 or 0."""
    need_tensor("var", x)
    if unbiased is not None and correction != 1:
        raise invalid("var", "give unbiased or correction, not both")
    result = _variance(x, axis, keepdim, correction if unbiased is None else int(unbiased))
    return deliver(_narrowed(result, x), name, out)


def std(
    x: Tensor,
    axis: KnownAxes = None,
    unbiased: bool = True,
    keepdim: bool = False,
    name: str | None = None,
) -> Tensor:
    """The square root of `var`."""
    need_tensor("std", x)
    return deliver(_narrowed(ops.sqrt(_variance(x, axis, keepdim, int(unbiased))), x), name)


def _count_numbers(x: Tensor, axis: Axes, keepdim: bool) -> Tensor:
    return ops.sum(ops.equal(x, x), axis, keepdim)


def nansum(
    x: Tensor,
    axis: Axes = None,
    dtype: DTypeLike = None,
    keepdim: bool = False,
    name: str | None = None,
) -> Tensor:
    """The sum of the elements that are not NaN."""
    return total(ops.where(ops.isnan(x), False, x), axis, dtype, keepdim, name)


def nanmean(x: Tensor, axis: Axes = None, keepdim: bool = False, name: str | None = None) -> Tensor:
    """The mean of the elements that are not NaN."""
    need_tensor("nanmean", x)
    mean = nansum(_widened(x), axis, None, keepdim) / _count_numbers(x, axis, keepdim)
    return deliver(_narrowed(mean, x), name)


def count_nonzero(
    x: Tensor, axis: Axes = None, keepdim: bool = False, name: str | None = None
) -> Tensor:
    """How many elements are not zero, as int64."""
    return deliver(ops.sum(ops.not_equal(x, False), axis, keepdim), name)


def reduce_as(x: Tensor, target: Tensor, name: str | None = None) -> Tensor:
    """Sums x over the axes along which `target` would broadcast to it."""
    need_tensors("reduce_as", x, target)
    ops.expand(target, dims_of(x))  # refuses one that does not
    # The sum runs over a new first axis too, since no axes would mean all of them.
    added = 1 + x.ndim - target.ndim
    axes = [*range(added), *(added + axis for axis, dim in enumerate(target.shape) if dim == 1)]
    return deliver(ops.squeeze(total(x[None], axes, x.dtype, True), range(added)), name)


class _Ranking:
    """x sorted over some axes, which are merged into a last one."""

    def __init__(self, function: str, x: Tensor, axis: KnownAxes, skips_nan: bool) -> None:
        self.axes = sorted(listed_axes(function, axis, need_tensor(function, x).ndim))
        kept = [other for other in range(x.ndim) if other not in self.axes]
        rows = ops.flatten(ops.transpose(x, kept + self.axes), (len(kept), -1))
        if rows.shape[-1] == 0:
            rows = ops.concat(rows, ops.full(_NAN, [*dims_of(rows)[:-1], 1], rows.dtype), -1)
        self.rows, self.order = rows, ops.argsort(rows, -1, False)
        self.count = _count_numbers(rows, -1, True)
        self.is_nan = ops.equal(self.count, 0) if skips_nan else self.count < size_along(rows, -1)

    def index(self, ranks: Tensor) -> Tensor:
        """Where the elements of these ranks are. A result that is NaN comes from the first NaN."""
        ranks = ops.where(self.is_nan, self.count, ops.cast(ranks, dtypes.int64))
        return ops.take_along_axis(self.order, ranks, -1)

    def element(self, ranks: Tensor) -> Tensor:
        return ops.take_along_axis(self.rows, self.index(ranks), -1)

    def shaped(self, result: Tensor, keepdim: bool) -> Tensor:
        """Several results for each row go on a new first axis."""
        if result.shape[-1] == 1:
            result, added = ops.squeeze(result, -1), 0
        else:
            result, added = ops.transpose(result, [-1, *range(result.ndim - 1)]), 1
        return ops.unsqueeze(result, [axis + added for axis in self.axes]) if keepdim else result


def _median(
    function: str, x: Tensor, axis: KnownAxes, keepdim: bool, mode: str, name: str | None
) -> tuple[Tensor, Tensor | None]:
    check_choice(function, "mode", mode, ("avg", "min"))
    if isinstance(axis, (list, tuple)) and not axis:
        raise invalid(function, "the list of axes is empty")
    skips_nan = function == "nanmedian"
    ranking = _Ranking(function, x, axis, skips_nan)
    lower = ops.floor_divide(ranking.count - 1, 2)
    values, indices = ranking.element(lower), None
    if mode == "avg":
        upper = ranking.element(ops.floor_divide(ranking.count, 2))
        values = _widened(values) / 2 + _widened(upper) / 2
        values = _narrowed(values, x) if skips_nan else values
    elif is_scalar_integer(axis):
        indices = ranking.index(lower)
        indices = ranking.shaped(
            ops.where(ranking.is_nan, -1, indices) if skips_nan else indices, keepdim
        )
    return deliver(ranking.shaped(values, keepdim), name), indices


def median(
    x: Tensor,
    axis: KnownAxes = None,
    keepdim: bool = False,
    mode: str = "avg",
    name: str | None = None,
    *,
    out: Any = None,
) -> Any:
    """The middle element, or NaN if there is one. Of two, their mean ("avg") or the lower ("min").

    With "min" and one axis, it gives the indices too.
    """
    values, indices = _median("median", x, axis, keepdim, mode, name)
    values_out, indices_out = out if isinstance(out, (list, tuple)) else (out, None)
    values = deliver(values, None, values_out)
    return values if indices is None else (values, deliver(indices, None, indices_out))


def nanmedian(
    x: Tensor,
    axis: KnownAxes = None,
    keepdim: bool = False,
    mode: str = "avg",
    name: str | None = None,
) -> Any:
    """`median` of the elements that are not NaN. If there are none, the index is -1."""
    values, indices = _median("nanmedian", x, axis, keepdim, mode, name)
    return values if indices is None else (values, indices)


def _fractions(function: str, q: Any) -> Tensor:
    if isinstance(q, Tensor):
        if q.ndim > 1:
            raise invalid(function, f"q is a number or a vector, not of shape {q.shape}")
        if q._value_index is not None:
            return ops.cast(ops.flatten(q, (0, -1)), dtypes.float64)
        q = q.tolist()
    listed = [q] if isinstance(q, numbers.Real) else q
    if not isinstance(listed, (list, tuple)):
        raise TypeError(f"{function}: q is a number, a list or a Tensor, not {type(q).__name__}")
    if not listed or not all(0 <= one <= 1 for one in listed):
        raise invalid(function, f"q needs fractions from 0 to 1, not {q}")
    return ops.cast(list(listed), dtypes.float64)


def _quantile(
    function: str, x: Tensor, q: Quantiles, axis: KnownAxes, keepdim: bool, interpolation: str
) -> Tensor:
    roundings = {"lower": ops.floor, "higher": ops.ceil, "nearest": ops.round}
    check_choice(function, "interpolation", interpolation, ("linear", "midpoint", *roundings))
    ranking = _Ranking(function, x, axis, skips_nan=function == "nanquantile")
    ranks = (ranking.count - 1) * _fractions(function, q)
    if interpolation in roundings:
        return ranking.shaped(ranking.element(roundings[interpolation](ranks)), keepdim)
    below, above = (_widened(ranking.element(to(ranks))) for to in (ops.floor, ops.ceil))
    weight = ops.cast(ranks - ops.floor(ranks) if interpolation == "linear" else 0.5, below.dtype)
    between = ops.where(weight, below * (1 - weight) + above * weight, below)
    return ranking.shaped(_narrowed(between, x), keepdim)


def quantile(
    x: Tensor,
    q: Quantiles,
    axis: KnownAxes = None,
    keepdim: bool = False,
    interpolation: str = "linear",
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """The value at the fraction q of the sorted elements, or NaN if there is one.

    Several fractions give a new first axis. Between two elements, `interpolation` is "linear",
    "midpoint", "lower", "higher" or "nearest".
    """
    return deliver(_quantile("quantile", x, q, axis, keepdim, interpolation), name, out)


def nanquantile(
    x: Tensor,
    q: Quantiles,
    axis: KnownAxes = None,
    keepdim: bool = False,
    interpolation: str = "linear",
) -> Tensor:
    """`quantile` of the elements that are not NaN."""
    return _quantile("nanquantile", x, q, axis, keepdim, interpolation)
