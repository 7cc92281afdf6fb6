"""Losses of one distribution over classes for each row."""

from __future__ import annotations

from ..._C import Tensor, ops
from ...framework import dtypes
from ...tensor._arguments import deliver, dims_of
from ...tensor.manipulation import move_axis
from ._losses import (
    as_dtype_of,
    check_class_weights,
    check_shape,
    counted,
    labelled,
    reduced,
)
from .common import one_hot

__all__ = [
    "cross_entropy",
    "dice_loss",
    "label_smooth",
    "nll_loss",
    "npair_loss",
    "softmax_with_cross_entropy",
]


def label_smooth(
    label: Tensor, prior_dist: Tensor | None = None, epsilon: float = 0.1, name: str | None = None
) -> Tensor:
    """Mixes each distribution along the last axis with a share `epsilon` of the prior or of the
    uniform distribution."""
    if not 0 <= epsilon <= 1:
        raise ValueError(f"label_smooth: epsilon is in [0, 1], not {epsilon}")
    if prior_dist is not None:
        share = ops.flatten(prior_dist, (0, -1)) * epsilon
    else:
        share = epsilon / ops.full(dims_of(label)[-1], [], dtypes.float64)
    kept = label * (1.0 - epsilon)
    return deliver(kept + as_dtype_of(share, kept), name)


def _hard_losses(
    scores: Tensor, label: Tensor, ignore_index: int, use_softmax: bool, smoothing: float
) -> Tensor:
    if use_softmax and not smoothing:
        return ops.cross_entropy(scores, label, ignore_index)
    counts, classes = counted(label, ignore_index)
    if not smoothing:
        return -ops.log(ops.where(counts, labelled("cross_entropy", scores, classes), 1))
    logs = ops.log_softmax(scores, -1) if use_softmax else ops.log(scores)
    own, mean = labelled("cross_entropy", logs, classes), ops.mean(logs, -1, False)
    return ops.where(counts, own * (smoothing - 1) - mean * smoothing, 0)


def _hard_weights(label: Tensor, weight: Tensor, ignore_index: int, smoothing: float) -> Tensor:
    counts, classes = counted(label, ignore_index)
    weights = ops.gather(weight, classes, 0)
    if smoothing:
        weights = weights * (1 - smoothing) + ops.mean(weight, None, False) * smoothing
    return weights * counts


def _soft_losses(scores: Tensor, target: Tensor, use_softmax: bool) -> Tensor:
    logs = ops.log_softmax(scores, -1) if use_softmax else ops.log(ops.where(target, scores, 1))
    # A class that is masked out and has no chance adds 0, not 0 times infinity.
    logs = ops.where(ops.logical_or(target, ops.isfinite(logs)), logs, 0)
    return -ops.sum(logs * target, -1, False)


def _check_options(ignore_index: int, soft_label: bool, label_smoothing: float) -> None:
    if soft_label and ignore_index > 0:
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
    distribution for each row, which gets no gradient. `weight` has one factor for each class. A
    row labelled `ignore_index` has no loss; as in Paddle, an unweighted mean counts it if that is
    negative.
    """
    rank = input.ndim
    has_axis = label.ndim == rank
    if soft_label or label_smoothing:
        is_table = has_axis and rank > 0 and label.shape[axis] > 1
        soft_label = soft_label or is_table or label.dtype in dtypes.FLOATS
        _check_options(ignore_index, soft_label, label_smoothing)
    if rank == 0 or not (has_axis or (label.ndim == rank - 1 and not soft_label)):
        raise ValueError(
            f"(InvalidArgument) cross_entropy: labels of shape {label.shape} "
            f"do not fit an input of shape {input.shape}"
        )
    moves = axis not in (-1, rank - 1)
    if moves:
        input = move_axis("cross_entropy", input, axis, -1)
        label = move_axis("cross_entropy", label, axis, -1) if has_axis else label
    if weight is not None:
        check_class_weights("cross_entropy", weight, input.shape[-1])
    weights = None
    if soft_label:
        check_shape("cross_entropy", "soft labels", label, input.shape)
        target = as_dtype_of(label.detach(), input)
        target = label_smooth(target, None, label_smoothing) if label_smoothing else target
        losses = _soft_losses(input, target, use_softmax)
        weights = None if weight is None else ops.sum(target * weight, -1, False)
    else:
        label = ops.squeeze(label, -1) if has_axis else label
        losses = _hard_losses(input, label, ignore_index, use_softmax, label_smoothing)
        if weight is not None:
            weights = _hard_weights(label, weight, ignore_index, label_smoothing)
    if weights is not None:
        losses = losses * weights
    elif ignore_index >= 0 and not soft_label:
        weights = ops.not_equal(label, ignore_index)
    if reduction == "none" and (has_axis or label_smoothing):
        losses = ops.unsqueeze(losses, axis)
    return reduced("cross_entropy", losses, reduction, name, weights)


def softmax_with_cross_entropy(
    logits: Tensor,
    label: Tensor,
    soft_label: bool = False,
    ignore_index: int = -100,
    numeric_stable_mode: bool = True,
    return_softmax: bool = False,
    axis: int = -1,
) -> Tensor | tuple[Tensor, Tensor]:
    """Each row's `cross_entropy`, with `axis` kept at size 1, and if asked the softmax too.

    It is stable whatever `numeric_stable_mode` is, and `ignore_index` is for hard labels only.
    """
    if label.ndim == logits.ndim - 1:
        label = ops.unsqueeze(label, axis)
    ignored = -100 if soft_label else ignore_index
    losses = cross_entropy(logits, label, None, ignored, "none", soft_label, axis)
    return (losses, ops.softmax(logits, axis)) if return_softmax else losses


def nll_loss(
    input: Tensor,
    label: Tensor,
    weight: Tensor | None = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """Minus the labelled class's entry in log-probabilities of shape [batch, classes, ...].

    `weight` has one factor for each class. The mean leaves out rows labelled `ignore_index`.
    """
    if input.ndim < 2 or input.shape[1] == 0:
        raise ValueError(f"(InvalidArgument) nll_loss: the shape {input.shape} has no classes")
    check_class_weights("nll_loss", weight, input.shape[1])
    if label.ndim == input.ndim:
        label = ops.squeeze(label, 1 if label.shape[1] == 1 else -1)
    weights, classes = counted(label, ignore_index)
    logs = labelled("nll_loss", move_axis("nll_loss", input, 1, -1), classes)
    losses = ops.where(weights, -logs, 0)
    if weight is not None:
        weights = _hard_weights(label, weight, ignore_index, 0)
        losses = losses * weights
    return reduced("nll_loss", losses, reduction, name, weights)


def dice_loss(
    input: Tensor, label: Tensor, epsilon: float = 1e-05, name: str | None = None
) -> Tensor:
    """One minus the mean Dice coefficient of probabilities [batch, ..., classes] and class numbers
    [batch, ..., 1]."""
    if input.ndim < 2:
        raise ValueError(f"(InvalidArgument) dice_loss: the shape {input.shape} has no classes")
    check_shape("dice_loss", "the labels", label, [*input.shape[:-1], 1])
    truth, axes = one_hot(label[..., 0], dims_of(input)[-1]), range(1, input.ndim)
    truth = as_dtype_of(truth, input)
    overlap = ops.sum(input * truth, axes, False)
    sizes = ops.sum(input, axes, False) + ops.sum(truth, axes, False)
    return reduced("dice_loss", 1 - 2 * overlap / (sizes + epsilon), "mean", name)


def npair_loss(anchor: Tensor, positive: Tensor, labels: Tensor, l2_reg: float = 0.002) -> Tensor:
    """The cross entropy of each anchor's products with all positives, against those that share its
    label, plus a penalty on the embeddings' squares."""
    check_shape("npair_loss", "the anchors", anchor, [-1, -1])
    if anchor.size == 0 or positive.size == 0:
        raise ValueError("(InvalidArgument) npair_loss: the embeddings cannot be empty")
    labels = ops.flatten(labels, (0, -1))
    alike = ops.cast(ops.equal(labels[:, None], labels), anchor.dtype)
    products = ops.matmul(anchor, positive, False, True)
    loss = cross_entropy(products, alike / ops.sum(alike, 1, True), soft_label=True)
    squares = ops.sum(ops.square(anchor) + ops.square(positive), 1, False)
    return loss + ops.mean(squares, None, False) * (l2_reg / 4)
