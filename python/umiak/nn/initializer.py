"""Initializers. Calling one fills a parameter: at once, or in the startup program."""

from __future__ import annotations

import math
from typing import Any, Callable

import numpy as np

from .._C import Tensor, ops
from ..autograd import no_grad
from ..framework import dtypes
from ..framework.parameter import Initialise
from ..framework.program import Block, building, default_startup_program
from ..tensor.interop import real_tensor


class Initializer:
    """The base class. A subclass gives `values`, or a `forward` that writes to the parameter."""

    def values(self, like: Tensor) -> Tensor:
        """A tensor of the same shape and dtype."""
        raise NotImplementedError

    def __call__(self, param: Tensor, block: Block | None = None) -> None:
        self.forward(param, block)

    def forward(self, param: Tensor, block: Block | None = None) -> None:
        """Fills the parameter."""
        startup = default_startup_program() if block is None else block.program
        with no_grad(), building(None if param._value_index is None else startup):
            param._write(self.values(param))


class Constant(Initializer):
    """One value everywhere."""

    def __init__(self, value: float = 0.0) -> None:
        self._value = value

    def values(self, like: Tensor) -> Tensor:
        return ops.full(self._value, like.shape, like.dtype)


class Uniform(Initializer):
    """Uniform in [low, high)."""

    def __init__(self, low: float = -1.0, high: float = 1.0, name: str | None = None) -> None:
        self._low, self._high = low, high

    def values(self, like: Tensor) -> Tensor:
        return ops.uniform(like.shape, like.dtype, self._low, self._high, 0)


class Normal(Initializer):
    """Normal."""

    def __init__(self, mean: float = 0.0, std: float = 1.0, name: str | None = None) -> None:
        self._mean, self._std = mean, std

    def values(self, like: Tensor) -> Tensor:
        return ops.normal(like.shape, like.dtype, self._mean, self._std, 0)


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
        draws = ops.erfinv(ops.uniform(like.shape, dtypes.float64, low, high, 0))
        return ops.cast(ops.clip(draws * scale + self._mean, *self._bounds), like.dtype)


class Assign(Initializer):
    """The given values. If their number does not fit, a new parameter takes their shape."""

    def __init__(self, value: Any, name: str | None = None) -> None:
        self._value = value.numpy() if isinstance(value, Tensor) else value

    def shape_for(self, asked: list[int]) -> list[int]:
        """The shape that a new parameter gets."""
        own = list(np.shape(self._value))
        return asked if math.prod(own) == math.prod(asked) else own

    def values(self, like: Tensor) -> Tensor:
        return ops.reshape(real_tensor(self._value, like.dtype), like.shape)


def _fans(shape: list[int]) -> tuple[int, int]:
    """A matrix is [in, out], but a convolution's kernel is [out, in, ...]."""
    if len(shape) > 2:
        return math.prod(shape[1:]), shape[0] * math.prod(shape[2:])
    return (shape[0], shape[-1]) if shape else (1, 1)


class _ScaledUniform(Initializer):
    _deviation: Callable[[list[int]], float]

    def values(self, like: Tensor) -> Tensor:
        limit = math.sqrt(3) * self._deviation(like.shape)
        return Uniform(-limit, limit).values(like)


class _ScaledNormal(Initializer):
    _deviation: Callable[[list[int]], float]

    def values(self, like: Tensor) -> Tensor:
        return Normal(0, self._deviation(like.shape)).values(like)


class _Xavier:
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


class XavierUniform(_Xavier, _ScaledUniform):
    """Uniform, with a variance of 2 / (fan_in + fan_out). It is the default for weights."""


class XavierNormal(_Xavier, _ScaledNormal):
    """Normal, with a variance of 2 / (fan_in + fan_out)."""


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


class _Kaiming:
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


class KaimingUniform(_Kaiming, _ScaledUniform):
    """Uniform, with a variance of gain² / fan (He and others, 2015)."""


class KaimingNormal(_Kaiming, _ScaledNormal):
    """Normal, with a variance of gain² / fan (He and others, 2015)."""


class Orthogonal(Initializer):
    """Orthonormal rows or columns, whichever are fewer, times `gain`. Later axes are merged."""

    def __init__(self, gain: float = 1.0, name: str | None = None) -> None:
        if gain is None:
            raise AssertionError("Orthogonal: the gain cannot be None")
        self._gain = gain

    def values(self, like: Tensor) -> Tensor:
        from .. import linalg

        if like.ndim < 2:
            raise AssertionError(f"Orthogonal needs two dims or more, not the shape {like.shape}")
        rows, columns = like.shape[0], math.prod(like.shape[1:])
        dtype = like.dtype if like.dtype is dtypes.float64 else dtypes.float32
        q, r = linalg.qr(ops.normal([max(rows, columns), min(rows, columns)], dtype, 0, 1, 0))
        q = q * ops.sign(r.diagonal()) * self._gain  # the signs make the draw uniform
        return ops.reshape(q.T if rows < columns else q, like.shape)


class Dirac(Initializer):
    """A kernel with which a convolution passes its input's channels on unchanged."""

    def __init__(self, groups: int = 1, name: str | None = None) -> None:
        if not isinstance(groups, int) or groups <= 0:
            raise AssertionError(f"Dirac: groups is a positive integer, not {groups!r}")
        self._groups = groups

    def values(self, like: Tensor) -> Tensor:
        if like.ndim not in (3, 4, 5) or like.shape[0] % self._groups:
            raise AssertionError(f"Dirac: {like.shape} is no kernel of {self._groups} groups")
        outputs, inputs, *window = like.shape
        within_group = ops.remainder(_count(outputs), outputs // self._groups)
        hits = ops.equal(within_group[:, None], _count(inputs))
        for size in window:
            hits = hits[..., None] & ops.equal(_count(size), size // 2)
        return ops.cast(hits, like.dtype)


class Bilinear(Initializer):
    """A square kernel with which a transposed convolution interpolates."""

    def values(self, like: Tensor) -> Tensor:
        if like.ndim != 4 or like.shape[2] != like.shape[3]:
            raise ValueError(f"Bilinear needs a square kernel of four dims, not {like.shape}")
        size = like.shape[3]
        factor = (size + 1) // 2
        centre = (2 * factor - 1 - factor % 2) / (2 * factor)
        x = ops.cast(_count(size), dtypes.float64)
        y = x[:, None] + x / size  # Paddle's row number keeps its fraction
        tent = (1 - ops.abs(x / factor - centre)) * (1 - ops.abs(y / factor - centre))
        return ops.full(0, like.shape, like.dtype) + ops.cast(tent, like.dtype)


def _count(stop: int) -> Tensor:
    return ops.arange(0, stop, 1, dtypes.int64)


_global: dict[bool, Initialise | None] = {}  # by whether it is for biases


def set_global_initializer(
    weight_init: Initializer | None, bias_init: Initializer | None = None
) -> None:
    """Sets what fills new parameters whose ParamAttr names no initializer. None undoes it."""
    for given in (weight_init, bias_init):
        if given is not None and not isinstance(given, Initializer):
            raise TypeError(f"set_global_initializer takes Initializers or None, not {given!r}")
    _global.update({False: weight_init, True: bias_init})


def choose(default: Initialise | None, is_bias: bool, dtype: dtypes.DTypeLike) -> Initialise:
    """The initializer of a parameter whose ParamAttr names none."""
    is_zero = is_bias or dtypes.as_dtype(dtype) in dtypes.INTEGRAL
    return _global.get(bool(is_bias)) or default or (Constant() if is_zero else XavierUniform())
