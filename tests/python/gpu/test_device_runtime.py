"""Memory, events, faults and forks on an accelerator."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import umiak
from umiak import _C
from umiak import device as devices
from umiak.nn import functional as F


@pytest.fixture(autouse=True)
def on_the_device(device):
    with devices.device_guard(device):
        yield


def test_freed_memory_serves_the_next_tensor_until_the_cache_is_emptied():
    size = 3 << 20
    devices.empty_cache()
    devices.reset_peak_memory_stats()
    held, reserved = devices.memory_allocated(), devices.memory_reserved()
    for _ in range(3):
        x = umiak.empty([size], "uint8")
        assert devices.cuda.memory_allocated() == held + size
        del x
    assert (devices.memory_allocated(), devices.max_memory_allocated()) == (held, held + size)
    assert devices.memory_reserved() == devices.max_memory_reserved() == reserved + size
    devices.empty_cache()
    assert devices.memory_reserved() == reserved


def test_too_large_a_tensor_is_refused_and_the_process_goes_on(device):
    too_many = devices.get_device_properties().total_memory + 1
    with pytest.raises(MemoryError, match=f"out of device memory.*{too_many} bytes on {device}"):
        umiak.empty([too_many], "uint8")
    assert umiak.ones([2]).tolist() == [1, 1]


def test_events_time_the_work_between_them():
    start, end, untimed = devices.Event(True), devices.Event(True), devices.Event()
    assert untimed.query()
    start.record()
    with devices.stream_guard(devices.Stream()):
        umiak.ones([1 << 18])
    devices.current_stream().record_event(end).synchronize()
    assert end.query() and start.elapsed_time(end) > 0
    with pytest.raises(ValueError, match="need enable_timing"):
        start.elapsed_time(untimed)


def test_the_cpu_has_no_such_figures():
    with pytest.raises(ValueError, match="not the CPU"):
        devices.memory_allocated("cpu")


@pytest.mark.parametrize(
    ("compute", "error", "message"),
    [
        (lambda x, i: x[i], IndexError, "index 5 is out of range for a dim of 2"),
        (lambda x, i: F.embedding(i, x), ValueError, "the id 5 is not a row of a table of 2"),
        (lambda x, i: i // (i - 5), ValueError, "integer division by zero"),
        (lambda x, i: F.cross_entropy(x, i), ValueError, "the label 5 is not one of 3 classes"),
        (lambda x, i: umiak.bernoulli(x + x), ValueError, "a value that its op cannot take"),
        (lambda x, i: umiak.multinomial(x - x), ValueError, "needs 1 weights above 0"),
    ],
)
@pytest.mark.slow
def test_a_bad_value_is_reported_once_at_the_next_wait(device, compute, error, message):
    x = umiak.ones([2, 3])
    compute(x, umiak.to_tensor([1, 5]))
    with pytest.raises(error, match=f"{message}, in an earlier op on {device}"):
        devices.synchronize()
    assert x.tolist() == [[1] * 3] * 2


def test_threads_share_a_device():
    def count(start):
        x = umiak.full([500], start, "float32")
        for _ in range(50):
            x = x + x / x
        return x.tolist()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(count, range(1, 5))) == [[51 + i] * 500 for i in range(4)]


FORKS = """
import os, sys, umiak
x = umiak.ones([2], device=sys.argv[1])
if os.fork() == 0:
    try:
        x.numpy()
    except RuntimeError as error:
        print(error, (umiak.ones([2]) + 1).tolist(), flush=True)
    os._exit(0)
os.wait()
print(x.tolist())
"""


def test_a_forked_child_is_told_to_use_the_cpu(device):
    shown = subprocess.check_output([sys.executable, "-c", FORKS, device], text=True, timeout=60)
    assert shown.endswith("Start it with 'spawn' instead [2.0, 2.0]\n[1.0, 1.0]\n")


def test_nccl_from_its_wheel_serves_one_rank(device):
    if not device.startswith("gpu"):
        pytest.skip("NCCL needs a card")
    pytest.importorskip("nvidia.nccl")
    communicator = _C.nccl_join(device, _C.nccl_id(), 1, 0)
    x = umiak.to_tensor([[1.5, 2.5]])
    for collective in range(3):  # reduce, broadcast and gather
        _C.nccl_run(communicator, collective, x, 0)
        assert x.tolist() == [[1.5, 2.5]]
