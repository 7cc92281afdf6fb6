"""The forms of `embedding` and `one_hot` that add a dim to ids of any shape."""

from __future__ import annotations

from .._C import Tensor, ops
from ..framework import dtypes
from ..nn import functional
from ..static import dense
from ..tensor._arguments import Integer
from ..tensor._shapes import counting
from ._conventions import as_in_fluid

__all__ = ["embedding", "one_hot"]

embedding = as_in_fluid(dense.embedding)


@as_in_fluid
def one_hot(input: Tensor, depth: Integer, allow_out_of_range: bool = False) -> Tensor:
    """float32 vectors that are 1 at each id. One beyond `depth`, if allowed, gives zeros."""
    if not allow_out_of_range:
        return functional.one_hot(input.detach(), depth)
    return ops.cast(ops.equal(input.detach()[..., None], counting(depth)), dtypes.float32)
