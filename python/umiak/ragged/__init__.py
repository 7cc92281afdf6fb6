"""Ragged batches: rows that a LoD cuts into sequences, with no padding.

Ops and layers that keep rows pass the LoD on, and `pool` folds each sequence into one row. `x[i]`
is a row, and `sequences(x)[i]` a sequence. A batch made from real data is real in static mode too,
so it can be fed.
"""

from ..nn.layer.crf import CRF
from ..static.sequence import embedding_pool
from ..static.sequence import sequence_concat as concat
from ..static.sequence import sequence_expand as expand
from ..static.sequence import sequence_expand_as as expand_as
from ..static.sequence import sequence_pool as pool
from ..static.sequence import sequence_reverse as reverse
from ..static.sequence import sequence_softmax as softmax
from ._collating import collate
from ._indexing import sequences
from ._making import from_lengths, from_offsets, from_padded, from_sequences
from ._reading import lengths, offsets, positions, rows, to_list, to_padded, values

__all__ = [
    "CRF",
    "collate",
    "concat",
    "embedding_pool",
    "expand",
    "expand_as",
    "from_lengths",
    "from_offsets",
    "from_padded",
    "from_sequences",
    "lengths",
    "offsets",
    "pool",
    "positions",
    "reverse",
    "rows",
    "sequences",
    "softmax",
    "to_list",
    "to_padded",
    "values",
]
