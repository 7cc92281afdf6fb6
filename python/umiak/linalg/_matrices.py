"""What the functions on batches of matrices share."""

from __future__ import annotations

from typing import Any

from .._C import Tensor, ops
from ..framework import dtypes
from ..tensor._arguments import dims_of, need_tensor
from ..tensor._shapes import shapes_agree
from ..tensor.linalg import conjugate, matrix_transpose, misfit


def sides(function: str, x: Tensor) -> list[Any]:
    """The numbers of rows and of columns, each a tensor if only a run can tell."""
    if need_tensor(function, x).ndim < 2:
        raise misfit(function, "at least 2 dims", x)
    return dims_of(x)[-2:]


def square_side(function: str, x: Tensor) -> Any:
    rows, _ = sides(function, x)
    if not shapes_agree(x.shape[-2:-1], x.shape[-1:]):
        raise misfit(function, "square matrices", x)
    return rows


def least(*sizes: Any) -> Any:
    """The smallest of some dims."""
    first, rest = sizes[0], sizes[1] if len(sizes) == 2 else least(*sizes[1:])
    symbolic = isinstance(first, Tensor) or isinstance(rest, Tensor)
    return ops.minimum(first, rest) if symbolic else min(first, rest)


def part_dtype(x: Tensor) -> dtypes.dtype:
    """The dtype of x's real part."""
    return dtypes.PARTS.get(x.dtype, x.dtype)


def adjoint(x: Tensor) -> Tensor:
    return conjugate(matrix_transpose(x))


def identity(rows: Any, columns: Any, like: Tensor) -> Tensor:
    return ops.eye((rows, columns), like.dtype)


def unit_lower(x: Tensor) -> Tensor:
    """x below the diagonal, ones on it, and zeros above."""
    rows, columns = dims_of(x)[-2:]
    return ops.tril(x, -1) + identity(rows, columns, x)


def largest(values: Tensor) -> Tensor:
    """The largest size along the last axis, or 0 if that is empty."""
    return ops.p_norm(values, float("inf"), -1, False)


def default_tolerance(x: Tensor) -> Any:
    """The share of the largest singular value that rounding in x could account for."""
    rows, columns = dims_of(x)[-2:]
    longer = rows + columns - least(rows, columns)
    return longer * (2.0**-52 if part_dtype(x) is dtypes.float64 else 2.0**-23)
