"""Indexing by tensors. Integers, slices, None and "..." alone give views, and are handled in C."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from .._C import Tensor, ops
from ..autograd import is_grad_enabled
from ..framework import dtypes
from ..framework.program import in_dynamic_mode
from ._arguments import Operand, deliver, dims_of, is_scalar_integer, need_tensor, need_tensors
from ._constants import to_tensor
from ._shapes import counting, flat, invalid, shapes_agree, size_along, window
from .along_axis import put_along_axis, take_along_axis
from .interop import real_tensor
from .joining import broadcast_views

__all__ = ["gather", "index_select", "masked_select", "nonzero", "scatter", "where"]


def as_vector(function: str, index: Tensor) -> Tensor:
    if not isinstance(index, np.ndarray):
        need_tensor(function, index)
    if index.ndim == 2 and index.shape[1] == 1:
        return index[:, 0]
    if index.ndim > 1:
        raise invalid(function, f"the index has the shape {index.shape}")
    return index


def gather(
    x: Tensor,
    index: Tensor | int,
    axis: int | Tensor | None = None,
    name: str | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """The slices of x that `index` names along an axis.

    `gather(x, axis, index)` is `take_along_axis` without broadcasting.
    """
    if isinstance(index, (int, np.integer)):
        return take_along_axis(x, need_tensor("gather", axis), int(index), False, out=out)
    result = ops.gather(x, as_vector("gather", index), 0 if axis is None else axis)
    return deliver(result, name, out)


def index_select(
    x: Tensor, index: Tensor, axis: int = 0, name: str | None = None, *, out: Tensor | None = None
) -> Tensor:
    """The slices of x that `index` names along an axis."""
    if not isinstance(x, Tensor) or not isinstance(index, Tensor):
        raise invalid("index_select", "x and the index must be Tensors")
    if isinstance(axis, int) and not -x.ndim <= axis < x.ndim:
        raise IndexError(f"(OutOfRange) index_select: the shape {x.shape} has no axis {axis}")
    try:
        return gather(x, index, axis, name, out)
    except IndexError as error:  # Paddle's type for it, here alone
        raise invalid("index_select", str(error).partition("gather: ")[2]) from None


def _scatter_rows(
    x: Tensor,
    index: Tensor,
    updates: Tensor,
    overwrite: bool = True,
    name: str | None = None,
    out: Tensor | None = None,
) -> Tensor:
    x, index = need_tensor("scatter", x), as_vector("scatter", index)
    has_rows = index.ndim and isinstance(updates, Tensor) and updates.ndim == x.ndim
    if has_rows and updates.shape[0] > index.shape[0] >= 0:  # Paddle allows spare ones
        updates = window(updates, 0, 0, index.shape[0])
    base = x if overwrite else ops.scatter(x, 0, index, 0, False)
    return deliver(ops.scatter(base, updates, index, 0, not overwrite), name, out)


def _scatter_elements(
    input: Tensor,
    dim: int,
    index: Tensor,
    src: Operand | None = None,
    reduce: str | None = None,
    out: Tensor | None = None,
    value: Operand | None = None,
) -> Tensor:
    updates = value if src is None else src
    if updates is None or (src is not None and value is not None):
        raise TypeError("scatter takes one of src and value")
    result = put_along_axis(input, index, updates, dim, reduce or "assign", broadcast=False)
    return deliver(result, None, out)


@functools.wraps(_scatter_rows, assigned=())
def scatter(*args: Any, **kwargs: Any) -> Tensor:
    """x with the named rows replaced: by the last of their updates, or else by the sum of them.

    `scatter(input, dim, index, src, reduce)` is `put_along_axis` without broadcasting.
    """
    names_axis = is_scalar_integer(args[1]) if len(args) > 1 else "dim" in kwargs
    return _scatter_elements(*args, **kwargs) if names_axis else _scatter_rows(*args, **kwargs)


def _coordinates(mask: Tensor) -> list[Tensor]:
    found = ops.nonzero(mask)
    return [found[:, axis] for axis in range(mask.ndim)]


def nonzero(x: Tensor, as_tuple: bool = False, *, out: Tensor | None = None) -> Any:
    """Where x is not zero: one row for each place, or one vector for each axis."""
    found = deliver(ops.nonzero(x), None, out)
    return tuple(found[:, axis] for axis in range(x.ndim)) if as_tuple else found


def where(
    condition: Tensor,
    x: Operand | None = None,
    y: Operand | None = None,
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Any:
    """x where the condition holds, else y. With neither, the places where it holds."""
    if x is None and y is None:
        return nonzero(condition, as_tuple=True, out=out)
    if x is None or y is None:
        raise ValueError("where: give both x and y, or neither")
    if not isinstance(x, Tensor) and not isinstance(y, Tensor):
        x = real_tensor(x)  # so that Python's floats get the default dtype
    return deliver(ops.where(condition, x, y), name, out)


def masked_select(
    x: Tensor, mask: Tensor, name: str | None = None, *, out: Tensor | None = None
) -> Tensor:
    """The elements where the mask holds, as a vector. The two broadcast."""
    need_tensors("masked_select", x, mask)
    x, mask = broadcast_views([x, mask])
    return deliver(ops.gather(flat(x), *_coordinates(flat(mask)), 0), name, out)


def _as_item(item: Any) -> Any:
    if item is None or item is Ellipsis or type(item) is int or isinstance(item, (slice, Tensor)):
        return item
    if not isinstance(item, (int, np.generic, np.ndarray, list, tuple, range)):
        raise IndexError(f"(InvalidArgument) a {type(item).__name__} cannot be an index")
    if isinstance(item, (list, tuple)) and any(isinstance(part, Tensor) for part in item):
        return to_tensor(item)
    is_empty_list = isinstance(item, (list, tuple, range)) and not item
    return real_tensor(item, dtypes.int64 if is_empty_list else None)


def _is_mask(item: Any) -> bool:
    return isinstance(item, Tensor) and item.dtype is dtypes.bool_


def _is_advanced(item: Any) -> bool:
    return isinstance(item, Tensor) and (item.ndim > 0 or item.dtype not in dtypes.INTEGRAL[1:])


def _axes_used(item: Any) -> int:
    return 0 if item is None or item is Ellipsis else item.ndim if _is_mask(item) else 1


def _resolve(x: Tensor, items: list[Any]) -> tuple[Tensor, list[Tensor], int]:
    """A view for the slices and integers; and index tensors for its axes from the returned one on.

    As in Paddle, and unlike in NumPy, an integer has no say in where the gathered axes go.
    """
    skipped = x.ndim - sum(map(_axes_used, items))
    basic: list[Any] = []
    indices: list[Tensor] = []
    axes: list[int] = []
    masks: list[tuple[int, list[int]]] = []
    axis = 0
    for item in items:
        if not _is_advanced(item):
            basic.append(item)
            axis += skipped if item is Ellipsis else not isinstance(item, (int, Tensor))
            continue
        if _is_mask(item) and item.ndim == 0:
            basic.append(None)
            found = _coordinates(item[None])
        else:
            found = _coordinates(item) if _is_mask(item) else [item]
            basic += [slice(None)] * len(found)
            masks += [(axis, item.shape)] if _is_mask(item) else []
        indices += found
        axes += range(axis, axis + len(found))
        axis += len(found)
    view = x[tuple(basic)]
    if not indices:
        return view, [], 0
    for first, shape in masks:
        if not shapes_agree(shape, view.shape[first : first + len(shape)]):
            raise IndexError(f"(OutOfRange) a mask of shape {shape} does not fit {x.shape}")
    if axes[-1] - axes[0] == len(axes) - 1:
        return view, indices, axes[0]
    rest = [other for other in range(view.ndim) if other not in axes]
    return ops.transpose(view, axes + rest), indices, 0


def _items(index: Any) -> list[Any]:
    return [_as_item(item) for item in (index if isinstance(index, tuple) else (index,))]


def get_item(x: Tensor, index: Any) -> Tensor:
    view, indices, axis = _resolve(x, _items(index))
    return ops.gather(view, *indices, axis) if indices else view


def _is_known_late(item: Any) -> bool:
    """Whether a program can place this slice or integer only when it runs."""
    parts = (item.start, item.stop, item.step) if isinstance(item, slice) else (item,)
    symbolic = any(isinstance(part, Tensor) and part._value_index is not None for part in parts)
    return symbolic and not _is_advanced(item)


def _is_unrecorded(*operands: Any) -> bool:
    """Whether neither a program nor the tape would see an op on these."""
    return in_dynamic_mode() and all(
        x._value_index is None and (x.stop_gradient or not is_grad_enabled())
        for x in operands
        if isinstance(x, Tensor)
    )


def _scatter_(target: Tensor, value: Any, indices: list[Tensor], axis: int, adds: bool) -> None:
    rank = target.ndim - len(indices) + max((index.ndim for index in indices), default=0)
    while isinstance(value, Tensor) and value.ndim > rank and value.shape[0] == 1:
        value = value[0]
    if not indices:
        target._write(target + value if adds else value)
    elif _is_unrecorded(target, value, *indices):
        ops.scatter_into(target, value, *indices, axis, int(adds))  # touches only those places
    else:
        ops.scatter.in_place(target, value, *indices, axis, adds)


def write_at(x: Tensor, index: Any, value: Any, adds: bool) -> None:
    items = _items(index)
    if not isinstance(value, (Tensor, int, float, complex)):
        value = to_tensor(value, x.dtype)
    if _is_mask(index) and index.shape == x.shape and not isinstance(value, Tensor) and not adds:
        x._write(ops.where(index, ops.cast(value, x.dtype), x))
    elif any(map(_is_known_late, items)):
        # There is no view to write through, so the index is applied to the elements' numbers.
        dims, elements = dims_of(x), ops.clone(flat(x))
        numbers = ops.reshape(counting(size_along(elements, 0)), dims)
        _scatter_(elements, value, [numbers[index]], 0, adds)
        x._write(ops.reshape(elements, dims))
    else:
        view, indices, axis = _resolve(x, items)
        _scatter_(view, value, indices, axis, adds)


def set_item(x: Tensor, index: Any, value: Any) -> None:
    write_at(x, index, value, adds=False)
