"""Running a test on an accelerator: the one that UMIAK_TEST_DEVICE names, or else the best."""

import os
from contextlib import contextmanager

import numpy as np

import umiak
from umiak import _C


def best_device():
    present = [f"{kind}:0" for kind in ("gpu", "opencl") if _C.device_count(kind)]
    return os.environ.get("UMIAK_TEST_DEVICE") or next(iter(present), None)


def moved(arguments, device):
    """The same arguments, with their tensors there."""
    if isinstance(arguments, list):
        return [moved(argument, device) for argument in arguments]
    return _C.to_device(arguments, device) if isinstance(arguments, _C.Tensor) else arguments


@contextmanager
def chosen(device):
    """New tensors go there."""
    before = _C.current_device()
    _C.current_device(device)
    try:
        yield
    finally:
        _C.current_device(before)


@contextmanager
def no_fallbacks():
    before = _C.device_counts()[3]
    yield
    *_, after, op = _C.device_counts()
    assert after == before, f"{op} ran on the CPU"


@contextmanager
def counted():
    """Gives a dict, which afterwards says what the devices were asked to do meanwhile."""
    before, counts = _C.device_counts(), {}
    yield counts
    names = "launches", "uploads", "downloads", "fallbacks"
    counts.update((name, b - a) for name, a, b in zip(names, before, _C.device_counts()))


def normal(*shape):
    """float32 values that depend only on the shape."""
    return np.random.default_rng(shape).standard_normal(shape, "float32")


def results_and_gradients(device, function, arrays):
    with chosen(device):
        inputs = [moved(umiak.to_tensor(array), device) for array in arrays]
        varying = [x for x, array in zip(inputs, arrays) if array.dtype.kind in "fc"]
        for x in varying:
            x.stop_gradient = False
        umiak.seed(1)
        results = list(function(*inputs))
        live = [y for y in results if not y.stop_gradient and y.size]
        seeds = [umiak.to_tensor(normal(*y.shape).astype(y.numpy().dtype)) for y in live]
        return results + (umiak.grad(live, varying, moved(seeds, device)) if live else [])


def assert_agrees(device, function, *arrays, tolerance=1e-4):
    """Compares the tensors that a function gives, and their gradients, with the CPU's. The
    tolerance is a part of each tensor's greatest magnitude."""
    expected = results_and_gradients("cpu", function, arrays)
    results = results_and_gradients(device, function, arrays)
    assert len(results) == len(expected)
    for result, reference in zip(results, expected):
        assert (_C.device_of(result), result.lod()) == (device, reference.lod())
        assert (result.dtype, result.shape) == (reference.dtype, reference.shape)
        values = reference.numpy()
        greatest = np.abs(values[np.isfinite(values)]).max(initial=0)
        np.testing.assert_allclose(result.numpy(), values, rtol=0, atol=tolerance * greatest)
