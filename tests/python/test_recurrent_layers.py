"""The recurrent layers and their cells."""

import numpy as np
import pytest

import umiak
from checks import check, close, leaf, noise, run, start_up, variable
from umiak import nn, ragged, static
from umiak.utils.structure import flatten

LENGTHS = [4, 0, 2, 5]
each_kind = pytest.mark.parametrize("kind", [nn.SimpleRNN, nn.GRU, nn.LSTM])


def all_close(these, those):
    for this, that in zip(flatten(these), flatten(those)):
        close(this, that.numpy())
    assert len(flatten(these)) == len(flatten(those))


class Summing(nn.RNNCellBase):
    """Its state is the sum of its inputs so far."""

    state_shape = (3,)

    def forward(self, inputs, states, gain=1.0):
        states = states + inputs * gain
        return {"sum": states, "input": inputs}, states


def test_an_lstm_cell_follows_its_formula():
    cell, x, h, c = nn.LSTMCell(3, 4, proj_size=2), noise(5, 3), noise(5, 2), noise(5, 4)
    w_ih, w_hh, b_ih, b_hh, w_ho = (parameter.numpy() for parameter in cell.parameters())
    gates = x @ w_ih.T + b_ih + h @ w_hh.T + b_hh
    enter, forget, _, leave = np.split(1 / (1 + np.exp(-gates)), 4, 1)
    memory = forget * c + enter * np.tanh(gates[:, 8:12])
    output, states = cell(leaf(x), (leaf(h), leaf(c)))
    close(output, leave * np.tanh(memory) @ w_ho)
    close(states[1], memory)
    assert [state.shape for state in cell.get_initial_states(output)] == [[5, 2], [5, 4]]


@each_kind
def test_a_stack_equals_its_cells_stepped_one_at_a_time(kind):
    stack, x = kind(3, 4, 2, "bidirect"), leaf(noise(4, 5, 3))
    lengths, inputs = umiak.to_tensor(LENGTHS), [x, *stack.parameters()]
    outputs, states = stack(x, sequence_length=lengths)
    stepped, finals = x, []
    for layer in stack:
        stepped, pair = layer(stepped, sequence_length=lengths)
        finals += map(flatten, pair)
    stepped = stepped * nn.functional.sequence_mask(lengths, dtype="float32").unsqueeze(-1)
    expected = [stepped, *map(umiak.stack, zip(*finals))]
    all_close([outputs, states], expected)
    all_close(umiak.grad(flatten([outputs, states]), inputs), umiak.grad(expected, inputs))


@each_kind
def test_ragged_and_time_major_batches_equal_padded_ones(kind):
    stack, x = kind(3, 4, 2, "bidirectional"), leaf(noise(4, 5, 3))
    lengths = umiak.to_tensor(LENGTHS)
    outputs, states = stack(x, sequence_length=lengths)
    rows, last = stack(ragged.from_sequences([x[i, :n] for i, n in enumerate(LENGTHS)]))
    assert rows.lod() == [[0, 4, 4, 6, 11]]
    all_close([rows, last], [outputs[nn.functional.sequence_mask(lengths, dtype="bool")], states])
    all_close(umiak.grad(rows, x), umiak.grad(outputs, x))
    stack.time_major = True
    all_close(stack(x.transpose([1, 0, 2]), None, lengths), [outputs.transpose([1, 0, 2]), states])


def test_states_carry_a_sequence_on():
    lstm, x = nn.LSTM(3, 4, 2, proj_size=2), leaf(noise(2, 6, 3))
    head, states = lstm(x[:, :2])
    tail, states = lstm(x[:, 2:], states)
    all_close([umiak.concat([head, tail], 1), states], lstm(x))


def test_parameters_have_both_of_paddles_names():
    gru = nn.GRU(3, 4, direction="bidirect", bias_hh_attr=False)
    names = ["weight_ih", "weight_hh", "bias_ih", "bias_hh"]
    assert list(gru.state_dict()) == [
        *(f"{name}_l0{suffix}" for suffix in ("", "_reverse") for name in names[:3]),
        *(f"0.cell_{way}.{name}" for way in ("fw", "bw") for name in names),
    ]
    assert gru.weight_hh_l0_reverse is gru[0].cell_bw.weight_hh
    assert 0.4 < np.abs(gru.weight_ih_l0.numpy()).max() <= 0.5
    assert gru[0].cell_fw.bias_hh.stop_gradient
    check(gru[0].cell_fw.bias_hh, np.zeros(12))


def test_dropout_is_between_layers_and_only_in_training():
    x, single, double = leaf(noise(2, 3, 3)), nn.GRU(3, 4, dropout=1), nn.GRU(3, 4, 2, dropout=1)
    assert single(x)[0].numpy().all()
    all_close(double(x)[0], double[1](umiak.zeros([2, 3, 4]))[0])
    all_close(double.eval()(x)[0], double[1](double[0](x)[0])[0])


def test_dropout_keeps_a_batch_ragged():
    rows = ragged.from_lengths(noise(5, 3), [2, 0, 3])
    assert nn.GRU(3, 4, 2, dropout=0.5)(rows)[0].lod() == rows.lod()


def test_a_cells_state_may_be_written_to():
    x = leaf(noise(2, 3))
    hidden, _ = nn.LSTMCell(3, 4)(x)
    hidden[0] = 0
    check(umiak.grad(hidden, x)[0] != 0, [[False] * 3, [True] * 3])


def test_a_hooked_cell_is_called_for_each_step():
    rnn, x, calls = nn.RNN(nn.GRUCell(3, 4), is_reverse=True), leaf(noise(2, 5, 3)), []
    fused = rnn(x)
    rnn.cell.register_forward_pre_hook(lambda *_: calls.append(1))
    all_close(rnn(x), fused)
    assert len(calls) == 5


def test_a_gradient_that_fades_is_dropped_before_it_is_subnormal():
    half = nn.initializer.Constant(0.5)
    rnn = nn.SimpleRNN(1, 1, 1, "forward", False, 0, "relu", half, half, half, half)
    x = leaf(np.ones([1, 160, 1]))
    grad = umiak.grad(rnn(x)[1], x)[0].numpy().ravel()[::-1]
    check(grad[:100], 0.5 ** np.arange(1, 101))
    assert not grad[110:].any()


@pytest.mark.usefixtures("static_mode")
@pytest.mark.parametrize("shape", [[4, 5, 3], [-1, -1, 3]])
@pytest.mark.parametrize("reverse", [False, True])
def test_any_cell_runs_in_a_program(shape, reverse):
    x, lengths = variable("x", shape), static.data("lengths", [-1], "int64")
    outputs, last = nn.RNN(Summing(), reverse)(x, sequence_length=lengths, gain=2.0)
    values, mask = noise(4, 5, 3), np.arange(5)[:, None] < np.reshape(LENGTHS, [4, 1, 1])
    fetches = [outputs["input"], last, static.gradients(last, x)]
    echoed, total, grad = run(fetches, x=values, lengths=np.array(LENGTHS))
    check(echoed, values)
    close(total, 2 * (values * mask).sum(1))
    check(grad, np.broadcast_to(2 * mask, values.shape))


@pytest.mark.usefixtures("static_mode")
def test_a_program_takes_any_batch_and_length():
    lstm = nn.LSTM(3, 4, 2, "bidirect")
    outputs, (hidden, _) = lstm(variable("x", [-1, -1, 3]))
    rows, (last, _) = lstm(variable("rows", [-1, 3], lod_level=1))
    assert (outputs.shape, hidden.shape, rows.shape) == ([-1, -1, 8], [4, -1, 4], [-1, 8])
    start_up()
    for batch, steps in (2, 3), (5, 1):
        x = noise(batch, steps, 3)
        feed = {"x": x, "rows": ragged.from_sequences(list(x))}
        padded, *states, joined = run([outputs, hidden, last, rows], **feed)
        close(joined, padded.reshape(-1, 8))
        close(*states)


def test_bad_arguments_are_refused():
    lstm, x = nn.LSTM(3, 4), leaf(noise(2, 5, 3))
    for call, text in [
        (lambda: nn.GRU(3, 0), "hidden_size"),
        (lambda: nn.GRU(3, 4, direction="backward"), "direction"),
        (lambda: nn.LSTM(3, 4, proj_size=4), "proj_size"),
        (lambda: nn.SimpleRNN(3, 4, activation="gelu"), "activation"),
        (lambda: lstm(x[..., :2]), "input_size"),
        (lambda: lstm(x[0]), "without a time axis .* has no LoD"),
        (lambda: lstm(x, umiak.zeros([1, 2, 4])), "2 states"),
        (lambda: lstm(x, [umiak.zeros([2, 2, 4])] * 2), "a state must be"),
        (lambda: lstm(x, [umiak.zeros([1, 3, 4])] * 2), "the hidden state"),
        (lambda: lstm(x, None, umiak.to_tensor([1, 2, 3])), "the lengths"),
        (lambda: lstm(x, None, umiak.to_tensor([1, -2])), "the length -2"),
        (lambda: nn.RNN(Summing())(ragged.from_lengths(x[0], [2, 3])), "ragged"),
    ]:
        with pytest.raises(ValueError, match=text):
            call()
