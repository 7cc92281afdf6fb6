"""How the memory of freed tensors is reused, as their addresses and the process's pages show."""

import gc
import threading

import numpy as np
import pytest

import umiak
from residence import megabytes, needs_proc
from umiak import runtime

KB, MB = 1 << 10, 1 << 20


def block(size):
    return umiak.empty([size], "uint8")


@pytest.fixture(autouse=True)
def empty_cache():
    gc.collect()
    runtime.empty_cache()


@pytest.mark.parametrize(
    ("size", "reused"), [(160 * KB, True), (100 * KB, True), (80 * KB, True), (70 * KB, False)]
)
def test_a_block_serves_requests_down_to_half_its_size(size, reused):
    freed = block(160 * KB).data_ptr()
    assert (block(size).data_ptr() == freed) == reused


def test_a_block_keeps_its_size_after_serving_a_smaller_request():
    freed = block(160 * KB).data_ptr()
    assert block(100 * KB).data_ptr() == freed
    assert block(160 * KB).data_ptr() == freed


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (0, 2, 1)])
def test_a_large_block_is_cut_into_parts_that_join_again(order):
    freed = block(15 * MB).data_ptr()
    parts = {index: block(4 * MB) for index in range(3)}
    assert all(freed - MB <= part.data_ptr() < freed + 12 * MB for part in parts.values())
    for index in order:
        del parts[index]
    assert block(15 * MB).data_ptr() == freed


def test_live_tensors_never_overlap():
    rng, live = np.random.default_rng(0), {}
    for step in range(300):
        live[rng.integers(12)] = (umiak.full([int(2 ** rng.uniform(12, 20))], step, "int32"), step)
        if step % 50 == 0:
            runtime.empty_cache()
        if step % 10 == 0:
            assert all((tensor.numpy() == value).all() for tensor, value in live.values())


def long_tape():
    y = umiak.to_tensor([1.0], stop_gradient=False)
    for _ in range(60_000):
        y = y.sin()
    return y


@needs_proc
def test_a_freed_tape_serves_the_next_until_the_cache_is_emptied():
    long_tape()
    cached = megabytes("VmRSS")
    tape = long_tape()
    assert megabytes("VmRSS") < cached + 4
    del tape
    runtime.empty_cache()
    assert megabytes("VmRSS") < cached - 40


@needs_proc
def test_a_thread_that_ends_keeps_no_memory():
    def run_threads(count):
        for _ in range(count):
            thread = threading.Thread(target=lambda: [block(size) for size in range(0, 512, 16)])
            thread.start()
            thread.join()
        return megabytes("VmRSS")

    before = run_threads(10)
    assert run_threads(500) < before + 8
