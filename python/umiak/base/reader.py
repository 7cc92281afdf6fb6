"""Loaders whose batches come from generators."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Callable

import numpy as np

from .._C import Tensor
from ..device import as_place
from ..framework.program import in_dynamic_mode, program_of
from ..io.dataloader.sampler import in_batches
from ..io.readers import batch
from ..reader._threads import ReadAhead
from ..reader.decorator import Reader, multiprocess_reader
from ..tensor.interop import real_tensor
from ..utils._checks import insist
from .core import EOFException
from .data_feeder import Field, collated


def _as_tensor(value: Any, field: Field | None) -> Tensor:
    if isinstance(value, Tensor):
        return value
    try:
        array = np.asarray(value)
    except ValueError:
        raise TypeError(
            "a field of a batch is uneven; sequences need a variable with a lod_level, and "
            "set_sample_list_generator"
        ) from None
    return real_tensor(array, field.dtype if field and array is not value else None)


def _by_field(samples: Sequence[Sequence[Any]]) -> list[Any]:
    if len(counts := set(map(len, samples))) > 1:
        raise ValueError(f"the samples differ in their number of fields: {sorted(counts)}")
    return list(zip(*samples))


class BatchSource:
    """Batches from a generator, as tensors, of which a thread keeps `capacity` ready.

    Without fields, a batch may have any.
    """

    def __init__(self, fields: Sequence[Field], capacity: int | None) -> None:
        if not capacity or capacity < 0:
            raise ValueError(f"the capacity must be a positive count of batches, not {capacity}")
        self._fields, self._capacity = fields, capacity
        self._reader: Reader | None = None
        self._is_started = False
        self.queue = ReadAhead((), capacity)

    def _use_batches(self, reader: Reader) -> None:
        if not callable(reader):
            raise TypeError(f"a function that returns an iterator is needed, not {reader!r}")
        self._reader = reader

    def _use_sample_lists(self, reader: Reader) -> None:
        self._use_batches(reader)
        if fields := self._fields:
            self._reader = lambda: (collated(fields, samples) for samples in reader())
        else:
            self._reader = lambda: map(_by_field, reader())

    def _begin(self, arrange: Callable[[Iterator[Any]], Iterable[Any]] = iter) -> ReadAhead:
        reader, fields = self._reader, self._fields  # and not self, so that it can be dropped
        if reader is None:
            raise AssertionError("the loader has not been given a generator yet")

        def tensors() -> Iterator[list[Tensor]]:
            for values in map(list, reader()):
                if fields and len(values) != len(fields):
                    names = [field.name for field in fields]
                    raise ValueError(
                        f"a batch has {len(values)} fields, but the inputs are {names}"
                    )
                yield list(map(_as_tensor, values, fields or itertools.repeat(None)))

        del self.queue  # which ends a pass that nobody else holds, before the next one begins
        self.queue = ReadAhead(arrange(tensors()), self._capacity)
        self._is_started = True
        return self.queue

    def start(self) -> None:
        """Begins a pass. Each run then takes a batch, or raises `EOFException` after the last."""
        self._begin()

    def reset(self) -> None:
        """Ends the pass."""
        self.queue.close()
        self._is_started = False

    def _feed(self, variables: Sequence[Tensor]) -> None:
        """Has each run of the variables' program take a batch for them."""
        names = [variable.name for variable in variables]

        def next_feed() -> dict[str, Tensor]:
            if not self._is_started:
                raise RuntimeError(f"the reader of {names} is not started; call its start()")
            if (tensors := next(self.queue, None)) is None:
                raise EOFException(f"the reader of {names} has no more batches")
            return dict(zip(names, tensors))

        program_of(variables[0])._feeders.append(next_feed)


class GeneratorLoader(BatchSource):
    """What `DataLoader.from_generator` makes. It is given its generator afterwards.

    Iterating gives lists of Tensors in eager mode. For the variables of a program it gives a list
    with a feed for each place, or with `return_list` a list of Tensors for each; `drop_last` drops
    a last list that is short. One that is not `iterable` feeds each run itself, between `start`
    and `reset`. `use_multiprocess` moves an eager loader's generator to another process.
    `use_double_buffer` tunes copies to a GPU, and changes nothing here.
    """

    def __init__(
        self,
        feed_list: Sequence[Tensor] | None = None,
        capacity: int | None = None,
        use_double_buffer: bool = True,
        iterable: bool = True,
        return_list: bool = False,
        use_multiprocess: bool = False,
        drop_last: bool = True,
    ) -> None:
        variables = list(feed_list or ())
        is_static = not in_dynamic_mode() or any(
            isinstance(x, Tensor) and x._value_index is not None for x in variables
        )
        super().__init__(list(map(Field.of, variables)) if is_static else [], capacity)
        if is_static and not variables:
            raise ValueError("a loader for a program needs a feed_list")
        self.iterable = iterable or not is_static
        self._return_list, self._drop_last = return_list, drop_last
        self._forks = use_multiprocess and not is_static
        self._places = 1
        if not self.iterable:
            self._feed(variables)

    def _serve(self, places: Any) -> GeneratorLoader:
        listed = places if isinstance(places, (list, tuple)) else [places]
        self._places = len(list(map(as_place, listed)))
        insist(self._places == 1 or (self._places and self._fields), f"{places} cannot be served")
        if self._forks and self._reader:
            self._reader = multiprocess_reader([self._reader])
        return self

    def set_batch_generator(self, reader: Reader, places: Any = None) -> GeneratorLoader:
        """Takes a reader of batches, each with an array or a Tensor for each field."""
        self._use_batches(reader)
        return self._serve(places)

    def set_sample_list_generator(self, reader: Reader, places: Any = None) -> GeneratorLoader:
        """Takes a reader of lists of samples, such as `paddle.batch` makes."""
        self._use_sample_lists(reader)
        return self._serve(places)

    def set_sample_generator(
        self, reader: Reader, batch_size: int, drop_last: bool = True, places: Any = None
    ) -> GeneratorLoader:
        """Takes a reader of samples."""
        insist(batch_size > 0, f"batch_size must be positive, not {batch_size}")
        return self.set_sample_list_generator(batch(reader, batch_size, drop_last), places)

    def start(self) -> None:
        """Begins a pass. Each run then takes a batch, or raises `EOFException` after the last."""
        insist(not self.iterable, "an iterable loader is not started, but iterated over")
        super().start()

    def reset(self) -> None:
        """Ends the pass that `start` began."""
        insist(not self.iterable, "an iterable loader needs no reset")
        super().reset()

    def __iter__(self) -> Iterator[Any]:
        insist(self.iterable, "the loader was made with iterable=False; call its start()")
        if not self._fields:
            return self._begin()
        names = [field.name for field in self._fields]
        return_list, places, drop_last = self._return_list, self._places, self._drop_last

        def for_places(batches: Iterator[list[Tensor]]) -> Iterator[list[Any]]:
            shares = (tensors if return_list else dict(zip(names, tensors)) for tensors in batches)
            return in_batches(shares, places, drop_last)

        return self._begin(for_places)

    def __next__(self) -> Any:
        return next(self.queue if self._is_started else iter(self))

    next = __next__

    def __call__(self) -> GeneratorLoader:
        return self


class PyReader(GeneratorLoader):
    """`DataLoader.from_generator` under its older names."""

    def __init__(
        self,
        feed_list: Sequence[Tensor] | None = None,
        capacity: int | None = None,
        use_double_buffer: bool = True,
        iterable: bool = True,
        return_list: bool = False,
    ) -> None:
        super().__init__(feed_list, capacity, use_double_buffer, iterable, return_list)

    def decorate_sample_generator(
        self, sample_generator: Reader, batch_size: int, drop_last: bool = True, places: Any = None
    ) -> None:
        """Takes a reader of samples."""
        self.set_sample_generator(sample_generator, batch_size, drop_last, places)

    decorate_sample_list_generator = GeneratorLoader.set_sample_list_generator
    decorate_batch_generator = GeneratorLoader.set_batch_generator
