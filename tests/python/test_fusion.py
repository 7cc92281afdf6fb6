"""Programs and to_static take runs of elementwise ops in one pass, and give the same bits."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import umiak
from devices import chosen, counted, normal
from umiak import profiler, ragged, static
from umiak.nn import functional as F


def long_chain(x, y):
    for step in range(20):
        x = (x * y + step).tanh()
    return x


CHAINS = {
    "a line": lambda x, y: F.relu(x * 2 + y) - 1,
    "a diamond": lambda x, y: (lambda z: z * z.sigmoid() + x)(x - y),
    "a condition": lambda x, y: umiak.where(x > 0, x.exp(), y * 0.5).clip(-1, 3) % 0.7,
    "a small step first": lambda x, y: (y.exp() + 1) * x / 3,
    "integers beside": lambda x, y: (x + umiak.arange(67)) * 0.1,
    "more inputs than a pass has": lambda x, y: x * 1.1 + 1.2 - 1.3 + x * 1.4 / 1.5 + 1.6 * y + 1.7,
    "more steps than a pass has": long_chain,
}


def in_a_program(function, *tensors, place="cpu"):
    """The function, as a call that runs its program."""
    feed = {f"x{i}": x for i, x in enumerate(tensors)}
    with umiak.fluid.program_guard(program := static.Program(), static.Program()):
        result = function(*(static.data(name, x.shape, x.dtype) for name, x in feed.items()))
    return lambda: static.Executor(place).run(program, feed, result, return_numpy=False)


def assert_same(function, *tensors, place="cpu"):
    (fetched,), expected = in_a_program(function, *tensors, place=place)(), function(*tensors)
    for result in fetched, umiak.jit.to_static(function)(*tensors):
        assert (result.dtype, result.lod()) == (expected.dtype, expected.lod())
        np.testing.assert_array_equal(result.numpy(), expected.numpy(), strict=True)


@pytest.mark.parametrize("dtype", ["float32", "float64", "float16", "bfloat16", "int32"])
@pytest.mark.parametrize("name", CHAINS)
def test_every_bit_is_the_same(name, dtype):
    x, y = (umiak.to_tensor(3 * normal(*shape)).astype(dtype) for shape in ([2, 301, 67], [67]))
    assert_same(CHAINS[name], x, y)
    assert_same(CHAINS[name], x[:, ::-3], y)


def test_a_wider_operand_and_a_lod_are_honoured():
    x, y = umiak.to_tensor(normal(5, 3)), umiak.to_tensor(normal(1, 3))
    assert_same(CHAINS["a line"], x, y.astype("float64"))
    assert_same(lambda x, y: y * 2 + x, ragged.from_lengths(x, [2, 3]), x * x)


def test_a_value_between_can_be_fetched_and_differentiated():
    def results(x):
        middle = x * 3
        middle.stop_gradient = False
        last = (middle + 1).square()
        return [middle, last, *static.gradients(last, middle)]

    fetched = in_a_program(results, umiak.to_tensor([1.0, 2.0]))()
    assert [x.tolist() for x in fetched] == [[3, 6], [16, 49], [8, 14]]


def events_of(call):
    with profiler.Profiler(on_trace_ready=lambda _: None) as recorded:
        call()
    return recorded._events


def bytes_allocated(call):
    return sum(event.bytes for event in events_of(call))


def test_a_result_takes_the_place_of_a_value_that_is_spent():
    x = ragged.from_lengths(umiak.to_tensor(normal(100, 64)), [40, 60])
    for function in (
        lambda x: (1 - x.cumsum(1)).flip(1).exp(),
        lambda x: (x + x.cumsum(1) * 2).flip(1).tanh().square(),
    ):
        assert_same(function, x)
        in_eager_mode = bytes_allocated(lambda: function(x))  # noqa: B023
        assert bytes_allocated(in_a_program(function, x)) <= in_eager_mode - 2 * 4 * x.size


SHARED = {
    "a feed": lambda x, y: x + 1,
    "read again": lambda x, y: (y + 1).cumsum(0) + y,
    "seen through a view": lambda x, y: (lambda view: (y + 1).cumsum(0) + view)(y.t()),
    "its own transpose": lambda x, y: y.t() + y,
    "a part": lambda x, y: (lambda top: top.exp().sum() + y)(y[:70]),
    "another dtype": lambda x, y: y > 0,
    "broadcast further": lambda x, y: y + umiak.ones([2, 1, 1]),
    "kept for a gradient": lambda x, y: static.gradients(umiak.sin(y * x), x)[0],
}


@pytest.mark.parametrize("name", SHARED)
def test_a_value_that_is_still_needed_is_not_overwritten(name):
    def function(x):
        x.stop_gradient = "gradient" not in name
        return SHARED[name](x, x.detach().cumsum(1))

    before = normal(80, 80).astype("float32")
    x = umiak.to_tensor(before)
    if "gradient" in name:
        y = x.cumsum(1)
        np.testing.assert_array_equal(in_a_program(function, x)()[0], umiak.cos(y * x) * y)
    else:
        assert_same(function, x)
    np.testing.assert_array_equal(x, before)


def passes(function, *tensors):
    with profiler.Profiler(on_trace_ready=lambda _: None) as recorded:
        umiak.jit.to_static(function)(*tensors)
    events = [each for event in recorded._events for each in (event, *event.inner)]
    return sum(event.name == "fused" for event in events)


def test_to_static_stores_only_what_is_still_wanted():
    x, y = umiak.randn([300, 200]), umiak.randn([200])
    assert passes(CHAINS["a line"], x, y) == passes(CHAINS["a diamond"], x, y) == 1
    assert passes(lambda x: (middle := x * 2 + 1, middle.exp() - 1), x) == 2
    x.stop_gradient = False
    assert passes(lambda x: ((x + 1) * 2).tanh() * 3 - 1, x) == 2  # the tape keeps the tanh


def overwrites(x):
    y = x * 2 + 1
    x.zero_()
    return y * 3 + x


def overwrites_through_numpy(x):
    shared = np.from_dlpack(x)
    y = x * 2
    if shared.flags.writeable:
        shared[:] = 0
    return y


def in_another_thread(x):
    with ThreadPoolExecutor(1) as other:
        return other.submit(umiak.cumsum, x * 2 + 1, 0).result() + 1


PEEKS = {
    "a value": lambda x: x + (x * 2 + 1)[0, 1, 2, 3].item(),
    "an array": lambda x: umiak.to_tensor((x * 2 + 1).numpy()),
    "a view": lambda x: (y := x * 2 + 1).transpose([0, 1, 3, 2]) * y,
    "a write to the result": lambda x: (x * 2 + 1).add_(x) * 2,
    "another shape between": lambda x: (x * 2) + (x[:1] * 3).exp(),
    "both orders": lambda x: (F.avg_pool2d(x, 1) * 2 + 1) * (x + 1) - 2,
    "a result that is dropped": lambda x: (x.exp() + 1, x * 2)[1] + 1,
    "a gradient": lambda x: umiak.grad(((y := x.requires_grad_()) * 2).tanh() + 1, y)[0] * 2,
    **{each.__name__: each for each in (overwrites, overwrites_through_numpy, in_another_thread)},
}


@pytest.mark.parametrize("name", PEEKS)
def test_to_static_puts_nothing_off_that_could_be_seen(name):
    x = umiak.randn([2, 8, 64, 64])
    expected = PEEKS[name](x.clone())
    assert (umiak.jit.to_static(PEEKS[name])(x) == expected).all()


def test_an_error_names_its_own_op():
    with umiak.fluid.program_guard(static.Program(), static.Program()):
        result = ((static.data("x", [None]) + 1) * static.data("y", [None])).exp()
        with pytest.raises(ValueError, match=r"multiply: .*\[2\] and \[3\]"):
            static.Executor().run(feed={"x": normal(2), "y": normal(3)}, fetch_list=result)


@pytest.mark.parametrize("dtype", ["float32", pytest.param("float16", marks=pytest.mark.slow)])
def test_on_a_device_it_is_one_launch(device, dtype):
    with chosen(device):
        x, y = (umiak.to_tensor(normal(*shape).astype(dtype)) for shape in ([5, 67], [67]))
        assert_same(CHAINS["a diamond"], x, y, place=device)
    run = in_a_program(CHAINS["a diamond"], x, y, place=device)
    with counted() as counts:
        run()
    assert counts == {"launches": 1, "uploads": 0, "downloads": 0, "fallbacks": 0}


def test_steps_beside_the_tape_are_fused_up_to_where_they_join_it():
    def results(x, mask):
        x.stop_gradient = False
        y = x.square() * ((1 - mask) * -8 + 2)
        return [y, *static.gradients(y, x)]

    run = in_a_program(results, umiak.to_tensor([1.0, 2.0]), umiak.to_tensor([0.0, 1.0]))
    assert [x.tolist() for x in run()] == [[-6, 8], [-12, 8]]
    assert [event.name for event in events_of(run)].count("fused") == 1
