"""Activations."""

from __future__ import annotations

from ..._C import Tensor, ops
from ...framework.dtypes import DTypeLike
from ...tensor._arguments import deliver
from ...tensor.manipulation import cast


def relu(x: Tensor, name: str | None = None) -> Tensor:
    """max(x, 0)."""
    return deliver(ops.relu(x), name)


def softmax(
    x: Tensor,
    axis: int = -1,
    dtype: DTypeLike = None,
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """exp(x) over its sum along an axis, in `dtype` if that is given."""
    return deliver(ops.softmax(x if dtype is None else cast(x, dtype), axis), name, out)


def log_softmax(
    x: Tensor, axis: int = -1, dtype: DTypeLike = None, name: str | None = None
) -> Tensor:
    """The logarithm of `softmax`, without underflow."""
    return deliver(ops.log_softmax(x if dtype is None else cast(x, dtype), axis), name)
