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


def test_a_step_spoils_a_tape_outside_the_guard_alone():
    with fluid.dygraph.guard():
        weight = umiak.create_parameter([1], "float32")
    hidden = weight * 1
    loss = hidden * weight
    weight.set_value(np.float32([3]))
    with pytest.raises(RuntimeError, match="overwritten"):
        loss.backward(retain_graph=True)
    with fluid.dygraph.guard():
        loss.backward(retain_graph=True)
        hidden.zero_()
        with pytest.raises(RuntimeError, match="overwritten"):
            loss.backward()


def test_the_guard_leaves_todays_rules_behind():
    with fluid.dygraph.guard():
        net = umiak.nn.Sequential(umiak.nn.Linear(1, 1))
    hidden = net(umiak.ones([1, 1]))
    hidden.backward()
    assert hidden.grad is None
    assert net.sublayers(True)[0] is net
    assert (umiak.to_tensor([-7]) // 2).item() == -4


def test_promotion_and_true_division_are_the_same_in_every_era():
    with fluid.dygraph.guard():
        n = umiak.to_tensor([7], "int32")
        assert ((n / 2).item(), (n + n.astype("int64")).dtype) == (3.5, umiak.int64)


# Each line's value is what Paddle 2.6.2 prints.
AS_IN_2_6 = {
    "paddle.round(T([0.5, -2.5, 1.4])).tolist()": "[1.0, -3.0, 1.0]",
    "[index.tolist() for index in paddle.where(x > 4)]": "[[[1]], [[2]]]",
    "paddle.norm(x, 1, [0, 1]).item()": "17.0",
    "paddle.vsplit(x.T, num_or_sections=[2, 1])[1].tolist()": "[[2.5, 5.0]]",
    "T([1], 'int32').cumsum().dtype, paddle.quantile(x, 0.5).dtype": "paddle.int32 paddle.float64",
    "x.astype('float32').zero_().sum().item(), x.sum().item()": "0.0 17.0",
    "'%.3f' % nn.CrossEntropyLoss()(x, T([1, -100]))": "1.408",
    "'%.3f' % nn.BCEWithLogitsLoss(pos_weight=T([3.0]))(T([-2.0]), T([1.0]))": "2.381",
    "bool(paddle.zeros([99]).uniform_().min() < 0)": "True",
    "[p.trainable for p in nn.GroupNorm(1, 2, weight_attr=False).parameters()]": "[False, True]",
    "nn.BatchNorm(3, is_test=True).training": "True",
    "bool((drawn(nn.initializer.TruncatedNormal(5, 0.5)) - 5).abs().max() <= 1)": "True",
}

PRELUDE = """
import collections, numpy as np, paddle
from paddle import nn, to_tensor as T
x = T([[0.5, 1.5, 2.5], [3.5, 4.0, 5.0]])
def drawn(initializer):
    return paddle.create_parameter([999], "float32", default_initializer=initializer)
"""


def printed(lines, era):
    code = PRELUDE + "\n".join(f"print({line})" for line in lines)
    return dict(zip(lines, output(code, "--era", era)))


def test_what_3_0_changed_is_undone():
    assert printed(AS_IN_2_6, "2.6") == AS_IN_2_6


def test_what_2_5_and_2_6_changed_is_undone():
    expected = {
        "x[0].zero_().tolist(), x.T.zero_().shape[0], x.sum().item()": "[0.0, 0.0, 0.0] 3 17.0",
        "(x * x.astype('float64')).dtype, (T([-7]) // 2).item()": "paddle.float64 -3",
        "(T([7]) / 2).item(), list((x[0] @ x[0]).shape)": "3.5 [1]",
        "'%.3f' % nn.CrossEntropyLoss()(x, T([1, -100]))": "0.704",
        "'%.3f' % nn.BCEWithLogitsLoss(pos_weight=T([3.0]))(T([-2.0]), T([1.0]))": "6.381",
        "list(paddle.io.TensorDataset([x[0]])[0][0].shape)": "[1]",
        "['%.1f' % row for row in x[:, :1].numpy()]": "['0.5', '3.5']",
        "paddle.is_compiled_with_npu(), np.int(1.5), collections.Sized.__name__": "False 1 Sized",
        "paddle.fluid.dataloader.dataset.Dataset is paddle.io.Dataset": "True",
    }
    assert printed(expected, "2.4") == expected


def test_hooks_and_models_hand_over_single_values_as_2_0_did():
    code = """
    loss = nn.MSELoss()
    loss.register_forward_post_hook(lambda layer, inputs, result: print(list(result.shape)))
    model = paddle.Model(nn.Linear(3, 3))
    model.prepare(loss=nn.functional.mse_loss)
    print(model.eval_batch([x], [x])[0].shape)
    hidden = model.network(x)
    loss(hidden, x).backward()
    print(type(hidden.grad).__name__, len(model.network.sublayers(True)))
    """
    found = output(PRELUDE + textwrap.dedent(code), "--era", "2.0")
    assert found == ["(1,)", "[1]", "ndarray 0"]


def test_eval_stopped_recording_in_1x():
    code = """
    from paddle import fluid
    import numpy as np
    for _ in "ab":
        with fluid.dygraph.guard():
            layer, x = fluid.Linear(2, 2), fluid.dygraph.to_variable(np.zeros([1, 2], "float32"))
            for switch in (lambda: None, layer.eval, layer.train, layer.eval):
                switch()
                print(int(layer(x).stop_gradient), end="")
    print(bool(x))
    """
    assert output(code, "--era", "1.7") == ["01010101True"]


def test_a_fluid_program_costs_eager_operators_no_python_call():
    with fluid.program_guard(fluid.Program()), fluid.unique_name.guard():
        variable = fluid.layers.data("x", [1], dtype="int64")
        assert [(variable // 2).name, (7 % variable).name] == ["tmp_0", "tmp_1"]
    x, events = umiak.ones([2]), []
    sys.setprofile(lambda frame, event, _: events.append(event))
    result = -(x + x) * x < x
    sys.setprofile(None)
    assert "call" not in events
    assert result.all()
