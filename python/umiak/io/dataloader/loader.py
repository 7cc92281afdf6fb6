"""The DataLoader."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Callable

from ..._C import Tensor
from ...device import as_place
from ...framework.program import building, in_dynamic_mode
from ...utils._checks import insist
from .collate import delivered, map_fields
from .dataset import IterableDataset, UnknownLengthError
from .fetcher import Fetcher, Signal
from .sampler import BatchSampler, is_count

if TYPE_CHECKING:
    from .pool import Pool


class DataLoader:
    """Iterates over a dataset in batches of Tensors.

    With `num_workers`, forked processes each prepare `prefetch_factor` batches ahead, and the order
    stays the same. Waiting over `timeout` seconds for one is an error, unless that is 0. A
    `batch_size` of None hands the samples over one by one. In static mode, `return_list=False`
    makes each batch a feed for the variables of `feed_list`. The two `buffer` options tune copies
    to a GPU, and change nothing here.
    """

    def __init__(
        self,
        dataset: Any,
        feed_list: Sequence[Tensor] | None = None,
        places: Any = None,
        return_list: bool = True,
        batch_sampler: Any = None,
        batch_size: int | None = 1,
        shuffle: bool = False,
        drop_last: bool = False,
        collate_fn: Callable[[Any], Any] | None = None,
        num_workers: int = 0,
        use_buffer_reader: bool = True,
        reader_buffer_size: int = 2,
        prefetch_factor: int = 2,
        use_shared_memory: bool = True,
        timeout: float = 0,
        worker_init_fn: Callable[[int], object] | None = None,
        persistent_workers: bool = False,
    ) -> None:
        insist(num_workers == 0 or is_count(num_workers), f"num_workers cannot be {num_workers!r}")
        insist(is_count(prefetch_factor), f"prefetch_factor cannot be {prefetch_factor!r}")
        insist(batch_size is None or is_count(batch_size), f"batch_size cannot be {batch_size!r}")
        insist(timeout >= 0, f"timeout cannot be {timeout!r}")
        insist(return_list or feed_list or in_dynamic_mode(), "return_list=False needs a feed_list")
        self.places = list(map(as_place, places if isinstance(places, (list, tuple)) else [places]))
        if len(self.places) != 1:
            raise NotImplementedError(f"a DataLoader serves one place, not {len(self.places)}")
        if isinstance(dataset, IterableDataset):
            if shuffle or batch_sampler is not None:
                raise ValueError("an IterableDataset can have no shuffle or batch_sampler")
        elif batch_sampler is not None:
            insist(
                batch_size == 1 and not shuffle and not drop_last,
                "a batch_sampler takes the place of batch_size, shuffle and drop_last",
            )
            batch_size = None
        elif batch_size is not None:
            batch_sampler = BatchSampler(dataset, None, shuffle, batch_size, drop_last)
        self.dataset = dataset
        self.feed_list = feed_list
        self.return_list = return_list
        self.batch_sampler = batch_sampler
        self.batch_size = batch_size
        self.drop_last = drop_last
        self.collate_fn = collate_fn
        self.num_workers = num_workers
        self.use_buffer_reader = use_buffer_reader
        self.prefetch_factor = prefetch_factor
        self.use_shared_memory = use_shared_memory
        self.timeout = timeout
        self.worker_init_fn = worker_init_fn
        self._shuffle = shuffle
        self._persistent_workers = persistent_workers
        self._idle_pool: Pool | None = None

    @staticmethod
    def from_generator(*args: Any, **keywords: Any) -> Any:
        """A `base.reader.GeneratorLoader` with these arguments, as Paddle had until 2.4."""
        from ...base.reader import GeneratorLoader

        return GeneratorLoader(*args, **keywords)

    def __len__(self) -> int:
        if isinstance(self.dataset, IterableDataset):
            raise UnknownLengthError("a DataLoader over an IterableDataset has no length")
        return len(self.dataset if self.batch_sampler is None else self.batch_sampler)

    def __iter__(self) -> Iterator[Any]:
        batches = self._from_workers() if self.num_workers else self._from_this_process()
        is_feed = not self.return_list and not in_dynamic_mode()
        return _Pass(self, map(self._as_feed, batches) if is_feed else batches)

    def __call__(self) -> Iterator[Any]:
        return iter(self)

    def _as_feed(self, batch: Any) -> list[dict[str, Any]]:
        fields: list[Any] = []
        map_fields(fields.append, batch)
        tensors = [field for field in fields if isinstance(field, Tensor)]
        names = [variable.name for variable in self.feed_list or ()]
        if len(names) != len(tensors):
            raise ValueError(f"a batch has {len(tensors)} tensors, but feed_list is {names}")
        return [dict(zip(names, tensors))]  # Paddle gives a feed for each place

    def _requests(self) -> Iterator[Any]:
        if isinstance(self.dataset, IterableDataset):
            return itertools.repeat(None)
        if self.batch_sampler is not None:
            return iter(self.batch_sampler)
        singles = BatchSampler(self.dataset, shuffle=self._shuffle)
        return itertools.chain.from_iterable(singles)

    def _fetcher(self) -> Fetcher:
        is_batched = self.batch_sampler is not None or self.batch_size is not None
        return Fetcher(self.dataset, self.collate_fn, is_batched, self.batch_size, self.drop_last)

    def _from_this_process(self) -> Iterator[Any]:
        fetcher = self._fetcher()
        fetcher.rewind()
        for request in self._requests():
            if (batch := fetcher.fetch(request)) is Signal.END:
                return
            yield map_fields(delivered, batch)

    def _from_workers(self) -> Iterator[Any]:
        from .pool import Pool

        # A pass takes the pool for itself, so that two at once cannot mix their batches.
        pool = self._idle_pool or Pool(
            self._fetcher(),
            self.num_workers,
            self.worker_init_fn,
            self.prefetch_factor,
            self.use_shared_memory,
        )
        self._idle_pool, is_reusable = None, False
        try:
            with contextlib.suppress(GeneratorExit):  # a `break` leaves the workers sound
                yield from pool.batches(self._requests(), self.timeout)
            is_reusable = self._persistent_workers
        finally:
            if is_reusable:
                self._idle_pool = pool
            else:
                pool.close()


class _Pass(Iterator[Any]):
    """One pass over a loader. The dataset's code runs eagerly, even in static mode."""

    def __init__(self, loader: DataLoader, batches: Iterator[Any]) -> None:
        self._loader, self._batches = loader, batches

    def __next__(self) -> Any:
        with building(None):
            return next(self._batches)

    next = __next__

    def __len__(self) -> int:
        return len(self._loader)
