"""Paddle's own way to make a ragged batch."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import ragged
from .._C import Tensor
from ..device import PlaceLike
from ..device.places import offered
from ..framework.program import building
from ..tensor.interop import real_tensor

__all__ = ["create_lod_tensor", "create_random_int_lodtensor"]


def create_lod_tensor(
    data: Any, recursive_seq_lens: Sequence[Sequence[int]], place: PlaceLike
) -> Tensor:
    """A copy of the rows, cut by lengths. A list of lists of ids becomes one column."""
    if isinstance(data, list):
        lengths = [len(sequence) for sequence in data]
        if [lengths] != [list(level) for level in recursive_seq_lens[-1:]]:
            raise ValueError(f"the data has the lengths {lengths}, not {recursive_seq_lens}")
        flat = [row for sequence in data for row in sequence]
        with building(None):
            data = real_tensor(flat, None if flat else "int64")[..., None]
    if not isinstance(data, (Tensor, np.ndarray, tuple)):
        raise TypeError(f"the data is a list, an array or a Tensor, not {type(data).__name__}")
    with building(None):
        rows = offered(real_tensor(data.numpy() if isinstance(data, Tensor) else data), place)
    return ragged.from_lengths(rows, recursive_seq_lens) if len(recursive_seq_lens) else rows


def create_random_int_lodtensor(
    recursive_seq_lens: Sequence[Sequence[int]],
    base_shape: Sequence[int],
    place: PlaceLike,
    low: int,
    high: int,
) -> Tensor:
    """Rows of `base_shape`, cut by lengths, that NumPy draws from `low` to `high` inclusive."""
    rows = np.random.randint(low, high + 1, [sum(recursive_seq_lens[-1]), *base_shape], np.int64)
    return create_lod_tensor(rows, recursive_seq_lens, place)
