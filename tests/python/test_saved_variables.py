"""Variables in files of tensor records. tests/parity compares the files' bytes with Paddle's."""

import io
import os
from pathlib import Path

import numpy as np
import pytest

import umiak
from checks import check, close, counting, leaf, run, start_up
from umiak import fluid, ragged, static
from umiak.fluid import layers
from umiak.framework import dtypes

RECORDED = Path(__file__).resolve().parents[3] / "shared/models/checkpoints/adam_1.8.5"


def state():
    return {name: x.tolist() for name, x in static.default_main_program().state_dict().items()}


@pytest.fixture
def folder(tmp_path):
    """It has the files of a layer, whose weights have been drawn again since."""
    layers.fc(fluid.data("x", [None, 4]), 2, bias_attr=fluid.initializer.Normal())
    start_up()
    fluid.io.save_params(None, tmp_path)
    start_up()
    return tmp_path


def record(values):
    buffer = io.BytesIO()
    umiak.save(umiak.tensor.interop.real_tensor(values), buffer, use_binary_format=True)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("damage", "error", "cause"),
    [
        (lambda data: data[:-1], ValueError, "cut short in the elements, with 31 of 32 bytes"),
        (lambda data: data + b"\n", ValueError, "goes on after record 1"),
        (lambda data: b"<html>", ValueError, "looks like a web page"),
        (lambda data: b"", ValueError, "is empty"),
        (lambda data: b"version https://git-lfs.github.com/spec/v1\n", ValueError, "Git LFS"),
        (
            lambda data: record(counting(2, 4)),
            RuntimeError,
            r"\[2, 4\], but declared as .*\[4, 2\]",
        ),
        (lambda data: record(counting(4, 2, dtype="int32")), RuntimeError, "saved as int32"),
    ],
)
@pytest.mark.parametrize("by_folder", [False, True])
def test_a_bad_file_is_named_and_changes_nothing(folder, damage, error, cause, by_folder):
    path, before = folder / "fc_0.w_0", state()
    path.write_bytes(damage(path.read_bytes()))
    program = static.default_main_program()
    with pytest.raises(error, match=rf"fc_0\.w_0': .*{cause}"):
        static.load(program, folder) if by_folder else fluid.io.load_params(None, folder)
    assert state() == before


def test_a_missing_file_changes_nothing(folder):
    (folder / "fc_0.b_0").unlink()
    before = state()
    with pytest.raises(RuntimeError, match=r"no file .*fc_0\.b_0"):
        fluid.io.load_persistables(None, folder)
    assert state() == before


def test_a_folder_may_have_only_some_variables_and_other_files(folder):
    (folder / "fc_0.b_0").rename(folder / "head")
    (folder / "__model__").write_bytes(b"\n\x02ab")
    saved, before = static.load_program_state(folder), state()
    assert sorted(saved) == ["fc_0.w_0", "head"]
    with pytest.warns(
        UserWarning, match=r"no use for \['head'\]|no file for \['fc_0.b_0'\]"
    ) as said:
        fluid.load(static.default_main_program(), folder)
    assert len(said) == 2
    assert state() == {**before, "fc_0.w_0": saved["fc_0.w_0"].tolist()}
    (folder / "fc_0.w_0").unlink()
    with pytest.raises(ValueError, match="none of the program's variables"):
        fluid.load(static.default_main_program(), folder)


def test_a_combined_file_needs_all_its_variables(folder):
    program, path = static.default_main_program(), folder / "params"
    fluid.io.save_params(None, folder, filename="params")
    with pytest.raises(ValueError, match="var_list"):
        fluid.load(program, path)
    with pytest.raises(ValueError, match="all the variables that it was saved with"):
        fluid.load(program, path, var_list=[program.global_block().var("fc_0.b_0")])
    layers.create_parameter([1], "float32", "last")
    with pytest.raises(ValueError, match="ends after 2 of 3 records"):
        fluid.io.load_params(None, folder, filename="params")


@pytest.mark.parametrize("name", ["../out", "a/../../out", "{}/out"])
def test_a_name_cannot_leave_the_folder(static_mode, tmp_path, name):
    static.create_global_var([1], 1, "float32", True, name=name.format(tmp_path))
    start_up()
    for function in (fluid.io.save_persistables, fluid.io.load_persistables):
        with pytest.raises(ValueError, match=r"model' cannot hold .*out"):
            function(None, tmp_path / "model")
    assert os.listdir(tmp_path) == []


def test_a_failed_save_replaces_no_file(folder):
    weight = (folder / "fc_0.w_0").read_bytes()
    (folder / "fc_0.b_0").unlink()
    (folder / "fc_0.b_0").mkdir()
    with pytest.raises(IsADirectoryError):
        fluid.io.save_params(None, folder)
    assert sorted(os.listdir(folder)) == ["fc_0.b_0", "fc_0.w_0"]
    assert (folder / "fc_0.w_0").read_bytes() == weight


@pytest.mark.parametrize("persistable", [False, True])
def test_the_load_layer_reads_in_each_run(folder, persistable):
    out = layers.create_tensor("float32", persistable=persistable)
    layers.load(out, folder / "new")
    for values in (counting(2, 3), -counting(2, 3)):
        (folder / "new").write_bytes(record(values))
        check(run([out * 2], x=counting(1, 4))[0], values * 2)


def test_a_variable_without_a_shape_takes_any(folder):
    with fluid.program_guard(static.Program()):
        out = static.default_main_program().global_block().create_var("fc_0.w_0", persistable=True)
        static.load_vars(None, folder, vars=[out])
        check(run([out])[0], umiak.load(folder / "fc_0.w_0", return_numpy=True))


@pytest.mark.parametrize("dtype", dtypes.ALL, ids=dtypes.name_of)
def test_a_record_keeps_dtype_and_lod(tmp_path, dtype):
    x = ragged.from_lengths(umiak.to_tensor(counting(2, 3)).astype(dtype).T, [[2], [0, 3]])
    umiak.save(x, tmp_path / "x", use_binary_format=True)
    back = umiak.load(tmp_path / "x")
    assert (back.dtype, back.lod(), back.tolist()) == (dtype, x.lod(), x.tolist())


def test_a_record_keeps_sparse_rows():
    table, buffer = leaf(counting(500, 2)), io.BytesIO()
    umiak.nn.functional.embedding(umiak.to_tensor([7, 3]), table, sparse=True).sum().backward()
    umiak.save(table.grad, buffer, use_binary_format=True)
    back = umiak.load(io.BytesIO(buffer.getvalue()))
    assert back.is_selected_rows()
    check(back.to_dense(), table.grad.numpy())
    with pytest.raises(NotImplementedError, match="one Tensor"):
        umiak.save({"x": table}, buffer, use_binary_format=True)


def test_bytes_go_through_a_file(folder):
    program, saved = static.default_main_program(), state()
    static.save_to_file(folder / "all", fluid.io.save_persistables(None, None))
    start_up()
    static.deserialize_persistables(program, static.load_from_file(folder / "all"), None)
    assert state() == saved


@pytest.mark.skipif(not RECORDED.exists(), reason="needs ../shared")
@pytest.mark.parametrize("form", ["model", "persistables"])
def test_a_fluid_checkpoint_resumes_as_recorded(tmp_path, form):
    recorded = np.load(RECORDED / "expected.npz")
    x, y = fluid.data("x", [None, 4]), fluid.data("y", [None, 2])
    out = layers.fc(layers.fc(x, 8, act="tanh"), 2)
    loss = layers.reduce_mean(layers.square_error_cost(out, y))
    fluid.optimizer.Adam(layers.exponential_decay(0.05, 2, 0.5, staircase=True)).minimize(loss)
    start_up()
    if form == "model":
        fluid.load(fluid.default_main_program(), RECORDED / form)
    else:
        fluid.io.load_persistables(None, RECORDED / form)
    fluid.io.save_persistables(None, tmp_path)
    for theirs in (RECORDED / "persistables").iterdir():
        assert (tmp_path / theirs.name).read_bytes() == theirs.read_bytes()
    for expected in recorded["0.out1"].ravel():
        close(run(loss, x=recorded["0.in0"], y=recorded["0.in1"])[0], [expected])
