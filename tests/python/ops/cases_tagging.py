"""The tagging ops on padded batches. test_tagging.py has the ragged ones."""

from functools import partial

import numpy as np
from cases_alignment import LABELS, aligns, detached, lengths
from op_calls import SMALL, data, index
from op_table import always, case
from op_values import INTEGERS, REAL

import tagging_references as ref
from umiak._C import ops


def sequences(batch, counts):
    if batch.ndim < 2:
        raise ValueError("a padded batch has two dims or more")
    return [row[:count] for row, count in zip(batch, counts)]


def column(values):
    return np.reshape(list(values), (-1, 1))


def padded(rows, width, padding=0):
    return np.reshape([[*row, *[padding] * (width - len(row))] for row in rows], (len(rows), width))


def crf_loss(x, transitions, tags, counts):
    pairs = zip(sequences(x, counts), sequences(tags, counts))
    return column(ref.crf_loss(emissions, transitions, path) for emissions, path in pairs)


def crf_decoding(x, transitions, counts, _):
    return padded([ref.best_path(each, transitions)[1] for each in sequences(x, counts)], 4)


def crf_agreement(x, transitions, tags, counts, _):
    return (crf_decoding(x, transitions, counts, _) == tags) & (np.arange(4) < column(counts))


def viterbi_decode(x, moves, counts, has_ends):
    batch = sequences(x, counts)
    best = [ref.best_path(each, np.vstack([moves[[-1, -2]] * has_ends, moves])) for each in batch]
    paths = padded([path for _, path in best], counts.max(initial=0))
    return [np.array([score for score, _ in best]), paths]


def warpctc(x, labels, frames, counts, blank, _):
    pairs = zip(sequences(np.swapaxes(x, 0, 1), frames), sequences(labels, counts))
    return column(ref.ctc_loss(*pair, blank) for pair in pairs)


def chunk_eval(predictions, labels, counts, scheme, *options):
    pairs = zip(sequences(predictions, counts), sequences(labels, counts))
    return ref.chunk_scores(pairs, list(ref.ROLES)[scheme], *options)


def ctc_align(ids, counts, blank, merge, padding):
    rows = [ref.collapsed(each, blank, merge) for each in sequences(ids, counts)]
    return [padded(rows, ids.shape[1], padding), column(map(len, rows))]


def edit_distance(ids, labels, counts, label_counts, *options):
    pairs = zip(sequences(ids, counts), sequences(labels, label_counts))
    return column(ref.edit_distance(*pair, *options) for pair in pairs)


def ids(shape):
    return data(shape, 0, 4, coarse=True)


tagging = partial(case, takes=REAL, lod=False, large=[{**SMALL, "n": 401}])
decodes = partial(tagging, differentiable=False)
on_ids = partial(decodes, takes=INTEGERS, gives=always("float32"))

# Whole numbers tie often, and sum exactly.
SCORES = data("n43", coarse=True), data("53", coarse=True)
TAGS = index("n4", "3", negative=False, dtype="int32")

# fmt: off
tagging("linear_chain_crf", crf_loss, data("n43"), data("53"), TAGS, lengths(0, 4), slack=4)
decodes("crf_decoding", crf_decoding, *SCORES, lengths(0, 4), True, gives=always("int64"))
decodes("crf_decoding", crf_agreement, *SCORES, TAGS, lengths(0, 4), True, gives=always("int64"))
for has_ends in (False, True):
    decodes("viterbi_decode", viterbi_decode, SCORES[0], data("33", coarse=True), lengths(0, 4),
            has_ends, sized_by_data=True)
aligns("warpctc", warpctc, data("4n4"), LABELS, lengths(0, 4), lengths(0, 2), 3, False,
       through=detached(ops.warpctc))
on_ids("chunk_eval", chunk_eval, ids("n9"), ids("n9"), lengths(0, 9), 1, 2, [0])
on_ids("ctc_align", ctc_align, ids("n9"), lengths(0, 9), 2, True, -1, gives=always("int64"))
on_ids("edit_distance", edit_distance, ids("n9"), ids("n6"), lengths(0, 9), lengths(0, 6),
       True, [1])
# fmt: on
