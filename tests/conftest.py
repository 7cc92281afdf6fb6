"""The accelerator that tests run on. `-m device` selects those that use it."""

import pytest

from devices import best_device


@pytest.fixture
def device():
    """One that UMIAK_TEST_DEVICE names is never skipped: if it is absent, the tests fail."""
    return best_device() or pytest.skip("there is no CUDA or OpenCL device")


def pytest_itemcollected(item):
    if "device" in item.fixturenames:
        item.add_marker("device")
