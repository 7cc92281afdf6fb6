import numpy as np
import pytest

import umiak
from checks import check, counting, leaf


@pytest.mark.parametrize("offset", [-4, -1, 0, 2, 5])
def test_reading_and_building_agree_with_numpy(evaluate, offset):
    vector, matrix, cube = counting(3) + 1, counting(3, 4), counting(3, 2, 4)
    check(evaluate(lambda x: umiak.diag(x, offset), vector), np.diag(vector, offset))
    check(evaluate(lambda x: umiak.diag(x, offset), matrix), np.diag(matrix, offset))
    check(evaluate(lambda x: umiak.diagflat(x, offset), matrix), np.diagflat(matrix, offset))
    check(evaluate(lambda x: x.diagonal(offset, -1, 0), cube), cube.diagonal(offset, -1, 0))
    check(evaluate(lambda x: x.trace(offset, 0, 2), cube), cube.trace(offset, 0, 2))
    embedded = np.stack([np.diag(row, offset) for row in matrix], 1)
    check(evaluate(lambda x: umiak.diag_embed(x, offset, 0, 2), matrix), embedded)


def test_diag_pads_and_takes_a_0d_tensor(evaluate):
    check(evaluate(lambda x: umiak.diag(x, -1, 8), [5]), [[8, 8], [5, 8]], "int64")
    check(evaluate(umiak.diag, 5), [[5]])


def test_fluid_diag_takes_an_array():
    out = umiak.fluid.layers.diag(np.int32([1, 2]))
    check(umiak.static.Executor().run(fetch_list=out)[0], [[1, 0], [0, 2]], "int32")


@pytest.mark.parametrize(
    ("shape", "offset", "wrap", "filled"),
    [
        ([7, 3], 0, False, [(0, 0), (1, 1), (2, 2)]),
        ([7, 3], 0, True, [(0, 0), (1, 1), (2, 2), (4, 0), (5, 1), (6, 2)]),
        ([7, 3], 1, True, [(0, 1), (1, 2), (4, 1), (5, 2)]),
        ([7, 3], -1, False, [(1, 0), (2, 1)]),
        ([2, 5], 3, True, [(0, 3), (1, 4)]),
        ([2, 2], 2, False, []),
        ([3, 3, 3], 0, False, [(0, 0, 0), (1, 1, 1), (2, 2, 2)]),
        ([3, 3, 3], -1, False, [(1, 1, 0), (2, 2, 1)]),
        ([2, 2, 2, 2], 1, False, [(0, 0, 0, 1)]),
    ],
)
def test_fill_diagonal(evaluate, shape, offset, wrap, filled):
    x = evaluate(lambda x: x.fill_diagonal_(1, offset, wrap), np.zeros(shape, "int32"))
    assert list(map(tuple, np.argwhere(x.numpy()))) == filled


@pytest.mark.parametrize("dtype", ["int32", "int64", "float32", "float64"])
def test_fill_diagonal_tensor_leaves_its_input_alone(evaluate, dtype):
    a, b = counting(3, 2, 4, dtype=dtype), -counting(2, 2, dtype=dtype)
    expected = a.copy()
    expected[[0, 1], :, [2, 3]] = b.T
    x, result = evaluate(lambda x, y: [x, x.fill_diagonal_tensor(y, 2, 0, 2)], a, b)
    check(x, a)
    check(result, expected, dtype)


def test_gradients_of_a_fill_in_place():
    umiak.set_flags({"FLAGS_retain_grad_for_all_tensor": True})
    x, values = leaf(np.ones([3, 2])), leaf([7, 8])
    y = x * 10
    assert y.fill_diagonal_tensor_(values, offset=-1) is y
    y.backward(umiak.to_tensor(counting(3, 2)))
    check(y, [[10, 10], [7, 10], [10, 8]])
    check(y.grad, [[0, 1], [0, 3], [4, 0]])  # that of the value before the write
    check(x.grad, [[0, 10], [0, 30], [40, 0]])
    assert values.grad is None


def test_a_fill_reaches_the_base_of_a_view():
    x = umiak.zeros([2, 3])
    x.t()[1:].fill_diagonal_(1)
    check(x, [[0, 1, 0], [0, 0, 1]])


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: umiak.diag([1, 2]), TypeError, "list"),
        (lambda: umiak.fluid.layers.diag([1, 2]), TypeError, "list"),
        (lambda: umiak.diag(umiak.ones([1, 1, 1])), ValueError, r"\[1, 1, 1\]"),
        (lambda: umiak.eye(2).diagonal(0, 1, -1), ValueError, "diagonal"),
        (lambda: umiak.ones([2, 2, 3]).fill_diagonal_(0), ValueError, r"\[2, 2, 3\]"),
        (lambda: umiak.eye(2).fill_diagonal_tensor(umiak.ones([3])), ValueError, r"\[2\].*\[3\]"),
    ],
)
def test_refusals(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_wrapping_an_empty_matrix_takes_no_steps():
    assert umiak.zeros([2**40, 0]).fill_diagonal_(1, wrap=True).shape == [2**40, 0]
