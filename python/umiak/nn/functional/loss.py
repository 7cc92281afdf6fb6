"""Losses."""

from __future__ import annotations

from ..._C import Tensor, ops
from ...framework import dtypes
from ...tensor._arguments import deliver, dims_of
from ...tensor.manipulation import move_axis
from .common import one_hot


def _reduce(function: str, losses: Tensor, reduction: str, weights: Tensor | None = None) -> Tensor:
    """With weights, the mean is over their sum, and is 0 if that is 0."""
    if reduction == "none":
        return losses
    if reduction == "sum":
        return ops.sum(losses, None, False)
    if reduction != "mean":
        raise ValueError(f"{function}: reduction is 'mean', 'sum' or 'none', not {reduction!r}")
    if weights is None:
        return ops.mean(losses, None, False)
    total = ops.sum(weights, None, False)
    if losses.dtype in (
        dtypes.float16,
        dtypes.bfloat16,
    ):  # the sum may overflow, though not the mean
        return ops.cast(
            _reduce(function, ops.cast(losses, dtypes.float32), "mean", weights), losses.dtype
        )
    return ops.sum(losses, None, False) / ops.where(total, total, 1)


def _hard_losses(
    scores: Tensor, label: Tensor, weight: Tensor | None, ignore_index: int, use_softmax: bool
) -> tuple[Tensor, Tensor]:
    """Each row's loss, and its weight in the mean."""
    counts = ops.not_equal(label, ignore_index)
    if use_softmax:
        losses = ops.cross_entropy(scores, label, ignore_index)
    else:
        hot = one_hot(ops.where(counts, label, 0), dims_of(scores)[-1])
        chance = ops.sum(ops.where(hot, scores, 0), -1, False)
        losses = -ops.log(ops.where(counts, chance, 1))
    if weight is None:
        return losses, counts
    weights = ops.gather(weight, ops.where(counts, label, 0), 0) * counts
    return losses * weights, weights


def _soft_losses(
    scores: Tensor, target: Tensor, weight: Tensor | None, use_softmax: bool
) -> tuple[Tensor, Tensor | None]:
    logs = ops.log_softmax(scores, -1) if use_softmax else ops.log(ops.where(target, scores, 1))
    losses = -ops.sum(
        target * ops.where(target, logs, ops.where(ops.isinf(logs), 0, logs)), -1, True
    )
    if weight is None:
        return losses, None
    weights = ops.sum(target * weight, -1, True)
    return losses * weights, weights


def cross_entropy(
    input: Tensor,
    label: Tensor,
    weight: Tensor | None = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    soft_label: bool = False,
    axis: int = -1,
    use_softmax: bool = True,
    label_smoothing: float = 0.0,
    name: str | None = None,
) -> Tensor:
    """The loss of logits, or without `use_softmax` of probabilities, along `axis`.

    `label` holds class numbers, without that axis or with it at size 1; or with `soft_label`, a
    distribution for each row. `weight` has one factor for each class.
    """
    has_axis = label.ndim == input.ndim
    if input.ndim == 0 or not (has_axis or (label.ndim == input.ndim - 1 and not soft_label)):
        raise ValueError(
            f"(InvalidArgument) cross_entropy: labels of shape {label.shape} "
            f"do not fit an input of shape {input.shape}"
        )
    moves = axis not in (-1, input.ndim - 1)
    if moves:
        input = move_axis("cross_entropy", input, axis, -1)
        label = move_axis("cross_entropy", label, axis, -1) if has_axis else label
    if weight is not None and input.shape[-1] >= 0 and weight.shape != input.shape[-1:]:
        raise ValueError(
            f"(InvalidArgument) cross_entropy: {input.shape[-1]} classes "
            f"cannot have weights of shape {weight.shape}"
        )
    is_soft = soft_label or (label_smoothing > 0 and label.dtype in dtypes.FLOATS)
    if has_axis and not is_soft:
        label = ops.squeeze(label, -1)
    weights: Tensor | None
    if label_smoothing > 0 or is_soft:
        classes = dims_of(input)[-1]
        counts = None if is_soft else ops.not_equal(label, ignore_index)
        target = label if counts is None else one_hot(ops.where(counts, label, 0), classes)
        target = ops.cast(target, input.dtype)
        if label_smoothing > 0:
            target = target * (1 - label_smoothing) + label_smoothing / classes
        losses, weights = _soft_losses(
            input, target if counts is None else target * counts[..., None], weight, use_softmax
        )
        weights, has_axis = counts if weights is None else weights, True
    else:
        losses, weights = _hard_losses(input, label, weight, ignore_index, use_softmax)
        losses = losses[..., None] if has_axis and reduction == "none" else losses
    if moves and has_axis and reduction == "none":
        losses = move_axis("cross_entropy", losses, -1, axis)
    return deliver(_reduce("cross_entropy", losses, reduction, weights), name)


def square_error_cost(input: Tensor, label: Tensor) -> Tensor:
    """(input - label) squared."""
    return ops.square(input - label)


def mse_loss(
    input: Tensor, label: Tensor, reduction: str = "mean", name: str | None = None
) -> Tensor:
    """The mean, the sum or all of the squared errors."""
    return deliver(_reduce("mse_loss", square_error_cost(input, label), reduction), name)
