"""Running a test on an accelerator: the one that UMIAK_TEST_DEVICE names, or else the best."""

import os
from contextlib import contextmanager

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
