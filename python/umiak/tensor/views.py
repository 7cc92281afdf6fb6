"""More views, most of them short forms of reshape, transpose and slice; and those in place."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any, Callable

import numpy as np

from .._C import Tensor, ops
from ..autograd import as_list
from ..framework import dtypes
from ..framework.dtypes import DTypeLike, as_dtype
from . import manipulation
from ._arguments import (
    Integer,
    Shape,
    axis_index,
    deliver,
    dims_of,
    documented,
    need_integer,
    need_list,
    need_number,
    need_tensor,
    need_tensors,
    takes_loose_dims,
)
from ._in_place import replace
from ._shapes import converted, flat, invalid, listed_axes, size_along, window, with_dims
from .creation import to_tensor

__all__ = [
    "as_strided",
    "atleast_1d",
    "atleast_2d",
    "atleast_3d",
    "crop",
    "flatten_",
    "moveaxis",
    "narrow",
    "permute",
    "ravel",
    "reshape_",
    "squeeze_",
    "swapaxes",
    "swapdims",
    "t_",
    "transpose_",
    "unflatten",
    "unfold",
    "unsqueeze_",
    "view",
    "view_as",
]


def ravel(input: Tensor) -> Tensor:
    """All elements as a vector."""
    return flat(input)


def unflatten(x: Tensor, axis: int, shape: Shape, name: str | None = None) -> Tensor:
    """Parts one axis into several, one of which may have the size -1."""
    need_tensor("unflatten", x)
    axis, dims = axis_index("unflatten", axis, x.ndim), dims_of(x)
    parts = need_list("unflatten", "the shape", shape)
    return deliver(ops.reshape(x, [*dims[:axis], *parts, *dims[axis + 1 :]]), name)


@takes_loose_dims(1)
def view(x: Tensor, shape_or_dtype: Shape | DTypeLike, name: str | None = None) -> Tensor:
    """`reshape`, which copies only if it must; or x's bytes as another dtype."""
    if not isinstance(shape_or_dtype, (str, type, dtypes.dtype, np.dtype)):
        return deliver(ops.reshape(x, shape_or_dtype), name)
    kind = as_dtype(shape_or_dtype)
    if kind is x.dtype:
        return x
    # Bools must stay 0 or 1, so they cross as copies.
    source = ops.cast(x, dtypes.uint8) if x.dtype is dtypes.bool_ else x
    if source.ndim and source._value_index is None and source.strides[-1] != 1:
        source = ops.clone(source)
    stored = dtypes.uint8 if kind is dtypes.bool_ else kind
    return deliver(converted(ops.reinterpret(source, dtypes.ALL.index(stored)), kind), name)


def view_as(x: Tensor, other: Tensor, name: str | None = None) -> Tensor:
    """`view` in the shape of another tensor."""
    need_tensors("view_as", x, other)
    return deliver(with_dims(x, other), name)


def _in_memory_order(x: Tensor) -> Tensor:
    if x._value_index is not None:
        return flat(x)
    dense, expected = ops.transpose(x, sorted(range(x.ndim), key=lambda i: -x.strides[i])), 1
    for dim, stride in zip(dense.shape[::-1], dense.strides[::-1]):
        if dim > 1 and stride != expected and x.size:
            raise invalid("as_strided", f"x has gaps or repeats (strides {x.strides}); clone it")
        expected *= dim
    return flat(dense)


def as_strided(
    x: Tensor, shape: Sequence[int], stride: Sequence[int], offset: int = 0, name: str | None = None
) -> Tensor:
    """A view of x's memory with any strides, from `offset` bytes after its first element."""
    need_tensor("as_strided", x)
    shape, stride = (need_list("as_strided", "shape and stride", a) for a in (shape, stride))
    first, rest = divmod(offset, dtypes.TO_NUMPY[x.dtype].itemsize)
    if rest or len(shape) != len(stride):
        raise invalid(
            "as_strided",
            f"{shape} needs as many strides, and an offset of whole {x.dtype} elements",
        )
    return deliver(ops.as_strided(_in_memory_order(x), [first, *shape, *stride]), name)


def unfold(x: Tensor, axis: int, size: int, step: int, name: str | None = None) -> Tensor:
    """A view of the windows along an axis, `step` apart. A new last axis runs within each."""
    return deliver(ops.windows(x, (axis, size, step)), name)


@takes_loose_dims(1)
def permute(input: Tensor, dims: Sequence[int]) -> Tensor:
    """Axis i of the result is axis dims[i] of the input."""
    return ops.transpose(input, dims)


def swapaxes(x: Tensor, axis0: Any, axis1: int | None = None, name: str | None = None) -> Tensor:
    """A view with two axes exchanged. As in Paddle, one list in their place is a permutation."""
    need_tensor("swapaxes", x)
    if axis1 is None:
        return manipulation.transpose(x, axis0, name)
    first, second = (axis_index("swapaxes", axis, x.ndim) for axis in (axis0, axis1))
    exchanged = {first: second, second: first}
    return deliver(ops.transpose(x, [exchanged.get(axis, axis) for axis in range(x.ndim)]), name)


swapdims = swapaxes


def moveaxis(
    x: Tensor,
    source: int | Sequence[int],
    destination: int | Sequence[int],
    name: str | None = None,
) -> Tensor:
    """A view with some axes in new places, and the others in their old order."""
    need_tensor("moveaxis", x)
    sources, places = (
        listed_axes("moveaxis", axes, x.ndim) if as_list(axes) else []
        for axes in (source, destination)
    )
    if len(sources) != len(places):
        raise invalid("moveaxis", f"the axes {source} do not pair with the places {destination}")
    order = [axis for axis in range(x.ndim) if axis not in sources]
    for place, axis in sorted(zip(places, sources)):
        order.insert(place, axis)
    return deliver(ops.transpose(x, order), name)


def _stretch(function: str, x: Tensor, axis: int, start: Any, length: Any) -> Tensor:
    """Bounds that are known must lie within the axis."""
    start, length = (
        bound if isinstance(bound, Tensor) and bound._value_index is not None else int(bound)
        for bound in (start, length)
    )
    size = x.shape[axis]
    is_known = isinstance(start, int) and isinstance(length, int)
    if is_known and (min(start, length) < 0 or 0 <= size < start + length):
        raise invalid(function, f"axis {axis} of {x.shape} lacks {length} items from {start}")
    return window(x, axis, start, start + length)


def narrow(input: Tensor, dim: int, start: Integer, length: int) -> Tensor:
    """A view of `length` slices along an axis. A negative start counts from the end."""
    need_tensor("narrow", input)
    if not -input.ndim <= need_integer("narrow", "dim", dim) < input.ndim:
        raise IndexError(f"(OutOfRange) narrow: the shape {input.shape} has no axis {dim}")
    start, length = (need_number("narrow", "a bound", bound) for bound in (start, length))
    return _stretch("narrow", input, dim, start + (start < 0) * size_along(input, dim), length)


def crop(
    x: Tensor, shape: Shape | None = None, offsets: Shape | None = None, name: str | None = None
) -> Tensor:
    """A copy of the box of this shape that starts at the offsets. A size of -1 takes the rest."""
    dims = dims_of(need_tensor("crop", x))
    sizes: list[Any] = dims if shape is None else need_list("crop", "the shape", shape)
    starts: list[Any] = (
        [0] * x.ndim if offsets is None else need_list("crop", "the offsets", offsets)
    )
    if not len(sizes) == len(starts) == x.ndim:
        raise invalid("crop", f"each axis of the shape {x.shape} needs a size and an offset")
    for axis, (dim, start, size) in enumerate(zip(dims, starts, sizes)):
        x = _stretch("crop", x, axis, start, size + (size == -1) * (dim - start + 1))
    return deliver(ops.clone(x), name)


def _at_least(rank: int, new_axes: Sequence[Sequence[int]], doc: str) -> Callable[..., Any]:
    """`new_axes` has the axes that a tensor of each lower rank gets."""

    def function(*inputs: Any, name: str | None = None) -> Any:
        if len(inputs) == 1 and any(isinstance(item, Tensor) for item in as_list(inputs[0])):
            inputs = tuple(as_list(inputs[0]))
        tensors = [x if isinstance(x, Tensor) else to_tensor(x) for x in inputs]
        results = [
            deliver(ops.unsqueeze(x, new_axes[x.ndim]), name) if x.ndim < rank else x
            for x in tensors
        ]
        return results[0] if len(results) == 1 else results

    return documented(function, f"atleast_{rank}d", f"{doc} Several inputs give a list.")


atleast_1d = _at_least(1, [[0]], "Makes a scalar a vector.")
atleast_2d = _at_least(2, [[0, 1], [0]], "Makes a scalar or a vector a matrix of one row.")
atleast_3d = _at_least(3, [[0, 1, 2], [0, 2], [2]], "Makes [n] [1, n, 1], and [m, n] [m, n, 1].")


def _rebinding(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """The elements stay where they are, and the tensor becomes the view."""
    name = function.__name__

    @functools.wraps(function)
    def form(*args: Any, **kwargs: Any) -> Tensor:
        x = need_tensor(f"{name}_", args[0] if args else kwargs.get("x", kwargs.get("input")))
        return replace(x, function(*args, **kwargs), f"{name}_")

    return documented(form, f"{name}_", f"`{name}`, in place.")


flatten_ = _rebinding(manipulation.flatten)
reshape_ = _rebinding(manipulation.reshape)
squeeze_ = _rebinding(manipulation.squeeze)
t_ = _rebinding(manipulation.t)
transpose_ = _rebinding(manipulation.transpose)
unsqueeze_ = _rebinding(manipulation.unsqueeze)
