"""The CRF, CTC and their metrics, on ragged and on padded batches."""

import numpy as np
from paddle import fluid
from paddle.fluid import layers
from record import drawn, fetched, ragged, trained

LENGTHS = [3, 1, 0, 5]
SCHEMES = {"plain": 1, "IOB": 2, "IOE": 2, "IOBES": 4}


def ids(seed, below, *shape):
    return np.random.RandomState(seed).randint(0, below, shape).astype("int64")


def tracked(name, shape, lod_level=0):
    x = fluid.data(name, shape, "float32", lod_level)
    x.stop_gradient = False
    return x


def id_column(name, dtype="int64"):
    return fluid.data(name, [-1, 1], dtype, 1)


def with_gradients(losses, *inputs):
    """Squaring gives each sequence a weight of its own."""
    return [losses, *fluid.gradients(layers.reduce_sum(layers.square(losses)), list(inputs))]


def crf_results(x, tags, length=None):
    losses = layers.linear_chain_crf(x, tags, length=length)
    (weight,) = fluid.default_main_program().global_block().all_parameters()
    attr = fluid.ParamAttr("linear_chain_crf_0.w_0")
    decoded = [layers.crf_decoding(x, attr, label, length) for label in (None, tags)]
    return [*decoded, *with_gradients(losses, x, weight)]


def case_crf_ragged():
    results = crf_results(tracked("x", [-1, 57], 1), id_column("tags"))
    x = 6 * drawn("x", 9, 57)
    tags = np.where(ids(0, 2, 9), x.argmax(1), 3)[:, None]
    return fetched(results, x=ragged(x, LENGTHS), tags=ragged(tags, LENGTHS))


def case_crf_padded():
    tags, length = fluid.data("tags", [-1, 5, 1], "int64"), fluid.data("n", [-1, 1], "int64")
    results = crf_results(tracked("x", [-1, 5, 3]), tags, length)
    lengths = np.array(LENGTHS, "int64")[:, None]
    return fetched(results, x=drawn("x", 4, 5, 3), tags=ids(0, 3, 4, 5, 1), n=lengths)


def case_crf_trains_with_a_lod_on_the_tags_alone():
    emissions = layers.fc(fluid.data("x", [-1, 6], "float32"), 4)
    attr = fluid.ParamAttr("crfw", learning_rate=0.5)
    loss = layers.mean(layers.linear_chain_crf(emissions, id_column("tags"), attr))
    fluid.optimizer.SGD(0.3).minimize(loss)
    return trained(loss, x=drawn("x", 9, 6), tags=ragged(ids(0, 4, 9, 1), LENGTHS))


def chunk_scores(scheme, roles, excluded, padded):
    labels = ids(1, 3 * roles + 1, 120, 1)
    guesses = np.where(ids(2, 4, 120, 1), labels, ids(3, 3 * roles + 1, 120, 1))
    lengths = [30, 0, 60, 30]
    with fluid.program_guard(fluid.Program()):
        if padded:
            x, y = (fluid.data(name, [-1, 30, 1], "int64") for name in "xy")
            scores = layers.chunk_eval(x, y, scheme, 3, excluded, fluid.data("n", [-1], "int64"))
            feed = {"x": guesses.reshape(4, 30, 1), "y": labels.reshape(4, 30, 1)}
            return fetched(list(scores), n=np.array([30, 0, 17, 1], "int64"), **feed)
        scores = layers.chunk_eval(id_column("x"), id_column("y"), scheme, 3, excluded)
        return fetched(list(scores), x=ragged(guesses, lengths), y=ragged(labels, lengths))


def case_chunk_eval():
    options = [(None, False), ([0, 2], True)]
    return [chunk_scores(*scheme, *option) for scheme in SCHEMES.items() for option in options]


def case_warpctc_ragged():
    x, y, labels = tracked("x", [-1, 5], 1), tracked("y", [-1, 5], 1), id_column("z", "int32")
    losses = layers.warpctc(x, labels, 4) + layers.warpctc(y, labels, 0, norm_by_times=True)
    logits = ragged(4 * drawn("x", 12, 5), [4, 1, 2, 5])
    given = ragged(np.array([[1], [1], [2], [3], [3], [1], [2]], "int32"), [2, 2, 0, 3])
    return fetched(with_gradients(losses, x, y), x=logits, y=logits, z=given)


def case_warpctc_padded():
    x, labels = tracked("x", [6, 3, 5]), fluid.data("z", [3, 2], "int32")
    frames, counts = fluid.data("n", [3], "int64"), fluid.data("m", [3], "int64")
    return fetched(
        with_gradients(layers.warpctc(x, labels, 0, False, frames, counts), x),
        x=4 * drawn("x", 6, 3, 5),
        z=1 + ids(0, 4, 3, 2).astype("int32"),
        n=np.array([6, 3, 4], "int64"),
        m=np.array([2, 1, 2], "int64"),
    )


def case_ctc_greedy_decoder():
    decoded = layers.ctc_greedy_decoder(fluid.data("x", [-1, 3], "float32", 1), 1)
    padded, lengths = fluid.data("y", [-1, 4, 3], "float32"), fluid.data("n", [-1, 1], "int64")
    scores = np.eye(3, dtype="float32")[[0, 0, 1, 0, 0, 2, 2, 1, 1, 1, 2, 0]]
    return fetched(
        [decoded, *layers.ctc_greedy_decoder(padded, 1, lengths, padding_value=-7)],
        x=ragged(scores, [4, 3, 3, 0, 2]),
        y=scores.reshape(3, 4, 3),
        n=np.array([[4], [2], [0]], "int64"),
    )


def case_edit_distance_ragged():
    x, y = id_column("x"), id_column("y")
    results = [*layers.edit_distance(x, y), *layers.edit_distance(x, y, False, [0, 2])]
    return fetched(
        results, x=ragged(ids(0, 4, 20, 1), [7, 0, 13]), y=ragged(ids(1, 4, 19, 1), [9, 2, 8])
    )


def case_edit_distance_padded():
    x, y = fluid.data("x", [-1, 6], "int64"), fluid.data("y", [-1, 4], "int64")
    n, m = fluid.data("n", [-1], "int64"), fluid.data("m", [-1], "int64")
    return fetched(
        list(layers.edit_distance(x, y, False, input_length=n, label_length=m)),
        x=ids(0, 3, 3, 6),
        y=ids(1, 3, 3, 4),
        n=np.array([6, 2, 3], "int64"),
        m=np.array([4, 4, 0], "int64"),
    )
