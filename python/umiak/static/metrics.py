"""Metrics that a program accumulates over its runs."""

from __future__ import annotations

from .._C import Tensor, ops
from ..autograd import no_grad
from ..framework import dtypes
from ..framework.program import in_dynamic_mode
from ..tensor.manipulation import concat
from ..utils import unique_name
from .variables import create_global_var


def _area(positives: Tensor, negatives: Tensor, curve: str) -> Tensor:
    """From rows of counts by probability, as `metric.Auc.accumulate` computes it."""
    positives, negatives = (x.sum(0).flip(0).astype(dtypes.float64) for x in (positives, negatives))
    true, false = positives.cumsum(), negatives.cumsum()
    if curve == "PR":
        return (positives * true / (true + false).clip(1)).sum() / true[-1].clip(1)
    return (negatives * (true - positives / 2)).sum() / (true[-1] * false[-1]).clip(1)


def auc(
    input: Tensor,
    label: Tensor,
    curve: str = "ROC",
    num_thresholds: int = 4095,
    topk: int = 1,
    slide_steps: int = 1,
    ins_tag_weight: Tensor | None = None,
) -> tuple[Tensor, Tensor, list[Tensor]]:
    """The area under the curve over all runs, that over the last `slide_steps`, and the counts.

    The last column of `input` is the probability of the label 1. A batch is not counted if its
    `ins_tag_weight` starts with 0. The counts are of positives and negatives, first for the last
    runs and then for all; set them to zero to start again.
    """
    if in_dynamic_mode():
        raise RuntimeError("static.auc needs static mode; in eager mode, use metric.Auc")
    if curve not in ("ROC", "PR"):
        raise ValueError(f"auc: the curve is 'ROC' or 'PR', not {curve!r}")
    if topk != 1 or slide_steps < 0 or num_thresholds < 1:
        raise ValueError("auc: topk must be 1, slide_steps 0 or more, and num_thresholds 1 or more")
    size = num_thresholds + 1

    def counts(rows: int) -> Tensor:
        return create_global_var([rows, size], 0, "int64", True, name=unique_name.generate("auc"))

    recent, totals = [counts(slide_steps or 1) for _ in range(2)], [counts(1) for _ in range(2)]
    with no_grad():
        bins = (input[:, -1].clip(0, 1) * num_thresholds).astype(dtypes.int64)
        is_positive = label.flatten() != 0
        is_real = ops.full(1, [], dtypes.bool_)
        if ins_tag_weight is not None:
            is_real = ins_tag_weight.flatten()[0] != 0
        for chosen, window, total in zip((is_positive, ~is_positive), recent, totals):
            found = bins.bincount(chosen.astype(dtypes.float64), size)
            row = found.astype(dtypes.int64).reshape([1, size])
            moved = concat([window[1:], row]) if slide_steps else window + row
            # Not `store_state`, since a clone for testing must count too.
            window._write(ops.where(is_real, moved, window))
            total._write(ops.where(is_real, total + row, total))
        return (
            _area(totals[0], totals[1], curve),
            _area(recent[0], recent[1], curve),
            recent + totals,
        )
