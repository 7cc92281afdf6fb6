"""`fluid.reader`: the loaders."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, Callable

from .. import io
from .._C import Tensor
from ..base.reader import GeneratorLoader, PyReader
from ..device import as_place
from ..framework.program import building, program_of
from ..io.dataloader.collate import default_collate_fn
from ..io.dataloader.sampler import in_batches

__all__ = ["DataLoader", "GeneratorLoader", "PyReader", "default_collate_fn"]


class DataLoader(io.DataLoader):
    """`paddle.io.DataLoader`, with 1.8's arguments: `feed_list` gets a feed for each place."""

    def __init__(
        self,
        dataset: Any,
        feed_list: Sequence[Tensor] | None = None,
        places: Any = None,
        return_list: bool = False,
        batch_sampler: Any = None,
        batch_size: int | None = 1,
        shuffle: bool = False,
        drop_last: bool = False,
        collate_fn: Callable[[Any], Any] | None = None,
        num_workers: int = 0,
        use_buffer_reader: bool = True,
        use_shared_memory: bool = True,
        timeout: float = 0,
        worker_init_fn: Callable[[int], object] | None = None,
        **later_options: Any,
    ) -> None:
        listed = list(map(as_place, places if isinstance(places, (list, tuple)) else [places]))
        self._shares = len(listed) if feed_list and not return_list else 1
        super().__init__(
            dataset,
            feed_list,
            listed[0] if self._shares > 1 else listed,
            return_list,
            batch_sampler,
            batch_size,
            shuffle,
            drop_last,
            collate_fn,
            num_workers,
            use_buffer_reader,
            use_shared_memory=use_shared_memory,
            timeout=timeout,
            worker_init_fn=worker_init_fn,
            **later_options,
        )

    def __iter__(self) -> Iterator[Any]:
        if not self.feed_list:
            return super().__iter__()
        with building(program_of(self.feed_list[0])):  # static mode may have ended with a guard
            batches = super().__iter__()
        if self._shares == 1:
            return batches
        return in_batches((feed for (feed,) in batches), self._shares, drop_last=True)
