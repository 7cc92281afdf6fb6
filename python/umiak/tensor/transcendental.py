"""Powers, logarithms, trigonometry and the special functions. Integers become float32."""

from __future__ import annotations

import math

from .._C import Tensor, ops
from ..framework import dtypes
from ._arguments import (
    binary,
    deliver,
    floating,
    need_integer,
    need_number,
    need_tensor,
    unary,
)

__all__ = [
    "acos",
    "acosh",
    "asin",
    "asinh",
    "atan",
    "atan2",
    "atanh",
    "cosh",
    "digamma",
    "erfinv",
    "expm1",
    "frexp",
    "gammainc",
    "gammaincc",
    "gammaln",
    "hypot",
    "i0",
    "i0e",
    "i1",
    "i1e",
    "ldexp",
    "lgamma",
    "log1p",
    "log2",
    "log10",
    "logaddexp",
    "logit",
    "multigammaln",
    "polygamma",
    "sinc",
    "sinh",
    "softmax",
    "stanh",
    "tan",
]

expm1 = unary("expm1", "exp(x) - 1, exact for a small x.")
log1p = unary("log1p", "log(1 + x), exact for a small x.")
log2 = unary("log2", "The logarithm to base 2.")
log10 = unary("log10", "The logarithm to base 10.")
tan = unary("tan", "The tangent.")
asin = unary("asin", "The inverse of `sin`.")
acos = unary("acos", "The inverse of `cos`.")
atan = unary("atan", "The inverse of `tan`.")
sinh = unary("sinh", "The hyperbolic sine.")
cosh = unary("cosh", "The hyperbolic cosine.")
asinh = unary("asinh", "The inverse of `sinh`.")
acosh = unary("acosh", "The inverse of `cosh`.")
atanh = unary("atanh", "The inverse of `tanh`.")
erfinv = unary("erfinv", "The inverse of `erf`.")
lgamma = gammaln = unary("lgamma", "log |gamma(x)|.")
i0 = unary("i0", "The modified Bessel function of order 0.")
i1 = unary("i1", "The modified Bessel function of order 1.")
i0e = unary("i0e", "i0(x) exp(-|x|), without overflow.")
i1e = unary("i1e", "i1(x) exp(-|x|), without overflow.")

hypot = binary("hypot", "sqrt(x * x + y * y), without overflow.")
gammainc = binary("gammainc", "The regularized lower incomplete gamma function of shape x at y.")
gammaincc = binary("gammaincc", "1 - gammainc(x, y), exact where that is small.")


def atan2(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    """The angle of the point (y, x), in [-pi, pi]. Two integer tensors give float64."""
    if all(isinstance(t, Tensor) and t.dtype in dtypes.INTEGRAL for t in (x, y)):
        x = ops.cast(x, dtypes.float64)
    return deliver(ops.atan2(x, y), name)


def sinc(x: Tensor, name: str | None = None) -> Tensor:
    """sin(pi x) / (pi x), which is 1 at 0."""
    need_tensor("sinc", x)
    angle = floating(x) * math.pi
    divisor = ops.where(angle, angle, 1)
    parabola = 1 - ops.square(angle) / 6  # which has its first two derivatives at 0
    return deliver(ops.where(angle, ops.sin(angle) / divisor, parabola), name)


def logaddexp(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    """log(exp(x) + exp(y)), without overflow."""
    leads = ops.greater_equal(x, y)
    high, low = floating(ops.where(leads, x, y)), floating(ops.where(leads, y, x))
    gap = ops.where(ops.isinf(high) & ops.equal(high, low), 0, low - high)
    return deliver(high + ops.log1p(ops.exp(gap)), name)


def _times_power_of_two(x: Tensor, exponent: Tensor) -> Tensor:
    """In two steps, since the power can overflow where the product does not."""
    half = ops.trunc(ops.clip(exponent.detach(), -2000, 2000) / 2)
    return x * ops.pow(2, half) * ops.pow(2, exponent - half)


def ldexp(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    """x * 2 ** y, in the default dtype unless either is float64."""
    kinds = need_tensor("ldexp", x).dtype, need_tensor("ldexp", y).dtype
    kind = dtypes.float64 if dtypes.float64 in kinds else dtypes.as_dtype(None)
    return deliver(_times_power_of_two(x.astype(kind), y.astype(kind)), name)


def frexp(x: Tensor, name: str | None = None) -> tuple[Tensor, Tensor]:
    """A mantissa with a size in [0.5, 1) and an exponent, of which x is the `ldexp`."""
    need_tensor("frexp", x)
    if x.dtype not in dtypes.FLOATS:
        raise TypeError(f"frexp: it is not defined for {x.dtype}")
    exponent = ops.logb(x) + 1
    exponent = ops.where(ops.isfinite(exponent), exponent, 0)
    return deliver(_times_power_of_two(x, -exponent), name), exponent


def logit(x: Tensor, eps: float | None = None, name: str | None = None) -> Tensor:
    """log(x / (1 - x)). With `eps`, x is first clipped to [eps, 1 - eps]."""
    return deliver(ops.logit(x, 0 if eps is None else need_number("logit", "eps", eps)), name)


def stanh(
    x: Tensor, scale_a: float = 0.67, scale_b: float = 1.7159, name: str | None = None
) -> Tensor:
    """scale_b * tanh(scale_a * x)."""
    return deliver(ops.stanh(x, scale_a, scale_b), name)


def softmax(
    input: Tensor,
    dim: int | None = None,
    dtype: dtypes.DTypeLike = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """`nn.functional.softmax`, but by default along axis 0 for 0, 1 or 3 dims, and else axis 1."""
    need_tensor("softmax", input)
    axis = int(input.ndim not in (0, 1, 3)) if dim is None else dim
    return deliver(ops.softmax(input if dtype is None else input.astype(dtype), axis), None, out)


def digamma(x: Tensor, name: str | None = None) -> Tensor:
    """The derivative of `lgamma`."""
    return polygamma(x, 0, name)


def polygamma(x: Tensor, n: int, name: str | None = None) -> Tensor:
    """The n-th derivative of `digamma`."""
    if need_integer("polygamma", "n", n) < 0:
        raise ValueError(f"(InvalidArgument) polygamma: the order cannot be {n}")
    return deliver(ops.polygamma(n, x), name)


def multigammaln(x: Tensor, p: int, name: str | None = None) -> Tensor:
    """The logarithm of the gamma function in p dimensions."""
    x = floating(need_tensor("multigammaln", x))
    if need_integer("multigammaln", "p", p) < 1:
        raise ValueError(f"(InvalidArgument) multigammaln: there cannot be {p} dimensions")
    total = ops.sum(ops.lgamma(x[..., None] - ops.arange(0, p / 2, 0.5, x.dtype)), -1, False)
    return deliver(total + p * (p - 1) / 4 * math.log(math.pi), name)
