"""Conditionals."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Callable

from .. import _C
from .._C import Tensor
from ..framework import dtypes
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


def _need_pairs(function: str, pairs: Sequence[Any], default: object) -> None:
    if not isinstance(pairs, (list, tuple)) or not (pairs or default):
        raise TypeError(f"{function}: a list of one or more branches is needed, not {pairs!r}")
    for pair in pairs:
        if not isinstance(pair, tuple) or len(pair) != 2 or not callable(pair[1]):
            raise TypeError(f"{function}: a pair that ends with a function is needed, not {pair!r}")
    if default is not None and not callable(default):
        raise TypeError(f"{function}: the default must be callable, not {type(default).__name__}")


def case(
    pred_fn_pairs: Sequence[tuple[Tensor, Callable[[], Any]]],
    default: Callable[[], Any] | None = None,
    name: str | None = None,
) -> Any:
    """What the first function gives whose predicate holds; else the default, or the last one."""
    _need_pairs("case", pred_fn_pairs, default)
    if any(need_tensor("case", pred).dtype is not dtypes.bool_ for pred, _ in pred_fn_pairs):
        raise TypeError("case: each predicate must be a bool tensor")
    pairs = list(pred_fn_pairs)
    otherwise = default or pairs.pop()[1]
    for pred, branch in reversed(pairs):
        otherwise = functools.partial(cond, pred, branch, otherwise, name)
    return otherwise()


def switch_case(
    branch_index: Tensor,
    branch_fns: Mapping[int, Callable[[], Any]] | Sequence[Any],
    default: Callable[[], Any] | None = None,
    name: str | None = None,
) -> Any:
    """What the function with that index gives; else the default, or the one with the highest.

    `branch_fns` is a dict, a list of (index, function), or a list of functions.
    """
    if need_tensor("switch_case", branch_index).dtype not in dtypes.INTEGRAL[1:]:
        raise TypeError(f"switch_case: the index must be an integer, not {branch_index.dtype}")
    pairs: Any = list(branch_fns.items()) if isinstance(branch_fns, Mapping) else branch_fns
    if isinstance(pairs, (list, tuple)) and all(map(callable, pairs)):
        pairs = list(enumerate(pairs))
    _need_pairs("switch_case", pairs, default)
    indices = [index for index, _ in pairs]
    if not all(isinstance(index, int) for index in indices):
        raise TypeError(f"switch_case: the branches' indices must be integers, not {indices}")
    if len(set(indices)) != len(indices):
        raise ValueError(f"switch_case: the branches' indices {indices} are not distinct")
    chosen = branch_index.astype(dtypes.int64)
    return case([(chosen == index, branch) for index, branch in sorted(pairs)], default, name)
