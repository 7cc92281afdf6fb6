"""Functions of each element, with the defaults of 1.x."""

from __future__ import annotations

from typing import Any

from ... import tensor
from ..._C import Tensor, ops
from ...framework.dtypes import DTypeLike
from ...nn.functional import activation
from ...static._logits import softmax_of
from ...tensor._arguments import unary
from ...tensor._shapes import converted, invalid
from .._results import put
from .tensor import from_array

__all__ = [
    "abs",
    "acos",
    "asin",
    "atan",
    "brelu",
    "ceil",
    "cos",
    "elu",
    "erf",
    "exp",
    "floor",
    "gelu",
    "hard_shrink",
    "hard_sigmoid",
    "hard_swish",
    "leaky_relu",
    "log",
    "log1p",
    "log_softmax",
    "logsigmoid",
    "maxout",
    "mish",
    "pow",
    "reciprocal",
    "relu",
    "relu6",
    "round",
    "rsqrt",
    "selu",
    "sigmoid",
    "sign",
    "sin",
    "soft_relu",
    "softmax",
    "softplus",
    "softshrink",
    "softsign",
    "sqrt",
    "square",
    "stanh",
    "swish",
    "tanh",
    "tanh_shrink",
    "thresholded_relu",
]

abs, ceil, floor, square = tensor.abs, tensor.ceil, tensor.floor, tensor.square
sin, cos, asin, acos, atan = tensor.sin, tensor.cos, tensor.asin, tensor.acos, tensor.atan
exp, log, erf, sqrt, rsqrt = tensor.exp, tensor.log, tensor.erf, tensor.sqrt, tensor.rsqrt
reciprocal, sigmoid, tanh, stanh = tensor.reciprocal, tensor.sigmoid, tensor.tanh, tensor.stanh
relu, elu, gelu, softsign = activation.relu, activation.elu, activation.gelu, activation.softsign
logsigmoid, tanh_shrink = activation.log_sigmoid, activation.tanhshrink
round = unary("round", "The nearest integer. A tie goes to the even one.")


def _given(value: float | None, default: float) -> float:
    return default if value is None else value


def log1p(x: Tensor, out: Tensor | None = None, name: str | None = None) -> Tensor:
    """log(1 + x)."""
    return put(ops.log1p(x), name, out)


def sign(x: Any) -> Tensor:
    """-1, 0 or 1, for a tensor or an array."""
    return ops.sign(from_array("sign", x))


def pow(x: Tensor, factor: float | Tensor = 1.0, name: str | None = None) -> Tensor:
    """x to the power `factor`, which gets no gradient, in x's dtype."""
    exponent = factor.detach() if isinstance(factor, Tensor) else factor
    return put(converted(ops.pow(x, exponent), x.dtype), name)


def leaky_relu(x: Tensor, alpha: float = 0.02, name: str | None = None) -> Tensor:
    """x, times alpha where it is negative."""
    return activation.leaky_relu(x, alpha, name)


def brelu(x: Tensor, t_min: float = 0.0, t_max: float = 24.0, name: str | None = None) -> Tensor:
    """x within [t_min, t_max]."""
    return activation.hardtanh(x, t_min, t_max, name)


def relu6(x: Tensor, threshold: float = 6.0, name: str | None = None) -> Tensor:
    """x within [0, threshold]."""
    return activation.relu6(x, name) if threshold == 6 else brelu(x, 0, threshold, name)


def thresholded_relu(x: Tensor, threshold: float | None = None) -> Tensor:
    """x where it is above the threshold, by default 1, and else 0."""
    return activation.thresholded_relu(x, _given(threshold, 1))


def selu(
    x: Tensor, scale: float | None = None, alpha: float | None = None, name: str | None = None
) -> Tensor:
    """scale * elu(x, alpha), by default with the constants that keep a unit variance."""
    scale, alpha = _given(scale, activation.SELU_SCALE), _given(alpha, activation.SELU_ALPHA)
    return put(ops.selu(x, scale, alpha), name)


def softplus(x: Tensor, name: str | None = None) -> Tensor:
    """log(1 + exp(x))."""
    return activation.softplus(x, name=name)


def soft_relu(x: Tensor, threshold: float = 40.0, name: str | None = None) -> Tensor:
    """`softplus` of x within [-threshold, threshold]."""
    return softplus(brelu(x, -threshold, threshold), name)


def softshrink(x: Tensor, alpha: float | None = None) -> Tensor:
    """x moved towards 0 by alpha, by default 0.5, but not past it."""
    return activation.softshrink(x, _given(alpha, 0.5))


def hard_shrink(x: Tensor, threshold: float | None = None) -> Tensor:
    """x where |x| is above the threshold, by default 0.5, and else 0."""
    return ops.where(ops.abs(x) <= _given(threshold, 0.5), 0, x)


def hard_sigmoid(
    x: Tensor, slope: float = 0.2, offset: float = 0.5, name: str | None = None
) -> Tensor:
    """slope * x + offset, within [0, 1]."""
    return activation.hardsigmoid(x, slope, offset, name)


def swish(x: Tensor, beta: float = 1.0, name: str | None = None) -> Tensor:
    """x * sigmoid(beta * x)."""
    return put(ops.silu(x) if beta == 1 else x * ops.sigmoid(x * beta), name)


def hard_swish(
    x: Tensor,
    threshold: float = 6.0,
    scale: float = 6.0,
    offset: float = 3.0,
    name: str | None = None,
) -> Tensor:
    """x * relu6(x + offset, threshold) / scale."""
    is_usual = (threshold, scale, offset) == (6, 6, 3)
    return put(ops.hardswish(x) if is_usual else x * relu6(x + offset, threshold) / scale, name)


def mish(x: Tensor, threshold: float = 20, name: str | None = None) -> Tensor:
    """x * tanh(softplus(x)), where softplus is x above the threshold and exp(x) below minus it."""
    if not threshold > 0:
        raise invalid("mish", f"the threshold must be positive, not {threshold}")
    if threshold >= 20:  # where the short cuts no longer show
        return activation.mish(x, name)
    tail = ops.exp(ops.minimum(x, 0))
    return put(x * ops.tanh(ops.where(x < -threshold, tail, ops.softplus(x, 1, threshold))), name)


def maxout(x: Tensor, groups: int, name: str | None = None, axis: int = 1) -> Tensor:
    """The largest of each run of `groups` channels, of images in NCHW or NHWC."""
    return activation.maxout(x, groups, axis, name)


def softmax(
    input: Tensor, use_cudnn: bool = False, name: str | None = None, axis: int = -1
) -> Tensor:
    """exp(input) over its sum along an axis."""
    result = activation.softmax(input, axis, name=name)
    return softmax_of(input, result) if axis in (-1, input.ndim - 1) else result


def log_softmax(
    input: Tensor, axis: int | None = None, dtype: DTypeLike = None, name: str | None = None
) -> Tensor:
    """The logarithm of `softmax`, by default along the last axis, in `dtype` if that is given."""
    return activation.log_softmax(input, -1 if axis is None else axis, dtype, name)
