import numpy as np
import pytest
from numpy import s_

import umiak
from checks import check, counting, leaf, run

A = counting(3, 4, 5)
INDICES = [
    s_[1],
    s_[-1, 2, np.int32(3)],
    s_[()],
    s_[..., ::-2],
    s_[None, 1:, None, -9:9],
    s_[2:1],
    s_[:, 3:0:-2],
    s_[[2, 0]],
    s_[[]],
    s_[:, [-1, 1], 1:3],
    s_[1, [0, 3], [4, 2]],
    s_[[[0], [2]], :, [1, 3]],
    s_[..., np.array([[0, 1], [4, 2]], "int32")],
    s_[np.array(1), 2],
    s_[[True, False, True]],
    s_[:, A[0] % 3 == 0],
    s_[A > 40],
    s_[True],
    s_[None, [0, 2], ..., 1:],
]


@pytest.mark.parametrize("index", INDICES, ids=str)
def test_reading_agrees_with_numpy(evaluate, index):
    check(evaluate(lambda x: x[index], A), A[index])


@pytest.mark.parametrize("index", INDICES, ids=str)
@pytest.mark.parametrize("is_number", [True, False])
def test_assignment_agrees_with_numpy(evaluate, index, is_number):
    value = -1 if is_number else np.asarray(-1 - A[index])
    expected = A.copy()
    expected[index] = value

    def assign(x):
        x[index] = value
        return x

    check(evaluate(assign, A), expected)


@pytest.mark.parametrize("index", INDICES, ids=str)
def test_gradients_of_reading_and_assignment(index):
    chosen = np.zeros_like(A)
    chosen[index] = 1
    x = leaf(A)
    y = x * 1
    y[index] = x[index] * 3
    y.sum().backward()
    check(x.grad, 1 + 2 * chosen)


def test_an_integer_is_applied_before_the_lists_as_in_paddle(evaluate):
    check(evaluate(lambda x: x[1, :, [0, 2]], A), A[1][:, [0, 2]])
    check(evaluate(lambda x, i: x[i, :, [0, 2]], A, 1), A[1][:, [0, 2]])


def test_a_0d_tensor_gives_a_view_and_a_list_a_copy():
    x = umiak.zeros([2, 2])
    x[umiak.to_tensor(1)][0] = 5
    x[[0]][0] = 7
    check(x, [[0, 0], [5, 0]])


def test_indices_that_only_a_run_knows(static_mode):
    x, i = umiak.static.data("x", [None]), umiak.static.data("i", [], "int64")
    y = x * 1
    y[i] = -1
    y[:i] = -2
    results = run([x[i], x[i:], x[x > i], y], x=counting(4), i=2)
    assert [result.tolist() for result in results] == [2, [2, 3], [3], [-2, -2, -1, 3]]


def test_a_repeated_index_adds_gradients_and_keeps_the_last_write():
    x = leaf([1, 2])
    x[[1, 1, 1]].sum().backward()
    check(x.grad, [0, 3])
    y = umiak.zeros([2])
    y[[0, 0]] = [4, 6]
    check(y, [6, 0])


def test_an_overlapping_source_is_read_first():
    x = umiak.arange(50)
    x[:] = x[::-1]
    check(x, np.arange(50)[::-1])


def test_assignment_casts_and_broadcasts():
    x = umiak.zeros([2, 2], "int32")
    x[:] = umiak.to_tensor([[[1.9, -2.9]]])
    check(x, [[1, -2], [1, -2]], "int32")


@pytest.mark.parametrize(
    ("index", "error", "message"),
    [
        (s_[3], IndexError, "index 3.*size 3"),
        (s_[:, [-5]], IndexError, "index -5.*size 4"),
        (s_[0, 0, 0, 0], IndexError, "too many"),
        (s_[..., ...], IndexError, "only one"),
        (s_[[True, False]], IndexError, r"mask of shape \[2\]"),
        (s_[0.5], IndexError, "float"),
        (s_[[0.5]], TypeError, "float32"),
        (s_[::0], ValueError, "step"),
    ],
)
def test_a_bad_index_changes_nothing(index, error, message):
    x = umiak.to_tensor(A)
    with pytest.raises(error, match=message):
        x[index]
    with pytest.raises(error, match=message):
        x[index] = 0
    check(x, A)
