"""The cases of the recurrent op, and of those that decoding needs."""

from functools import partial

import numpy as np
from op_calls import data, index, offsets, size
from op_table import always, case
from op_values import INTEGERS, ORDERED, REAL

import umiak
from umiak._C import ops

TANH, RELU, GRU, LSTM = range(4)
GATES = {TANH: 1, RELU: 1, GRU: 3, LSTM: 4}
WHOLE = 2**62


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def step(cell, x, weight, hidden, memory, bias, projection):
    product = weight @ hidden + bias
    if cell == GRU:
        reset, update, _ = np.split(sigmoid(x + product), 3)
        candidate = np.tanh(np.split(x, 3)[2] + reset * np.split(product, 3)[2])
        return update * hidden + (1 - update) * candidate, memory
    if cell == LSTM:
        enter, forget, candidate, leave = np.split(x + product, 4)
        memory = sigmoid(forget) * memory + sigmoid(enter) * np.tanh(candidate)
        return sigmoid(leave) * np.tanh(memory) @ projection, memory
    return np.tanh(x + product) if cell == TANH else np.maximum(x + product, 0), memory


def scan_each(sequences, outputs, weight, hidden, extras, cell, reverse):
    """Fills `outputs`, and returns the last states."""
    ways, gates, width = weight.shape
    if ways not in (1, 2) or weight.size == 0:
        raise ValueError
    hidden = hidden.astype("float64")
    memory = extras[0].astype("float64") if cell == LSTM else hidden[..., :0].copy()
    for way, i in np.ndindex(ways, len(sequences)):
        bias = extras[0][way] if cell == GRU else 0
        projection = extras[1][way] if len(extras) > 1 else np.eye(width)
        for t in range(len(sequences[i]))[:: -1 if reverse != way else 1]:
            x, states = sequences[i][t].reshape(ways, gates)[way], (hidden[way, i], memory[way, i])
            hidden[way, i], memory[way, i] = step(cell, x, weight[way], *states, bias, projection)
            outputs[i][t, way * width : (way + 1) * width] = hidden[way, i]
    return [hidden, memory]


def padded(x, weight, lengths, hidden, *rest):
    *extras, cell, time_major, reverse = rest
    if x.ndim != 3:
        raise ValueError
    outputs = np.zeros([*x.shape[:2], weight.shape[0] * weight.shape[2]])
    rows, filled = (a.swapaxes(0, int(time_major)) for a in (x, outputs))
    sequences = [row[:length] for row, length in zip(rows, lengths)]
    return [outputs, *scan_each(sequences, filled, weight, hidden, extras, cell, reverse)]


def ragged(x, weight, cuts, hidden, *rest):
    *extras, cell, _, reverse = rest
    if x.ndim != 2 or cuts[-1] != len(x):
        raise ValueError
    outputs = np.zeros([len(x), weight.shape[0] * weight.shape[2]])
    sequences, filled = ([a[i:j] for i, j in zip(cuts, cuts[1:])] for a in (x, outputs))
    return [outputs, *scan_each(sequences, filled, weight, hidden, extras, cell, reverse)]


def run_padded(*arguments):
    return ops.recurrent(*arguments)[:3]


def run_ragged(x, weight, cuts, *rest):
    outputs, *states = ops.recurrent(ops.lod_reset(x, cuts, False), weight, WHOLE, *rest)[:3]
    return [ops.lod_reset(outputs, False), *states]


def wide(shape, axis, factor, bound):
    """Data whose dim at `axis` is a multiple of its letter."""

    def make(draw):
        parts = [data(shape, -bound, bound)(draw) for _ in range(factor)]
        if draw.sizes:
            parts[0].values = np.concatenate([part.values for part in parts], axis)
        return parts[0]

    return make


def add_layer(cell, ways, order, reverse=False, projects=False):
    """b sequences of up to n steps, or k of n rows in all. The width is m, and l if projected."""
    batch, output, gates = "k" if order == "n" else "b", "l" if projects else "m", GATES[cell]
    extras = {GRU: [wide(f"{ways}m", 1, gates, 1)], LSTM: [data(f"{ways}{batch}m")]}.get(cell, [])
    case(
        "recurrent",
        ragged if order == "n" else padded,
        wide(order + "m", -1, ways * gates, 2),
        wide(f"{ways}m{output}", 1, gates, 0.25),
        offsets("k", "n") if order == "n" else index("b", "7", negative=False),
        data(f"{ways}{batch}{output}", -1, 1),
        *extras,
        *[data(f"{ways}ml", -0.25, 0.25)] * projects,
        cell,
        order == "nb",
        reverse,
        takes=REAL,
        lod=False,
        slack=4,
        large=[
            {"b": 53, "n": 5, "m": 37, "l": 21, "k": 3},
            {"b": 3, "n": 4, "m": 131, "l": 9, "k": 3},
        ],
        through=run_ragged if order == "n" else run_padded,
    )


add_layer(TANH, 2, "bn")
add_layer(RELU, 1, "nb", reverse=True)
add_layer(GRU, 2, "nb")
add_layer(GRU, 1, "n", reverse=True)
add_layer(LSTM, 1, "bn")
add_layer(LSTM, 2, "n", projects=True)


def sequence_mask(lengths, width, dtype):
    return np.arange(width) < np.trunc(lengths)[..., None]


def gather_tree(ids, parents):
    if ids.ndim != 3:
        raise ValueError
    paths, beams = ids.copy(), np.indices(ids.shape[1:])[1]
    for t in reversed(range(len(ids))):
        paths[t], beams = (np.take_along_axis(a[t], beams, 1) for a in (ids, parents))
    return paths


discrete = partial(case, differentiable=False)
discrete("sequence_mask", sequence_mask, data("nb", 0, 4), size("m"), umiak.int32, takes=ORDERED,
         gives=always("int32"))  # fmt: skip
discrete("gather_tree", gather_tree, data("nbk"), index("nbk", "k", negative=False), takes=INTEGERS)
