"""Conditionals."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Callable

from .. import _C
from .._C import Tensor
from ..framework.program import building, mode, program_of
from ..tensor._arguments import deliver, need_tensor
from ..tensor.creation import to_tensor


def _map_leaves(function: Callable[[Any], Any], nest: Any) -> Any:
    if isinstance(nest, dict):
        return {key: _map_leaves(function, nest[key]) for key in sorted(nest)}
    if isinstance(nest, (list, tuple)):
        items = [_map_leaves(function, item) for item in nest]
        return type(nest)(*items) if hasattr(nest, "_fields") else type(nest)(items)
    return None if nest is None else function(nest)


def _run_branch(branch: Callable[[], Any] | None) -> tuple[Any, list[Tensor]]:
    """The nest that it returns, with True for each tensor, and those tensors."""
    leaves: list[Tensor] = []

    def collect(leaf: Any) -> bool:
        leaves.append(leaf if isinstance(leaf, Tensor) else to_tensor(leaf))
        return True

    return _map_leaves(collect, branch() if branch else None), leaves


def cond(
    pred: Tensor,
    true_fn: Callable[[], Any] | None = None,
    false_fn: Callable[[], Any] | None = None,
    name: str | None = None,
    return_names: object = None,
) -> Any:
    """What `true_fn()` gives if `pred` holds, else what `false_fn()` gives. Only that one runs.

    Both return tensors in the same nest of lists, tuples and dicts. They may also write in place
    to tensors from outside.
    """
    for branch in (true_fn, false_fn):
        if branch is not None and not callable(branch):
            raise TypeError(f"cond: a branch must be callable, not {type(branch).__name__}")
    if need_tensor("cond", pred)._value_index is None and mode.building is None:
        branch = true_fn if pred else false_fn
        return branch() if branch else None
    program = mode.building or program_of(pred)
    _C.cond_begin(program._handle, pred)
    try:
        with building(program):
            nest, results = _run_branch(true_fn)
            _C.cond_else(program._handle, results)
            other_nest, results = _run_branch(false_fn)
        if nest != other_nest:
            raise ValueError("(InvalidArgument) cond: the branches return different structures")
        merged: Iterator[Tensor] = iter(_C.cond_end(program._handle, results))
    except BaseException:
        _C.cond_abandon(program._handle)
        raise
    return _map_leaves(lambda _: deliver(next(merged), name), nest)
