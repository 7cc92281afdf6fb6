"""`fluid.reader`: the loaders."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, Callable

from .. import io
from .._C import Tensor
from ..base.reader import GeneratorLoader, PyReader
from ..framework.program import building, program_of
from ..io.dataloader.collate import default_collate_fn

__all__ = ["DataLoader", "GeneratorLoader", "PyReader", "default_collate_fn"]


class DataLoader(io.DataLoader):
    """`paddle.io.DataLoader`, with 1.8's arguments: given a `feed_list`, it gives feeds."""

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
        super().__init__(
            dataset,
            feed_list,
            places,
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
            return super().__iter__()
