"""Datasets, and ways to combine and split them."""

from __future__ import annotations

import bisect
import itertools
import math
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Generic, TypeVar

from ..._eras.before_0d import as_of_era
from ...framework.program import building
from ...tensor.random import randperm
from ...utils._checks import insist

_Sample = TypeVar("_Sample")


class UnknownLengthError(TypeError, ValueError, RuntimeError):
    """Paddle raises the last two. It is a TypeError so that `list(stream)` carries on."""


class Dataset(Generic[_Sample]):
    """Samples by index. A subclass gives `__getitem__` and `__len__`."""

    def __getitem__(self, idx: int) -> _Sample:
        raise NotImplementedError(f"{type(self).__name__} has no __getitem__ method")

    def __len__(self) -> int:
        raise NotImplementedError(f"{type(self).__name__} has no __len__ method")


class IterableDataset(Dataset[_Sample]):
    """A stream of samples. A subclass gives `__iter__`, which each worker runs in full."""

    def __iter__(self) -> Iterator[_Sample]:
        raise NotImplementedError(f"{type(self).__name__} has no __iter__ method")

    def __getitem__(self, idx: int) -> _Sample:
        raise RuntimeError(f"{type(self).__name__} is a stream, so it cannot be indexed")

    def __len__(self) -> int:
        raise UnknownLengthError(f"{type(self).__name__} is a stream, so it has no length")


def _parts(datasets: Iterable[Any], are_streams: bool) -> list[Any]:
    parts = list(datasets)
    insist(parts, "at least one dataset is needed")
    for part in parts:
        insist(
            isinstance(part, IterableDataset) == are_streams,
            f"each part must {'' if are_streams else 'not '}be an IterableDataset: {type(part)}",
        )
    return parts


class TensorDataset(Dataset[tuple[Any, ...]]):
    """Sample i is row i of each tensor."""

    def __init__(self, tensors: Sequence[Any]) -> None:
        rows = [tensor.shape[0] for tensor in tensors]
        insist(len(set(rows)) == 1, f"tensors with as many rows are needed, not {rows}")
        self.tensors = tensors

    def __getitem__(self, index: Any) -> tuple[Any, ...]:
        return as_of_era(tuple(tensor[index] for tensor in self.tensors))

    def __len__(self) -> int:
        return self.tensors[0].shape[0]


class ComposeDataset(Dataset[tuple[Any, ...]]):
    """Datasets side by side: a sample has the fields of all."""

    def __init__(self, datasets: Iterable[Dataset[Any]]) -> None:
        self.datasets = _parts(datasets, are_streams=False)
        lengths = list(map(len, self.datasets))
        insist(len(set(lengths)) == 1, f"datasets of one length are needed, not {lengths}")

    def __getitem__(self, idx: int) -> tuple[Any, ...]:
        samples = (dataset[idx] for dataset in self.datasets)
        fields = (sample if isinstance(sample, (list, tuple)) else [sample] for sample in samples)
        return tuple(itertools.chain.from_iterable(fields))

    def __len__(self) -> int:
        return len(self.datasets[0])


class ChainDataset(IterableDataset[Any]):
    """Streams, one after another."""

    def __init__(self, datasets: Iterable[IterableDataset[Any]]) -> None:
        self.datasets = _parts(datasets, are_streams=True)

    def __iter__(self) -> Iterator[Any]:
        return itertools.chain.from_iterable(self.datasets)


class ConcatDataset(Dataset[_Sample]):
    """Indexed datasets, one after another."""

    def __init__(self, datasets: Iterable[Dataset[_Sample]]) -> None:
        self.datasets = _parts(datasets, are_streams=False)
        self.cumulative_sizes = list(itertools.accumulate(map(len, self.datasets)))

    def __getitem__(self, idx: int) -> _Sample:
        if not -len(self) <= idx < len(self):
            kind = ValueError if idx < 0 else IndexError
            raise kind(f"index {idx} is out of range for {len(self)} samples")
        idx %= len(self)
        part = bisect.bisect_right(self.cumulative_sizes, idx)
        return self.datasets[part][idx - (self.cumulative_sizes[part - 1] if part else 0)]

    def __len__(self) -> int:
        return self.cumulative_sizes[-1]


class Subset(Dataset[_Sample]):
    """The samples at these indices."""

    def __init__(self, dataset: Dataset[_Sample], indices: Sequence[int]) -> None:
        self.dataset = dataset
        self.indices = indices

    def __getitem__(self, idx: int) -> _Sample:
        return self.dataset[self.indices[idx]]

    def __len__(self) -> int:
        return len(self.indices)


def shuffled_range(count: int) -> list[int]:
    """0 to count - 1, in an order that `paddle.seed` decides."""
    with building(None):
        return randperm(count).tolist() if count else []


def _share_out(total: int, fractions: Sequence[float]) -> list[int]:
    lengths = [math.floor(total * fraction) for fraction in fractions]
    for extra in range(total - sum(lengths)):
        lengths[extra % len(lengths)] += 1
    if 0 in lengths:
        warnings.warn(f"a split is empty: the lengths are {lengths}", stacklevel=3)
    return lengths


def random_split(
    dataset: Dataset[_Sample], lengths: Sequence[float], generator: None = None
) -> list[Subset[_Sample]]:
    """Disjoint random subsets, of these lengths or of these fractions of the whole."""
    if generator is not None:
        raise NotImplementedError("random_split takes no generator; call paddle.seed instead")
    total = len(dataset)
    counts = _share_out(total, lengths) if math.isclose(sum(lengths), 1) else lengths
    if sum(counts) != total or any(count < 0 or count % 1 for count in counts):
        raise ValueError(f"{total} samples cannot be split into {list(lengths)}")
    order = iter(shuffled_range(total))
    return [Subset(dataset, list(itertools.islice(order, int(count)))) for count in counts]
