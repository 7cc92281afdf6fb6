"""Losses. Those that give a value for each row keep a ragged batch's LoD."""

from __future__ import annotations

from ..._C import Tensor
from ...nn import functional
from ...nn.functional import softmax_with_cross_entropy, square_error_cost

__all__ = ["cross_entropy", "softmax_with_cross_entropy", "square_error_cost"]


def cross_entropy(
    input: Tensor, label: Tensor, soft_label: bool = False, ignore_index: int = -100
) -> Tensor:
    """Each row's loss, from probabilities and class numbers, or with `soft_label` distributions."""
    ignored = -100 if soft_label else ignore_index
    return functional.cross_entropy(input, label, None, ignored, "none", soft_label, -1, False)
