"""Readers, which came before datasets: functions that return an iterator over samples."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, Callable

from .dataloader.sampler import in_batches


def batch(
    reader: Callable[[], Iterable[Any]], batch_size: int, drop_last: bool = False
) -> Callable[[], Iterator[list[Any]]]:
    """A reader of lists of `batch_size` samples."""
    if int(batch_size) <= 0:
        raise ValueError(f"batch_size must be positive, not {batch_size}")
    return lambda: in_batches(reader(), int(batch_size), drop_last)
