import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import measure
import peers
import worker
from gpu_rows import COPY, DEVICE_ROWS
from report import Report, markdown
from workloads import Device

RUN = Path(peers.__file__).with_name("run.py")
TORCH = peers.PEERS_FOLDER / "torch" / "bin" / "python"


class Card:
    """Work is queued, and an event's time is known only once the queue has been waited for."""

    now, has_waited = 0.0, False

    def launch(self):
        self.now, self.has_waited = self.now + 2.0, False


class Event:
    def __init__(self, card):
        self.card = card

    def record(self):
        self.time = self.card.now

    def synchronize(self):
        self.card.has_waited = True

    def elapsed_time(self, end):
        assert self.card.has_waited
        return end.time - self.time


def test_a_call_is_timed_by_the_devices_clock():
    card = Card()
    assert worker.seconds_per_call(Device("", lambda: Event(card)), card.launch, 5) == 0.002


class FakeWorker:
    """PyTorch copies in 1 ms, and all else takes 2. umiak's tanh is wrong."""

    def __init__(self, framework, python, threads):
        self.framework, self.restart, self.close = framework, lambda: None, lambda: None

    def ask(self, request, row=None, variant=None, path=None):
        if request == "save_outputs":
            return np.savez(path, np.float32((self.framework, row) == ("umiak", "tanh")))
        seconds = 0.001 if (self.framework, row) == ("torch", COPY) else 0.002
        answers = {"use_device": "a card", "describe": self.framework, "variants": [""]}
        return answers.get(request, seconds)


def test_shares_are_of_the_faster_copy_and_a_wrong_row_is_left_out(monkeypatch):
    monkeypatch.setattr(measure, "Worker", FakeWorker)
    report, pythons = Report("A CPU"), {"umiak": None, "torch": None}
    measure.measure_device_rows(report, pythons, "gpu", ["large add", "tanh", "total"], rounds=1)
    (failure,) = report.failures
    assert failure.startswith("tanh, umiak against torch")
    lines = markdown(report).splitlines()
    assert lines[2] == "umiak on a card; torch on a card. A copy moves 537 GB/s."
    rows = [line.strip("| ").split(" | ") for line in lines[6:-2]]
    shares = {cells[0]: cells[-1] for cells in rows}
    assert shares == {COPY: "50%", "large add": "75%", "total": "25%"}


def bench(*arguments, **options):
    command = [sys.executable, RUN, "--rows", "gpu", "--rounds", "1", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=1800, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def test_without_a_gpu_one_line_says_so(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert bench()[2:] == ["The GPU rows are absent: umiak finds no gpu device."]


@pytest.mark.slow
def test_every_row_runs_on_opencl(device):
    """Beside PyTorch, and so checked against it, if `make bench` has installed that."""
    if not device.startswith("opencl"):
        pytest.skip("on a card the rows are large, and `make gpu` runs them")
    peer = ["--python", f"torch={TORCH}"] if TORCH.exists() else ["--frameworks", "umiak"]
    names = [line.split(" | ")[0][2:] for line in bench("--device", "opencl", *peer)[6:-2]]
    assert names == [row.name for row in DEVICE_ROWS["opencl"]]
