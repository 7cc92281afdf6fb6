"""Linear systems, exact and in the least-squares sense."""

from __future__ import annotations

from .._C import Tensor, ops
from ..framework import dtypes
from ..tensor._arguments import deliver, dims_of, need_tensor
from ..tensor._shapes import shapes_agree
from ..tensor.linalg import matmul, matrix_transpose, misfit
from ._matrices import adjoint, default_tolerance, largest, sides, square_side

_DRIVERS = ("gels", "gelsy", "gelsd", "gelss")


def solve(
    x: Tensor, y: Tensor, left: bool = True, name: str | None = None, *, out: Tensor | None = None
) -> Tensor:
    """The z with x @ z = y, or without `left` z @ x = y. A singular x is a ValueError.

    y holds vectors if it has one dim, or the shape of x without its last; otherwise matrices.
    """
    square_side("solve", x)
    vectors = need_tensor("solve", y).ndim == 1 or (left and shapes_agree(y.shape, x.shape[:-1]))
    matrices = x if left else matrix_transpose(x)
    if vectors:
        result = ops.solve(matrices, y[..., None])[..., 0]
    elif left:
        result = ops.solve(matrices, y)
    else:
        result = matrix_transpose(ops.solve(matrices, matrix_transpose(y)))
    return deliver(result, name, out)


def triangular_solve(
    x: Tensor,
    y: Tensor,
    upper: bool = True,
    transpose: bool = False,
    unitriangular: bool = False,
    name: str | None = None,
) -> Tensor:
    """The z with x @ z = y, from one triangle of x, which is then transposed if asked.

    With `unitriangular`, x's diagonal is taken to hold ones.
    """
    if transpose:
        x, upper = matrix_transpose(x), not upper
    return deliver(ops.triangular_solve(x, y, upper, unitriangular), name)


def cholesky_solve(x: Tensor, y: Tensor, upper: bool = False, name: str | None = None) -> Tensor:
    """The z with A @ z = x, where y is A's Cholesky factor."""
    square_side("cholesky_solve", y)
    lower = adjoint(y) if upper else y
    return triangular_solve(adjoint(lower), triangular_solve(lower, x, upper=False), name=name)


def cholesky_inverse(x: Tensor, upper: bool = False, name: str | None = None) -> Tensor:
    """The inverse of the matrix whose Cholesky factor is x."""
    square_side("cholesky_inverse", x)
    inverse = ops.inverse(adjoint(x) if upper else x)
    return matmul(adjoint(inverse), inverse, name=name)


def lu_solve(
    b: Tensor, lu: Tensor, pivots: Tensor, trans: str = "N", name: str | None = None
) -> Tensor:
    """The z with A @ z = b, from what `lu` gave for A. "T" uses A's transpose, "C" its adjoint."""
    if trans not in ("N", "T", "C"):
        raise ValueError(f"(InvalidArgument) lu_solve: trans is 'N', 'T' or 'C', not {trans!r}")
    square_side("lu_solve", lu)
    if not shapes_agree(need_tensor("lu_solve", pivots).shape[-1:], lu.shape[-1:]):
        raise misfit("lu_solve", "a pivot for each row", lu, pivots)
    if trans == "N":
        b = triangular_solve(lu, ops.swap_rows(b, pivots, False), upper=False, unitriangular=True)
        return triangular_solve(lu, b, name=name)
    lu = matrix_transpose(lu) if trans == "T" else adjoint(lu)
    b = triangular_solve(lu, triangular_solve(lu, b, upper=False), unitriangular=True)
    return deliver(ops.swap_rows(b, pivots, True), name)


def _inverted(values: Tensor, rcond: float | Tensor) -> tuple[Tensor, Tensor]:
    """1 / values, but 0 for those that are negligible; and which are not."""
    kept = ops.abs(values) > (largest(values) * rcond)[..., None]
    return ops.where(kept, 1 / ops.where(kept, values, 1), 0), kept


def pinv(
    x: Tensor, rcond: float | Tensor = 1e-15, hermitian: bool = False, name: str | None = None
) -> Tensor:
    """The Moore-Penrose inverse. Singular values up to `rcond` times the largest count as zero.

    With `hermitian`, only the lower triangle is read.
    """
    if hermitian:
        values, u = ops.eigh(x, False)
        v = u
    else:
        u, values, vh = ops.svd(x, False)
        v = adjoint(vh)
    if isinstance(rcond, Tensor) and rcond.size == 1:
        rcond = ops.reshape(rcond, ())
    return matmul(v * _inverted(values, rcond)[0][..., None, :], adjoint(u), name=name)


def _residuals(x: Tensor, y: Tensor, solution: Tensor, rank: Tensor) -> Tensor:
    """Empty unless every matrix is tall and has full rank."""
    rows, columns = dims_of(x)[-2:]
    squares = ops.sum(ops.square(ops.abs(matmul(x, solution) - y)), -2, False)
    defined = ops.all(ops.logical_and(ops.equal(rank, columns), rank < rows), None, False)
    if defined._value_index is None:
        return squares if defined else ops.empty((0,), squares.dtype)
    return squares[: ops.where(defined, dims_of(squares)[0], 0)]


def lstsq(
    x: Tensor,
    y: Tensor,
    rcond: float | None = None,
    driver: str | None = None,
    name: str | None = None,
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The shortest z that minimises |x @ z - y|, the squared residuals, x's rank and its
    singular values.

    Singular values up to `rcond` times the largest count as zero, unless the driver is "gels". The
    driver also chooses the results that are left empty: the rank and the singular values for
    "gels", and the residuals and the singular values for "gelsy", the default.
    """
    driver = "gelsy" if driver is None else driver
    if driver not in _DRIVERS:
        raise ValueError(f"(InvalidArgument) lstsq: driver is one of {_DRIVERS}, not {driver!r}")
    sides("lstsq", x)
    sides("lstsq", y)
    if not shapes_agree(x.shape[-2:-1], y.shape[-2:-1]):
        raise misfit("lstsq", "matrices with as many rows", x, y)
    u, values, vh = ops.svd(x, False)
    cutoff = 0 if driver == "gels" else default_tolerance(x) if rcond is None else rcond
    inverses, kept = _inverted(values, cutoff)
    solution = matmul(adjoint(vh), inverses[..., None] * matmul(adjoint(u), y), name=name)
    rank = ops.cast(ops.sum(kept, -1, False), dtypes.int32)
    return (
        solution,
        ops.empty((0,), values.dtype) if driver == "gelsy" else _residuals(x, y, solution, rank),
        ops.empty((0,), rank.dtype) if driver == "gels" else rank,
        ops.empty((0,), values.dtype) if driver in ("gels", "gelsy") else values,
    )
