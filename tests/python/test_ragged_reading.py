import copy
import pickle

import numpy as np
import pytest

import umiak
from checks import check, leaf, variable
from one_at_a_time import check_one_at_a_time
from umiak import ragged, static

FLAT = [[1, 2, 3], [], [4], [5, 6]]
NESTED = [[[1, 2], []], [], [[3], [4, 5, 6]], [[7]]]
BOTH = pytest.mark.parametrize(("lists", "levels"), [(FLAT, 1), (NESTED, 2)])


def test_lengths_and_offsets_of_each_level(evaluate):
    def function(x):
        inner, outer = ragged.lengths(x), ragged.lengths(x, 0)
        return [inner, outer, ragged.offsets(x, 1), ragged.offsets(x, -2), ragged.values(x)]

    inner, outer, *bounds, rows = evaluate(
        lambda rows, *levels: function(ragged.from_lengths(rows, levels)),
        [7, 8, 9],
        [2, 1],
        [2, 0, 1],
    )
    check(inner, [2, 0, 1], "int64")
    check(outer, [2, 1])
    assert [level.tolist() for level in bounds] == [[0, 2, 2, 3], [0, 2, 3]]
    assert (rows.tolist(), rows.lod()) == ([7, 8, 9], [])


def test_positions():
    check_one_at_a_time(
        ragged.positions,
        lambda batch: [batch.rows(2)],
        lambda x: np.arange(len(x)),
        keeps_outer=True,
    )


def test_padding_and_back():
    batch = ragged.from_sequences(FLAT)
    padded, lengths = ragged.to_padded(batch, -1, 4)
    check(padded, [[1, 2, 3, -1], [-1] * 4, [4, -1, -1, -1], [5, 6, -1, -1]])
    assert ragged.to_list(ragged.from_padded(padded, lengths)) == FLAT
    assert ragged.to_list(ragged.from_padded([[1, 2], [3, 4]], [1, 2])) == [[1], [3, 4]]


def as_lists(x):
    return ragged.to_list(x) if x.lod_level else x.tolist()


@BOTH
def test_iteration(lists, levels):
    sequences = ragged.sequences(ragged.from_sequences(lists, levels=levels))
    assert len(sequences) == len(lists)
    assert list(map(as_lists, sequences)) == lists


@BOTH
@pytest.mark.parametrize(
    "index",
    [
        0,
        1,
        -2,
        slice(1, 3),
        slice(None, None, -1),
        slice(9, None),
        [],
        [3, 0, -2, 0],
        [True, False, True, True],
    ],
    ids=str,
)
def test_indexing_is_that_of_lists(lists, levels, index):
    numbers = np.arange(len(lists))[index].tolist()
    expected = lists[numbers] if isinstance(numbers, int) else [lists[i] for i in numbers]
    batch = ragged.from_sequences(lists, levels=levels)
    assert as_lists(ragged.sequences(batch)[index]) == expected

    umiak.enable_static()
    assert as_lists(ragged.sequences(batch)[index]) == expected
    x, feed = variable("x", [None], "int64", levels), {"x": batch}
    if isinstance(index, int) or (isinstance(index, list) and index):
        feed["index"] = np.array(index)
        index = static.data("index", feed["index"].shape, feed["index"].dtype)
    [fetched] = static.Executor().run(None, feed, [ragged.sequences(x)[index]], return_numpy=False)
    assert as_lists(fetched) == expected


def test_indexing_passes_gradients_on():
    rows = leaf([1, 2, 3, 4])
    batch = ragged.from_lengths(rows, [2, 1, 1])
    sequences = ragged.sequences(batch)
    (sequences[[0, 0, 2]].sum() + 10 * sequences[-1].sum()).backward()
    check(rows.grad, [2, 2, 0, 11])
    check(batch[1], 2)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: ragged.sequences(x)[4], IndexError, "4"),
        (lambda x: ragged.sequences(x)[[0, -5]], IndexError, "-5"),
        (lambda x: ragged.sequences(x)[0, 1], IndexError, "an integer, a slice"),
        (lambda x: ragged.sequences(x)[[[0]]], IndexError, "an integer, a slice"),
        (lambda x: ragged.lengths(x, 1), ValueError, "no level 1"),
        (lambda x: ragged.lengths(FLAT), TypeError, "Tensor"),
        (lambda x: ragged.to_list(ragged.rows(x)), ValueError, "no LoD"),
        (lambda x: ragged.sequences(ragged.rows(x)), ValueError, "no LoD"),
        (lambda x: ragged.to_padded(x, steps=2), ValueError, "3"),
        (
            lambda x: len(ragged.sequences(umiak.fluid.data("x", [None], "int64", 1))),
            TypeError,
            "run",
        ),
    ],
)
def test_refusals(call, error, message):
    with pytest.raises(error, match=message):
        call(ragged.from_sequences(FLAT))


@pytest.mark.parametrize(
    "duplicate",
    [
        copy.copy,
        copy.deepcopy,
        lambda x: pickle.loads(pickle.dumps(x)),
        umiak.to_tensor,
        umiak.clone,
        umiak.Tensor.detach,
        lambda x: x.astype("float16"),
        lambda x: x.to("cpu", "int32", copy=True),
        lambda x: umiak.assign(x, umiak.zeros(x.shape, x.dtype)),
    ],
)
def test_a_copy_is_ragged(duplicate):
    assert ragged.to_list(duplicate(ragged.from_sequences(NESTED, levels=2))) == NESTED


def test_batches_join_along_their_rows(evaluate):
    def function(rows, outer, inner):
        rows.stop_gradient = False
        nested, flat = ragged.from_lengths(rows, [outer, inner]), ragged.from_lengths(rows, inner)
        joined = umiak.concat([nested, 2 * ragged.sequences(nested)[1:]])
        return [joined, umiak.concat([nested, flat]), *umiak.grad(joined, rows)]

    joined, unlike, grad = evaluate(function, np.float32([1, 2, 3]), [2, 1], [2, 0, 1])
    assert ragged.to_list(joined) == [[[1, 2], []], [[3]], [[6]]]
    assert unlike.lod() == []
    check(grad, [1, 1, 3])


def test_short_names():
    batch = ragged.from_sequences([[1.0, 1.0], [3.0]])
    check(ragged.pool(batch, "sum"), [2, 3])
    both = ragged.reverse(ragged.concat([batch, ragged.softmax(batch)]))
    assert ragged.to_list(both) == [[0.5, 0.5, 1, 1], [1, 3]]


def test_a_batch_prints_by_sequence():
    assert repr(ragged.from_sequences(FLAT)).splitlines()[1:] == [
        "       [[1, 2, 3],",
        "        [],",
        "        [4],",
        "        [5, 6]])",
    ]
    text = repr(ragged.from_sequences(NESTED, levels=2)).partition("\n")[2]
    assert "".join(text.split()) == f"{NESTED})".replace(" ", "")
    assert repr(ragged.from_sequences([[], []])).endswith("[[],\n        []])")


@pytest.mark.parametrize("length", [0, 50])
def test_a_long_batch_is_elided(length):
    lines = repr(
        ragged.from_lengths(umiak.zeros([2000 * length], "int64"), [length] * 2000)
    ).splitlines()
    three = ", ".join([str(length)] * 3)
    assert lines[0].endswith(f"lengths=[[{three}, ..., {three}]],")
    assert lines[2].strip() == ("[0, 0, 0, ..., 0, 0, 0]," if length else "[],")
    assert (len(lines), lines[4].strip()) == (8, "...,")
