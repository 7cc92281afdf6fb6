"""Code that was written for a release still runs, and what that release saved still opens."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import umiak
from umiak import static

RELEASES = sorted(Path(__file__).with_name("saved").iterdir())

each_release = pytest.mark.parametrize("folder", RELEASES, ids=lambda folder: folder.name)


def test_no_public_name_has_gone_or_narrowed(tool):
    """In a process of its own, since a fluid program adds to Tensor."""
    surface = tool("surface")
    assert (
        subprocess.check_output([sys.executable, surface["__file__"], "--check"], text=True) == ""
    )
    assert {"um_add", "paddle.nn.Linear", "paddle.Tensor.backward"} <= surface["recorded"]().keys()


@pytest.mark.parametrize(
    ("new", "keeps"),
    [
        ("x axis? :out?", True),
        ("x? axis? more? out? **", True),
        ("x axis :out?", False),
        ("x dim? :out?", False),
        ("x more? axis? :out?", False),
        ("x :axis? :out?", False),
        ("x axis? :out? :needed", False),
    ],
)
def test_what_counts_as_narrowing(tool, new, keeps):
    broken = tool("surface")["broken"]
    old = {"paddle.f": ["x", "axis?", ":out?"], "um_f": ["int"]}
    assert broken({"paddle.f": new.split()}, old) == ["paddle.f", "um_f"][keeps:]


def test_this_version_has_left_its_files():
    assert umiak.version.umiak in [folder.name for folder in RELEASES]


def same(actual, folder, name):
    np.testing.assert_allclose(actual, np.load(folder / "expected.npz")[name], 1e-4, 1e-6)


@each_release
def test_training_resumes(tool, folder):
    fixtures, x = tool("save_fixtures"), np.load(folder / "expected.npz")["x"]
    network, optimizer = fixtures["trainee"]()
    network.set_state_dict(umiak.load(folder / "training.pdparams"))
    optimizer.set_state_dict(umiak.load(folder / "training.pdopt"))
    same([fixtures["step"](network, optimizer, x) for _ in range(2)], folder, "losses")
    state = umiak.load(folder / "state")
    umiak.set_rng_state(state["generator"])
    same(umiak.rand([3]), folder, "draws")
    assert state["note"] == [1, "é", None]


@each_release
def test_a_layer_runs_from_either_program(folder):
    x = umiak.to_tensor(np.load(folder / "expected.npz")["x"])
    same(umiak.jit.load(folder / "layer")(x).numpy(), folder, "layer")
    for suffix in "pdmodel", "json":
        config = umiak.inference.Config(f"{folder}/layer.{suffix}", f"{folder}/layer.pdiparams")
        same(umiak.inference.create_predictor(config).run([x])[0], folder, "layer")


@each_release
def test_a_ragged_program_and_its_variables_run(tool, folder):
    feed, executor = {"rows": umiak.load(folder / "ragged")}, static.Executor()
    assert feed["rows"].lod() == [[0, 2, 5]]
    main, _, _, result = tool("save_fixtures")["ragged_program"]()
    with static.scope_guard(static.Scope()):
        static.load(main, str(folder / "variables"), executor)
        same(*executor.run(main, feed, [result]), folder, "program")
    with static.scope_guard(static.Scope()), umiak.fluid.program_guard(static.Program()):
        program, _, results = static.load_inference_model(str(folder / "program"), executor)
        same(*executor.run(program, feed, results), folder, "program")
