"""What the op table lacks for the recurrent layers and the CRF: wide layers, ragged batches, bad
values, and how often they launch and copy."""

import numpy as np
import pytest

from devices import assert_agrees, chosen, counted, normal
from umiak import _C, ragged, to_tensor
from umiak._C import ops

TANH, RELU, GRU, LSTM = range(4)
GATES = {TANH: 1, RELU: 1, GRU: 3, LSTM: 4}
WHOLE = 2**62
LENGTHS = [3, 0, 5, 1]
ROWS = sum(LENGTHS)
NARROW_AND_WIDE = pytest.mark.parametrize("width", [37, 520])


def cut(rows):
    return ragged.from_lengths(rows, LENGTHS)


def weight(*shape):
    return normal(*shape) / max(shape)


@NARROW_AND_WIDE
@pytest.mark.parametrize("cell", [RELU, GRU, LSTM])
def test_a_ragged_layer_in_both_directions(device, cell, width):
    gates = GATES[cell] * width
    extras = {GRU: [normal(gates)], LSTM: [normal(2, 1, width)]}.get(cell, [])

    def layer(x, w, *states):
        return ops.recurrent(cut(x), w, WHOLE, *states, cell, False, False)[:3]

    arrays = normal(ROWS, 2 * gates), weight(2, gates, width), normal(4, width), *extras
    assert_agrees(device, layer, *arrays)


@NARROW_AND_WIDE
@pytest.mark.parametrize("lengths", [[2, 0, 9], [3]])
def test_a_padded_layer_with_a_projection(device, width, lengths):
    output = width + 3

    def layer(x, w, lengths, projection):
        return ops.recurrent(x, w, lengths, 0.5, -0.25, projection, LSTM, True, True)[:3]

    arrays = normal(4, 3, 4 * width), weight(1, 4 * width, output), np.array(lengths)
    assert_agrees(device, layer, *arrays, weight(1, width, output))


@NARROW_AND_WIDE
def test_dynamic_gru(device, width):
    def layer(x, *rest):
        return ops.dynamic_gru(cut(x), *rest, 0, 0, True, True)[:1]

    arrays = normal(ROWS, 3 * width), weight(width, 3 * width), normal(1, 3 * width)
    assert_agrees(device, layer, *arrays, normal(4, width))


@NARROW_AND_WIDE
def test_dynamic_lstm_with_peepholes_clips_and_a_projection(device, width):
    def layer(x, *rest):
        return ops.dynamic_lstm(cut(x), *rest, 0, 0, 0, 0, 0.8, 0.1, False)[:2]

    output = width - 9
    arrays = normal(ROWS, 4 * width), weight(output, 4 * width), normal(1, 7 * width)
    assert_agrees(device, layer, *arrays, normal(4, output), normal(width), weight(width, output))


def test_a_narrow_layer_takes_two_launches_and_no_copy(device):
    with chosen(device):
        x, w = cut(to_tensor(normal(ROWS, 600))), to_tensor(weight(2, 300, 100))
        ops.recurrent(x, w, WHOLE, 0.0, 0.0, GRU, False, False)
        with counted() as counts:
            ops.recurrent(x, w, WHOLE, 0.0, 0.0, GRU, False, False)
    assert counts == {"launches": 2, "uploads": 0, "downloads": 0, "fallbacks": 0}


def test_a_negative_length_is_refused(device):
    with chosen(device):
        x, w = to_tensor(normal(2, 3, 4)), to_tensor(weight(1, 4, 4))
        for lengths in -1, to_tensor([2, -1]):
            with pytest.raises(ValueError, match="cannot have the length -1"):
                ops.recurrent(x, w, lengths, 0.0, TANH, False, False)[0].numpy()


@pytest.mark.parametrize("tags", [5, 260])
def test_a_ragged_crf_with_forbidden_moves(device, tags):
    transitions = normal(tags + 2, tags)
    transitions[2:, 1] = transitions[0, 2] = transitions[4, 2] = -np.inf

    def crf(x, transitions, path):
        paths = ops.crf_decoding(cut(x), transitions, False)
        return [ops.linear_chain_crf(cut(x), transitions, path), paths]

    assert_agrees(device, crf, 3 * normal(ROWS, tags), transitions, np.arange(ROWS) % 2 * 3)


def test_a_crf_sums_more_sequences_than_it_has_groups(device):
    lengths = np.arange(1100) % 3
    arrays = normal(1100, 2, 3), normal(5, 3), np.arange(2200).reshape(1100, 2) % 3, lengths
    assert_agrees(device, lambda *given: [ops.linear_chain_crf(*given)], *arrays)


@pytest.mark.parametrize(
    ("path", "length", "message"),
    [([0, 3], 2, "label 3 is not one of 3"), ([0, 1], 3, "2 steps cannot have the length 3")],
)
def test_a_crf_refuses_bad_values(device, path, length, message):
    with chosen(device):
        x, transitions = to_tensor(normal(1, 2, 3)), to_tensor(normal(5, 3))
        losses = ops.linear_chain_crf(x, transitions, to_tensor([path]), to_tensor([length]))
    assert _C.device_of(losses) == device
    with pytest.raises(ValueError, match=message):
        losses.numpy()
