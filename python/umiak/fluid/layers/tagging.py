"""Tagging and transcription: CRF, CTC and their metrics.

Each takes ragged batches, or padded ones with their lengths.
"""

from __future__ import annotations

from collections.abc import Sequence

from ... import tensor
from ..._C import Tensor, ops
from ...nn.functional.sequence_distance import edit_distance
from ...static.crf import crf_decoding, linear_chain_crf
from ...tensor._arguments import deliver, present

__all__ = [
    "chunk_eval",
    "crf_decoding",
    "ctc_greedy_decoder",
    "edit_distance",
    "linear_chain_crf",
    "warpctc",
]

# In the order of the C library's um_chunk_scheme.
_SCHEMES = ["plain", "IOB", "IOE", "IOBES"]


def chunk_eval(
    input: Tensor,
    label: Tensor,
    chunk_scheme: str,
    num_chunk_types: int,
    excluded_chunk_types: Sequence[int] | None = None,
    seq_length: Tensor | None = None,
) -> tuple[Tensor, ...]:
    """Precision, recall and F1, then the counts of predicted, labelled and correct chunks.

    The scheme gives each type of chunk its tags, in this order: "IOB" has begin and inside, "IOE"
    inside and end, "IOBES" begin, inside, end and single, and "plain" has one. The tag after those
    of the last type is outside any chunk.
    """
    if chunk_scheme not in _SCHEMES:
        raise ValueError(f"chunk_eval: {chunk_scheme!r} is not one of {', '.join(_SCHEMES)}")
    options = _SCHEMES.index(chunk_scheme), num_chunk_types, excluded_chunk_types
    return tuple(ops.chunk_eval(input, label, *present(seq_length), *options))


def warpctc(
    input: Tensor,
    label: Tensor,
    blank: int = 0,
    norm_by_times: bool = False,
    input_length: Tensor | None = None,
    label_length: Tensor | None = None,
) -> Tensor:
    """The CTC loss of each sequence of logits, as [batch, 1]. Padded logits have time first.

    A sequence with too few frames for its labels has no loss. `norm_by_times` divides each
    gradient, but not the loss, by the number of frames.
    """
    return ops.warpctc(input, label, *present(input_length, label_length), blank, norm_by_times)


def ctc_greedy_decoder(
    input: Tensor,
    blank: int,
    input_length: Tensor | None = None,
    padding_value: int = 0,
    name: str | None = None,
) -> Tensor | tuple[Tensor, Tensor]:
    """The likeliest class of each frame, with repeats merged and then blanks dropped.

    A ragged batch gives a ragged one. A padded batch gives a padded one, and its lengths.
    """
    classes = tensor.argmax(input, -1, keepdim=True)
    ids, lengths = ops.ctc_align(classes, *present(input_length), blank, True, padding_value)
    return deliver(ids, name) if input_length is None else (deliver(ids, name), lengths)
