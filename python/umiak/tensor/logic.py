"""Comparisons, and logic on truth values and on bits."""

from __future__ import annotations

from typing import Any, Callable

from .._C import Tensor, ops
from ..framework import dtypes
from ._arguments import Operand, binary, deliver, documented, unary

__all__ = [
    "allclose",
    "bitwise_and",
    "bitwise_not",
    "bitwise_or",
    "bitwise_xor",
    "equal",
    "equal_all",
    "greater_equal",
    "greater_than",
    "is_tensor",
    "isclose",
    "isfinite",
    "isinf",
    "isnan",
    "less_equal",
    "less_than",
    "logical_and",
    "logical_not",
    "logical_or",
    "logical_xor",
    "not_equal",
]

equal = binary("equal", "x == y.")
not_equal = binary("not_equal", "x != y.")
less_than = binary("less_than", "x < y.")
less_equal = binary("less_equal", "x <= y.")
greater_than = binary("greater_than", "x > y.")
greater_equal = binary("greater_equal", "x >= y.")
logical_and = binary("logical_and", "Whether neither x nor y is zero.")
logical_or = binary("logical_or", "Whether x or y is not zero.")
logical_xor = binary("logical_xor", "Whether just one of x and y is zero.")
logical_not = unary("logical_not", "Whether x is zero.")
isnan = unary("isnan", "Whether x is NaN.")
isinf = unary("isinf", "Whether x is infinite.")
isfinite = unary("isfinite", "Whether x is neither infinite nor NaN.")


def _bitwise(op_name: str, doc: str) -> Callable[..., Tensor]:
    op = getattr(ops, op_name)

    def function(
        x: Tensor, y: Operand, out: Tensor | None = None, name: str | None = None
    ) -> Tensor:
        return deliver(op(x, y), name, out)

    return documented(function, op_name, doc)


bitwise_and = _bitwise("bitwise_and", "x & y.")
bitwise_or = _bitwise("bitwise_or", "x | y.")
bitwise_xor = _bitwise("bitwise_xor", "x ^ y.")


def bitwise_not(x: Tensor, out: Tensor | None = None, name: str | None = None) -> Tensor:
    """~x."""
    return deliver(~x, name, out)


def is_tensor(x: Any) -> bool:
    """Whether x is a Tensor."""
    return isinstance(x, Tensor)


def isclose(
    x: Tensor,
    y: Tensor,
    rtol: float = 1e-05,
    atol: float = 1e-08,
    equal_nan: bool = False,
    name: str | None = None,
) -> Tensor:
    """Whether |x - y| <= atol + rtol * |y|."""
    gap = ops.abs(x - y)
    close = ops.equal(x, y) | (ops.isfinite(gap) & (gap <= ops.abs(y) * rtol + atol))
    return deliver(close | (ops.isnan(x) & ops.isnan(y)) if equal_nan else close, name)


def allclose(
    x: Tensor,
    y: Tensor,
    rtol: float = 1e-05,
    atol: float = 1e-08,
    equal_nan: bool = False,
    name: str | None = None,
) -> Tensor:
    """Whether `isclose` holds everywhere."""
    return deliver(ops.all(isclose(x, y, rtol, atol, equal_nan), None, False), name)


def equal_all(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    """Whether the shapes and all elements are equal."""
    if x.ndim != y.ndim or any(a != b and min(a, b) >= 0 for a, b in zip(x.shape, y.shape)):
        return deliver(ops.full(False, [], dtypes.bool_), name)
    same_shape = ops.all(ops.equal(ops.shape(x), ops.shape(y)), None, False)
    return deliver(same_shape & ops.all(ops.equal(x, y), None, False), name)
