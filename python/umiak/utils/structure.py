"""Nests of lists, tuples and dicts. A dict's values are taken in the order of its sorted keys."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, Callable

_IsNest = Callable[[Any], bool]


def is_sequence(seq: object) -> bool:
    """Whether this is a nest, rather than a leaf."""
    return isinstance(seq, (dict, Sequence)) and not isinstance(seq, (str, bytes))


def to_sequence(nest: Any) -> Any:
    """A nest as it is, and a leaf in a list."""
    return nest if is_sequence(nest) else [nest]


def _children(nest: Any) -> Sequence[Any]:
    return [nest[key] for key in sorted(nest)] if isinstance(nest, dict) else nest


def _leaves(nest: Any, is_nest: _IsNest) -> list[Any]:
    if not is_nest(nest):
        return [nest]
    return [leaf for child in _children(nest) for leaf in _leaves(child, is_nest)]


def flatten(nest: Any) -> list[Any]:
    """The leaves, in order."""
    return _leaves(nest, is_sequence)


def _refill(nest: Any, leaves: Iterator[Any], is_nest: _IsNest = is_sequence) -> Any:
    if not is_nest(nest):
        return next(leaves)
    children = [_refill(child, leaves, is_nest) for child in _children(nest)]
    if isinstance(nest, dict):
        refilled = nest.copy()
        refilled.update(zip(sorted(nest), children))
        return refilled
    return type(nest)(*children) if hasattr(nest, "_fields") else type(nest)(children)


def pack_sequence_as(structure: Any, flat_sequence: Sequence[Any]) -> Any:
    """A nest like `structure`, with these leaves."""
    if not is_sequence(flat_sequence):
        raise TypeError(f"the leaves must be in a list, not a {type(flat_sequence).__name__}")
    count = len(flatten(structure))
    if count != len(flat_sequence):
        raise ValueError(f"the structure has {count} leaves, but {len(flat_sequence)} are given")
    return _refill(structure, iter(flat_sequence))


def map_structure(func: Callable[..., Any], *structure: Any, is_nest: _IsNest = is_sequence) -> Any:
    """A nest like the first, of `func` applied to the matching leaves of all."""
    leaves = [_leaves(nest, is_nest) for nest in structure]
    if len(set(map(len, leaves))) != 1:
        raise ValueError(f"nests with as many leaves are needed, not {list(map(len, leaves))}")
    return _refill(structure[0], iter([func(*matching) for matching in zip(*leaves)]), is_nest)


def assert_same_structure(
    nest1: Any, nest2: Any, check_types: bool = True, skip_if: Callable[[Any], bool] | None = None
) -> None:
    """Raises ValueError if the nests differ in shape, and TypeError if only in their types."""
    if skip_if is not None and (skip_if(nest1) or skip_if(nest2)):
        return
    if not is_sequence(nest1) and not is_sequence(nest2):
        return
    if is_sequence(nest1) != is_sequence(nest2) or len(nest1) != len(nest2):
        raise ValueError(f"{nest1!r} and {nest2!r} differ in structure")
    if check_types and type(nest1) is not type(nest2):
        raise TypeError(f"a {type(nest1).__name__} is matched with a {type(nest2).__name__}")
    if check_types and isinstance(nest1, dict) and nest1.keys() != nest2.keys():
        raise ValueError(f"the keys {list(nest1)} and {list(nest2)} differ")
    for child1, child2 in zip(_children(nest1), _children(nest2)):
        assert_same_structure(child1, child2, check_types, skip_if)
