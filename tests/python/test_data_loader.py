import contextlib
import multiprocessing
import os
import random
import select
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import umiak
from checks import check, counting, run
from umiak import io
from umiak.io.dataloader import pool

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
in_either_process = pytest.mark.parametrize("workers", [0, 2])


class Computed(io.Dataset):
    def __init__(self, function, length=8):
        self.function, self.length = function, length

    def __getitem__(self, index):
        return self.function(index)

    def __len__(self):
        return self.length


def values(loader):
    return [batch.tolist() for batch in loader]


@pytest.fixture(autouse=True)
def no_worker_outlives_its_test(monkeypatch):
    monkeypatch.setattr(pool, "GRACE_SECONDS", 0.1)
    yield
    for process in multiprocessing.active_children():
        process.join(5)
    assert not multiprocessing.active_children()


@in_either_process
def test_fields_become_tensors_in_their_structure(workers):
    def sample(i):
        return {"x": (umiak.full([2], i), np.float32(i)), "n": i, "f": i / 2, "name": f"#{i}"}

    loader = io.DataLoader(Computed(sample, 5), batch_size=3, num_workers=workers)
    _, last = loader()
    assert len(loader) == len(iter(loader)) == 2 and last["name"] == ["#3", "#4"]
    check(last["x"][0], [[3, 3], [4, 4]], "float32")
    check(last["x"][1], [3, 4], "float32")
    check(last["n"], [3, 4], "int64")
    check(last["f"], [1.5, 2], "float64")


@pytest.mark.parametrize("shared", [True, False])
def test_large_batches_of_changing_size_keep_their_order_and_values(shared):
    def sample(i):
        time.sleep(0.02 * (i == 0))
        return counting(3, 9000 * (i % 5)).T + i, np.full(9001, i, ">i2")

    options = {"batch_size": None, "num_workers": 2, "use_shared_memory": shared}
    for i, batch in enumerate(list(io.DataLoader(Computed(sample, 12), **options))):
        for field, expected in zip(batch, sample(i)):
            np.testing.assert_array_equal(field.numpy(), expected)
    assert i == 11


def test_requests_and_answers_larger_than_a_pipe_do_not_deadlock():
    options = {"collate_fn": repr, "batch_size": 100_000, "num_workers": 1, "timeout": 20}
    assert len(list(io.DataLoader(range(300_000), **options))) == 3


def test_workers_split_a_stream_and_may_end_apart():
    class Stream(io.IterableDataset):
        def __iter__(self):
            info = io.get_worker_info()
            return iter(range(3) if info is None or info.id == 0 else range(10, 17))

    assert values(io.DataLoader(Stream(), batch_size=2)) == [[0, 1], [2]]
    options = {"batch_size": 2, "drop_last": True, "num_workers": 2, "persistent_workers": True}
    loader = io.DataLoader(Stream(), **options)
    assert values(list(loader)) == values(loader) == [[0, 1], [10, 11], [12, 13], [14, 15]]


def test_seeds_differ_by_worker_and_pass_and_follow_numpy():
    draws = Computed(
        lambda _: np.array([random.random(), np.random.rand(), umiak.rand([]).item()]), 2
    )
    loader = io.DataLoader(draws, num_workers=2)
    np.random.seed(1)
    first, second = values(loader), values(loader)
    np.random.seed(1)
    assert values(loader) == first and len(np.unique([first, second])) == 12


def test_persistent_workers_start_once_and_survive_a_break():
    starts = []
    dataset = Computed(lambda i: np.array([i, os.getpid(), len(starts), io.get_worker_info().id]))
    options = {"num_workers": 2, "worker_init_fn": starts.append, "persistent_workers": True}
    loader = io.DataLoader(dataset, batch_size=None, **options)
    whole = values(loader)
    next(iter(loader))
    assert values(loader) == whole
    assert [(i, count, id) for i, _, count, id in whole] == [(i, 1, i % 2) for i in range(8)]
    assert [a[0].item() - b[0].item() for a, b in zip(loader, loader)] == [0] * 8


def test_workers_run_no_further_ahead_than_asked():
    calls = multiprocessing.get_context("fork").Value("i")

    def count(index):
        calls.value += 1
        return index

    batches = iter(io.DataLoader(Computed(count, 50), num_workers=1, prefetch_factor=3))
    next(batches)
    deadline = time.monotonic() + 10
    while calls.value < 4 and time.monotonic() < deadline:
        time.sleep(0.01)
    time.sleep(0.03)
    assert calls.value == 4


class Unpicklable(Exception):
    def __init__(self, two, arguments):
        super().__init__(f"{two} {arguments}")


def throw(error):
    raise error


@pytest.mark.parametrize(
    ("accident", "kind", "message"),
    [
        (lambda: {}["label"], KeyError, "label"),
        (lambda: throw(Unpicklable("bad", "row")), RuntimeError, "Unpicklable: bad row"),
        (lambda: sys.exit(3), RuntimeError, "worker 1 .* status 3"),
        (lambda: os.kill(os.getpid(), signal.SIGKILL), RuntimeError, "worker 1 .* signal 9"),
    ],
)
def test_a_workers_accident_is_raised_in_its_turn(accident, kind, message):
    seen = []
    with pytest.raises(kind, match=message) as caught:
        for batch in io.DataLoader(Computed(lambda i: accident() if i == 3 else i), num_workers=2):
            seen.append(batch.item())
    assert seen == [0, 1, 2]
    assert kind is not KeyError or '{}["label"]' in str(caught.value.__cause__)


def test_a_failed_start_and_a_stuck_worker_are_errors():
    with pytest.raises(ZeroDivisionError):
        values(io.DataLoader(range(2), num_workers=1, worker_init_fn=lambda id: 1 / id))
    with pytest.raises(RuntimeError, match="timed out"):
        values(io.DataLoader(Computed(lambda _: time.sleep(60)), num_workers=1, timeout=0.05))


def test_a_break_leaves_no_process_or_descriptor():
    before = len(os.listdir("/dev/fd"))
    for _ in io.DataLoader(Computed(lambda _: np.zeros(9000)), num_workers=2):
        break
    assert not multiprocessing.active_children() and len(os.listdir("/dev/fd")) <= before


STUCK = """
import os, time, umiak.io.dataloader.pool as pool, umiak.io.dataloader.worker as worker
from umiak.io import DataLoader
pool.GRACE_SECONDS = worker.GRACE_SECONDS = 0.05
def stick(samples):
    os.write(1, b".")
    time.sleep(60)
list(DataLoader(range(9), collate_fn=stick, num_workers=2))
"""


@pytest.mark.parametrize(
    ("send", "number"), [(os.kill, signal.SIGKILL), (os.killpg, signal.SIGINT)]
)
def test_workers_end_with_their_parent(send, number):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([sys.executable, "-c", STUCK], start_new_session=True, **pipes) as parent:
        try:
            assert parent.stdout.read(1) + parent.stdout.read(1) == b".."
            send(parent.pid, number)
            assert select.select([parent.stdout], [], [], 20)[0]  # once no process holds it open
            assert parent.stderr.read().count(b"KeyboardInterrupt") == (number == signal.SIGINT)
        finally:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(parent.pid, signal.SIGKILL)


@in_either_process
def test_static_mode_gets_real_feeds(static_mode, workers):
    x, y = umiak.static.data("x", [-1, 2]), umiak.static.data("y", [-1], "int64")
    dataset = Computed(lambda i: (umiak.full([2], i), i), 2)
    options = {"batch_size": 2, "num_workers": workers}
    ((feed,),) = io.DataLoader(dataset, [x, y], umiak.CPUPlace(), return_list=False, **options)
    check(run(x.sum(1) + y, **feed)[0], [0, 3])
    check(next(iter(io.DataLoader(dataset, [x, y], **options)))[1], [0, 1])


@pytest.mark.parametrize(
    "options",
    [
        {"batch_size": 0},
        {"num_workers": -1},
        {"timeout": -1},
        {"batch_sampler": [], "shuffle": True},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(AssertionError, match=next(iter(options))):
        io.DataLoader(range(3), **options)
