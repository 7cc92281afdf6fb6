"""Copies that rearrange, overlapping views, and indexing along axes and by coordinates."""

from functools import partial

import numpy as np
import op_references as ref
from op_calls import Input, data, index
from op_references import need
from op_table import CUBE, LONG, X, case, coarse, discrete
from op_values import ANY, INTEGERS, ORDERED, encode

from umiak._C import ops
from umiak.framework import dtypes

COMBINE = [None, np.add, np.multiply, np.maximum, np.minimum]


def roll(x, shifts, axes):
    need(all(-max(x.ndim, 1) <= axis < max(x.ndim, 1) for axis in axes))
    return np.roll(x, shifts, axes or None) if x.size > 1 else x


def of_matrices(function):
    def reference(x, diagonal):
        need(x.ndim >= 2)
        return function(x, diagonal)

    return reference


def repeat(x, repeats, axis):
    need(x.ndim > 0)
    return np.repeat(x, repeats, axis)


def windows(x, window):
    axis, length, step = window
    every = np.lib.stride_tricks.sliding_window_view(x, length, axis)
    return every.take(range(0, every.shape[axis], step), axis)


def as_strided(x, arguments):
    offset, rows, columns, down, across = arguments
    return x[offset + down * np.arange(rows)[:, None] + across * np.arange(columns)]


def combined(x, where, updates, combine):
    result = x.copy()
    updates = np.broadcast_to(updates, x[where].shape)
    if combine:
        COMBINE[combine].at(result, where, updates)
    else:
        result[where] = updates
    return result


def scatter_reduce(x, updates, indices, axis, combine):
    return combined(x, ref.place(x, [indices], axis), updates, combine)


def coordinates(x, indices):
    need(indices.ndim > 0)
    return ref.place(x, list(np.moveaxis(indices, -1, 0)), 0)


def along(x, indices, axis):
    places = list(np.indices(x.shape, sparse=True))
    need(x.shape[axis] > 0 or indices.size == 0)
    places[axis] = indices
    return tuple(places)


def take_along_axis(x, indices, axis):
    return x[along(x, indices, axis)] if x.ndim else x[None][indices]


def put_along_axis(x, updates, indices, axis, combine):
    if x.ndim == 0:
        return combined(x[None], indices, updates, combine)[0]
    return combined(x, along(x, indices, axis), updates, combine)


def bincount(ids, weights, least):
    need(ids.ndim == 1)
    return combined(np.zeros(max(least, 1), weights.dtype), ids, weights, 1)


def bincount_of_known_size(ids, weights, least):
    return ops.reshape(ops.bincount(ids, weights, least), [least])


def ids(shape, below):
    return lambda draw: Input(draw.rng.integers(0, below, draw.shape(shape)), draw.dtype)


case("flip", lambda x, axes: np.flip(x, axes) if x.ndim else x, CUBE, [-1])
case("flip", np.flip, CUBE, [0, 2], lod=False)
case("tile", np.tile, X, [2])
case("tile", np.tile, X, [2, 1, 3], lod=False)
case("tile", np.tile, X, [1, 1])
case("roll", roll, X, [4], [])
case("roll", roll, CUBE, [-1, 7], [0, -1])
case("roll", roll, CUBE, [2], [1])
case("tril", of_matrices(np.tril), CUBE, 1)
case("triu", of_matrices(np.triu), X, -1)
case("repeat_interleave", repeat, X, 2, 0, lod=False)
case("repeat_interleave", repeat, X, 3, -1)

case("windows", windows, X, [0, 3, 2], lod=False)
case("windows", windows, X, [-1, 2, 1])
case("as_strided", as_strided, LONG, [2, 3, 2, 2, -1], lod=False)
discrete(
    "reinterpret",
    lambda x, _: encode(x, "float32").view("int32"),
    X,
    [dtypes.ALL.index(dtypes.int32)],
    takes=["float32"],
    tried=["bool", "float32"],
    gives=lambda _: "int32",
)

for combine in range(5):
    scatters = partial(case, takes=ORDERED if combine > 2 else ANY, slack=2)
    x, updates = data("nm", gap=0.1), data("km", gap=0.1)
    scatters("scatter_reduce", scatter_reduce, x, updates, index("k", "n"), 0, combine)
    scatters(
        "put_along_axis", put_along_axis, x, data("n2", gap=0.1), index("n2", "m"), -1, combine
    )
case("scatter", ref.scatter, CUBE, data("n3m"), index("3", "b"), 1, False)
discrete("scatter_into", scatter_reduce, X, coarse("km"), index("k", "n"), 0, 1, writes=[0])
case("gather_nd", lambda x, at: x[coordinates(x, at)], X, index("bk1", "n"), lod=False)
case("scatter_nd_add", lambda x, updates, at: combined(x, coordinates(x, at), updates, 1), X,
     data("kbm"), index("kb1", "n"), slack=2)  # fmt: skip
case("take_along_axis", take_along_axis, X, index("k1", "n"), 0, lod=False)
case("take_along_axis", take_along_axis, CUBE, index("nbk", "m", dtype="int32"), -1)

case("bincount", bincount, index("l", "7", negative=False), LONG, 9, lod=False, slack=64,
     through=bincount_of_known_size)  # fmt: skip
discrete("shard_index", lambda x, *_: np.where(x // 4 == 1, x % 4, 9), ids("n1", 10), 10, 3, 1, 9,
         tried=INTEGERS)  # fmt: skip
