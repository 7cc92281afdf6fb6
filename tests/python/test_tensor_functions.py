"""Searches, statistics and rearrangements against NumPy, eagerly and with an unknown first dim."""

import itertools

import numpy as np
import pytest
from scipy import integrate, special, stats

import umiak as um
from checks import check, noise, run
from umiak import static

X = noise(4, 5)
TIES = np.array([[2, 1, 1, 2, 3], [5, 4, 3, 2, 1], [2, 1, 1, 2, 3], [0, 0, 7, 7, 7]])
HOLES = np.where(TIES == 1, np.nan, X).astype("float32")
CUBE, VECTOR = noise(4, 3, 2), noise(4)
ROWS = np.array([3, 0, 3])


def edited(x, index, value):
    x = x.copy()
    x[index] = value
    return x


def accumulated(function, x, index, value):
    x = x.copy()
    function.at(x, index, value)
    return x


def rows():
    return um.to_tensor(ROWS)


# Each has the input, then the call, then what NumPy gives.
CALLS = {
    "cumsum": (X, um.cumsum, np.cumsum),
    "cummax": (HOLES, lambda x: um.cummax(x, 0)[0], lambda x: np.maximum.accumulate(x, 0)),
    "cummin": (
        TIES,
        lambda x: um.cummin(x[0], dtype="int32"),
        lambda x: [[2, 1, 1, 1, 1], [0, 1, 2, 2, 2]],
    ),
    "logcumsumexp": (
        X * 90,
        lambda x: um.logcumsumexp(x, 0)[-1],
        lambda x: special.logsumexp(x, 0),
    ),
    "diff": (X, lambda x: um.diff(x, 2, 0, x[:1], x), lambda x: np.diff(x, 2, 0, x[:1], x)),
    "trapezoid": (
        X,
        lambda x: um.trapezoid(x, x[:, 0], axis=0),
        lambda x: integrate.trapezoid(x, x[:, 0], axis=0),
    ),
    "cumulative_trapezoid": (
        X,
        lambda x: um.cumulative_trapezoid(x, dx=3),
        lambda x: integrate.cumulative_trapezoid(x, dx=3),
    ),
    "sort": (HOLES, lambda x: um.sort(x, 1, True), lambda x: np.sort(x)[:, ::-1]),
    "msort": (X, um.msort, lambda x: np.sort(x, 0)),
    "topk": (TIES, lambda x: um.topk(x, 2).indices, lambda x: np.argsort(-x, 1, "stable")[:, :2]),
    "kthvalue": (
        X,
        lambda x: um.kthvalue(x, 2, 0),
        lambda x: [np.sort(x, 0)[1], np.argsort(x, 0)[1]],
    ),
    "mode": (TIES, lambda x: um.mode(x, 0)[0], lambda x: stats.mode(x, 0).mode),
    "mode's index": (TIES, lambda x: um.mode(x, keepdim=True)[1], lambda x: [[2], [4], [2], [4]]),
    "searchsorted": (
        VECTOR,
        lambda x: um.searchsorted(x, x, side="right", sorter=x.argsort()),
        lambda x: x.argsort().argsort() + 1,
    ),
    "bucketize": (
        TIES,
        lambda x: um.bucketize(x, um.to_tensor([1.5, 3.0]), True),
        lambda x: np.searchsorted([1.5, 3], x),
    ),
    "isin": (HOLES, lambda x: um.isin(x, x[:1], invert=True), lambda x: ~np.isin(x, x[:1])),
    "argwhere": (TIES, um.argwhere, np.argwhere),
    "unique": (
        TIES,
        lambda x: um.unique(x, True, True, True),
        lambda x: list(np.unique(x.ravel(), True, True, True)),
    ),
    "unique rows": (
        TIES,
        lambda x: um.unique(x, True, False, True, 0),
        lambda x: list(np.unique(x, True, False, True, 0)),
    ),
    "unique_consecutive": (
        TIES,
        lambda x: um.unique_consecutive(x[:, 2], True, True),
        lambda x: [[1, 3, 1, 7], [0, 1, 2, 3], [1, 1, 1, 1]],
    ),
    "bincount": (
        TIES,
        lambda x: um.bincount(x[:, 0], x[:, 1], 9),
        lambda x: np.bincount(x[:, 0], x[:, 1], 9),
    ),
    "histogram": (X, lambda x: um.histogram(x, 4), lambda x: np.histogram(x, 4)[0]),
    "density": (
        X,
        lambda x: um.histogram(x, 3, -1, 1, x.abs(), True),
        lambda x: np.histogram(x, 3, (-1, 1), True, abs(x))[0],
    ),
    "histogram_bin_edges": (
        X,
        lambda x: um.histogram_bin_edges(x, 3),
        lambda x: np.histogram_bin_edges(x, 3),
    ),
    "histogramdd": (
        CUBE,
        lambda x: um.histogramdd(x, [2, 3], density=True)[0],
        lambda x: np.histogramdd(x.reshape(-1, 2), [2, 3], density=True)[0],
    ),
    "var": (CUBE, lambda x: um.var(x, [0, 2], correction=2), lambda x: x.var((0, 2), ddof=2)),
    "std": (X, lambda x: um.std(x, 0, False, True), lambda x: x.std(0, keepdims=True)),
    "nansum": (HOLES, lambda x: um.nansum(x, 1), lambda x: np.nansum(x, 1)),
    "nanmean": (HOLES, lambda x: um.nanmean(x, 0), lambda x: np.nanmean(x, 0)),
    "count_nonzero": (TIES, lambda x: um.count_nonzero(x, 0), lambda x: np.count_nonzero(x, 0)),
    "reduce_as": (CUBE, lambda x: um.reduce_as(x, x[0, :, :1]), lambda x: x.sum((0, 2))[:, None]),
    "median": (HOLES, lambda x: um.median(x, 0), lambda x: np.median(x, 0)),
    "lower median": (
        X,
        lambda x: um.median(x, 0, mode="min"),
        lambda x: [np.sort(x, 0)[1], np.argsort(x, 0)[1]],
    ),
    "nanmedian": (
        HOLES,
        lambda x: um.nanmedian(x, [1, 0], True),
        lambda x: np.nanmedian(x, keepdims=True),
    ),
    "quantile": (
        CUBE,
        lambda x: um.quantile(x, [0.3, 1], [2, 0], True),
        lambda x: np.quantile(x, [0.3, 1], (2, 0), keepdims=True),
    ),
    **{
        f"nanquantile {how}": (
            HOLES,
            lambda x, how=how: um.nanquantile(x, 0.4, 0, False, how),
            lambda x, how=how: np.nanquantile(x, 0.4, 0, method=how),
        )
        for how in ("linear", "lower", "higher", "nearest", "midpoint")
    },
    "tile": (X, lambda x: um.tile(x, [2, 2, 1]), lambda x: np.tile(x, [2, 2, 1])),
    "repeat_interleave": (
        TIES,
        lambda x: um.repeat_interleave(x, x[:, 0], 0),
        lambda x: np.repeat(x, x[:, 0], 0),
    ),
    "rot90": (
        CUBE,
        lambda x: [um.rot90(x, k, [2, 0]) for k in range(-1, 3)],
        lambda x: [np.rot90(x, k, [2, 0]) for k in range(-1, 3)],
    ),
    "moveaxis": (
        CUBE,
        lambda x: um.moveaxis(x, [0, -1], [1, 0]),
        lambda x: np.moveaxis(x, [0, -1], [1, 0]),
    ),
    "swapaxes": (CUBE, lambda x: um.swapaxes(x, 0, -1), lambda x: x.swapaxes(0, -1)),
    "unflatten": (X, lambda x: um.unflatten(x, 0, [2, -1]), lambda x: x.reshape(2, 2, 5)),
    "view": (
        CUBE,
        lambda x: x.transpose([0, 2, 1]).view([-1, 6]),
        lambda x: x.swapaxes(1, 2).reshape(-1, 6),
    ),
    "view as a dtype": (X, lambda x: x[1:].view("int16"), lambda x: x[1:].view("int16")),
    "as_strided": (X, lambda x: um.as_strided(x, [2, 2], [5, 2], 4), lambda x: x[:2, 1:4:2]),
    "unfold": (VECTOR, lambda x: um.unfold(x, 0, 3, 1), lambda x: np.stack([x[:3], x[1:]])),
    "narrow": (X, lambda x: um.narrow(x, 0, -3, 2), lambda x: x[1:3]),
    "crop": (X, lambda x: um.crop(x, [-1, 2], [1, 2]), lambda x: x[1:, 2:4]),
    "atleast": (
        VECTOR,
        lambda x: um.atleast_3d(x[0], x, x[None]),
        lambda x: list(np.atleast_3d(x[0], x, x[None])),
    ),
    **{
        name: (
            VECTOR,
            lambda x, name=name: getattr(um, name)([x, -x]),
            lambda x, name=name: getattr(np, name)([x, -x]),
        )
        for name in ("hstack", "vstack", "dstack", "column_stack")
    },
    "block_diag": (
        VECTOR,
        lambda x: um.block_diag([x[:, None], x[0]]),
        lambda x: np.array([*([a, 0] for a in x), [0, x[0]]]),
    ),
    "tensor_split": (X, lambda x: um.vsplit(x, 3), lambda x: np.array_split(x, 3)),
    "hsplit": (X, lambda x: um.hsplit(x, [1, -1, 9]), lambda x: np.hsplit(x, [1, -1, 9])),
    "unstack": (X, lambda x: um.unstack(x, 0, 4), list),
    "broadcast_tensors": (
        X,
        lambda x: um.broadcast_tensors([x[:, :1], x[0]]),
        lambda x: list(np.broadcast_arrays(x[:, :1], x[0])),
    ),
    "meshgrid": (
        VECTOR,
        lambda x: um.meshgrid(x, x[:2], x[:3], indexing="xy"),
        lambda x: list(np.meshgrid(x, x[:2], x[:3])),
    ),
    "cartesian_prod": (
        VECTOR,
        lambda x: um.cartesian_prod([x, x[:2]]),
        lambda x: np.array(list(itertools.product(x, x[:2]))),
    ),
    "combinations": (
        VECTOR,
        lambda x: um.combinations(x, 3),
        lambda x: np.array(list(itertools.combinations(x, 3))),
    ),
    "with replacement": (
        VECTOR,
        lambda x: um.combinations(x, 3, True),
        lambda x: np.array(list(itertools.combinations_with_replacement(x, 3))),
    ),
    "vander": (VECTOR, um.vander, np.vander),
    "logspace": (
        VECTOR,
        lambda x: um.logspace(x[0], 2, 4, 3),
        lambda x: np.logspace(x[0], 2, 4, base=3),
    ),
    "triangles": (
        X,
        lambda x: [um.tril_indices(3, 4, 1), um.triu_indices(3)],
        lambda x: [np.tril_indices(3, 1, 4), np.triu_indices(3)],
    ),
    "take": (
        TIES,
        lambda x: [um.take(x, x * 9 - 5, mode) for mode in ("wrap", "clip")],
        lambda x: [np.take(x, x * 9 - 5, mode=mode) for mode in ("wrap", "clip")],
    ),
    "index_sample": (
        TIES,
        lambda x: um.index_sample(x, x % 5),
        lambda x: np.take_along_axis(x, x % 5, 1),
    ),
    "gather along": (
        TIES,
        lambda x: um.gather(x, 1, x[:2, :3] % 5),
        lambda x: np.take_along_axis(x[:2], x[:2, :3] % 5, 1),
    ),
    "scatter along": (
        X,
        lambda x: um.scatter(x, 0, rows()[:, None], x, "add"),
        lambda x: accumulated(np.add, x, (ROWS, 0), x[:3, 0]),
    ),
    "mean of others": (
        VECTOR,
        lambda x: um.scatter_reduce(x, 0, rows(), x, "mean", include_self=False),
        lambda x: edited(x, [3, 0], [(x[0] + x[2]) / 2, x[1]]),
    ),
    "max of others": (
        TIES,
        lambda x: um.put_along_axis(x, rows()[:, None], -x[:3], 0, "amax", False),
        lambda x: edited(x, [3, 0], -x[:2]),
    ),
    "scatter_nd": (
        X,
        lambda x: um.scatter_nd(rows()[:, None], x[:3], [4, 5]),
        lambda x: accumulated(np.add, 0 * x, ROWS, x[:3]),
    ),
    "gather_nd": (
        TIES,
        lambda x: um.gather_nd(x, x[:, :2] % 4),
        lambda x: x[x[:, 0] % 4, x[:, 1] % 4],
    ),
    "range": (
        X,
        lambda x: [um.range(0, 1, 0.25), um.range(3, 0.5, -1)],
        lambda x: [[0, 0.25, 0.5, 0.75, 1], [3, 2, 1]],
    ),
    "axes from a tensor": (
        TIES,
        lambda x: um.concat(um.split(x.T, 2, x[0, 1]), x[3, 0]).unsqueeze(x[0, :2]).sum(x[3, 0]),
        lambda x: np.concatenate(np.split(x.T, 2, 1)).sum(0)[None, :, None],
    ),
    "no coordinates": (
        X,
        lambda x: um.gather_nd(x, um.zeros([2, 0], "int64")),
        lambda x: np.stack([x, x]),
    ),
    "index_add": (
        X,
        lambda x: um.index_add(x, rows(), 0, x[:3], 2),
        lambda x: accumulated(np.add, x, ROWS, 2 * x[:3]),
    ),
    "index_fill": (
        X,
        lambda x: um.index_fill(x, rows(), 1, 7),
        lambda x: edited(x, np.s_[:, ROWS], 7),
    ),
    "index_put": (
        X,
        lambda x: um.index_put(x, [rows(), rows()], x[0, :3], True),
        lambda x: accumulated(np.add, x, (ROWS, ROWS), x[0, :3]),
    ),
    "masked_fill": (
        X,
        lambda x: um.masked_fill(x, x[0] > 0, -np.inf),
        lambda x: np.where(x[0] > 0, -np.inf, x),
    ),
    "masked_scatter": (
        X,
        lambda x: um.masked_scatter(x, x > 0, -x),
        lambda x: edited(x, x > 0, -x.ravel()[: (x > 0).sum()]),
    ),
    "masked_select": (X, lambda x: um.masked_select(x, x[0] > 0), lambda x: x[:, x[0] > 0].ravel()),
    "select_scatter": (
        X,
        lambda x: um.select_scatter(x, x[:, 0], 1, -1),
        lambda x: edited(x, np.s_[:, -1], x[:, 0]),
    ),
    "slice_scatter": (
        X,
        lambda x: um.slice_scatter(x, x[0, :2], [0, 1], [1, 0], [9, 4], [1, 2]),
        lambda x: edited(x, np.s_[1:, :4:2], x[0, :2]),
    ),
    "multiplex": (
        TIES,
        lambda x: um.multiplex([x, -x], x[:, :1] % 2),
        lambda x: np.where(x[:, :1] % 2, -x, x),
    ),
    "in place": (
        X,
        lambda x: x.clone().unsqueeze_(0).transpose_([2, 0, 1]).squeeze_(1).t_().flatten_(),
        np.ravel,
    ),
}


def eagerly(function, x):
    return function(um.to_tensor(x))


def with_an_unknown_dim(function, x):
    um.enable_static()
    results = function(static.data("x", [-1, *x.shape[1:]], x.dtype))
    return run(list(results), x=x) if isinstance(results, (list, tuple)) else run([results], x=x)[0]


@pytest.mark.parametrize("evaluate", [eagerly, with_an_unknown_dim])
@pytest.mark.parametrize("name", CALLS)
def test_values(name, evaluate):
    x, function, reference = CALLS[name]
    results, expected = evaluate(function, x), reference(x)
    if not isinstance(results, (list, tuple)):
        results, expected = [results], [expected]
    assert len(results) == len(expected)
    for result, values in zip(results, expected):
        check(result, values, tolerance=2e-5)
