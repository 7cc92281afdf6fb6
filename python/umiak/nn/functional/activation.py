"""Activations."""

from __future__ import annotations

from ..._C import Tensor, ops
from ...framework import dtypes
from ...framework.dtypes import DTypeLike
from ...tensor._arguments import deliver, dims_of, need_number, unary
from ...tensor._in_place import in_place_form
from ...tensor._shapes import counting, invalid
from ...tensor.manipulation import cast
from ...tensor.math import sigmoid, tanh
from ._windows import is_channels_last

__all__ = [
    "celu",
    "elu",
    "elu_",
    "gelu",
    "glu",
    "gumbel_softmax",
    "hardshrink",
    "hardsigmoid",
    "hardswish",
    "hardtanh",
    "hardtanh_",
    "leaky_relu",
    "leaky_relu_",
    "log_sigmoid",
    "log_softmax",
    "logsigmoid",
    "maxout",
    "mish",
    "prelu",
    "relu",
    "relu6",
    "relu_",
    "rrelu",
    "selu",
    "sigmoid",
    "silu",
    "softmax",
    "softmax_",
    "softplus",
    "softshrink",
    "softsign",
    "swiglu",
    "swish",
    "tanh",
    "tanh_",
    "tanhshrink",
    "thresholded_relu",
    "thresholded_relu_",
]

SELU_SCALE, SELU_ALPHA = 1.0507009873554805, 1.6732632423543772

relu = unary("relu", "max(x, 0).")
relu6 = unary("relu6", "x within [0, 6].")
hardswish = unary("hardswish", "x * relu6(x + 3) / 6.")
mish = unary("mish", "x * tanh(softplus(x)).")
softsign = unary("softsign", "x / (1 + |x|).")
tanhshrink = unary("tanhshrink", "x - tanh(x).")
log_sigmoid = logsigmoid = unary("log_sigmoid", "log(sigmoid(x)), without underflow.")


def _require(holds: bool, function: str, rule: str) -> None:
    if not holds:
        raise invalid(function, rule)


def silu(x: Tensor, inplace: bool = False, name: str | None = None) -> Tensor:
    """x * sigmoid(x)."""
    if isinstance(inplace, str):  # Paddle 2 has the name in this place
        inplace, name = False, inplace
    return ops.silu.in_place(x) if inplace else deliver(ops.silu(x), name)


def swish(x: Tensor, name: str | None = None) -> Tensor:
    """x * sigmoid(x)."""
    return deliver(ops.silu(x), name)


def gelu(x: Tensor, approximate: bool | str = False, name: str | None = None) -> Tensor:
    """x times the normal mass below x, which is estimated by tanh if `approximate` says so."""
    is_known = approximate in (None, False, True, "none", "tanh")
    _require(is_known, "gelu", f"approximate is a bool, 'none' or 'tanh', not {approximate!r}")
    return deliver(ops.gelu_tanh(x) if approximate in (True, "tanh") else ops.gelu(x), name)


def leaky_relu(x: Tensor, negative_slope: float = 0.01, name: str | None = None) -> Tensor:
    """x, times the slope where it is negative."""
    return deliver(ops.leaky_relu(x, negative_slope), name)


def prelu(x: Tensor, weight: Tensor, data_format: str = "NCHW", name: str | None = None) -> Tensor:
    """`leaky_relu` with slopes that are learned: one, or one for each channel."""
    return deliver(ops.prelu(x, weight, -1 if is_channels_last(data_format) else 1), name)


def rrelu(
    x: Tensor,
    lower: float = 1 / 8,
    upper: float = 1 / 3,
    training: bool = True,
    name: str | None = None,
) -> Tensor:
    """`leaky_relu` with a random slope for each element while training, else with their mean."""
    _require(0 <= lower <= upper <= 1, "rrelu", f"[{lower}, {upper}] is not a range within [0, 1]")
    return deliver(ops.rrelu(x, lower, upper, training), name)


def elu(x: Tensor, alpha: float = 1.0, name: str | None = None) -> Tensor:
    """x where it is positive, and else alpha * (exp(x) - 1)."""
    return deliver(ops.elu(x, need_number("elu", "alpha", alpha)), name)


def celu(x: Tensor, alpha: float = 1.0, name: str | None = None) -> Tensor:
    """x where it is positive, and else alpha * (exp(x / alpha) - 1)."""
    if need_number("celu", "alpha", alpha) == 0:
        raise ZeroDivisionError("celu: alpha cannot be 0")
    return deliver(ops.celu(x, alpha), name)


def selu(
    x: Tensor, scale: float = SELU_SCALE, alpha: float = SELU_ALPHA, name: str | None = None
) -> Tensor:
    """scale * elu(x, alpha)."""
    _require(scale > 1, "selu", f"scale must be above 1, not {scale}")
    _require(alpha >= 0, "selu", f"alpha cannot be negative, but is {alpha}")
    return deliver(ops.selu(x, scale, alpha), name)


def softplus(x: Tensor, beta: float = 1, threshold: float = 20, name: str | None = None) -> Tensor:
    """log(1 + exp(beta * x)) / beta, or x where beta * x is above the threshold."""
    return deliver(ops.softplus(x, beta, threshold), name)


def hardsigmoid(
    x: Tensor, slope: float = 0.1666667, offset: float = 0.5, name: str | None = None
) -> Tensor:
    """slope * x + offset, within [0, 1]."""
    return deliver(ops.hardsigmoid(x, slope, offset), name)


def hardtanh(x: Tensor, min: float = -1.0, max: float = 1.0, name: str | None = None) -> Tensor:
    """x within [min, max]."""
    bounds = need_number("hardtanh", "min", min), need_number("hardtanh", "max", max)
    return deliver(ops.hardtanh(x, *bounds), name)


def hardshrink(x: Tensor, threshold: float = 0.5, name: str | None = None) -> Tensor:
    """0 where |x| is below the threshold, and else x."""
    return deliver(ops.hardshrink(x, need_number("hardshrink", "threshold", threshold)), name)


def softshrink(x: Tensor, threshold: float = 0.5, name: str | None = None) -> Tensor:
    """x moved towards 0 by the threshold, but not past it."""
    _require(threshold >= 0, "softshrink", f"the threshold cannot be negative, but is {threshold}")
    return deliver(ops.softshrink(x, threshold), name)


def thresholded_relu(
    x: Tensor, threshold: float = 1.0, value: float = 0.0, name: str | None = None
) -> Tensor:
    """x where it is above the threshold, and else `value`."""
    if isinstance(value, str):  # Paddle 2 has the name in this place
        value, name = 0.0, value
    return deliver(ops.thresholded_relu(x, threshold, value), name)


def maxout(x: Tensor, groups: int, axis: int = 1, name: str | None = None) -> Tensor:
    """The largest of each run of `groups` channels, of images in NCHW or NHWC."""
    _require(x.ndim == 4, "maxout", f"x must have 4 dims, but its shape is {x.shape}")
    _require(axis in (1, -1, 3), "maxout", f"the channels are axis 1, -1 or 3, not {axis}")
    _require(groups > 1, "maxout", f"groups must be above 1, not {groups}")
    return deliver(ops.maxout(x, groups, axis), name)


def glu(x: Tensor, axis: int = -1, name: str | None = None) -> Tensor:
    """The first half of an axis, times the sigmoid of the second."""
    _require(-x.ndim <= axis < x.ndim, "glu", f"the shape {x.shape} has no axis {axis}")
    value, gate = ops.split(x, [-1, -1], axis)
    return deliver(value * ops.sigmoid(gate), name)


def swiglu(x: Tensor, y: Tensor | None = None, name: str | None = None) -> Tensor:
    """silu(x) * y. Without y, the two are the halves of x's last axis."""
    return deliver(ops.swiglu(*(ops.split(x, [-1, -1], -1) if y is None else (x, y))), name)


def softmax(
    x: Tensor,
    axis: int = -1,
    dtype: DTypeLike = None,
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """exp(x) over its sum along an axis, in `dtype` if that is given."""
    return deliver(ops.softmax(x if dtype is None else cast(x, dtype), axis), name, out)


def log_softmax(
    x: Tensor, axis: int = -1, dtype: DTypeLike = None, name: str | None = None
) -> Tensor:
    """The logarithm of `softmax`, without underflow."""
    return deliver(ops.log_softmax(x if dtype is None else cast(x, dtype), axis), name)


def gumbel_softmax(
    x: Tensor,
    temperature: float = 1.0,
    hard: bool = False,
    axis: int = -1,
    name: str | None = None,
) -> Tensor:
    """A relaxed sample from the logits x. If `hard` it is one-hot, with the relaxed gradient."""
    _require(temperature > 0, "gumbel_softmax", f"the temperature cannot be {temperature}")
    unit = ops.uniform(dims_of(x), dtypes.float64, 1e-300, 1, 0)
    noisy = x - ops.cast(ops.log(-ops.log(unit)), x.dtype)
    soft = ops.softmax(noisy / temperature, axis)
    if not hard:
        return deliver(soft, name)
    places = counting(dims_of(x)[axis]) if x.ndim else 0
    if x.ndim > 1:
        places = ops.reshape(places, [-1] + [1] * (x.ndim - 1 - axis % x.ndim))
    return deliver((soft - soft.detach()) + ops.equal(places, ops.argmax(noisy, axis, True)), name)


relu_ = in_place_form(relu)
elu_ = in_place_form(elu)
hardtanh_ = in_place_form(hardtanh)
leaky_relu_ = in_place_form(leaky_relu)
softmax_ = in_place_form(softmax)
tanh_ = in_place_form(tanh)
thresholded_relu_ = in_place_form(thresholded_relu)
