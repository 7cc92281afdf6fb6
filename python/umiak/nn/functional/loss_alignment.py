"""Losses that sum over every alignment of a sequence's frames with its labels."""

from __future__ import annotations

from ..._C import Tensor, ops
from ...tensor._arguments import present
from ._losses import as_dtype_of, reduced, widened

__all__ = ["ctc_loss", "rnnt_loss"]


def ctc_loss(
    log_probs: Tensor,
    labels: Tensor,
    input_lengths: Tensor | None = None,
    label_lengths: Tensor | None = None,
    blank: int = 0,
    reduction: str = "mean",
    norm_by_times: bool = False,
    zero_infinity: bool = False,
) -> Tensor:
    """Connectionist temporal classification, of logits [frames, batch, classes] against padded
    labels [batch, most labels]. It applies the softmax itself. Without the lengths, both are ragged
    batches: logits [rows, classes], and one label a row.

    A sequence with too few frames for its labels has no loss. The mean is of each loss over its
    number of labels. `norm_by_times` divides each gradient, but not the loss, by the number of
    frames, and `zero_infinity` makes an infinite loss 0.
    """
    logs = ops.log_softmax(widened(log_probs), -1)
    losses = ops.ctc_loss(
        logs, labels, *present(input_lengths, label_lengths), blank, norm_by_times
    )
    if zero_infinity:
        losses = ops.where(ops.isinf(losses), 0, losses)
    if reduction == "mean":
        if label_lengths is None:
            label_lengths = ops.level_offsets(labels, -1).diff()
        losses = losses / ops.maximum(ops.flatten(label_lengths, (0, -1)), 1)
    return reduced("ctc_loss", as_dtype_of(losses, log_probs), reduction, None)


def rnnt_loss(
    input: Tensor,
    label: Tensor,
    input_lengths: Tensor,
    label_lengths: Tensor,
    blank: int = 0,
    fastemit_lambda: float = 0.001,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """The RNN transducer's loss, of log-probabilities [batch, frames, most labels + 1, classes].

    The gradients of labels, as opposed to blanks, are scaled by 1 + `fastemit_lambda`.
    """
    losses = ops.rnnt_loss(input, label, input_lengths, label_lengths, blank, fastemit_lambda)
    return reduced("rnnt_loss", losses, reduction, name)
