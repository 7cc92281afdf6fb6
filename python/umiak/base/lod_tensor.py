"""Paddle's own way to make a ragged batch."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .. import ragged
from .._C import Tensor
from ..device import PlaceLike, as_place
from ..tensor.interop import real_tensor


def create_lod_tensor(
    data: Any, recursive_seq_lens: Sequence[Sequence[int]], place: PlaceLike
) -> Tensor:
    """A copy of the rows, cut by lengths. A list of lists of ids becomes one column."""
    as_place(place)
    if isinstance(data, list):
        lengths = [len(sequence) for sequence in data]
        if [lengths] != [list(level) for level in recursive_seq_lens[-1:]]:
            raise ValueError(f"the data has the lengths {lengths}, not {recursive_seq_lens}")
        data = [[row] for sequence in data for row in sequence]
    rows = real_tensor(data.numpy() if isinstance(data, Tensor) else data)
    return ragged.from_lengths(rows, recursive_seq_lens) if len(recursive_seq_lens) else rows
