"""`--era`, each in a process of its own, and the 1.x habits that `fluid` allows without it."""

import os
import pickle
import subprocess
import sys
import textwrap

import numpy as np
import pytest

import umiak
from umiak import fluid

TRAINING = """
import paddle
net = paddle.nn.Linear(3, 1)
loss = paddle.nn.MSELoss()(net(paddle.ones([2, 3])) * 0, paddle.full([2, 1], 2.0))
loss.backward()
print(loss.numpy()[0])
"""


def run(code, *options, **variables):
    command = [sys.executable, "-m", "umiak", *options, "-c", textwrap.dedent(code)]
    env = {**os.environ, **variables}
    return subprocess.run(command, capture_output=True, text=True, timeout=60, env=env)


def output(code, *options, **variables):
    done = run(code, *options, **variables)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def test_a_loss_can_be_indexed_however_the_era_is_given():
    assert output(TRAINING, "--era", "2.4") == ["4.0"]
    assert output(TRAINING, "--era=2.2.1") == ["4.0"]
    assert output(TRAINING, UMIAK_ERA="2.0") == ["4.0"]


@pytest.mark.parametrize("last", ["", "paddle.ones([2]).sum()[0]", "len(paddle.to_tensor(1))"])
def test_the_runner_names_the_switch(last):
    assert "--era 2.4" in run(f"import paddle; {last}" if last else TRAINING).stderr


def test_the_runner_says_nothing_of_eras_for_other_errors():
    assert "--era" not in run("[][0]").stderr


def test_nothing_that_the_user_gets_is_0d():
    code = """
    import paddle, numpy as np, paddle.nn.functional as F
    from paddle import mean
    x = paddle.to_tensor([[1.0, 5.0], [3.0, 2.0]])
    leaf = paddle.to_tensor(2.0, stop_gradient=False)
    (leaf * x).sum().backward()
    results = [mean(x), x.max(), x[1, 1], x[0][1], *x[0], paddle.argmax(x), x.norm(), leaf.grad]
    results += [F.mse_loss(x, x), paddle.linalg.det(x), *paddle.kthvalue(x[0], 1), x.numel()]
    results += [paddle.metric.accuracy(x, paddle.to_tensor([[1], [1]]))]
    print({tuple(result.shape) for result in results})
    print("%.1f" % leaf.grad.numpy(), x[paddle.argmax(x[0])].tolist(), np.mean(x.sum().numpy()))
    paddle.enable_static()
    total = paddle.static.data("x", [None, 2]).sum()
    (fetched,) = paddle.static.Executor().run(feed={"x": x.numpy()}, fetch_list=[total])
    print(fetched.shape, int(fetched), paddle.__version__)
    """
    assert output(code, "--era", "2.4") == ["{(1,)}", "11.0 [3.0, 2.0] 11.0", "(1,) 11 2.4.2"]


@pytest.mark.parametrize(
    ("era", "expected"),
    [
        ("2.4", "[1] [-3] int32 True"),
        ("2.6", "[] [-3] int32 True"),
        ("3.3", "[] [-3.5] int64 False"),
    ],
)
def test_each_change_is_undone_up_to_its_release(era, expected):
    code = """
    import paddle
    x = paddle.to_tensor([-7])
    print(list(x.sum().shape), paddle.divide(x, paddle.to_tensor([2])).tolist(),
          paddle.shape(x).numpy().dtype, bool(paddle.uniform([99]).min() < 0))
    """
    assert output(code, "--era", era) == [expected]


def test_backward_replaced_gradients_only_in_1x():
    code = """
    import paddle
    x = paddle.to_tensor([1.0], stop_gradient=False)
    for _ in "ab":
        (x * 3).backward()
    print(x.grad.item())
    """
    assert [output(code, "--era", era) for era in ("1.8", "2.0")] == [["3.0"], ["6.0"]]


def test_a_child_process_follows_the_era():
    child = "import umiak; print(umiak.__version__)"
    code = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])"
    assert output(code, "--era", "1.8") == ["1.8.5"]


@pytest.mark.parametrize("era", ["2.7", "old", "-c"])
def test_an_unknown_era_is_refused(era):
    done = run("pass", "--era", era)
    assert done.returncode == 2
    assert "must be one of" in done.stderr


def test_the_dygraph_guard_has_1x_indexing_and_only_inside():
    x = umiak.to_tensor([1.0, 2.0])
    with fluid.dygraph.guard():
        assert x[1].shape == [1]
        value = x[1].numpy()
    assert x[1].shape == []
    assert type(x[1:].numpy()) is np.ndarray
    assert "%.1f" % (value * 2 + value) == "6.0"
    assert repr(value) == "array([2.], dtype=float32)"
    assert type(pickle.loads(pickle.dumps(value))) is np.ndarray
    assert type(np.mean(value)) is np.float32
    with pytest.raises(TypeError):
        float(np.repeat(value, 2))


def test_gradients_add_up_between_the_steps_of_a_fluid_optimizer():
    with fluid.dygraph.guard():
        weight = umiak.create_parameter([1], "float32")
        sgd = fluid.optimizer.SGD(0.1, parameter_list=[weight])
        for _ in range(2):
            for factor in (2, 3):
                (weight * factor).backward()
            sgd.minimize(weight)
            assert weight.grad.item() == 5
