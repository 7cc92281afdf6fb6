"""The leading singular vectors, by Halko, Martinsson and Tropp's randomised subspace iteration."""

from __future__ import annotations

from .._C import Tensor, ops
from ..framework import dtypes
from ..tensor._arguments import deliver, need_integer
from ..tensor._constants import randn
from ..tensor.linalg import matmul
from ._matrices import adjoint, least, sides


def _orthonormal(x: Tensor) -> Tensor:
    return ops.qr(x, False)[0]


def svd_lowrank(
    x: Tensor,
    q: int | None = None,
    niter: int = 2,
    M: Tensor | None = None,
    name: str | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """U, S and V of rank q, by default up to 6, where U @ diag(S) @ V^H is close to x - M.

    It starts from random numbers, and each of the `niter` rounds makes it closer.
    """
    rows, columns = sides("svd_lowrank", x)
    niter = need_integer("svd_lowrank", "niter", niter)
    q = None if q is None else need_integer("svd_lowrank", "q", q)
    if niter < 0 or (q is not None and (q < 0 or 0 < min(x.shape[-2:]) < q)):
        raise ValueError(
            f"(InvalidArgument) svd_lowrank: the shape {x.shape} cannot be given "
            f"the rank {q} in {niter} rounds"
        )
    x = x if M is None else x - M
    x_adjoint = adjoint(x)
    start = randn([columns, least(6, rows, columns) if q is None else q], dtypes.float64)
    basis = _orthonormal(matmul(x, ops.cast(start, x.dtype)))
    for _ in range(niter):
        basis = _orthonormal(matmul(x, _orthonormal(matmul(x_adjoint, basis))))
    u, s, vh = ops.svd(matmul(adjoint(basis), x), False)
    return deliver(matmul(basis, u), name), s, adjoint(vh)


def pca_lowrank(
    x: Tensor, q: int | None = None, center: bool = True, niter: int = 2, name: str | None = None
) -> tuple[Tensor, Tensor, Tensor]:
    """`svd_lowrank` of x, less its mean row if `center`. V's columns are the principal axes."""
    sides("pca_lowrank", x)
    return svd_lowrank(x, q, niter, ops.mean(x, -2, True) if center else None, name)
