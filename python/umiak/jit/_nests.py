"""Nests of lists, tuples and dicts, of any subclass and with any keys, as users have them."""

from __future__ import annotations

import copy
from typing import Any, Callable

from .._C import Tensor


def is_nest(value: object) -> bool:
    return isinstance(value, (list, tuple, dict))


def _keys(nest: dict[Any, Any]) -> list[Any]:
    try:
        return sorted(nest)
    except TypeError:
        return sorted(nest, key=repr)


def leaves_of(nest: Any) -> list[Any]:
    """A dict's come in the order of its keys, which is that of a saved model's variables."""
    if not is_nest(nest):
        return [nest]
    children = [nest[key] for key in _keys(nest)] if isinstance(nest, dict) else nest
    return [leaf for child in children for leaf in leaves_of(child)]


def tensors_in(nest: Any) -> list[Tensor]:
    return [leaf for leaf in leaves_of(nest) if isinstance(leaf, Tensor)]


def mapped(function: Callable[[Any], Any], nest: Any) -> Any:
    if isinstance(nest, dict):
        result = copy.copy(nest)
        for key in _keys(nest):
            result[key] = mapped(function, nest[key])
        return result
    if not is_nest(nest):
        return function(nest)
    items = [mapped(function, item) for item in nest]
    return nest._make(items) if hasattr(nest, "_make") else type(nest)(items)


def copied(nest: Any) -> Any:
    return mapped(lambda leaf: leaf, nest)


def refilled(nest: Any, leaves: list[Any]) -> Any:
    supply = iter(leaves)
    return mapped(lambda _: next(supply), nest)


def outline(nest: Any) -> Any:
    """What two nests must share for their leaves to match."""
    if isinstance(nest, dict):
        return {key: outline(item) for key, item in nest.items()}
    return list(map(outline, nest)) if is_nest(nest) else None
