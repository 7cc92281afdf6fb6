"""A traced program takes the same paths as its function, for inputs other than the traced one."""

import collections
import itertools
import types

import numpy as np
import pytest

import umiak as paddle
from umiak import nn
from umiak.static import Executor, InputSpec
from umiak.utils.structure import flatten

SPEC = [InputSpec([None, 3])]
INPUTS = [
    np.float32([[1, 2, 3]]),
    np.float32([[-1, -2, -3], [0, 1, -4]]),
    np.float32([[0.1, 0, 0], [9, 9, 9], [-3, 1, 0], [1, 1, 1]]),
    np.float32([[0.1, 0.2, 0.1], [0.3, 0, 0.1], [0, 0, 0.2]]),
]
CASES = []


def case(function):
    CASES.append(function)
    return function


def traced(function):
    static = paddle.jit.to_static(function, SPEC)
    return (static.forward if isinstance(static, nn.Layer) else static).concrete_program


def assert_agrees(function):
    program = traced(function)
    for array in INPUTS:
        found = Executor().run(program.main_program, {"x": array}, flatten(program.outputs))
        for a, b in zip(found, flatten(function(paddle.to_tensor(array)))):
            np.testing.assert_allclose(a, np.array(b), rtol=1e-5, atol=1e-6)


@case
def unknown_dims(x):
    n, c = x.shape
    return x.reshape([n * c, 1]) / n, paddle.zeros([x.shape[0], 2]), x.reshape([x.size(0), -1])


@case
def chain_of_branches(x):
    total: float = x.sum()
    if total > 10:
        y, k = x * 2, 1
    elif total > 0:
        scratch = x + 1
        y, k = scratch * scratch, 2.5
    else:
        y, k = -x, 3
    return y * k


@case
def one_sided(x):
    y, flag = x, False
    if x.mean() > 0:
        pass
    else:
        y, flag = x - 1, True
    return y + 1 if flag else y


@case
def early_returns(x):
    if x.sum() < 0:
        return x, x.sum()
    if x.max() > 2:
        if x.shape[0] > 1:
            x = x.sum(0)
            return x[None], x[0]
        x = x + 5
    return x * 3, x.mean()


@case
def logic(x):
    both = x.sum() > 0 and not x.max() > 5
    if both or (x.shape[0] > 2 and x[2, 0] < 0 and "text"):
        x = x + 1
    return x * 2 if 0 < x.mean() < 3 else x, both


@case
def counting(x):
    steps = 0
    while x.abs().sum() < 50:
        x = x * 2
        steps += 1
    return x, steps


@case
def jumps(x):
    total = 0
    for i in range(x.shape[0]):
        if x[i, 0] < 0:
            continue
        if x[i, 0] > 5:
            break
        total += x[i].sum()
    else:
        total = total + 100
    return total


@case
def return_from_loops(x):
    for row in x:
        for j in range(3):
            if row[j] > 2:
                return row * j
    return x[0]


@case
def endless(x):
    while True:
        x = x.abs() * 3
        if x.sum() > 40:
            return x


@case
def growing_list(x):
    rows = [x[0]]
    for i, (row, other) in enumerate(zip(x, reversed(x))):
        if row.sum() > 0:
            rows.append(row * i + other + rows[-1])
    return paddle.stack(rows), paddle.concat(rows), len(rows)


@case
def state_that_starts_as_none(x):
    state, sums = None, []
    for row in x:
        state = row if state is None else state + row
        sums.append(state)
    return paddle.stack(sums)


@case
def returns_inside_with(x):
    with paddle.no_grad():
        for row in x:
            if row.sum() > 5:
                return row
        return x[0] * 2


@case
def growing_tensor(x):
    out = x[:1]
    for i in range(len(x) - 1, -1, -2):
        out = paddle.concat([out, x[i : i + 1]])
    return out


@case
def break_from_python_loops(x):
    for scale in [2, 3, 4]:
        x = x * scale
        if x.sum() > 10:
            break
    for _ in range(100000):
        if x.abs().sum() > 500:
            break
        x = x * 2
    for i in range(3):
        if x.sum() < 0:
            break
        x = x + [5, 6, 7][i]
    return x


@case
def containers_and_closures(x):
    state, count = {"h": x, "pair": [x, 1]}, 0

    def bump():
        nonlocal count
        count += 1

    if x.sum() > 0:
        state["h"] = x * 2
        state["pair"][1] = 4
        bump()
    return state["h"] * state["pair"][1] + count


@case
def writes_in_place(x):
    y = x.clone()
    if x.sum() > 0:
        y[0] = 7
    else:
        y = y * 2
    for i in range(len(x)):
        y[i, 1] = i
    return y


@case
def values_as_numbers(x):
    if x.sum().numpy() > 0 and x[0, 0].item() < 1:
        x = x * float(x.max())
    return x[: max(1, int(x.shape[0] / 2))]


_offset = 0


def _set_offset(value):
    global _offset
    _offset = value if value > 0 else 1


@case
def a_global(x):
    _set_offset(2)
    if x.sum() > 0:
        _set_offset(x.mean())
    return x + _offset


@case
def other_statements(x):
    with paddle.no_grad():
        try:
            if (total := x.sum()) > 10:
                return x / total
        finally:
            unused = None
            del unused
    while (x := x * 2).abs().max() < 9:
        for row in range(len(x)):
            if x[row, 0] > 4:
                return -x
    return x


@paddle.no_grad()
def _helper(x, *, sign=-1):
    return x if x.sum() > 0 else x * sign


@case
def calls(x):
    twice = lambda y: y * 2 if y.max() > 3 else y  # noqa: E731
    return twice(_helper(x))


@pytest.mark.parametrize("function", CASES, ids=lambda function: function.__name__)
def test_a_program_agrees_with_its_function(function):
    assert_agrees(function)


class Gate(nn.Linear):
    def __init__(self):
        super().__init__(3, 3)
        self.__scale = 2

    def forward(self, x):
        self.last = x
        if x.sum() > 0:
            self.last = super().forward(x) * self.__scale
        return self.last + super(Gate, self).forward(x)  # noqa: UP008


def test_sublayers_are_converted_and_keep_no_symbolic_tensor():
    class Net(nn.Sequential):
        def forward(self, x):
            return super().forward(x)

    net = Net(Gate(), nn.Tanh(), Gate())
    traced(net)
    assert not hasattr(net[0], "last")
    assert_agrees(net)


def differs_in_kind(x):
    y = None
    if x.sum() > 0:
        y = x
    return x if y is None else -x


def returns_nothing_sometimes(x):
    if x.sum() > 0:
        return x


def comprehension(x):
    rows = [row * 2 for row in x]
    return paddle.stack(rows)


def swallows_the_error(x):
    try:
        return x * [1, 2][x.argmax()]
    except TypeError:
        return x


@paddle.jit.not_to_static
def left_alone(x):
    return x if x.sum() > 0 else -x


def catches_what_a_branch_raises(x):
    try:
        if x.sum() > 0:
            raise ValueError
    except ValueError:
        return x
    return -x


def adds_to_a_set(x):
    seen = set()
    if x.sum() > 0:
        seen.add(1)
    return x * len(seen)


def adds_a_key(x):
    seen = {}
    if x.sum() > 0:
        seen["x"] = x
    return x * len(seen)


@pytest.mark.parametrize(
    ("function", "offset"),
    [
        (differs_in_kind, 2),
        (returns_nothing_sometimes, 1),
        (comprehension, 1),
        (swallows_the_error, 2),
        (left_alone, 2),
        (adds_a_key, 2),
        (catches_what_a_branch_raises, 2),
        (adds_to_a_set, 2),
    ],
)
def test_what_cannot_be_converted_names_its_line(function, offset):
    line = function.__code__.co_firstlineno + offset
    with pytest.raises(TypeError, match=rf"test_jit_control_flow\.py:{line}: "):
        traced(function)
    assert paddle.in_dynamic_mode()
    assert not isinstance(vars(paddle.Tensor)["shape"], property)


def test_a_fluid_layer_does_not_make_every_test_true():
    from umiak import fluid

    def function(x):
        if fluid.layers.reduce_sum(x) > 0:
            return x + 1
        return x - 1

    assert_agrees(function)


def test_a_function_joins_the_program_that_is_being_built():
    program = paddle.static.Program()
    paddle.enable_static()
    try:
        with paddle.static.program_guard(program):
            y, steps = paddle.jit.to_static(counting)(paddle.static.data("x", [None, 3]))
    finally:
        paddle.disable_static()
    assert Executor().run(program, {"x": INPUTS[0]}, [y, steps])[1] == 4


@pytest.mark.parametrize("suffix", [".json", ".pdmodel"])
def test_an_assert_on_a_tensor_is_checked_by_each_run_that_reaches_it(tmp_path, suffix):
    def function(x):
        scale = 1
        if x.shape[0] > 1:
            assert x.sum() > 0
        else:
            scale = 2
        return x * scale

    program = traced(function)
    paddle.jit.save(function, tmp_path / "model", SPEC)
    loaded = paddle.jit.load(tmp_path / f"model{suffix}")

    def run(x):
        return Executor().run(program.main_program, {"x": x}, program.outputs)[0]

    for call, error in ((run, AssertionError), (loaded, ValueError)):
        np.testing.assert_allclose(call(-INPUTS[0]), -2 * INPUTS[0])
        np.testing.assert_allclose(call(INPUTS[2]), INPUTS[2])
        with pytest.raises(error, match="assert"):
            call(INPUTS[1])


class Slotted:
    __slots__ = ("count",)


class Counted:
    count = 0


def cycled():
    items = itertools.cycle([1, 1])
    return items if list(itertools.islice(items, 3)) else None


def started():
    items = (1 for _ in range(99))
    return items if next(items) else None


@pytest.mark.parametrize(
    ("make", "change"),
    [
        (lambda: iter([1] * 99), next),
        (lambda: zip(range(99), "a" * 99), next),
        (lambda: iter(dict.fromkeys(range(99))), list),
        (lambda: itertools.count().__next__, lambda advance: advance()),
        (cycled, next),
        (started, next),
        (collections.deque, lambda items: items.append(1)),
        (lambda: np.zeros(2), lambda array: array.fill(1)),
        (Slotted, lambda holder: setattr(holder, "count", 1)),
        (Counted, lambda holder: setattr(type(holder), "count", holder.count + 1)),
    ],
)
def test_a_branch_may_hold_but_not_change_what_cannot_be_undone(make, change):
    state = make()

    def function(x, act=id):
        if x.sum() > 0:
            act(state)
            x = x + 1
        return x

    assert_agrees(function)
    with pytest.raises(TypeError, match=r"control_flow.py:\d+: .* changes a Python"):
        traced(lambda x: function(x, change))


def test_a_branch_may_change_a_namespace():
    def function(x):
        notes = types.SimpleNamespace(scale=1)
        if x.sum() > 0:
            notes.scale = 3
        return x * notes.scale

    assert_agrees(function)
