"""Losses. Those that give a value for each row keep a ragged batch's LoD."""

from __future__ import annotations

from ..._C import Tensor, ops
from ...framework import dtypes
from ...framework.dtypes import DTypeLike
from ...nn import functional
from ...nn.functional import (
    dice_loss,
    log_loss,
    npair_loss,
    softmax_with_cross_entropy,
    square_error_cost,
)
from ...nn.functional._losses import as_dtype_of, check_shape, checked_classes
from ...static._logits import entropy_from_logits
from ...tensor._arguments import deliver, dims_of
from ...tensor._shapes import converted, counting, invalid
from .._results import put

__all__ = [
    "bpr_loss",
    "cross_entropy",
    "dice_loss",
    "huber_loss",
    "kldiv_loss",
    "label_smooth",
    "log_loss",
    "margin_rank_loss",
    "mse_loss",
    "npair_loss",
    "rank_loss",
    "sigmoid_cross_entropy_with_logits",
    "sigmoid_focal_loss",
    "smooth_l1",
    "softmax_with_cross_entropy",
    "square_error_cost",
    "teacher_student_sigmoid_loss",
]


def cross_entropy(
    input: Tensor, label: Tensor, soft_label: bool = False, ignore_index: int = -100
) -> Tensor:
    """Each row's loss, from probabilities and class numbers, or with `soft_label` distributions."""
    if not soft_label and (loss := entropy_from_logits(input, label, ignore_index)) is not None:
        return loss
    ignored = -100 if soft_label else ignore_index
    return functional.cross_entropy(input, label, None, ignored, "none", soft_label, -1, False)


def label_smooth(
    label: Tensor,
    prior_dist: Tensor | None = None,
    epsilon: float = 0.1,
    dtype: DTypeLike = "float32",
    name: str | None = None,
) -> Tensor:
    """Mixes each row with a share `epsilon` of the prior, or of the uniform distribution.

    The result has `dtype`, unless the labels are float64.
    """
    label = label if label.dtype is dtypes.float64 else converted(label, dtype)
    return functional.label_smooth(label, prior_dist, epsilon, name)


def kldiv_loss(
    x: Tensor, target: Tensor, reduction: str = "mean", name: str | None = None
) -> Tensor:
    """target * (log(target) - x). The reduction is "none", "mean", "sum" or "batchmean"."""
    return put(functional.kl_div(x, target, reduction), name)


def mse_loss(input: Tensor, label: Tensor) -> Tensor:
    """The mean of the squared errors."""
    return functional.mse_loss(input, label)


def huber_loss(input: Tensor, label: Tensor, delta: float) -> Tensor:
    """Half of each squared error up to `delta`, and linear beyond."""
    return functional.smooth_l1_loss(input, label, "none", delta)


def smooth_l1(
    x: Tensor,
    y: Tensor,
    inside_weight: Tensor | None = None,
    outside_weight: Tensor | None = None,
    sigma: float | None = None,
) -> Tensor:
    """Each row's sum of absolute errors that are rounded below 1 / sigma², as [batch, 1].

    `inside_weight` scales the errors, and `outside_weight` their losses.
    """
    check_shape("smooth_l1", "y", y, x.shape)
    if x.ndim < 2 or sigma == 0:
        raise invalid("smooth_l1", f"it needs rows and a sigma but 0, not {x.shape} and {sigma}")
    if inside_weight is not None:
        x, y = x * inside_weight.detach(), y * inside_weight.detach()
    losses = functional.smooth_l1_loss(x, y, "none", (sigma or 1) ** -2, is_huber=False)
    if outside_weight is not None:
        losses = losses * outside_weight.detach()
    return ops.sum(losses.flatten(1), 1, True)


def _logistic(logit: Tensor, target: Tensor) -> Tensor:
    return ops.log_sigmoid(-logit) * (target - 1) - ops.log_sigmoid(logit) * target


def sigmoid_cross_entropy_with_logits(
    x: Tensor,
    label: Tensor,
    ignore_index: int = -100,
    name: str | None = None,
    normalize: bool = False,
) -> Tensor:
    """Each element's logistic loss. `normalize` divides by the number that are not ignored."""
    check_shape("sigmoid_cross_entropy_with_logits", "the labels", label, x.shape)
    target = as_dtype_of(label.detach(), x)
    counts = ops.not_equal(target, ignore_index)
    losses = ops.where(counts, _logistic(x, target), 0)
    return deliver(losses / counts.sum().clip(1) if normalize else losses, name)


def sigmoid_focal_loss(
    x: Tensor, label: Tensor, fg_num: Tensor, gamma: float = 2.0, alpha: float = 0.25
) -> Tensor:
    """The focal loss of each logit of [batch, classes], over the number of foreground rows.

    The labels [batch, 1] count classes from 1. A 0 is background, and a -1 is ignored.
    """
    check_shape("sigmoid_focal_loss", "the labels", label, [*x.shape[:-1], 1])
    is_own = ops.equal(label, counting(dims_of(x)[-1]) + 1)
    rows = as_dtype_of(fg_num.detach().clip(1), x)
    losses = functional.sigmoid_focal_loss(x, is_own, rows, alpha, gamma, "none")
    return ops.where(ops.equal(label, -1), 0, losses)


def teacher_student_sigmoid_loss(
    input: Tensor,
    label: Tensor,
    soft_max_up_bound: float = 15.0,
    soft_max_lower_bound: float = -15.0,
) -> Tensor:
    """The logistic loss against a click, plus that against a teacher's score if there is one.

    Without a teacher the label is -2, or -1 for a click; with one it is the score, plus 1 for a
    click. A logit beyond the bounds gets no gradient.
    """
    check_shape("teacher_student_sigmoid_loss", "the labels", label, input.shape)
    x = ops.where(
        (input > soft_max_lower_bound) & (input < soft_max_up_bound), input, input.detach()
    )
    code = as_dtype_of(label.detach(), x)
    has_teacher = code >= 0
    clicked = as_dtype_of(ops.where(has_teacher, code >= 1, code >= -1), x)
    return _logistic(x, clicked) + ops.where(has_teacher, _logistic(x, code - clicked), 0)


def bpr_loss(input: Tensor, label: Tensor, name: str | None = None) -> Tensor:
    """Bayesian personalised ranking: the mean logistic loss of a row's class against each other."""
    check_shape("bpr_loss", "the labels", label, [*input.shape[:-1], 1])
    count = dims_of(input)[-1]
    is_own = ops.equal(checked_classes("bpr_loss", label, count), counting(count))
    own = ops.sum(ops.where(is_own, input, 0), -1, True)
    losses = ops.where(is_own, 0, ops.log_sigmoid(own - input))
    return deliver(ops.sum(losses, -1, True) / (1 - count), name)


def _shaped_like(label: Tensor, score: Tensor) -> Tensor:
    if score.ndim == label.ndim - 1:
        return ops.unsqueeze(score, -1)
    return ops.squeeze(score, -1) if score.ndim == label.ndim + 1 else score


def rank_loss(label: Tensor, left: Tensor, right: Tensor, name: str | None = None) -> Tensor:
    """RankNet's loss, where the label is the chance that `left` ranks above `right`.

    Vectors and columns may be mixed, and the result has the labels' shape.
    """
    left, right = (_shaped_like(label, score) for score in (left, right))
    for role, given in (("right", right), ("the labels", label)):
        check_shape("rank_loss", role, given, left.shape)
    return deliver(_logistic(left - right, as_dtype_of(label.detach(), left)), name)


def margin_rank_loss(
    label: Tensor, left: Tensor, right: Tensor, margin: float = 0.1, name: str | None = None
) -> Tensor:
    """max(0, margin - label * (left - right)), for labels of 1 and -1."""
    return functional.margin_ranking_loss(left, right, label.detach(), margin, "none", name)
