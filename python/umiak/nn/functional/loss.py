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
    if losses.dtype in (dtypes.float16, dtypes.bfloat16):  # the sum may overflow, the mean not
        wide = _reduce(function, ops.cast(losses, dtypes.float32), "mean", weights)
        return ops.cast(wide, losses.dtype)
    total = ops.sum(weights, None, False)
    return ops.sum(losses, None, False) / ops.where(total, total, 1)


def _counted(label: Tensor, ignore_index: int) -> tuple[Tensor, Tensor]:
    """Which rows count, and the labels with class 0 in the other rows."""
    counts = ops.not_equal(label, ignore_index)
    return counts, ops.where(counts, label, 0)


def _hard_losses(
    scores: Tensor, label: Tensor, weight: Tensor | None, ignore_index: int, use_softmax: bool
) -> tuple[Tensor, Tensor | None]:
    """Each row's loss, and its weight in the mean."""
    if use_softmax:
        losses = ops.cross_entropy(scores, label, ignore_index)
    else:
        counts, classes = _counted(label, ignore_index)
        chance = ops.sum(ops.where(one_hot(classes, dims_of(scores)[-1]), scores, 0), -1, False)
        losses = -ops.log(ops.where(counts, chance, 1))
    if weight is None:
        return losses, ops.not_equal(label, ignore_index) if ignore_index >= 0 else None
    counts, classes = _counted(label, ignore_index)
    weights = ops.gather(weight, classes, 0) * counts
    return losses * weights, weights


def _soft_losses(
    scores: Tensor, target: Tensor, weight: Tensor | None, use_softmax: bool
) -> tuple[Tensor, Tensor | None]:
    logs = ops.log_softmax(scores, -1) if use_softmax else ops.log(ops.where(target, scores, 1))
    # A class that is masked out and has no chance adds 0, not 0 times infinity.
    logs = ops.where(ops.logical_or(target, ops.isfinite(logs)), logs, 0)
    losses = -ops.sum(target * logs, -1, True)
    if weight is None:
        return losses, None
    weights = ops.sum(target * weight, -1, True)
    return losses * weights, weights


def _smoothed(target: Tensor, scores: Tensor, smoothing: float) -> Tensor:
    target = ops.cast(target, scores.dtype)
    return target * (1 - smoothing) + smoothing / dims_of(scores)[-1] if smoothing else target


def _check_options(ignore_index: int, soft_label: bool, label_smoothing: float) -> None:
    if soft_label and ignore_index != -100:
        raise ValueError(f"cross_entropy: soft labels cannot have the ignore_index {ignore_index}")
    if not 0 <= label_smoothing <= 1:
        raise ValueError(f"cross_entropy: label_smoothing is in [0, 1], not {label_smoothing}")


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
    distribution for each row. `weight` has one factor for each class. A row labelled
    `ignore_index` has no loss; as in Paddle, an unweighted mean counts it if that is negative.
    """
    if soft_label or label_smoothing:
        soft_label = soft_label or label.dtype in dtypes.FLOATS
        _check_options(ignore_index, soft_label, label_smoothing)
    rank = input.ndim
    has_axis = label.ndim == rank
    if rank == 0 or not (has_axis or (label.ndim == rank - 1 and not soft_label)):
        raise ValueError(
            f"(InvalidArgument) cross_entropy: labels of shape {label.shape} "
            f"do not fit an input of shape {input.shape}"
        )
    moves = axis not in (-1, rank - 1)
    if moves:
        input = move_axis("cross_entropy", input, axis, -1)
        label = move_axis("cross_entropy", label, axis, -1) if has_axis else label
    if weight is not None and input.shape[-1] >= 0 and weight.shape != input.shape[-1:]:
        raise ValueError(
            f"(InvalidArgument) cross_entropy: {input.shape[-1]} classes "
            f"cannot have weights of shape {weight.shape}"
        )
    if has_axis and not soft_label:
        label = ops.squeeze(label, -1)
    if soft_label:
        target = _smoothed(label, input, label_smoothing)
        losses, weights = _soft_losses(input, target, weight, use_softmax)
    elif label_smoothing:
        counts, classes = _counted(label, ignore_index)
        target = _smoothed(one_hot(classes, dims_of(input)[-1]), input, label_smoothing)
        losses, weights = _soft_losses(input, target * counts[..., None], weight, use_softmax)
        weights, has_axis = counts if weight is None and ignore_index >= 0 else weights, True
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
