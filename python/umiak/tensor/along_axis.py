"""Indexing in which each element of the index names one element along an axis."""

from __future__ import annotations

from typing import Any

from .._C import Tensor, ops
from ..framework import dtypes
from ._arguments import Operand, axis_index, deliver, need_tensor, need_tensors
from ._shapes import check_choice, converted, invalid, shapes_agree, size_along, window

__all__ = [
    "index_sample",
    "put_along_axis",
    "scatter_add",
    "scatter_reduce",
    "take_along_axis",
    "take_along_dim",
]

# The C library's um_combine.
ASSIGN, ADD, MULTIPLY, MAX, MIN = range(5)
_COMBINE = {
    "assign": ASSIGN,
    **dict.fromkeys(["add", "sum", "mean"], ADD),
    **dict.fromkeys(["mul", "multiply", "prod"], MULTIPLY),
    "amax": MAX,
    "amin": MIN,
}
_NEUTRAL = {ADD: 0, MULTIPLY: 1, MAX: float("-inf"), MIN: float("inf")}


def _checked_axis(function: str, x: Tensor, indices: Tensor, axis: int) -> int:
    if need_tensor(function, x).ndim != need_tensor(function, indices).ndim:
        raise invalid(function, f"the shapes {x.shape} and {indices.shape} differ in rank")
    return axis_index(function, axis, x.ndim)


def _corner(function: str, x: Tensor, indices: Tensor, whole_axis: int | None) -> Tensor:
    """The leading part of x that has the shape of the indices."""
    for axis, (have, need) in enumerate(zip(x.shape, indices.shape)):
        if axis != whole_axis and 0 <= have < need:
            raise RuntimeError(
                f"(InvalidArgument) {function}: the indices {indices.shape} outgrow {x.shape}"
            )
        if axis != whole_axis and (have != need or need < 0):
            x = window(x, axis, 0, size_along(indices, axis))
    return x


def take_along_axis(
    arr: Tensor, indices: Tensor, axis: int, broadcast: bool = True, *, out: Tensor | None = None
) -> Tensor:
    """arr[i, indices[i, j, k], k], for axis 1. Outside the axis the two broadcast, or else the
    indices may be the smaller."""
    axis = _checked_axis("take_along_axis", arr, indices, axis)
    source = arr if broadcast else _corner("take_along_axis", arr, indices, axis)
    return deliver(ops.take_along_axis(source, indices, axis), None, out)


take_along_dim = take_along_axis


def index_sample(x: Tensor, index: Tensor) -> Tensor:
    """For each row of a matrix, the elements that the same row of `index` names."""
    need_tensors("index_sample", x, index)
    if x.ndim != 2 or not shapes_agree(index.shape, [x.shape[0], -1]):
        raise invalid("index_sample", f"{x.shape} and {index.shape} are not matrices of one height")
    return ops.take_along_axis(x, index, 1)


def _put(
    x: Tensor, indices: Tensor, values: Any, axis: int, reduce: str, include_self: bool
) -> Tensor:
    combine = _COMBINE[reduce]
    if not include_self and combine != ASSIGN:
        # An integer has no infinity, but any of the values can start their maximum.
        has_neutral = combine < MAX or x.dtype not in dtypes.INTEGRAL
        x = ops.put_along_axis(
            x, _NEUTRAL[combine] if has_neutral else values, indices, axis, ASSIGN
        )
    result = ops.put_along_axis(x, values, indices, axis, combine)
    if reduce != "mean":
        return result
    counts = ops.put_along_axis(ops.full_like(x, include_self, dtypes.int64), 1, indices, axis, ADD)
    divide = ops.floor_divide if x.dtype in dtypes.INTEGRAL else ops.divide
    return converted(divide(result, ops.maximum(counts, 1)), x.dtype)


def put_along_axis(
    arr: Tensor,
    indices: Tensor,
    values: Operand,
    axis: int,
    reduce: str = "assign",
    include_self: bool = True,
    broadcast: bool = True,
) -> Tensor:
    """arr with the values where `take_along_axis` would read.

    `reduce` is "assign", "add", "mul", "mean", "amax" or "amin". With `include_self`, arr's own
    element takes part. Without `broadcast`, the indices may be smaller than arr and the values.
    """
    function = "put_along_axis"
    axis = _checked_axis(function, arr, indices, axis)
    check_choice(function, "reduce", reduce, _COMBINE)
    if isinstance(values, Tensor) and values.ndim and not broadcast:
        _checked_axis(function, values, indices, axis)
        values = _corner(function, values, indices, None)
    # As in Paddle, indices that are the longer along the axis are not broadcast.
    if broadcast and not (arr.ndim and 0 <= arr.shape[axis] < indices.shape[axis]):
        return _put(arr, indices, values, axis, reduce, include_self)
    part = _corner(function, arr, indices, axis)
    updated = _put(part, indices, values, axis, reduce, include_self)
    return updated if part is arr else _with_corner(arr, updated)


def _with_corner(x: Tensor, corner: Tensor, axis: int = 0) -> Tensor:
    if axis == x.ndim:
        return corner
    bounds = (axis, 0, size_along(corner, axis), 1)
    return ops.view_scatter(
        x, _with_corner(ops.slice(x, bounds), corner, axis + 1), ops.slice, bounds
    )


def scatter_reduce(
    input: Tensor, dim: int, index: Tensor, src: Tensor, reduce: str, *, include_self: bool = True
) -> Tensor:
    """`put_along_axis` without broadcasting. `reduce` may also be "sum" or "prod"."""
    return put_along_axis(input, index, src, dim, reduce, include_self, broadcast=False)


def scatter_add(input: Tensor, dim: int, index: Tensor, src: Tensor) -> Tensor:
    """`scatter_reduce` that adds."""
    return scatter_reduce(input, dim, index, src, "add")
