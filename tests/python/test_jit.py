"""`to_static`, and the models that `jit.save` writes and `jit.load` reads."""

import copy
import os

import numpy as np
import pytest

import umiak as paddle
from umiak import jit, nn
from umiak.static import InputSpec

SPEC = [InputSpec([None, 4], name="x")]


def assert_close(a, b):
    np.testing.assert_allclose(np.array(a), np.array(b), rtol=1e-4, atol=1e-5)


def network():
    return nn.Sequential(nn.Linear(4, 5), nn.BatchNorm1D(5), nn.Dropout(0.5), nn.Linear(5, 2))


class Scorer(nn.Layer):
    def __init__(self):
        super().__init__()
        self.linear = nn.Linear(4, 2)

    @jit.to_static(input_spec=[*SPEC, InputSpec([None, 2], name="label")])
    def forward(self, x, label, scale=1):
        out = self.linear(x) * scale
        return out, (out - label).square().mean()


def test_a_call_has_eager_results_and_gradients():
    layer, x = Scorer(), paddle.randn([3, 4])
    out, loss = layer(x.numpy(), label=paddle.ones([3, 2]), scale=2)
    loss.backward()
    assert_close(out, layer.linear(x) * 2)
    assert layer.linear.weight.grad is not None
    assert [variable.name for variable in layer.forward.inputs] == ["x", "label"]
    twin = copy.deepcopy(layer)
    twin.linear.bias.set_value(np.float32([1, 1]))
    assert_close(twin(x, out)[0], layer(x, out)[0] + 1)
    with pytest.warns(UserWarning, match="declares label"):
        layer(x, paddle.ones([3, 1]))


def test_any_dict_may_be_an_argument_or_a_result():
    class Output(dict):
        update = None

    function = jit.to_static(lambda parts: Output({0: parts[1], "a": parts[None] * 2}))
    assert_close(function({1: paddle.ones([2]), None: paddle.ones([3])})["a"], [2, 2, 2])
    assert isinstance(function.concrete_program.outputs, Output)


def test_rollback_and_the_switch(tmp_path):
    layer = jit.to_static(nn.Sequential(jit.to_static(nn.ReLU())), SPEC)
    jit.enable_to_static(False)
    try:
        with pytest.raises(RuntimeError, match="enable_to_static"):
            jit.save(layer, tmp_path / "model")
    finally:
        jit.enable_to_static(True)
    layer.forward.rollback()
    assert not any(hasattr(part.forward, "concrete_program") for part in (layer, layer[0]))


def test_a_layer_in_training_is_saved_for_testing_and_is_not_changed(tmp_path):
    layer, x = network(), paddle.randn([6, 4])
    layer(x)
    before = {key: value.numpy() for key, value in layer.state_dict().items()}
    jit.save(layer, tmp_path / "new" / "model", SPEC)
    assert layer.training
    assert_close(jit.load(tmp_path / "new" / "model")(x), layer.eval()(x))
    saved = paddle.load(tmp_path / "new" / "model")
    assert saved.keys() == before.keys()
    for key, value in layer.state_dict().items():
        assert_close(value, before[key])
        assert_close(saved[key], before[key])


def test_a_loaded_model_learns_as_its_layer_does_and_is_saved_again(tmp_path):
    layer, x = network().eval(), paddle.randn([6, 4])
    jit.save(layer, tmp_path / "model", SPEC)
    loaded = jit.load(tmp_path / "model")
    assert loaded(x).stop_gradient
    assert loaded.program().global_block().has_var("x")
    for net in (layer, loaded.train()):
        optimizer = paddle.optimizer.Adam(0.1, parameters=net.parameters())
        for _ in range(3):
            (net(x) - 1).square().mean().backward()
            optimizer.step()
            optimizer.clear_grad()
    jit.save(loaded, tmp_path / "tuned")
    assert_close(jit.load(tmp_path / "tuned")(x), layer(x))
    assert_close(copy.deepcopy(loaded)(x), layer(x))


class Tuned(nn.Layer):
    def __init__(self, base):
        super().__init__()
        self.base, self.head = base, nn.Linear(2, 4)

    def forward(self, x):
        y = self.head(self.base(x))
        return self.base(y) if x.sum() > 0 else y[:, :2]


class Halving(nn.Layer):
    def forward(self, x):
        while x.abs().max() > 1:
            x = x / 2
        return x


@pytest.mark.parametrize("unread", [".json", ".pdmodel"])
def test_a_layer_that_holds_a_loaded_model_is_tuned_and_saved(tmp_path, unread):
    jit.save(nn.Sequential(Halving(), network()), tmp_path / "base", SPEC)
    os.remove(tmp_path / f"base{unread}")
    layer, x = Tuned(jit.load(tmp_path / "base")).train(), paddle.rand([6, 4]) * 9
    layer(x).sum().backward()
    paddle.optimizer.SGD(0.1, parameters=layer.parameters()).step()
    jit.save(layer, tmp_path / "tuned", SPEC)
    os.remove(tmp_path / f"tuned{unread}")
    tuned = jit.load(tmp_path / "tuned")
    assert len(tuned.parameters()) == len(layer.parameters())
    traced = jit.to_static(layer.forward, SPEC).concrete_program
    for value in (x, -x[:2]):
        assert_close(tuned(value), layer(value))
        found = paddle.static.Executor().run(traced.main_program, {"x": value}, traced.outputs)
        assert_close(found[0], layer(value))


def test_a_model_refuses_floats_of_another_width(tmp_path):
    jit.save(network(), prefix := str(tmp_path / "model"), SPEC)
    x = paddle.ones([2, 4], "float64")
    predictor = paddle.inference.create_predictor(
        paddle.inference.Config(f"{prefix}.json", f"{prefix}.pdiparams")
    )
    with paddle.static.scope_guard(paddle.static.Scope()):
        program, _, fetches = paddle.static.load_inference_model(prefix, None)
        for run in (
            lambda: jit.load(prefix)(x),
            lambda: predictor.run([x]),
            lambda: paddle.static.Executor().run(program, {"x": x}, fetches),
        ):
            with pytest.raises(ValueError, match=r"declared as float32 .* given float64.*'x'"):
                run()


def average(x, padding):
    return nn.functional.avg_pool2d(x * 0 + 1, [4, 4], 1, padding, exclusive=False)


@pytest.mark.parametrize(
    ("function", "paddles"),
    [
        (lambda x: nn.functional.interpolate(x, [1, 2], mode="bilinear"), [0.75, 3.25]),
        (lambda x: nn.functional.interpolate(x, None, 0.25, "bicubic"), [-0.5625]),
        (lambda x: average(x, [0, 0, 0, 2]), [1, 1, 1, 1]),
        (lambda x: average(x, [0, 0, 2, 0]), [0.5, 0.75, 1, 1]),
        (lambda x: average(x, [0, 0, 1, 2]), [0.75, 1, 1, 0.75, 2 / 3]),
        (lambda x: nn.functional.lp_pool2d(x * 0 + 1, 1, 4, 1, [0, 0, 0, 2]), [16, 16, 12, 8]),
    ],
)
def test_lone_cells_and_uneven_padding_are_paddles_saved_or_not(tmp_path, function, paddles):
    x = paddle.arange(20, dtype="float32").reshape([1, 1, 4, 5])
    jit.save(function, tmp_path / "model", [InputSpec([None, 1, None, None])])
    assert_close(function(x).flatten(), paddles)
    assert_close(jit.load(tmp_path / "model")(x).flatten(), paddles)


def test_an_assert_on_an_input_that_is_pruned_goes_with_it(tmp_path):
    def function(x, label):
        assert label.min() >= 0
        return x + 1

    specs = [*SPEC, InputSpec([None], name="label")]
    jit.save(function, tmp_path / "model", specs, input_names_after_prune=["x"])
    assert_close(jit.load(tmp_path / "model")(paddle.zeros([1, 4])), [[1] * 4])


def test_the_last_call_gives_nested_and_plain_arguments(tmp_path):
    @jit.to_static
    def function(parts, power=1):
        return {"b": parts["u"] ** power, "a": parts["v"][0] + 1}

    with pytest.raises(ValueError, match="input_spec"):
        jit.save(function, tmp_path / "model")
    u, v = paddle.rand([2]), paddle.rand([3])
    function({"u": u, "v": [v]}, power=3)
    jit.save(function, tmp_path / "model")
    a, b = jit.load(tmp_path / "model")(u, v)
    assert_close(a, v + 1)
    assert_close(b, u**3)


def test_inputs_and_outputs_can_be_left_out(tmp_path):
    layer, x = Scorer(), paddle.randn([3, 4])
    out, _ = layer(x, paddle.ones([3, 2]))
    jit.save(layer, tmp_path / "a", SPEC, output_spec=[out])
    jit.save(layer, tmp_path / "b", output_spec=[0], input_names_after_prune=["x"])
    for name in "ab":
        assert_close(jit.load(tmp_path / name)(x), out)
    for configs in ({"output_spec": [2]}, {"output_spec": [x]}, {"colour": 1}):
        with pytest.raises(ValueError, match=r"jit\.save"):
            jit.save(layer, tmp_path / "c", **configs)
    assert not any(name.startswith("c") for name in os.listdir(tmp_path))


def test_hooks_and_other_methods_are_saved(tmp_path):
    class Coder(nn.Linear):
        @jit.to_static(input_spec=SPEC)
        def encode(self, x):
            return x @ self.weight

    layer, x = jit.to_static(Coder(4, 2), SPEC), paddle.randn([3, 4])
    layer.register_forward_post_hook(lambda layer, inputs, out: out * 2)
    jit.save(layer, tmp_path / "model")
    loaded = jit.load(tmp_path / "model")
    assert len(loaded.parameters()) == 2
    assert_close(loaded(x), layer(x))
    assert_close(loaded.encode(x), layer.encode(x))


def test_a_saved_model_keeps_its_loops_and_branches(tmp_path):
    class Halting(nn.Linear):
        def forward(self, x):
            for _ in range(x.shape[0]):
                x = super().forward(x)
                if x.abs().sum() > 20:
                    break
            return x if x.sum() > 0 else -x

    layer = Halting(4, 4)
    jit.save(layer, tmp_path / "model", SPEC)
    loaded = jit.load(tmp_path / "model")
    for x in (paddle.randn([1, 4]), paddle.randn([3, 4]), paddle.randn([5, 4]) * 50):
        assert_close(loaded(x), layer(x))


def test_missing_and_damaged_files(tmp_path):
    with pytest.raises(ValueError, match="no model"):
        jit.load(tmp_path / "model")
    jit.save(network(), tmp_path / "model", SPEC)
    (tmp_path / "model.pdiparams.info").write_bytes(b"cos\nsystem\n.")
    with pytest.raises(ValueError, match=r"pdiparams\.info"):
        jit.load(tmp_path / "model")


@pytest.mark.parametrize("is_static", [False, True])
def test_a_high_level_model_is_saved_for_inference(tmp_path, is_static):
    x = np.random.default_rng(0).random((3, 4), "float32")
    if is_static:
        paddle.enable_static()
    try:
        with paddle.static.program_guard(paddle.static.Program(), paddle.static.Program()):
            model = paddle.Model(network(), SPEC if is_static else None)
            (expected,) = model.predict_batch([x])
            model.save(tmp_path / "model", training=False)
    finally:
        paddle.disable_static()
    assert_close(jit.load(tmp_path / "model")(x[:2]), expected[:2])


def test_the_names_of_fluid(tmp_path):
    from umiak.fluid import dygraph

    @dygraph.declarative
    def function(x):
        return x + 1 if x.mean() > 0 else x - 1

    with dygraph.guard():
        layer, x = dygraph.Linear(4, 2, act="relu"), paddle.rand([3, 4])
        out, traced = dygraph.TracedLayer.trace(layer, [x])
        assert_close(traced([x[:2]])[0], out[:2])
        traced.save_inference_model(tmp_path / "traced", feed=[0], fetch=[0])
        assert_close(jit.load(tmp_path / "traced")(x), out)
        function(x)
        dygraph.ProgramTranslator().save_inference_model(tmp_path / "declared")
        assert_close(jit.load(tmp_path / "declared")(-x), -x - 1)
