"""Short forms of concat and split, and broadcasting several tensors together."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import numpy as np

from .._C import Tensor, ops
from ..framework import dtypes
from ._arguments import (
    axis_index,
    deliver,
    dims_of,
    need_integer,
    need_list,
    need_tensor,
)
from ._shapes import FAR, invalid, size_along, window
from .manipulation import concat, unbind
from .views import atleast_1d, atleast_2d, atleast_3d

__all__ = [
    "block_diag",
    "broadcast_shape",
    "broadcast_shapes",
    "broadcast_tensors",
    "cat",
    "column_stack",
    "concatenate",
    "dsplit",
    "dstack",
    "hsplit",
    "hstack",
    "row_stack",
    "split_with_sizes",
    "tensor_split",
    "unstack",
    "vsplit",
    "vstack",
]

cat = concatenate = concat


def _tensors(function: str, parts: Sequence[Tensor]) -> list[Tensor]:
    return [need_tensor(function, part) for part in need_list(function, "the input", parts)]


def hstack(x: Sequence[Tensor], name: str | None = None) -> Tensor:
    """Joins vectors end to end, and other tensors along their second axis."""
    parts = [atleast_1d(part) for part in need_list("hstack", "x", x)]
    return concat(parts, int(any(part.ndim > 1 for part in parts)), name)


def vstack(x: Sequence[Tensor], name: str | None = None) -> Tensor:
    """Joins along the first axis, with a vector as one row."""
    return concat([atleast_2d(part) for part in need_list("vstack", "x", x)], 0, name)


row_stack = vstack


def dstack(x: Sequence[Tensor], name: str | None = None) -> Tensor:
    """Joins along the third axis, after `atleast_3d`."""
    return concat([atleast_3d(part) for part in need_list("dstack", "x", x)], 2, name)


def column_stack(x: Sequence[Tensor], name: str | None = None) -> Tensor:
    """Joins along the second axis, with a vector as one column."""
    x = _tensors("column_stack", x)
    return concat([part if part.ndim > 1 else atleast_1d(part)[:, None] for part in x], 1, name)


def block_diag(inputs: Sequence[Tensor], name: str | None = None) -> Tensor:
    """A matrix with the inputs along its diagonal, and zeros elsewhere. A vector is one row."""
    inputs = _tensors("block_diag", inputs)
    if any(part.ndim > 2 for part in inputs):
        raise invalid("block_diag", f"a block has at most 2 dims: {[[*x.shape] for x in inputs]}")
    blocks = [atleast_2d(part) for part in inputs]
    ends = list(itertools.accumulate((size_along(block, 1) for block in blocks), initial=0))
    bands = []
    for block, start, stop in zip(blocks, ends, ends[1:]):
        left, right = (
            ops.full(0, [size_along(block, 0), width], block.dtype)
            for width in (start, ends[-1] - stop)
        )
        bands.append(ops.concat(left, block, right, 1))
    return concat(bands, 0, name)


def tensor_split(
    x: Tensor, num_or_indices: int | Sequence[int], axis: int = 0, name: str | None = None
) -> list[Tensor]:
    """Views: a number of parts whose sizes differ by at most 1, or the parts between indices."""
    need_tensor("tensor_split", x)
    size = size_along(x, axis_index("tensor_split", axis, x.ndim))
    if not isinstance(num_or_indices, (int, np.integer)):
        cuts = need_list("tensor_split", "the indices", num_or_indices)
    elif 0 < num_or_indices < 2**24:
        least, longer = size // num_or_indices, size % num_or_indices
        cuts = [i * least + longer - (longer > i) * (longer - i) for i in range(1, num_or_indices)]
    else:
        raise invalid("tensor_split", f"there cannot be {num_or_indices} parts")
    return [deliver(window(x, axis, *ends), name) for ends in zip([0, *cuts], [*cuts, FAR])]


def hsplit(x: Tensor, num_or_indices: int | Sequence[int], name: str | None = None) -> list[Tensor]:
    """`tensor_split` of a vector, or along the second axis."""
    need_tensor("hsplit", x)
    return tensor_split(x, num_or_indices, int(x.ndim > 1), name)


def vsplit(x: Tensor, num_or_indices: int | Sequence[int], name: str | None = None) -> list[Tensor]:
    """`tensor_split` along the first of at least two axes."""
    need_tensor("vsplit", x)
    if x.ndim < 2:
        raise invalid("vsplit", f"the shape {x.shape} has fewer than 2 dims")
    return tensor_split(x, num_or_indices, 0, name)


def dsplit(x: Tensor, num_or_indices: int | Sequence[int], name: str | None = None) -> list[Tensor]:
    """`tensor_split` along the third axis."""
    return tensor_split(x, num_or_indices, 2, name)


def split_with_sizes(self: Tensor, split_sizes: Sequence[int], dim: int = 0) -> list[Tensor]:
    """Parts of the given sizes."""
    if any(size < 0 for size in split_sizes):
        raise invalid("split_with_sizes", f"the sizes {split_sizes} have a negative one")
    return ops.split(self, split_sizes, dim)


def unstack(x: Tensor, axis: int = 0, num: int | None = None) -> list[Tensor]:
    """The slices along an axis, without that axis. `num` is their count, for an unknown dim."""
    need_tensor("unstack", x)
    size = x.shape[axis_index("unstack", axis, x.ndim)] if x.ndim else -1
    if num is None or need_integer("unstack", "num", num) == size:
        return unbind(x, axis)
    if size >= 0 or not 0 < num < 2**24:
        raise invalid("unstack", f"axis {axis} of {x.shape} does not have {num} slices")
    return [ops.select(part, (axis, 0)) for part in ops.split(x, [1] * num, axis)]


def broadcast_shapes(*shapes: Sequence[int]) -> list[int]:
    """The shape to which all of these broadcast. A -1 is an unknown dim."""
    result = []
    for dims in itertools.zip_longest(*(reversed(shape) for shape in shapes), fillvalue=1):
        sizes = {int(dim) for dim in dims} - {1}
        if len(sizes - {-1}) > 1 or min(sizes, default=1) < -1:
            raise invalid("broadcast_shape", f"the shapes {list(shapes)} do not broadcast")
        result.append(max(sizes, default=1))
    return result[::-1]


def broadcast_shape(x_shape: Sequence[int], y_shape: Sequence[int]) -> list[int]:
    """The shape to which both broadcast."""
    return broadcast_shapes(x_shape, y_shape)


def broadcast_views(tensors: Sequence[Tensor]) -> list[Tensor]:
    dims: list[int] = broadcast_shapes(*(x.shape for x in tensors))
    if -1 in dims:
        common = ops.full(False, [], dtypes.bool_)
        for x in tensors:
            common = ops.logical_and(common, x)
        dims = dims_of(common)
    return [ops.expand(x, dims) for x in tensors]


def broadcast_tensors(input: Sequence[Tensor], name: str | None = None) -> list[Tensor]:
    """Copies of the tensors, in the shape to which they all broadcast."""
    if not isinstance(input, (list, tuple)) or not input:
        raise TypeError("broadcast_tensors: a list of at least one Tensor is needed")
    return [
        deliver(ops.clone(x), name) for x in broadcast_views(_tensors("broadcast_tensors", input))
    ]
