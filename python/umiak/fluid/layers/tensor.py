"""`fluid.layers`. A call with no eager operand turns static mode on. `force_cpu` is a hint."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ... import tensor
from ..._C import Tensor
from ...framework.dtypes import DTypeLike
from ...framework.program import assume_static, legacy_data
from ...static.nn import cond, sequence_first_step, sequence_last_step, sequence_pool
from ...tensor._arguments import Axes, Integer, Operand, Shape, deliver

__all__ = [
    "concat",
    "cond",
    "data",
    "diag",
    "fill_constant",
    "ones",
    "reduce_sum",
    "sequence_first_step",
    "sequence_last_step",
    "sequence_pool",
    "zeros",
]


def data(
    name: str,
    shape: Sequence[int | None],
    append_batch_size: bool = True,
    dtype: DTypeLike = "float32",
    lod_level: int = 0,
    *,
    stop_gradient: bool = True,
) -> Tensor:
    """An input with a batch dim in front, unless a dim is open. Its feeds are not checked."""
    is_fixed = all(dim is not None and dim >= 0 for dim in shape)
    dims = [-1, *shape] if append_batch_size and is_fixed else list(shape)
    variable = legacy_data(name, dims, dtype, lod_level)
    del variable._feed_check
    variable.stop_gradient = stop_gradient
    return variable


def fill_constant(
    shape: Shape,
    dtype: DTypeLike,
    value: Operand,
    force_cpu: bool = False,
    out: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """A tensor of one value."""
    assume_static(shape, value, out)
    return tensor.full(shape, value, dtype, name, out=out)


def ones(shape: Shape, dtype: DTypeLike, force_cpu: bool = False) -> Tensor:
    """A tensor of ones."""
    return fill_constant(shape, dtype, 1)


def zeros(
    shape: Shape, dtype: DTypeLike, force_cpu: bool = False, name: str | None = None
) -> Tensor:
    """A tensor of zeros."""
    return fill_constant(shape, dtype, 0, name=name)


def concat(input: Sequence[Tensor], axis: Integer = 0, name: str | None = None) -> Tensor:
    """Joins tensors along an axis."""
    return tensor.concat(input, axis, name)


def diag(diagonal: Any) -> Tensor:
    """A matrix with a vector, which may be an array, on its diagonal."""
    if not isinstance(diagonal, (Tensor, np.ndarray)):
        raise TypeError(f"diag: a Tensor or an array is needed, not {type(diagonal).__name__}")
    assume_static(diagonal)
    return tensor.diagflat(diagonal if isinstance(diagonal, Tensor) else tensor.assign(diagonal))


def reduce_sum(
    input: Tensor, dim: Axes = None, keep_dim: bool = False, name: str | None = None
) -> Tensor:
    """The sum, in the input's dtype. A sum over every axis has the shape [1]."""
    total = tensor.sum(input, dim, input.dtype, keep_dim)
    return deliver(total if total.ndim else total[None], name)
