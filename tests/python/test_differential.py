"""Seeded random programs, with views, writes in place and gradients, run in every way there is."""

import random

import numpy as np
import pytest

import umiak
from devices import chosen
from fused_checks import each_instruction_set
from umiak import static
from umiak.nn import functional as F

SEEDS, STEPS = range(60), 14

# Each takes two square matrices and gives one. None has a kink or grows fast, so rounding stays so.
RESULTS = [
    lambda a, b: a + b,
    lambda a, b: (a * b).tanh(),
    lambda a, b: a * 0.5 - b[1],
    lambda a, b: a / (b.square() + 2),
    lambda a, b: F.gelu(a) * b.sigmoid() + 0.25,
    lambda a, b: F.silu(a - b[:, 2:3]).sin(),
    lambda a, b: (a @ b.t() / a.shape[0]).tanh(),
    lambda a, b: F.softmax(a, 0) + b.mean(1, keepdim=True),
    lambda a, b: (a.cumsum(1) / a.shape[0]).cos(),
    lambda a, b: umiak.concat([a[:, 3:], b[:, :3]], 1),
    lambda a, b: a.flip(0).roll(2, 1),
    lambda a, b: F.layer_norm(a, a.shape[1], epsilon=0.5),
    lambda a, b: F.conv2d(a[None, None], b[None, None, :3, :3] / 9, padding=1)[0, 0].clone(),
]
VIEWS = [lambda a: a.t(), lambda a: a[::-1], lambda a: a[None, :, ::-1][0], lambda a: a[:]]
WRITES = [
    lambda a, b: a.add_(b.sin()),
    lambda a, b: a.scale_(0.5, 0.125),
    lambda a, b: a[1:3].subtract_(b[2:4].tanh()),
    lambda a, b: a[:, ::2].zero_(),
    lambda a, b: a.__setitem__((slice(None), 0), b[3] * 2),
    lambda a, b: a.fill_diagonal_tensor_(b.mean(0)),
]


def program(seed, x, y, lets_go):
    """Gives a loss, and either the last value or all of them: what is fetched cannot be fused."""
    draw = random.Random(seed)
    values, written = [x, y], [x.clone(), y * 2]
    for _ in range(STEPS):
        a, b = (draw.choice(values[-3:] + [each.clone() for each in written]) for _ in "ab")
        kind = draw.random()
        if kind < 0.55:
            values.append(draw.choice(RESULTS)(a, b))
        elif kind < 0.7:
            written.append(draw.choice(VIEWS)(draw.choice(written)))
        else:
            draw.choice(WRITES)(draw.choice(written), b)
    last = values[-1] + sum(written) / len(written)
    return [(last * y.cos()).sum() / x.shape[0], last, *([] if lets_go else values[2:])]


def inputs(seed):
    side = (5, 19, 190)[seed % 3]  # within a vector, past one, and enough to be donated or put off
    return np.random.RandomState(seed).randn(2, side, side).astype("float32")


def eager(seed, wrap=lambda function: function):
    x, y = (umiak.to_tensor(each, stop_gradient=False) for each in inputs(seed))
    loss, last = wrap(lambda x, y: program(seed, x, y, True))(x, y)
    loss.backward()
    return [each.numpy() for each in (loss, last, x.grad, y.grad)]


def in_a_program(seed, lets_go, differentiates):
    feed = dict(zip("xy", inputs(seed)))
    with umiak.fluid.program_guard(main := static.Program(), static.Program()):
        x, y = (static.data(name, array.shape) for name, array in feed.items())
        x.stop_gradient = y.stop_gradient = not differentiates
        loss, last, *others = program(seed, x, y, lets_go)
        wanted = [loss, last, *(static.gradients(loss, [x, y]) if differentiates else ())]
    return static.Executor(umiak.get_device()).run(main, feed, wanted + others)[: len(wanted)]


def assert_agree(results, expected, tolerance):
    assert len(results) >= 2
    for result, wanted in zip(results, expected):
        assert np.isfinite(wanted).all()
        room = tolerance * max(np.abs(wanted).max(), 1)
        np.testing.assert_allclose(result, wanted, 0, room)


@pytest.mark.filterwarnings("error")  # as to_static would, if it fell back to eager mode
@pytest.mark.parametrize("seed", SEEDS)
def test_eager_static_and_fused_agree(seed):
    expected = eager(seed)
    assert np.abs(expected[3]).max() > 0
    assert_agree(in_a_program(seed, False, True), expected, 1e-6)
    assert_agree(in_a_program(seed, True, False), expected, 1e-6)
    assert_agree(eager(seed, umiak.jit.to_static), expected, 1e-6)


@pytest.mark.parametrize("seed", SEEDS)
def test_instruction_sets_agree(seed):
    expected = eager(seed)
    for _ in each_instruction_set():
        assert_agree(eager(seed), expected, 2e-5)
        assert_agree(in_a_program(seed, True, False), expected, 2e-5)


@pytest.mark.slow  # each new fused group is a kernel to compile
@pytest.mark.parametrize("seed", SEEDS[:12])
def test_a_device_agrees(device, seed):
    expected = eager(seed)
    with chosen(device):
        assert_agree(eager(seed), expected, 1e-4)
        assert_agree(in_a_program(seed, True, False), expected, 1e-4)
