"""What the norm and dropout layers keep, and how training and testing differ."""

import numpy as np
import pytest

import layer_references as ref
import umiak
from umiak import nn, static
from umiak.nn import functional as F

X = np.random.default_rng(0).normal(3, 2, [5, 4, 6, 7]).astype("float32")


def test_batch_norm_tracks_statistics_only_while_training():
    layer, x = nn.BatchNorm2D(4, momentum=0.75), umiak.to_tensor(X)
    (layer(x).sum() + layer(x).sum()).backward()
    old = 0.75**2
    np.testing.assert_allclose(layer._mean, (1 - old) * X.mean((0, 2, 3)), 1e-5)
    np.testing.assert_allclose(layer._variance, old + (1 - old) * X.var((0, 2, 3)), 1e-5)
    state = [value.numpy() for value in layer.state_dict().values()]
    np.testing.assert_allclose(
        layer.eval()(x), ref.batch_norm(X, *state, 1e-5, False)[0], atol=1e-5
    )
    np.testing.assert_array_equal(layer._mean, state[2])


def test_global_statistics_override_the_mode():
    frozen = nn.BatchNorm(4, act="relu", use_global_stats=True)
    np.testing.assert_allclose(frozen(umiak.to_tensor(X)), X.clip(0), 1e-4)
    assert not frozen._mean.any()


@pytest.mark.parametrize(
    "make", [lambda: nn.BatchNorm2D(4), lambda: nn.GroupNorm(2, 4), lambda: nn.LayerNorm([6, 7])]
)
def test_a_large_mean_does_not_swamp_the_variance(make):
    far = umiak.to_tensor(X + 4096)
    np.testing.assert_allclose(make()(far), make()(far - 4096), atol=2e-3)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("channels", [1, 3, 6, 24, 250])
@pytest.mark.parametrize("kind", ["batch", "frozen", "group"])
def test_many_pixels_of_few_channels(kind, channels, dtype):
    rng = np.random.default_rng(channels)
    x, seed = rng.normal(3, 2, [2, 2, channels, 48, 30])
    weight, bias, mean, variance = rng.uniform(1, 2, [4, channels])
    groups, training = 1 if channels % 2 else 2, kind == "batch"

    def expected(x, weight, bias):
        if kind == "group":
            return ref.group_norm(x, weight, bias, groups, 1e-5)
        return ref.batch_norm(x, weight, bias, mean, variance, 1e-5, training)[0]

    arrays = [x, weight, bias]
    inputs = [umiak.to_tensor(array, dtype, stop_gradient=False) for array in arrays]
    if kind == "group":
        y = F.group_norm(inputs[0], groups, 1e-5, *inputs[1:])
    else:
        state = (umiak.to_tensor(array, dtype) for array in (mean, variance))
        y = F.batch_norm(inputs[0], *state, *inputs[1:], training=training)
    np.testing.assert_allclose(y, expected(*arrays), atol=1e-5)
    y.backward(umiak.to_tensor(seed, dtype))
    for index, given in enumerate(inputs):
        step = 1e-5 * rng.normal(size=given.shape)
        ahead, behind = (
            [*arrays[:index], arrays[index] + s, *arrays[index + 1 :]] for s in (step, -step)
        )
        change = np.vdot(expected(*ahead) - expected(*behind), seed) / 2
        assert np.vdot(given.grad.numpy(), step) == pytest.approx(change, rel=1e-3)


def test_an_activation_by_name_has_the_operators_default():
    layer = nn.BatchNorm(1, act="leaky_relu", is_test=True, epsilon=0)
    assert layer(umiak.to_tensor([[-1.0]])).item() == pytest.approx(-0.02)


def test_sync_batch_norm_takes_over_the_state():
    net = nn.Sequential(nn.Sequential(nn.BatchNorm2D(4)))
    net(umiak.to_tensor(X))
    state = net.state_dict()
    net = nn.SyncBatchNorm.convert_sync_batchnorm(net)
    assert isinstance(net[0][0], nn.SyncBatchNorm)
    assert {k: id(v) for k, v in net.state_dict().items()} == {k: id(v) for k, v in state.items()}


def test_rms_norm():
    y, factors = F.rms_norm(umiak.to_tensor(X), [7], umiak.full([7], 2.0))
    expected = ((X**2).mean(-1, keepdims=True) + 1e-5) ** -0.5
    np.testing.assert_allclose(y, 2 * X * expected, 1e-5)
    np.testing.assert_allclose(factors, expected.ravel(), 1e-5)


def test_a_clone_for_testing_neither_drops_nor_learns():
    umiak.enable_static()
    main, startup = static.Program(), static.Program()
    with static.program_guard(main, startup):
        norm = nn.BatchNorm2D(4, epsilon=0)
        y = nn.AlphaDropout()(nn.Dropout()(norm(static.data("x", [None, 4, 6, 7]))))
    executor = static.Executor()
    executor.run(startup)
    tested, mean = executor.run(main.clone(for_test=True), {"x": X}, [y, norm._mean])
    np.testing.assert_allclose(tested, X, atol=1e-6)
    assert not mean.any()
    _, mean = executor.run(main, {"x": X}, [y, norm._mean])
    np.testing.assert_allclose(mean, 0.1 * X.mean((0, 2, 3)), 1e-5)


@pytest.mark.parametrize("p", [0.1, 0.5, 1])
def test_dropout_rate(p):
    y = nn.Dropout(p)(umiak.ones([100_000])).numpy()
    assert (y == 0).mean() == pytest.approx(p, abs=0.01)
    np.testing.assert_allclose(y[y != 0] * (1 - p), 1, 1e-6)


def test_dropout_of_channels():
    y = nn.Dropout2D(data_format="NHWC")(umiak.ones([8, 3, 3, 50])).numpy()
    assert (y == y[:, :1, :1]).all()
    assert 100 < (y[:, 0, 0] == 0).sum() < 300


def test_alpha_dropout_keeps_the_moments():
    y = F.alpha_dropout(umiak.randn([200_000]), 0.3).numpy()
    assert (y.mean(), y.std()) == pytest.approx((0, 1), abs=0.02)


def test_dropout_takes_both_eras_positions():
    x = umiak.ones([4])
    assert F.dropout(x, 0.25, None, False, "downscale_in_infer").tolist() == [0.75] * 4
    assert nn.Dropout(0.25, None, "downscale_in_infer").eval()(x).tolist() == [0.75] * 4
    assert nn.Dropout(1.0, True)(x) is x
    assert not x.any()
