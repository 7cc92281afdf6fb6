"""The activations' Python side. Their values and gradients are in the op table."""

import inspect

import numpy as np
import pytest

import umiak
from umiak import nn
from umiak.nn import functional as F
from umiak.nn.layer import activation

FUNCTIONS = {name.replace("_", ""): getattr(F, name) for name in dir(F) if name[-1] != "_"}
OPTIONS = {"axis": 1, "groups": 2, "approximate": True, "scale": 1.5, "inplace": False, "min": -0.3}


def images():
    return umiak.to_tensor(np.random.default_rng(0).normal(size=[2, 4, 3, 3]), "float32")


@pytest.mark.parametrize("name", sorted(set(activation.__all__) - {"PReLU", "Softmax2D"}))
def test_a_layer_passes_its_options_on(name):
    names = set(inspect.signature(getattr(nn, name)).parameters) - {"name"}
    options = {option: OPTIONS.get(option, 0.75) for option in names}
    result = getattr(nn, name)(**options)(images())
    assert result.equal_all(FUNCTIONS[name.lower()](images(), **options))


def test_prelu_learns_a_slope_for_each_channel():
    layer, x = nn.PReLU(3, data_format="NHWC"), images()
    layer(x).sum().backward()
    assert list(layer.state_dict()) == ["_weight"]
    np.testing.assert_allclose(layer._weight.grad, x.clip(max=0).sum([0, 1, 2]), 1e-6)
    with pytest.raises(ValueError, match="3 slopes do not fit axis 1"):
        F.prelu(x, layer._weight)


def test_rrelu_is_random_only_while_training():
    layer, x = nn.RReLU(0.25, 0.75), -umiak.ones([50])
    assert len(set(layer(x).tolist())) == 50
    layer.eval()
    assert set(layer(x).tolist()) == {-0.5}


def test_hard_gumbel_softmax_samples_the_softmax_and_has_a_gradient():
    umiak.seed(1)
    logits = umiak.to_tensor(np.log([[0.1], [0.3], [0.6]]), stop_gradient=False)
    sample = F.gumbel_softmax(logits.expand([3, 5000]), 0.5, hard=True, axis=0)
    assert np.unique(sample).tolist() == [0, 1]
    np.testing.assert_allclose(sample.mean(1), [0.1, 0.3, 0.6], atol=0.025)
    assert umiak.grad(sample[0], logits)[0].sign().flatten().tolist() == [1, -1, -1]


@pytest.mark.parametrize(
    ("function", "at", "expected"),
    [
        (F.relu6, [0, 6], [0, 0]),
        (F.hardswish, [-3, 3], [0, 1]),
        (F.hardtanh, [-1, 1], [0, 0]),
        (F.leaky_relu, [0], [1]),
        (F.log_sigmoid, [0, -1e4, 1e4], [0.5, 1, 0]),
        (F.softplus, [-1e4, 1e4], [0, 1]),
        (F.mish, [-1e4, 1e4], [0, 1]),
        (lambda x: F.elu_(x * 1, 2), [0, 1e4], [2, 1]),
    ],
)
def test_gradients_at_kinks_and_far_out(function, at, expected):
    x = umiak.to_tensor(at, "float32", stop_gradient=False)
    assert umiak.grad(function(x), x)[0].tolist() == expected
