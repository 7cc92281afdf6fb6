"""Parting a batch by a mask. IfElse treats each part in its own way, and merges them."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from contextlib import AbstractContextManager

from ... import _C, ragged
from ..._C import Tensor, ops
from ...framework import dtypes
from ...static.sequence import sequence_pool
from ...tensor._arguments import dims_of, need_integer, need_tensor, need_tensors

__all__ = ["IfElse", "filter_by_instag", "merge_lod_tensor", "split_lod_tensor"]


def split_lod_tensor(input: Tensor, mask: Tensor, level: int = 0) -> tuple[Tensor, Tensor]:
    """The sequences of that level where the mask holds, and the others; without a LoD, the rows."""
    need_tensors("split_lod_tensor", input, mask)
    level = need_integer("split_lod_tensor", "the level", level)
    if_true, if_false = _C.split_lod_tensor(input, mask, level)
    return if_true, if_false


def merge_lod_tensor(
    in_true: Tensor, in_false: Tensor, x: Tensor, mask: Tensor, level: int = 0
) -> Tensor:
    """Undoes `split_lod_tensor`. x lends the levels outside `level`."""
    need_tensors("merge_lod_tensor", in_true, in_false, x, mask)
    level = need_integer("merge_lod_tensor", "the level", level)
    return _C.merge_lod_tensor(in_true, in_false, x, mask, level)


def filter_by_instag(
    ins: Tensor, ins_tag: Tensor, filter_tag: Tensor, is_lod: bool, out_val_if_empty: int = 0
) -> list[Tensor]:
    """The instances that have one of the wanted tags, and a loss weight of 1 for each.

    An instance is a row of `ins`, or with `is_lod` a sequence, and `ins_tag` has a sequence of tags
    for each. If none is left, the result is one row of `out_val_if_empty` with the weight 0.
    """
    need_tensors("filter_by_instag", ins, ins_tag, filter_tag)
    matches = ops.equal(ops.reshape(ins_tag, [-1, 1]), ops.reshape(filter_tag, [1, -1]))
    kept = ragged.rows(sequence_pool(ops.sum(matches, 1, False), "sum")) > 0
    singles = ops.full(1, dims_of(kept), dtypes.int64)
    lengths = ragged.lengths(ins) if is_lod else singles

    def chosen(rows: Tensor, lengths: Tensor, spare: float) -> Tensor:
        """A spare instance joins the others, to be chosen only if none of them is."""
        spare_row = ops.full(spare, [1, *dims_of(rows)[1:]], rows.dtype)
        rows = ops.concat(ragged.rows(rows), spare_row, 0)
        batch = ragged.from_lengths(rows, ops.concat(lengths, ops.full(1, [1], dtypes.int64), 0))
        return split_lod_tensor(batch, ops.concat(kept, ~ops.any(kept, 0, True), 0))[0]

    weights = ops.cast(singles[:, None], dtypes.float32)
    return [chosen(ins, lengths, out_val_if_empty), chosen(weights, singles, 0)]


class IfElse:
    """One block for the rows or sequences where `cond` holds, and one for the others.

    Both blocks always run, though perhaps on no rows.
    """

    def __init__(self, cond: Tensor, name: str | None = None) -> None:
        if not isinstance(name, (str, type(None))):
            raise TypeError(f"IfElse: the name is a string, not {type(name).__name__}")
        self.cond = need_tensor("IfElse", cond)
        self._outputs: dict[bool, list[Tensor]] = {True: [], False: []}
        self._open: bool | None = None

    @contextlib.contextmanager
    def _block(self, side: bool) -> Iterator[None]:
        if self._open is not None:
            raise ValueError("IfElse: one of its blocks cannot be inside the other")
        self._open = side
        try:
            yield
        finally:
            self._open = None
        if not self._outputs[side]:
            raise ValueError("IfElse: a block must have an output")

    def true_block(self) -> AbstractContextManager[None]:
        """The block for where the condition holds."""
        return self._block(True)

    def false_block(self) -> AbstractContextManager[None]:
        """The block for where it does not."""
        return self._block(False)

    def _side(self, method: str) -> bool:
        if self._open is None:
            raise ValueError(f"IfElse: {method} must be called inside one of its blocks")
        return self._open

    def input(self, x: Tensor) -> Tensor:
        """This block's part of x."""
        is_false = not self._side("input")
        return split_lod_tensor(x, self.cond)[is_false]

    def output(self, *outs: Tensor) -> None:
        """Adds to this block's results."""
        need_tensors("output", *outs)
        self._outputs[self._side("output")] += outs

    def __call__(self) -> list[Tensor]:
        """The results, merged in the order of the input; with only one block, just its own."""
        if_true, if_false = self._outputs.values()
        if self._open is not None or not (if_true or if_false):
            raise ValueError("IfElse: it has results only after its blocks")
        if not if_true or not if_false:
            return if_true + if_false
        if len(if_true) != len(if_false):
            raise ValueError(f"IfElse: its blocks give {len(if_true)} and {len(if_false)} results")
        return [merge_lod_tensor(*parts, self.cond, self.cond) for parts in zip(if_true, if_false)]
