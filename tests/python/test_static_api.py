import numpy as np
import pytest

import umiak
from checks import check, close, noise, run, start_up, starting_at, variable
from umiak import static
from umiak.nn import functional


def declared(shape, dtype="float32"):
    return static.default_main_program().current_block().create_var(shape=shape, dtype=dtype)


def parameter_shapes():
    return {p.name: p.shape for p in static.default_main_program().all_parameters()}


def test_input_spec():
    spec = static.InputSpec([None, 3], "int64", "ids")
    assert (spec.shape, spec.dtype) == ((-1, 3), umiak.int64)
    assert spec.unbatch().batch(2) == static.InputSpec.from_numpy(np.zeros((2, 3), "int64"), "ids")
    assert static.InputSpec.from_tensor(umiak.ones([2]), "x").shape == (2,)
    with pytest.raises(TypeError):
        static.InputSpec(3)


def test_the_ir_guard_is_static_mode():
    with umiak.pir_utils.OldIrGuard():
        assert not umiak.in_dynamic_mode()
    assert umiak.in_dynamic_mode()


def test_a_programs_seed_repeats_its_draws(static_mode):
    y = umiak.rand([4])
    draws = []
    for seed in (3, 3, 4):
        static.default_main_program().random_seed = seed
        draws.append(run(y)[0].tolist())
    assert draws[0] == draws[1] != draws[2]


def test_py_func_with_a_gradient(static_mode):
    x, y = variable("x", [-1]), declared([-1])
    doubled = x * 2
    static.py_func(
        lambda x: np.tanh(np.array(x)), doubled, y, lambda y, dy: dy * (1 - y * y), doubled
    )
    value, slope = run([y, static.gradients(y, x)], x=[0.5])
    close(value, [np.tanh(1)])
    close(slope, [2 / np.cosh(1) ** 2])


def test_py_func_without_results_always_runs(static_mode):
    x, seen = static.data("x", []), []
    static.py_func(lambda x: seen.append(x.scale_(2.0).item()), x, None)
    assert run(x + 0, x=1) == [1]
    assert seen == [2]


@pytest.mark.parametrize(
    ("function", "error"),
    [
        (lambda x: 1 / 0, ZeroDivisionError),
        (lambda x: None, ValueError),
        (lambda x: (x, x), ValueError),
    ],
)
def test_a_py_func_that_fails(static_mode, function, error):
    y = static.py_func(function, static.data("x", []), declared([]))
    with pytest.raises(error):
        run(y, x=1)
    assert not umiak.in_dynamic_mode()


def test_print(static_mode, capsys):
    x = variable("x", [3])
    y = static.Print(x, first_n=1, message="hello", summarize=2, print_tensor_layout=False)
    slope = static.gradients(y * 5, x)
    for _ in range(2):
        check(run(slope, x=[1, 2, 3])[0], [5, 5, 5])
    lines = capsys.readouterr().out.splitlines()
    assert [line for line in lines if "Variable" in line or "data" in line] == [
        "Variable: x",
        "  - data: [1.0, 2.0]",
        "Variable: x@GRAD",
        "  - data: [5.0, 5.0]",
    ]


def test_a_global_variable_in_a_compiled_program(static_mode):
    with static.name_scope("counter"), static.device_guard("cpu"):
        count = static.create_global_var([1], 3, "int64", persistable=True)
        umiak.assign(count + 1, count)
    start_up()
    compiled = static.CompiledProgram(static.default_main_program(), static.BuildStrategy())
    executor = static.Executor(static.cpu_places()[0])
    assert [executor.run(compiled, fetch_list=count)[0].item() for _ in range(2)] == [4, 5]


def test_exponential_moving_average(static_mode):
    weight = static.create_parameter([], "float32", attr=starting_at(0))
    umiak.optimizer.SGD(3.0).minimize(-weight)
    average = static.ExponentialMovingAverage(0.5)
    average.update()
    test = static.default_main_program().clone(for_test=True)
    start_up()
    for program in (None, None, test):
        run(program=program)
    with average.apply(static.Executor()):
        assert run(weight, test) == [5]  # (3 / 4 + 6 / 2) / (1 - 1 / 4)
    assert run(weight, test) == [6]


def test_layers_have_paddles_parameters_and_train(static_mode):
    nn, x = static.nn, static.data("x", [-1, 2, 4, 4])
    y = nn.batch_norm(nn.conv2d(x, 4, 3, groups=2, act="gelu"), act="relu")
    y = nn.prelu(nn.conv2d_transpose(y, 2, output_size=5, stride=2, bias_attr=False), "channel")
    y = nn.layer_norm(
        nn.instance_norm(nn.group_norm(y, 1, param_attr=umiak.ParamAttr())), shift=False
    )
    assert y.shape == [-1, 2, 5, 5]
    assert parameter_shapes() == {
        "conv2d_0.w_0": [4, 1, 3, 3],
        "conv2d_0.b_0": [4],
        **{f"batch_norm_0.{name}": [4] for name in ("w_0", "b_0", "w_1", "w_2")},
        "conv2d_transpose_0.w_0": [4, 2, 3, 3],
        "prelu_0.w_0": [1, 2, 1, 1],
        "group_norm_0.w_0": [2],
        "layer_norm_0.w_0": [50],
    }
    loss = ((y - 1) ** 2).mean()
    umiak.optimizer.SGD(1.0).minimize(loss)
    start_up()
    losses = [run(loss, x=noise(3, 2, 4, 4))[0] for _ in range(10)]
    assert losses[-1] < 0.8 * losses[0]
    assert np.any(static.global_scope().find_var("batch_norm_0.w_1").get_tensor().numpy())


def test_channels_last_layers_in_three_dims():
    x, weight = umiak.to_tensor(noise(1, 3, 3, 3, 2)), noise(2, 2, 2, 2, 2, seed=1)
    for name in ("conv3d", "conv3d_transpose"):
        options = {"stride": 2, "padding": 1, "data_format": "NDHWC"}
        y = getattr(static.nn, name)(x, 2, filter_size=2, param_attr=starting_at(weight), **options)
        close(y, getattr(functional, name)(x, umiak.to_tensor(weight), **options).numpy())
    for mode in ("all", "channel", "element"):
        close(static.nn.prelu(x, mode, data_format="NDHWC"), np.maximum(x, 0.25 * x.numpy()))
