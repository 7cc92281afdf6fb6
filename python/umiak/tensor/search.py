"""Sorting and searching. Sorts are always stable, and a NaN is larger than any number."""

from __future__ import annotations

from typing import NamedTuple

from .._C import Tensor, ops
from ..framework import dtypes
from ._arguments import Integer, axis_index, deliver, need_number, need_tensor
from ._shapes import (
    check_choice,
    converted,
    counting,
    flat,
    invalid,
    on_axis,
    size_along,
    truncated,
    window,
)

__all__ = [
    "argsort",
    "argwhere",
    "bucketize",
    "isin",
    "kthvalue",
    "mode",
    "msort",
    "searchsorted",
    "sort",
    "topk",
]


class TopK(NamedTuple):
    """Some elements, and where they were."""

    values: Tensor
    indices: Tensor


def argsort(
    x: Tensor,
    axis: int = -1,
    descending: bool = False,
    stable: bool = False,
    name: str | None = None,
) -> Tensor:
    """The indices that sort x along the axis. Equal elements keep their order."""
    return deliver(ops.argsort(x, axis, descending), name)


def sort(
    x: Tensor,
    axis: int = -1,
    descending: bool = False,
    stable: bool = False,
    name: str | None = None,
) -> Tensor:
    """x sorted along the axis."""
    return deliver(ops.sort(x, axis, descending)[0], name)


def msort(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The input sorted along its first axis."""
    return deliver(sort(input, 0), None, out)


def topk(
    x: Tensor,
    k: Integer,
    axis: int | None = None,
    largest: bool = True,
    sorted: bool = True,
    name: str | None = None,
    *,
    out: tuple[Tensor, Tensor] | None = None,
) -> TopK:
    """The k largest or smallest elements along an axis, or the last, with the best first."""
    values, indices = ops.topk(x, -1 if axis is None else axis, largest, truncated(k))
    values_out, indices_out = (None, None) if out is None else out
    return TopK(deliver(values, name, values_out), deliver(indices, None, indices_out))


def _picked(
    x: Tensor, indices: Tensor, axis: int, keepdim: bool, name: str | None
) -> tuple[Tensor, Tensor]:
    values = ops.take_along_axis(x, indices, axis)
    if not keepdim:
        values, indices = ops.squeeze(values, axis), ops.squeeze(indices, axis)
    return deliver(values, name), indices


def kthvalue(
    x: Tensor, k: int, axis: int | None = None, keepdim: bool = False, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """The k-th smallest element along an axis, or the last, and its index. k counts from 1."""
    if need_number("kthvalue", "k", k) < 1:
        raise invalid("kthvalue", f"k counts from 1, so it cannot be {k}")
    axis = -1 if axis is None else axis
    smallest = ops.argtopk(x, axis, False, k)
    return _picked(x, window(smallest, axis, -1) if x.ndim else smallest, axis, keepdim, name)


def mode(
    x: Tensor, axis: int = -1, keepdim: bool = False, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """The commonest element along the axis, the smallest of a tie, and where it last occurs."""
    need_tensor("mode", x)
    axis = axis_index("mode", axis, x.ndim)
    ordered, order = ops.sort(x, axis, False)
    if x.ndim:
        starts = ops.not_equal(ordered, ops.roll(ordered, 1, axis))
        places = on_axis(counting(size_along(x, axis)), axis, x.ndim)
        run_lengths = places - ops.cumargmax(ops.logical_or(starts, ops.equal(places, 0)), axis)
        order = ops.take_along_axis(order, ops.argmax(run_lengths, axis, True), axis)
    return _picked(x, order, axis, keepdim, name)


def searchsorted(
    sorted_sequence: Tensor,
    values: Tensor,
    out_int32: bool = False,
    right: bool = False,
    name: str | None = None,
    *,
    side: str | None = None,
    out: Tensor | None = None,
    sorter: Tensor | None = None,
) -> Tensor:
    """Where each value would go in its ascending row: before its equals, or with `right` after.

    `sorter` is the `argsort` of a sequence that is not yet sorted.
    """
    if side is not None:
        check_choice("searchsorted", "side", side, ("right",) if right else ("left", "right"))
    if sorter is not None:
        sorted_sequence = ops.take_along_axis(sorted_sequence, sorter, -1)
    places = ops.searchsorted(sorted_sequence, values, right or side == "right")
    return deliver(converted(places, dtypes.int32 if out_int32 else None), name, out)


def bucketize(
    x: Tensor,
    sorted_sequence: Tensor,
    out_int32: bool = False,
    right: bool = False,
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """The bucket of each element, among those that an ascending vector bounds."""
    need_tensor("bucketize", sorted_sequence)
    if sorted_sequence.ndim != 1:
        raise invalid("bucketize", f"the bounds are a vector, not {sorted_sequence.shape}")
    return searchsorted(sorted_sequence, x, out_int32, right, name, out=out)


def isin(
    x: Tensor,
    test_x: Tensor,
    assume_unique: bool = False,
    invert: bool = False,
    name: str | None = None,
) -> Tensor:
    """Whether each element of x equals one of `test_x`. `assume_unique` is only a hint."""
    known = sort(flat(need_tensor("isin", test_x)))
    matches = ops.searchsorted(known, need_tensor("isin", x), True) > ops.searchsorted(
        known, x, False
    )
    found = ops.logical_and(matches, ops.equal(x, x))  # a NaN equals nothing
    return deliver(ops.logical_not(found) if invert else found, name)


def argwhere(input: Tensor) -> Tensor:
    """The coordinates of the elements that are not zero, one row for each."""
    return ops.nonzero(input)
