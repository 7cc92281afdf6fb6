"""The order in which samples are read.

Each sampler draws from the generator that Paddle's does, in the same way, so a script that seeds
NumPy sees the same batches.
"""

from __future__ import annotations

import itertools
import numbers
from collections.abc import Iterable, Iterator, Sequence, Sized
from typing import Any, Generic, TypeVar

import numpy as np

from ...distributed.parallel import get_rank, get_world_size
from ...utils._checks import insist
from .dataset import IterableDataset, shuffled_range

_Item = TypeVar("_Item")


def in_batches(items: Iterable[_Item], size: int, drop_last: bool) -> Iterator[list[_Item]]:
    """Lists of `size` items, and then a shorter one of the rest unless that is to be dropped."""
    remaining = iter(items)
    while len(batch := list(itertools.islice(remaining, size))) == size:
        yield batch
    if batch and not drop_last:
        yield batch


def is_count(value: Any) -> bool:
    """Whether this is a positive integer."""
    return isinstance(value, numbers.Integral) and int(value) > 0


class Sampler(Generic[_Item]):
    """The base class. A subclass gives `__iter__`, and `__len__` if it can."""

    def __init__(self, data_source: Any = None) -> None:
        self.data_source = data_source

    def __iter__(self) -> Iterator[_Item]:
        raise NotImplementedError(f"{type(self).__name__} has no __iter__ method")


class SequenceSampler(Sampler[int]):
    """Every index, in order."""

    def __iter__(self) -> Iterator[int]:
        return iter(range(len(self)))

    def __len__(self) -> int:
        return len(self.data_source)


class RandomSampler(Sampler[int]):
    """Random indices, or those that `generator` yields. By default, each index once."""

    def __init__(
        self,
        data_source: Sized,
        replacement: bool = False,
        num_samples: int | None = None,
        generator: Iterator[int] | None = None,
    ) -> None:
        super().__init__(data_source)
        self.replacement = replacement
        self._num_samples = num_samples
        self.generator = generator
        if not isinstance(replacement, bool):
            raise TypeError(f"replacement must be a bool, not {replacement!r}")
        count, total = self.num_samples, len(data_source)
        if not is_count(count) or (count > total and not replacement):
            raise ValueError(f"{count} samples cannot be drawn from a dataset of {total}")

    @property
    def num_samples(self) -> int:
        return len(self.data_source) if self._num_samples is None else self._num_samples

    def __iter__(self) -> Iterator[int]:
        if self.generator is not None:
            return itertools.islice(self.generator, len(self))
        return iter(np.random.choice(len(self.data_source), len(self), self.replacement).tolist())

    def __len__(self) -> int:
        return self.num_samples


class WeightedRandomSampler(Sampler[int]):
    """Indices drawn in proportion to their weights; `num_samples` for each row of a matrix."""

    def __init__(self, weights: Any, num_samples: int, replacement: bool = True) -> None:
        if not is_count(num_samples):
            raise ValueError(f"num_samples must be a positive integer, not {num_samples!r}")
        if not isinstance(replacement, bool):
            raise ValueError(f"replacement must be a bool, not {replacement!r}")
        self.weights = weights
        self.num_samples = num_samples
        self.replacement = replacement

    def __iter__(self) -> Iterator[int]:
        rows = np.atleast_2d(np.asarray(self.weights, np.float64))
        insist(rows.ndim == 2, f"the weights must have 1 or 2 dims, not {rows.ndim}")
        insist(np.all(np.isfinite(rows) & (rows >= 0)), "a weight is negative or not finite")
        needed = 1 if self.replacement else self.num_samples
        insist(np.all((rows > 0).sum(1) >= needed), f"at least {needed} weights must be positive")
        draws = [
            np.random.choice(len(row), self.num_samples, self.replacement, row / row.sum())
            for row in rows
        ]
        return iter(np.concatenate(draws).tolist())

    def __len__(self) -> int:
        return self.num_samples * len(np.atleast_2d(self.weights))


class SubsetRandomSampler(Sampler[int]):
    """These indices, shuffled."""

    def __init__(self, indices: Sequence[int]) -> None:
        if len(indices) == 0:
            raise ValueError("at least one index is needed")
        self.indices = indices

    def __iter__(self) -> Iterator[int]:
        return (self.indices[position] for position in shuffled_range(len(self)))

    def __len__(self) -> int:
        return len(self.indices)


class BatchSampler(Sampler[list[int]]):
    """Lists of indices, from a sampler or over a whole dataset."""

    def __init__(
        self,
        dataset: Any = None,
        sampler: Any = None,
        shuffle: bool = False,
        batch_size: int = 1,
        drop_last: bool = False,
    ) -> None:
        insist((dataset is None) != (sampler is None), "give either a dataset or a sampler")
        insist(not isinstance(dataset, IterableDataset), "an IterableDataset has no indices")
        insist(sampler is None or not shuffle, "a sampler has its own order, so shuffle is refused")
        if sampler is None:
            sampler = RandomSampler(dataset) if shuffle else SequenceSampler(dataset)
        self.sampler = sampler
        self._configure(batch_size, shuffle, drop_last)

    def _configure(self, batch_size: int, shuffle: bool, drop_last: bool) -> None:
        insist(is_count(batch_size), f"batch_size must be a positive integer, not {batch_size!r}")
        self.batch_size = int(batch_size)
        self.shuffle = shuffle
        self.drop_last = drop_last

    def _batches_in(self, samples: int) -> int:
        return (samples + (0 if self.drop_last else self.batch_size - 1)) // self.batch_size

    def __iter__(self) -> Iterator[list[int]]:
        return in_batches(self.sampler, self.batch_size, self.drop_last)

    def __len__(self) -> int:
        return self._batches_in(len(self.sampler))


class DistributedBatchSampler(BatchSampler):
    """One rank's share of the batches. The first samples repeat so that all shares are equal.

    A shuffle depends only on the epoch, which counts the passes.
    """

    def __init__(
        self,
        dataset: Sized,
        batch_size: int,
        num_replicas: int | None = None,
        rank: int | None = None,
        shuffle: bool = False,
        drop_last: bool = False,
    ) -> None:
        self._configure(batch_size, shuffle, drop_last)
        self.dataset = dataset
        self.nranks = get_world_size() if num_replicas is None else num_replicas
        self.local_rank = get_rank() if rank is None else rank
        insist(
            is_count(self.nranks) and self.local_rank in range(self.nranks),
            f"there is no rank {self.local_rank!r} among {self.nranks!r}",
        )
        self.epoch = 0
        self.num_samples = -(-len(dataset) // self.nranks)
        self.total_size = self.num_samples * self.nranks

    def set_epoch(self, epoch: int) -> None:
        """Chooses the next pass's shuffle."""
        self.epoch = epoch

    def __iter__(self) -> Iterator[list[int]]:
        order = np.resize(np.arange(len(self.dataset)), self.total_size)
        if self.shuffle:
            np.random.RandomState(self.epoch).shuffle(order)
            self.epoch += 1
        stride = self.batch_size * self.nranks
        for start in range(0, len(self) * stride, stride):
            shares = order[start : start + stride].reshape(self.nranks, -1)
            yield shares[self.local_rank].tolist()

    def __len__(self) -> int:
        return self._batches_in(self.num_samples)
