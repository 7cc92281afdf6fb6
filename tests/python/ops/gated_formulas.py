"""Paddle 1's GRU and LSTM on one sequence, in NumPy."""

from typing import NamedTuple, Optional

import numpy as np

ACTIVATIONS = {
    "identity": lambda x: x,
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "tanh": np.tanh,
    "relu": lambda x: np.maximum(x, 0),
}


class Options(NamedTuple):
    """None stands for the usual activation."""

    gate: Optional[str] = None
    candidate: Optional[str] = None
    origin_mode: bool = False
    reverse: bool = False
    cell: Optional[str] = None
    projection: Optional[str] = None
    cell_clip: float = 0
    proj_clip: float = 0

    def squash(self, role, x):
        return ACTIVATIONS[getattr(self, role) or ("sigmoid" if role == "gate" else "tanh")](x)

    def times(self, rows):
        return range(len(rows))[:: -1 if self.reverse else 1]


def clipped(x, bound):
    return np.clip(x, -bound, bound) if bound else x


def gru_step(x, weight, hidden, options):
    width = len(weight)
    for_gates, for_candidate = np.split(weight.ravel(), [2 * width * width])
    gates = options.squash("gate", x[..., : 2 * width] + hidden @ for_gates.reshape(width, -1))
    update, reset = np.split(gates, 2, -1)
    recalled = (reset * hidden) @ for_candidate.reshape(width, -1)
    candidate = options.squash("candidate", x[..., 2 * width :] + recalled)
    kept = update if options.origin_mode else 1 - update
    values = np.concatenate([gates, candidate], -1)
    return kept * hidden + (1 - kept) * candidate, reset * hidden, values


def gru(x, weight, bias, hidden, options):
    steps = np.zeros([len(x), len(weight)])
    for t in options.times(x):
        hidden = steps[t] = gru_step(x[t] + bias[0], weight, hidden.ravel(), options)[0]
    return steps


def lstm(x, weight, bias, hidden, memory, projection=None, *, options):
    hidden, memory = hidden.ravel(), memory.ravel()
    steps, memories = np.zeros([len(x), len(hidden)]), np.zeros([len(x), len(memory)])
    bias, peepholes = np.split(bias[0], [x.shape[1]])
    pi, pf, po = np.split(peepholes, 3) if peepholes.size else (0, 0, 0)
    for t in options.times(x):
        zc, zi, zf, zo = np.split(x[t] + hidden @ weight + bias, 4)
        fresh = options.squash("gate", zi + pi * memory) * options.squash("candidate", zc)
        memory = clipped(
            options.squash("gate", zf + pf * memory) * memory + fresh, options.cell_clip
        )
        hidden = options.squash("gate", zo + po * memory) * options.squash("cell", memory)
        if projection is not None:
            hidden = clipped(options.squash("projection", hidden @ projection), options.proj_clip)
        steps[t], memories[t] = hidden, memory
    return [steps, memories]
