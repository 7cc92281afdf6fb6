"""Comparing an op that works along axes with the CPU's, at sizes that the op table lacks."""

import numpy as np
import op_values
import pytest

from devices import moved, no_fallbacks
from umiak import _C


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def outcome(function, tensors, differentiates):
    inputs = [x for x in tensors if differentiates and op_values.dtype_of(x) in op_values.REAL]
    for x in inputs:
        x.stop_gradient = False
    result = function(*tensors)
    if not inputs:
        return [result]
    weights = op_values.tensor(normal(*result.shape, seed=9), op_values.dtype_of(result))
    result.backward(moved(weights, _C.device_of(result)))
    return [result, *(x.grad for x in inputs)]


def compare(device, function, *arrays, dtype="float32", slack=4, differentiates=False):
    """Arrays of integers stay int64 unless the dtype is an integer too."""
    keeps_integers = dtype not in op_values.BITS
    dtypes = ["int64" if keeps_integers and a.dtype.kind == "i" else dtype for a in arrays]
    tensors = list(map(op_values.tensor, arrays, dtypes))
    there = moved(tensors, device)
    with no_fallbacks():
        results = outcome(function, there, differentiates)
    for result, expected in zip(results, outcome(function, tensors, differentiates)):
        assert (result.dtype, _C.device_of(result)) == (expected.dtype, device)
        op_values.assert_close(result, op_values.read(expected), slack)


def launches(function, *tensors):
    """How many kernels it takes. It must copy nothing to or from the host."""
    before = _C.device_counts()
    function(*tensors)
    after = _C.device_counts()
    assert before[1:4] == after[1:4]
    return after[0] - before[0]
