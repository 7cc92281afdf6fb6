import numpy as np
import pytest

import umiak
from checks import check, close, counting, leaf, variable
from umiak import geometric, nn, ragged, static
from umiak.static.nn import sequence_pool

ROWS, LENGTHS, SEED = [-4, -1, -6, -5, 3], [4, 0, 1], [8, 100, 2]

# The pooled rows with a pad value of 9, and the rows' gradient under SEED.
POOLS = {
    "sum": ([-16, 9, 3], [8, 8, 8, 8, 2]),
    "average": ([-4, 9, 3], [2, 2, 2, 2, 2]),
    "sqrt": ([-8, 9, 3], [4, 4, 4, 4, 2]),
    "max": ([-1, 9, 3], [0, 8, 0, 0, 2]),
    "first": ([-4, 9, 3], [8, 0, 0, 0, 2]),
    "last": ([-5, 9, 3], [0, 0, 0, 8, 2]),
}


def wide(column):
    return np.float32(column)[:, None].repeat(19, 1)


@pytest.mark.parametrize("pool", POOLS)
def test_pools_and_their_gradients(evaluate, pool):
    def function(rows, lengths, seed):
        rows.stop_gradient = False
        pooled = sequence_pool(ragged.from_lengths(rows, lengths), pool, pad_value=9)
        return [pooled, *umiak.grad(pooled, rows, seed)]

    pooled, grad = evaluate(function, wide(ROWS), LENGTHS, wide(SEED))
    check(pooled, wide(POOLS[pool][0]))
    check(grad, wide(POOLS[pool][1]))


def test_levels_pool_from_the_inside_out():
    batch = ragged.from_sequences([[[1, 2], []], [], [[3], [4, 5, 6]]], "float32", levels=2)
    assert batch.lod() == [[0, 2, 2, 4], [0, 2, 2, 3, 6]]
    sentences = sequence_pool(batch, "sum")
    assert sentences.recursive_sequence_lengths() == [[2, 0, 2]]
    documents = sequence_pool(sentences, "max")
    check(documents, [3, 0, 15])
    assert documents.lod() == []


def test_one_program_takes_batches_of_any_lengths(static_mode):
    x = variable("x", [None, 1], lod_level=1)
    pooled = sequence_pool(x * 2, "sum")
    fetches = [pooled, *static.gradients(pooled, x)]
    for lengths, sums in [([1, 2], [[0], [6]]), ([0, 0, 3], [[0], [0], [6]])]:
        batch = umiak.base.create_lod_tensor(counting(3, 1), [lengths], umiak.CPUPlace())
        out, grad = static.Executor().run(None, {"x": batch}, fetches, return_numpy=False)
        check(out, sums)
        assert grad.recursive_sequence_lengths() == [lengths]


def test_ops_that_keep_rows_keep_the_lod():
    ids = ragged.from_sequences([[1, 2], [], [0]])
    rows = nn.functional.softmax(nn.Linear(4, 2)(nn.Embedding(3, 4)(ids)).tanh() + 1)
    assert rows.lod() == [[0, 2, 2, 3]]
    assert rows.sum(0).lod() == []


def test_sequences_of_tensors_pass_gradients_on():
    long, short = leaf([1, 2]), leaf([3])
    sequence_pool(ragged.from_sequences([long, [], short]), "average").sum().backward()
    check(long.grad, [0.5, 0.5])
    check(short.grad, [1])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: ragged.from_lengths(x, [1, 1]), "cover 2 .* 3"),
        (lambda x: ragged.from_lengths(x, [4, -1]), "-1"),
        (lambda x: ragged.from_lengths(x, [[3], [1, 2]]), "cover 3 items, but there are 2"),
        (lambda x: ragged.from_offsets(x, [0, 2, 1, 3]), "decreases from 2 to 1"),
        (lambda x: sequence_pool(x, "sum"), "sequence_pool"),
        (lambda x: sequence_pool(ragged.from_lengths(x, [3]), "median"), "median"),
        (lambda x: geometric.segment_sum(x, umiak.to_tensor([1, 0, 1])), "segment"),
        (lambda x: geometric.segment_sum(x, umiak.to_tensor([0, 1])), "segment"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call(umiak.ones([3, 2]))


@pytest.mark.parametrize(
    ("pool", "expected", "expected_grad"),
    [
        (geometric.segment_sum, [-7, 0, 4], [1, 1, 1]),
        (geometric.segment_mean, [-3.5, 0, 4], [0.5, 0.5, 1]),
        (geometric.segment_max, [-2, 0, 4], [1, 0, 1]),
        (geometric.segment_min, [-5, 0, 4], [0, 1, 1]),
    ],
)
def test_segments(evaluate, pool, expected, expected_grad):
    def function(rows, ids):
        rows.stop_gradient = False
        pooled = pool(rows, ids)
        return [pooled, *umiak.grad(pooled, rows)]

    pooled, grad = evaluate(function, wide([-2, -5, 4]), np.int32([0, 0, 2]))
    close(pooled, wide(expected))
    close(grad, wide(expected_grad))


def test_lengths_may_be_a_list_of_0d_tensors():
    lengths = list(umiak.to_tensor([1, 2]))
    assert umiak.ragged.from_lengths([4, 5, 6], lengths).lod() == [[0, 1, 3]]
