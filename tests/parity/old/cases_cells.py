"""Cells, `rnn`, the stacks of contrib, and decoding."""

import numpy as np
from paddle import fluid
from paddle.fluid import layers
from paddle.fluid.contrib.layers import basic_gru, basic_lstm
from paddle.fluid.contrib.layers.rnn_impl import BasicLSTMUnit
from paddle.fluid.layers.rnn import GRUCell, dynamic_decode
from record import drawn, fetched, started, trained

LENGTHS = np.array([4, 1, 3], "int64")
FEED = {"x": 2 * drawn("x", 3, 4, 5), "lengths": LENGTHS}
WORDS, WIDTH = 7, 6


def padded(steps=-1):
    return fluid.data("x", [-1, steps, 5]), fluid.data("lengths", [-1], "int64")


def parameters():
    found = fluid.default_main_program().global_block().all_parameters()
    return [[parameter.name, list(parameter.shape)] for parameter in found]


def shown_and_trained(results, **feed):
    results = layers.utils.flatten(results)
    shown = parameters(), fetched(results, **feed)
    loss = sum(layers.reduce_mean(layers.square(result - 1)) for result in results)
    fluid.optimizer.SGD(0.5).minimize(loss)
    return shown, trained(loss, 3, **feed)


def case_gru_cell():
    x, lengths = padded()
    return shown_and_trained(layers.rnn(GRUCell(4), x, sequence_length=lengths), **FEED)


def case_lstm_cell_reversed():
    x, lengths = padded(4)
    cell = layers.LSTMCell(4, fluid.ParamAttr("w"), forget_bias=0.5)
    return shown_and_trained(layers.rnn(cell, x, None, lengths, is_reverse=True), **FEED)


def case_gru_cell_time_major():
    cell = GRUCell(4, fluid.ParamAttr("w"), fluid.ParamAttr("b"), layers.tanh, layers.relu)
    x = fluid.data("x", [3, -1, 5])
    return shown_and_trained(layers.rnn(cell, layers.fc(x, 2, 2), time_major=True), x=FEED["x"])


class Attending(layers.RNNCell):
    """Its step makes parameters, of which there must be one set.

    Its states are nested, since Paddle's `rnn` hangs on a flat list of them.
    """

    def __init__(self):
        self.inner = layers.LSTMCell(WIDTH)

    def call(self, inputs, states, memory):
        query = layers.unsqueeze(layers.fc(states[0][0], WIDTH), [1])
        weights = layers.softmax(layers.matmul(query, memory, transpose_y=True))
        context = layers.squeeze(layers.matmul(weights, memory), [1])
        outputs, states = self.inner(layers.concat([inputs, context], 1), states[0])
        return outputs, [states]


def embed(ids):
    return fluid.embedding(ids, [WORDS, 5], param_attr="table")


def logits_of(outputs):
    axis = len(outputs.shape) - 1
    return 8 * layers.fc(outputs, WORDS, axis, param_attr="out_w", bias_attr="out_b")


def encoded():
    source, lengths = fluid.data("source", [-1, -1], "int64"), fluid.data("lengths", [-1], "int64")
    return layers.rnn(layers.LSTMCell(WIDTH, name="encoder"), embed(source), None, lengths)


def case_translation():
    source = np.array([[2, 3, 4, 5], [6, 1, 1, 1], [5, 4, 2, 1]], "int64")
    feed = {"source": source, "lengths": LENGTHS}
    decoding = fluid.Program()
    with fluid.program_guard(decoding, fluid.Program()), fluid.unique_name.guard():
        memory, states = encoded()
        search = layers.BeamSearchDecoder(Attending(), 0, 1, 3, embed, logits_of)
        memory = search.tile_beam_merge_with_batch(memory, 3)
        ids, last, lengths = dynamic_decode(search, [states], 6, return_length=True, memory=memory)

    memory, states = encoded()
    target = fluid.data("target", [-1, -1], "int64")
    outputs, _ = layers.rnn(Attending(), embed(target[:, :-1]), [states], memory=memory)
    labels = layers.unsqueeze(target[:, 1:], [2])
    loss = layers.mean(layers.softmax_with_cross_entropy(logits_of(outputs), labels))
    names = parameters()
    fluid.optimizer.Adam(0.03).minimize(loss)
    target = np.pad(source, [(0, 0), (1, 1)], "constant", constant_values=(0, 1))
    losses = trained(loss, 30, target=target, **feed)[::10]
    results = [ids, lengths, last.lengths, last.finished]
    return names, losses, fluid.Executor(fluid.CPUPlace()).run(decoding, feed, results)


def case_training_helper():
    x, lengths = padded()
    cell = GRUCell(WIDTH)
    decoder = layers.BasicDecoder(cell, layers.TrainingHelper(x, lengths), logits_of)
    outputs, last, counts = dynamic_decode(
        decoder,
        cell.get_initial_states(x, init_value=0.25),
        impute_finished=True,
        return_length=True,
    )
    ids = fetched([outputs.sample_ids, counts], **FEED)
    return ids, shown_and_trained([outputs.cell_outputs / 8, last], **FEED)


def decoded_with(helper, **options):
    start, state = fluid.data("start", [-1], "int64"), fluid.data("state", [-1, WIDTH])
    decoder = layers.BasicDecoder(GRUCell(WIDTH), helper(embed, start, 3, **options), logits_of)
    outputs, last, lengths = dynamic_decode(decoder, state, 4, True, False, True, True)
    feed = {"start": np.array([0, 2, 5], "int64"), "state": 4 * drawn("state", 3, WIDTH)}
    return fetched([outputs.sample_ids, outputs.cell_outputs, last, lengths], **feed)


def case_greedy_helper():
    return decoded_with(layers.GreedyEmbeddingHelper)


def case_cold_sampling_is_greedy():
    return decoded_with(layers.SampleEmbeddingHelper, softmax_temperature=1e-4, seed=3)


def case_basic_gru():
    x, lengths = padded()
    first = fluid.data("first", [4, -1, 3])
    results = basic_gru(
        x, first, 3, 2, lengths, bidirectional=True, param_attr=fluid.ParamAttr("w")
    )
    return shown_and_trained(results, first=drawn("first", 4, 3, 3), **FEED)


def case_basic_lstm():
    x, lengths = padded(4)
    results = basic_lstm(x, None, None, 3, 2, lengths, bidirectional=True, forget_bias=0.5)
    return shown_and_trained(results, **FEED)


def case_dropout_of_the_stacks_in_inference():
    x = fluid.data("x", [3, -1, 5])
    gru = basic_gru(x, None, 3, 2, dropout_prob=0.25, batch_first=False)
    lstm = basic_lstm(x, None, None, 3, dropout_prob=0.25, batch_first=False)
    program = fluid.default_main_program().clone(for_test=True)
    return started().run(program, {"x": FEED["x"]}, [*gru, *lstm])


def case_units_in_dygraph():
    with fluid.dygraph.guard():
        x, h = (fluid.dygraph.to_variable(drawn(key, 2, n)) for key, n in [("x", 9), ("h", 3)])
        found = []
        for unit, inputs in [
            (fluid.dygraph.GRUUnit(9, activation="relu"), (x, h)),
            (BasicLSTMUnit("unit", 3), (x, h, h)),
        ]:
            unit(*inputs)
            for parameter in unit.parameters():
                parameter.set_value(drawn(parameter.name, *parameter.shape))
            results = unit(*inputs)
            layers.reduce_sum(results[0]).backward()
            gradients = [parameter.gradient() for parameter in unit.parameters()]
            found.append([list(unit.state_dict()), [y.numpy() for y in results], gradients])
        return found
