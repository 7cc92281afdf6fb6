"""Changing a tensor's shape or dtype. The results are views, but for cast, joins and splits."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Callable

from .._C import Tensor, ops
from ..framework.dtypes import DTypeLike, as_dtype, int32
from ._arguments import (
    Axes,
    Integer,
    Shape,
    axis_index,
    deliver,
    dims_of,
    need_integer,
    need_list,
    need_tensor,
    takes_loose_dims,
)
from ._shapes import invalid
from .array import TensorArray, tensor_array_to_tensor

__all__ = [
    "broadcast_to",
    "cast",
    "chunk",
    "concat",
    "expand",
    "expand_as",
    "flatten",
    "flip",
    "numel",
    "rank",
    "reshape",
    "reverse",
    "shape",
    "slice",
    "split",
    "squeeze",
    "stack",
    "strided_slice",
    "t",
    "tolist",
    "transpose",
    "unbind",
    "unsqueeze",
]


def cast(x: Tensor, dtype: DTypeLike) -> Tensor:
    """A copy in another dtype. Floats go to integers by truncation."""
    return ops.cast(x, as_dtype(dtype))


def shape(input: Tensor) -> Tensor:
    """The dims as an int64 tensor, which in a program has those of each run."""
    return ops.shape(input)


def rank(input: Tensor) -> Tensor:
    """The number of dims, as an int32 tensor."""
    need_tensor("rank", input)
    return ops.full(input.ndim, [], int32)


def tolist(x: Tensor) -> Any:
    """The elements as nested lists."""
    need_tensor("tolist", x)
    return x.tolist()


def numel(x: Tensor, name: str | None = None) -> Tensor:
    """The number of elements, as an int64 tensor."""
    return deliver(ops.prod(ops.shape(x), None, False), name)


@takes_loose_dims(1)
def reshape(x: Tensor, shape: Shape, name: str | None = None) -> Tensor:
    """The same elements in another shape. One dim may be -1, and a 0 keeps x's dim."""
    return deliver(ops.reshape(x, shape), name)


def flatten(x: Tensor, start_axis: int = 0, stop_axis: int = -1, name: str | None = None) -> Tensor:
    """Merges the axes from `start_axis` to `stop_axis`, both included."""
    if not isinstance(x, Tensor) or isinstance(start_axis, float) or isinstance(stop_axis, float):
        raise invalid("flatten", "a Tensor and two integer axes are needed")
    return deliver(ops.flatten(x, (start_axis, stop_axis)), name)


def squeeze(x: Tensor, axis: Axes = None, name: str | None = None) -> Tensor:
    """Drops those of the axes, or of all axes, that have size 1."""
    return deliver(ops.squeeze(x, axis), name)


def unsqueeze(x: Tensor, axis: Axes, name: str | None = None) -> Tensor:
    """Inserts axes of size 1, one after the other."""
    return deliver(ops.unsqueeze(x, axis), name)


@takes_loose_dims(1)
def transpose(x: Tensor, perm: Sequence[int], name: str | None = None) -> Tensor:
    """Axis i of the result is axis perm[i] of x."""
    return deliver(ops.transpose(x, perm), name)


def move_axis(function: str, x: Tensor, source: int, destination: int) -> Tensor:
    order = list(range(x.ndim))
    moved = order.pop(axis_index(function, source, x.ndim))
    order.insert(axis_index(function, destination, x.ndim), moved)
    return ops.transpose(x, order)


def t(input: Tensor, name: str | None = None) -> Tensor:
    """The transpose of a matrix. A vector or a scalar stays as it is."""
    need_tensor("t", input)
    if input.ndim > 2:
        raise invalid("t", f"the shape {input.shape} has more than 2 dims")
    return transpose(input, range(input.ndim)[::-1], name)


@takes_loose_dims(1)
def expand(x: Tensor, shape: Shape, name: str | None = None) -> Tensor:
    """A copy of x, broadcast to the shape. A -1 keeps a dim."""
    return deliver(ops.clone(ops.expand(x, shape)), name)


broadcast_to = expand


def expand_as(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    """A copy of x, broadcast to y's shape."""
    need_tensor("expand_as", y)
    return expand(x, dims_of(y), name)


def flip(x: Tensor, axis: int | Sequence[int], name: str | None = None) -> Tensor:
    """A copy of x, reversed along the axes."""
    return deliver(ops.flip(x, axis), name)


reverse = flip


def slice_windows(axes: Sequence[int], *bounds: Shape) -> list[tuple[Integer, ...]]:
    """The arguments of the op `slice` for each axis."""
    columns = [need_list("slice", "each bound", column) for column in (axes, *bounds)]
    if len(set(map(len, columns))) != 1:
        raise invalid("slice", f"{len(axes)} axes need as many starts and ends")
    return list(zip(*columns))


def strided_slice(
    x: Tensor,
    axes: Sequence[int],
    starts: Shape,
    ends: Shape,
    strides: Shape,
    name: str | None = None,
) -> Tensor:
    """x[start:end:stride] along each of the axes."""
    for window in slice_windows(axes, starts, ends, strides):
        x = ops.slice(x, window)
    return deliver(x, name)


def slice(input: Tensor, axes: Sequence[int], starts: Shape, ends: Shape) -> Tensor:
    """input[start:end] along each of the axes."""
    axes = need_list("slice", "the axes", axes)
    return strided_slice(input, axes, starts, ends, [1] * len(axes))


def _join(op: Callable[..., Tensor], x: Sequence[Tensor] | TensorArray, axis: Any) -> Tensor:
    if isinstance(x, (list, tuple)):
        return op(*x, axis)
    if isinstance(x, TensorArray):
        return tensor_array_to_tensor(x, axis, use_stack=op is ops.stack)[0]
    return op(*need_list("stack" if op is ops.stack else "concat", "x", x), axis)


def _concat(*arguments: Any) -> Tensor:
    """The parts, and then the axis."""
    first, axis = arguments[0], arguments[-1]
    if getattr(first, "lod_level", 0) and isinstance(axis, int) and axis in (0, -first.ndim):
        return ops.concat_batches(*arguments[:-1])
    return ops.concat(*arguments)


def concat(
    x: Sequence[Tensor] | TensorArray,
    axis: Integer = 0,
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """Joins tensors along an axis that they have. Along axis 0, ragged batches make one batch."""
    return deliver(_join(_concat, x, axis), name, out)


def stack(
    x: Sequence[Tensor] | TensorArray,
    axis: int = 0,
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """Joins tensors of one shape along a new axis."""
    return deliver(_join(ops.stack, x, axis), name, out)


def split(
    x: Tensor, num_or_sections: int | Sequence[Integer], axis: Integer = 0, name: str | None = None
) -> list[Tensor]:
    """A number of equal parts, or parts of the given sizes, one of which may be -1."""
    if isinstance(axis, float):
        raise TypeError(f"(InvalidArgument) split: the axis must be an integer, not {axis}")
    sizes: Sequence[Integer]
    if isinstance(num_or_sections, (Sequence, Tensor)):
        sizes = num_or_sections
        if sum(not isinstance(size, Tensor) and size == -1 for size in sizes) > 1:
            raise invalid("split", f"only one of {sizes} can be -1")
    elif 0 < need_integer("split", "the number of parts", num_or_sections) < 2**24:
        sizes = [-1] * num_or_sections
    else:
        raise invalid("split", f"there cannot be {num_or_sections} parts")
    return [deliver(part, name) for part in ops.split(x, sizes, axis)]


def chunk(x: Tensor, chunks: int, axis: Integer = 0, name: str | None = None) -> list[Tensor]:
    """A number of equal parts."""
    return split(x, chunks, axis, name)


def unbind(input: Tensor, axis: int = 0) -> list[Tensor]:
    """The slices along an axis, without that axis."""
    need_tensor("unbind", input)
    count = input.shape[axis_index("unbind", axis, input.ndim)] if input.ndim else -1
    if count < 0:
        raise invalid("unbind", f"axis {axis} of {input.shape} has no known size")
    return [ops.squeeze(part, axis) for part in split(input, count, axis)] if count else []
