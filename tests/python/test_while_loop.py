import resource
import signal

import numpy as np
import pytest

import umiak
from checks import check, run, start_up, starting_at, variable
from umiak import static
from umiak.static.nn import case, cond, switch_case, while_loop
from umiak.tensor import array_length, array_read, array_write, create_array, tensor_array_to_tensor


def repeat(count, body, *variables):
    """The variables after `count` rounds of `body(i, *variables)`."""
    start = [umiak.zeros([], "int64"), *variables]
    return while_loop(lambda i, *_: i < count, lambda i, *v: [i + 1, *body(i, *v)], start)[1:]


def with_slope(evaluate, function, value, count):
    def both(x, n):
        x.stop_gradient = False
        y = function(x, n)
        return [y, *umiak.grad(y, x)]

    return [result.item() for result in evaluate(both, value, count)]


@pytest.mark.parametrize(("count", "expected"), [(0, [2, 1]), (1, [4, 4]), (3, [16, 32])])
def test_gradients_reach_initial_and_captured_tensors(evaluate, count, expected):
    def power(x, n):
        return repeat(n, lambda _, y: [y * x], x)[0]

    assert with_slope(evaluate, power, 2.0, count) == expected


def test_variables_trade_places(evaluate):
    def rotate(x, n):
        zero = umiak.zeros([])
        return repeat(n, lambda _, a, b, c: [b, c * 2, a], zero, zero, x * 3)[0]

    assert with_slope(evaluate, rotate, 1.0, 2) == [6, 6]


def test_a_gradient_that_only_arrives_in_a_later_round(evaluate):
    def delayed(x, n):
        def body(_, a, b):
            total = a + b
            return [total, x * x]

        return repeat(n, body, umiak.zeros([]), umiak.zeros([]))[0]

    assert with_slope(evaluate, delayed, 3.0, 3) == [18, 12]


def test_second_derivative(evaluate):
    def slope(x, n):
        return umiak.grad(repeat(n, lambda _, y: [y * x], x)[0], x, create_graph=True)[0]

    assert with_slope(evaluate, slope, 2.0, 2) == [12, 12]


def test_gradients_within_the_body(evaluate):
    def descend(x):
        def body(_, y):
            y = y.detach()
            y.stop_gradient = False
            return [y - 0.25 * umiak.grad(y * y, y)[0]]

        return repeat(3, body, x)[0]

    assert evaluate(descend, 8.0).item() == 1


def test_nested_with_cond_and_itself(evaluate):
    def function(x, n):
        def outer(i, y):
            return [cond(i % 2 == 0, lambda: repeat(i, lambda _, z: [z * x], y)[0], lambda: y + x)]

        return repeat(n, outer, x)[0]

    assert with_slope(evaluate, function, 2.0, 4) == [18, 25]  # 2x³ + x


def test_a_dim_that_changes_is_not_baked_in(evaluate):
    def function(x):
        def body(_, rows, count):
            return [umiak.concat([rows, x]), count + umiak.ones_like(rows).sum() + rows.shape[1]]

        return repeat(3, body, umiak.zeros([0, 2]), umiak.zeros([]))

    rows, count = evaluate(function, [[1.0, 2.0]])
    check(rows, [[1, 2]] * 3)
    assert count.item() == 12


def test_building_again_makes_no_more_parameters(static_mode):
    x = static.data("x", [1, 2])
    (rows,) = repeat(2, lambda _, y: [umiak.concat([y, static.nn.fc(y, 2)])], x)
    assert rows.shape == [-1, 2]
    assert [p.name for p in static.default_main_program().all_parameters()] == [
        "fc_0.w_0",
        "fc_0.b_0",
    ]
    start_up()
    assert run(rows, x=[[1, 2]])[0].shape == (4, 2)


def test_writes_in_place_are_carried(evaluate):
    def function(x, n):
        total = x * 1

        def body(_):
            total.add_(total.clone() * x)
            repeat(2, add)
            return []

        def add(_):
            cond(x > 0, lambda: [total.add_(x)][:0], list)
            return []

        repeat(n, body)
        return total

    assert with_slope(evaluate, function, 1.0, 2) == [10, 16]
    assert with_slope(evaluate, function, 1.0, 0) == [1, 1]


def test_a_view_from_before_the_loop_sees_its_writes(evaluate):
    def function(x):
        root = x * 1
        grid, first = root.reshape([2, 2]), root[0]

        def body(_, seen):
            seen = seen + first
            grid.add_(grid)
            return [seen]

        return [*repeat(3, body, umiak.zeros([])), root, first]

    seen, root, first = evaluate(function, [1.0, 2, 3, 4])
    assert (seen.item(), root.tolist(), first.item()) == (7, [8, 16, 24, 32], 8)


def test_the_condition_may_write(evaluate):
    def function(x):
        tests = x * 0
        (y,) = while_loop(lambda y: tests.add_(x) < 3, lambda y: y + 10, [x * 0])
        return [y, tests]

    assert [result.item() for result in evaluate(function, 1.0)] == [20, 3]


def test_a_parameter_trains_through_a_loop(static_mode):
    x, n = static.data("x", []), static.data("n", [], "int64")
    weight = static.create_parameter([], "float32", attr=starting_at(2))
    umiak.optimizer.SGD(0.125).minimize(repeat(n, lambda _, y: [y * weight], x)[0])
    test = static.default_main_program().clone(for_test=True)
    start_up()
    assert [run(weight, x=1, n=count)[0] for count in (0, 3)] == [2, 0.5]
    assert run(weight, test) == [0.5]


def test_a_loop_that_only_writes_a_variable_runs(static_mode):
    steps = static.create_parameter([], "float32", attr=starting_at(0))
    (first,) = repeat(4, lambda _, kept: [steps.add_(umiak.ones([])), kept][1:], steps)
    start_up()
    run()
    assert run([steps, first]) == [8, 4]


def test_an_unused_loop_is_pruned(static_mode):
    x = static.data("x", [])
    while_loop(lambda y: y == y, lambda y: y, [static.data("unfed", [])])
    assert run(x + 1, x=1) == [2]


def test_nests_numbers_and_none(static_mode):
    def body(i, state):
        return i + 1, {"a": (state["a"][0] * 2, None), "b": 7}

    i, state = while_loop(lambda i, _: i < 3, body, (0, {"a": (1.0, None), "b": 0}))
    assert state["a"][1] is None
    assert run([i, state["a"][0], state["b"]]) == [3, 8, 7]


@pytest.mark.parametrize(
    ("body", "error"),
    [
        (lambda y: (y, y), ValueError),
        (lambda y: [[y]], ValueError),
        (lambda y: y.astype("int64"), ValueError),
        (lambda y: umiak.stack([y, y]), ValueError),
        (lambda y: None, ValueError),
        (lambda y: 1 / 0, ZeroDivisionError),
    ],
)
def test_the_program_is_usable_after_a_failed_loop(static_mode, body, error):
    x = static.data("x", [])
    with pytest.raises(error):
        while_loop(lambda y: x.scale_(100.0) > y, body, [x + 0])
    assert run(x + 1, x=1) == [2]


def test_bad_arguments():
    x = umiak.ones([2])
    for arguments in [
        (None, abs, [x]),
        (abs, abs, x),
        (abs, abs, [x]),
        (lambda x: x > 0, abs, [x]),
    ]:
        with pytest.raises(TypeError):
            while_loop(*arguments)
    with pytest.raises(ValueError, match="empty"):
        while_loop(abs, abs, [])


def test_a_value_cannot_leak_out_of_a_loop(static_mode):
    leaked = []
    repeat(2, lambda i: leaked.append(i * 2) or [])
    with pytest.raises(ValueError, match="loop"):
        leaked[0] + 1


def test_memory_does_not_grow_with_the_rounds(static_mode):
    def resident():
        return resource.getrusage(resource.RUSAGE_SELF).ru_minflt * resource.getpagesize()

    x, n = variable("x", [4096]), static.data("n", [], "int64")
    (y,) = repeat(n, lambda _, y: [y * x], x)
    run(y, x=np.ones(4096, "float32"), n=10)
    before = resident()
    run(y, x=np.ones(4096, "float32"), n=10_000)
    assert resident() - before < 20e6  # keeping each round would take 160 MB


def test_a_signal_stops_an_endless_loop(static_mode):
    (y,) = while_loop(lambda y: y == y, lambda y: y, [umiak.ones([])])
    before = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)
        with pytest.raises(KeyboardInterrupt):
            run(y)
    finally:
        signal.signal(signal.SIGVTALRM, before)
    assert run(umiak.ones([]) + 1) == [2]


def test_an_array_is_filled_by_a_loop_and_differentiated(evaluate):
    def function(x, n):
        x.stop_gradient = False
        powers = create_array("float32", [x])
        repeat(n, lambda i, a: [array_write(array_read(a, i) * x, i + 1, a)], powers)
        array_write(x * 10, 0, powers)
        stacked, sizes = tensor_array_to_tensor(powers, 0, use_stack=True)
        return [stacked, sizes, umiak.assign(array_length(powers)), *umiak.grad(stacked, x)]

    stacked, sizes, length, slope = evaluate(function, [2.0], 2)
    check(stacked, [[20], [4], [8]])
    check(sizes, [1, 1, 1], "int32")
    assert (length.item(), slope.item()) == (3, 26)


def test_the_items_of_an_array_may_grow(evaluate):
    def function(x):
        items = array_write(x, 0)

        def body(i):
            last = array_read(items, i)
            array_write(umiak.concat([last, umiak.ones_like(last)]), i + 1, items)
            return []

        repeat(2, body)
        return tensor_array_to_tensor(items, 0)

    joined, sizes = evaluate(function, [5.0])
    check(joined, [5, 5, 1, 5, 1, 1, 1])
    check(sizes, [1, 2, 4])


@pytest.mark.parametrize("index", [-1, 2])
def test_an_array_checks_its_indices(evaluate, index):
    with pytest.raises(IndexError, match="1 items"):
        evaluate(lambda x, i: array_read(array_write(x, 0), i), 1.0, index)
    with pytest.raises(IndexError, match="1 items"):
        evaluate(lambda x, i: array_read(array_write(x, i, array_write(x, 0)), 0), 1.0, index)


@pytest.mark.parametrize(
    ("value", "expected"), [(5, [1, 30, 0]), (1, [2, 10, 20]), (0, [2, 30, 10])]
)
def test_case_and_switch_case(evaluate, value, expected):
    def function(x):
        def giving(number):
            return lambda: umiak.full([], number)

        return [
            case([(x > 2, giving(1)), (x > 0, giving(2))]),
            switch_case(x, {3: giving(30), 1: giving(10)}),
            switch_case(x, [giving(10), giving(20)], default=giving(0)),
        ]

    assert [result.item() for result in evaluate(function, value)] == expected
