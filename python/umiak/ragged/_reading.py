"""What a ragged batch holds. A level is 0 for the outermost, and -1 for the innermost."""

from __future__ import annotations

from typing import Any

from .._C import Tensor, ops
from ..framework.program import building
from ..tensor._arguments import Integer, Operand, need_tensor
from ..tensor._shapes import counting


def offsets(x: Tensor, level: int = -1) -> Tensor:
    """Where each sequence starts and the last one ends, as int64. Level -1 is the innermost."""
    with building(None):  # a symbolic operand still takes the op to its program
        return ops.level_offsets(need_tensor("offsets", x), level)


def lengths(x: Tensor, level: int = -1) -> Tensor:
    """The length of each sequence, as int64. An outer level counts the sequences inside it."""
    with building(None):
        bounds = offsets(x, level)
        return bounds[1:] - bounds[:-1]


def rows(x: Tensor) -> Tensor:
    """A view of all the rows, without the LoD."""
    with building(None):
        return ops.lod_reset(need_tensor("rows", x), False)


values = rows


def runs(starts: Operand, counts: Tensor) -> Tensor:
    """`counts[i]` integers from `starts[i]` up, for each i in turn."""
    before = ops.cumsum(counts, 0) - counts
    return counting(counts.sum()) + (starts - before).repeat_interleave(counts)


def positions(x: Tensor) -> Tensor:
    """Each row's place in its sequence, as a ragged batch of int64: ids for position embeddings."""
    with building(None):
        return ops.lod_from(runs(0, lengths(x)), x, False)


def to_list(x: Tensor) -> list[Any]:
    """The sequences as nested lists: the reverse of `from_sequences`."""
    offsets(x)  # refuses a dense tensor
    items: list[Any] = x.tolist()
    for level in reversed(x.lod()):
        items = [items[start:end] for start, end in zip(level, level[1:])]
    return items


def to_padded(
    x: Tensor, pad_value: Operand = 0, steps: Integer | None = None
) -> tuple[Tensor, Tensor]:
    """The innermost sequences as a dense [sequences, steps, ...], and their lengths.

    `steps` is by default the longest's. `pad_value` is one element or one row.
    """
    with building(None):
        padded, counts = ops.sequence_pad(
            need_tensor("to_padded", x), pad_value, -1 if steps is None else steps
        )
    return padded, counts
