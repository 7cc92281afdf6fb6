"""Eager mode, as 1.x entered it."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ... import _C, autograd
from ..._C import Tensor
from ..._eras import follows_before, predates
from ..._eras.layers import adapt_layer
from ..._eras.tensors import adapt_tensor
from ...autograd import no_grad as no_grad_
from ...device.places import PlaceLike, device_guard, placed
from ...framework import flags, program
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
    """Runs ops at once inside the block, and counts names afresh.

    Unless an era was chosen, tensors and layers behave there as they did in 1.8.
    """
    adapt_tensor()
    adapt_layer()
    mode = program.mode
    with contextlib.ExitStack() as stack:
        stack.enter_context(device_guard(place))
        for switch in ("insists_on_eager", "in_dygraph_guard"):
            stack.callback(setattr, mode, switch, getattr(mode, switch))
            setattr(mode, switch, True)
        if follows_before(3, 0):
            stack.callback(_C.allow_updated_leaves, _C.allow_updated_leaves(True))
        if follows_before(2, 4):
            stack.callback(flags.set_flags, flags.get_flags(flags.RETAIN_ALL))
            flags.set_flags({flags.RETAIN_ALL: True})
        if predates(2, 0):  # when `eval` turned recording off, until the guard ended
            stack.enter_context(autograd.enable_grad())
        with program.building(None), unique_name.guard():
            yield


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


def grad(
    outputs: Tensor | Sequence[Tensor],
    inputs: Tensor | Sequence[Tensor],
    grad_outputs: Tensor | Sequence[Tensor | None] | None = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    only_inputs: bool = True,
    allow_unused: bool = False,
    no_grad_vars: Tensor | Sequence[Tensor] | None = None,
    backward_strategy: BackwardStrategy | None = None,
) -> list[Tensor | None]:
    """`paddle.grad`. `backward_strategy` is a hint."""
    options = retain_graph, create_graph, only_inputs, allow_unused, no_grad_vars
    return autograd.grad(outputs, inputs, grad_outputs, *options)


def to_variable(
    value: Any, name: str | None = None, zero_copy: bool | None = None, dtype: DTypeLike = None
) -> Tensor:
    """A copy of an array or a list as a tensor, or a tensor as it is. `zero_copy` is a hint."""
    if isinstance(value, Tensor):
        return value
    if not isinstance(value, (np.ndarray, list, tuple)):
        raise TypeError(f"to_variable takes an array or a list, not {type(value).__name__}")
    tensor = placed(real_tensor(np.atleast_1d(value), dtype))
    if name:
        tensor.name = name
    return tensor
