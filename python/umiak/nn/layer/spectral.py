"""Spectral normalization (Miyato and others, 2018)."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ..._C import Tensor, ops
from ...autograd import no_grad
from ...framework.dtypes import DTypeLike
from ...framework.parameter import ParamAttr
from ..initializer import Normal
from .layers import Layer

__all__ = ["SpectralNorm"]


def matrix_shape(shape: Sequence[int], dim: int) -> tuple[int, int]:
    """The rows and columns of a weight whose axes but `dim` are merged."""
    if not -len(shape) <= dim < len(shape) or min(shape) <= 0:
        raise AssertionError(f"spectral norm: the shape {shape} is empty, or has no axis {dim}")
    return shape[dim], math.prod(shape) // shape[dim]


def unit(vector: Tensor, eps: float) -> Tensor:
    """The vector at length 1."""
    return vector / (ops.sqrt(ops.sum(ops.square(vector), None, False)) + eps)


def divide_by_spectral_norm(
    weight: Tensor, u: Tensor, v: Tensor, dim: int, rounds: int, eps: float
) -> tuple[Tensor, Tensor, Tensor]:
    """The weight over its largest singular value, and u and v after more power iteration."""
    others = [axis for axis in range(weight.ndim) if axis != dim % weight.ndim]
    matrix = ops.reshape(ops.transpose(weight, [dim, *others]), [u.size, v.size])
    with no_grad():
        u, v = ops.clone(u), ops.clone(v)  # the next call may write to them before a backward pass
        for _ in range(rounds):
            v = unit(ops.matmul(u, matrix, False, False), eps)
            u = unit(ops.matmul(matrix, v, False, False), eps)
    value = ops.matmul(u.detach(), ops.matmul(matrix, v.detach(), False, False), False, False)
    return weight / value, u, v


class SpectralNorm(Layer):
    """Divides a weight by its largest singular value, as a matrix whose rows are the axis `dim`.

    Each call estimates that by `power_iters` rounds from the same `weight_u` and `weight_v`.
    """

    def __init__(
        self,
        weight_shape: Sequence[int],
        dim: int = 0,
        power_iters: int = 1,
        eps: float = 1e-12,
        dtype: DTypeLike = "float32",
    ) -> None:
        super().__init__(dtype=dtype)
        if power_iters < 0:
            raise ValueError(f"(InvalidArgument) SpectralNorm: {power_iters} rounds are too few")
        self._dim, self._power_iters, self._eps = dim, power_iters, eps
        fixed = ParamAttr(initializer=Normal(), trainable=False)
        self.weight_u, self.weight_v = (
            self.create_parameter([size], fixed, dtype) for size in matrix_shape(weight_shape, dim)
        )

    def forward(self, x: Tensor) -> Tensor:
        u, v = self.weight_u, self.weight_v
        if x.size >= 0 and matrix_shape(x.shape, self._dim) != (u.size, v.size):
            raise ValueError(
                f"(InvalidArgument) SpectralNorm: a weight of shape {x.shape} is not "
                f"{u.size} by {v.size} along axis {self._dim}"
            )
        return divide_by_spectral_norm(x, u, v, self._dim, self._power_iters, self._eps)[0]
