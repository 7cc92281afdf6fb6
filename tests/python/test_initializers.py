import math

import numpy as np
import pytest

import umiak
from checks import check, close
from umiak import nn
from umiak.nn import initializer


def filled(how, *shape):
    return umiak.create_parameter(shape, "float32", default_initializer=how)


@pytest.mark.parametrize(
    ("how", "deviation", "bound"),
    [
        (initializer.KaimingNormal(), math.sqrt(2 / 100), math.inf),
        (initializer.KaimingUniform(mode="fan_out"), math.sqrt(2 / 200), math.sqrt(6 / 200)),
        (initializer.KaimingNormal(4, 1, "leaky_relu"), 0.5, math.inf),
        (initializer.TruncatedNormal(), 0.8796, 2),
        (initializer.TruncatedNormal(std=0.1), 0.1, 2),
    ],
)
def test_spread(evaluate, how, deviation, bound):
    values = evaluate(lambda: filled(how, 50, 25, 2, 2) * 1).numpy()
    assert values.std() == pytest.approx(deviation, rel=0.04) and abs(values).max() <= bound


@pytest.mark.parametrize("shape", [(3, 2, 2), (5, 3)])
def test_orthogonal(evaluate, shape):
    matrix = evaluate(lambda: filled(initializer.Orthogonal(2), *shape).flatten(1)).numpy()
    close(matrix @ matrix.T if len(matrix) == 3 else matrix.T @ matrix, 4 * np.eye(3))


def test_assigned_values_of_another_size_set_the_shape(evaluate):
    check(evaluate(lambda: filled(initializer.Assign([[1, 2]]), 3) * 1), [[1, 2]], "float32")


def test_dirac_passes_channels_on_within_groups():
    kernel = filled(initializer.Dirac(groups=2), 4, 3, 3)
    assert np.argwhere(kernel.numpy()).tolist() == [[0, 0, 1], [1, 1, 1], [2, 0, 1], [3, 1, 1]]


def test_the_global_initializer_yields_only_to_an_attribute():
    initializer.set_global_initializer(initializer.Constant(2), initializer.Constant(3))
    try:
        plain, chosen = nn.Linear(1, 1), nn.Linear(1, 1, initializer.Constant(4))
    finally:
        initializer.set_global_initializer(None)
    assert [float(p) for p in (*plain.parameters(), chosen.weight)] == [2, 3, 4]
    check(nn.Linear(1, 1).bias, [0])


def test_lazy_parameters_wait():
    with umiak.framework.parameter.LazyGuard():
        weight = filled(initializer.Constant(2))
    check(weight, 0)
    weight.initialize()
    check(weight, 2)


def test_functions_fill_in_place():
    weight = filled(None, 2, 3)
    assert nn.init.eye_(weight) is weight and weight.is_leaf
    check(weight, np.eye(2, 3))
