"""Initializers that draw nothing."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ..._C import Tensor, ops
from ...framework import dtypes
from ...tensor._shapes import counting
from ...tensor.interop import real_tensor
from ._base import Initializer


class Constant(Initializer):
    """One value everywhere."""

    def __init__(self, value: float = 0.0) -> None:
        self._value = value

    def values(self, like: Tensor) -> Tensor:
        return ops.full(self._value, like.shape, like.dtype)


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
        within_group = ops.remainder(counting(outputs), outputs // self._groups)
        hits = ops.equal(within_group[:, None], counting(inputs))
        for size in window:
            hits = hits[..., None] & ops.equal(counting(size), size // 2)
        return ops.cast(hits, like.dtype)


class Bilinear(Initializer):
    """A square kernel with which a transposed convolution interpolates."""

    def values(self, like: Tensor) -> Tensor:
        if like.ndim != 4 or like.shape[2] != like.shape[3]:
            raise ValueError(f"Bilinear needs a square kernel of four dims, not {like.shape}")
        size = like.shape[3]
        factor = (size + 1) // 2
        centre = (2 * factor - 1 - factor % 2) / (2 * factor)
        x = ops.cast(counting(size), dtypes.float64)
        y = x[:, None] + x / size  # Paddle's row number keeps its fraction
        tent = (1 - ops.abs(x / factor - centre)) * (1 - ops.abs(y / factor - centre))
        return ops.full(0, like.shape, like.dtype) + ops.cast(tent, like.dtype)
