"""The GRU and the LSTM over ragged batches, and their single steps.

No LSTM has a width that 8 divides: Paddle then gives a gradient to its output gate only.
"""

import numpy as np
from paddle import fluid
from paddle.fluid import layers
from record import drawn, fetched, ragged, trained

LENGTHS = [3, 1, 4, 2]


def given(name, width, lod_level=0):
    variable = fluid.data(name, [-1, width], "float32", lod_level)
    variable.stop_gradient = False
    return variable


def with_gradients(results, inputs, counted=1):
    """The parameters' names, the results, and the gradients of the first results' squares.

    Paddle drops the gradient of dynamic_lstm's second result.
    """
    parameters = fluid.default_main_program().global_block().all_parameters()
    loss = sum(layers.reduce_sum(result * result) for result in results[:counted])
    feed = {x.name: 2 * drawn(x.name, len(LENGTHS), x.shape[1]) for x in inputs}
    if inputs[0].lod_level:
        feed["x"] = ragged(4 * drawn("x", sum(LENGTHS), inputs[0].shape[1]), LENGTHS)
    gradients = fluid.gradients(loss, inputs + parameters)
    found = fetched(list(results) + gradients, **feed)
    names = [[parameter.name, list(parameter.shape)] for parameter in parameters]
    return names, found[: len(results)], [np.array(each) for each in found[len(results) :]]


def case_gru():
    x = given("x", 15, 1)
    return with_gradients([layers.dynamic_gru(x, 5)], [x])


def case_gru_reversed_from_a_state():
    x, h = given("x", 27, 1), given("h", 9)
    return with_gradients([layers.dynamic_gru(x, 9, is_reverse=True, h_0=h)], [x, h])


def case_gru_options():
    x = given("x", 12, 1)
    hidden = layers.dynamic_gru(x, 4, "w", "b", False, "tanh", "relu", origin_mode=True)
    return with_gradients(
        [hidden, layers.dynamic_gru(x, 4, candidate_activation="identity")], [x], 2
    )


def case_lstm():
    x = given("x", 20, 1)
    return with_gradients(layers.dynamic_lstm(x, 20), [x])


def case_lstm_reversed_from_states():
    x, h, c = given("x", 36, 1), given("h", 9), given("c", 9)
    return with_gradients(layers.dynamic_lstm(x, 36, h, c, is_reverse=True, name="mine"), [x, h, c])


def case_lstm_options():
    x = given("x", 12, 1)
    results = layers.dynamic_lstm(
        x, 12, use_peepholes=False, cell_activation="sigmoid", candidate_activation="relu"
    )
    return with_gradients(results, [x])


def case_lstmp():
    x, h, c = given("x", 20, 1), given("h", 3), given("c", 5)
    return with_gradients(layers.dynamic_lstmp(x, 20, 3, is_reverse=True, h_0=h, c_0=c), [x, h, c])


def case_lstmp_clipped():
    x = given("x", 20, 1)
    results = layers.dynamic_lstmp(
        x, 20, 9, use_peepholes=False, proj_activation="identity", cell_clip=0.4, proj_clip=0.1
    )
    return with_gradients(results, [x])


def case_gru_unit():
    x, h = given("x", 15), given("h", 5)
    hidden, _, _ = layers.gru_unit(x, h, 15)
    other, _, _ = layers.gru_unit(x, h, 15, bias_attr=False, origin_mode=True)
    return with_gradients([hidden, other], [x, h], 2)


def case_gru_unit_other_results():
    results = layers.gru_unit(given("x", 6), given("h", 2), 6)
    return fetched(list(results), x=drawn("x", 2, 6), h=drawn("h", 2, 2))


def case_lstm_unit():
    x, h, c = given("x", 7), given("h", 5), given("c", 5)
    return with_gradients(layers.lstm_unit(x, h, c, forget_bias=0.5), [x, h, c], 2)


def case_stacked_training():
    x = given("x", 6, 1)
    ahead, _ = layers.dynamic_lstm(layers.fc(x, 28), 28)
    back = layers.dynamic_gru(layers.fc(ahead, 12), 4, is_reverse=True)
    loss = layers.reduce_mean(layers.square(layers.sequence_pool(back, "max") - 1))
    fluid.optimizer.SGD(0.5).minimize(loss)
    return trained(loss, x=ragged(drawn("x", sum(LENGTHS), 6), LENGTHS))
