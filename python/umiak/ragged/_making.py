"""Ragged batches from rows and lengths, or from sequences."""

from __future__ import annotations

import numbers
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._C import Tensor, ops
from ..device.places import offered
from ..framework import dtypes
from ..framework.dtypes import DTypeLike
from ..framework.program import building
from ..tensor.interop import real_tensor


def _as_level(level: Any) -> Tensor:
    if isinstance(level, Tensor):
        return level
    return real_tensor(level, None if len(level) else dtypes.int64)


def _is_number(item: Any) -> bool:
    return isinstance(item, numbers.Number) or (isinstance(item, Tensor) and item.ndim == 0)


def _cut(rows: Any, levels: Any, are_lengths: bool) -> Tensor:
    if isinstance(levels, (Tensor, np.ndarray)):
        is_one_level = levels.ndim != 2
    else:
        is_one_level = len(levels) == 0 or _is_number(levels[0])
    tensors = [_as_level(level) for level in ([levels] if is_one_level else levels)]
    with building(None):  # a symbolic operand still takes the op to its program
        rows = rows if isinstance(rows, Tensor) else offered(real_tensor(rows))
        return ops.lod_reset(rows, *tensors, are_lengths)


def from_lengths(rows: Any, lengths: Any) -> Tensor:
    """A view of `rows` as sequences of these lengths.

    `lengths` is one list, or one for each level, outermost first: [[2, 1], [3, 1, 4]] is two
    documents of three sentences of eight words. Each may be an array or a Tensor.
    """
    return _cut(rows, lengths, True)


def from_offsets(rows: Any, offsets: Any) -> Tensor:
    """As `from_lengths`, from where each sequence starts and the last one ends."""
    return _cut(rows, offsets, False)


def from_sequences(sequences: Sequence[Any], dtype: DTypeLike = None, levels: int = 1) -> Tensor:
    """A batch of lists, arrays or Tensors that differ in length. Tensors pass gradients on.

    With `levels=2` each item is a list of sequences, and so on.
    """
    if levels < 1:
        raise ValueError(f"from_sequences: a batch has at least one level, not {levels}")
    lengths = [[len(sequence) for sequence in sequences]]
    for _ in range(levels - 1):
        sequences = [inner for sequence in sequences for inner in sequence]
        lengths.append([len(sequence) for sequence in sequences])
    # An empty list has neither a dtype nor a width, so it gets no say in them.
    shaped = [s for s in sequences if len(s) or not isinstance(s, (list, tuple))] or [[]]
    with building(None):
        if any(isinstance(sequence, (Tensor, np.ndarray)) for sequence in shaped):
            rows = ops.concat(*shaped, 0)
            rows = rows if dtype is None else ops.cast(rows, dtypes.as_dtype(dtype))
        else:
            rows = real_tensor([row for sequence in shaped for row in sequence], dtype)
        if not any(isinstance(sequence, Tensor) for sequence in shaped):
            rows = offered(rows)
    return from_lengths(rows, lengths)


def from_padded(padded: Any, lengths: Any) -> Tensor:
    """The first `lengths[i]` steps of each `padded[i]`, as a ragged batch."""
    with building(None):
        padded = padded if isinstance(padded, Tensor) else offered(real_tensor(padded))
        return ops.sequence_unpad(padded, _as_level(lengths))
