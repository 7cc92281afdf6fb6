"""Beam search over ragged batches, one step at a time."""

from __future__ import annotations

from ... import _C
from ..._C import Tensor
from ...tensor._arguments import deliver, need_tensors
from ...tensor.array import Array, as_tensor_array

__all__ = ["beam_search", "beam_search_decode"]


def beam_search(
    pre_ids: Tensor,
    pre_scores: Tensor,
    ids: Tensor | None,
    scores: Tensor,
    beam_size: int,
    end_id: int,
    level: int = 0,
    is_accumulated: bool = True,
    name: str | None = None,
    return_parent_idx: bool = False,
) -> tuple[Tensor, ...]:
    """The ids and scores of each source's best candidates, and perhaps the rows that they continue.

    A row of `scores` holds the candidates of one prefix, and a sequence of its `level` the prefixes
    of one source. Without `ids`, a candidate's place in its row is its id. Scores that are not
    accumulated are probabilities. A source that has ended gives no rows.
    """
    inputs = [pre_ids, pre_scores, scores] + ([] if ids is None else [ids])
    need_tensors("beam_search", *inputs)
    chosen, totals, parents = _C.beam_search(*inputs, beam_size, end_id, level, is_accumulated)
    return (deliver(chosen, name), totals, parents)[: 3 if return_parent_idx else 2]


def beam_search_decode(
    ids: Array, scores: Array, beam_size: int, end_id: int, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """The ids and scores of whole sentences, from arrays of what each step's `beam_search` gave.

    Their LoD gives each source its sentences, best first, and each sentence its words.
    """
    ids, scores = (as_tensor_array("beam_search_decode", array) for array in (ids, scores))
    words, totals = _C.array_beam_decode(
        ids._handle, scores._handle, beam_size, end_id, scores.dtype
    )
    return deliver(words, name), totals
