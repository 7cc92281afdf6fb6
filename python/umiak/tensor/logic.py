"""Comparisons, and logic on truth values and on bits."""

from __future__ import annotations

import math
from typing import Any, Callable

from .._C import Tensor, ops
from ..framework import dtypes
from ._arguments import (
    Operand,
    binary,
    deliver,
    documented,
    floating,
    need_tensor,
    need_tensors,
    unary,
)
from ._shapes import shapes_agree

__all__ = [
    "allclose",
    "bitwise_and",
    "bitwise_invert",
    "bitwise_left_shift",
    "bitwise_not",
    "bitwise_or",
    "bitwise_right_shift",
    "bitwise_xor",
    "eq",
    "equal",
    "equal_all",
    "ge",
    "greater",
    "greater_equal",
    "greater_than",
    "gt",
    "is_complex",
    "is_empty",
    "is_floating_point",
    "is_integer",
    "is_tensor",
    "isclose",
    "isfinite",
    "isinf",
    "isnan",
    "isneginf",
    "isposinf",
    "le",
    "less",
    "less_equal",
    "less_than",
    "logical_and",
    "logical_not",
    "logical_or",
    "logical_xor",
    "lt",
    "ne",
    "not_equal",
    "signbit",
]

equal = eq = binary("equal", "x == y.")
not_equal = ne = binary("not_equal", "x != y.")
less_than = less = lt = binary("less_than", "x < y.")
less_equal = le = binary("less_equal", "x <= y.")
greater_than = greater = gt = binary("greater_than", "x > y.")
greater_equal = ge = binary("greater_equal", "x >= y.")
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


bitwise_invert = bitwise_not


def bitwise_left_shift(
    x: Tensor,
    y: Operand,
    is_arithmetic: bool = True,
    out: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """x << y. To the left an arithmetic and a logical shift are the same."""
    return deliver(ops.left_shift(x, y), name, out)


def bitwise_right_shift(
    x: Tensor,
    y: Operand,
    is_arithmetic: bool = True,
    out: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """x >> y, which shifts in the sign, or zeros unless `is_arithmetic`."""
    shifted = ops.right_shift(x, y)
    if not is_arithmetic and shifted.dtype is not dtypes.uint8:
        sign_bit = ops.full(dtypes.iinfo(shifted.dtype).min, [], shifted.dtype)
        filled = ops.right_shift(sign_bit, ops.subtract(y, 1))
        shifted = ops.where(y, shifted & ~ops.cast(filled, shifted.dtype), shifted)
    return deliver(shifted, name, out)


def signbit(x: Tensor, name: str | None = None) -> Tensor:
    """Whether the sign bit is set, as it is in -0.0."""
    need_tensor("signbit", x)
    return deliver(ops.copysign(1, floating(x)) < 0, name)


def isposinf(x: Tensor, name: str | None = None) -> Tensor:
    """Whether x is inf."""
    return deliver(ops.greater_equal(x, math.inf), name)


def isneginf(x: Tensor, name: str | None = None) -> Tensor:
    """Whether x is -inf."""
    return deliver(ops.less_equal(x, -math.inf), name)


def is_complex(x: Tensor) -> bool:
    """Whether the dtype is complex."""
    return need_tensor("is_complex", x).dtype in dtypes.COMPLEX


def is_floating_point(x: Tensor) -> bool:
    """Whether the dtype is a real float."""
    return need_tensor("is_floating_point", x).dtype in dtypes.FLOATS


def is_integer(x: Tensor) -> bool:
    """Whether the dtype is an integer, which bool is not."""
    return need_tensor("is_integer", x).dtype in dtypes.INTEGRAL[1:]


def is_empty(x: Tensor, name: str | None = None) -> Tensor:
    """Whether x has no elements, as a tensor."""
    return deliver(~ops.all(ops.shape(need_tensor("is_empty", x)), None, False), name)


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
    need_tensors("isclose", x, y)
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
    need_tensors("equal_all", x, y)
    if not shapes_agree(x.shape, y.shape):
        return deliver(ops.full(False, [], dtypes.bool_), name)
    same_shape = ops.all(ops.equal(ops.shape(x), ops.shape(y)), None, False)
    return deliver(same_shape & ops.all(ops.equal(x, y), None, False), name)
