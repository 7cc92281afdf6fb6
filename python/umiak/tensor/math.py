"""Elementwise arithmetic. Operands broadcast, and their dtypes are promoted."""

from __future__ import annotations

import functools
from collections.abc import Sequence

from .._C import Tensor, ops
from ..autograd import as_list
from ..framework import dtypes
from ._arguments import Operand, binary, deliver, unary

__all__ = [
    "abs",
    "add",
    "add_n",
    "ceil",
    "clip",
    "conj",
    "cos",
    "divide",
    "erf",
    "exp",
    "floor",
    "floor_divide",
    "floor_mod",
    "log",
    "maximum",
    "minimum",
    "mod",
    "multiply",
    "neg",
    "pow",
    "reciprocal",
    "remainder",
    "round",
    "rsqrt",
    "scale",
    "sigmoid",
    "sign",
    "sin",
    "sqrt",
    "square",
    "subtract",
    "tanh",
    "trunc",
]

abs = unary("abs", "The magnitude, which is real for a complex tensor.")
neg = unary("neg", "-x.")
sign = unary("sign", "-1, 0 or 1; x / |x| for a complex tensor.")
square = unary("square", "x * x.")
conj = unary("conj", "The complex conjugate.")
floor = unary("floor", "Rounds down.")
ceil = unary("ceil", "Rounds up.")
exp = unary("exp", "e to the power x.")
log = unary("log", "The natural logarithm.")
sqrt = unary("sqrt", "The square root.")
rsqrt = unary("rsqrt", "1 / sqrt(x).")
reciprocal = unary("reciprocal", "1 / x.")
sin = unary("sin", "The sine.")
cos = unary("cos", "The cosine.")
tanh = unary("tanh", "The hyperbolic tangent.")
erf = unary("erf", "The error function.")
sigmoid = unary("sigmoid", "1 / (1 + exp(-x)).")

multiply = binary("multiply", "x * y.")
floor_divide = binary("floor_divide", "x // y, which rounds down.")
remainder = mod = floor_mod = binary("remainder", "x % y, which has the sign of y.")
pow = binary("pow", "x to the power y.")
maximum = binary("maximum", "The larger of x and y. A NaN wins.")
minimum = binary("minimum", "The smaller of x and y. A NaN wins.")


def add(
    x: Operand, y: Operand, name: str | None = None, *, alpha: float = 1, out: Tensor | None = None
) -> Tensor:
    """x + alpha * y."""
    return deliver(ops.add(x, y if alpha == 1 else y * alpha), name, out)


def subtract(
    x: Operand, y: Operand, name: str | None = None, *, alpha: float = 1, out: Tensor | None = None
) -> Tensor:
    """x - alpha * y."""
    return deliver(ops.subtract(x, y if alpha == 1 else y * alpha), name, out)


_DIVISIONS = {None: ops.divide, "trunc": ops.trunc_divide, "floor": ops.floor_divide}


def divide(
    x: Operand,
    y: Operand,
    name: str | None = None,
    *,
    rounding_mode: str | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """x / y, which is float32 for integers, unless `rounding_mode` is "trunc" or "floor"."""
    if rounding_mode not in _DIVISIONS:
        raise ValueError(f"divide: rounding_mode is 'trunc' or 'floor', not {rounding_mode!r}")
    return deliver(_DIVISIONS[rounding_mode](x, y), name, out)


def trunc(input: Tensor, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """Rounds towards zero."""
    return deliver(ops.trunc(input), name, out)


def round(
    x: Tensor, decimals: int = 0, name: str | None = None, *, out: Tensor | None = None
) -> Tensor:
    """Rounds to `decimals` places, and ties to even."""
    if decimals == 0 or (decimals > 0 and x.dtype in dtypes.INTEGRAL):
        return deliver(ops.round(x), name, out)
    wide = x if x.dtype is dtypes.float32 else ops.cast(x, dtypes.float64)
    if decimals > 0:
        rounded = ops.round(wide * 10.0**decimals) / 10.0**decimals
    else:
        rounded = ops.round(wide / 10.0**-decimals) * 10.0**-decimals
    return deliver(ops.cast(rounded, x.dtype), name, out)


def _like(result: Tensor, x: Tensor) -> Tensor:
    return result if result.dtype is x.dtype else ops.cast(result, x.dtype)


def scale(
    x: Tensor,
    scale: Operand = 1.0,
    bias: float = 0.0,
    bias_after_scale: bool = True,
    act: str | None = None,
    name: str | None = None,
) -> Tensor:
    """x * scale + bias, or (x + bias) * scale, in x's dtype; then the activation `act`."""
    wide = ops.cast(x, dtypes.float64) if x.dtype in dtypes.INTEGRAL else x
    factor = ops.reshape(scale, []) if isinstance(scale, Tensor) else scale
    result = _like(wide * factor + bias if bias_after_scale else (wide + bias) * factor, x)
    return deliver(activate(result, act), name)


def activate(x: Tensor, act: str | None) -> Tensor:
    """Applies an activation that is given by name."""
    if act is None:
        return x
    if act not in ("relu", "sigmoid", "tanh", "softmax"):
        raise ValueError(f"umiak lacks the activation {act!r}")
    return ops.softmax(x, -1) if act == "softmax" else getattr(ops, act)(x)


def clip(
    x: Tensor,
    min: float | Tensor | None = None,
    max: float | Tensor | None = None,
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """Limits x to [min, max], in its own dtype. Integers become floats if a bound is one."""
    if isinstance(min, (int, float)) and isinstance(max, (int, float)) and min > max:
        raise ValueError(f"(InvalidArgument) clip: min ({min}) is above max ({max})")
    limit = 2**63 - 1 if x.dtype in dtypes.INTEGRAL else float("inf")
    result = ops.clip(x, -limit - 1 if min is None else min, limit if max is None else max)
    widens = x.dtype in dtypes.INTEGRAL and result.dtype in dtypes.FLOATS
    return deliver(result if widens else _like(result, x), name, out)


def add_n(inputs: Tensor | Sequence[Tensor], name: str | None = None) -> Tensor:
    """The sum of the tensors."""
    terms = as_list(inputs)
    if not terms:
        raise ValueError("(InvalidArgument) add_n: there is nothing to add")
    return deliver(functools.reduce(ops.add, terms) if terms[1:] else ops.clone(terms[0]), name)
