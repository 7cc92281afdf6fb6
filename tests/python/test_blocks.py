"""Control flow in `with` blocks. tests/parity/old compares it with Paddle 1.8.5."""

import numpy as np
import pytest

import umiak
from checks import check, close, noise, run, start_up, variable
from umiak import fluid, static
from umiak.fluid import layers

pytestmark = pytest.mark.usefixtures("static_mode")


def integer(value):
    return layers.fill_constant([1], "int64", value)


def looped(rounds, body):
    i = integer(0)
    goes_on = i < rounds
    with layers.While(goes_on).block():
        result = body(i)
        layers.assign(layers.increment(i) < rounds, goes_on)
    return result


def unrolled(rounds, body):
    for i in range(rounds):
        body(integer(i))


def test_gradients_through_assignments_are_those_of_the_unrolled_loop():
    """Paddle 1.8.5 overwrites what these gradients need."""
    ids, x = static.data("ids", [3, 1], "int64"), variable("x", [3, 2])

    def slopes(repeat):
        state, total = x * 1, layers.zeros([3, 2], "float32")

        def body(i):
            word = layers.embedding(ids + i, [12, 2], is_sparse=True, param_attr="table")
            layers.assign(layers.tanh(state * word + x), state)
            layers.sums([total, state * state], out=total)

        repeat(9, body)
        return fluid.gradients(total, [x, *static.default_main_program().all_parameters()])

    both = [slopes(looped), slopes(unrolled)]
    start_up()
    for slope, expected in zip(*(run(each, ids=[[0], [3], [0]], x=noise(3, 2)) for each in both)):
        assert np.any(expected)
        close(slope, expected)


def test_an_assignment_leaves_earlier_gradients_and_views_alone():
    x = variable("x", [2])
    y = x * 2
    square, view = y * y, umiak.reshape(y, [2, 1])
    looped(2, lambda _: layers.assign(layers.concat([y, y]), y))
    slope, seen, grown = run([fluid.gradients(square, x), view, y], x=[1, 2])
    check(slope, [8, 16])
    check(seen, [[2], [4]])
    check(grown, [2, 4] * 4)
    assert y.shape == [-1]


@pytest.mark.parametrize(
    "layer",
    [
        lambda x: layers.fill_constant_batch_size_like(x, [3, -1], "float32", 2, 1, 1),
        lambda x: layers.expand_as(layers.ones([1, 1], "float32"), x),
        lambda x: layers.pad_constant_like(x, layers.ones([1, 1], "float32")),
        lambda x: layers.cross_entropy(x, layers.argmax(x, 1)[:, None]),
        layers.label_smooth,
    ],
)
def test_a_block_does_not_bake_in_the_dims_of_its_first_round(layer):
    x, later = layers.ones([2, 2], "float32"), layers.assign(np.abs(noise(3, 4)))
    result, _ = looped(2, lambda _: (layer(x), layers.assign(later, x)))
    close(*run([result, layer(later)]))


def test_what_a_block_made_can_be_read_if_it_ran():
    n = static.data("n", [1], "int64")
    last, items = looped(n, lambda i: (i * 10, layers.array_write(i, integer(0))))
    with layers.Switch() as switch, switch.case(n > 2):
        doubled = last * 2
    looped(2, lambda _: layers.increment(doubled))
    assert run([last, doubled, layers.array_read(items, 0)], n=[3]) == [20, 42, 2]
    for fetch, count in [(last, 0), (doubled, 2)]:
        with pytest.raises(RuntimeError, match="did not run"):
            run(fetch, n=[count])


def test_a_variable_without_a_value_is_named():
    n = static.data("n", [1], "int64")
    out = static.default_main_program().global_block().create_var("out", [1], "int64")
    looped(n, lambda i: layers.assign(i, out))
    assert run(out, n=[2]) == [1]
    with pytest.raises(ValueError, match=r"'out'.*not fed or assigned"):
        run(out, n=[0])


def test_a_variable_of_the_scope_takes_any_shape():
    kept = layers.create_tensor("float32", "kept", persistable=True)
    layers.assign(static.data("x", [-1]), kept)
    for values in ([1], [2, 3]):
        run(x=values)
        check(static.global_scope().find_var("kept").get_tensor(), values)


def test_a_block_that_nothing_needs_is_pruned():
    looped(static.data("unfed", [1], "int64"), lambda i: i * 2)
    assert run(integer(1)) == [1]


def test_the_program_is_usable_after_a_failed_block():
    x = layers.ones([1], "float32")
    with pytest.raises(ZeroDivisionError):
        looped(2, lambda _: [layers.assign(layers.ones([3, 3], "int32"), x), 1 / 0])
    assert x.shape == [1]
    assert run(x) == [1]


def test_while_loop_trades_places_and_differentiates_by_first_values():
    x, zero = variable("x", [1]), layers.zeros([1], "float32")
    results = layers.while_loop(
        lambda i, *_: i < 2, lambda i, a, b, c: [i + 1, b, c * c, a], [integer(0), zero, zero, x]
    )
    assert run([results[1], *fluid.gradients(results[1], x)], x=[3]) == [9, 6]


def test_a_branch_may_give_an_array():
    x = variable("x", [1])
    array = layers.cond(
        x > 0, lambda: layers.array_write(x * 2, 0), lambda: layers.array_write(x * 3, 2)
    )
    item = layers.array_read(array, layers.array_length(array) - 1)
    slope, listed = run([fluid.gradients(item, x), array], x=[-1])
    assert (slope.item(), [each.tolist() for each in listed]) == (3, [[], [], [-3]])
    with pytest.raises(IndexError, match="never written"):
        run(layers.array_read(array, 0), x=[-1])
    with pytest.raises(IndexError, match="out of range"):
        run(layers.array_length(layers.array_write(x, 1 << 40)), x=[1])


def test_if_else_with_an_empty_side(evaluate):
    def function(x):
        x.stop_gradient = False
        branches = layers.IfElse(x > 0)
        with branches.true_block():
            branches.output(branches.input(x) * 2)
        with branches.false_block():
            branches.output(layers.log(branches.input(x)))
        return [*branches(), *umiak.grad(branches(), x)]

    umiak.disable_static()
    assert [each.tolist() for each in evaluate(function, [1.0, 2.0])] == [[2, 4], [2, 2]]


def test_an_assertion_quotes_its_data():
    x = static.data("x", [3])
    looped(2, lambda i: static.nn.control_flow.Assert(x[i] > 0, [x], 2, "positive"))
    run(x=[1, 2, -1])
    with pytest.raises(ValueError, match=r"'positive' is false; x = \[1.0, -2.0\]"):
        run(x=[1, -2, 1])


def test_misuse():
    x, holds = static.data("x", [3]), static.data("holds", [1], "bool")
    for error, call in [
        (TypeError, lambda: layers.While(x > 0)),
        (TypeError, lambda: layers.While(True)),
        (TypeError, lambda: layers.cond(x, None, None)),
        (TypeError, lambda: layers.less_than(x, x, cond=x)),
        (TypeError, lambda: layers.array_write(x, x)),
        (TypeError, lambda: layers.array_read(x, 0)),
        (ValueError, lambda: layers.Switch().case(holds)),
        (ValueError, lambda: layers.Switch().default()),
        (ValueError, lambda: layers.IfElse(holds).input(x)),
        (ValueError, lambda: layers.IfElse(holds)()),
        (ValueError, lambda: layers.while_loop(lambda _: holds, lambda _: None, [x])),
    ]:
        with pytest.raises(error):
            call()
    with pytest.raises(ValueError, match="one element for each of 3 rows"):
        run(layers.split_lod_tensor(x, static.data("m", [-1], "bool")), x=[1, 2, 3], m=[True])


def test_a_mask_must_be_fed_as_bool():
    x = static.data("x", [3])
    parts = layers.split_lod_tensor(x, x)
    with pytest.raises(TypeError, match="the mask must have bool dtype"):
        static.Executor().run(feed={"x": np.ones(3, "float32")}, fetch_list=list(parts))
