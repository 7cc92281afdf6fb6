"""Tensor's operators and indexing, as they were.

The extension asks `_as_before` about a program's variables, and about real tensors only where an
old rule can hold for them. No operator is wrapped, so the others pay nothing.
"""

from __future__ import annotations

import operator
import sys
from typing import Any

from .. import _C, _eras
from .._C import Tensor, ops
from ..framework.dtypes import INTEGRAL
from ..framework.program import mode, offer_name, program_of
from ..utils import unique_name
from . import follows_before, predates
from .before_0d import at_least_1d
from .callers import Function, is_users

_INTEGERS = INTEGRAL[1:]  # all but bool


def is_old_variable(tensor: Tensor) -> bool:
    is_variable = tensor._value_index is not None and not mode.is_tracing
    return is_variable and program_of(tensor)._is_fluid


def _as_integer(item: Any) -> Any:
    is_single = isinstance(item, Tensor) and item.shape == [1]
    return ops.reshape(item, []) if is_single and item.dtype in _INTEGERS else item


def _old_index(index: Any) -> Any:
    """An integer tensor of the shape [1] took its axis away, as a number does."""
    return tuple(map(_as_integer, index)) if isinstance(index, tuple) else _as_integer(index)


def _read(x: Tensor, index: Any) -> Tensor:
    part = at_least_1d(x[_old_index(index)]) if follows_before(2, 5, x) else x[index]
    return ops.clone(part) if predates(2, 6) else part  # no part was a view


def _write(x: Tensor, index: Any, value: Any) -> None:
    x[_old_index(index) if follows_before(2, 5, x) else index] = value


def _tensor_of(x: Any, y: Any) -> Tensor:
    return x if isinstance(x, Tensor) else y


def _multiply_matrices(x: Any, y: Any) -> Any:
    return at_least_1d(x @ y) if follows_before(2, 5, _tensor_of(x, y)) else x @ y


def _truncating(today: Function, on_integers: Function, until: tuple[int, int]) -> Function:
    """Integers were divided towards zero, as in C."""

    def divide(x: Any, y: Any) -> Any:
        result = today(x, y)
        is_whole = isinstance(result, Tensor) and result.dtype in _INTEGERS
        return (
            on_integers(x, y) if is_whole and follows_before(*until, _tensor_of(x, y)) else result
        )

    return divide


def _truncated_remainder(x: Any, y: Any) -> Tensor:
    return x - ops.trunc_divide(x, y) * y


def _lined_up(x: Any, y: Any) -> tuple[Any, Any]:
    """Before Paddle 2, two batches of different ranks were lined up at their first dims."""
    are_tensors = isinstance(x, Tensor) and isinstance(y, Tensor)
    if not are_tensors or x.ndim == y.ndim or (_eras.chosen and not predates(2, 0)):
        return x, y
    shorter = min(x, y, key=lambda operand: operand.ndim)
    if not y.shape[:1] == shorter.shape[:1] == [-1]:
        return x, y
    widened = ops.unsqueeze(shorter, range(shorter.ndim, max(x.ndim, y.ndim)))
    return (widened, y) if shorter is x else (x, widened)


# Both tables go by the names of the extension's slots. These rules hold for real tensors too.
_RULES: dict[str, Function] = {
    "getitem": _read,
    "setitem": _write,
    "matrix_multiply": _multiply_matrices,
    "floor_divide": _truncating(operator.floordiv, ops.trunc_divide, (2, 6)),
    "remainder": _truncating(operator.mod, _truncated_remainder, (2, 0)),
}

# On 1.x's variables, these line their operands up and name their result.
_ARITHMETIC: dict[str, Function] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "true_divide": operator.truediv,
    "power": operator.pow,
    "negative": operator.neg,
    **{name: getattr(operator, name) for name in ("lt", "le", "gt", "ge")},
    **{name: _RULES[name] for name in ("floor_divide", "remainder")},
}


def _as_before(name: str, tensor: Tensor, operands: tuple[Any, ...]) -> Any:
    """The operators that it applies ask again, and are declined, since their caller is umiak."""
    if not is_users(sys._getframe(1)):
        return NotImplemented
    if name not in _ARITHMETIC or not is_old_variable(tensor):
        return _RULES[name](*operands) if name in _RULES else NotImplemented
    result = _ARITHMETIC[name](*(_lined_up(*operands) if len(operands) == 2 else operands))
    if isinstance(result, Tensor):
        offer_name(result, unique_name.generate("tmp"))
    return result


_eager_operators: set[str] = set()


def adapt_operators(eagerly: bool) -> None:
    """From now on the old rules are asked for variables, and if `eagerly` for real tensors too."""
    _eager_operators.update(_RULES if eagerly else ())
    _C.divert_operators(_as_before, tuple(_eager_operators))
