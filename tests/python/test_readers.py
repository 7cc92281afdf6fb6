"""Readers and their loaders when things go wrong. tests/parity compares their samples."""

import itertools
import multiprocessing
import os
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

import umiak
from checks import check, counting, run
from umiak import fluid, reader
from umiak.fluid import layers

from_generator = umiak.io.DataLoader.from_generator
CPU = fluid.CPUPlace()

WORKING_AHEAD = {
    "buffered": lambda samples: reader.buffered(samples, 2),
    "xmap": lambda samples: reader.xmap_readers(list, samples, 3, 2),
    "loader": lambda samples: from_generator(capacity=2).set_batch_generator(samples),
}


def endless():
    return ([i] for i in itertools.count())


def failing():
    yield [0]
    raise KeyError("the cause")


def soon(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.001)
    return condition()


@pytest.mark.parametrize("kind", WORKING_AHEAD)
def test_an_exception_comes_in_its_turn(kind):
    samples = iter(WORKING_AHEAD[kind](failing)())
    assert int(next(samples)[0]) == 0
    with pytest.raises(KeyError, match="the cause"):
        next(samples)
    assert list(samples) == []


@pytest.mark.parametrize("kind", WORKING_AHEAD)
def test_a_dropped_reader_ends_its_threads(kind):
    before = set(threading.enumerate())
    for _ in WORKING_AHEAD[kind](endless)():
        break
    assert soon(lambda: set(threading.enumerate()) <= before)


def test_a_reader_stays_within_its_capacity():
    made = []
    samples = reader.buffered(lambda: map(made.append, range(99)), 3)()
    next(samples)
    assert soon(lambda: samples.size() == samples.capacity() == 3)
    samples.close()
    assert len(made) == 4


def test_a_mappers_exception_reaches_the_user():
    with pytest.raises(ZeroDivisionError):
        list(reader.xmap_readers(lambda x: 1 / x, lambda: [1, 0], 2, 2)())


def test_readers_in_processes_report_failures_and_end():
    with pytest.raises(ValueError, match="KeyError: 'the cause'"):
        list(reader.multiprocess_reader([endless, failing])())
    with pytest.raises(RuntimeError, match="status 3"):
        list(reader.multiprocess_reader([lambda: os._exit(3)])())
    assert list(reader.multiprocess_reader([lambda: [None, ""]])()) == [None, ""]
    assert not multiprocessing.active_children()


def test_abandoned_readers_do_not_hang_the_exit():
    script = """
import threading, umiak
def stuck():
    yield [1]
    threading.Event().wait()
kept = [
    umiak.reader.xmap_readers(lambda x: x or threading.Event().wait(), lambda: [1, 0], 2, 2)(),
    umiak.reader.multiprocess_reader([stuck], use_pipe=False)(),
    umiak.io.DataLoader.from_generator(capacity=2).set_batch_generator(stuck),
]
for samples in kept:
    next(samples)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")


def test_composed_readers_must_be_aligned():
    assert list(reader.compose(lambda: [None], lambda: [(1, 2)])()) == [(None, 1, 2)]
    with pytest.raises(reader.ComposeNotAligned):
        list(reader.compose(lambda: [1], lambda: [1, 2])())


def test_a_reader_that_feeds_runs_says_what_it_lacks():
    source = layers.double_buffer(layers.py_reader(2, [[-1]], ["int64"]))
    x = layers.read_file(source)
    with pytest.raises(RuntimeError, match=r"call its start\(\)"):
        run([x])
    with pytest.raises(AssertionError, match="generator"):
        source.start()
    source.decorate_tensor_provider(lambda: ([sample] for sample in failing()))
    source.start()
    check(run([x], fluid.default_main_program().clone())[0], [0], "int64")
    with pytest.raises(KeyError, match="the cause"):
        run([x])
    with pytest.raises(fluid.core.EOFException):
        run([x])


def test_a_loader_gives_feeds_outside_its_programs_guard():
    with fluid.program_guard(fluid.Program()):
        x = fluid.data("x", [None, 2])
    loaders = [
        from_generator([x], 2).set_sample_generator(lambda: [[[0, 1]]], 1, places=CPU),
        fluid.io.DataLoader([[counting(2)]], [x], CPU),
    ]
    for loader in loaders:
        ((feed,),) = loader
        check(feed["x"], counting(1, 2), "float32")


@pytest.mark.parametrize(
    ("batch", "error", "cause"),
    [
        ([1, 2], ValueError, r"2 fields, but the inputs are \['x'\]"),
        ([[[1], []]], TypeError, "uneven"),
    ],
)
def test_a_batch_must_fit(batch, error, cause):
    loader = from_generator([fluid.data("x", [None])], 1).set_batch_generator(lambda: [batch], CPU)
    with pytest.raises(error, match=cause):
        list(loader)


def test_a_feeder_names_the_variable_that_samples_do_not_fit():
    feeder = fluid.DataFeeder([layers.data("ids", [2], dtype="int64", lod_level=1)], CPU)
    for sample in (3, [1, 2, 3], [[1, 2], [3]]):
        with pytest.raises(ValueError, match=r"'ids', int64 \[-1, 2\] with lod_level=1"):
            feeder.feed([[sample]])
    with pytest.raises(AssertionError, match="2 fields"):
        feeder.feed([[[], []]])
    for samples, lod in [([], [0]), ([[np.array([])], [counting(1, 2)]], [0, 0, 1])]:
        ids = feeder.feed(samples)["ids"]
        assert (ids.shape, ids.lod(), ids.dtype) == ([lod[-1], 2], [lod], umiak.int64)


def test_a_lod_that_is_set_first_must_fit_the_rows():
    tensor = fluid.LoDTensor()
    tensor.set_recursive_sequence_lengths([[2, 3]])
    with pytest.raises(ValueError, match="cover 5 items, but there are 4"):
        tensor.set(counting(4, 1), CPU)


def test_argument_checks_apply_to_programs():
    checks = fluid.data_feeder
    checks.check_variable_and_dtype(1, "x", ["int64"], "op")
    x = fluid.data("x", [1])
    checks.check_variable_and_dtype(x, "x", ["float32"], "op")
    for wrong in (x, 1):
        with pytest.raises(TypeError, match=r"op: .*'x' must be"):
            checks.check_variable_and_dtype(wrong, "x", ["int64"], "op")
