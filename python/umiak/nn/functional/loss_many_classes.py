"""Losses for very many classes, as in word and face models."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..._C import Tensor, ops
from ...framework import dtypes
from ...tensor._arguments import deliver, dims_of
from ...tensor._shapes import counting
from ._losses import (
    as_dtype_of,
    before_first_negative,
    check_shape,
    checked_classes,
    labelled,
    reduced,
    widened,
)
from .common import linear

__all__ = [
    "adaptive_log_softmax_with_loss",
    "class_center_sample",
    "hsigmoid_loss",
    "margin_cross_entropy",
]


def _complete_tree_paths(label: Tensor, num_classes: int) -> tuple[Tensor, Tensor]:
    """In a heap, class c is node c + num_classes; its bits spell its path, from the leaf up."""
    classes = checked_classes("hsigmoid_loss", ops.flatten(label, (0, -1)), num_classes)
    nodes = ops.right_shift(
        classes[:, None] + num_classes, counting((num_classes - 1).bit_length())
    )
    return ops.right_shift(nodes, 1) - 1, nodes & 1


def hsigmoid_loss(
    input: Tensor,
    label: Tensor,
    num_classes: int,
    weight: Tensor,
    bias: Tensor | None = None,
    path_table: Tensor | None = None,
    path_code: Tensor | None = None,
    is_sparse: bool = False,
    name: str | None = None,
) -> Tensor:
    """The hierarchical sigmoid: the logistic losses along each row's path in a tree, as [batch, 1].

    The tree is complete and binary, unless `path_table` has each row's nodes, ended by -1, and
    `path_code` its turns. As in Paddle, a path adds log 2 for each step that it is shorter than
    the longest. With `is_sparse`, the weight's gradient holds only the rows that were read.
    """
    if (path_table is None) != (path_code is None):
        raise ValueError("hsigmoid_loss: path_table and path_code are given together")
    if path_table is None or path_code is None:
        if num_classes < 2:
            raise ValueError(f"hsigmoid_loss: a tree cannot have {num_classes} classes")
        path_table, path_code = _complete_tree_paths(label, int(num_classes))
    check_shape("hsigmoid_loss", "the input", input, [path_table.shape[0], weight.shape[-1]])
    check_shape("hsigmoid_loss", "path_code", path_code, path_table.shape)
    on_path = before_first_negative(path_table)
    nodes = ops.where(on_path, path_table, 0)
    logits = ops.sum(input[:, None] * ops.embedding(nodes, weight, -1, is_sparse), -1, False)
    if bias is not None:
        logits = logits + ops.gather(ops.flatten(bias, (0, -1)), nodes, 0)
    towards = ops.where(on_path, logits * ops.where(path_code, 1, -1), 0)
    return deliver(-ops.sum(ops.log_sigmoid(towards), -1, True), name)


def _check_alone(function: str, group: Any) -> None:
    if group is not None and group is not False and not hasattr(group, "is_member"):
        raise ValueError(f"{function}: group is None, False or a process group, not {group!r}")
    if getattr(group, "nranks", 1) > 1:
        raise NotImplementedError(f"{function}: umiak cannot split classes between processes")


def margin_cross_entropy(
    logits: Tensor,
    label: Tensor,
    margin1: float = 1.0,
    margin2: float = 0.5,
    margin3: float = 0.0,
    scale: float = 64.0,
    group: Any = None,
    return_softmax: bool = False,
    reduction: str | None = "mean",
) -> Tensor | tuple[Tensor, Tensor]:
    """The loss of ArcFace and its kin: the cross entropy of cosines times `scale`, after that of
    the labelled class's angle has become cos(margin1 * angle + margin2) - margin3."""
    function = "margin_cross_entropy"
    _check_alone(function, group)
    cosines = widened(logits)
    label = ops.squeeze(label, -1) if label.ndim == logits.ndim else label
    own = labelled(function, cosines, label)
    if margin1 != 1 or margin2 != 0:
        edge = 1 - (2**-53 if own.dtype is dtypes.float64 else 2**-24)  # acos is vertical at 1
        own = ops.cos(ops.acos(ops.clip(own, -edge, edge)) * margin1 + margin2)
    is_own = ops.equal(label[..., None], counting(dims_of(logits)[-1]))
    scores = ops.where(is_own, (own - margin3)[..., None], cosines) * scale
    losses = ops.cross_entropy(scores, label, -1)[..., None]
    loss = as_dtype_of(reduced(function, losses, reduction or "none", None), logits)
    return (loss, as_dtype_of(ops.softmax(scores, -1), logits)) if return_softmax else loss


def class_center_sample(
    label: Tensor, num_classes: int, num_samples: int, group: Any = None
) -> tuple[Tensor, Tensor]:
    """Each label's place in a sample of classes, and that sample: all the classes that occur, in
    order, then others at random until there are `num_samples`."""
    function = "class_center_sample"
    _check_alone(function, group)
    check_shape(function, "the labels", label, [-1])
    if not 0 < num_samples <= num_classes:
        raise ValueError(f"{function}: {num_samples} of {num_classes} classes cannot be sampled")
    if label.size == 0:
        raise ValueError(f"{function}: there are no labels")
    given, classes = checked_classes(function, label, num_classes), counting(num_classes)
    keys = ops.uniform([num_classes], dtypes.float64, 0, 1, 0)
    keys = ops.scatter(keys, given - num_classes, given, 0, False)
    order = keys.argsort()
    count = ops.maximum(ops.sum(keys < 0, None, False), num_samples)
    places = ops.gather(ops.scatter(classes, classes, order, 0, False), given, 0)
    return as_dtype_of(places, label), as_dtype_of(ops.slice(order, (0, 0, count, 1)), label)


def cluster_logits(x: Tensor, weights: Sequence[Tensor]) -> Tensor:
    """The scores within one cluster of an adaptive softmax, through its narrow projection."""
    return linear(linear(x, weights[0]), weights[1])


def adaptive_log_softmax_with_loss(
    input: Tensor,
    label: Tensor,
    head_weight: Tensor,
    tail_weights: Sequence[Sequence[Tensor]],
    cutoffs: Sequence[int],
    head_bias: Tensor | None = None,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """Each row's log-probability of its label, and their negated mean, by an adaptive softmax.

    The head scores the classes below `cutoffs[0]` and one cluster for each later cutoff. A cluster
    has two matrices in `tail_weights`, and is evaluated only for the rows labelled in it.
    """
    function = "adaptive_log_softmax_with_loss"
    check_shape(function, "the input", input, [-1] if input.ndim < 2 else [-1, -1])
    check_shape(function, "the labels", label, input.shape[:-1])
    if len(tail_weights) < len(cutoffs) - 1:
        raise ValueError(f"{function}: the cutoffs {cutoffs} need {len(cutoffs) - 1} tails")
    x = input if label.ndim else input[None]
    classes = in_head = checked_classes(function, ops.flatten(label, (0, -1)), cutoffs[-1])
    losses = ops.full_like(classes, 0, x.dtype)
    for cluster, (low, high) in enumerate(zip(cutoffs, cutoffs[1:])):
        inside = (classes >= low) & (classes < high)
        rows = ops.nonzero(inside)[:, 0]
        logits = cluster_logits(ops.gather(x, rows, 0), tail_weights[cluster])
        within = ops.cross_entropy(logits, ops.gather(classes, rows, 0) - low, -1)
        losses = ops.scatter(losses, within, rows, 0, True)
        in_head = ops.where(inside, cutoffs[0] + cluster, in_head)
    losses = ops.cross_entropy(linear(x, head_weight, head_bias), in_head, -1) + losses
    return -(losses if label.ndim else losses[0]), reduced(function, losses, "mean", name)
