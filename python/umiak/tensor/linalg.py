"""Products of vectors and matrices, and the factorisations that Paddle has at its top level."""

from __future__ import annotations

from .._C import Tensor, ops
from .._lapack import prefer_bundled_lapack
from ..framework import dtypes
from ._arguments import axis_index, deliver, dims_of, need_number, need_tensor
from ._constants import arange
from ._shapes import shapes_agree

__all__ = [
    "addmm",
    "baddbmm",
    "bmm",
    "cholesky",
    "cross",
    "dot",
    "eigvalsh",
    "ger",
    "inverse",
    "kron",
    "matmul",
    "matrix_transpose",
    "mm",
    "mv",
    "outer",
    "vecdot",
]

prefer_bundled_lapack()  # now, since a loaded model reaches the ops without passing through Python

_FIRST_AXIS_OF_3 = 9  # Paddle's default for `cross`, which no tensor has as an axis


def misfit(function: str, needed: str, *operands: Tensor) -> ValueError:
    shapes = " and ".join(f"{x.shape}" for x in operands)
    return ValueError(f"(InvalidArgument) {function}: it needs {needed}, not {shapes}")


def _ranks(function: str, *operands: Tensor) -> tuple[int, ...]:
    return tuple(need_tensor(function, x).ndim for x in operands)


def matmul(
    x: Tensor,
    y: Tensor,
    transpose_x: bool = False,
    transpose_y: bool = False,
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """x @ y, after swapping the last two axes of either if asked. Leading axes broadcast."""
    return deliver(ops.matmul(x, y, transpose_x, transpose_y), name, out)


def mm(
    input: Tensor, mat2: Tensor, name: str | None = None, *, out: Tensor | None = None
) -> Tensor:
    """input @ mat2."""
    return matmul(input, mat2, name=name, out=out)


def _check_batches(function: str, x: Tensor, y: Tensor) -> None:
    if _ranks(function, x, y) != (3, 3) or not shapes_agree(x.shape[:1], y.shape[:1]):
        raise misfit(function, "two batches of as many matrices", x, y)


def bmm(x: Tensor, y: Tensor, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """One product for each matrix in two batches."""
    _check_batches("bmm", x, y)
    return matmul(x, y, name=name, out=out)


def mv(x: Tensor, vec: Tensor, name: str | None = None) -> Tensor:
    """A matrix times a vector."""
    if _ranks("mv", x, vec) != (2, 1):
        raise misfit("mv", "a matrix and a vector", x, vec)
    return matmul(x, vec, name=name)


def _add_product(
    function: str, input: Tensor, product: Tensor, beta: float, alpha: float
) -> Tensor:
    if need_tensor(function, input).ndim > product.ndim or not all(
        dim == 1 or shapes_agree([dim], [wanted])
        for dim, wanted in zip(input.shape[::-1], product.shape[::-1])
    ):
        raise misfit(function, f"an input that broadcasts to {product.shape}", input)
    need_number(function, "alpha", alpha)
    if need_number(function, "beta", beta) != 1:
        input = input * beta if beta != 0 else ops.where(False, input, 0)
    return input + (product if alpha == 1 else product * alpha)


def addmm(
    input: Tensor,
    x: Tensor,
    y: Tensor,
    beta: float = 1.0,
    alpha: float = 1.0,
    name: str | None = None,
) -> Tensor:
    """beta * input + alpha * (x @ y). With a beta of 0, a NaN in the input does not spread."""
    if _ranks("addmm", x, y) != (2, 2):
        raise misfit("addmm", "two matrices", x, y)
    return deliver(_add_product("addmm", input, matmul(x, y), beta, alpha), name)


def baddbmm(
    input: Tensor,
    x: Tensor,
    y: Tensor,
    beta: float = 1.0,
    alpha: float = 1.0,
    name: str | None = None,
) -> Tensor:
    """`addmm` for each matrix in two batches."""
    _check_batches("baddbmm", x, y)
    return deliver(_add_product("baddbmm", input, matmul(x, y), beta, alpha), name)


def dot(x: Tensor, y: Tensor, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """The sum of x * y for two vectors, or for each row of two matrices."""
    if _ranks("dot", x, y) not in ((1, 1), (2, 2)):
        raise misfit("dot", "two operands of 1 or 2 dims", x, y)
    return deliver(matmul(x[..., None, :], y[..., None])[..., 0, 0], name, out)


def conjugate(x: Tensor) -> Tensor:
    """x itself if it is real, where `conj` would copy."""
    return ops.conj(x) if x.dtype in dtypes.COMPLEX else x


def vecdot(x: Tensor, y: Tensor, axis: int = -1, name: str | None = None) -> Tensor:
    """The sum of conj(x) * y along an axis. The operands broadcast."""
    return deliver(ops.sum(conjugate(need_tensor("vecdot", x)) * y, axis, False), name)


def outer(x: Tensor, y: Tensor, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """The matrix of each element of x times each element of y."""
    return deliver(ops.flatten(x, (0, -1))[:, None] * ops.flatten(y, (0, -1)), name, out)


ger = outer


def kron(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    """The Kronecker product: a block of y for each element of x, scaled by that element."""
    rank = max(_ranks("kron", x, y))
    x, y = (operand[(None,) * (rank - operand.ndim)] for operand in (x, y))
    for axis, (blocks, size) in reversed(list(enumerate(zip(dims_of(x), dims_of(y))))):
        places = arange(blocks * size)
        x, y = ops.gather(x, places // size, axis), ops.gather(y, places % size, axis)
    return deliver(x * y, name)


def cross(
    x: Tensor, y: Tensor, axis: int | None = _FIRST_AXIS_OF_3, name: str | None = None
) -> Tensor:
    """The cross product along an axis of size 3, by default the first such."""
    if need_tensor("cross", x).ndim == 0 or need_tensor("cross", y).ndim != x.ndim:
        raise misfit("cross", "two operands with the same number of dims", x, y)
    if axis is None or axis == _FIRST_AXIS_OF_3:
        axis = x.shape.index(3) if 3 in x.shape else 0
    axis = axis_index("cross", axis, x.ndim)
    if not shapes_agree([x.shape[axis], y.shape[axis]], [3, 3]):
        raise misfit("cross", "an axis of size 3", x, y)
    a, b = (ops.split(operand, (1, 1, 1), axis) for operand in (x, y))
    parts = (a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3))
    return deliver(ops.concat(*parts, axis), name)


def matrix_transpose(x: Tensor, name: str | None = None) -> Tensor:
    """A view with the last two axes swapped."""
    rank = need_tensor("matrix_transpose", x).ndim
    if rank < 2:
        raise misfit("matrix_transpose", "at least 2 dims", x)
    return deliver(ops.transpose(x, (*range(rank - 2), rank - 1, rank - 2)), name)


def inverse(x: Tensor, name: str | None = None) -> Tensor:
    """The inverse of each square matrix. A singular one is a ValueError."""
    return deliver(ops.inverse(x), name)


def cholesky(x: Tensor, upper: bool = False, name: str | None = None) -> Tensor:
    """The lower triangular L with x = L @ L^H, or with `upper` its adjoint.

    A matrix that is not positive definite is a ValueError.
    """
    return deliver(ops.cholesky(x, upper), name)


def reads_upper(function: str, UPLO: str) -> bool:
    if UPLO not in ("L", "U"):
        raise ValueError(f"(InvalidArgument) {function}: UPLO is 'L' or 'U', not {UPLO!r}")
    return UPLO == "U"


def eigvalsh(x: Tensor, UPLO: str = "L", name: str | None = None) -> Tensor:
    """The ascending eigenvalues of each Hermitian matrix, from its lower or upper triangle."""
    return deliver(ops.eigvalsh(x, reads_upper("eigvalsh", UPLO)), name)
