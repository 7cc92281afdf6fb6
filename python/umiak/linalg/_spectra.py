"""Eigenvalues and singular values, and what they tell of a matrix."""

from __future__ import annotations

import math

from .._C import Tensor, ops
from ..autograd import no_grad
from ..tensor._arguments import deliver
from ..tensor.linalg import reads_upper
from ..tensor.norms import Order, matrix_norm
from ._matrices import default_tolerance, largest, square_side


def svd(
    x: Tensor,
    full_matrices: bool = False,
    name: str | None = None,
    *,
    out: tuple[Tensor, Tensor, Tensor] | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """U, the descending singular values S, and VH, with x = U @ diag(S) @ VH.

    `full_matrices` makes U and VH square.
    """
    if out is not None and (isinstance(out, Tensor) or len(out) != 3):
        raise ValueError("(InvalidArgument) svd: out must be three tensors")
    results = zip(ops.svd(x, full_matrices), out or (None, None, None))
    u, s, vh = (deliver(result, name, target) for result, target in results)
    return u, s, vh


def svdvals(x: Tensor, name: str | None = None) -> Tensor:
    """The singular values, in descending order."""
    return deliver(ops.svdvals(x), name)


def eig(x: Tensor, name: str | None = None) -> tuple[Tensor, Tensor]:
    """The eigenvalues of each square matrix, and its eigenvectors as columns. Both are complex."""
    values, vectors = ops.eig(x)
    return deliver(values, name), vectors


def eigvals(x: Tensor, name: str | None = None) -> Tensor:
    """The eigenvalues of each square matrix, as complex numbers."""
    return deliver(ops.eigvals(x), name)


def eigh(x: Tensor, UPLO: str = "L", name: str | None = None) -> tuple[Tensor, Tensor]:
    """The ascending eigenvalues of each Hermitian matrix, and its eigenvectors as columns.

    Only the lower or the upper triangle is read.
    """
    values, vectors = ops.eigh(x, reads_upper("eigh", UPLO))
    return deliver(values, name), vectors


def matrix_rank(
    x: Tensor,
    tol: float | Tensor | None = None,
    hermitian: bool = False,
    atol: float | Tensor | None = None,
    rtol: float | Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """How many singular values are above `tol`, or above `atol` and `rtol` times the largest.

    Unless it is given or `atol` is positive, `rtol` is the longer side times the dtype's precision.
    With `hermitian`, only the lower triangle is read.
    """
    if tol is not None and (atol is not None or rtol is not None):
        raise ValueError("(InvalidArgument) matrix_rank: tol cannot be given with atol or rtol")
    with no_grad():
        values = ops.abs(ops.eigvalsh(x, False)) if hermitian else ops.svdvals(x)
        if tol is not None:
            limit = ops.cast(tol, values.dtype)
        else:
            limit = ops.cast(0 if atol is None else atol, values.dtype)
            if rtol is None:
                rtol = ops.where(limit > 0, 0, ops.cast(default_tolerance(x), values.dtype))
            limit = ops.maximum(limit, largest(values) * rtol)
        return deliver(ops.sum(values > limit[..., None], -1, False), name)


def cond(x: Tensor, p: Order | None = None, name: str | None = None) -> Tensor:
    """The condition number: x's `matrix_norm` times that of its inverse.

    For p = 2, the default, and -2 it is a ratio of singular values, and x need not be square.
    """
    if p is None or p in (2, -2):
        values = ops.svdvals(x)
        most, least = largest(values), ops.p_norm(values, -math.inf, -1, False)
        return deliver(least / most if p == -2 else most / least, name)
    square_side("cond", x)
    return deliver(matrix_norm(x, p) * matrix_norm(ops.inverse(x), p), name)
