import numpy as np
import pytest

import umiak
from checks import check, counting, run, start_up, starting_at, variable
from umiak import static

pytestmark = pytest.mark.usefixtures("static_mode")


def weighted_sum(start):
    weight = static.create_parameter([], "float32", attr=starting_at(start, name="w"))
    return (static.data("x", [None]) * weight).sum()


def test_open_dims_follow_each_feed():
    x = static.data("x", [None, 2])
    y = umiak.concat([x, umiak.ones(umiak.shape(x))], 1)
    assert x.sum(1).shape == [-1]
    for rows in (3, 0, 1):
        check(run(y, x=counting(rows, 2))[0], np.hstack([counting(rows, 2), np.ones([rows, 2])]))


def test_a_run_needs_only_the_feeds_of_its_fetches():
    x, y = static.data("x", []), static.data("y", [])
    doubled, total = x * 2, x + y
    assert run([doubled, doubled.name], x=4) == [8, 8]
    with pytest.raises(ValueError, match="'y'"):
        run(total, x=4)


def test_a_feed_must_have_the_declared_dtype():
    with pytest.raises(ValueError, match="'x' is declared"):
        run(static.data("x", [2]), x=counting(2, dtype="float64"))


@pytest.mark.parametrize("value", [counting(3), counting(1, 2)])
def test_a_feed_of_another_shape_runs_with_a_warning(value):
    with pytest.warns(UserWarning, match="'x' is declared"):
        check(run(static.data("x", [2]) * 2, x=value)[0], value * 2)


def test_a_failure_names_the_line_that_built_the_op():
    total = static.data("x", [None]) + static.data("y", [None])
    with pytest.raises(ValueError, match=r"add.*\[2\].*\[3\].*test_programs.py:\d+"):
        run(total, x=counting(2), y=counting(3))


def test_a_variable_has_no_values():
    x = static.data("x", [1])
    with pytest.raises(TypeError, match="cond"):
        bool(x)
    with pytest.raises(RuntimeError, match="'x' is symbolic"):
        x.numpy()


def test_a_write_changes_neither_the_feed_nor_the_next_run():
    umiak.disable_static()
    fed = umiak.ones([2])
    umiak.enable_static()
    x, constant = static.data("x", [2]), umiak.to_tensor([1.0, 1.0])
    x[:1].add_(constant[:1])
    constant.add_(x)
    for _ in range(2):
        check(run(constant, x=fed)[0], [3, 2])
    check(fed, [1, 1])


def test_guards_nest_and_programs_do_not_mix():
    outer, inner = static.default_main_program(), static.Program()
    x = static.data("x", [])
    with static.program_guard(inner):
        y = static.data("y", [])
    assert static.default_main_program() is outer is x.block.program
    assert run(y + 1, inner, y=1) == [2]
    with pytest.raises(ValueError, match="program"):
        x + y


def test_parameters_live_in_the_scope():
    loss = weighted_sum(2)
    with pytest.raises(RuntimeError, match="startup"):
        run(loss, x=[1])
    start_up()
    with static.scope_guard(static.Scope()):
        assert static.global_scope().find_var("w") is None
        start_up()
        static.global_scope().find_var("w").get_tensor().set(np.float32(5), umiak.CPUPlace())
        assert run(loss, x=[1]) == [5]
    assert run(loss, x=[1]) == [2]


def test_clones_for_testing_share_parameters_and_do_not_train():
    loss = weighted_sum(8)
    before = static.default_main_program().clone()
    optimizer = umiak.optimizer.SGD(1.0)
    optimizer.minimize(loss)
    after = static.default_main_program().clone(for_test=True)
    start_up()
    programs = [before, after, None, before, after, None]
    assert [run(loss.name, p, x=[1])[0] for p in programs] == [8, 8, 8, 7, 7, 7]
    optimizer.set_lr(4.0)
    assert run(["w@GRAD", "w"], x=[1]) == [1, 2]


def test_a_fetched_tensor_outlives_later_updates():
    umiak.optimizer.SGD(1.0).minimize(weighted_sum(8))
    start_up()
    (kept,) = static.Executor().run(None, {"x": [1]}, "w", return_numpy=False)
    run(x=[1])
    check(kept, 7)


def test_gradients():
    x, unused = variable("x", []), variable("unused", [])
    square = x * x
    cube = square * x
    slope, by_square, nothing = static.gradients(cube, [x, square, unused])
    (curvature,) = static.gradients(slope, x)
    (seeded,) = static.gradients(cube, x, umiak.full([], 10), no_grad_set=[square])
    assert nothing is None
    assert run([slope, by_square, curvature, seeded], x=3) == [27, 3, 18, 90]


def test_minimize_leaves_the_no_grad_set_alone():
    layer = umiak.nn.Linear(1, 1, starting_at([[2]]))
    _, pairs = umiak.optimizer.SGD(1.0).minimize(
        layer(static.data("x", [1])).sum(), no_grad_set={layer.weight.name}
    )
    assert [grad.name for _, grad in pairs] == ["linear_0.b_0@GRAD"]
    start_up()
    assert [value.item() for value in run(layer.parameters(), x=[1])] == [2, -1]


def test_fc_names_and_flattens():
    y = static.nn.fc(static.data("x", [None, 2, 2]), 1, weight_attr=starting_at(counting(4, 1)))
    names = [p.name for p in static.default_main_program().all_parameters()]
    assert names == ["fc_0.w_0", "fc_0.b_0"]
    start_up()
    check(run(y, x=counting(1, 2, 2))[0], [[14]])


@pytest.mark.parametrize(
    ("type", "inputs", "attrs", "expected"),
    [
        ("diag_v2", {"X": [2.0]}, {"offset": 1, "padding_value": 7.0}, [[7, 2], [7, 7]]),
        ("diag", {"Diagonal": [2, 3]}, {}, [[2, 0], [0, 3]]),
        ("linspace", {"Start": [4.0], "Stop": [0.0], "Num": [3]}, {"dtype": 5}, [4, 2, 0]),
        ("elementwise_div", {"X": [[-7], [9]], "Y": [2, 4]}, {"axis": 0}, [[-3], [2]]),
    ],
)
def test_append_op(type, inputs, attrs, expected):
    block = static.default_main_program().global_block()
    feed = {slot: np.array(values) for slot, values in inputs.items()}
    slots = {slot: block.create_var(slot, x.shape, x.dtype) for slot, x in feed.items()}
    block.append_op(type, slots, {"Out": block.create_var("out")}, attrs)
    check(run("out", **feed)[0], expected)


def test_append_op_names_an_operator_that_is_lacking():
    with pytest.raises(NotImplementedError, match="teleport"):
        static.default_main_program().global_block().append_op("teleport")
