"""Convolution, pooling, the norms, dropout and attention."""

import math
from functools import partial

import numpy as np
from op_calls import LARGE, SEED, data, offsets
from op_references import philox
from op_table import X, at_least_float32, case
from op_values import REAL

import layer_references as ref
from umiak._C import ops


def kept(shape, p):
    count = math.prod(shape)
    words = np.ascontiguousarray(philox([-(-count // 8)], SEED).T)
    return (words.view(np.uint16).ravel()[:count] >= round(p * 65536)).reshape(shape)


def dropout(x, p, axes, upscale, training):
    ref.need(all(axis < max(x.ndim, 1) for axis in axes))
    if not training:
        return x * (1 if upscale else 1 - p)
    shape = [dim if axis in axes or not axes else 1 for axis, dim in enumerate(x.shape)]
    return x * kept(shape, p) / (1 - p if upscale else 1)


def attention(q, k, v, *rest):
    *added, scale, p, causal, training = rest
    ref.need(q.ndim == 4)
    shape = [len(q), q.shape[2], q.shape[1], k.shape[1]]
    factors = kept(shape, p) / (1 - p) if training else 1
    return ref.attention(q, k, v, sum(added), scale, causal, factors)


def ragged_attention(q, k, v, query_cuts, key_cuts, scale, p, causal):
    for x, cuts in (q, query_cuts), (k, key_cuts):
        ref.need(x.ndim == 3 and cuts[-1] == len(x))
    queries, keys = np.diff(query_cuts), np.diff(key_cuts)
    shape = [len(queries), q.shape[1], queries.max(initial=0), keys.max(initial=0)]
    factors = kept([*shape[:2], shape[2] * shape[3]], p) / (1 - p)
    result = np.zeros([*q.shape[:2], v.shape[2]])
    for i, (n, m) in enumerate(zip(queries, keys)):
        own, seen = slice(*query_cuts[i : i + 2]), slice(*key_cuts[i : i + 2])
        draws = factors[i, :, : n * m].reshape(shape[1], n, m)
        result[own] = ref.attention(
            q[None, own], k[None, seen], v[None, seen], 0, scale, causal, draws
        )[0]
    return result


def attend_ragged(q, k, v, query_cuts, key_cuts, *rest):
    q, k = ops.lod_reset(q, query_cuts, False), ops.lod_reset(k, key_cuts, False)
    return ops.lod_reset(ops.attention(q, k, v, *rest, True), False)


def first(function):
    return lambda *arguments: function(*arguments)[0]


layer = partial(case, takes=REAL, slack=4, large=[{"b": 3, "n": 37, "m": 19, "k": 21, "l": 41}])
IMAGE, CHANNELS = data("bmnl"), data("m")

# fmt: off
layer("conv", ref.conv, IMAGE, data("km23"), data("k"), [2, 1], [1, 0, 2, 1], [1, 2], 1)
layer("conv", ref.conv, data("b4l"), data("623"), data("6"), [2], [], [1], 2)
layer("conv", ref.conv, data("b9nkl"), data("91122"), data("9"), [1, 2, 1], [1] * 6, [1, 1, 1], 9)
layer("conv_transpose", ref.conv_transpose, IMAGE, data("mk32"), data("k"),
      [2, 3], [1, 0, 0, 1], [1, 2], 1, [], [1, 2])
layer("conv_transpose", ref.conv_transpose, data("b9l"), data("913"), data("9"),
      [2], [1, 1], [3], 9, [], [2])

for windows in ([3, 2], [2, 1], [1, 1, 0, 1], False, False), ([2, 3], [], [], False, True):
    layer("max_pool", first(ref.max_pool), IMAGE, *windows, through=first(ops.max_pool))
    for exclusive in (False, True):
        layer("avg_pool", ref.avg_pool, IMAGE, *windows, exclusive)
layer("avg_pool", ref.avg_pool, data("bmnkl"), [2, 2, 3], [2, 2, 2], [1, 0] * 3, True, False, False)

layer("layer_norm", ref.layer_norm, data("bnm"), CHANNELS, CHANNELS, -1, 0.01, large=[LARGE])
layer("layer_norm", ref.layer_norm, data("n23"), data("6"), data("6"), 1, 0.01)
layer("group_norm", ref.group_norm, data("b6nl"), data("6"), data("6"), 2, 0.01,
      large=[{**LARGE, "l": 53}])
statistic = partial(data, "m", coarse=True, dtype=at_least_float32)
for x in (IMAGE, data("lm")):
    for training in (False, True):
        layer("batch_norm", first(ref.batch_norm), x, CHANNELS, CHANNELS, statistic(),
              statistic(low=1, high=4), 0.01, training, through=first(ops.batch_norm))
case("moving_average", lambda old, new, momentum: old * momentum + new * (1 - momentum), X, X, 0.75,
     takes=REAL, writes=[0], differentiable=False, slack=2)

for options in ([], True, True), ([0], False, True), ([], False, False):
    case("dropout", dropout, X, 0.5, *options, takes=REAL)

heads = partial(layer, large=[{"b": 2, "n": 201, "m": 3, "k": 21, "l": 113}])
QKV = data("bnmk"), data("blmk"), data("blm3")
heads("attention", attention, *QKV, 0.25, 0.5, True, False)
heads("attention", attention, *QKV, data("b1nl"), 0.25, 0.5, False, True)
ROWS = data("nmk"), data("lmk"), data("lm3")
for causal in (False, True):
    heads("attention", ragged_attention, *ROWS, offsets("b", "n"), offsets("b", "l"),
          0.25, 0.5, causal, through=attend_ragged, lod=False)
# fmt: on
