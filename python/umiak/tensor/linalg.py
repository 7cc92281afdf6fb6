"""Matrix products."""

from __future__ import annotations

from .._C import Tensor, ops
from ._arguments import deliver

__all__ = ["addmm", "bmm", "dot", "matmul", "mm"]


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


def _check_ranks(function: str, x: Tensor, y: Tensor, *ranks: int) -> None:
    if x.ndim not in ranks or y.ndim != x.ndim:
        raise ValueError(
            f"(InvalidArgument) {function}: both operands need {' or '.join(map(str, ranks))} "
            f"dims, but the shapes are {x.shape} and {y.shape}"
        )


def bmm(x: Tensor, y: Tensor, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """One product for each matrix in two batches."""
    _check_ranks("bmm", x, y, 3)
    return matmul(x, y, name=name, out=out)


def dot(x: Tensor, y: Tensor, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """The inner product of two vectors, or of each row of two matrices."""
    _check_ranks("dot", x, y, 1, 2)
    return deliver(matmul(x[..., None, :], y[..., None])[..., 0, 0], name, out)


def addmm(
    input: Tensor,
    x: Tensor,
    y: Tensor,
    beta: float = 1.0,
    alpha: float = 1.0,
    name: str | None = None,
) -> Tensor:
    """beta * input + alpha * (x @ y)."""
    _check_ranks("addmm", x, y, 2)
    return deliver(input * beta + matmul(x, y) * alpha, name)
