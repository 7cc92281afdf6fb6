"""Up to Paddle 2.4 a single value had the shape [1]."""

from __future__ import annotations

from typing import Any

from .._C import Tensor, ops
from ..framework.program import building
from . import predates


def at_least_1d(result: Any) -> Any:
    """Gives each 0-d tensor of a result the shape [1]. A leaf gives a leaf."""
    if isinstance(result, (list, tuple)) and any(isinstance(item, Tensor) for item in result):
        return getattr(result, "_make", type(result))(map(at_least_1d, result))
    if type(result) is not Tensor or result.ndim:
        return result
    if result._value_index is not None:
        return ops.reshape(result, [1])
    with building(None):
        widened: Tensor = ops.reshape(result.detach() if result.is_leaf else result, [1])
    widened.stop_gradient = result.stop_gradient
    return widened


def as_of_era(result: Any) -> Any:
    """For what umiak's own code works out and hands to the user's."""
    return at_least_1d(result) if predates(2, 5) else result
