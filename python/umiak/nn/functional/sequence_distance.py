"""How far sequences of ids are from their labels."""

from __future__ import annotations

from collections.abc import Sequence

from ..._C import Tensor, ops
from ...tensor import numel
from ...tensor._arguments import present

__all__ = ["edit_distance"]


def edit_distance(
    input: Tensor,
    label: Tensor,
    normalized: bool = True,
    ignored_tokens: Sequence[int] | None = None,
    input_length: Tensor | None = None,
    label_length: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    """The Levenshtein distance of each sequence from its label, [batch, 1], and their count, [1].

    Both batches are ragged, or both are padded and have their lengths. `ignored_tokens` are left
    out first. `normalized` divides by the length of the label, or by 1 if that is empty.
    """
    lengths = present(input_length, label_length)
    distances = ops.edit_distance(input, label, *lengths, normalized, ignored_tokens)
    return distances, ops.reshape(numel(distances), [1])
