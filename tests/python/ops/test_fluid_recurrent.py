"""fluid's recurrent layers, and those of `nn` on ragged batches."""

import numpy as np
import pytest
from cases_recurrent import GRU, LSTM, RELU, scan_each
from gated_formulas import Options, gru, lstm

import umiak
from one_at_a_time import check_one_at_a_time
from umiak import fluid, nn, ragged
from umiak._C import ops
from umiak.fluid import layers
from umiak.fluid.dygraph import rnn as cells
from umiak.fluid.layers.gated import squashes


def noise(*shape):
    return umiak.to_tensor(np.random.default_rng(sum(shape)).uniform(-1, 1, shape), "float32")


def close(actual, expected):
    np.testing.assert_allclose(actual.numpy(), expected.numpy(), rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize(
    "options", [Options("sigmoid", "tanh"), Options("tanh", "relu", origin_mode=True, reverse=True)]
)
def test_dynamic_gru_takes_one_sequence_at_a_time(options):
    attributes = *squashes("", options.gate, options.candidate), *options[2:4]
    check_one_at_a_time(
        lambda *operands: ops.dynamic_gru(*operands, *attributes)[0],
        lambda batch: [batch.rows(6), batch.shared(2, 6), batch.shared(1, 6), batch.each(2)],
        lambda *arrays: gru(*arrays, options),
        keeps_outer=True,
    )


@pytest.mark.parametrize(
    ("biases", "projected", "options"),
    [
        (7, 0, Options("sigmoid", "tanh", False, False, "tanh", "tanh")),
        (4, 0, Options("sigmoid", "relu", False, True, "identity", "tanh")),
        (7, 3, Options("sigmoid", "tanh", False, True, "tanh", "identity", 0.8, 0.4)),
    ],
)
def test_dynamic_lstm_takes_one_sequence_at_a_time(biases, projected, options):
    activations = squashes("", options.gate, options.candidate, options.cell, options.projection)
    attributes = *activations, options.cell_clip, options.proj_clip, options.reverse

    def draw(batch):
        parameters = batch.shared(projected or 2, 8), batch.shared(1, 2 * biases)
        projection = [batch.shared(2, projected)] if projected else []
        return [batch.rows(8), *parameters, batch.each(projected or 2), batch.each(2), *projection]

    check_one_at_a_time(
        lambda *operands: ops.dynamic_lstm(*operands, *attributes)[:2],
        draw,
        lambda *arrays: lstm(*arrays, options=options),
        keeps_outer=True,
    )


def stack_formula(stack, kind):
    """Two layers in both directions. The states are [1, layers * directions, width]."""

    def formula(x, *states):
        last = []
        for layer in range(2):
            pair = stack[layer].cell_fw, stack[layer].cell_bw
            w_ih, w_hh, b_ih, b_hh = (
                np.stack([getattr(cell, name).numpy() for cell in pair])
                for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
            )
            sums = x @ np.concatenate(w_ih).T + (b_ih + b_hh * (kind != GRU)).ravel()
            hidden, *memory = (state[0, 2 * layer : 2 * layer + 2, None] for state in states)
            x, extras = np.zeros([len(x), 4]), [b_hh] if kind == GRU else memory
            last.append(scan_each([sums], [x], w_hh, hidden, extras, kind, False)[: len(states)])
        return [x, *(np.concatenate(each).swapaxes(0, 1) for each in zip(*last))]

    return formula


@pytest.mark.parametrize(("mode", "kind"), [("RNN_RELU", RELU), ("GRU", GRU), ("LSTM", LSTM)])
def test_the_layers_of_nn_take_one_sequence_at_a_time(mode, kind):
    umiak.seed(1)
    stack = nn.layer.rnn.RNNBase(mode, 3, 2, 2, "bidirect", dropout=0.5).double().eval()

    def run(x, *states):
        outputs, last = stack(x, [state.transpose([1, 0, 2]) for state in states])
        return [outputs, *(state.transpose([1, 0, 2]) for state in umiak.utils.flatten(last))]

    check_one_at_a_time(
        run,
        lambda batch: [batch.rows(3), *(batch.each(4, 2) for _ in range(stack.state_components))],
        stack_formula(stack, kind),
        parameters=stack.parameters(),
        drawn=1,
    )


def test_a_sequence_does_not_depend_on_its_company():
    """Each number of live sequences has its own path, yet the bits are the same."""
    weight, bias = noise(40, 120) / 4, noise(1, 120)
    sequences = [noise(length, 120) for length in range(9, 0, -1)]
    run = lambda x: ops.dynamic_gru(x, weight, bias, 0.0, 0, 0, False, False)[0].numpy()  # noqa: E731
    alone = [run(ragged.from_sequences([x])) for x in sequences]
    for count in (2, 3, 9):
        together = run(ragged.from_sequences(sequences[:count]))
        np.testing.assert_array_equal(together, np.concatenate(alone[:count]))


@pytest.mark.parametrize("batch_first", [False, True])
def test_lstm_holds_the_parameters_of_nn_lstm_in_cudnns_order(batch_first):
    stack = nn.LSTM(3, 4, 2, "bidirect", time_major=not batch_first)
    vector = np.concatenate(
        [
            parameter.numpy().ravel()
            for kind in ("weight", "bias")
            for name, parameter in stack.named_parameters()
            if kind in name
        ]
    )
    x, first = noise(*([2, 5] if batch_first else [5, 2]), 3), (noise(4, 2, 4), noise(4, 2, 4) / 2)
    found = layers.lstm(x, *first, 5, 4, 2, 0.5, True, True, None, nn.initializer.Assign(vector))
    for actual, expected in zip(found, umiak.utils.flatten(stack(x, first))):
        close(actual, expected)


@pytest.mark.parametrize("name", ["GRUCell", "LSTMCell"])
def test_the_cells_of_dygraph_are_those_of_nn_or_of_contrib(name):
    x, states = noise(2, 3), [noise(2, 4), noise(2, 4) / 2][: 1 + (name == "LSTMCell")]
    modern = getattr(nn, name)(3, 4)
    basic = getattr(fluid.contrib, f"Basic{name[:-4]}Unit")("unit", 4)
    results = {
        False: basic(x, *states),
        True: modern(x, states[0] if len(states) == 1 else states)[1],
    }
    for like_cudnn, model in [(True, modern), (False, basic)]:
        cell = getattr(cells, name)(4, 3, use_cudnn_impl=like_cudnn, dtype="float32")
        for mine, theirs in zip(cell.parameters(), model.parameters()):
            mine.set_value(theirs)
        umiak.utils.map_structure(close, cell(x, *states), results[like_cudnn])


def test_cells_and_helpers_work_eagerly():
    cell, x, lengths = layers.LSTMCell(4), noise(3, 5, 2), umiak.to_tensor([5, 2, 3])
    outputs, last = layers.rnn(cell, x, sequence_length=lengths)
    decoder = layers.BasicDecoder(cell, layers.TrainingHelper(x, lengths))
    decoded, _ = layers.dynamic_decode(decoder, cell.get_initial_states(x))
    for i, length in enumerate(lengths.tolist()):
        close(decoded.cell_outputs[i, :length], outputs[i, :length])
        close(last[0][i], outputs[i, length - 1])
    both, _ = layers.birnn(cell, cell, x)
    close(both[:, ::-1, 4:], layers.rnn(cell, x[:, ::-1])[0])


def test_sampling_follows_the_softmax():
    umiak.seed(0)
    logits = umiak.log(umiak.to_tensor([[0.1, 0.9]])).expand([2000, 2])
    helper = layers.SampleEmbeddingHelper(None, umiak.zeros([2000], "int64"), 0, 2.0)
    assert helper.sample(0, logits, None).numpy().mean() == pytest.approx(0.75, abs=0.03)


def test_gru_unit_honours_its_activations():
    x, hidden = noise(2, 6), noise(2, 2)
    zeros = nn.initializer.Constant(0)
    _, _, values = layers.gru_unit(x, hidden, 6, zeros, None, "relu", "identity")
    close(values, umiak.concat([x[:, :4], x[:, 4:].clip(0)], 1))


def test_wrong_arguments_are_named():
    rows, state = ragged.from_lengths(noise(5, 12), [2, 3]), noise(3, 4)
    for call, words in [
        (lambda: layers.dynamic_gru(noise(5, 12), 4), "has no LoD"),
        (lambda: layers.dynamic_gru(rows, 12), r"input must have the shape \[5, 36\]"),
        (lambda: layers.dynamic_gru(rows, 4, h_0=state), r"hidden state must have .* \[2, 4\]"),
        (lambda: layers.dynamic_gru(rows, 4, gate_activation="gelu"), "not 'gelu'"),
        (lambda: layers.dynamic_lstm(rows, 12, c_0=state), r"cell state must have .* \[2, 3\]"),
        (lambda: layers.lstm_unit(state, state, rows), "two states of one width"),
        (lambda: layers.lstm(noise(5, 2, 3), state, state, 5, 4, 1), r"must be \[1, batch, 4\]"),
        (lambda: nn.GRU(12, 4)(rows, None, umiak.to_tensor([1, 1])), "takes no sequence_length"),
    ]:
        with pytest.raises(ValueError, match=words):
            call()
