"""Reading and writing by index, and finding indices."""

from __future__ import annotations

from ... import tensor
from ..._C import Tensor, ops
from ...framework import dtypes
from ...framework.dtypes import DTypeLike
from ...nn.functional import common, sequence
from ...tensor._arguments import Integer, need_tensor
from ...tensor._shapes import converted, counting, index_dtype, invalid
from .._results import constant, copied, put

__all__ = [
    "gather",
    "gather_nd",
    "gather_tree",
    "get_tensor_from_selected_rows",
    "index_sample",
    "index_select",
    "merge_selected_rows",
    "multiplex",
    "nonzero",
    "one_hot",
    "scatter",
    "scatter_nd",
    "scatter_nd_add",
    "shard_index",
    "unique",
    "unique_with_counts",
    "where",
]

gather_tree, index_sample, multiplex = sequence.gather_tree, tensor.index_sample, tensor.multiplex
scatter_nd, shard_index = tensor.scatter_nd, tensor.shard_index


def gather(input: Tensor, index: Tensor, overwrite: bool = True) -> Tensor:
    """The rows that `index` names. A repeated row gets the sum of its gradients, in either mode."""
    return tensor.gather(input, need_tensor("gather", index))


def gather_nd(input: Tensor, index: Tensor, name: str | None = None) -> Tensor:
    """The slices at the coordinates that lie along the last axis of `index`."""
    return tensor.gather_nd(input, index, name)


def index_select(input: Tensor, index: Tensor, dim: int = 0) -> Tensor:
    """The slices that `index` names along an axis."""
    return tensor.index_select(input, index, dim)


def scatter(
    input: Tensor, index: Tensor, updates: Tensor, name: str | None = None, overwrite: bool = True
) -> Tensor:
    """The input with the named rows replaced: by the last of their updates, or else by the sum."""
    return tensor.scatter(input, need_tensor("scatter", index), updates, overwrite, name)


def scatter_nd_add(ref: Tensor, index: Tensor, updates: Tensor, name: str | None = None) -> Tensor:
    """`ref` with the updates added where `gather_nd` would read."""
    return tensor.scatter_nd_add(ref, index, updates, name)


def one_hot(input: Tensor, depth: Integer, allow_out_of_range: bool = False) -> Tensor:
    """Widens a last axis of size 1 to float32 vectors that are 1 at each id.

    An id that is not below `depth` is an error, or if that is allowed gives zeros.
    """
    if need_tensor("one_hot", input).ndim < 2 or input.shape[-1] not in (1, -1):
        raise invalid("one_hot", f"the ids need a last axis of size 1, but have {input.shape}")
    if allow_out_of_range:
        return constant(ops.cast(ops.equal(input, counting(depth)), dtypes.float32))
    return constant(common.one_hot(ops.squeeze(input, -1), depth))


def where(condition: Tensor) -> Tensor:
    """The coordinates at which the condition holds, one row for each place."""
    return ops.nonzero(condition)


def nonzero(input: Tensor, as_tuple: bool = False) -> Tensor | tuple[Tensor, ...]:
    """Where the input is not zero: one row for each place, or one column for each axis."""
    places = ops.nonzero(input)
    return tuple(tensor.split(places, input.ndim, 1)) if as_tuple else places


def _first_come(function: str, x: Tensor, dtype: DTypeLike) -> tuple[Tensor, Tensor, Tensor]:
    kind = index_dtype(function, dtype)
    if need_tensor(function, x).ndim != 1:
        raise invalid(function, f"a vector is needed, not the shape {x.shape}")
    values, firsts, inverse, counts = tensor.unique(x, True, True, True)
    order = tensor.argsort(firsts)
    index = tensor.gather(tensor.argsort(order), inverse)
    return values[order], converted(index, kind), converted(counts[order], kind)


def unique(x: Tensor, dtype: DTypeLike = "int32") -> tuple[Tensor, Tensor]:
    """The distinct elements in the order that they first occur, and which each element is."""
    return _first_come("unique", x, dtype)[:2]


def unique_with_counts(x: Tensor, dtype: DTypeLike = "int32") -> tuple[Tensor, Tensor, Tensor]:
    """`unique`, and how often each occurs."""
    return _first_come("unique_with_counts", x, dtype)


def merge_selected_rows(x: Tensor, name: str | None = None) -> Tensor:
    """A row-sparse gradient with its repeated rows added up. The result is dense."""
    return copied(x, name)


def get_tensor_from_selected_rows(x: Tensor, name: str | None = None) -> Tensor:
    """The rows of a row-sparse gradient that are not all zero, merged and in order."""
    is_used = ops.any(ops.flatten(ops.unsqueeze(x, -1), (1, -1)), 1, False)
    return put(tensor.gather(x, ops.nonzero(is_used)), name)
