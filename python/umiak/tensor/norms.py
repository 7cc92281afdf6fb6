"""Norms and distances."""

from __future__ import annotations

import math
from collections.abc import Sequence
from numbers import Real
from typing import Union

from .._C import Tensor, ops
from ..framework.dtypes import DTypeLike
from ._arguments import axis_index, deliver, dims_of, need_number, need_tensor, need_tensors
from ._constants import arange
from ._shapes import converted

__all__ = ["cdist", "dist", "norm", "pdist", "renorm"]

Order = Union[float, str]

_MATRIX_ORDERS = ("fro", "nuc", 1, -1, 2, -2, math.inf, -math.inf)

# For each of cdist's modes, the most rows for which it still subtracts every pair.
_MOST_ROWS_SUBTRACTED = {
    "use_mm_for_euclid_dist_if_necessary": 25,
    "use_mm_for_euclid_dist": -math.inf,
    "donot_use_mm_for_euclid_dist": math.inf,
}


def vector_norm(
    x: Tensor,
    p: float = 2.0,
    axis: int | Sequence[int] | None = None,
    keepdim: bool = False,
    name: str | None = None,
    *,
    dtype: DTypeLike = None,
    out: Tensor | None = None,
) -> Tensor:
    """The p-th root of the sum of |x|^p over the axes, or over all of them.

    p = 0 counts the elements that are not zero; inf and -inf give the largest and smallest |x|.
    """
    if not isinstance(p, Real):
        raise ValueError(f"(InvalidArgument) vector_norm: p is a number, not {p!r}")
    x = converted(need_tensor("vector_norm", x), dtype)
    return deliver(ops.p_norm(x, p, axis, keepdim), name, out)


def matrix_norm(
    x: Tensor,
    p: Order = "fro",
    axis: Sequence[int] = (-2, -1),
    keepdim: bool = False,
    name: str | None = None,
) -> Tensor:
    """A norm of the matrices along two axes.

    "fro" is the root of the sum of squares, and "nuc" the sum of the singular values. 1, 2 and inf
    give the largest column sum, singular value and row sum; their negatives give the smallest.
    """
    if p not in _MATRIX_ORDERS:
        raise ValueError(f"(InvalidArgument) matrix_norm: p is one of {_MATRIX_ORDERS}, not {p!r}")
    rank = need_tensor("matrix_norm", x).ndim
    axes = [axis_index("matrix_norm", a, rank) for a in axis] if isinstance(axis, Sequence) else []
    if len(axes) != 2 or axes[0] == axes[1]:
        raise ValueError(
            f"(InvalidArgument) matrix_norm: {axis} is not two different axes of {x.shape}"
        )
    if p == "fro":
        return deliver(ops.p_norm(x, 2, axes, keepdim), name)
    matrices = ops.transpose(x, [a for a in range(rank) if a not in axes] + axes)
    if p in ("nuc", 2, -2):
        sizes = ops.svdvals(matrices)
    else:
        sizes = ops.p_norm(matrices, 1, -2 if p in (1, -1) else -1, False)
    if isinstance(p, str) or sizes.shape[-1] == 0:
        result = ops.p_norm(sizes, 1 if isinstance(p, str) else p * math.inf, -1, False)
    else:  # here, unlike in a vector's norm, ties share the gradient
        result = (ops.max if p > 0 else ops.min)(sizes, -1, False)
    return deliver(ops.unsqueeze(result, sorted(axes)) if keepdim else result, name)


def norm(
    x: Tensor,
    p: Order | None = None,
    axis: int | Sequence[int] | None = None,
    keepdim: bool = False,
    out: Tensor | None = None,
    dtype: DTypeLike = None,
    name: str | None = None,
) -> Tensor:
    """`matrix_norm` if there are two axes or p is "nuc", and otherwise `vector_norm`.

    Without p, it is the root of the sum of squares. Two axes and a p that no matrix norm has give
    the vector norm, as in Paddle 2.
    """
    x = converted(need_tensor("norm", x), dtype)
    if p is None or p == "fro":
        result = vector_norm(x, 2, axis, keepdim)
    elif isinstance(p, str):
        result = matrix_norm(x, p, range(x.ndim) if axis is None else axis, keepdim)  # type: ignore[arg-type]
    elif isinstance(axis, Sequence) and len(axis) == 2 and p in _MATRIX_ORDERS:
        result = matrix_norm(x, p, axis, keepdim)
    else:
        result = vector_norm(x, p, axis, keepdim)
    return deliver(result, name, out)


def dist(x: Tensor, y: Tensor, p: float = 2, name: str | None = None) -> Tensor:
    """The p-norm of all the elements of x - y."""
    return vector_norm(ops.subtract(x, y), p, name=name)


def _check_distance(function: str, p: float) -> None:
    if not need_number(function, "p", p) >= 0:
        raise ValueError(f"(InvalidArgument) {function}: p cannot be {p}")


def _distances_by_product(x: Tensor, y: Tensor) -> Tensor:
    x_squares, y_squares = (ops.sum(ops.square(rows), -1, False) for rows in (x, y))
    squares = x_squares[..., None] + y_squares[..., None, :] - ops.matmul(x, y, False, True) * 2
    # Rounding can leave a square below zero, and the root has no derivative at zero.
    same = squares <= 0
    return ops.where(same, 0, ops.sqrt(ops.where(same, 1, squares)))


def cdist(
    x: Tensor,
    y: Tensor,
    p: float = 2.0,
    compute_mode: str = "use_mm_for_euclid_dist_if_necessary",
    name: str | None = None,
) -> Tensor:
    """The p-norm distance from each row of x [..., P, M] to each of y [..., R, M], as [..., P, R].

    For p = 2 a matrix product is faster and less exact. By default it is used above 25 rows;
    "use_mm_for_euclid_dist" and "donot_use_mm_for_euclid_dist" settle the choice.
    """
    need_tensors("cdist", x, y)
    _check_distance("cdist", p)
    if compute_mode not in _MOST_ROWS_SUBTRACTED:
        raise ValueError(
            f"(InvalidArgument) cdist: compute_mode is one of {list(_MOST_ROWS_SUBTRACTED)}, "
            f"not {compute_mode!r}"
        )
    if min(x.ndim, y.ndim) < 2 or len({x.shape[-1], y.shape[-1]} - {-1}) > 1:
        raise ValueError(
            f"(InvalidArgument) cdist: {x.shape} and {y.shape} are not matrices of one width"
        )
    if p == 2 and max(x.shape[-2], y.shape[-2]) > _MOST_ROWS_SUBTRACTED[compute_mode]:
        return deliver(_distances_by_product(x, y), name)
    return vector_norm(x[..., None, :] - y[..., None, :, :], p, -1, name=name)


def pdist(x: Tensor, p: float = 2.0, name: str | None = None) -> Tensor:
    """The p-norm distance between each two rows of a matrix: (0, 1), (0, 2), ... (1, 2), ..."""
    need_tensor("pdist", x)
    _check_distance("pdist", p)
    if x.ndim != 2:
        raise ValueError(f"(InvalidArgument) pdist: a matrix is needed, not the shape {x.shape}")
    rows = arange(dims_of(x)[0])
    pairs = ops.nonzero(rows[:, None] < rows)
    if x.shape[0] > 1:  # so that a program knows the size
        pairs = ops.reshape(pairs, (math.comb(x.shape[0], 2), 2))
    return vector_norm(x[pairs[:, 0]] - x[pairs[:, 1]], p, -1, name=name)


def renorm(x: Tensor, p: float, axis: int, max_norm: float) -> Tensor:
    """Scales down each slice along `axis` whose p-norm is above `max_norm`, to that norm."""
    kept = axis_index("renorm", axis, need_tensor("renorm", x).ndim)
    if not (need_number("renorm", "p", p) > 0 and need_number("renorm", "max_norm", max_norm) >= 0):
        raise ValueError(
            f"(InvalidArgument) renorm: p must be positive and max_norm not negative, "
            f"but they are {p} and {max_norm}"
        )
    others = [a for a in range(x.ndim) if a != kept]
    norms = ops.p_norm(x, p, others, True) if others else ops.abs(x)
    too_long = norms > max_norm
    return x * ops.where(too_long, max_norm / ops.where(too_long, norms, 1), 1)
