"""Scans, sorts and searches."""

from dataclasses import replace

import numpy as np
from op_calls import data
from op_references import need
from op_table import COARSE, CUBE, LONG, X, always, case, coarse, discrete, floating, summed
from op_values import ORDERED

from umiak._C import ops


def along(function):
    """A 0-d input is one element along axis 0."""

    def reference(x, axis, *rest):
        return function(x, axis, *rest) if x.ndim else function(x[None], axis, *rest).reshape(())

    return reference


def running_place(extreme):
    def reference(x, axis):
        places = np.indices(x.shape)[axis]
        return np.maximum.accumulate(np.where(x == extreme.accumulate(x, axis), places, 0), axis)

    return along(reference)


@along
def order(x, axis, descending, k=None):
    need(k is None or k <= x.shape[axis])
    return np.argsort(-x if descending else x, axis, "stable").take(range(k or x.shape[axis]), axis)


def in_order(x, axis, *rest):
    indices = order(x, axis, *rest)
    return [np.take_along_axis(x, indices, axis) if x.ndim else x, indices]


def order_of_rows(x):
    need(x.ndim == 2)
    return np.lexsort(x.T[::-1]) if x.shape[1] else np.arange(len(x))


def searchsorted(rows, values, right):
    need(rows.ndim > 0)
    rows = np.sort(rows)[..., None, :] if rows.ndim > 1 else np.sort(rows)
    return np.sum(rows <= values[..., None] if right else rows < values[..., None], -1)


def ascending(shape):
    def make(draw):
        drawn = data(shape)(draw)
        return replace(drawn, values=np.sort(drawn.values)) if drawn.values.ndim else drawn

    return make


def first_output(op):
    return lambda *arguments: op(*arguments)[0]


def indices(op, reference, *arguments, **properties):
    discrete(op, reference, *arguments, takes=ORDERED, gives=always("int64"), **properties)


for shape, axis in [("nbm", 0), ("nbm", -1), ("l", 0)]:
    case("cumsum", along(np.cumsum), data(shape), axis, gives=summed, slack=4)
    logsumexp = along(np.logaddexp.accumulate)
    case("logcumsumexp", logsumexp, data(shape), axis, takes=ORDERED, gives=floating, slack=4)
    indices("cumargmax", running_place(np.maximum), coarse(shape, -9, 9), axis)
    indices("cumargmin", running_place(np.minimum), coarse(shape, -9, 9), axis)
for axis in (0, 1):
    case("cumprod", along(np.cumprod), data("nm", 0.9, 1.1), axis, slack=4)

for x, axis, descending in [(CUBE, 0, False), (COARSE, -1, True), (LONG, 0, True)]:
    indices("argsort", order, x, axis, descending)
    indices("argtopk", order, x, axis, descending, 2, lod=axis != 0)
case("sort", lambda *a: in_order(*a)[0], X, 0, True, takes=ORDERED, through=first_output(ops.sort))
case(
    "topk", lambda *a: in_order(*a)[0], X, 1, True, 2, takes=ORDERED, through=first_output(ops.topk)
)
indices("argsort_rows", order_of_rows, coarse("n3"), lod=False)
indices("searchsorted", searchsorted, ascending("k"), X, False, lod=False)
indices("searchsorted", searchsorted, ascending("n7"), X, True, lod=False)
