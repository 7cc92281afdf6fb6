"""Reductions, searches and norms. A reduction over every axis has the shape [1]."""

from __future__ import annotations

from typing import Protocol

from ... import tensor
from ..._C import Tensor, ops
from ...tensor._arguments import Axes, Integer, cut_like, documented, need_tensor, need_tensors
from ...tensor._shapes import converted, invalid, window
from .._results import constant, put

__all__ = [
    "allclose",
    "argmax",
    "argmin",
    "argsort",
    "clip_by_norm",
    "cos_sim",
    "cumsum",
    "dist",
    "has_inf",
    "has_nan",
    "isfinite",
    "l2_normalize",
    "logsumexp",
    "mean",
    "reduce_all",
    "reduce_any",
    "reduce_max",
    "reduce_mean",
    "reduce_min",
    "reduce_prod",
    "reduce_sum",
    "topk",
    "trace",
]

dist = tensor.dist


class _Reduction(Protocol):
    def __call__(
        self, input: Tensor, dim: Axes = None, keep_dim: bool = False, name: str | None = None
    ) -> Tensor: ...


def _reduction(op_name: str, doc: str) -> _Reduction:
    op, function_name = getattr(ops, op_name), f"reduce_{op_name.rpartition('_')[2]}"

    def function(
        input: Tensor, dim: Axes = None, keep_dim: bool = False, name: str | None = None
    ) -> Tensor:
        result = op(need_tensor(function_name, input), dim, keep_dim)
        return put(converted(result, input.dtype) if op is ops.sum else result, name)

    return documented(function, function_name, f"{doc} over the axes `dim`, or over all.")


reduce_sum = _reduction("sum", "The sum, in the input's dtype,")
reduce_mean = _reduction("mean", "The mean, in the input's dtype,")
reduce_prod = _reduction("prod", "The product")
reduce_max = _reduction(
    "unshared_max", "The largest element, each of whose ties gets the gradient,"
)
reduce_min = _reduction(
    "unshared_min", "The smallest element, each of whose ties gets the gradient,"
)
reduce_all = _reduction("all", "Whether every element holds,")
reduce_any = _reduction("any", "Whether some element holds,")


def mean(x: Tensor, name: str | None = None) -> Tensor:
    """The mean of all elements."""
    return reduce_mean(need_tensor("mean", x), name=name)


def logsumexp(
    x: Tensor,
    dim: Axes = None,
    keepdim: bool = False,
    out: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """log(sum(exp(x))) over the axes `dim`, or over all, without overflow."""
    return put(ops.logsumexp(x, dim, keepdim), name, out)


def trace(
    input: Tensor,
    offset: int = 0,
    dim1: int = 0,
    dim2: int = 1,
    out: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """The sum along a diagonal, in the input's dtype."""
    return put(converted(tensor.trace(input, offset, dim1, dim2), input.dtype), name, out)


def cumsum(
    x: Tensor,
    axis: int | None = None,
    exclusive: bool | None = None,
    reverse: bool | None = None,
    name: str | None = None,
) -> Tensor:
    """Running sums along an axis, by default the last.

    An `exclusive` sum leaves out its own element, and a `reverse` one starts from the far end.
    """
    axis = -1 if axis is None else axis
    terms = ops.flip(x, axis) if reverse else need_tensor("cumsum", x)
    if exclusive:
        terms = ops.roll(terms, 1, axis)
        window(terms, axis, 0, 1)._write(0)
    sums = converted(ops.cumsum(terms, axis), x.dtype)
    return put(cut_like(ops.flip(sums, axis), x) if reverse else sums, name)


def has_inf(x: Tensor) -> Tensor:
    """Whether some element is infinite."""
    return reduce_any(ops.isinf(x))


def has_nan(x: Tensor) -> Tensor:
    """Whether some element is NaN."""
    return reduce_any(ops.isnan(x))


def isfinite(x: Tensor) -> Tensor:
    """Whether every element is finite."""
    return reduce_all(ops.isfinite(x))


def allclose(
    input: Tensor,
    other: Tensor,
    rtol: float = 1e-05,
    atol: float = 1e-08,
    equal_nan: bool = False,
    name: str | None = None,
) -> Tensor:
    """Whether every element is within atol + rtol * |other| of the other's."""
    return put(tensor.allclose(input, other, rtol, atol, equal_nan), name)


def argmax(x: Tensor, axis: int = 0) -> Tensor:
    """Where the largest element along an axis is; the first of a tie."""
    return constant(tensor.argmax(x, axis))


def argmin(x: Tensor, axis: int = 0) -> Tensor:
    """Where the smallest element along an axis is; the first of a tie."""
    return constant(tensor.argmin(x, axis))


def argsort(
    input: Tensor, axis: int = -1, descending: bool = False, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """The input sorted along an axis, and where each element was. Both stop the gradient."""
    values, indices = ops.sort(input, axis, descending)
    return put(constant(values), name), constant(indices)


def topk(input: Tensor, k: Integer, name: str | None = None) -> tuple[Tensor, Tensor]:
    """The k largest along the last axis, and where they were. Both stop the gradient."""
    values, indices = tensor.topk(input, k, name=name)
    return constant(values), constant(indices)


def l2_normalize(
    x: Tensor, axis: int | None, epsilon: float = 1e-12, name: str | None = None
) -> Tensor:
    """x / sqrt(sum(x * x) + epsilon) along an axis, by default the second."""
    axis = 0 if need_tensor("l2_normalize", x).ndim == 1 else 1 if axis is None else axis
    return put(x * ops.rsqrt(ops.sum(ops.square(x), axis, True) + epsilon), name)


def clip_by_norm(x: Tensor, max_norm: float, name: str | None = None) -> Tensor:
    """x, scaled down if need be so that the Euclidean norm of all of it is at most `max_norm`."""
    if not max_norm > 0:
        raise invalid("clip_by_norm", f"max_norm must be positive, not {max_norm}")
    excess = ops.sum(ops.square(x / max_norm), None, False)  # max_norm² could overflow
    return put(x * ops.rsqrt(ops.maximum(excess, 1)), name)


def cos_sim(X: Tensor, Y: Tensor) -> Tensor:
    """The cosine between each row of X and the same or the only row of Y, as a column."""
    need_tensors("cos_sim", X, Y)
    if X.ndim < 2 or X.ndim != Y.ndim:
        raise invalid("cos_sim", f"{X.shape} and {Y.shape} are not rows of one shape")
    x, y = ops.flatten(X, (1, -1)), ops.flatten(Y, (1, -1))
    norms = tensor.norms.vector_norm(x, 2, 1, True) * tensor.norms.vector_norm(y, 2, 1, True)
    return ops.sum(x * y, 1, True) / ops.where(norms, norms, 1)
