"""`fluid.layers.utils`: nests of tensors, and sizes that are given once for several axes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Callable

from ...utils import structure as nests
from ...utils.structure import assert_same_structure as assert_same_structure
from ...utils.structure import flatten as flatten
from ...utils.structure import is_sequence as is_sequence
from ...utils.structure import pack_sequence_as as pack_sequence_as
from ...utils.structure import to_sequence as to_sequence


def map_structure(func: Callable[..., Any], *structure: Any) -> Any:
    """`utils.map_structure` by this module's `is_sequence`, which cells swap to map over shapes."""
    return nests.map_structure(func, *structure, is_nest=is_sequence)


def convert_to_list(value: Any, n: int, name: str, dtype: type = int) -> list[Any]:
    """n numbers, from one that serves for all or from as many. `name` is for the error."""
    if isinstance(value, dtype):
        return [value] * n
    items = list(value) if isinstance(value, Iterable) else []
    if len(items) != n or not all(hasattr(item, "__float__") for item in items):
        raise ValueError(f"{name} is one {dtype.__name__} or a list of {n}, not {value!r}")
    return items


def hold_mutable_vars(structure: Iterable[Any]) -> bool:
    """Whether some item is itself a nest."""
    return any(map(is_sequence, structure))


def copy_mutable_vars(structure: Any) -> Any:
    """A new nest with the same leaves."""
    return pack_sequence_as(structure, flatten(structure))
