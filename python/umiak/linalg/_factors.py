"""LU and QR, what unpacks them, and determinants."""

from __future__ import annotations

from typing import Any

from .._C import Tensor, ops
from ..tensor._arguments import deliver, dims_of, need_tensor
from ..tensor._shapes import shapes_agree
from ..tensor.linalg import matmul, misfit
from ._matrices import adjoint, identity, least, sides, unit_lower


def det(x: Tensor, name: str | None = None) -> Tensor:
    """The determinant of each square matrix."""
    return deliver(ops.det(x), name)


def slogdet(x: Tensor, name: str | None = None) -> Tensor:
    """The determinant's sign and the log of its size, stacked along a new first axis."""
    return deliver(ops.slogdet(x), name)


def lu(
    x: Tensor, pivot: bool = True, get_infos: bool = False, name: str | None = None
) -> tuple[Tensor, ...]:
    """x = P @ L @ U, packed: U with L below its diagonal, and the row swaps, counted from 1.

    `get_infos` adds the place of the first zero on each U's diagonal, or 0 if there is none.
    """
    if not pivot:
        raise ValueError("(InvalidArgument) lu: on the CPU there is no LU without pivoting")
    packed, pivots, infos = ops.lu(x, False)
    return (deliver(packed, name), pivots.detach(), infos.detach())[: 3 if get_infos else 2]


def lu_unpack(
    x: Tensor,
    y: Tensor,
    unpack_ludata: bool = True,
    unpack_pivots: bool = True,
    name: str | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """P, L and U from the matrices x and the pivots y that `lu` gave. One left out is empty."""
    rows, columns = sides("lu_unpack", x)
    permutation = lower = upper = ops.empty((0,), x.dtype)
    if unpack_pivots:
        permutation = ops.swap_rows(identity(rows, rows, x), y, True)
    if unpack_ludata:
        k = least(rows, columns)
        lower = unit_lower(x[..., :k])
        upper = ops.triu(x[..., :k, :], 0)
    return deliver(permutation, name), lower, upper


def qr(x: Tensor, mode: str = "reduced", name: str | None = None) -> Any:
    """Q with orthonormal columns and an upper triangular R, whose product is x.

    "reduced" gives Q at most x's columns, "complete" makes Q square, and "r" gives R alone.
    """
    if mode not in ("reduced", "complete", "r"):
        raise ValueError(
            f"(InvalidArgument) qr: mode is 'reduced', 'complete' or 'r', not {mode!r}"
        )
    q, r = ops.qr(x, mode == "complete")
    return deliver(r, name) if mode == "r" else (deliver(q, name), r)


def _reflections(function: str, x: Tensor, tau: Tensor) -> tuple[Tensor, Tensor]:
    """V and W, where the product of all the reflections is I - V @ W."""
    sides(function, x)
    if not shapes_agree(x.shape[:-2], need_tensor(function, tau).shape[:-1]) or tau.ndim == 0:
        raise misfit(function, "a vector of factors for each matrix", x, tau)
    if 0 <= min(x.shape[-2:]) < tau.shape[-1]:
        raise misfit(function, "at most as many factors as a matrix has rows or columns", x, tau)
    vectors = unit_lower(x[..., : dims_of(tau)[-1]])
    scaled = tau[..., None] * adjoint(vectors)
    return vectors, ops.triangular_solve(matmul(scaled, vectors), scaled, True, True)


def householder_product(x: Tensor, tau: Tensor, name: str | None = None) -> Tensor:
    """As many columns as x has of the product of the reflections I - tau[i] * v[i] @ v[i]^H.

    v[i] is column i of x below the diagonal, with a 1 on it and zeros above.
    """
    rows, columns = sides("householder_product", x)
    if 0 <= x.shape[-2] < x.shape[-1]:
        raise misfit("householder_product", "at least as many rows as columns", x)
    vectors, weights = _reflections("householder_product", x, tau)
    return deliver(identity(rows, columns, x) - matmul(vectors, weights[..., :columns]), name)


def ormqr(
    x: Tensor,
    tau: Tensor,
    y: Tensor,
    left: bool = True,
    transpose: bool = False,
    name: str | None = None,
) -> Tensor:
    """Q @ y, or without `left` y @ Q, for the Q of `householder_product` or its adjoint.

    On the left, Q has only as many columns as x wherever the shapes allow; otherwise it is square.
    """
    sides("ormqr", y)
    first, second = _reflections("ormqr", x, tau)
    if left and x.shape[-1] < x.shape[-2] and (transpose or y.shape[-2] == x.shape[-1]):
        q = householder_product(x, tau)
        return matmul(adjoint(q) if transpose else q, y, name=name)
    if transpose:
        first, second = adjoint(second), adjoint(first)
    change = matmul(first, matmul(second, y)) if left else matmul(matmul(y, first), second)
    return deliver(y - change, name)
