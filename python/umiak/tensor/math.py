"""Elementwise arithmetic. Operands broadcast, and their dtypes are promoted."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence

from .._C import Tensor, ops
from ..autograd import as_list
from ..framework import dtypes
from ._arguments import (
    Operand,
    binary,
    deliver,
    dims_of,
    floating,
    need_integer,
    need_list,
    need_number,
    need_tensor,
    unary,
)
from ._in_place import is_learning_leaf
from ._shapes import converted

__all__ = [
    "abs",
    "add",
    "add_n",
    "ceil",
    "clamp",
    "clip",
    "conj",
    "copysign",
    "cos",
    "deg2rad",
    "div",
    "divide",
    "erf",
    "exp",
    "floor",
    "floor_divide",
    "floor_mod",
    "fmax",
    "fmin",
    "frac",
    "gcd",
    "heaviside",
    "increment",
    "lcm",
    "lerp",
    "log",
    "maximum",
    "minimum",
    "mod",
    "mul",
    "multiplex",
    "multiply",
    "nan_to_num",
    "neg",
    "negative",
    "nextafter",
    "positive",
    "pow",
    "rad2deg",
    "reciprocal",
    "remainder",
    "round",
    "rsqrt",
    "scale",
    "sgn",
    "sigmoid",
    "sign",
    "sin",
    "sqrt",
    "square",
    "sub",
    "subtract",
    "tanh",
    "true_divide",
    "trunc",
]

abs = unary("abs", "The magnitude, which is real for a complex tensor.")
neg = negative = unary("neg", "-x.")
sign = sgn = unary("sign", "-1, 0 or 1; x / |x| for a complex tensor.")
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

multiply = mul = binary("multiply", "x * y.")
floor_divide = binary("floor_divide", "x // y, which rounds down.")
remainder = mod = floor_mod = binary("remainder", "x % y, which has the sign of y.")
pow = binary("pow", "x to the power y.")
maximum = binary("maximum", "The larger of x and y. A NaN wins.")
minimum = binary("minimum", "The smaller of x and y. A NaN wins.")
copysign = binary("copysign", "|x| with the sign of y.")
nextafter = binary("nextafter", "The float that follows x on the way to y.")
gcd = binary("gcd", "The greatest common divisor of integers.")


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
    decimals = need_integer("round", "decimals", decimals)
    if not -308 <= decimals <= 308:
        raise ValueError(f"(InvalidArgument) round: no float has {decimals} decimal places")
    if decimals == 0 or (decimals > 0 and need_tensor("round", x).dtype in dtypes.INTEGRAL):
        return deliver(ops.round(x), name, out)
    wide = x if need_tensor("round", x).dtype is dtypes.float32 else ops.cast(x, dtypes.float64)
    if decimals > 0:
        rounded = ops.round(wide * 10.0**decimals) / 10.0**decimals
    else:
        rounded = ops.round(wide / 10.0**-decimals) * 10.0**-decimals
    return deliver(ops.cast(rounded, x.dtype), name, out)


def scale(
    x: Tensor,
    scale: Operand = 1.0,
    bias: float = 0.0,
    bias_after_scale: bool = True,
    act: str | None = None,
    name: str | None = None,
) -> Tensor:
    """x * scale + bias, or (x + bias) * scale, in x's dtype; then the activation `act`."""
    need_tensor("scale", x)
    wide = ops.cast(x, dtypes.float64) if x.dtype in dtypes.INTEGRAL else x
    factor = ops.reshape(scale, []) if isinstance(scale, Tensor) else scale
    factor, bias = need_number("scale", "scale", factor), need_number("scale", "bias", bias)
    result = wide * factor + bias if bias_after_scale else (wide + bias) * factor
    return deliver(activate(converted(result, x.dtype), act), name)


def activate(x: Tensor, act: str | None) -> Tensor:
    """Applies an activation that is given by name."""
    if act is None:
        return x
    from ..nn.functional import activation

    if act == "leaky_relu":  # a name stands for the operator, whose default is not the function's
        return activation.leaky_relu(x, 0.02)
    if act in (*activation.__all__, "sigmoid", "tanh") and not act.endswith("_"):
        return getattr(activation, act)(x)
    from ..fluid import layers  # which has the operators' other names
    from ..fluid.layers import activations

    if act not in (*activations.__all__, "sequence_softmax"):
        raise ValueError(f"umiak lacks the activation {act!r}")
    return getattr(layers, act)(x)


def clip(
    x: Tensor,
    min: float | Tensor | None = None,
    max: float | Tensor | None = None,
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """Limits x to [min, max], in its own dtype. Integers become floats if a bound is one."""
    need_tensor("clip", x)
    if isinstance(min, (int, float)) and isinstance(max, (int, float)) and min > max:
        raise ValueError(f"(InvalidArgument) clip: min ({min}) is above max ({max})")
    limit = 2**63 - 1 if x.dtype in dtypes.INTEGRAL else float("inf")
    result = ops.clip(x, -limit - 1 if min is None else min, limit if max is None else max)
    widens = x.dtype in dtypes.INTEGRAL and result.dtype in dtypes.FLOATS
    return deliver(result if widens else converted(result, x.dtype), name, out)


def add_n(inputs: Tensor | Sequence[Tensor], name: str | None = None) -> Tensor:
    """The sum of the tensors."""
    terms = as_list(inputs)
    if not terms:
        raise ValueError("(InvalidArgument) add_n: there is nothing to add")
    return deliver(functools.reduce(ops.add, terms) if terms[1:] else ops.clone(terms[0]), name)


sub, div, clamp = subtract, divide, clip


def true_divide(input: Operand, other: Operand, *, out: Tensor | None = None) -> Tensor:
    """input / other."""
    return divide(input, other, out=out)


def positive(x: Tensor, name: str | None = None) -> Tensor:
    """x itself."""
    if need_tensor("positive", x).dtype is dtypes.bool_:
        raise TypeError("positive: it is not defined for bool")
    return x


def frac(x: Tensor, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """x - trunc(x)."""
    return deliver(ops.subtract(x, ops.trunc(x)), name, out)


def fmax(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    """The larger of x and y. A NaN loses."""
    return deliver(ops.where(ops.greater_equal(x, y) | ops.isnan(y), x, y), name)


def fmin(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    """The smaller of x and y. A NaN loses."""
    return deliver(ops.where(ops.less_equal(x, y) | ops.isnan(y), x, y), name)


def heaviside(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    """0 where x is negative, y where it is 0, and 1 where it is positive."""
    return deliver(ops.where(x, ops.clip(ops.sign(x), 0, 1), y), name)


def lcm(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    """The least common multiple of integers."""
    divisor = ops.gcd(x, y)
    return deliver(ops.abs(ops.floor_divide(x, ops.where(divisor, divisor, 1)) * y), name)


def lerp(x: Tensor, y: Tensor, weight: float | Tensor, name: str | None = None) -> Tensor:
    """x + weight * (y - x), counted from the nearer end so that both ends are exact."""
    if isinstance(weight, Tensor):
        is_near = weight < 0.5
        start, share = ops.where(is_near, x, y), ops.where(is_near, weight, weight - 1)
    else:
        need_number("lerp", "the weight", weight)
        start, share = (x, weight) if weight < 0.5 else (y, weight - 1)
    return deliver(start + ops.subtract(y, x) * share, name)


def deg2rad(x: Tensor, name: str | None = None) -> Tensor:
    """Degrees as radians."""
    need_tensor("deg2rad", x)
    return deliver(floating(x) * (math.pi / 180), name)


def rad2deg(x: Tensor, name: str | None = None) -> Tensor:
    """Radians as degrees."""
    need_tensor("rad2deg", x)
    return deliver(floating(x) * (180 / math.pi), name)


def nan_to_num(
    x: Tensor,
    nan: float = 0.0,
    posinf: float | None = None,
    neginf: float | None = None,
    name: str | None = None,
) -> Tensor:
    """Replaces NaN and the infinities; the latter by default with the dtype's limits."""
    need_tensor("nan_to_num", x)
    if x.dtype in dtypes.INTEGRAL:
        return deliver(ops.clone(x), name)
    largest = dtypes.finfo(x.dtype).max
    result = ops.where(ops.isnan(x), nan, x)
    result = ops.where(
        ops.greater_equal(x, math.inf), largest if posinf is None else posinf, result
    )
    result = ops.where(ops.less_equal(x, -math.inf), -largest if neginf is None else neginf, result)
    return deliver(result, name)


def increment(x: Tensor, value: float = 1.0, name: str | None = None) -> Tensor:
    """Adds to a tensor of one element: in place, unless it is a leaf that requires a gradient."""
    if need_tensor("increment", x).size not in (1, -1):
        raise ValueError(f"(InvalidArgument) increment: the shape {x.shape} is not one element's")
    step = int(value) if x.dtype in dtypes.INTEGRAL else value
    if is_learning_leaf(x):
        return deliver(x + step, name)
    return ops.add.in_place(x, step)


def multiplex(inputs: Sequence[Tensor], index: Tensor, name: str | None = None) -> Tensor:
    """Row i of the result is row i of the tensor inputs[index[i]]."""
    need_tensor("multiplex", index)
    if len(need_list("multiplex", "inputs", inputs)) < 2:
        raise ValueError("(InvalidArgument) multiplex: at least two inputs are needed")
    if index.ndim != 2 or index.shape[1] not in (1, -1):
        raise ValueError(f"(InvalidArgument) multiplex: index is [rows, 1], not {index.shape}")
    rows = ops.arange(0, dims_of(index)[0], 1, index.dtype)
    return deliver(ops.gather(ops.stack(*inputs, 0), index[:, 0], rows, 0), name)
