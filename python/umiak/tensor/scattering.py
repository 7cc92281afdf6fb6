"""Reading by coordinates, and copies of a tensor with some of its elements replaced."""

from __future__ import annotations

from collections.abc import Sequence

from .._C import Tensor, ops
from ..framework import dtypes
from ._arguments import (
    Integer,
    Operand,
    Shape,
    deliver,
    dims_of,
    need_list,
    need_tensor,
    need_tensors,
)
from ._shapes import check_choice, counting, flat, invalid, shapes_agree, size_along, with_dims
from .diagonals import fill_diagonal_tensor
from .indexing import as_vector, write_at
from .manipulation import slice_windows

__all__ = [
    "diagonal_scatter",
    "gather_nd",
    "index_add",
    "index_fill",
    "index_put",
    "index_put_",
    "masked_fill",
    "masked_scatter",
    "scatter_nd",
    "scatter_nd_add",
    "select_scatter",
    "slice_scatter",
    "take",
]


def gather_nd(x: Tensor, index: Tensor, name: str | None = None) -> Tensor:
    """The slices of x at the coordinates that lie along the last axis of `index`."""
    return deliver(ops.gather_nd(x, index), name)


def scatter_nd_add(x: Tensor, index: Tensor, updates: Tensor, name: str | None = None) -> Tensor:
    """x with the updates added where `gather_nd` would read."""
    return deliver(ops.scatter_nd_add(x, updates, index), name)


def scatter_nd(index: Tensor, updates: Tensor, shape: Shape, name: str | None = None) -> Tensor:
    """`scatter_nd_add` onto zeros of this shape."""
    need_tensor("scatter_nd", updates)
    return scatter_nd_add(ops.full(0, shape, updates.dtype), index, updates, name)


def take(x: Tensor, index: Tensor, mode: str = "raise", name: str | None = None) -> Tensor:
    """Elements of x flattened. An index out of range does "raise", "wrap" round or "clip"."""
    check_choice("take", "mode", mode, ("raise", "wrap", "clip"))
    x, index = flat(x), need_tensor("take", index)
    if mode == "wrap":
        index = ops.remainder(index, size_along(x, 0))
    elif mode == "clip":
        index = ops.clip(index, 0, size_along(x, 0) - 1)
    return deliver(ops.gather(x, index, 0), name)


def index_add(
    x: Tensor,
    index: Tensor,
    axis: int,
    value: Tensor,
    alpha: float = 1,
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """x with alpha times the slices of `value` added to those that `index` names along an axis."""
    scaled = value if alpha == 1 else value * alpha
    return deliver(ops.scatter(x, scaled, as_vector("index_add", index), axis, True), name, out)


def index_fill(
    x: Tensor, index: Tensor, axis: int, value: Operand, name: str | None = None
) -> Tensor:
    """x with one value in the slices that `index` names along an axis."""
    if isinstance(value, Tensor) and value.size != 1:
        raise invalid("index_fill", f"one value is needed, not the shape {value.shape}")
    return deliver(ops.scatter(x, value, as_vector("index_fill", index), axis, False), name)


def index_put_(
    x: Tensor,
    indices: Sequence[Tensor],
    value: Operand,
    accumulate: bool = False,
    name: str | None = None,
) -> Tensor:
    """`index_put`, in place."""
    write_at(x, tuple(need_list("index_put", "the indices", indices)), value, accumulate)
    return x


def index_put(
    x: Tensor,
    indices: Sequence[Tensor],
    value: Operand,
    accumulate: bool = False,
    name: str | None = None,
) -> Tensor:
    """A copy of x after `x[indices] = value`. With `accumulate`, every value is added instead."""
    return deliver(index_put_(ops.clone(x), indices, value, accumulate), name)


def masked_fill(x: Tensor, mask: Tensor, value: Operand, name: str | None = None) -> Tensor:
    """x with the value where the mask holds. All three broadcast."""
    need_tensor("masked_fill", x)
    return deliver(ops.where(mask, ops.cast(value, x.dtype), x), name)


def masked_scatter(x: Tensor, mask: Tensor, value: Tensor, name: str | None = None) -> Tensor:
    """x with the leading elements of `value`, in order, where the broadcast mask holds."""
    need_tensors("masked_scatter", x, mask, value)
    if mask.dtype is not dtypes.bool_:
        raise TypeError(f"masked_scatter: the mask must be bool, not {mask.dtype}")
    places = ops.nonzero(flat(ops.expand(mask, dims_of(x))))[:, 0]
    if 0 <= value.size < places.size:
        raise invalid("masked_scatter", f"{value.size} values cannot fill {places.size} places")
    updates = ops.gather(flat(value), counting(size_along(places, 0)), 0)
    return deliver(with_dims(ops.scatter(flat(x), updates, places, 0, False), x), name)


def select_scatter(
    x: Tensor, values: Tensor, axis: int, index: Integer, name: str | None = None
) -> Tensor:
    """x with one slice along an axis replaced."""
    need_tensor("select_scatter", values)
    shape = ops.select(x, (axis, index)).shape
    if not shapes_agree(values.shape, shape):
        raise RuntimeError(
            f"(InvalidArgument) select_scatter: the slice has the shape {shape}, not {values.shape}"
        )
    return deliver(ops.view_scatter(x, values, ops.select, (axis, index)), name)


def slice_scatter(
    x: Tensor,
    value: Tensor,
    axes: Sequence[int],
    starts: Shape,
    ends: Shape,
    strides: Shape,
    name: str | None = None,
) -> Tensor:
    """x with the value, broadcast, in the part that `strided_slice` would give."""
    windows, parts = slice_windows(axes, starts, ends, strides), [x]
    for bounds in windows[:-1]:
        parts.append(ops.slice(parts[-1], bounds))
    for part, bounds in zip(parts[::-1], windows[::-1]):
        value = ops.view_scatter(part, value, ops.slice, bounds)
    return deliver(value if windows else ops.view_scatter(x, value, None, ()), name)


def diagonal_scatter(
    x: Tensor, y: Tensor, offset: int = 0, axis1: int = 0, axis2: int = 1, name: str | None = None
) -> Tensor:
    """x with y on a diagonal."""
    return fill_diagonal_tensor(x, y, offset, axis1, axis2, name)
