import gc
import weakref

import pytest

import umiak
from checks import check, leaf, run, variable
from umiak import static
from umiak.autograd import PyLayer, backward, hessian, jacobian, saved_tensors_hooks


class Failure(Exception):
    pass


def fail(*_):
    raise Failure("mine")


def test_hooks_see_the_whole_gradient_in_order_and_replace_it():
    x, seen = leaf([1.0, 2.0]), []
    y = x * 3
    y.retain_grads()
    y.register_hook(lambda grad: seen.append(grad.tolist()))
    y.register_hook(lambda grad: grad * 10)
    y.register_hook(lambda grad: grad + 1)
    x.register_hook(lambda grad: -grad)
    (y + y).backward()
    assert seen == [[2, 2]]
    check(y.grad, [21, 21])
    check(x.grad, [-63, -63])


def test_a_leaf_hook_sees_each_pass_alone_until_it_is_removed():
    x = leaf(1.0)
    handle = x.register_hook(lambda grad: grad * 5)
    for _ in range(2):
        (x * 2).backward()
    assert umiak.grad(x * 2, x)[0].item() == 2  # as in Paddle
    assert [handle.remove(), handle.remove()] == [True, False]
    (x * 2).backward()
    assert x.grad.item() == 22


def test_a_hook_may_remove_itself_and_add_another():
    x = leaf(1.0)

    def once(grad):
        handle.remove()
        x.register_hook(lambda grad: grad + 1)
        return grad * 10

    handle = x.register_hook(once)
    for _ in range(2):
        (x * 1).backward()
    assert x.grad.item() == 10 + 2


def test_a_hook_that_writes_to_its_gradient_spoils_no_other():
    x, y = leaf([1.0, 1.0]), leaf([1.0, 1.0])
    for tensor in (x, y):
        tensor.register_hook(lambda grad: grad.scale_(3.0))
    (x + y).sum().backward()
    assert x.grad.tolist() == y.grad.tolist() == [3, 3]


def test_a_hook_on_one_of_several_outputs_and_in_a_second_derivative():
    x = leaf([2.0, 3.0])
    a, b = umiak.split(x, 2)
    handle = b.register_hook(lambda grad: grad * grad)
    (slope,) = umiak.grad(a * a + b * b, x, create_graph=True)
    handle.remove()
    check(slope, [4, 36])
    check(umiak.grad(slope, x)[0], [2, 24])


@pytest.mark.parametrize(
    ("hook", "error"), [(fail, Failure), (lambda g: g[:1], ValueError), (lambda g: "no", TypeError)]
)
def test_a_hook_that_fails(hook, error):
    x = leaf([1.0, 2.0])
    x.register_hook(hook)
    with pytest.raises(error):
        (x * 2).backward()
    assert x.grad is None
    assert umiak.is_grad_enabled()


def test_no_hook_without_a_gradient():
    with pytest.raises(RuntimeError, match="stop_gradient"):
        umiak.ones([1]).register_hook(print)


def test_a_hook_that_refers_to_its_tensor_is_collected():
    def make():
        y = leaf(1.0) * 2
        y.register_hook(lambda grad: grad * y)
        return y * 1, weakref.ref(y)

    z, y = make()
    gc.collect()
    assert y() is not None
    z.backward()
    del z
    gc.collect()
    assert y() is None


def test_a_hook_in_a_program(static_mode):
    x = variable("x", [])
    y = x * 3
    handle = y.register_hook(lambda grad: grad * umiak.to_tensor(10.0))
    x.register_hook(lambda grad: -grad)
    slope = static.gradients(y * 2, x)
    assert run(slope, x=1) == [-60]
    handle.remove()
    assert run(slope, x=1) == [-6]
    assert not umiak.in_dynamic_mode()


class Exp(PyLayer):
    @staticmethod
    def forward(ctx, x, rate=1.0):
        assert not umiak.is_grad_enabled()
        y = (x * rate).exp()
        ctx.save_for_backward(y, None)
        ctx.rate = rate
        return y

    @staticmethod
    def backward(ctx, grad):
        y, nothing = ctx.saved_tensor()
        assert nothing is None
        return grad * y * ctx.rate


def layer(forward, backward):
    members = {"forward": staticmethod(forward), "backward": staticmethod(backward)}
    return type("Custom", (PyLayer,), members).apply


def test_double_backward_through_a_saved_output_and_a_saved_input():
    def square(ctx, x):
        ctx.save_for_backward(x)
        return x * x

    x = leaf(0.0)
    y = Exp.apply(x, rate=3.0) + layer(square, lambda ctx, g: 2 * g * ctx.saved_tensor()[0])(x)
    (slope,) = umiak.grad(y, x, create_graph=True)
    assert [slope.item(), umiak.grad(slope, x)[0].item()] == [3, 11]


@pytest.mark.parametrize("materialize", [True, False])
def test_several_inputs_and_outputs(materialize):
    def forward(ctx, a, word, pair, *, last):
        ctx.set_materialize_grads(materialize)
        order = a * 0
        ctx.mark_non_differentiable(order)
        return a + last, word, [pair[0] * 2, pair[1] * 3], order

    def gradient(ctx, total, pair, order):
        for unused in (pair[0], order):
            assert unused.item() == 0 if materialize else unused is None
        return total, [None, pair[1] * 3], total * 7

    a, b, c, frozen = leaf(1.0), leaf(1.0), leaf(1.0), umiak.ones([])
    total, word, pair, order = layer(forward, gradient)(a, "w", [b, c], last=frozen)
    assert (word, order.stop_gradient, total.stop_gradient) == ("w", True, False)
    (total * 2 + pair[1]).backward()
    assert [a.grad.item(), b.grad, c.grad.item(), frozen.grad] == [2, None, 3, None]


def test_returning_an_input():
    x = leaf(2.0)
    y = layer(lambda ctx, x: x, lambda ctx, grad: -grad)(x)
    (y * 3 + x).backward()
    assert x.is_leaf
    assert x.grad.item() == -2


@pytest.mark.parametrize(("marked", "expected"), [(False, 5), (True, 1)])
def test_writing_an_input_in_place(marked, expected):
    def forward(ctx, x):
        if marked:
            ctx.mark_not_inplace(x)
        return x.scale_(5.0)

    x = leaf(1.0)
    middle = x + 0
    assert (layer(forward, lambda ctx, grad: grad * 5)(middle) is middle) is not marked
    assert umiak.grad(middle, x)[0].item() == expected


def test_recomputation_walks_the_tape_within_the_walk():
    weight = leaf(3.0)

    def forward(ctx, function, x):
        ctx.function = function
        ctx.save_for_backward(x)
        return function(x)

    def gradient(ctx, grad):
        x = ctx.saved_tensor()[0].detach()
        x.stop_gradient = False
        with umiak.enable_grad():
            backward([ctx.function(x)], [grad])
        return x.grad

    recompute, x = layer(forward, gradient), leaf(2.0)
    recompute(lambda x: recompute(lambda x: x * weight, x) * weight, x).backward()
    assert [x.grad.item(), weight.grad.item()] == [9, 12]


@pytest.mark.parametrize("walks", [False, True])
def test_a_context_is_freed_without_the_collector(walks):
    contexts = []

    def forward(ctx, x):
        contexts.append(weakref.ref(ctx))
        ctx.y = x * 2
        ctx.save_for_backward(x, ctx.y)
        return ctx.y

    gc.disable()
    try:
        y = layer(forward, lambda ctx, grad: grad)(leaf(1.0))
        assert contexts[0]() is not None
        if walks:
            y.backward()
        else:
            del y
        assert contexts[0]() is None
    finally:
        gc.enable()


@pytest.mark.parametrize(
    ("gradient", "error"),
    [
        (fail, Failure),
        (lambda ctx, grad: (grad, grad), ValueError),
        (lambda ctx, grad: 1.0, ValueError),
        (lambda ctx, grad: grad[:1], ValueError),
    ],
)
def test_a_backward_that_fails(gradient, error):
    with pytest.raises(error):
        layer(lambda ctx, x: x * 2, gradient)(leaf([1.0, 2.0])).backward()


def test_a_layer_keeps_the_rules_of_the_tape():
    y = Exp.apply(leaf(0.0))
    y.backward(retain_graph=True)
    y.backward()
    with pytest.raises(RuntimeError, match="retain_graph"):
        y.backward()
    with pytest.raises(RuntimeError, match="overwritten"):
        Exp.apply(leaf(0.0)).scale_(2.0).backward()
    with umiak.no_grad():
        assert Exp.apply(leaf(0.0)).stop_gradient
    assert Exp.apply(umiak.ones([])).stop_gradient


def test_a_layer_is_refused_in_a_program(static_mode):
    with pytest.raises(NotImplementedError, match="py_func"):
        Exp.apply(variable("x", []))


def test_saved_tensors_are_packed_and_unpacked():
    x, packed = leaf(0.0), []

    def pack(tensor):
        packed.append(tensor.numpy())
        return packed[-1]

    with saved_tensors_hooks(pack, umiak.to_tensor):
        y = Exp.apply(x) * (x + 2)
    y = y * y
    assert packed == [1, 1, 2]
    (slope,) = umiak.grad(y, x, create_graph=True)
    assert [slope.item(), umiak.grad(slope, x)[0].item()] == [12, 34]


def test_packing_that_fails():
    with pytest.raises(Failure), saved_tensors_hooks(fail, fail):
        leaf(1.0).exp()
    with saved_tensors_hooks(id, lambda _: umiak.ones([3])):
        y = leaf(1.0).exp()
    with pytest.raises(ValueError, match="unpacking"):
        y.backward()


def test_backward_from_several_roots():
    x = leaf(2.0)
    y = x * x
    backward([y, y * x], [None, umiak.to_tensor(10.0)])
    assert x.grad.item() == 124


def test_jacobian():
    x, unused = leaf([1.0, 2.0, 3.0]), leaf(1.0)
    by_x, by_unused = jacobian(x[:2] * x[2], [x, unused])
    assert (by_x.shape, by_unused.shape) == ([2, 3], [2])
    check(by_x[1], [0, 3, 2])
    assert list(by_x._rows) == [1]
    check(by_x[::-1, 2], [2, 1])
    check(by_x[..., 0], [3, 0])
    check((by_x + by_x).numpy(), [[6, 0, 2], [0, 6, 4]])
    check(by_unused.numpy(), [0, 0])


def test_batched_jacobian_and_hessian():
    x = leaf([[1.0, 2.0], [3.0, 4.0]])
    check(jacobian(x * x, x, batch_axis=0)[:, 1], [[0, 4], [0, 8]])
    second = hessian((x[:, :1] ** 2) * x[:, 1:], x, batch_axis=0)
    check(second[:], [[[4, 2], [2, 0]], [[8, 6], [6, 0]]])


def test_hessian_of_several():
    a, b = leaf([1.0, 2.0]), leaf(3.0)
    (aa, ab), (_, bb) = hessian((a * a).sum() * b, [a, b])
    check(aa[:], [[6, 0], [0, 6]])
    check(ab[:], [2, 4])
    assert bb.item() == 0
    with pytest.raises(ValueError, match="one number"):
        hessian(a, a)
