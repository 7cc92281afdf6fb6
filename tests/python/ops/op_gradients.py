"""Checking gradients by finite differences, for functions from and to lists of tensors."""

import numpy as np
from op_values import dtype_of, read, tensor

import umiak

STEP = 1e-6


def like(tensors, seed):
    """Random values that every float dtype holds exactly."""
    rng = np.random.default_rng(seed)
    parts = [
        rng.integers(8, 64, [2, *t.shape]) / 32 * rng.choice([-1, 1], t.shape) for t in tensors
    ]
    return [tensor(real + 1j * imag, dtype_of(t)) for (real, imag), t in zip(parts, tensors)]


def tracked(tensors):
    for t in tensors:
        t.stop_gradient = False
    return tensors


def pull_back(outputs, inputs, seeds, create_graph=False):
    """The gradients, with zeros where none arrives."""
    live = [(out, seed) for out, seed in zip(outputs, seeds) if not out.stop_gradient]
    grads = [None] * len(inputs)
    if live:
        outputs, seeds = zip(*live)
        grads = umiak.grad(outputs, inputs, seeds, create_graph=create_graph, allow_unused=True)
    return [umiak.zeros_like(x) if grad is None else grad for grad, x in zip(grads, inputs)]


def inner(these, those):
    return sum(np.vdot(read(a), read(b)).real for a, b in zip(these, those))


def check_first_order(function, inputs):
    outputs = function(tracked(inputs))
    seeds = like(outputs, 1)
    for i, (x, grad) in enumerate(zip(inputs, pull_back(outputs, inputs, seeds))):
        assert (grad.dtype, grad.shape) == (x.dtype, x.shape)
        (direction,) = like([x], 2)
        ahead, behind = (
            function(tracked([*inputs[:i], (x + step * direction).detach(), *inputs[i + 1 :]]))
            for step in (STEP, -STEP)
        )
        slope = (inner(ahead, seeds) - inner(behind, seeds)) / (2 * STEP)
        np.testing.assert_allclose(
            inner([grad], [direction]), slope, 1e-6, 1e-6, err_msg=f"input {i}"
        )


def check_second_order(function, inputs):
    """The gradient is a function of the inputs and the seeds, with a gradient of its own."""
    count = len(inputs)

    def gradient(both):
        return pull_back(function(both[:count]), both[:count], both[count:], create_graph=True)

    check_first_order(gradient, inputs + like(function(inputs), 3))
