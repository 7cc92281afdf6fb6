"""IfElse, which parts a batch by a mask, treats each part in its own way, and merges them."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from contextlib import AbstractContextManager

from ... import _C
from ..._C import Tensor
from ...tensor._arguments import need_integer, need_tensor, need_tensors

__all__ = ["IfElse", "merge_lod_tensor", "split_lod_tensor"]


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
