import pytest

import umiak
from checks import run, start_up, starting_at, variable
from umiak import static
from umiak.static.nn import cond


def with_slope(evaluate, function, value):
    def both(x):
        x.stop_gradient = False
        y = function(x)
        return [y, *umiak.grad(y, x)]

    return [result.item() for result in evaluate(both, value)]


@pytest.mark.parametrize(
    ("value", "expected"), [(-4.0, [4, -1]), (1.0, [3, 3]), (16.0, [4, 0.125])]
)
def test_nested_branches(evaluate, value, expected):
    def function(x):
        return cond(x > 0, lambda: cond(x > 2, x.sqrt, lambda: x * 3), lambda: -x)

    assert with_slope(evaluate, function, value) == expected


@pytest.mark.parametrize(("value", "expected"), [(-1.0, [-2, 2]), (1.0, [6, 6]), (3.0, [18, 9])])
def test_nested_writes_in_place(evaluate, value, expected):
    def function(x):
        y = umiak.stack([x, x])

        def square_the_first():
            y[0] = x * x

        def triple():
            y.scale_(3.0)
            cond(x > 2, square_the_first)

        cond(x > 0, triple)
        return y.sum()

    assert with_slope(evaluate, function, value) == expected


def test_the_other_branch_does_not_see_a_write(evaluate):
    def function(x):
        y = x + 1
        return [cond(x > 0, lambda: umiak.assign(x * 10, y), lambda: y * 2), y]

    assert [result.item() for result in evaluate(function, 2)] == [20, 20]
    assert [result.item() for result in evaluate(function, -2)] == [-2, -1]


def test_the_untaken_branch_does_not_run(evaluate):
    assert evaluate(lambda x: cond(x == 0, lambda: x, lambda: 6 // x), 0).item() == 0


def test_branches_return_nests(static_mode):
    x = static.data("x", [])
    out = cond(x > 0, lambda: {"a": (x, 1), "b": None}, lambda: {"b": None, "a": (-x, 2)})
    assert out["b"] is None
    assert run(out["a"], x=-5) == [5, 2]


def test_a_parameter_of_the_untaken_branch_is_not_moved(static_mode):
    x = variable("x", [])
    weight = static.create_parameter([], "float32", attr=starting_at(5))
    umiak.optimizer.SGD(1.0).minimize(cond(x > 0, lambda: weight * x, lambda: x * 2))
    start_up()
    assert [run(weight, x=value)[0] for value in (1, -1, 2)] == [4, 4, 2]


@pytest.mark.parametrize(
    ("other", "error"),
    [
        (lambda x: (x, x), ValueError),
        (lambda x: x.astype("int64"), ValueError),
        (lambda x: 1 / 0, ZeroDivisionError),
    ],
)
def test_the_program_is_usable_after_a_failed_cond(static_mode, other, error):
    x = static.data("x", [])
    with pytest.raises(error):
        cond(x > 0, lambda: x.scale_(100.0), lambda: other(x))
    assert run(x + 1, x=1) == [2]


def test_a_value_cannot_leak_out_of_a_branch(static_mode):
    x, leaked = static.data("x", []), []
    cond(x > 0, lambda: leaked.append(x * 2))
    with pytest.raises(ValueError, match="branch"):
        run(leaked[0] + 1, x=1)
