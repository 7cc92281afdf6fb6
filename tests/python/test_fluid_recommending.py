"""The layers of click-through models in eager mode, and what they refuse."""

import numpy as np
import pytest

import umiak
from umiak import fluid, ragged
from umiak.fluid.contrib import layers as contrib
from umiak.fluid.layers.device import get_places

VALUES = np.arange(12, dtype="float32").reshape(4, 3)


@pytest.fixture(autouse=True)
def eagerly():
    with fluid.dygraph.guard():
        yield


def test_an_instance_without_tags_is_dropped():
    x = umiak.to_tensor(VALUES, stop_gradient=False)
    tags = ragged.from_lengths(np.array([[5], [6], [7], [5]]), [2, 0, 1, 1])
    kept, weights = fluid.layers.filter_by_instag(x, tags, umiak.to_tensor([5, 6]), False)
    assert kept.tolist() == VALUES[[0, 3]].tolist()
    assert weights.tolist() == [[1], [1]]
    kept.sum().backward()
    assert x.grad[:, 0].tolist() == [1, 0, 0, 1]


def test_a_shuffled_vector_takes_its_gradient_home():
    x = umiak.to_tensor(VALUES, stop_gradient=False)
    (contrib.shuffle_batch(x) ** 2).sum().backward()
    assert x.grad.tolist() == (2 * VALUES).tolist()


def test_get_places():
    assert len(get_places(2)) == 2


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: contrib.partial_sum([x, x], 2, 2), ValueError, "3 columns do not have 2"),
        (lambda x: contrib.partial_concat([x], -4), ValueError, "from column -4"),
        (lambda x: contrib.partial_concat([x, x[:, 1:]]), ValueError, "each input"),
        (lambda x: contrib.partial_concat([]), ValueError, "at least one"),
        (lambda x: contrib.fused_elemwise_activation(x, x, "relu,tanh"), ValueError, "one binary"),
        (lambda x: contrib.ctr_metric_bundle(x, x), RuntimeError, "static mode"),
        (lambda x: fluid.layers.filter_by_instag(x, x, x, False), ValueError, "no LoD"),
        (lambda x: get_places(1, "CUDA"), ValueError, "'CUDA'"),
    ],
)
def test_refusal(call, error, message):
    with pytest.raises(error, match=message):
        call(umiak.to_tensor(VALUES))
