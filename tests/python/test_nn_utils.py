import copy
import math

import numpy as np
import pytest

import umiak
from checks import check, close, counting, leaf, noise, starting_at
from umiak import nn

W, X = noise(3, 4), noise(2, 3, seed=1)


def linear():
    return nn.Linear(3, 4, starting_at(W), False)


@pytest.mark.parametrize("dim", [0, 1, None])
def test_weight_norm_starts_from_the_same_weight(evaluate, dim):
    close(evaluate(lambda x: nn.utils.weight_norm(linear(), dim=dim)(x), X), X @ W)


def test_weight_norm_follows_its_length_until_it_is_removed():
    layer = copy.deepcopy(nn.utils.weight_norm(linear(), dim=1))
    assert list(layer.state_dict()) == ["weight_v", "weight_g"]
    layer.weight_g.set_value(layer.weight_g * 2)
    layer(umiak.to_tensor(X)).sum().backward()
    close((layer.weight_v.grad * layer.weight_v).sum(0), np.zeros(4))
    with pytest.raises(RuntimeError, match="already"):
        nn.utils.weight_norm(layer)
    close(nn.utils.remove_weight_norm(layer).state_dict()["weight"], 2 * W)
    assert len(layer.parameters()) == 1


def test_spectral_norm(evaluate):
    expected = W / np.linalg.norm(W, 2)
    close(evaluate(lambda w: nn.SpectralNorm([3, 4], 1, 40)(w), W), expected)
    close(evaluate(lambda x: nn.utils.spectral_norm(linear(), "weight", 40)(x), X), X @ expected)


def test_spectral_norm_iterates_only_in_training_and_may_be_called_twice():
    layer, x = nn.utils.spectral_norm(linear()), umiak.to_tensor(X)
    (layer(x) + layer(x)).sum().backward()
    close((layer.weight_orig.grad * layer.weight_orig).sum(), 0)  # its scale has no effect
    before = layer.weight_u.numpy()
    layer.eval()(x)
    check(layer.weight_u, before)


def test_vectors_there_and_back():
    parameters = nn.Linear(2, 2).parameters()
    nn.utils.vector_to_parameters(umiak.to_tensor(counting(6)), parameters)
    check(parameters[1], [4, 5])
    check(nn.utils.parameters_to_vector(parameters), counting(6))
    with pytest.raises(ValueError, match="only 5"):
        nn.utils.vector_to_parameters(umiak.ones([5]), parameters)


@pytest.mark.parametrize(("order", "norm"), [(1, 19), (2, 13), (math.inf, 12)])
def test_stored_gradients_are_clipped(order, norm):
    a, b = leaf([3, -4]), leaf(12)
    (a.square().sum() / 2 + b.square() / 2).backward()
    close(nn.utils.clip_grad_norm_([a, b], norm / 2, order), norm)
    nn.utils.clip_grad_value_([a, b], 5)
    close(a.grad, [1.5, -2])
    close(b.grad, 5)
