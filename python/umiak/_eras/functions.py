"""Functions and constructors as they were. Each takes today's, and then the old arguments."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._C import Tensor, ops
from ..framework import dtypes
from ..framework.parameter import ParamAttr
from ..nn.functional._losses import reduced
from ..tensor._arguments import deliver
from ..tensor.manipulation import split
from ..tensor.norms import vector_norm
from ..utils.structure import map_structure
from . import predates
from .before_0d import at_least_1d
from .callers import Function


def widened(function: Function, /, *args: Any, **keywords: Any) -> Any:
    return at_least_1d(function(*args, **keywords))


def copied(view: Function, /, *args: Any, **keywords: Any) -> Any:
    """So a write to the result did not reach the source, nor the other way round."""
    return map_structure(ops.clone, view(*args, **keywords))


def always_copied(cast: Function, /, x: Tensor, *args: Any, **keywords: Any) -> Tensor:
    result = cast(x, *args, **keywords)
    return ops.clone(result) if result.dtype is x.dtype else result


def from_minus_one(
    uniform: Function, /, shape: Any, dtype: Any = None, min: Any = -1.0, *args: Any, **more: Any
) -> Tensor:
    return uniform(shape, dtype, min, *args, **more)


def filled_from_minus_one(
    fill: Function, /, x: Tensor, min: float = -1.0, *args: Any, **keywords: Any
) -> Tensor:
    return fill(x, min, *args, **keywords)


def in_int32(function: Function, /, *args: Any, **keywords: Any) -> Tensor:
    return ops.cast(function(*args, **keywords), dtypes.int32)


def in_float64(function: Function, /, *args: Any, **keywords: Any) -> Tensor:
    return ops.cast(function(*args, **keywords), dtypes.float64)


def in_own_dtype(
    scan: Function, /, x: Tensor, axis: Any = None, dtype: Any = None, name: Any = None
) -> Tensor:
    return scan(x, axis, x.dtype if dtype is None and x.dtype is dtypes.int32 else dtype, name)


def truncated(divide: Function, /, x: Any, y: Any, name: Any = None) -> Tensor:
    if all(getattr(operand, "dtype", None) in dtypes.INTEGRAL for operand in (x, y)):
        return deliver(ops.trunc_divide(x, y), name)
    return divide(x, y, name)


def halves_away_from_zero(round: Function, /, x: Tensor, name: Any = None) -> Tensor:
    even = round(x)
    if x.dtype in dtypes.INTEGRAL:
        return even
    return deliver(ops.where(abs(x - even) == 0.5, ops.trunc(x) + ops.sign(x), even), name)


def as_columns(find: Function, /, *args: Any, **keywords: Any) -> Any:
    """Each axis's indices were [count, 1]."""
    found = find(*args, **keywords)
    return tuple(ops.unsqueeze(row, -1) for row in found) if isinstance(found, tuple) else found


def over_elements(
    norm: Function,
    /,
    x: Tensor,
    p: Any = "fro",
    axis: Any = None,
    keepdim: bool = False,
    name: Any = None,
) -> Tensor:
    """Two axes did not make a matrix norm."""
    return (norm if isinstance(p, str) else vector_norm)(x, p, axis, keepdim, name=name)


def by_sizes(
    vsplit: Function, /, x: Tensor, num_or_sections: int | Sequence[int], name: Any = None
) -> list[Tensor]:
    """A list held the parts' sizes, not their starts."""
    if isinstance(num_or_sections, int):
        return vsplit(x, num_or_sections, name)
    return split(x, num_or_sections, 0, name)


def mean_of_counted_rows(
    cross_entropy: Function,
    /,
    input: Tensor,
    label: Tensor,
    weight: Tensor | None = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    *args: Any,
    **keywords: Any,
) -> Tensor:
    """In 2.5 and 2.6 alone, the mean left out the rows that a negative `ignore_index` marks."""
    loss = cross_entropy(input, label, weight, ignore_index, reduction, *args, **keywords)
    is_plain_mean = reduction == "mean" and weight is None and label.dtype in dtypes.INTEGRAL
    if predates(2, 5) or not is_plain_mean or ignore_index >= 0:
        return loss
    share = ops.cast(ops.not_equal(label, ignore_index), loss.dtype).mean()
    return loss / ops.where(share == 0, 1, share)


def weighing_both_sides(
    logistic: Function,
    /,
    logit: Tensor,
    label: Tensor,
    weight: Tensor | None = None,
    reduction: str = "mean",
    pos_weight: Tensor | None = None,
    name: Any = None,
) -> Tensor:
    """`pos_weight` made a factor for the whole loss; in 2.6, for its logarithmic term alone."""
    if pos_weight is None:
        return logistic(logit, label, weight, reduction, None, name)
    losses = logistic(logit, label, None, "none")
    scaled = losses if predates(2, 6) else -ops.log_sigmoid(abs(logit))
    losses = losses + scaled * label.detach() * (pos_weight - 1)
    losses = losses if weight is None else losses * weight
    return reduced("binary_cross_entropy_with_logits", losses, reduction, name)


def within_two_deviations(
    construct: Function, /, self: Any, mean: float = 0.0, std: float = 1.0, name: Any = None
) -> None:
    construct(self, mean, std, mean - 2 * std, mean + 2 * std, name)


def with_frozen_parameters(
    construct: Function,
    /,
    self: Any,
    num_groups: int,
    num_channels: int,
    epsilon: float = 1e-05,
    weight_attr: Any = None,
    bias_attr: Any = None,
    *args: Any,
    **keywords: Any,
) -> None:
    """False made a parameter all the same, so checkpoints have it."""
    attrs = (ParamAttr(trainable=False) if a is False else a for a in (weight_attr, bias_attr))
    construct(self, num_groups, num_channels, epsilon, *attrs, *args, **keywords)


def in_training(construct: Function, /, self: Any, *args: Any, **keywords: Any) -> None:
    """In eager mode only `eval` made batch norm use its running statistics, not `is_test`."""
    construct(self, *args, **keywords)
    self.training = self.training or self._mean._value_index is None
