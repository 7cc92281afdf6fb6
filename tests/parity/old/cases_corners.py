"""The layers of click-through models, and forms of arguments that Paddle's own tests use."""

import numpy as np
from paddle import fluid
from paddle.fluid import layers
from paddle.fluid.contrib import layers as contrib
from record import drawn, fetched, ragged, started


def given(name, width, lod_level=0):
    variable = fluid.data(name, [-1, width], "float32", lod_level)
    variable.stop_gradient = False
    return variable


def with_gradients(results, inputs, **feed):
    loss = layers.reduce_sum(layers.sin(results[0]))
    feed = {**{x.name: drawn(x.name, 5, x.shape[1]) for x in inputs}, **feed}
    found = fetched(results + fluid.gradients(loss, inputs), **feed)
    return found[: len(results)], [np.array(each) for each in found[len(results) :]]


def case_partial_concat():
    pair = [given("x", 6), given("y", 6)]
    results = [contrib.partial_concat(pair, *part) for part in [(1, 3), (-2,), (-3, 3), ()]]
    return with_gradients(results, pair)


def case_partial_sum():
    pair = [given("x", 6), given("y", 6)]
    return with_gradients([contrib.partial_sum(pair, 2, 3), contrib.partial_sum(pair, 4)], pair)


def case_fused_elemwise_activation():
    x, y = given("x", 3), given("y", 3)
    pairs = ["elementwise_mul,tanh", "elementwise_add,scale", ["relu", "elementwise_add"]]
    return with_gradients(
        [contrib.fused_elemwise_activation(x, y, pair, scale=0.3) for pair in pairs], [x, y]
    )


def filtered(wanted, is_lod):
    x, tags = given("x", 3, int(is_lod)), fluid.data("tags", [-1, 1], "int64", 1)
    results = layers.filter_by_instag(x, tags, fluid.data("wanted", [-1], "int64"), is_lod, 7)
    return with_gradients(
        results,
        [x],
        x=ragged(drawn("x", 6, 3), [1, 2, 3]) if is_lod else drawn("x", 3, 3),
        tags=ragged(np.int64([[1], [2], [4], [3], [1]]), [2, 1, 2]),
        wanted=np.int64(wanted),
    )


def case_filter_rows():
    return filtered([3, 4], False)


def case_filter_sequences():
    return filtered([1], True)


def case_filter_leaves_nothing():
    return filtered([9], True)


def case_tdm_child():
    tree = [[0, 0, 0, 1, 2], [0, 1, 0, 3, 4], [0, 1, 0, 5, 0]] + [[i, 2, 1, 0, 0] for i in range(3)]
    attr = fluid.ParamAttr(initializer=fluid.initializer.NumpyArrayInitializer(np.int32(tree)))
    results = contrib.tdm_child(fluid.data("x", [-1, 2], "int32"), 6, 2, attr)
    executor = fluid.Executor(fluid.CPUPlace())
    executor.run(fluid.default_startup_program())
    return executor.run(feed={"x": np.int32([[0, 1], [2, 4]])}, fetch_list=list(results))


def case_ctr_metric_bundle():
    totals = list(contrib.ctr_metric_bundle(given("x", 1), given("y", 1)))
    executor, clicks = started(), np.float32([[1], [0], [1]])
    return [executor.run(feed={"x": drawn(k, 3, 1), "y": clicks}, fetch_list=totals) for k in "ab"]


def case_shuffle_batch():
    """The orders are not Paddle's, so this looks at what any must satisfy."""
    x = fluid.data("x", [-1, 4, 2], "float32")
    shuffled, values = contrib.shuffle_batch(x, 3), drawn("x", 5, 4, 2)
    executor = started()
    first, second = (executor.run(feed={"x": values}, fetch_list=[shuffled])[0] for _ in range(2))
    return (
        first.shape,
        bool((first != second).any()),
        np.array(sorted(first.reshape(-1, 2).tolist())),
    )


def case_lod_survives_work_across_rows():
    x = given("x", 2, 1)
    results = [layers.cumsum(x, 0), layers.cumsum(x, 0, True, True), *layers.argsort(x, 0)]
    return fetched(results, x=ragged(drawn("x", 5, 2), [2, 3]))


def case_huge_max_norm():
    return fetched([layers.clip_by_norm(given("x", 2), 1e20)], x=drawn("x", 3, 2))


def case_rank_loss_of_vectors_and_columns():
    vector, column = fluid.data("v", [-1], "float32"), given("c", 1)
    results = [layers.rank_loss(vector, column, vector), layers.rank_loss(column, vector, column)]
    return fetched(results, v=drawn("v", 4), c=drawn("c", 4, 1))


def case_lists_declared_as_rows():
    x, row = given("x", 6), layers.data("row", [1, 2], append_batch_size=False, dtype="int32")
    results = [layers.reshape(x, [-1, 3], row), layers.slice(x, [0, 1], [0, 1], row)]
    return fetched(results, x=drawn("x", 2, 6), row=np.int32([4, 3]))


def case_array_stacked_by_position():
    array = layers.array_write(given("x", 2), layers.zeros([1], "int64"))
    return fetched([layers.tensor_array_to_tensor(array, 0, "joined", True)[0]], x=drawn("x", 3, 2))


def case_created_tensors_are_fed():
    a, b = (layers.create_tensor("float32", name) for name in "ab")
    return fetched([layers.sum([a, b])], a=drawn("a", 2, 3), b=drawn("b", 2, 3))


def case_each_tie_gets_the_gradient():
    x = given("x", 3)
    extremes = layers.reduce_max(x, 1) * 2 + layers.reduce_min(x, 1) + layers.reduce_max(x)
    return with_gradients([extremes], [x], x=np.float32([[1, 1, 1], [0, 2, 2], [0, 0, 1]]))


def case_accuracy_counts():
    counts = [layers.create_tensor("int64") for _ in range(2)]
    share = layers.accuracy(given("x", 3), fluid.data("y", [-1, 1], "int64"), 1, *counts)
    return fetched([share, *counts], x=drawn("x", 4, 3), y=np.int64([[2], [0], [2], [2]]))


def case_entropy_of_a_hopeless_guess():
    x, y = given("x", 3), fluid.data("y", [-1, 1], "int64")
    loss = layers.cross_entropy(layers.softmax(x), y)
    results = [loss, *fluid.gradients(layers.mean(loss), [x])]
    return fetched(results, x=np.float32([[200, 0, 1], [1, 2, 3]]), y=np.int64([[1], [2]]))


def case_mask_declared_in_the_default_dtype():
    x, mask = given("x", 2), layers.data("mask", [1])
    parts = layers.control_flow.split_lod_tensor(x, mask)
    merged = layers.control_flow.merge_lod_tensor(*parts, x, mask)
    return fetched([*parts, merged], x=drawn("x", 3, 2), mask=np.array([[True], [False], [True]]))
