"""What a training script does in a program, checked against the same in eager mode."""

import numpy as np
import pytest

import umiak
from umiak import amp, nn, optimizer, static

X = np.random.default_rng(0).standard_normal((10, 3), "float32")
Y = X @ np.float32([[1], [-2], [0.5]])


@pytest.fixture
def casting():
    before = amp.cast_on_cpu()
    yield
    amp.cast_on_cpu(before)


def linear():
    return nn.Linear(3, 1, nn.initializer.Constant(0.25))


def started():
    executor = static.Executor()
    executor.run(static.default_startup_program())
    return executor


def fitted(amp_configs, **options):
    specs = [static.InputSpec([None, size], name=name) for name, size in (("x", 3), ("y", 1))]
    model = umiak.Model(linear(), *specs)
    rule = optimizer.Adam(0.1, parameters=model.parameters())
    model.prepare(rule, nn.MSELoss(), amp_configs=amp_configs)
    batches = [(X[at : at + 2], Y[at : at + 2]) for at in range(0, 10, 2)]
    model.fit(batches, epochs=2, verbose=0, **options)
    return model


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize("configs", [None, {"init_loss_scaling": 2.0**15, "incr_every_n_steps": 2}])
def test_a_model_accumulates_and_scales_as_in_eager_mode(casting, count, configs):
    eager = fitted(configs, accumulate_grad_batches=count)
    expected = eager.predict_batch(X)[0]
    umiak.enable_static()
    model = fitted(configs, accumulate_grad_batches=count)
    np.testing.assert_allclose(model.predict_batch(X)[0], expected, atol=1e-5)
    if configs:
        assert model._amp.scaler.state_dict() == eager._amp.scaler.state_dict()


def test_a_static_model_resumes_its_scale(casting, static_mode, tmp_path):
    model = fitted({"level": "O2", "incr_every_n_steps": 3})
    saved = model._amp.scaler.state_dict()
    model.save(tmp_path / "model")
    model.train_batch(X * np.inf, Y)
    assert model._amp.scaler.state_dict()["scale"] == saved["scale"] / 2
    model.load(tmp_path / "model")
    assert model._amp.scaler.state_dict() == saved


def test_a_program_skips_the_step_that_overflows(casting, static_mode):
    layer, scaler = linear(), amp.GradScaler(init_loss_scaling=8, incr_every_n_steps=2)
    layer, rule = amp.decorate(layer, optimizer.SGD(1.0), "O2")
    with amp.auto_cast(level="O2"):
        loss = layer(static.data("x", [1, 3])).sum()
    scaler.minimize(rule, scaler.scale(loss))
    executor, seen = started(), []
    for value in (1, 6e4, 1, 1):
        executor.run(feed={"x": np.full([1, 3], value, "float32")})
        bias = static.default_main_program().state_dict("param")[layer.bias.name]
        seen.append((bias.item(), scaler.state_dict()["scale"].item()))
    assert seen == [(-1, 8), (-1, 4), (-2, 4), (-3, 8)]


def test_a_decorated_optimizer_trains_in_float32(static_mode):
    loss = linear()(static.data("x", [1, 3])).sum()
    lists = static.amp.CustomOpLists(custom_black_list=["sum"])
    with pytest.warns(UserWarning, match="no effect"):
        rule = static.amp.decorate(optimizer.SGD(1.0), lists, init_loss_scaling=128.0)
    rule.minimize(loss)
    executor, feed = started(), {"x": np.ones([1, 3], "float32")}
    rule.amp_init(umiak.CPUPlace())
    assert [executor.run(feed=feed, fetch_list=loss)[0] for _ in range(2)] == [0.75, -3.25]


def test_a_loaders_batch_is_a_feed(static_mode):
    x = static.data("x", [None, 3])
    loader = umiak.io.DataLoader([(row,) for row in X], [x], return_list=False, batch_size=5)
    fetched = [static.Executor().run(feed=batch, fetch_list=x)[0] for batch in loader]
    np.testing.assert_array_equal(np.concatenate(fetched), X)
    (joined,) = static.Executor().run(feed=[{"x": X[:2]}, {"x": X[2:]}], fetch_list=x)
    np.testing.assert_array_equal(joined, X)


@pytest.mark.parametrize("curve", ["ROC", "PR"])
@pytest.mark.parametrize("window", [0, 1, 2])
def test_auc_counts_all_runs_and_the_last_ones(static_mode, curve, window):
    inputs = static.data("p", [None, 2]), static.data("y", [None, 1], "int64")
    weight = static.data("w", [1, 1])
    *areas, _ = static.auc(*inputs, curve, 50, slide_steps=window, ins_tag_weight=weight)
    executor, draw, counted = started(), np.random.default_rng(1), []

    def area(batches):
        metric = umiak.metric.Auc(curve, 50)
        for batch in batches:
            metric.update(*batch)
        return metric.accumulate()

    for is_real in (1, 1, 0, 1):
        p, y = draw.random((20, 2), "float32"), draw.integers(0, 2, (20, 1))
        counted += [(p, y)] * is_real
        found = executor.run(feed={"p": p, "y": y, "w": [[is_real]]}, fetch_list=areas)
        np.testing.assert_allclose(found, [area(counted), area(counted[-window:])])


@pytest.mark.parametrize(("dim", "lengths"), [(None, [[30**0.5]]), (1, [[10**0.5, 20**0.5]])])
def test_weight_norm_starts_from_the_initializer(static_mode, dim, lengths):
    weight = np.float32([[1, 2], [3, 4]])
    attr = static.WeightNormParamAttr(dim, "w", nn.initializer.Assign(weight))
    y = static.nn.fc(static.data("x", [2, 2]), 2, weight_attr=attr, bias_attr=False)
    _, pairs = optimizer.SGD(0.0).minimize(y.sum())
    assert [parameter.name for parameter, _ in pairs] == ["w_v", "w_g"]
    found = started().run(feed={"x": np.eye(2, dtype="float32")}, fetch_list=[y, "w_g"])
    np.testing.assert_allclose(found[0], weight, 1e-6)
    np.testing.assert_allclose(found[1], lengths, 1e-6)


def test_bilinear_and_spectral_layers(static_mode):
    x, ones = static.data("x", [10, 3]), nn.initializer.Constant(1)
    product = static.nn.bilinear_tensor_product(x, x, 1, param_attr=ones)
    normed = static.nn.spectral_norm(x, power_iters=50)
    found = started().run(feed={"x": X}, fetch_list=[product, normed])
    np.testing.assert_allclose(found[0][:, 0], X.sum(1) ** 2, atol=1e-5)
    np.testing.assert_allclose(found[1], X / np.linalg.norm(X, 2), 1e-4)
