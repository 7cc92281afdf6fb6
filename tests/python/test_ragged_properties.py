"""Each ragged op on a batch equals the op on one sequence at a time, and a NumPy formula."""

from functools import partial

import numpy as np
import pytest

from one_at_a_time import Input, check_one_at_a_time
from umiak._C import ops
from umiak.fluid import layers
from umiak.static import nn
from umiak.static.sequence import embedding_pool

check_nested = partial(check_one_at_a_time, keeps_outer=True)

POOLS = {
    "sum": lambda x: x.sum(0),
    "average": lambda x: x.mean(0),
    "sqrt": lambda x: x.sum(0) / np.sqrt(len(x)),
    "max": lambda x: x.max(0),
    "min": lambda x: x.min(0),
    "first": lambda x: x[0],
    "last": lambda x: x[-1],
}


def pooled(pool, x, pad_value=0.0):
    return (POOLS[pool](x) if len(x) else np.full(x.shape[1:], pad_value))[None]


@pytest.mark.parametrize(
    ("function", "formula"),
    [
        (lambda x: x + x.sum(0), lambda x: x + x.sum(0)),
        (lambda x: x * 2, lambda x: x * 3),
        (lambda x: x * x.detach(), lambda x: x * x),
        (lambda x: ops.lod_reset(x, False), lambda x: x),
    ],
    ids=["mixes sequences", "wrong value", "wrong gradient", "loses the LoD"],
)
def test_the_check_catches_a_wrong_op(function, formula):
    with pytest.raises(AssertionError):
        check_nested(function, lambda batch: [batch.rows(2)], formula)


@pytest.mark.parametrize("pool", POOLS)
def test_pool(pool):
    check_nested(
        lambda x, weight: nn.sequence_pool(x @ weight, pool, pad_value=9),
        lambda batch: [batch.rows(3), batch.shared(3, 2)],
        lambda x, weight: pooled(pool, x @ weight, 9),
    )


@pytest.mark.parametrize(
    ("pool", "fields", "sparse"),
    [
        ("sum", [], False),
        ("sum", [2], True),
        ("average", [1], True),
        ("sqrt", [], False),
        ("last", [], False),
    ],
)
def test_embedding_pool(pool, fields, sparse):
    check_nested(
        lambda ids, table: embedding_pool(ids, table, pool, -2, sparse),
        lambda batch: [batch.ids(5, *fields), batch.shared(5, 3)],
        lambda ids, table: pooled(pool, table[ids] * (ids != 3)[..., None]),
    )


@pytest.mark.parametrize("row", [[], [1], [2, 3]])
def test_softmax(row):
    check_nested(
        nn.sequence_softmax,
        lambda batch: [batch.rows(*row)],
        lambda x: np.exp(x) / np.exp(x).sum(0),
    )


def windows(x, start, size, outside=0):
    reach = abs(start) + size
    wide = np.pad(x, [(reach, reach), (0, 0)], constant_values=outside)
    return np.stack([wide[reach + start + k :][: len(x)] for k in range(size)], 1)


@pytest.mark.parametrize(("start", "size"), [(-1, 3), (0, 1), (2, 2), (-9, 12)])
def test_conv(start, size):
    check_nested(
        lambda x, weight, bias: ops.sequence_conv(x, weight, bias, start, size),
        lambda batch: [batch.rows(2), batch.shared(2 * size, 3), batch.shared(3)],
        lambda x, weight, bias: windows(x, start, size).reshape(-1, 2 * size) @ weight + bias,
    )


@pytest.mark.parametrize("size", [1, 4])
def test_row_conv(size):
    check_nested(
        ops.row_conv,
        lambda batch: [batch.rows(3), batch.shared(size, 3)],
        lambda x, weight: (windows(x, 0, size) * weight).sum(1),
    )


def test_padded_row_conv():
    check_one_at_a_time(
        ops.row_conv,
        lambda batch: [batch.each(4, 3), batch.shared(6, 3)],
        lambda x, weight: (windows(x[0], 0, 6) * weight).sum(1)[None],
    )


def test_enumerate():
    check_nested(
        lambda ids: nn.sequence_enumerate(ids, 3, -7),
        lambda batch: [batch.ids(9, 1)],
        lambda ids: windows(ids, 0, 3, -7)[..., 0],
    )


@pytest.mark.parametrize("tokens", [[], [3, 0, 3], range(5)])
def test_erase(tokens):
    check_nested(
        lambda ids: layers.sequence_erase(ids, tokens),
        lambda batch: [batch.ids(5, 1)],
        lambda ids: ids[~np.isin(ids[:, 0], tokens)],
    )


def test_concat():
    check_nested(
        lambda *parts: nn.sequence_concat(parts),
        lambda batch: [batch.rows(2), batch.other().rows(2), batch.other().rows(2)],
        lambda *parts: np.concatenate(parts),
    )


def test_reverse():
    check_nested(nn.sequence_reverse, lambda batch: [batch.rows(2, 3)], lambda x: x[::-1])


def test_slice():
    def draw(batch):
        ends = batch.rng.integers(0, np.int64(batch.lengths)[:, None] + 1, (len(batch.lengths), 2))
        return [batch.rows(2), Input(ends.min(1)), Input(abs(np.diff(ends)))]

    check_nested(nn.sequence_slice, draw, lambda x, at, count: x[at.item() :][: count.item()])


def test_reshape():
    check_nested(
        lambda x: nn.sequence_reshape(x, 2),
        lambda batch: [batch.rows(6)],
        lambda x: x.reshape(-1, 2),
    )


def repeated(x, y):
    return np.tile(x, (len(y), 1))


def test_expand():
    def of_sequences(batch):
        return [batch.rows(2), batch.other().rows(1)]

    # The outer level would count the copies; test_sequence_ops.py has that.
    check_one_at_a_time(nn.sequence_expand, of_sequences, repeated, nested=False)
    check_one_at_a_time(nn.sequence_expand, lambda batch: [batch.each(2), batch.rows(1)], repeated)


def test_expand_as():
    check_nested(nn.sequence_expand_as, lambda batch: [batch.each(2), batch.rows(1)], repeated)


def test_pad():
    value = np.float64([8, 9])
    check_nested(
        lambda x: nn.sequence_pad(x, value, 7),
        lambda batch: [batch.rows(2)],
        lambda x: [np.concatenate([x, np.tile(value, (7 - len(x), 1))])[None], [len(x)]],
    )


def test_unpad():
    check_one_at_a_time(
        nn.sequence_unpad,
        lambda batch: [batch.each(7, 2), Input(np.int64(batch.lengths))],
        lambda x, length: x[0, : length.item()],
    )


def test_unpad_undoes_pad():
    check_nested(
        lambda x: nn.sequence_unpad(*nn.sequence_pad(x, np.nan)),
        lambda batch: [batch.rows(2)],
        lambda x: x,
    )


def test_scatter():
    check_one_at_a_time(
        nn.sequence_scatter,
        lambda batch: [batch.each(3), batch.ids(3, 1), batch.rows(1)],
        lambda x, index, updates: x + np.bincount(index[:, 0], updates[:, 0], 3),
    )


def test_lod_reset():
    check_nested(
        lambda x, y: nn.sequence_reverse(layers.lod_reset(ops.lod_reset(x, False), y)),
        lambda batch: [batch.rows(2), batch.ids(3)],
        lambda x, y: x[::-1],
    )


def test_im2sequence():
    def patches(image, size):
        padded = np.pad(image[0], [(0, 0), (1, 0), (0, 0)])
        height, width = -(-size[0] // [1, 2])
        corners = [(i, j) for i in range(height) for j in range(0, width - 1, 2)]
        return np.reshape([padded[:, i : i + 2, j : j + 2] for i, j in corners], (-1, 8))

    check_one_at_a_time(
        lambda images, sizes: layers.im2sequence(images, 2, [1, 2], [1, 0, 0, 0], sizes, [1, 2]),
        lambda batch: [
            batch.each(2, 3, 5),
            Input(batch.rng.integers(0, [4, 11], (len(batch.lengths), 2))),
        ],
        patches,
    )
