"""Batch norm by the statistics of all the ranks' batches."""

from __future__ import annotations

from typing import Any

from .._C import Tensor, ops
from ..autograd.py_layer import PyLayer
from ._transfers import ReduceOp, reduced
from .groups import get_group


def _total(x: Tensor) -> Tensor:
    totals: list[Tensor] = []
    reduced(get_group(), "SyncBatchNorm", True, x, ReduceOp.SUM, totals.append)
    return totals[0]


class _Total(PyLayer):
    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        return _total(x)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Tensor:
        return _total(grad)


def joint_moments(x: Tensor) -> tuple[Tensor, Tensor]:
    """The mean and the biased variance along all axes but the second. They are on the tape.

    Each rank centres its own batch, and those sums join in float64, so nothing cancels.
    """
    axes, count = [0, *range(2, x.ndim)], x._size // x.shape[1]
    mean = ops.sum(x, axes, True) / max(count, 1)
    squares = ops.sum(ops.square(x - mean), axes, True).astype("float64")
    mean = mean.astype("float64")
    own = ops.stack(mean * 0 + count, mean * count, squares + mean * mean * count, 0)
    counts, sums, squares = _Total.apply(own).unbind()
    mean = sums / counts
    return mean.astype(x.dtype), (squares / counts - mean * mean).astype(x.dtype)
