"""Reshaping, joining, cutting, repeating and padding. Every result is a copy."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any

from ... import tensor
from ..._C import Tensor, ops
from ...framework import dtypes
from ...nn.functional import padding
from ...tensor._arguments import Axes, Integer, Shape, dims_of, need_tensor, need_tensors
from ...tensor._shapes import FAR, invalid, with_dims
from ...tensor.array import TensorArray
from ...tensor.manipulation import slice_windows
from ...tensor.math import activate
from .._conventions import at_least_1d
from .._results import copied, put

__all__ = [
    "concat",
    "crop",
    "crop_tensor",
    "expand",
    "expand_as",
    "flatten",
    "flip",
    "meshgrid",
    "pad",
    "pad_constant_like",
    "rank",
    "reshape",
    "reverse",
    "roll",
    "shape",
    "size",
    "slice",
    "split",
    "squeeze",
    "stack",
    "strided_slice",
    "t",
    "transpose",
    "tril",
    "triu",
    "unbind",
    "unsqueeze",
    "unstack",
]

crop_tensor, rank, reverse = tensor.crop, tensor.rank, tensor.flip
unbind, unstack = tensor.unbind, tensor.unstack


def shape(input: Tensor) -> Tensor:
    """The dims as an int32 tensor, which in a program has those of each run."""
    return ops.cast(ops.shape(input), dtypes.int32)


def size(input: Tensor) -> Tensor:
    """The number of elements, as an int64 tensor."""
    return tensor.numel(input)


def _as_vector(items: Shape, count: int) -> Shape:
    """Scripts declare a fed list in any shape, such as [1, count]."""
    is_nested = isinstance(items, Tensor) and items.ndim > 1
    return ops.reshape(items, [count]) if is_nested else items


def reshape(
    x: Tensor,
    shape: Shape,
    actual_shape: Tensor | None = None,
    act: str | None = None,
    inplace: bool = False,
    name: str | None = None,
) -> Tensor:
    """The same elements in another shape. One dim may be -1, and a 0 keeps x's dim.

    With `actual_shape`, a run takes the dims from that tensor, and `shape` only says what later
    layers may assume. With `inplace`, a program's variable x has the new shape from here on.
    """
    view = ops.reshape(x, _as_vector(shape, -1))
    if actual_shape is None or isinstance(shape, Tensor):
        result = ops.clone(view)
    else:
        result = ops.declare_shape(ops.reshape(x, _as_vector(actual_shape, view.ndim)), view.shape)
    if inplace and x._value_index is not None and not x.persistable:
        result = put(result, None, x)
    return result if act is None and result is x else put(activate(result, act), name)


def flatten(x: Tensor, axis: int = 1, name: str | None = None) -> Tensor:
    """A matrix whose rows are the dims before `axis`, and whose columns are the others."""
    if not isinstance(x, Tensor) or not isinstance(axis, int) or not 0 <= axis <= x.ndim:
        raise invalid("flatten", f"a Tensor and an axis from 0 to its rank are needed, not {axis}")
    columns = ops.flatten(x, (axis, -1)) if axis < x.ndim else x[..., None]
    return copied(ops.flatten(columns, (0, -2)) if axis else columns[None], name)


def squeeze(input: Tensor, axes: Axes, name: str | None = None) -> Tensor:
    """Drops those of the axes that have size 1. An empty list means all axes."""
    return copied(ops.squeeze(input, axes), name)


def unsqueeze(input: Tensor, axes: Axes, name: str | None = None) -> Tensor:
    """Inserts axes of size 1, one after the other."""
    return copied(ops.unsqueeze(input, axes), name)


def transpose(x: Tensor, perm: Sequence[int], name: str | None = None) -> Tensor:
    """Axis i of the result is axis perm[i] of x."""
    return copied(ops.transpose(x, perm), name)


def t(input: Tensor, name: str | None = None) -> Tensor:
    """The transpose of a matrix. A vector stays as it is."""
    return copied(tensor.t(input), name)


def _parts(given: Any) -> Any:
    """A lone tensor is a list of one, and a list of one tensor array is that array."""
    if isinstance(given, (list, tuple)) and len(given) == 1 and isinstance(given[0], TensorArray):
        return given[0]
    return [given] if isinstance(given, Tensor) else given


def concat(input: Sequence[Tensor], axis: Integer = 0, name: str | None = None) -> Tensor:
    """Joins tensors, or the items of a tensor array, along an axis that they have."""
    return tensor.concat(at_least_1d(_parts(input)), axis, name)


def stack(x: Sequence[Tensor], axis: int | None = 0, name: str | None = None) -> Tensor:
    """Joins tensors of one shape, or the items of a tensor array, along a new axis."""
    return tensor.stack(_parts(x), axis or 0, name)


def split(
    input: Tensor,
    num_or_sections: int | Sequence[Integer],
    dim: Integer = -1,
    name: str | None = None,
) -> list[Tensor]:
    """A number of equal parts, or parts of the given sizes, one of which may be -1."""
    return tensor.split(input, num_or_sections, dim, name)


def slice(input: Tensor, axes: Sequence[int], starts: Shape, ends: Shape) -> Tensor:
    """input[start:end] along each of the axes."""
    starts, ends = (_as_vector(bounds, len(axes)) for bounds in (starts, ends))
    return copied(tensor.slice(input, axes, starts, ends))


def strided_slice(
    input: Tensor, axes: Sequence[int], starts: Shape, ends: Shape, strides: Shape
) -> Tensor:
    """input[start:end:stride] along each axis, but going backwards an end of -1 is before 0."""
    for axis, start, end, stride in slice_windows(axes, starts, ends, strides):
        passes_first = operator.and_(end == -1, stride < 0)
        if isinstance(passes_first, Tensor):
            end = ops.where(passes_first, -FAR, ops.cast(end, dtypes.int64))
        elif passes_first:
            end = -FAR
        input = ops.slice(input, (axis, start, end, stride))
    return copied(input)


def crop(
    x: Tensor, shape: Shape | None = None, offsets: Shape | None = None, name: str | None = None
) -> Tensor:
    """`crop_tensor`, but a tensor given as `shape` lends its shape and not its values."""
    return crop_tensor(x, dims_of(shape) if isinstance(shape, Tensor) else shape, offsets, name)


def pad(x: Tensor, paddings: Shape, pad_value: float = 0.0, name: str | None = None) -> Tensor:
    """x with borders of one value. `paddings` has the widths before and after each axis."""
    if len(paddings) != 2 * need_tensor("pad", x).ndim:
        raise invalid("pad", f"the shape {x.shape} needs {2 * x.ndim} widths, not {len(paddings)}")
    return padding.pad(x, paddings, value=pad_value, name=name)


def pad_constant_like(
    x: Tensor, y: Tensor, pad_value: float = 0.0, name: str | None = None
) -> Tensor:
    """y, padded at the end of each axis to the shape of x."""
    need_tensors("pad_constant_like", x, y)
    if x.ndim != y.ndim or any(0 <= outer < inner for outer, inner in zip(x.shape, y.shape)):
        raise invalid("pad_constant_like", f"the shape {y.shape} does not fit in {x.shape}")
    widths = [width for outer, inner in zip(dims_of(x), dims_of(y)) for width in (0, outer - inner)]
    return put(with_dims(pad(y, widths, pad_value), x), name)


def expand(x: Tensor, expand_times: Shape, name: str | None = None) -> Tensor:
    """x repeated whole along each axis, so many times."""
    if len(expand_times) != need_tensor("expand", x).ndim:
        raise invalid("expand", f"each axis of the shape {x.shape} needs one count")
    return tensor.tile(x, expand_times, name)


def expand_as(x: Tensor, target_tensor: Tensor, name: str | None = None) -> Tensor:
    """x repeated whole to the target's shape, whose dims are multiples of its own."""
    need_tensors("expand_as", x, target_tensor)
    pairs = zip(target_tensor.shape, x.shape)
    if x.ndim != target_tensor.ndim or any(min(a, b) > 0 and a % b for a, b in pairs):
        raise invalid("expand_as", f"repeats of {x.shape} do not make {target_tensor.shape}")
    counts = [
        whole // (part + (part == 0)) for whole, part in zip(*map(dims_of, (target_tensor, x)))
    ]
    return put(with_dims(ops.tile(x, counts), target_tensor), name)


def flip(input: Tensor, dims: Sequence[int], name: str | None = None) -> Tensor:
    """The input reversed along the axes."""
    return tensor.flip(input, dims, name)


def roll(input: Tensor, shifts: Integer | Shape, dims: Axes = None) -> Tensor:
    """Moves elements on by a shift for each axis, and round the end. With no axis, all move."""
    return tensor.roll(input, shifts, dims)


def tril(input: Tensor, diagonal: int = 0, name: str | None = None) -> Tensor:
    """The input with zeros above a diagonal of its last two axes."""
    return tensor.tril(input, diagonal, name)


def triu(input: Tensor, diagonal: int = 0, name: str | None = None) -> Tensor:
    """The input with zeros below a diagonal of its last two axes."""
    return tensor.triu(input, diagonal, name)


def meshgrid(input: Sequence[Tensor], name: str | None = None) -> list[Tensor]:
    """Each of the vectors, repeated over the grid that they span."""
    return tensor.meshgrid(input, name=name)
