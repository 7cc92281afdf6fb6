"""The cross entropy of a softmax, which 1.x scripts write in two steps.

1.x kept each probability above exp(-64), so the loss stayed finite and kept its gradient however
wrong a prediction was. Working from the logits does the same, at no cost to the softmax.
"""

from __future__ import annotations

from .._C import Tensor, ops
from ..nn import functional

_MOST_LOSS = 64.0


def entropy_from_logits(probabilities: Tensor, label: Tensor, ignore_index: int) -> Tensor | None:
    """Each row's loss for class numbers; or None, unless `softmax_of` gave the probabilities."""
    logits, *versions = vars(probabilities).get("_logits", [None])
    if logits is None or probabilities.stop_gradient != logits.stop_gradient:
        return None
    if versions != [logits._value_index, probabilities._value_index]:  # one has been assigned to
        return None
    loss = functional.cross_entropy(logits, label, None, ignore_index, "none")
    return loss - ops.maximum(loss.detach() - _MOST_LOSS, 0)


def softmax_of(logits: Tensor, probabilities: Tensor) -> Tensor:
    """The probabilities, which now know that they are the logits' softmax along the last axis."""
    probabilities._logits = (logits, logits._value_index, probabilities._value_index)
    return probabilities
