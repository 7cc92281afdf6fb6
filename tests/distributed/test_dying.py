"""A rank that dies ends its job, and the job can be taken up again."""

import contextlib
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from jobs import HERE, LAUNCH, MPIEXEC, launch, needs_mpi, run

import umiak

DYING = HERE / "in_ranks/dying.py"

pytestmark = needs_mpi


def assert_ended_promptly(done, folder, message):
    assert time.time() - float((folder / "death").read_text()) < 10
    assert done.returncode != 0
    assert message in done.stderr


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ("an exception", "umiak: rank 1 failed with ZeroDivisionError"),
        ("an exit", "rank 1 has ended, and will never come to bucket 0 of gradients"),
        ("too early", "umiak: rank 1 ended with the status 3"),
    ],
)
def test_a_death_ends_the_job(tmp_path, how, message):
    assert_ended_promptly(launch(2, DYING, tmp_path, how), tmp_path, message)


@pytest.mark.parametrize(
    ("how", "message"),
    [("an exception", "failed with ZeroDivisionError"), ("a signal", "was killed")],
)
def test_a_death_ends_a_job_of_mpiexecs_too(tmp_path, how, message):
    done = run(MPIEXEC, "-n", 2, sys.executable, "-m", "umiak", DYING, tmp_path, how)
    assert_ended_promptly(done, tmp_path, f"umiak: rank 1 {message}")
    assert done.stderr.count("umiak: rank") == 1


def test_the_last_checkpoint_resumes_after_a_kill(tmp_path):
    (whole := tmp_path / "whole").mkdir()
    done = launch(2, DYING, tmp_path, "a signal")
    assert_ended_promptly(done, tmp_path, "umiak: rank 1 was killed by SIGKILL")
    assert umiak.load(tmp_path / "state")["step"] == 3
    assert [launch(2, DYING, folder).returncode for folder in (tmp_path, whole)] == [0, 0]
    resumed, expected = (umiak.load(folder / "state") for folder in (tmp_path, whole))
    assert resumed["step"] == 6
    assert resumed["model"]["weight"].tolist() == expected["model"]["weight"].tolist()


def is_running(process):
    with contextlib.suppress(OSError):
        return "zombie" not in Path(f"/proc/{process}/status").read_text()
    return False


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_stopping_the_launcher_stops_the_ranks(tmp_path, number):
    script = tmp_path / "script.py"
    script.write_text(
        "import os, paddle, time; paddle.distributed.init_parallel_env()\n"
        "os.write(1, b'%d\\n' % os.getpid()); time.sleep(100)"
    )
    with subprocess.Popen(
        [*LAUNCH, "--nproc_per_node=2", script],
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),  # a background job ignores SIGINT
    ) as job:
        ranks = [int(job.stdout.readline()) for _ in range(2)]
        job.send_signal(number)
        assert job.wait(10) == 128 + number
    deadline = time.time() + 5
    while any(map(is_running, ranks)):
        assert time.time() < deadline
