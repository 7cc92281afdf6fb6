"""A kill or a full disk leaves the files that were there before."""

import contextlib
import resource
import signal
import subprocess
import sys

import pytest

import umiak
from loopback import server as server
from umiak import nn
from umiak.utils.download import get_path_from_url


@contextlib.contextmanager
def files_limited_to(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_weights_are_not_replaced_unless_the_optimizers_state_fits_too(tmp_path):
    model, x = umiak.Model(nn.Linear(256, 256)), umiak.ones([1, 256])
    model.prepare(umiak.optimizer.Adam(parameters=model.parameters()), nn.MSELoss())
    model.train_batch(x, x)
    model.save(tmp_path / "model")
    before = contents(tmp_path)
    model.train_batch(x, x)
    with pytest.raises(OSError, match="large"), files_limited_to(len(before["model.pdopt"]) - 1):
        model.save(tmp_path / "model")
    assert contents(tmp_path) == before


def test_a_download_that_does_not_fit_leaves_the_old_file(server, tmp_path):
    url, md5 = server.offer("w", bytes(2**20))
    (folder := tmp_path / "cache").mkdir()
    (folder / "w").write_bytes(b"old")
    with pytest.raises(OSError, match="large"), files_limited_to(2**19):
        get_path_from_url(url, folder, md5)
    assert contents(folder) == {"w": b"old"}


KILLED_WHILE_SAVING = """
import os, signal, sys, umiak

class Fatal:
    def __reduce__(self):
        os.kill(os.getpid(), signal.SIGKILL)

umiak.save([umiak.ones([100_000]), Fatal()], sys.argv[1])
"""


def test_a_kill_leaves_the_old_file(tmp_path):
    umiak.save([1], path := tmp_path / "state")
    result = subprocess.run([sys.executable, "-c", KILLED_WHILE_SAVING, path], timeout=60)
    assert (result.returncode, umiak.load(path)) == (-signal.SIGKILL, [1])
