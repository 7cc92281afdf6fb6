"""Covariance and correlation."""

from __future__ import annotations

from .._C import Tensor, ops
from ..framework import dtypes
from ..tensor._arguments import deliver, dims_of, need_tensor
from ..tensor._shapes import shapes_agree
from ..tensor.linalg import matmul, matrix_transpose, misfit
from ._matrices import adjoint, part_dtype


def _refuse(wrong: Tensor, problem: str) -> None:
    """A program has no values to check yet."""
    if wrong._value_index is None and ops.any(wrong, None, False):
        raise ValueError(f"(InvalidArgument) cov: {problem}")


def _checked_weights(role: str, weights: Tensor, x: Tensor) -> Tensor:
    if not shapes_agree(need_tensor("cov", weights).shape, x.shape[1:]):
        raise misfit("cov", f"{role} of the shape {x.shape[1:]}", weights)
    _refuse(weights < 0, f"{role} cannot be negative")
    return ops.cast(weights, part_dtype(x))


def cov(
    x: Tensor,
    rowvar: bool = True,
    ddof: bool = True,
    fweights: Tensor | None = None,
    aweights: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """The covariance matrix of x's rows, or without `rowvar` of its columns; 0-d for one variable.

    `ddof` makes the estimate unbiased. `fweights` say how often each observation occurred, and
    `aweights` how much it counts.
    """
    if need_tensor("cov", x).ndim not in (1, 2):
        raise misfit("cov", "1 or 2 dims", x)
    if x.dtype in dtypes.INTEGRAL:
        raise TypeError(f"cov: it needs a floating-point or complex dtype, not {x.dtype}")
    x = x[None] if x.ndim == 1 else x if rowvar or x.shape[0] == 1 else matrix_transpose(x)
    weights = ops.full(1, dims_of(x)[1:], part_dtype(x))
    importance: Tensor | int = 1
    if fweights is not None:
        weights = _checked_weights("fweights", fweights, x)
        _refuse(ops.not_equal(fweights, ops.round(fweights)), "fweights must be whole numbers")
    if aweights is not None:
        importance = _checked_weights("aweights", aweights, x)
        weights = weights * importance
    total = ops.sum(weights, None, False)
    if fweights is not None or aweights is not None:
        _refuse(ops.equal(total, 0), "the weights sum to zero")
    centred = x - ops.sum(x * weights, 1, True) / total
    freedom = total - ops.sum(weights * importance, None, False) / total * int(ddof)
    result = matmul(centred, adjoint(centred * weights)) / ops.relu(freedom)
    return deliver(ops.squeeze(result, None) if x.shape[0] == 1 else result, name)


def corrcoef(x: Tensor, rowvar: bool = True, name: str | None = None) -> Tensor:
    """Pearson's correlation between x's rows, or without `rowvar` its columns."""
    covariance = cov(x, rowvar)
    if covariance.ndim == 0:
        return deliver(covariance / covariance, name)
    deviations = ops.sqrt(ops.abs(ops.diagonal(covariance, (0, 0, 1))))
    result = covariance / deviations[:, None] / deviations
    return deliver(result if x.dtype in dtypes.COMPLEX else ops.clip(result, -1, 1), name)
