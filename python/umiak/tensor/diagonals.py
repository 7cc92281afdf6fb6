"""The diagonal family. A positive offset is above the main diagonal."""

from __future__ import annotations

from .._C import Tensor, ops
from ._arguments import Number, deliver, need_tensor, need_tensors
from ._shapes import shapes_agree

__all__ = [
    "diag",
    "diag_embed",
    "diagflat",
    "diagonal",
    "fill_diagonal_",
    "fill_diagonal_tensor",
    "fill_diagonal_tensor_",
    "trace",
]


def diagonal(
    x: Tensor, offset: int = 0, axis1: int = 0, axis2: int = 1, name: str | None = None
) -> Tensor:
    """A view without the two axes, and with their diagonal as its last."""
    return deliver(ops.diagonal(need_tensor("diagonal", x), (offset, axis1, axis2)), name)


def diag(x: Tensor, offset: int = 0, padding_value: Number = 0, name: str | None = None) -> Tensor:
    """A matrix with the vector x on a diagonal, or a diagonal of the matrix x."""
    source = x if need_tensor("diag", x).ndim else x[None]
    return deliver(ops.diag(source, padding_value, offset), name)


def diagflat(x: Tensor, offset: int = 0, name: str | None = None) -> Tensor:
    """A matrix with all of x's elements on a diagonal."""
    return diag(ops.flatten(need_tensor("diagflat", x), (0, -1)), offset, name=name)


def diag_embed(input: Tensor, offset: int = 0, dim1: int = -2, dim2: int = -1) -> Tensor:
    """Lays the last axis on the diagonal of two new axes."""
    return ops.diag_embed(input, offset, dim1, dim2)


def trace(
    x: Tensor, offset: int = 0, axis1: int = 0, axis2: int = 1, name: str | None = None
) -> Tensor:
    """The sum along a diagonal."""
    return deliver(ops.trace(need_tensor("trace", x), offset, axis1, axis2), name)


def fill_diagonal_(
    x: Tensor, value: Number, offset: int = 0, wrap: bool = False, name: str | None = None
) -> Tensor:
    """Writes a number on the diagonal, in place.

    With `wrap`, a tall matrix's diagonal starts again after a row's gap. With more than two dims,
    all must be equal, and the offset moves along the last.
    """
    need_tensor("fill_diagonal_", x)
    shape = x.shape
    if len(shape) < 2 or (len(shape) > 2 and len(set(shape)) > 1):
        raise ValueError(
            f"(InvalidArgument) fill_diagonal_: a matrix, or equal dims, are needed, not {shape}"
        )
    target = x
    for _ in shape[2:]:
        target = ops.diagonal(target, (0, 0, 1 if target is x else -1))
    if target is not x:
        target = ops.transpose(target, (1, 0))
    rows, columns = target.shape
    if wrap and min(rows, columns) < 0:
        raise ValueError(f"(InvalidArgument) fill_diagonal_: wrap needs known dims, not {shape}")
    # As in Paddle, an offset moves the main diagonal sideways, so it never has more rows than that.
    for start in range(0, rows, columns + 1) if wrap and columns else [0]:
        block = target[start : start + columns] if columns >= 0 else target
        ops.diagonal(block, (offset, 0, 1))._write(value)
    return x


def _diagonal_for(x: Tensor, y: Tensor, which: tuple[int, int, int]) -> tuple[Tensor, Tensor]:
    """The diagonal, and y in its shape. Paddle lets a matrix's diagonal be given as one row."""
    need_tensors("fill_diagonal_tensor", x, y)
    target = ops.diagonal(x, which)
    if x.ndim == 2 and y.ndim == 2 and y.shape[0] == 1:
        y = y[0]
    if not shapes_agree(y.shape, target.shape):
        raise ValueError(
            f"(InvalidArgument) fill_diagonal_tensor: the diagonal has the shape {target.shape}, "
            f"but y has {y.shape}"
        )
    return target, y.detach()


def fill_diagonal_tensor(
    x: Tensor, y: Tensor, offset: int = 0, dim1: int = 0, dim2: int = 1, name: str | None = None
) -> Tensor:
    """A copy of x with y on a diagonal. y has the shape that `diagonal` gives.

    As in Paddle, y gets no gradient.
    """
    _, y = _diagonal_for(x, y, (offset, dim1, dim2))
    return deliver(ops.fill_diagonal_tensor(x, y, offset, dim1, dim2), name)


def fill_diagonal_tensor_(
    x: Tensor, y: Tensor, offset: int = 0, dim1: int = 0, dim2: int = 1, name: str | None = None
) -> Tensor:
    """`fill_diagonal_tensor`, in place."""
    target, y = _diagonal_for(x, y, (offset, dim1, dim2))
    target._write(y)
    return x
