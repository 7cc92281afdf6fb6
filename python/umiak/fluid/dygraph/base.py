"""Eager mode, as 1.x entered it."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..._C import Tensor
from ..._eras import before_0d
from ...autograd import grad
from ...autograd import no_grad as no_grad_
from ...device import PlaceLike, as_place
from ...framework import program
from ...framework.dtypes import DTypeLike
from ...tensor.interop import real_tensor
from ...utils import unique_name

__all__ = [
    "BackwardStrategy",
    "disable_dygraph",
    "disable_imperative",
    "enable_dygraph",
    "enable_imperative",
    "enabled",
    "grad",
    "guard",
    "no_grad",
    "no_grad_",
    "to_variable",
]

enabled = program.in_dynamic_mode


class BackwardStrategy:
    """Asks `backward` to add gradients in a fixed order, as umiak always does."""

    sort_sum_gradient = False


@contextlib.contextmanager
def guard(place: PlaceLike = None) -> Iterator[None]:
    """Runs ops at once inside the block, where indexing is 1.x's and names are counted afresh."""
    as_place(place)
    mode = program.mode
    before_0d.adapt_tensor()
    before = mode.insists_on_eager, mode.in_dygraph_guard
    mode.insists_on_eager = mode.in_dygraph_guard = True
    try:
        with program.building(None), unique_name.guard():
            yield
    finally:
        mode.insists_on_eager, mode.in_dygraph_guard = before


_entered = contextlib.ExitStack()


def enable_dygraph(place: PlaceLike = None) -> None:
    """As `guard`, until `disable_dygraph`."""
    if not (enabled() and program.mode.in_dygraph_guard):
        _entered.enter_context(guard(place))


def disable_dygraph() -> None:
    """Goes back to static mode."""
    _entered.close()
    program.enable_static()


enable_imperative, disable_imperative = enable_dygraph, disable_dygraph


def no_grad(func: Any = None) -> Any:
    """A block in which nothing is recorded, or a decorator for a function that records nothing."""
    return no_grad_() if func is None else no_grad_()(func)


def to_variable(
    value: Any, name: str | None = None, zero_copy: bool | None = None, dtype: DTypeLike = None
) -> Tensor:
    """A copy of an array or a list as a tensor. A tensor is returned as it is."""
    if isinstance(value, Tensor):
        return value
    if not isinstance(value, (np.ndarray, list, tuple)):
        raise TypeError(f"to_variable takes an array or a list, not {type(value).__name__}")
    if zero_copy:
        raise NotImplementedError("to_variable always copies; utils.dlpack shares memory")
    tensor = real_tensor(np.atleast_1d(value), dtype)
    if name:
        tensor.name = name
    return tensor
