"""Masks for padded sequences, and the paths of a beam search."""

from __future__ import annotations

from ..._C import Tensor, ops
from ...framework.dtypes import DTypeLike, as_dtype
from ...tensor._arguments import Integer, deliver

__all__ = ["gather_tree", "sequence_mask"]


def sequence_mask(
    x: Tensor, maxlen: Integer | None = None, dtype: DTypeLike = "int64", name: str | None = None
) -> Tensor:
    """Appends an axis of `maxlen`, or of the greatest length in x, with 1 before each length."""
    return deliver(ops.sequence_mask(x, -1 if maxlen is None else maxlen, as_dtype(dtype)), name)


def gather_tree(ids: Tensor, parents: Tensor) -> Tensor:
    """The ids on the path to each last beam of a search. All are [time, batch, beams]."""
    return ops.gather_tree(ids, parents)
