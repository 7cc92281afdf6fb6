"""Indexing a ragged batch by sequence. `x[i]` itself is a row, as for any Tensor."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .._C import Tensor, ops
from ..framework.program import building
from ..tensor._arguments import dims_of, is_scalar_integer, need_tensor
from ..tensor._shapes import counting
from ._making import from_lengths, from_offsets
from ._reading import offsets, rows, runs


class Sequences:
    """A ragged batch as a list of its outermost sequences. `sequences(x)` makes one."""

    def __init__(self, x: Tensor) -> None:
        self._rows = rows(x)
        depth = max(x.lod_level, 1)  # a program may declare no LoD and be fed one
        self._levels = [offsets(x, level) for level in range(-depth, 0)]

    def __len__(self) -> int:
        if self._rows._value_index is not None:
            raise TypeError("only a run can tell how many sequences a symbolic batch has")
        return len(self._levels[0]) - 1

    def __iter__(self) -> Iterator[Tensor]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, index: Any) -> Tensor:
        with building(None):
            if is_scalar_integer(index) or (isinstance(index, Tensor) and index.ndim == 0):
                return self._one(index)
            numbers = counting(dims_of(self._levels[0])[0] - 1)
            if isinstance(index, tuple) or (chosen := numbers[index]).ndim != 1:
                raise IndexError(
                    f"sequences go by an integer, a slice, a vector or a mask, not by {index!r}"
                )
            return self._several(chosen)

    def _one(self, index: Any) -> Tensor:
        outermost, *inner = self._levels
        start, end = outermost[:-1][index], outermost[1:][index]
        levels = []
        for bounds in inner:
            own = bounds[start : end + 1]
            start, end = own[0], own[-1]
            levels.append(own - start)
        return from_offsets(self._rows[start:end], levels) if levels else self._rows[start:end]

    def _several(self, chosen: Tensor) -> Tensor:
        levels = []
        for bounds in self._levels:
            starts = bounds[chosen]
            levels.append(bounds[chosen + 1] - starts)
            chosen = runs(starts, levels[-1])
        return from_lengths(ops.gather(self._rows, chosen, 0), levels)


def sequences(x: Tensor) -> Sequences:
    """A ragged batch as a list of its outermost sequences, to count, iterate over or index.

    `sequences(x)[i]` is a view of one, with a level less. A slice, a mask, or a list or Tensor of
    indices gives a new batch of those. All pass gradients on.
    """
    return Sequences(need_tensor("sequences", x))
