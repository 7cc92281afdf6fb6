"""How the memory of freed tensors is reused, as their addresses show."""

import gc

import numpy as np
import pytest

import umiak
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
