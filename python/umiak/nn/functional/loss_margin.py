"""Losses that ask one score or distance to beat another by a margin."""

from __future__ import annotations

from typing import Callable

from ..._C import Tensor, ops
from ...tensor._arguments import dims_of
from ...tensor._shapes import counting
from ._losses import (
    before_first_negative,
    check_class_weights,
    check_shape,
    check_values,
    labelled,
    reduced,
)
from .distance import pairwise_distance

__all__ = [
    "cosine_embedding_loss",
    "hinge_embedding_loss",
    "margin_ranking_loss",
    "multi_label_margin_loss",
    "multi_margin_loss",
    "triplet_margin_loss",
    "triplet_margin_with_distance_loss",
]

Distance = Callable[[Tensor, Tensor], Tensor]


def margin_ranking_loss(
    input: Tensor,
    other: Tensor,
    label: Tensor,
    margin: float = 0.0,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """max(0, margin - label * (input - other)): a label of 1 wants `input` to be the larger."""
    losses = ops.relu(margin - (input - other) * label)
    return reduced("margin_ranking_loss", losses, reduction, name)


def _by_label(label: Tensor, alike: Tensor, unlike: Tensor) -> Tensor:
    return ops.where(ops.equal(label, 1), alike, ops.where(ops.equal(label, -1), unlike, 0))


def hinge_embedding_loss(
    input: Tensor,
    label: Tensor,
    margin: float = 1.0,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """The distance `input` where the label is 1, and what it lacks of `margin` where that is -1."""
    losses = _by_label(label, input, ops.relu(margin - input))
    return reduced("hinge_embedding_loss", losses, reduction, name)


def cosine_embedding_loss(
    input1: Tensor,
    input2: Tensor,
    label: Tensor,
    margin: float = 0,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """For each pair of rows, 1 - cosine if its label is 1, and max(0, cosine - margin) if -1."""
    function = "cosine_embedding_loss"
    check_shape(function, "the labels", label, [-1])
    check_shape(function, "input1", input1, [-1] if input1.ndim < 2 else [-1, -1])
    check_shape(function, "input2", input2, input1.shape)
    first, second = (ops.sum(ops.square(x), -1, False) + 1e-11 for x in (input1, input2))
    cosines = ops.sum(input1 * input2, -1, False) / (ops.sqrt(first) * ops.sqrt(second))
    losses = _by_label(label, 1 - cosines, ops.relu(cosines - margin))
    return reduced(function, losses, reduction, name)


def _triplet_losses(
    function: str, triplet: tuple[Tensor, ...], distance: Distance, margin: float, swap: bool
) -> Tensor:
    anchor, positive, negative = triplet
    if margin < 0:
        raise ValueError(f"{function}: the margin cannot be {margin}")
    check_shape(function, "the positives", positive, anchor.shape)
    check_shape(function, "the negatives", negative, anchor.shape)
    near, far = distance(anchor, positive), distance(anchor, negative)
    if swap:
        far = ops.minimum(far, distance(positive, negative))
    check_values(function, (near < 0) | (far < 0), "a distance cannot be negative")
    return ops.relu(near - far + margin)


def triplet_margin_with_distance_loss(
    input: Tensor,
    positive: Tensor,
    negative: Tensor,
    distance_function: Distance | None = None,
    margin: float = 1.0,
    swap: bool = False,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """`triplet_margin_loss` with any distance; by default, `pairwise_distance`."""
    function = "triplet_margin_with_distance_loss"
    distance = pairwise_distance if distance_function is None else distance_function
    losses = _triplet_losses(function, (input, positive, negative), distance, margin, swap)
    return reduced(function, losses, reduction, name)


def triplet_margin_loss(
    input: Tensor,
    positive: Tensor,
    negative: Tensor,
    margin: float = 1.0,
    p: float = 2,
    epsilon: float = 1e-06,
    swap: bool = False,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """By how much each row's negative fails to be `margin` farther away than its positive.

    With `swap`, the negative's distance is to the nearer of the row and its positive.
    """

    def distance(x: Tensor, y: Tensor) -> Tensor:
        return pairwise_distance(x, y, p, epsilon)

    function = "triplet_margin_loss"
    losses = _triplet_losses(function, (input, positive, negative), distance, margin, swap)
    return reduced(function, losses, reduction, name)


def multi_margin_loss(
    input: Tensor,
    label: Tensor,
    p: int = 1,
    margin: float = 1.0,
    weight: Tensor | None = None,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """The sum over the wrong classes of max(0, margin - right score + wrong score) ** p, over the
    number of classes, times the right class's `weight`."""
    function = "multi_margin_loss"
    check_shape(function, "the input", input, [-1, -1])
    check_class_weights(function, weight, input.shape[1])
    label = ops.flatten(label, (0, -1))
    excess = ops.relu(input - labelled(function, input, label)[:, None] + margin) ** p
    is_right = ops.equal(label[:, None], counting(dims_of(input)[1]))
    losses = ops.mean(ops.where(is_right, 0, excess), 1, False)
    if weight is not None:
        losses = losses * ops.gather(weight, label, 0)
    return reduced(function, losses, reduction, name)


def multi_label_margin_loss(
    input: Tensor, label: Tensor, reduction: str = "mean", name: str | None = None
) -> Tensor:
    """The sum of max(0, 1 - right score + wrong score) over all such pairs, over the number of
    classes. Each row of `label` lists its right classes, and ends at the first -1."""
    function = "multi_label_margin_loss"
    check_shape(function, "the input", input, [-1, -1])
    check_shape(function, "the labels", label, [input.shape[0], -1])
    faults = (label < -1) | (label >= dims_of(input)[1])
    check_values(function, faults, "a label must be a class or -1")
    listed = ops.nonzero(before_first_negative(label))
    rows = listed[:, 0]
    classes = ops.gather(label, rows, listed[:, 1], 0)
    is_right = ops.scatter(ops.full_like(input, 0, input.dtype), 1, rows, classes, 0, False)
    excess = ops.relu(ops.gather(input, rows, 0) - ops.gather(input, rows, classes, 0)[:, None] + 1)
    each = ops.mean(ops.where(ops.gather(is_right, rows, 0), 0, excess), 1, False)
    losses = ops.scatter(ops.full_like(input[:, 0], 0, input.dtype), each, rows, 0, True)
    return reduced(function, losses, reduction, name)
