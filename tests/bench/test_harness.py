import argparse
import ast
import sys
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

import peers
from agreement import DisagreementError
from measure import best_medians, check_outputs
from networks import ENCODER_LENGTHS, GRU_LENGTHS
from remote import Worker, WorkerError, environment
from report import Report, markdown
from rows import ROWS, sequence_lengths
from run import selection

TINY_ADD = ROWS[0]


class FakeWorker:
    def __init__(self, framework, values, turns):
        self.framework, self.values, self.turns = framework, iter(values), turns

    def ask(self, request, row, variant, path=None):
        self.turns.append(self.framework)
        value = next(self.values)
        return np.savez(path, np.float32(value)) if request == "save_outputs" else value


def test_frameworks_alternate_and_keep_their_best_median():
    turns = []
    entrants = [(FakeWorker("a", [3, 1, 2], turns), ""), (FakeWorker("b", [4, 6, 5], turns), "x")]
    assert best_medians(TINY_ADD, entrants, rounds=3) == {"a": {"": 1}, "b": {"x": 4}}
    assert "".join(turns) == "ababab"


def test_a_wrong_answer_fails_the_row(tmp_path):
    answers = {"umiak": 2, "paddle": 1, "torch": 1}
    entrants = [(FakeWorker(name, [answer], []), "") for name, answer in answers.items()]
    with pytest.raises(DisagreementError, match="tiny add, umiak against torch"):
        check_outputs(TINY_ADD, entrants, tmp_path / "outputs.npz")


def test_umiak_runs_every_row_and_agrees_with_numpy(tmp_path):
    python = Path(sys.executable)
    with closing(Worker("umiak", python, 1)) as own, closing(Worker("numpy", python, 1)) as peer:
        for row in ROWS:
            entrants = [(w, name) for w in (own, peer) for name in w.ask("variants", row.name)]
            if row.name == "jieba" and not find_spec("jieba"):
                continue
            assert entrants[0][0] is own
            check_outputs(row, entrants, tmp_path / "outputs.npz")


def test_a_dead_worker_is_reported():
    with closing(Worker("numpy", Path(sys.executable), 1)) as worker:
        assert worker.ask("describe") == f"NumPy {np.__version__}"
        with pytest.raises(WorkerError, match="numpy died"):
            worker.ask("median_seconds", "no such row", "")


def test_environment_is_level(monkeypatch):
    monkeypatch.setenv("OPENBLAS_CORETYPE", "Prescott")
    monkeypatch.setenv("MKL_NUM_THREADS", "7")
    variables = environment(2)
    assert "OPENBLAS_CORETYPE" not in variables
    assert variables["NVIDIA_TF32_OVERRIDE"] == "0"
    assert variables["ORT_DISABLE_TELEMETRY"] == "1"
    assert variables["OMP_NUM_THREADS"] == variables["MKL_NUM_THREADS"] == "2"


def test_rows_are_chosen_by_parts_of_their_names():
    parse = selection([row.name for row in ROWS])
    assert parse("mlp-step, matmul") == ["square matmul", "few-row matmul", "MLP step"]
    with pytest.raises(argparse.ArgumentTypeError, match="'conv' is in none of: tiny add"):
        parse("conv")


def test_sequence_lengths_are_ragged():
    lengths = sequence_lengths(np.random.RandomState(0), 128, 3_200)
    assert (len(lengths), lengths.sum()) == (128, 3_200)
    assert 0.5 < 1 - lengths.mean() / lengths.max() < 0.7


@pytest.mark.parametrize(("lengths", "rows"), [(GRU_LENGTHS, 650), (ENCODER_LENGTHS, 1_100)])
def test_padding_would_be_most_of_a_ragged_step(lengths, rows):
    assert (len(lengths), lengths.sum()) == (32, rows)
    assert 0.55 < 1 - lengths.mean() / lengths.max() < 0.65


@pytest.mark.parametrize("python", ["no-such-python", sys.executable])
def test_old_paddle_is_absent_without_python_37(python, monkeypatch, tmp_path):
    monkeypatch.setenv("PYTHON37", python)
    with pytest.raises(peers.AbsentError) as absence:
        peers.interpreter("fluid", tmp_path)
    assert "name it in PYTHON37" in markdown(Report("A CPU", absences=[str(absence.value)]))
    assert not list(tmp_path.iterdir())


def test_what_old_paddle_runs_is_python_37():
    names = ["worker", "rows", "networks", "inputs", "sentences"]
    names += ["inference_rows", "gpu_rows", "peers"]
    names += ["workloads/__init__", "workloads/for_fluid", "workloads/segmenting"]
    for name in names:
        ast.parse(
            Path(peers.__file__).parent.joinpath(f"{name}.py").read_bytes(), feature_version=(3, 7)
        )
