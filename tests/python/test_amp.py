import numpy as np
import pytest

import umiak
from checks import check, leaf, noise, run
from umiak import amp, nn, static
from umiak.nn import functional


@pytest.fixture
def casting():
    before = amp.cast_on_cpu()
    with amp.auto_cast():  # GradScaler asks which half type was last in use
        pass
    yield
    amp.cast_on_cpu(before)


def names(*tensors):
    return " ".join(str(x.dtype).removeprefix("paddle.").replace("float", "") for x in tensors)


def test_it_has_no_effect_on_the_cpu():
    model, x = nn.Linear(2, 2), umiak.ones([1, 2])
    assert amp.decorate(model, level="O2") is model
    with pytest.warns(UserWarning, match="no effect"), amp.auto_cast(level="O2"):
        assert not umiak.is_autocast_enabled()
        loss = model(x).sum()
    assert names(loss, model.weight) == "32 32"
    with pytest.warns(UserWarning, match="no effect"):
        scaler = amp.GradScaler()
    assert scaler.scale(loss) is loss
    assert (scaler.state_dict(), amp.is_float16_supported()) == ({}, False)
    loss.backward()
    scaler.minimize(umiak.optimizer.SGD(1.0, model.parameters()), loss)
    check(model.bias, [-1, -1])


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"level": "O0"}, "32 32 32 32 32"),
        ({"level": "OD"}, "16 32 32 32 32"),
        ({}, "16 16 32 32 32"),
        ({"dtype": "bfloat16"}, "b16 b16 32 32 32"),
        ({"level": "O2"}, "16 16 32 16 32"),
        ({"level": "O2", "use_promote": False}, "16 16 16 16 16"),
        ({"custom_black_list": ["matmul_v2"]}, "32 32 32 32 32"),
        ({"custom_white_list": {"elementwise_add", "softmax"}}, "16 16 16 16 32"),
    ],
)
def test_levels_and_lists(casting, evaluate, options, expected):
    def function(x):
        with amp.auto_cast(**options):
            y = umiak.matmul(x, x)
            return [y, y * 2, y + x, functional.softmax(y), x.tanh()]

    assert names(*evaluate(function, noise(2, 2))) == expected


def test_what_is_left_alone(casting):
    x = umiak.ones([2, 2])
    with amp.auto_cast(level="O2", use_promote=False, dtype="bfloat16"):
        assert (umiak.is_autocast_enabled(), umiak.get_autocast_dtype()) == (True, "bfloat16")
        wide, ids = x.astype("float64"), x.astype("int32")
        assert names(wide @ wide, ids + ids, x[0], x.add_(x), x.clone()) == "64 int32 32 32 32"
        with amp.auto_cast(False):
            assert names(x @ x) == "32"
        assert names(x @ x) == "b16"
    assert names(x @ x) == "32"


def test_gradients_have_their_tensors_dtype(casting, evaluate):
    def function(x):
        x.stop_gradient = False
        with amp.auto_cast():
            return umiak.grad((x @ x).sum(), x)

    check(evaluate(function, [[1.0, 2.0], [3.0, 4.0]])[0], [[7, 11], [9, 13]], "float32")


def test_a_program_keeps_the_casts_that_it_was_built_with(casting, static_mode):
    x = static.data("x", [1, 1])
    y = x @ x
    with amp.auto_cast():
        assert run(y, x=[[1.0]])[0].dtype == np.float32


@pytest.mark.parametrize(
    "options",
    [{"level": "O3"}, {"dtype": "int8"}, {"custom_white_list": ["a"], "custom_black_list": ["a"]}],
)
def test_bad_options(options):
    with pytest.raises(ValueError, match="auto_cast"), amp.auto_cast(**options):
        pass


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_a_decorated_model_trains(casting, dtype):
    model = nn.Sequential(
        nn.Conv2D(1, 2, 3), nn.BatchNorm2D(2), nn.Flatten(), nn.LayerNorm(8), nn.Linear(8, 1)
    )
    optimizer = umiak.optimizer.Adam(0.02, parameters=model.parameters())
    amp.decorate(model, optimizer, "O2", dtype, save_dtype="float32", excluded_layers=nn.Linear)
    expected = "16 32 32 32" if dtype == "float16" else "b16 32 b16 32"
    assert names(*(model[i].weight for i in (0, 1, 3, 4))) == expected
    assert {value.dtype for value in model.state_dict().values()} == {umiak.float32}
    scaler = amp.GradScaler(dtype == "float16", init_loss_scaling=256)
    x, target, losses = umiak.to_tensor(noise(4, 1, 4, 4)), umiak.to_tensor(noise(4, 1)), []
    for _ in range(30):
        with amp.auto_cast(level="O2", dtype=dtype):
            loss = functional.mse_loss(model(x), target)
        scaler.scale(loss).backward()
        scaler.step(optimizer)
        scaler.update()
        optimizer.clear_grad()
        losses.append(loss.item())
    assert losses[-1] < losses[0] / 5


def test_the_scaler_skips_overflows_and_adjusts_its_scale(casting):
    weight = leaf(0.0)
    optimizer = umiak.optimizer.SGD(1.0, [weight])
    scaler = amp.GradScaler(True, 8.0, incr_every_n_steps=2, decr_every_n_nan_or_inf=2)
    history = []
    for slope in (1, np.inf, np.nan, 1, 1):
        scaled = scaler.scale(weight * slope)
        scaled.backward()
        scaler.minimize(optimizer, scaled)
        optimizer.clear_grad()
        history.append((weight.item(), scaler.state_dict()["scale"].item()))
        restored = amp.GradScaler()
        restored.load_state_dict(scaler.state_dict())
        scaler = restored
    assert history == [(-1, 8), (-1, 8), (-1, 4), (-2, 4), (-3, 8)]


def test_gradients_are_unscaled_once(casting):
    weight = leaf(0.0)
    optimizer, scaler = umiak.optimizer.SGD(1.0, [weight]), amp.GradScaler()
    scaler.scale(weight * 3).backward()
    scaler.unscale_(optimizer)
    assert weight.grad.item() == 3
    with pytest.raises(RuntimeError, match="unscaled"):
        scaler.unscale_(optimizer)
    scaler.step(optimizer)
    assert weight.item() == -3
    with pytest.raises(RuntimeError, match="stepped"):
        scaler.step(optimizer)
