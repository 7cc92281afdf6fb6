"""Ragged batches: rows that a LoD cuts into sequences, with no padding.

Ops that keep rows pass the LoD on, and `static.nn.sequence_pool` folds each sequence into one row.
A batch made from real data is real in static mode too, so it can be fed.
"""

from ..nn.layer.crf import CRF
from ._collating import collate
from ._making import from_lengths, from_offsets, from_sequences

__all__ = ["CRF", "collate", "from_lengths", "from_offsets", "from_sequences"]
