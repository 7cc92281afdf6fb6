"""Filling a tensor with random numbers, in place."""

from __future__ import annotations

import math

from .._C import Tensor, ops
from ..framework import dtypes
from ..framework.random import Generator
from ._arguments import dims_of, need_tensor
from .random import draw_normal, draw_uniform, randint_like

__all__ = [
    "bernoulli_",
    "cauchy_",
    "exponential_",
    "geometric_",
    "log_normal_",
    "normal_",
    "random_",
    "uniform_",
]


def _fill(x: Tensor, values: Tensor) -> Tensor:
    """As Paddle does, this also fills a parameter while gradients are on."""
    (x.detach() if x.is_leaf and x._value_index is None else x)._write(values)
    return x


def _unit(function: str, x: Tensor) -> Tensor:
    """Uniform in [0, 1), in float64 so that the tails of what is made from it are smooth."""
    if need_tensor(function, x).dtype not in dtypes.FLOATS:
        raise TypeError(f"(NotFound) {function}: it fills a real float tensor, not {x.dtype}")
    return draw_uniform(dims_of(x), dtypes.float64, 0, 1)


def uniform_(
    x: Tensor, min: float = 0, max: float = 1.0, seed: int = 0, name: str | None = None
) -> Tensor:
    """Fills x uniformly from [min, max)."""
    need_tensor("uniform_", x)
    return _fill(x, draw_uniform(dims_of(x), x.dtype, min, max, seed))


def normal_(x: Tensor, mean: complex = 0.0, std: float = 1.0, name: str | None = None) -> Tensor:
    """Fills x from a normal distribution."""
    need_tensor("normal_", x)
    return _fill(x, draw_normal(dims_of(x), x.dtype, mean, std))


def log_normal_(x: Tensor, mean: float = 1.0, std: float = 2.0, name: str | None = None) -> Tensor:
    """Fills x with exp of normal draws."""
    need_tensor("log_normal_", x)
    return _fill(x, ops.exp(draw_normal(dims_of(x), x.dtype, mean, std)))


def bernoulli_(x: Tensor, p: float | Tensor = 0.5, name: str | None = None) -> Tensor:
    """Fills x with 1 with probability p, and else with 0."""
    need_tensor("bernoulli_", x)
    return _fill(x, ops.bernoulli(ops.expand(ops.cast(p, dtypes.float64), dims_of(x))))


def exponential_(x: Tensor, lam: float = 1.0, name: str | None = None) -> Tensor:
    """Fills x with waiting times at the rate `lam`."""
    if not lam > 0:
        raise ValueError(f"(InvalidArgument) exponential_: the rate must be above 0, not {lam}")
    return _fill(x, ops.log1p(-_unit("exponential_", x)) / -lam)


def cauchy_(
    x: Tensor, loc: float | Tensor = 0, scale: float | Tensor = 1, name: str | None = None
) -> Tensor:
    """Fills x from a Cauchy distribution."""
    return _fill(x, ops.tan((_unit("cauchy_", x) - 0.5) * math.pi) * scale + loc)


def geometric_(x: Tensor, probs: float | Tensor, name: str | None = None) -> Tensor:
    """Fills x with waits for a success. As in Paddle they are not rounded: `ceil` counts trials."""
    if not isinstance(probs, Tensor) and not 0 < probs <= 1:
        raise ValueError(f"(InvalidArgument) geometric_: probs must be in (0, 1], not {probs}")
    return _fill(x, ops.log1p(-_unit("geometric_", x)) / ops.log1p(-probs))


def random_(
    x: Tensor, from_: int = 0, to: int | None = None, *, generator: Generator | None = None
) -> Tensor:
    """Fills x with integers in [from_, to), or [0, from_); by default with any that it holds."""
    need_tensor("random_", x)
    if to is None and from_ == 0:
        is_float = x.dtype not in dtypes.INTEGRAL
        to = int(2 / dtypes.finfo(x.dtype).eps) if is_float else dtypes.iinfo(x.dtype).max
    return _fill(x, randint_like(x, from_, to))
