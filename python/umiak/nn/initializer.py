"""Initializers. Calling one fills a parameter: at once, or in the startup program."""

from __future__ import annotations

import math
from typing import Any

from .._C import Tensor, ops
from ..autograd import no_grad
from ..framework.program import Block, building, default_startup_program
from ..tensor.interop import real_tensor


class Initializer:
    """The base class. A subclass gives `values`."""

    def values(self, like: Tensor) -> Tensor:
        """A tensor of the same shape and dtype."""
        raise NotImplementedError

    def __call__(self, param: Tensor, block: Block | None = None) -> None:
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


class Assign(Initializer):
    """The given values."""

    def __init__(self, value: Any, name: str | None = None) -> None:
        self._value = value.numpy() if isinstance(value, Tensor) else value

    def values(self, like: Tensor) -> Tensor:
        return ops.reshape(real_tensor(self._value, like.dtype), like.shape)


class _Xavier(Initializer):
    def __init__(
        self,
        fan_in: float | None = None,
        fan_out: float | None = None,
        gain: float = 1.0,
        name: str | None = None,
    ) -> None:
        self._fan_in, self._fan_out, self._gain = fan_in, fan_out, gain

    def _deviation(self, shape: list[int]) -> float:
        # A matrix is [in, out], but a convolution's kernel is [out, in, ...].
        field = math.prod(shape[2:])
        fans = (shape[1] * field, shape[0] * field) if shape[2:] else ((shape or [1]) * 2)[:2]
        total = (self._fan_in or fans[0]) + (self._fan_out or fans[1])
        return self._gain * math.sqrt(2 / max(total, 1))


class XavierUniform(_Xavier):
    """Uniform, with a variance of 2 / (fan_in + fan_out). It is the default for weights."""

    def values(self, like: Tensor) -> Tensor:
        limit = math.sqrt(3) * self._deviation(like.shape)
        return Uniform(-limit, limit).values(like)


class XavierNormal(_Xavier):
    """Normal, with a variance of 2 / (fan_in + fan_out)."""

    def values(self, like: Tensor) -> Tensor:
        return Normal(0, self._deviation(like.shape)).values(like)
