"""Metrics that a program computes."""

from __future__ import annotations

from ... import metric
from ..._C import Tensor, ops
from ...framework import dtypes
from ...nn.functional._losses import check_shape, checked_classes
from ...static.metrics import auc
from ...tensor._shapes import flat
from .._results import put

__all__ = ["accuracy", "auc", "mean_iou"]


def accuracy(
    input: Tensor,
    label: Tensor,
    k: int = 1,
    correct: Tensor | None = None,
    total: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """The share of the rows whose label is among their k best classes.

    `correct` and `total`, if given, receive the two counts.
    """
    counts = [ops.empty([0], dtypes.int32) for _ in range(2)]
    share = metric.accuracy(input, label, k, counts[0], counts[1], name)
    for count, out in zip(counts, (correct, total)):
        if out is not None:
            put(count, None, out)
    return share


def mean_iou(input: Tensor, label: Tensor, num_classes: int) -> tuple[Tensor, Tensor, Tensor]:
    """The mean intersection over union of the classes that occur, and two counts for each class.

    The first is of the elements that only one of `input` and `label` gives it, the second of both.
    """
    guess, truth = (
        checked_classes("mean_iou", flat(x.detach()), num_classes) for x in (input, label)
    )
    check_shape("mean_iou", "the flattened labels", truth, guess.shape)

    def counted(classes: Tensor, chosen: Tensor) -> Tensor:
        zeros = ops.full(0, [num_classes], dtypes.int32)
        return ops.scatter(zeros, ops.cast(chosen, dtypes.int32), classes, 0, True)

    differs = ops.not_equal(guess, truth)
    wrong, correct = counted(guess, differs) + counted(truth, differs), counted(truth, ~differs)
    union = ops.cast(wrong + correct, dtypes.float32)
    return (correct / union.clip(1)).sum() / (union > 0).sum().clip(1), wrong, correct
