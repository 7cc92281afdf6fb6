"""The umiak command, on models that umiak saves."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import umiak
from umiak import fluid, static

COMMAND = shutil.which("umiak", path=f"{Path(sys.executable).parent}:{os.environ['PATH']}")
X = np.arange(6, dtype="float32").reshape(2, 3)


def save(folder, build):
    with fluid.program_guard(static.Program(), static.Program()):
        inputs, outputs = build()
        static.save_inference_model(str(folder / "model"), inputs, outputs, static.Executor())
    return folder / "model.pdmodel"


@pytest.fixture
def model(tmp_path):
    def build():
        x, y = static.data("x", [None, 3]), static.data("y", [None, None])
        return [x, y], [umiak.tanh(x) - y, umiak.tanh(y)]

    np.save(tmp_path / "x.npy", X)
    np.save(tmp_path / "y.npy", np.asfortranarray(X * 2))
    return save(tmp_path, build)


@pytest.fixture
def command(tmp_path):
    def call(*arguments, status=0):
        done = subprocess.run(
            [COMMAND, *arguments], cwd=tmp_path, capture_output=True, text=True, timeout=60
        )
        assert done.returncode == status, done.stderr
        return done.stdout + done.stderr

    return call


def test_help_and_version(command):
    assert command("--version") == f"umiak {umiak.version.umiak}\n"
    assert "exit status" in command("run", "--help")


def test_inspect(command, model):
    found = json.loads(command("inspect", model, "--json"))
    assert [(port["name"], port["shape"]) for port in found["inputs"]] == [
        ("x", [-1, 3]),
        ("y", [-1, -1]),
    ]
    assert (len(found["outputs"]), found["operators"]["tanh"], found["unsupported"]) == (2, 2, [])
    assert "x: float32 [-1, 3]" in command("inspect", model)
    assert command("inspect", model, "--dot").count('label="tanh"') == 2


def test_an_unknown_operator_is_listed_with_its_name_escaped(command, model):
    model.write_bytes(model.read_bytes().replace(b"\x04tanh", b'\x04\x1b"\xff!'))
    report, complaint = command("inspect", model, "--json", status=1).splitlines()
    assert json.loads(report)["unsupported"] == ['\x1b"\xff!']
    assert "lacks 1" in complaint
    assert '?"?!' in command("run", model, "x.npy", "y.npy", status=1)


@pytest.mark.parametrize("inputs", [["x.npy", "y.npy"], ["y.npy", "x=x.npy"]])
def test_run(command, model, tmp_path, inputs):
    found = json.loads(command("run", model, *inputs, "--out", "results", "--json"))
    first, second = (np.load(tmp_path / output["file"]) for output in found["outputs"])
    np.testing.assert_allclose(first, np.tanh(X) - X * 2, 1e-5)
    np.testing.assert_allclose(second, np.tanh(X * 2), 1e-5)
    assert len(list((tmp_path / "results").iterdir())) == 2


def test_run_takes_lengths_and_gives_offsets(command, tmp_path):
    def build():
        x = static.data("x", [None, 1], "int64", lod_level=2)
        return [x], [static.nn.sequence_pool(x, "sum")]

    np.save(tmp_path / "ids.npy", np.arange(5)[:, None])
    report = command("run", save(tmp_path, build), "ids.npy", "--lengths", "1,2/2,0,3", "--json")
    path = tmp_path / json.loads(report)["outputs"][0]["file"]
    assert np.load(path).ravel().tolist() == [1, 0, 9]
    assert np.load(path.with_suffix(".lod0.npy")).tolist() == [0, 1, 3]


def test_bench(command, model):
    found = json.loads(command("bench", model, "--shape", "y=1,3", "--runs", "3", "--json"))
    assert found["runs"] == 3
    assert 0 < found["min_ms"] <= found["median_ms"] <= found["max_ms"]
    assert {entry["type"]: entry["calls"] for entry in found["operators"]}["tanh"] == 2


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("", 2, "inspect, run or bench"),
        ("run", 2, "needs a model"),
        ("inspect model --runs 3", 2, "does not take '--runs'"),
        ("bench model --runs 0", 2, "not '0'"),
        ("bench model --threads", 2, "needs a value"),
        ("inspect absent", 1, "absent"),
        ("run model x.npy", 1, "y: it needs one .npy file"),
        ("run model x.npy y.npy x.npy", 1, "The model's are: x, y"),
        ("run model x.npy model.pdmodel", 1, "model.pdmodel: it is not a .npy file"),
        ("run model x.npy y.npy --lengths 5", 1, "cover 5"),
        ("run model x.npy y.npy --out x.npy", 1, "cannot write"),
        ("bench model", 1, "y: its shape is [-1, -1]"),
        ("bench model --shape y=2x3", 1, "not a list of numbers"),
    ],
)
def test_a_mistake_is_named(command, model, line, status, message):
    assert message in command(*line.split(), status=status)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:-1], "cut short in the elements"),
        (lambda data: data + b"\0", "by 1 bytes"),
        (lambda data: data.replace(b"<f4", b">f4"), "little-endian"),
        (lambda data: data.replace(b"(2, 3), }" + b" " * 10, b"(9999999999, 99), }"), "cut short"),
    ],
)
def test_a_damaged_array_is_refused(command, model, tmp_path, damage, message):
    path = tmp_path / "x.npy"
    path.write_bytes(damage(path.read_bytes()))
    assert message in command("run", model, "x.npy", "y.npy", status=1)


def test_run_and_bench_take_a_device(command, model, tmp_path, device):
    command("run", model, "x.npy", "y.npy", "--device", device, "--out", "there")
    command("run", model, "x.npy", "y.npy", "--out", "here")
    for file in (tmp_path / "here").iterdir():
        np.testing.assert_allclose(
            np.load(tmp_path / "there" / file.name), np.load(file), atol=1e-6
        )
    report = json.loads(
        command("bench", model, "x.npy", "y.npy", "--device", device, "--runs", "2", "--json")
    )
    assert {"tanh", "elementwise_sub"} <= {each["type"] for each in report["operators"]}
    assert "gpu:63" in command("run", model, "x.npy", "y.npy", "--device", "gpu:63", status=1)
