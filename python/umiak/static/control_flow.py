"""Conditionals."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from typing import Any, Callable, Optional

from .. import _C
from .._C import Tensor
from ..framework import dtypes
from ..framework.program import building, mode, program_of
from ..tensor._arguments import deliver, need_tensor
from ..tensor.array import TensorArray
from ..tensor.creation import to_tensor


def _map_leaves(function: Callable[[Any], Any], nest: Any) -> Any:
    if isinstance(nest, dict):
        return {key: _map_leaves(function, nest[key]) for key in sorted(nest)}
    if isinstance(nest, (list, tuple)):
        items = [_map_leaves(function, item) for item in nest]
        return type(nest)(*items) if hasattr(nest, "_fields") else type(nest)(items)
    return None if nest is None else function(nest)


Branch = Optional[Callable[[], Any]]


def _run_branch(branch: Branch) -> tuple[Any, list[Any]]:
    """The nest that it returns, with whether each leaf is a tensor array, and those leaves."""
    leaves: list[Any] = []

    def collect(leaf: Any) -> bool:
        leaves.append(leaf if isinstance(leaf, (Tensor, TensorArray)) else to_tensor(leaf))
        return isinstance(leaf, TensorArray)

    return _map_leaves(collect, branch() if branch else None), leaves


def _outline(nest: Any) -> Any:
    """The nest with lists for tuples, since the branches need not agree on that."""
    if isinstance(nest, dict):
        return {key: _outline(item) for key, item in nest.items()}
    return list(map(_outline, nest)) if isinstance(nest, (list, tuple)) else nest


def _handles(leaves: list[Any]) -> list[Tensor]:
    return [leaf._handle if isinstance(leaf, TensorArray) else leaf for leaf in leaves]


def _merged(if_true: Any, if_false: Any, handle: Tensor, name: str | None) -> Any:
    if not isinstance(if_true, TensorArray):
        return deliver(handle, name)
    return TensorArray(if_true.dtype, handle)._declare_like(if_true)._declare_like(if_false)


def choose(pred: Tensor, true_fn: Branch, false_fn: Branch, name: str | None, loosely: bool) -> Any:
    """`cond`. Paddle 1 was loose: the branches' results could differ in dtype and rank."""
    for branch in (true_fn, false_fn):
        if branch is not None and not callable(branch):
            raise TypeError(f"cond: a branch must be callable, not {type(branch).__name__}")
    if need_tensor("cond", pred)._value_index is None and mode.building is None:
        branch = true_fn if pred else false_fn
        return branch() if branch else None
    program = mode.building or program_of(pred)
    _C.cond_begin(program._handle, pred)
    try:
        if loosely:
            _C.program_loosen(program._handle)
        with building(program):
            nest, if_true = _run_branch(true_fn)
            _C.cond_else(program._handle, _handles(if_true))
            other_nest, if_false = _run_branch(false_fn)
        if _outline(nest) != _outline(other_nest):
            raise ValueError("(InvalidArgument) cond: the branches return different structures")
        results = zip(if_true, if_false, _C.cond_end(program._handle, _handles(if_false)))
    except BaseException:
        _C.cond_abandon(program._handle)
        raise
    return _map_leaves(lambda _: _merged(*next(results), name), nest)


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
    return choose(pred, true_fn, false_fn, name, loosely=False)


def _need_pairs(function: str, pairs: Sequence[Any], default: object) -> None:
    if not isinstance(pairs, (list, tuple)) or not (pairs or default):
        raise TypeError(f"{function}: a list of one or more branches is needed, not {pairs!r}")
    for pair in pairs:
        if not isinstance(pair, tuple) or len(pair) != 2 or not callable(pair[1]):
            raise TypeError(f"{function}: a pair that ends with a function is needed, not {pair!r}")
    if default is not None and not callable(default):
        raise TypeError(f"{function}: the default must be callable, not {type(default).__name__}")


def choose_first(
    pred_fn_pairs: Sequence[tuple[Tensor, Branch]], default: Branch, name: str | None, loosely: bool
) -> Any:
    """`case`, which may be as loose as `choose`."""
    _need_pairs("case", pred_fn_pairs, default)
    if any(need_tensor("case", pred).dtype is not dtypes.bool_ for pred, _ in pred_fn_pairs):
        raise TypeError("case: each predicate must be a bool tensor")
    pairs = list(pred_fn_pairs)
    otherwise: Any = default or pairs.pop()[1]
    for pred, branch in reversed(pairs):
        otherwise = functools.partial(choose, pred, branch, otherwise, name, loosely)
    return otherwise()


def case(
    pred_fn_pairs: Sequence[tuple[Tensor, Callable[[], Any]]],
    default: Callable[[], Any] | None = None,
    name: str | None = None,
) -> Any:
    """What the first function gives whose predicate holds; else the default, or the last one."""
    return choose_first(pred_fn_pairs, default, name, loosely=False)


def switch_case(
    branch_index: Tensor,
    branch_fns: Mapping[int, Callable[[], Any]] | Sequence[Any],
    default: Callable[[], Any] | None = None,
    name: str | None = None,
) -> Any:
    """What the function with that index gives; else the default, or the one with the highest.

    `branch_fns` is a dict, a list of (index, function), or a list of functions.
    """
    return case(indexed_cases(branch_index, branch_fns, default), default, name)


def indexed_cases(branch_index: Tensor, branch_fns: Any, default: Branch) -> list[Any]:
    """The pairs of a predicate and a function that the arguments of `switch_case` stand for."""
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
    return [(chosen == index, branch) for index, branch in sorted(pairs)]
