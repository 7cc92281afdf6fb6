"""Reductions. An axis of None, or an empty list, means all of them."""

from __future__ import annotations

from typing import Callable

from .._C import Tensor, ops
from ..framework.dtypes import DTypeLike
from ._arguments import Axes, deliver, documented
from ._shapes import converted, index_dtype

__all__ = [
    "all",
    "amax",
    "amin",
    "any",
    "argmax",
    "argmin",
    "logsumexp",
    "max",
    "mean",
    "min",
    "prod",
    "sum",
]


def sum(
    x: Tensor,
    axis: Axes = None,
    dtype: DTypeLike = None,
    keepdim: bool = False,
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """The sum, in `dtype` if that is given. Otherwise integers and bools sum to int64."""
    return deliver(converted(ops.sum(converted(x, dtype), axis, keepdim), dtype), name, out)


def mean(
    x: Tensor,
    axis: Axes = None,
    keepdim: bool = False,
    name: str | None = None,
    *,
    dtype: DTypeLike = None,
    out: Tensor | None = None,
) -> Tensor:
    """The mean, in x's dtype or in `dtype`."""
    return deliver(ops.mean(converted(x, dtype), axis, keepdim), name, out)


def prod(
    x: Tensor,
    axis: Axes = None,
    keepdim: bool = False,
    dtype: DTypeLike = None,
    out: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """The product, in x's dtype or in `dtype`."""
    return deliver(ops.prod(converted(x, dtype), axis, keepdim), name, out)


def _reduction(op_name: str, doc: str) -> Callable[..., Tensor]:
    op = getattr(ops, op_name)

    def function(
        x: Tensor,
        axis: Axes = None,
        keepdim: bool = False,
        name: str | None = None,
        *,
        out: Tensor | None = None,
    ) -> Tensor:
        return deliver(op(x, axis, keepdim), name, out)

    return documented(function, op_name, doc)


max = amax = _reduction("max", "The largest element. A NaN wins, and ties share the gradient.")
min = amin = _reduction("min", "The smallest element. A NaN wins, and ties share the gradient.")
all = _reduction("all", "Whether no element is zero.")
any = _reduction("any", "Whether some element is not zero.")
logsumexp = _reduction("logsumexp", "log(sum(exp(x))), without overflow.")


def _search(op_name: str, doc: str) -> Callable[..., Tensor]:
    op = getattr(ops, op_name)

    def function(
        x: Tensor,
        axis: int | None = None,
        keepdim: bool = False,
        dtype: DTypeLike = "int64",
        name: str | None = None,
    ) -> Tensor:
        return deliver(converted(op(x, axis, keepdim), index_dtype(op_name, dtype)), name)

    return documented(function, op_name, doc)


argmax = _search("argmax", "Where the largest element is; the first of a tie.")
argmin = _search("argmin", "Where the smallest element is; the first of a tie.")
