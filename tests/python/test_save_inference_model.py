"""What saving a program prunes, writes and refuses. tests/parity/ has whole models."""

import numpy as np
import pytest

import umiak
from umiak import fluid, static
from umiak.static.saving import save_program

X = np.random.default_rng(0).normal(size=(3, 4)).astype("float32")


@pytest.fixture
def x():
    with (
        fluid.program_guard(static.Program(), static.Program()),
        static.scope_guard(static.Scope()),
    ):
        yield static.data("x", [None, 4])


def run(program, fetches=None, **feed):
    return static.Executor().run(program, feed, fetches)


def save(folder, feeds, fetches):
    run(static.default_startup_program())
    static.save_inference_model(folder / "m", feeds, fetches, static.Executor())


def reloaded(folder, *arrays):
    with static.scope_guard(static.Scope()):
        program, names, fetches = static.load_inference_model(str(folder / "m"), static.Executor())
        return run(program, fetches, **dict(zip(names, arrays)))


def assert_round_trip(folder, x, fetches):
    save(folder, x, fetches)
    expected = run(static.default_main_program().clone(for_test=True), fetches, x=X)
    for got, wanted in zip(reloaded(folder, X), expected):
        assert (got.dtype, got.shape) == (wanted.dtype, wanted.shape)
        np.testing.assert_allclose(got, wanted, rtol=1e-5, atol=1e-6)


def files_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_training_is_left_out(tmp_path, x):
    y = umiak.nn.functional.dropout(static.nn.batch_norm(static.nn.fc(x, 2)))
    static.Print(y)
    umiak.optimizer.Adam().minimize((y - static.data("label", [None, 2])).square().mean())
    save(tmp_path, x, y)
    assert files_in(tmp_path) == ["m.json", "m.pdiparams", "m.pdmodel"]
    assert b"moment1" not in (tmp_path / "m.pdmodel").read_bytes()
    first, again = reloaded(tmp_path, X)[0], reloaded(tmp_path, X[:1])[0]
    np.testing.assert_allclose(first[:1], again, rtol=1e-5)


def test_an_op_that_paddle_lacks_keeps_its_name(tmp_path, x):
    (tmp_path / "m.json").write_text("stale")
    count = umiak.shape(x)[0]
    fetches = [umiak.hypot(x.astype("float16"), x[0].astype("float16")), umiak.diag_embed(x)]
    fetches += [umiak._C.ops.copysign(x, -1.0), umiak._C.ops.roll(x, [count], [1])]
    with pytest.warns(UserWarning, match="only umiak can load.*umiak.copysign"):
        assert_round_trip(tmp_path, x, fetches)
    assert files_in(tmp_path) == ["m.pdmodel"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"umiak.hypot", b"umiak.empty", "umiak.empty"),
        (b"umiak.hypot", b"umiak.adamw", "umiak.adamw"),
        (b"umiak.hypot", b"umiak.split", "lacks the attribute 'sizes'"),
        (b"umiak.hypot", b"umiak.where", "takes 3 inputs"),
    ],
)
def test_a_damaged_op_is_refused(tmp_path, x, old, new, cause):
    with pytest.warns(UserWarning, match="only umiak"):
        save(tmp_path, x, umiak.hypot(x, x))
    path = tmp_path / "m.pdmodel"
    path.write_bytes(path.read_bytes().replace(old, new))
    with pytest.raises((ValueError, NotImplementedError), match=cause):
        reloaded(tmp_path, X)


def test_numbers_stay_exact(tmp_path, x):
    large, tenth = x.astype("int64") + (2**60 + 1), umiak.full([1], 0.1, "float64")
    save(tmp_path, x, [large, tenth])
    results = reloaded(tmp_path, np.zeros_like(X))
    assert (results[0][0, 0], results[1][0]) == (2**60 + 1, 0.1)


def test_a_result_can_be_the_feed(tmp_path, x):
    hidden = static.nn.fc(x, 4)
    save(tmp_path, hidden, hidden * 2)
    assert "m.pdiparams" not in files_in(tmp_path)
    np.testing.assert_array_equal(reloaded(tmp_path, X)[0], X * 2)


def test_a_write_that_the_outputs_read_is_kept(tmp_path, x):
    total = static.create_global_var([4], 1.0, "float32", persistable=True)
    umiak.assign(x.sum(0), total)
    with pytest.warns(UserWarning, match="no .json file"):
        assert_round_trip(tmp_path, x, [total + 1])


def test_a_loop_may_grow_what_it_carries(tmp_path, x):
    layers = fluid.layers
    rows, i = layers.assign(x[:1]), layers.zeros([1], "int64")
    goes_on = layers.less_than(i, limit := layers.fill_constant([1], "int64", 3))
    with layers.While(goes_on).block():
        layers.assign(layers.concat([rows, x * layers.cast(i, "float32")]), rows)
        layers.less_than(layers.increment(i), limit, cond=goes_on)
    assert_round_trip(tmp_path, x, [rows])


def test_captured_tensors_keep_their_names(tmp_path):
    layer, offset = umiak.nn.Linear(4, 2), umiak.ones([2])
    with fluid.program_guard(program := static.Program()):
        x = static.data("x", [None, 4])
        y = layer(x) + offset
    named = {"w": layer.weight, "b": layer.bias, "unused": umiak.ones([1])}
    weights = save_program(tmp_path / "m", program, x, y, named, lambda _: {".note": b"hello"})
    assert [name.rstrip("0123456789") for name in sorted(weights)] == ["b", "constant_", "w"]
    assert (tmp_path / "m.note").read_bytes() == b"hello"
    np.testing.assert_allclose(reloaded(tmp_path, X)[0], layer(umiak.to_tensor(X)) + 1, rtol=1e-5)


def test_the_serialized_bytes_are_the_files(tmp_path, x):
    save(tmp_path, x, y := static.nn.fc(x, 2))
    assert static.serialize_program(x, y) == (tmp_path / "m.pdmodel").read_bytes()
    assert static.serialize_persistables(x, y, None) == (tmp_path / "m.pdiparams").read_bytes()


@pytest.mark.parametrize(
    ("names", "files"), [((), ["__model__", "w"]), (("model", "params"), ["model", "params"])]
)
def test_fluid_saves_to_a_folder(tmp_path, x, names, files):
    y, executor = fluid.layers.fc(x, 2, param_attr="w", bias_attr=False), static.Executor()
    run(static.default_startup_program())
    outputs = fluid.io.save_inference_model(tmp_path, ["x"], [y], executor, None, *names)
    assert files_in(tmp_path) == files
    expected = run(None, [y], x=X)
    with static.scope_guard(static.Scope()):
        program, _, _ = fluid.io.load_inference_model(str(tmp_path), executor, *names)
        np.testing.assert_allclose(run(program, outputs, x=X), expected, rtol=1e-6)


@pytest.mark.parametrize(
    ("build", "error", "cause"),
    [
        (lambda x: x + static.data("y", [4]), ValueError, "need the input 'y'"),
        (lambda x: static.nn.fc(x, 2), ValueError, "run the startup program"),
        (lambda x: static.py_func(np.abs, x, x + 0), NotImplementedError, "call of a function"),
        (lambda x: [], ValueError, "needs an output"),
        (lambda x: "x", ValueError, "must be a variable"),
    ],
)
def test_a_refusal_writes_nothing(tmp_path, x, build, error, cause):
    with pytest.raises(error, match=cause):
        static.save_inference_model(tmp_path / "m", x, build(x), None)
    assert files_in(tmp_path) == []
