"""The layers for ragged batches: results, LoD, parameters and gradients."""

import numpy as np
from paddle import fluid
from paddle.fluid import layers
from record import drawn, fetched, ragged, trained

LENGTHS = [3, 1, 4]


def rows(name, shape, *lengths):
    """A variable that gradients reach, and its feed."""
    variable = fluid.data(name, [-1, *shape[1:]], lod_level=len(lengths))
    variable.stop_gradient = False
    values = drawn(name, *shape)
    return variable, ragged(values, *lengths) if lengths else values


def integers(name, values, *lengths, dtype="int64"):
    values = np.array(values, dtype)
    variable = fluid.data(name, [-1, *values.shape[1:]], dtype, len(lengths))
    return variable, ragged(values, *lengths) if lengths else values


def forward(layer, *inputs):
    results = layer(*(variable for variable, _ in inputs))
    return fetched(results, **{variable.name: value for variable, value in inputs})


def both_ways(layer, *inputs, varied=1):
    """The result, the parameters, and gradients for them and for the first `varied` inputs."""
    variables = [variable for variable, _ in inputs]
    result = layer(*variables)
    parameters = fluid.default_main_program().all_parameters()
    loss = layers.reduce_sum(layers.sin(layers.cumsum(result, 0)))
    grads = fluid.gradients([loss], variables[:varied] + parameters)
    value, *slopes = fetched([result, *grads], **{x.name: fed for x, fed in inputs})
    made = [[parameter.name, list(parameter.shape)] for parameter in parameters]
    return [list(result.shape[1:]), value, made, [np.array(slope) for slope in slopes]]


def case_pools():
    def pools(x):
        kinds = ["sum", "average", "sqrt", "max", "first", "last"]
        ends = [layers.sequence_first_step(x), layers.sequence_last_step(x)]
        return [layers.sequence_pool(x, kind, pad_value=2.0) for kind in kinds] + ends

    return forward(pools, rows("x", [8, 2], [1, 3], [3, 0, 1, 4]))


def case_softmax():
    return both_ways(layers.sequence_softmax, rows("x", [8, 1], [2, 1], LENGTHS))


def case_conv():
    return both_ways(lambda x: layers.sequence_conv(x, 4), rows("x", [8, 2], LENGTHS))


def case_conv_with_options():
    def layer(x):
        even = layers.sequence_conv(x, 3, 4, padding=None, act="tanh", name="even")
        return layers.sequence_conv(even, 2, 2, padding_start=1, bias_attr=False)

    # Paddle gets the weight's gradient wrong if a sequence has rows, but none at padding_start.
    return both_ways(layer, rows("x", [8, 2], [3, 0, 2, 3]))


def case_row_conv():
    return both_ways(lambda x: layers.row_conv(x, 2, act="tanh"), rows("x", [8, 3], LENGTHS))


def case_padded_row_conv():
    return both_ways(lambda x: layers.row_conv(x, 2, "ahead"), rows("x", [2, 4, 3]))


def case_concat():
    parts = rows("x", [8, 2], LENGTHS), rows("y", [3, 2], [1, 0, 2])
    return both_ways(lambda *xs: layers.sequence_concat(list(xs)), *parts, varied=2)


def case_reverse():
    return both_ways(layers.sequence_reverse, rows("x", [8, 2], LENGTHS))


def case_slice():
    where = integers("offset", [[1], [0], [1]]), integers("length", [[2], [1], [3]])
    return both_ways(layers.sequence_slice, rows("x", [8, 2], LENGTHS), *where)


def case_reshape():
    return both_ways(lambda x: layers.sequence_reshape(x, 2), rows("x", [8, 4], LENGTHS))


def case_expand_sequences():
    y = integers("y", np.zeros([8, 1]), [2, 1], LENGTHS)
    return both_ways(lambda x, y: layers.sequence_expand(x, y, 0), rows("x", [5, 2], [2, 3]), y)


def case_expand_rows():
    y = integers("y", np.zeros([5, 1]), [2, 0, 3])
    return both_ways(layers.sequence_expand, rows("x", [3, 2]), y)


def case_expand_as():
    y = integers("y", np.zeros([8, 1]), LENGTHS)
    return both_ways(layers.sequence_expand_as, rows("x", [3, 2]), y)


def case_pad():
    def layer(x):
        return layers.sequence_pad(x, layers.assign(np.float32([7, 8])), 5)[0]

    return both_ways(layer, rows("x", [8, 2], LENGTHS))


def case_pad_ids():
    def layer(x):
        return list(layers.sequence_pad(x, layers.fill_constant([1], "int64", -1)))

    return forward(layer, integers("x", np.arange(8)[:, None], LENGTHS))


def case_unpad():
    return both_ways(layers.sequence_unpad, rows("x", [3, 5, 2]), integers("length", LENGTHS))


def case_unpad_a_matrix():
    return both_ways(layers.sequence_unpad, rows("x", [3, 5]), integers("length", LENGTHS))


def case_scatter():
    index = integers("index", [[0], [2], [0], [1], [3], [2], [1], [3]], LENGTHS)
    return both_ways(
        lambda x, updates, index: layers.sequence_scatter(x, index, updates),
        *(rows("x", [3, 4]), rows("updates", [8, 1], LENGTHS), index),
        varied=2,
    )


def case_enumerate():
    ids = integers("ids", [[1], [2], [3], [4]], [3, 1], dtype="int32")
    return forward(lambda x: [layers.sequence_enumerate(x, 3, 9)], ids)


def case_mask():
    def masks(x):
        late = layers.fill_constant([1], "int32", 5)
        return [layers.sequence_mask(x, most, "float32") for most in (None, 2, late)]

    return forward(masks, integers("lengths", LENGTHS))


def case_lod_reset_and_append():
    def layer(x, y, offsets):
        reset = [layers.lod_reset(x, y), layers.lod_reset(x, offsets)]
        appended = [layers.lod_append(x, list(range(9))), layers.lod_append(x, y)]
        return [*reset, layers.lod_reset(x, target_lod=[0, 2, 8]), *appended]

    y = integers("y", np.zeros([8, 1]), [1, 2], [2, 2, 4])
    offsets = integers("offsets", [0, 5, 5, 8], dtype="int32")
    return forward(layer, rows("x", [8, 1], LENGTHS), y, offsets)


def case_gradient_through_lod_reset():
    def layer(x):
        return layers.sequence_pool(layers.lod_reset(x, target_lod=[0, 2, 8]), "sqrt")

    return both_ways(layer, rows("x", [8, 2], LENGTHS))


def case_im2sequence():
    def layer(x):
        return layers.im2sequence(x, [2, 3], [1, 2], [1, 0, 0, 1])

    return both_ways(layer, rows("x", [2, 2, 3, 5]))


def case_im2sequence_of_images_of_several_sizes():
    sizes = integers("sizes", [[6, 5], [3, 8]], dtype="float32")
    return forward(
        lambda x, y: [layers.im2sequence(x, 2, 1, [0, 1], y, 2)], rows("x", [2, 2, 4, 4]), sizes
    )


def case_fused_embedding_seq_pool():
    def layer(ids):
        return fluid.contrib.layers.fused_embedding_seq_pool(ids, [5, 3], padding_idx=-1)

    ids = integers("ids", [[0], [4], [0], [1], [3], [2], [4], [3]], LENGTHS)
    return both_ways(layer, ids, varied=0)


def case_fused_embedding_seq_pool_trains_sparsely():
    ids, fed = integers("ids", np.arange(16).reshape(8, 2, 1) % 5, LENGTHS)
    pooled = fluid.contrib.layers.fused_embedding_seq_pool(ids, [7, 3], True, param_attr="table")
    loss = layers.reduce_sum(layers.sin(pooled))
    fluid.optimizer.SGD(0.05).minimize(loss)
    return [list(pooled.shape[1:]), trained(loss, ids=fed)]
