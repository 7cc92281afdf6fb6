"""Initializers that draw at random."""

from __future__ import annotations

import math

from ..._C import Tensor, ops
from ...framework import dtypes
from ._base import Initializer


class Uniform(Initializer):
    """Uniform in [low, high)."""

    def __init__(self, low: float = -1.0, high: float = 1.0, name: str | None = None) -> None:
        if high < low:
            raise AssertionError(f"Uniform: low {low} is above high {high}")
        self._low, self._high = low, high

    def values(self, like: Tensor) -> Tensor:
        return ops.uniform(like.shape, like.dtype, self._low, self._high, self._seed_for(like))


class Normal(Initializer):
    """Normal."""

    def __init__(self, mean: float = 0.0, std: float = 1.0, name: str | None = None) -> None:
        self._mean, self._std = mean, std

    def values(self, like: Tensor) -> Tensor:
        return ops.normal(like.shape, like.dtype, self._mean, self._std, self._seed_for(like))


class TruncatedNormal(Initializer):
    """Normal, but only the values in [a, b]. The bounds are not in units of `std`."""

    def __init__(
        self,
        mean: float = 0.0,
        std: float = 1.0,
        a: float = -2.0,
        b: float = 2.0,
        name: str | None = None,
    ) -> None:
        if std <= 0 or a >= b:
            raise ValueError(f"TruncatedNormal needs std > 0 and a < b, not {std}, {a} and {b}")
        self._mean, self._std, self._bounds = mean, std, (a, b)

    def values(self, like: Tensor) -> Tensor:
        # Inverts the distribution function, in float64 so that the tails are not coarse.
        scale = self._std * math.sqrt(2)
        low, high = (math.erf((bound - self._mean) / scale) for bound in self._bounds)
        draws = ops.erfinv(ops.uniform(like.shape, dtypes.float64, low, high, self._seed_for(like)))
        return ops.cast(ops.clip(draws * scale + self._mean, *self._bounds), like.dtype)


def _fans(shape: list[int]) -> tuple[int, int]:
    """A matrix is [in, out], but a convolution's kernel is [out, in, ...]."""
    if len(shape) > 2:
        return math.prod(shape[1:]), shape[0] * math.prod(shape[2:])
    return (shape[0], shape[-1]) if shape else (1, 1)


class _Scaled(Initializer):
    """Draws with a deviation that depends on the shape."""

    _uniform: bool

    def _deviation(self, shape: list[int]) -> float:
        raise NotImplementedError

    def values(self, like: Tensor) -> Tensor:
        deviation, seed = self._deviation(like.shape), self._seed_for(like)
        if not self._uniform:
            return ops.normal(like.shape, like.dtype, 0, deviation, seed)
        limit = math.sqrt(3) * deviation
        return ops.uniform(like.shape, like.dtype, -limit, limit, seed)


class _Xavier(_Scaled):
    def __init__(
        self,
        fan_in: float | None = None,
        fan_out: float | None = None,
        gain: float = 1.0,
        name: str | None = None,
    ) -> None:
        self._fan_in, self._fan_out, self._gain = fan_in, fan_out, gain

    def _deviation(self, shape: list[int]) -> float:
        fans = _fans(shape)
        total = (self._fan_in or fans[0]) + (self._fan_out or fans[1])
        return self._gain * math.sqrt(2 / max(total, 1))


class XavierUniform(_Xavier):
    """Uniform, with a variance of 2 / (fan_in + fan_out). It is the default for weights."""

    _uniform = True


class XavierNormal(_Xavier):
    """Normal, with a variance of 2 / (fan_in + fan_out)."""

    _uniform = False


_CONVOLUTIONS = ("conv{}d", "conv{}d_transpose", "conv_transpose{}d")
_GAINS = {
    **{form.format(rank): 1.0 for form in _CONVOLUTIONS for rank in (1, 2, 3)},
    "linear": 1.0,
    "sigmoid": 1.0,
    "tanh": 5 / 3,
    "relu": math.sqrt(2),
    "selu": 3 / 4,
}


def calculate_gain(nonlinearity: str, param: float | None = None) -> float:
    """The factor that makes up for an activation's loss of variance. `param` is a leak's slope."""
    if not isinstance(param, (int, float, type(None))):
        raise AssertionError(f"calculate_gain: param is a number, not {param!r}")
    if nonlinearity == "leaky_relu":
        return math.sqrt(2 / (1 + (0.01 if param is None else param) ** 2))
    if nonlinearity not in _GAINS:
        raise ValueError(f"calculate_gain: no gain is known for {nonlinearity!r}")
    return _GAINS[nonlinearity]


class _Kaiming(_Scaled):
    def __init__(
        self,
        fan_in: float | None = None,
        negative_slope: float = 0.0,
        nonlinearity: str = "relu",
        mode: str = "fan_in",
    ) -> None:
        if mode not in ("fan_in", "fan_out"):
            raise ValueError(f"the mode is 'fan_in' or 'fan_out', not {mode!r}")
        if mode == "fan_out" and fan_in is not None:
            raise ValueError("fan_in cannot be given with the mode 'fan_out'")
        self._fan_in, self._mode = fan_in, mode
        self._gain = calculate_gain(nonlinearity, negative_slope)

    def _deviation(self, shape: list[int]) -> float:
        return self._gain / math.sqrt(self._fan_in or _fans(shape)[self._mode == "fan_out"] or 1)


class KaimingUniform(_Kaiming):
    """Uniform, with a variance of gain² / fan (He and others, 2015)."""

    _uniform = True


class KaimingNormal(_Kaiming):
    """Normal, with a variance of gain² / fan (He and others, 2015)."""

    _uniform = False


class Orthogonal(Initializer):
    """Orthonormal rows or columns, whichever are fewer, times `gain`. Later axes are merged."""

    def __init__(self, gain: float = 1.0, name: str | None = None) -> None:
        if gain is None:
            raise AssertionError("Orthogonal: the gain cannot be None")
        self._gain = gain

    def values(self, like: Tensor) -> Tensor:
        from ... import linalg

        if like.ndim < 2:
            raise AssertionError(f"Orthogonal needs two dims or more, not the shape {like.shape}")
        rows, columns = like.shape[0], math.prod(like.shape[1:])
        dtype = like.dtype if like.dtype is dtypes.float64 else dtypes.float32
        tall = [max(rows, columns), min(rows, columns)]
        q, r = linalg.qr(ops.normal(tall, dtype, 0, 1, self._seed_for(like)))
        q = q * ops.sign(r.diagonal()) * self._gain  # the signs make the draw uniform
        return ops.reshape(q.T if rows < columns else q, like.shape)
