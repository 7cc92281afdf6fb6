"""Distances and angles between vectors."""

from __future__ import annotations

import math

from ..._C import Tensor, ops
from ...tensor._arguments import deliver
from ...tensor.norms import pdist
from ._losses import as_dtype_of, widened

__all__ = ["cosine_similarity", "normalize", "pairwise_distance", "pdist"]


def cosine_similarity(x1: Tensor, x2: Tensor, axis: int = 1, eps: float = 1e-08) -> Tensor:
    """The cosine of the angle between vectors along `axis`, which broadcast.

    The product of their lengths counts as at least `eps`.
    """
    a, b = widened(x1), widened(x2)
    products = a * b
    if a.ndim != b.ndim or (a.ndim and a.shape[axis] != b.shape[axis]):
        zeros = ops.full_like(products, 0, products.dtype)
        a, b = a + zeros, b + zeros
    lengths = ops.p_norm(a, 2, axis, False) * ops.p_norm(b, 2, axis, False)
    cosines = ops.sum(products, axis, False) / ops.maximum(lengths, eps)
    return as_dtype_of(cosines, x1) if x1.dtype is x2.dtype else cosines


def _extreme_gap(gaps: Tensor, p: float, keepdim: bool) -> Tensor:
    """As in Paddle, each element of a tie gets the whole gradient, where a norm would share it."""
    sizes = ops.abs(gaps)
    fixed = sizes.detach()
    extreme = ops.p_norm(fixed, p, -1, True)
    wins = ops.equal(fixed, extreme) & ops.isfinite(extreme)
    distance = extreme + ops.sum(ops.where(wins, sizes - fixed, 0), -1, True)
    return distance if keepdim else ops.squeeze(distance, -1)


def pairwise_distance(
    x: Tensor,
    y: Tensor,
    p: float = 2.0,
    epsilon: float = 1e-06,
    keepdim: bool = False,
    name: str | None = None,
) -> Tensor:
    """The p-norm of x - y + epsilon along the last axis."""
    gaps = x - y + epsilon if epsilon else x - y
    if math.isinf(p):
        return deliver(_extreme_gap(gaps, p, keepdim), name)
    return deliver(ops.p_norm(gaps, p, -1, keepdim), name)


def normalize(
    x: Tensor,
    p: float = 2,
    axis: int = 1,
    epsilon: float = 1e-12,
    out: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """x over its p-norm along `axis`, which counts as at least `epsilon`."""
    if isinstance(out, str):  # Paddle 2 has the name in this place
        out, name = None, out
    wide = widened(x)
    unit = wide / ops.maximum(ops.p_norm(wide, p, axis, True), epsilon)
    return deliver(unit if wide is x else as_dtype_of(unit, x), name, out)
