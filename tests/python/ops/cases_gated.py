"""The cases of Paddle 1's GRU and LSTM."""

import gated_formulas as formulas
import numpy as np
from cases_recurrent import wide
from op_calls import data, offsets
from op_table import case
from op_values import REAL

from umiak._C import ops

USUAL, IDENTITY, SIGMOID, TANH, RELU = range(5)
NAMES = [None, "identity", "sigmoid", "tanh", "relu"]

# One to three sequences read the weights where they lie, and more have them packed.
LARGE = [{"k": k, "n": 3 * k + 2, "m": m, "l": 21} for k, m in [(53, 37), (2, 131), (3, 48)]]


def each_sequence(formula, x, cuts, states, widths):
    """The formula's results for all rows, from its arguments for one sequence."""
    if x.ndim != 2 or cuts[-1] != len(x) or not all(widths):
        raise ValueError
    results = [np.zeros([len(x), width]) for width in widths]
    for i, rows in enumerate(map(slice, cuts, cuts[1:])):
        for result, part in zip(results, formula(x[rows], *(state[i] for state in states))):
            result[rows] = part
    return results


def dynamic_gru(x, cuts, weight, bias, hidden, gate, candidate, origin_mode, reverse):
    options = formulas.Options(NAMES[gate], NAMES[candidate], origin_mode, reverse)

    def one(rows, first):
        return [formulas.gru(rows, weight, bias, first, options)]

    return each_sequence(one, x, cuts, [hidden], hidden.shape[1:])


def dynamic_lstm(x, cuts, weight, bias, hidden, memory, *rest):
    projection, activations, (cell_clip, proj_clip, reverse) = rest[:-7], rest[-7:-3], rest[-3:]
    gate, candidate, *others = (NAMES[activation] for activation in activations)
    options = formulas.Options(gate, candidate, False, reverse, *others, cell_clip, proj_clip)

    def one(rows, *first):
        return formulas.lstm(rows, weight, bias, *first, *projection, options=options)

    return each_sequence(one, x, cuts, [hidden, memory], hidden.shape[1:] + memory.shape[1:])


def add_scan(op, formula, gates, *arguments):
    def run(x, cuts, *rest):
        results = getattr(ops, op)(ops.lod_reset(x, cuts, False), *rest)[:-1]
        return [ops.lod_reset(result, False) for result in results]

    rows = wide("nm", 1, gates, 2), offsets("k", "n")
    case(op, formula, *rows, *arguments, takes=REAL, lod=False, slack=4, large=LARGE, through=run)


def gru_parameters():
    return wide("mm", 1, 3, 0.25), wide("1m", 1, 3, 1)


STATE = data("km", -1, 1)
add_scan("dynamic_gru", dynamic_gru, 3, *gru_parameters(), STATE, USUAL, USUAL, False, False)
add_scan("dynamic_gru", dynamic_gru, 3, *gru_parameters(), STATE, SIGMOID, SIGMOID, True, True)
add_scan("dynamic_lstm", dynamic_lstm, 4, wide("mm", 1, 4, 0.25), wide("1m", 1, 7, 1), STATE, STATE,
         USUAL, USUAL, USUAL, USUAL, 0.0, 0.0, False)  # fmt: skip
add_scan("dynamic_lstm", dynamic_lstm, 4, wide("lm", 1, 4, 0.25), wide("1m", 1, 4, 1),
         data("kl", -1, 1), STATE, data("ml", -0.25, 0.25), SIGMOID, TANH, IDENTITY, TANH, 0.0, 0.0,
         True)  # fmt: skip


def gru_unit(x, weight, bias, hidden, gate, candidate, origin_mode):
    if x.ndim != 2 or not weight.size:
        raise ValueError
    options = formulas.Options(NAMES[gate], NAMES[candidate], origin_mode)
    return list(formulas.gru_step(x + bias, weight, hidden, options))


def lstm_unit(gates, memory, forget_bias):
    if gates.ndim != 2:
        raise ValueError
    enter, forget, leave, candidate = np.split(gates, 4, 1)
    sigmoid = formulas.ACTIVATIONS["sigmoid"]
    memory = sigmoid(forget + forget_bias) * memory + sigmoid(enter) * np.tanh(candidate)
    return [sigmoid(leave) * np.tanh(memory), memory]


case("gru_unit", gru_unit, wide("nm", 1, 3, 2), *gru_parameters(), data("nm", -1, 1), USUAL, TANH,
     True, takes=REAL, slack=4, large=LARGE[:1])  # fmt: skip
case(
    "lstm_unit",
    lstm_unit,
    wide("nm", 1, 4, 2),
    data("nm"),
    0.5,
    takes=REAL,
    slack=4,
    large=LARGE[:1],
)
