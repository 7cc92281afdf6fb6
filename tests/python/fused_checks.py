"""Compares a rewritten model with the same model as written, in float32 and in float64."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

import umiak
from umiak import runtime

COMMAND = shutil.which("umiak", path=f"{Path(sys.executable).parent}:{os.environ['PATH']}")


def draw(*shape):
    """From umiak's generator, which each test seeds."""
    return umiak.randn(shape, "float32").numpy()


def filters(*shape):
    """Of a size that keeps the results near 1."""
    return draw(*shape) / np.float32(np.prod(shape[1:]) ** 0.5)


def widened(x):
    return x.astype("float64") if str(x.dtype).endswith("float32") else x


def batch_norm(model, x, channels, **more):
    state = {name: draw(channels) for name in ("Scale", "Bias", "Mean")}
    return model.op("batch_norm", X=x, **{**state, "Variance": draw(channels) ** 2 + 1, **more})


def run(predictor, inputs):
    return predictor.run([umiak.to_tensor(x) if isinstance(x, np.ndarray) else x for x in inputs])


def assert_near(actual, expected):
    assert actual.shape == expected.shape
    if not np.allclose(actual, expected, 5e-5, 5e-5, equal_nan=True):  # which is far quicker
        np.testing.assert_allclose(actual, expected, 5e-5, 5e-5)


def each_instruction_set():
    """Also restores the thread count."""
    before = runtime.instruction_set(), runtime.num_threads()
    try:
        for name in runtime.instruction_sets():
            runtime.set_instruction_set(name)
            yield name
    finally:
        runtime.set_instruction_set(before[0])
        runtime.set_num_threads(before[1])


def check_rewritten(model):
    """On each instruction set, and at 1 and 2 threads. Gives the outputs as arrays."""
    written = run(model.predictor(False), model.inputs)
    wide = run(model.predictor(False, widened), map(widened, model.inputs))
    for _ in each_instruction_set():
        predictor = model.predictor()
        runtime.set_num_threads(1)
        alone = run(predictor, model.inputs)
        runtime.set_num_threads(2)
        for one, two, plain, exact in zip(alone, run(predictor, model.inputs), written, wide):
            assert (one.dtype, one.lod()) == (plain.dtype, plain.lod())
            assert one.numpy().tobytes() == two.numpy().tobytes()
            assert_near(one.numpy(), plain.numpy())
            assert_near(one.numpy(), exact.numpy())
    return [y.numpy() for y in alone]


def operators_run(model, *flags):
    """How often one run calls each type of operator. A layer has the type of its first."""
    with tempfile.TemporaryDirectory() as folder:
        for suffix, contents in zip((".pdmodel", ".pdiparams"), model.files()):
            Path(folder, f"model{suffix}").write_bytes(contents)
        inputs = [f"{folder}/{i}.npy" for i in range(len(model.inputs))]
        for path, x in zip(inputs, model.inputs):
            np.save(path, x if isinstance(x, np.ndarray) else x.numpy())
        command = [COMMAND, "bench", f"{folder}/model", *inputs, "--runs", "1", "--json", *flags]
        report = subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=60).stdout
    return Counter({entry["type"]: entry["calls"] for entry in json.loads(report)["operators"]})
