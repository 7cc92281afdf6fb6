import numpy as np
import pytest

import umiak
from checks import check, close, leaf


def test_gradients_accumulate_until_they_are_cleared():
    x = leaf([1, 2])
    assert x.grad is None
    for _ in range(2):
        (x * x).sum().backward()
    check(x.grad, [4, 8])
    x.clear_grad()
    check(x.grad, [0, 0])
    x.clear_gradient(set_to_zero=False)
    assert x.grad is None


def test_a_gradient_has_its_tensors_shape_and_dtype():
    x = leaf([[1], [2]], "float16")
    (x * umiak.ones([3], "float64")).sum().backward()
    check(x.grad, [[3], [3]], "float16")


def test_two_leaves_do_not_share_a_gradient():
    x, y, seed = leaf([1]), leaf([1]), umiak.ones([1])
    (x + y).backward(seed)
    (x * 5).backward()
    assert (x.grad.item(), y.grad.item(), seed.item()) == (6, 1, 1)


def test_a_second_walk_needs_retain_graph():
    x = leaf(3)
    y = x * x
    y.backward(retain_graph=True)
    y.backward()
    check(x.grad, 12)
    with pytest.raises(RuntimeError, match="retain_graph"):
        y.backward()


def test_detach_and_stop_gradient_cut_the_tape():
    x = leaf(2)
    stopped = x * x
    stopped.stop_gradient = True
    (stopped * x.detach() * x).backward()
    check(x.grad, 8)


def test_only_retained_results_store_a_gradient():
    kept, plain = leaf(1) * 2, leaf(1) * 3
    kept.retain_grads()
    (kept * plain).backward()
    check(kept.grad, 3)
    assert plain.grad is None


def test_grad_takes_seeds_and_constants_and_stores_nothing():
    x = leaf([1, 2])
    y = x * 3
    by_x, by_y = umiak.grad([y * x, y], [x, y], [umiak.full([2], 10), None])
    check(by_x, [63, 123])
    check(by_y, [11, 21])
    y = x * 3
    check(umiak.grad(y * x, x, no_grad_vars=y)[0], [3, 6])
    assert x.grad is None


def test_an_unused_input():
    x, unused = leaf(1), leaf(1)
    assert umiak.grad(x * 2, [x, unused], allow_unused=True)[1] is None
    with pytest.raises(ValueError, match="input 1"):
        umiak.grad(x * 2, [x, unused])


def test_higher_derivatives():
    x = leaf([0.5, -1])
    y = x.sin()
    for expected in (np.cos([0.5, -1]), -np.sin([0.5, -1]), -np.cos([0.5, -1])):
        (y,) = umiak.grad(y, x, create_graph=True)
        close(y, expected)


def test_a_penalty_on_a_gradient_trains_the_weight():
    x, w = leaf([[1, 2]]), leaf([[3], [-4]])
    (slope,) = umiak.grad(x @ w, x, create_graph=True)
    slope.square().sum().backward()
    check(w.grad, [[6], [-8]])


def test_double_backward_through_a_write_to_a_view():
    x = leaf([2, 3])
    y = x * x
    y[1:] = x[1:] ** 3
    (first,) = umiak.grad(y, x, create_graph=True)
    check(first, [4, 27])
    check(umiak.grad(first, x)[0], [2, 18])


def test_a_write_through_a_view_reaches_the_base_and_its_other_views():
    x, factor = leaf([[1, 2], [3, 4]]), leaf(10)
    base = x * 1
    column = base[:, 0]
    base[1].multiply_(factor)
    check(column, [1, 30])
    column.sum().backward()
    check(x.grad, [[1, 0], [10, 0]])
    check(factor.grad, 3)


def test_a_view_of_a_constant_starts_recording_when_it_is_written():
    x, buffer = leaf([1, 2]), umiak.zeros([4])
    earlier = buffer[::2]
    buffer.reshape([2, 2])[1] = x * 3
    earlier.sum().backward()
    check(x.grad, [3, 0])


@pytest.mark.parametrize(
    ("write", "slope"),
    [
        (lambda y: y.square_(), 6),
        (lambda y: y.multiply_(y), 6),
        (lambda y: y.exp_(), np.exp(3)),
        (lambda y: y.scale_(4.0, bias=1.0), 4),
        (lambda y: y.clip_(max=2.0), 0),
        (lambda y: y.zero_(), 0),
    ],
)
def test_an_op_in_place_has_its_gradient(write, slope):
    x = leaf([3])
    y = x * 1
    assert write(y) is y
    y.backward()
    close(x.grad, [slope])


def test_overwriting_a_kept_tensor_names_both_ops():
    y = leaf([1, 2]).exp()
    y[:1].subtract_(umiak.ones([1]))
    with pytest.raises(RuntimeError, match=r"exp.*subtract"):
        y.backward()


def test_overwriting_what_no_gradient_needs_is_fine():
    x = leaf([1])
    y = x + 1
    z = y + 1
    y.zero_()
    z.backward()
    check(x.grad, [1])


def test_a_leaf_is_written_only_under_no_grad():
    x = leaf([1, 2])
    with pytest.raises(ValueError, match=r"(?i)leaf"):
        x[0] = 5
    with umiak.no_grad():
        x[0] = 5
    check(x, [5, 2])
    assert x.is_leaf and not x.stop_gradient


def test_a_chain_of_a_million_nodes_is_walked_and_freed():
    x = leaf(0, "float64")
    y = x
    for _ in range(1_000_000):
        y = y + x
    y.backward(retain_graph=True)
    del y
    check(x.grad, 1_000_001)


def test_a_node_that_only_the_tape_holds_is_walked_once_however_it_is_reached():
    x, seen = leaf([1, 2], "float64"), []
    y = x
    for _ in range(40):
        y = y * 1
        y.register_hook(lambda grad: seen.append(grad.tolist()))
        left, right = (y + y).split(2)
        y = umiak.concat([left * 1, right * 0.5])
    del left, right
    umiak.autograd.backward([y, y * 0])
    assert seen == [[2.0 ** (k + 1), 1] for k in range(40)]
    check(x.grad, [2.0**40, 1])


def test_grad_modes_nest_and_survive_an_error():
    x = leaf(1)
    with pytest.raises(KeyError), umiak.no_grad():
        with umiak.enable_grad():
            assert not (x * 2).stop_gradient
        assert (x * 2).stop_gradient
        raise KeyError
    with umiak.set_grad_enabled(False):
        assert not umiak.is_grad_enabled()
    assert umiak.is_grad_enabled()


@pytest.mark.parametrize("decorator", [umiak.no_grad, umiak.no_grad()])
def test_no_grad_decorates_functions_and_generators(decorator):
    @decorator
    def modes():
        try:
            yield umiak.is_grad_enabled()
        except KeyError:
            yield umiak.is_grad_enabled()

    generator = modes()
    assert (next(generator), umiak.is_grad_enabled()) == (False, True)
    assert generator.throw(KeyError()) is False
    assert decorator(umiak.is_grad_enabled)() is False


@pytest.mark.parametrize("name", ["relu", "tanh", "gelu"])
def test_a_large_gradient_that_is_still_wanted_is_not_overwritten(name):
    x = umiak.randn([100, 100])
    x.stop_gradient = False
    y = getattr(umiak.nn.functional, name)(x)
    seed, seen = umiak.full([100, 100], 3.0), []
    y.backward(seed, retain_graph=True)
    through, at_y = umiak.grad((y * 3).sum(), [x, y], retain_graph=True)
    (alone,) = umiak.grad((y * 3).sum(), x, retain_graph=True)
    y.register_hook(seen.append)
    (y * 3).sum().backward()
    assert all((each == 3).all() for each in (seed, at_y, *seen))
    assert (through == alone).all()
    assert (x.grad == 2 * alone).all()
