"""Products of matrices and of vectors."""

from __future__ import annotations

from ... import tensor
from ..._C import Tensor, ops
from ...tensor._arguments import need_tensors
from ...tensor._shapes import converted
from .._results import put

__all__ = ["addmm", "bmm", "cross", "dot", "kron", "matmul", "mul"]

bmm = tensor.bmm


def matmul(
    x: Tensor,
    y: Tensor,
    transpose_x: bool = False,
    transpose_y: bool = False,
    alpha: float = 1.0,
    name: str | None = None,
) -> Tensor:
    """alpha times the matrix product. A vector x is a row and a vector y a column, until turned."""
    need_tensors("matmul", x, y)
    x = x[None] if x.ndim == 1 and transpose_x else x
    y = y[:, None] if y.ndim == 1 and transpose_y else y
    product = tensor.matmul(x, y, transpose_x, transpose_y)
    return put(product if alpha == 1 else converted(product * alpha, product.dtype), name)


def mul(
    x: Tensor, y: Tensor, x_num_col_dims: int = 1, y_num_col_dims: int = 1, name: str | None = None
) -> Tensor:
    """The product of x and y as matrices, whose rows are so many of their leading dims.

    The result has the leading dims of x, and then the other dims of y.
    """
    need_tensors("mul", x, y)
    return put(ops.flat_matmul(x, y, x_num_col_dims, y_num_col_dims), name)


def addmm(
    input: Tensor,
    x: Tensor,
    y: Tensor,
    alpha: float = 1.0,
    beta: float = 1.0,
    name: str | None = None,
) -> Tensor:
    """alpha * (x @ y) + beta * input."""
    return tensor.addmm(input, x, y, beta, alpha, name)


def dot(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    """The sum of x * y along the last axis, which stays with the size 1."""
    return put(tensor.dot(x, y)[..., None], name)


def cross(input: Tensor, other: Tensor, dim: int | None = None) -> Tensor:
    """The cross product along an axis of size 3, by default the first such."""
    return tensor.cross(input, other, dim)


def kron(x: Tensor, y: Tensor, out: Tensor | None = None, name: str | None = None) -> Tensor:
    """The Kronecker product: a block of y for each element of x, scaled by that element."""
    return put(tensor.kron(x, y), name, out)
