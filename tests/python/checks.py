"""What the package's tests share."""

import math

import numpy as np

import umiak


def counting(*shape, dtype="float32"):
    """An array of 0, 1, 2, ..."""
    return np.arange(math.prod(shape)).reshape(shape).astype(dtype)


def noise(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape).astype("float32")


def leaf(values, dtype="float32"):
    return umiak.to_tensor(values, dtype, stop_gradient=False)


def check(actual, expected, dtype=None, tolerance=0.0):
    """A tensor or an array has this shape, these values and, if one is given, this dtype."""
    if dtype is not None:
        assert str(actual.dtype).removeprefix("paddle.") == dtype
    assert tuple(actual.shape) == np.shape(expected)
    if tolerance:
        np.testing.assert_allclose(actual.tolist(), expected, rtol=tolerance, atol=tolerance)
    else:
        np.testing.assert_array_equal(np.reshape(actual.tolist(), actual.shape), expected)


def close(actual, expected):
    check(actual, expected, tolerance=2e-5)


def run(fetch_list=None, program=None, **feed):
    return umiak.static.Executor().run(program, feed, fetch_list)


def start_up():
    run(program=umiak.static.default_startup_program())


def variable(name, shape, dtype="float32", lod_level=0):
    """An input of the default program that gradients reach."""
    result = umiak.static.data(name, shape, dtype, lod_level)
    result.stop_gradient = False
    return result


def starting_at(values, **options):
    return umiak.ParamAttr(initializer=umiak.nn.initializer.Assign(values), **options)
