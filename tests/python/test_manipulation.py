import copy
import pickle

import numpy as np
import pytest

import umiak
from checks import check, counting, leaf

A = counting(2, 3, 4)


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (lambda x: x.reshape([0, -1]), A.reshape(2, 12)),
        (lambda x: x.reshape(-1, 4), A.reshape(6, 4)),
        (lambda x: x.transpose([2, 0, 1]), A.transpose(2, 0, 1)),
        (lambda x: x.transpose(1, 0, 2), A.transpose(1, 0, 2)),
        (lambda x: x.T.reshape([24]), A.T.ravel()),
        (lambda x: x.flatten(1), A.reshape(2, 12)),
        (lambda x: x.unsqueeze([0, -1]).squeeze(0), A[..., None]),
        (lambda x: x[0, :1].expand(2, -1), A[0, [0, 0]]),
        (lambda x: umiak.concat([x, x[:, :1]], -2), np.concatenate([A, A[:, :1]], 1)),
        (lambda x: umiak.stack([x, -x], 2), np.stack([A, -A], 2)),
        (lambda x: umiak.split(x, 2, -1)[1], A[..., 2:]),
        (lambda x: umiak.split(x, [1, -1], 1)[1], A[:, 1:]),
        (lambda x: (x / -2).astype("int8"), np.trunc(A / -2)),
    ],
)
def test_values(evaluate, function, expected):
    check(evaluate(function, A), expected)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: x.reshape([5, -1]), r"reshape.*\[2, 3, 4\].*\[5, -1\]"),
        (lambda x: x.transpose([0, 0, 1]), r"transpose.*\[0, 0, 1\]"),
        (lambda x: umiak.concat([x, x.T]), r"concat.*\[4, 3, 2\]"),
        (lambda x: x.split(2, 1), "split"),
        (lambda x: x.sum(3), "sum.*axis 3"),
    ],
)
def test_refusals(evaluate, function, message):
    with pytest.raises(ValueError, match=message):
        evaluate(function, A)


def test_astype_returns_the_tensor_itself_but_cast_copies():
    x = umiak.zeros([1])
    assert x.astype("float32") is x
    x.cast("float32")[0] = 1
    check(x, [0])


def test_conversions_to_python():
    x = umiak.to_tensor([[1.5, 2.5]])
    assert (x.item(1), x.item(0, 0), float(x.sum()), int(x[0, 1])) == (2.5, 1.5, 4.0, 2)
    assert "abc"[umiak.to_tensor(1)] == "b"
    assert [part.tolist() for part in x] == [[1.5, 2.5]]
    with pytest.raises(ValueError, match=r"\[1, 2\]"):
        bool(x)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_keeps_everything_but_the_storage(duplicate):
    x = umiak.ragged.from_lengths(leaf([1, 2, 3], "bfloat16"), [1, 2])
    y = duplicate(x)
    check(y, [1, 2, 3], "bfloat16")
    assert (y.lod(), y.stop_gradient) == ([[0, 1, 3]], False)
    assert y.data_ptr() != x.data_ptr()
