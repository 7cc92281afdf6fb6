import pytest

import umiak
from umiak import device


def test_a_script_that_asks_settles_for_the_cpu():
    assert not (device.cuda.device_count() or device.is_available() or device.get_cudnn_version())
    device.cuda.empty_cache()
    with device.device_guard(device.get_available_device()[0]):
        assert (device.get_device(), device.get_device(umiak.ones([1]))) == ("cpu", -1)


@pytest.mark.parametrize(
    "ask",
    [
        device.CUDAPinnedPlace,
        device.IPUPlace,
        device.cuda.synchronize,
        lambda: device.XPUPlace(0),
        lambda: device.device_guard("gpu:0").__enter__(),
    ],
)
def test_another_device_is_refused(ask):
    with pytest.raises(ValueError, match="is not available"):
        ask()
