"""Reading one batch, in whichever process."""

from __future__ import annotations

import enum
from collections.abc import Iterator
from typing import Any, Callable

from .collate import default_collate_fn, default_convert_fn
from .dataset import IterableDataset
from .sampler import in_batches


class Signal(enum.Enum):
    END = enum.auto()  # what a stream gives in place of a batch, once it has run out


class Fetcher:
    """Turns a request into a batch. A request is a list of indices, one index, or for a stream
    None, which means the next."""

    def __init__(
        self,
        dataset: Any,
        collate_fn: Callable[[Any], Any] | None,
        is_batched: bool,
        stream_batch_size: int | None,
        drop_last: bool,
    ) -> None:
        self.dataset = dataset
        self._collate = collate_fn or (default_collate_fn if is_batched else default_convert_fn)
        self._is_batched = is_batched
        self._stream_batch_size = stream_batch_size
        self._drop_last = drop_last
        self._stream: Iterator[Any] | None = None

    def rewind(self) -> None:
        """Starts a pass."""
        if isinstance(self.dataset, IterableDataset):
            self._stream = iter(self.dataset)
            if self._stream_batch_size is not None:
                self._stream = in_batches(self._stream, self._stream_batch_size, self._drop_last)

    def fetch(self, request: Any) -> Any:
        dataset = self.dataset
        if self._stream is not None:
            samples = next(self._stream, Signal.END)
            return samples if samples is Signal.END else self._collate(samples)
        return self._collate(
            [dataset[i] for i in request] if self._is_batched else dataset[request]
        )
