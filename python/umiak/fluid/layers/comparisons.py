"""Comparisons and counting, which loops do in place. `force_cpu` is a hint."""

from __future__ import annotations

from typing import Callable

from ... import tensor
from ..._C import Tensor, ops
from ...framework import dtypes
from ...tensor._arguments import deliver, documented, need_tensor, need_tensors
from .._conventions import at_least_1d

__all__ = [
    "equal",
    "greater_equal",
    "greater_than",
    "increment",
    "is_empty",
    "less_equal",
    "less_than",
    "not_equal",
]


def _answer(function: str, holds: Tensor, cond: Tensor | None, name: str | None) -> Tensor:
    if cond is not None and need_tensor(function, cond).dtype is not dtypes.bool_:
        raise TypeError(f"{function}: cond must be a bool variable, not {cond.dtype}")
    return deliver(at_least_1d(holds), name, cond)


def _comparison(op_name: str, doc: str) -> Callable[..., Tensor]:
    def compare(
        x: Tensor, y: Tensor, cond: Tensor | None = None, name: str | None = None
    ) -> Tensor:
        need_tensors(op_name, x, y)
        return _answer(op_name, getattr(ops, op_name)(x, y), cond, name)

    return documented(compare, op_name, f"{doc}, in `cond` if that is given.")


equal = _comparison("equal", "x == y")
not_equal = _comparison("not_equal", "x != y")
less_equal = _comparison("less_equal", "x <= y")
greater_than = _comparison("greater_than", "x > y")
greater_equal = _comparison("greater_equal", "x >= y")


def less_than(
    x: Tensor,
    y: Tensor,
    force_cpu: bool | None = None,
    cond: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """x < y, in `cond` if that is given."""
    need_tensors("less_than", x, y)
    if not isinstance(force_cpu, (bool, type(None))):
        raise TypeError(f"less_than: force_cpu must be a bool, not {type(force_cpu).__name__}")
    return _answer("less_than", ops.less_than(x, y), cond, name)


def is_empty(x: Tensor, cond: Tensor | None = None, name: str | None = None) -> Tensor:
    """Whether x has no elements, in `cond` if that is given."""
    return _answer("is_empty", tensor.is_empty(x), cond, name)


def increment(x: Tensor, value: float = 1.0, in_place: bool = True) -> Tensor:
    """Adds to a tensor of one element, or to a copy of it."""
    total = tensor.increment(ops.clone(need_tensor("increment", x)), value)
    return deliver(total, None, x if in_place else None)
