"""From lists of samples to the feeds of a program, and the checks that Paddle keeps beside that."""

from __future__ import annotations

import itertools
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import Any, Callable, NamedTuple

import numpy as np

from .. import ragged
from .._C import Tensor
from ..device import PlaceLike, as_place
from ..framework import dtypes
from ..framework.program import Program, default_main_program, in_dynamic_mode
from ..io.dataloader.sampler import in_batches
from ..static.compiler import cpu_places
from ..tensor.interop import real_tensor
from ..utils._checks import insist

__all__ = ["DataFeeder", "check_dtype", "check_type", "check_variable_and_dtype", "convert_dtype"]


def convert_dtype(dtype: dtypes.DTypeLike) -> str:
    """A dtype's name in NumPy, where bfloat16 is "uint16"."""
    if dtype is None:
        raise ValueError("None is not a dtype")
    return dtypes.TO_NUMPY[dtypes.as_dtype(dtype)].name


def check_type(
    input: Any, input_name: str, expected_type: Any, op_name: str, extra_message: str = ""
) -> None:
    """In static mode, raises a TypeError unless the input is of that class, or one of those."""
    if not in_dynamic_mode() and not isinstance(input, expected_type):
        cause = f"'{input_name}' must be {expected_type}, not {type(input)}"
        raise TypeError(f"{op_name}: {cause}. {extra_message}".rstrip())


def check_dtype(
    input_dtype: dtypes.DTypeLike,
    input_name: str,
    expected_dtype: Container[str],
    op_name: str,
    extra_message: str = "",
) -> None:
    """In static mode, raises a TypeError unless the dtype has one of those names."""
    if not in_dynamic_mode() and (name := convert_dtype(input_dtype)) not in expected_dtype:
        cause = f"the dtype of '{input_name}' must be one of {expected_dtype}, not {name}"
        raise TypeError(f"{op_name}: {cause}. {extra_message}".rstrip())


def check_variable_and_dtype(
    input: Any,
    input_name: str,
    expected_dtype: Container[str],
    op_name: str,
    extra_message: str = "",
) -> None:
    """`check_type` for a Tensor, and then `check_dtype`."""
    if not in_dynamic_mode():
        check_type(input, input_name, Tensor, op_name, extra_message)
        check_dtype(input.dtype, input_name, expected_dtype, op_name, extra_message)


class Field(NamedTuple):
    """What one field of the samples is declared to be."""

    name: str
    shape: Sequence[int]
    dtype: dtypes.dtype
    lod_level: int

    @classmethod
    def of(cls, variable: Tensor) -> Field:
        if not isinstance(variable, Tensor):
            raise TypeError(f"feed_list holds variables, not {variable!r}")
        return cls(variable.name, variable.shape, variable.dtype, variable.lod_level)

    def _rows(self, items: Sequence[Any]) -> tuple[Any, list[list[int]]]:
        kind = "float32" if self.dtype is dtypes.bfloat16 else dtypes.TO_NUMPY[self.dtype]
        lengths = []
        for level in range(1, self.lod_level + 1):
            lengths.append(list(map(len, items)))
            if level == self.lod_level and set(map(type, items)) == {np.ndarray}:
                filled = [item for item in items if len(item)] or items[:1]
                return np.concatenate(filled).astype(kind, copy=False), lengths
            items = list(itertools.chain.from_iterable(items))
        return np.array(items, kind), lengths

    def batched(self, items: Sequence[Any]) -> Tensor:
        """The samples' items as one tensor, in the declared shape if they have another rank."""
        try:
            rows, lengths = self._rows(items)
            if rows.ndim != len(self.shape) > 0 and list(self.shape).count(-1) <= 1:
                rows = rows.reshape(self.shape)
        except (TypeError, ValueError) as error:
            declared = f"{convert_dtype(self.dtype)} {self.shape} with lod_level={self.lod_level}"
            raise ValueError(f"the samples do not fit '{self.name}', {declared}: {error}") from None
        tensor = real_tensor(rows, self.dtype)
        return ragged.from_lengths(tensor, lengths) if lengths else tensor


def collated(fields: Sequence[Field], samples: Iterable[Sequence[Any]]) -> list[Tensor]:
    """A tensor for each field."""
    listed = list(samples)
    for count in set(map(len, listed)) - {len(fields)}:
        names = [field.name for field in fields]
        raise AssertionError(f"a sample has {count} fields, but the inputs are {names}")
    return [field.batched([sample[i] for sample in listed]) for i, field in enumerate(fields)]


class DataFeeder:
    """Makes feeds for the variables of `feed_list`, which may be names in `program`."""

    def __init__(
        self, feed_list: Iterable[Tensor | str], place: PlaceLike, program: Program | None = None
    ) -> None:
        block = (program or default_main_program()).global_block()
        self._fields = [Field.of(block._resolve(variable)) for variable in feed_list]
        self.feed_names = [field.name for field in self._fields]
        self.feed_shapes = [field.shape for field in self._fields]
        self.feed_dtypes = [field.dtype for field in self._fields]
        self.feed_lod_level = [field.lod_level for field in self._fields]
        self.place = as_place(place)

    def feed(self, iterable: Iterable[Sequence[Any]]) -> dict[str, Tensor]:
        """The feed for a batch of samples, each with a field for each variable.

        A variable with a LoD takes a sequence from each sample, nested once for each level.
        """
        return dict(zip(self.feed_names, collated(self._fields, iterable)))

    def feed_parallel(
        self, iterable: Sequence[Iterable[Sequence[Any]]], num_places: int | None = None
    ) -> Iterator[dict[str, Tensor]]:
        """A feed for each of as many batches as there are places."""
        if len(iterable) != (count := len(cpu_places(num_places))):
            raise ValueError(f"{len(iterable)} batches cannot feed {count} places")
        return map(self.feed, iterable)

    def decorate_reader(
        self,
        reader: Callable[[], Iterable[Any]],
        multi_devices: bool,
        num_places: int | None = None,
        drop_last: bool = True,
    ) -> Callable[[], Iterator[Any]]:
        """A reader of feeds, from one of batches. With `multi_devices`, of a feed for each place.

        The last list may then be short, and is dropped or not.
        """
        count = len(cpu_places(num_places))
        insist(count > 0, f"num_places must be positive, not {num_places}")

        def feeds() -> Iterator[Any]:
            singly = map(self.feed, reader())
            return in_batches(singly, count, drop_last) if multi_devices else singly

        return feeds
