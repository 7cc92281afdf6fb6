"""The ops on ragged batches. A case has the rows and their offsets, and looks at the result's rows.

test_ragged_properties.py checks the result's LoD, and nested ones.
"""

from functools import partial

import numpy as np
import op_references as ref
from op_calls import LARGE, Input, data, index, offsets
from op_table import case
from op_values import INTEGERS, REAL

from umiak._C import ops

X, CUBE, CUTS = data("nm"), data("nbm"), offsets("k", "n")
SHARED_BY_THREADS = [{**LARGE, "k": 17, "l": 257}]


def dense(result):
    return list(map(dense, result)) if isinstance(result, list) else ops.lod_reset(result, False)


def cut(rows, cuts):
    return ops.lod_reset(rows, cuts, False)


def joined(parts, like):
    return np.concatenate([like[:0], *parts])


def on_sequences(op, reference, *arguments, through=None, **properties):
    """Unless `through` calls the op, the first two arguments are its first, and their offsets."""
    call = through or (lambda rows, cuts, *rest: getattr(ops, op)(cut(rows, cuts), *rest))
    properties.setdefault("large", SHARED_BY_THREADS)
    properties.update(lod=False, sized_by_data=True, through=lambda *given: dense(call(*given)))
    case(op, reference, *arguments, **properties)


def each_sequence(formula):
    def reference(x, cuts, *rest):
        parts = [formula(part, *rest) for part in ref.segments(x, cuts)]
        return joined(parts, formula(x[:0], *rest))

    return reference


def softmax(x):
    weights = np.exp(x - x.max(0, initial=-np.inf))
    return weights / weights.sum(0)


def windows(x, start, size, outside=0):
    places = np.arange(len(x))[:, None] + start + np.arange(size)
    padded = np.concatenate([x, np.full([1, *x.shape[1:]], outside)])
    return padded[np.where((places >= 0) & (places < len(x)), places, -1)]


def conv(x, weight, bias, start, size):
    return np.tensordot(windows(x, start, size), weight, 2) + bias


def flat_conv(x, cuts, weight, *rest):
    return ops.sequence_conv(cut(x, cuts), ops.flatten(weight, [0, 1]) if weight.ndim else x, *rest)


def row_conv(x, weight):
    ref.need(len(weight) > 0)
    return (windows(x, 0, len(weight)) * weight).sum(1)


def padded_row_conv(x, weight):
    ref.need(x.ndim == 3 and len(weight) > 0)
    return joined([row_conv(steps, weight)[None] for steps in x], x)


def concat(x, x_cuts, y, y_cuts):
    pairs = zip(ref.segments(x, x_cuts), ref.segments(y, y_cuts))
    return joined([part for pair in pairs for part in pair], x)


def halves(x, cuts):
    half = ops.floor_divide(cuts[1:] - cuts[:-1], 2)
    return ops.sequence_slice(cut(x, cuts), half, half)


def expand(x, x_cuts, y, y_cuts, _):
    pairs = zip(ref.segments(x, x_cuts), ref.segments(y, y_cuts))
    return joined([part for part, repeats in pairs for _ in repeats], x)


def expand_as(x, y, cuts):
    return np.repeat(x, [len(part) for part in ref.segments(y, cuts)], 0)


def pad(x, cuts, value, _):
    parts = ref.segments(x, cuts)
    padded = np.zeros([len(parts), max(map(len, parts), default=0), *x.shape[1:]]) + value
    for steps, part in zip(padded, parts):
        steps[: len(part)] = part
    return [padded, np.diff(cuts)]


def unpad(x, lengths):
    ref.need(x.ndim > 1 and (lengths <= x.shape[1]).all())
    return joined([steps[:n] for steps, n in zip(x, lengths)], np.zeros([0, *x.shape[2:]]))


def scatter(x, places, updates, cuts):
    result = np.array(x)
    for row, at, terms in zip(result, ref.segments(places, cuts), ref.segments(updates, cuts)):
        np.add.at(row, at, terms)
    return result


def embedding_pool(ids, cuts, table, padding, sparse, pool):
    return ref.pool_segments(ref.embedding(ids, table, padding, sparse), cuts, pool, 0)


def patches(images, *_):
    ref.need(images.ndim == 4 and images.shape[2] > 1 and images.shape[3] > 1)
    views = np.lib.stride_tricks.sliding_window_view(images, (2, 2), (2, 3))[:, :, :, ::2]
    rows = views.transpose(0, 2, 3, 1, 4, 5)
    return rows.reshape(np.prod(rows.shape[:3]), 4 * images.shape[1])


def relabelled(x, cuts, _):
    return joined(ref.segments(x, cuts), x)


def reshape(x, _):
    return x.reshape(x.size // 2, 2)


def lengths(draw):
    return Input(draw.rng.integers(0, draw.dims("b")[0] + 1, draw.shape("n")), "int32")


on_reals = partial(on_sequences, takes=REAL, slack=4)
on_ids = partial(on_sequences, takes=INTEGERS, differentiable=False, large=[{**LARGE, "n": 20001}])
ROW_IDS, OTHER_CUTS = index("l", "m", negative=False), offsets("k", "l")

# fmt: off
on_sequences("lod_from", relabelled, X, CUTS, False, through=ops.lod_from)
on_sequences("sequence_reshape", each_sequence(reshape), data("nm2"), CUTS, 2)
on_sequences("sequence_reverse", each_sequence(lambda x: x[::-1]), CUBE, CUTS)
on_sequences("sequence_concat", concat, X, CUTS, data("lm"), OTHER_CUTS,
             through=lambda x, a, y, b: ops.sequence_concat(cut(x, a), cut(y, b)))
on_sequences("sequence_slice", each_sequence(lambda x: x[len(x) // 2 :][: len(x) // 2]), X, CUTS,
             through=halves)
on_sequences("sequence_expand", expand, X, CUTS, ROW_IDS, OTHER_CUTS, -1,
             through=lambda x, a, y, b, level: ops.sequence_expand(cut(x, a), cut(y, b), level))
on_sequences("sequence_expand_as", expand_as, data("km"), ROW_IDS, OTHER_CUTS,
             through=lambda x, y, cuts: ops.sequence_expand_as(x, cut(y, cuts)))
on_sequences("sequence_pad", pad, X, CUTS, data("m", coarse=True), -1)
on_sequences("sequence_unpad", unpad, CUBE, lengths, through=ops.sequence_unpad)
on_sequences("sequence_scatter", scatter, data("km"), ROW_IDS, data("l"), OTHER_CUTS,
             through=lambda x, at, terms, c: ops.sequence_scatter(x, cut(at, c), cut(terms, c)))
on_sequences("image_to_sequences", patches, data("bknm"), [2, 2], [1, 2], [0] * 4, [1, 1], [1, 1],
             through=ops.image_to_sequences, large=[{**LARGE, "k": 2, "m": 31}])

on_reals("sequence_softmax", each_sequence(softmax), X, CUTS)
on_reals("sequence_conv", each_sequence(conv), X, CUTS, data("3mb"), data("b"), -1, 3,
         through=flat_conv)
on_reals("row_conv", each_sequence(row_conv), X, CUTS, data("bm"))
case("row_conv", padded_row_conv, CUBE, data("3m"), takes=REAL, slack=4)
for pool, padding, sparse in [(ref.SUM, -1, False), (ref.AVERAGE, 2, True), (ref.SQRT, 2, False)]:
    on_reals("embedding_pool", embedding_pool, index("lb", "n", negative=False), OTHER_CUTS, X,
             padding, sparse, pool)

on_ids("sequence_enumerate", each_sequence(lambda x, size, pad: windows(x, 0, size, pad)),
       data("n"), CUTS, 3, 5)
on_ids("sequence_erase", each_sequence(lambda x, tokens: x[~np.isin(x[:, 0], tokens)]),
       data("n1"), CUTS, [5, 2, 0])
# fmt: on
