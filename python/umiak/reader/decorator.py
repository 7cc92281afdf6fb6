"""Readers made from other readers."""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Callable

from ..io.dataloader.sampler import in_batches
from ..utils._checks import insist
from ._threads import ReadAhead, mapped

__all__ = [
    "ComposeNotAligned",
    "buffered",
    "cache",
    "chain",
    "compose",
    "firstn",
    "map_readers",
    "multiprocess_reader",
    "shuffle",
    "xmap_readers",
]

Reader = Callable[[], Iterable[Any]]


class ComposeNotAligned(ValueError):
    """The readers that `compose` joins differ in length."""


def cache(reader: Reader) -> Reader:
    """Reads all the samples now, and serves every pass from memory."""
    samples = tuple(reader())
    return lambda: iter(samples)


def map_readers(func: Callable[..., Any], *readers: Reader) -> Reader:
    """Gives `func` of one sample from each reader."""
    return lambda: map(func, *(reader() for reader in readers))


def shuffle(reader: Reader, buf_size: float) -> Reader:
    """Shuffles each run of `buf_size` samples, with Python's `random`."""
    size = max(math.ceil(min(buf_size, 2**62)), 1)

    def shuffled() -> Iterator[Any]:
        for run in in_batches(reader(), size, drop_last=False):
            random.shuffle(run)
            yield from run

    return shuffled


def chain(*readers: Reader) -> Reader:
    """Gives all the samples of one reader after those of another."""
    return lambda: itertools.chain(*(reader() for reader in readers))


def compose(*readers: Reader, check_alignment: bool = True) -> Reader:
    """Joins a sample of each reader in one flat tuple.

    If one ends early that is an error, or without `check_alignment` the end of the pass.
    """

    def composed() -> Iterator[tuple[Any, ...]]:
        ended = object()
        for parts in itertools.zip_longest(*(reader() for reader in readers), fillvalue=ended):
            if any(part is ended for part in parts):
                if check_alignment:
                    raise ComposeNotAligned("one of the composed readers ended before the others")
                return
            yield sum((part if isinstance(part, tuple) else (part,) for part in parts), ())

    return composed


def firstn(reader: Reader, n: int) -> Reader:
    """Gives the first `n` samples, or all if `n` is negative."""
    return lambda: itertools.islice(reader(), None if n is None or n < 0 else int(n))


def buffered(reader: Reader, size: int) -> Reader:
    """Reads up to `size` samples ahead, in a thread."""
    return lambda: ReadAhead(reader(), size)


def xmap_readers(
    mapper: Callable[[Any], Any],
    reader: Reader,
    process_num: int,
    buffer_size: int,
    order: bool = False,
) -> Reader:
    """Maps samples in `process_num` threads, up to `buffer_size` ahead.

    They keep their order, even if `order` does not ask for that.
    """
    if process_num < 1:
        raise ValueError(f"xmap_readers needs at least one thread, not {process_num}")
    return lambda: mapped(mapper, reader(), process_num, max(buffer_size, 0))


def multiprocess_reader(
    readers: Sequence[Reader], use_pipe: bool = True, queue_size: int = 1000
) -> Reader:
    """Runs each reader in a process of its own, and gives a sample from each in turn.

    With `use_pipe` they work ahead as far as a pipe holds, and otherwise by `queue_size` samples.
    """
    from ._processes import interleaved

    insist(isinstance(readers, (list, tuple)) and readers, "a list of readers is needed")

    def reader() -> Iterator[Any]:
        return interleaved(readers)

    return reader if use_pipe else buffered(reader, queue_size)
