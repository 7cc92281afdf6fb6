import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import peers
import umiak
import worker
from inference_rows import INFERENCE_ROWS, width_triples
from measure import best_medians
from remote import cold_start
from report import ColdStart, Report, Result, Table, markdown
from run import parse_arguments
from workloads.predicting import inference_workloads, new_inputs, same_input

(NEW_WIDTHS,) = (row for row in INFERENCE_ROWS if row.name == "new widths")


class RecordingWorker:
    """A real service in this process, whose predictor notes the widths that it is given."""

    framework = "numpy"

    def __init__(self):
        self.lives, self.opened = [], 0
        self.restart()

    def restart(self):
        self.lives.append([])
        self.service = worker.Service("numpy", 1)
        variants = {
            "new widths": {"": lambda **given: new_inputs(self.open, **given)},
            "encoder": {"": lambda **given: same_input(self.open, **given)},
        }
        self.service.framework = SimpleNamespace(WORKLOADS=variants)

    def open(self, model, shape):
        self.opened += 1
        return lambda x: self.lives[-1].append(x.shape[-1])

    def ask(self, request, *arguments):
        return getattr(self.service, request)(*arguments)


@pytest.fixture
def recording_worker(monkeypatch):
    monkeypatch.delitem(sys.modules, "umiak")  # a peer's service refuses to run beside it
    return RecordingWorker


def test_every_call_has_the_same_work_and_no_width_comes_twice():
    triples = width_triples()
    assert {sum(triple) for triple in triples} == {1_056}
    assert sorted(width for triple in triples for width in triple) == list(range(104, 601, 8))


def test_no_process_sees_a_width_twice_however_many_the_rounds(recording_worker):
    first, second = recording_worker(), recording_worker()
    best_medians(NEW_WIDTHS, [(first, ""), (second, "")], rounds=12)
    assert first.lives == second.lives
    assert [len(widths) for widths in first.lives] == [0, 60, 60, 24]
    assert all(len(set(widths)) == len(widths) for widths in first.lives)


def test_a_model_is_opened_once_for_all_its_turns(recording_worker):
    entrant = recording_worker()
    best_medians(INFERENCE_ROWS[-1], [(entrant, "")], rounds=2)
    assert entrant.opened == 1


def test_static_shapes_are_only_for_a_fixed_size():
    workloads = inference_workloads("openvino")
    assert list(workloads["ResNet-18"]) == ["static", "dynamic"]
    assert list(workloads["new widths"]) == ["dynamic"]


def test_a_cold_start_runs_the_model_and_counts_only_its_own_memory(tmp_path):
    layer, x = umiak.nn.Linear(4, 3), np.ones((2, 4), np.float32)
    umiak.jit.save(layer, str(tmp_path / "model"), [umiak.static.InputSpec([None, 4])])
    np.save(tmp_path / "x.npy", x)
    ballast = np.ones(200_000_000, np.uint8)
    files = [tmp_path / name for name in ("model", "x.npy", "y.npy")]
    began = time.monotonic()
    seconds, peak_bytes = cold_start(Path(sys.executable), "umiak", "", *files)
    assert 0 < seconds < time.monotonic() - began
    assert 10e6 < peak_bytes < ballast.nbytes
    np.testing.assert_allclose(np.load(files[2]), layer(umiak.to_tensor(x)).numpy(), atol=1e-6)


def test_a_failed_export_leaves_no_models(tmp_path, monkeypatch):
    exporter = tmp_path / "python"
    exporter.write_text('#!/bin/sh\nmkdir "$3"\nexit 1\n')
    exporter.chmod(0o755)
    monkeypatch.setattr(peers, "interpreter", lambda peer, root: exporter)
    with pytest.raises((subprocess.CalledProcessError, peers.AbsentError)):
        peers.export_models(tmp_path / "models")
    assert not (tmp_path / "models").exists()


def test_one_word_chooses_the_inference_rows(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["run.py", "--rows", "inference,tanh", "--frameworks", "onnx"])
    options = parse_arguments()
    assert options.rows == ["tanh", *(row.name for row in INFERENCE_ROWS), "cold start", "GPU tanh"]
    assert options.frameworks == ["onnxruntime"]


def test_the_report_has_both_ratios_and_only_the_peers_of_inference():
    seconds = {
        "umiak": {"": 0.002},
        "paddle32": {"oneDNN": 0.008, "no oneDNN": 0.006},
        "openvino": {"static": 0.001},
    }
    versions = dict.fromkeys(["umiak", "torch", "paddle32", "openvino"], "")
    table = Table(1, 90e9, 25e9, [Result("row", "work", seconds)], inference=True)
    lines = markdown(Report("A CPU", versions, [table])).splitlines()
    assert lines[2].startswith("Inference, 1 thread:")
    assert lines[4].startswith("| Row | Work | umiak | Paddle 3.2 | OpenVINO | To oneDNN | Ratio |")
    assert "| 2.00 | 6.00 (no oneDNN) | 1.00 (static) | 4.00x | 0.50x |" in lines[6]


def test_a_cold_start_reports_its_least_time_and_memory():
    peer = ColdStart("openvino", "static")
    peer.add(0.3, 200_000_000)
    peer.add(0.4, 150_000_000)
    text = markdown(Report("A CPU", cold_starts=[ColdStart("umiak", "", 0.2, 50e6), peer]))
    assert text.endswith("| OpenVINO (static) | 300 | 1.50x | 150 | 3.00x |")
