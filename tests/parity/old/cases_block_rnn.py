"""StaticRNN, DynamicRNN, rank tables, and beam search in a While."""

import numpy as np
from cases_control_flow import descended, fed, integer
from paddle import fluid
from paddle.fluid import layers
from paddle.fluid.layers import control_flow
from record import drawn, fetched, ragged, started


def words(key, lengths, *outer):
    ids = (drawn(key, sum(lengths), 1) + 0.5) * 9
    return ragged(ids.astype("int64"), *outer, lengths)


def case_static_rnn_trains():
    x, first = fed("x", 4, -1, 3), layers.fc(fed("h", -1, 2), 5)
    rnn, gates = layers.StaticRNN(), layers.fc(x, 5, num_flatten_dims=2)
    with rnn.step():
        hidden = rnn.memory(init=first)
        word = rnn.step_input(x)
        cell = rnn.memory(shape=[-1, 5], batch_ref=word, init_value=0.5)
        new_cell = layers.fc([word, hidden], 5, act="tanh") + cell * rnn.step_input(gates)
        new_hidden = layers.tanh(new_cell)
        rnn.update_memory(cell, new_cell)
        rnn.update_memory(hidden, new_hidden)
        rnn.step_output(new_hidden)
        rnn.output(layers.fc(new_cell, 5))
    feed = {"x": drawn("x", 4, 2, 3), "h": drawn("h", 2, 2)}
    shapes = [list(out.shape) for out in rnn()]
    return [shapes, fetched(rnn(), **feed), descended(layers.sums(rnn()), **feed)]


def case_rank_tables():
    x, y = fed("x", -1, 1, lod_level=2), fed("y", -1, 1)
    table = control_flow.lod_rank_table(x)
    steps = control_flow.lod_tensor_to_array(x, table)
    ordered = layers.reorder_lod_tensor_by_rank(x, table)
    results = [
        control_flow.max_sequence_len(table),
        layers.array_read(steps, integer(0)),
        layers.array_read(steps, integer(1)),
        control_flow.array_to_lod_tensor(steps, table),
        ordered,
        layers.reorder_lod_tensor_by_rank(y, table),
        control_flow.shrink_memory(ordered, integer(1), table),
        control_flow.shrink_memory(y, integer(2), table),
    ]
    rows = ragged(drawn("x", 9, 1), [1, 3, 1, 2], [2, 1, 0, 2, 1, 2, 1])
    return fetched(results, x=rows, y=drawn("y", 4, 1))


def case_dynamic_rnn_of_several_inputs_and_outputs():
    x, y = fed("x", -1, 2, lod_level=1), fed("y", -1, 1, lod_level=1)
    first = fed("first", -1, 2)
    rnn = layers.DynamicRNN()
    with rnn.block():
        row, factor = rnn.step_input(x), rnn.step_input(y)
        total = rnn.memory(shape=[2], value=0.5)
        sorted_, unsorted = rnn.memory(init=first, need_reorder=True), rnn.memory(init=first)
        rnn.update_memory(total, total + row * factor)
        rnn.update_memory(sorted_, sorted_ * row)
        rnn.update_memory(unsorted, unsorted + rnn.static_input(first))
        rnn.output(total, sorted_, unsorted)
    lengths = [2, 0, 3, 1, 3]
    feed = {"x": ragged(drawn("x", 9, 2), lengths), "y": ragged(drawn("y", 9, 1), lengths)}
    declared = [[list(out.shape), out.lod_level] for out in rnn()]
    return [declared, fetched(rnn(), first=drawn("first", 5, 2), **feed)]


def case_dynamic_rnn_over_the_inner_level():
    rnn, x = layers.DynamicRNN(), fed("x", -1, 2, lod_level=2)
    with rnn.block():
        row = rnn.step_input(x, level=1)
        total = rnn.memory(shape=[2])
        rnn.update_memory(total, total + row)
        rnn.output(total + row)
    return fetched([rnn()], x=ragged(drawn("x", 6, 2), [1, 2], [2, 1, 3]))


def case_attention_decoder_trains():
    source, target, label = (fluid.data(name, [-1, 1], "int64", 1) for name in "stl")
    encoded = layers.fc(layers.embedding(source, [9, 4], is_sparse=True), 5, act="tanh")
    keys, first = layers.fc(encoded, 5, bias_attr=False), layers.sequence_last_step(encoded)
    rnn = layers.DynamicRNN()
    with rnn.block():
        word = layers.embedding(rnn.step_input(target), [9, 4])
        values, step_keys = rnn.static_input(encoded), rnn.static_input(keys)
        state = rnn.memory(init=first, need_reorder=True)
        query = layers.sequence_expand(layers.fc(state, 5, bias_attr=False), step_keys)
        weights = layers.sequence_softmax(layers.fc(layers.tanh(step_keys + query), 1))
        scaled = layers.elementwise_mul(values, layers.reshape(weights, [-1]), axis=0)
        context = layers.sequence_pool(scaled, "sum")
        new_state, _, _ = layers.gru_unit(layers.fc([context, word], 15), state, 15)
        rnn.update_memory(state, new_state)
        rnn.output(layers.fc(new_state, 9, act="softmax"))
    loss = layers.mean(layers.cross_entropy(rnn(), label))
    test = fluid.default_main_program().clone(for_test=True)
    fluid.optimizer.Adagrad(0.2).minimize(loss)
    feed = {"s": words("s", [3, 1, 4]), "t": words("t", [2, 4, 3]), "l": words("l", [2, 4, 3])}
    executor = started()
    losses = [executor.run(feed=feed, fetch_list=[loss]) for _ in range(5)]
    return [losses, executor.run(test, feed, [rnn()], return_numpy=False)]


def case_nested_dynamic_rnn_trains():
    embedded = layers.embedding(fluid.data("x", [-1, 1], "int64", 2), [9, 3])
    outer = layers.DynamicRNN()
    with outer.block():
        sentence = outer.step_input(embedded)
        summary = outer.memory(shape=[4])
        inner = layers.DynamicRNN()
        with inner.block():
            word = inner.step_input(sentence)
            state = inner.memory(init=summary, need_reorder=True)
            new_state = layers.fc([word, state], 4, act="tanh")
            inner.update_memory(state, new_state)
            inner.output(new_state)
        pooled = [layers.sequence_last_step(inner()), layers.sequence_pool(sentence, "max")]
        new_summary = layers.fc(pooled, 4, act="tanh")
        outer.update_memory(summary, new_summary)
        outer.output(new_summary, inner())
    x = words("x", [2, 3, 1, 4, 2, 1], [2, 1, 3])
    return [fetched(outer(), x=x), descended(sum(map(layers.mean, outer())), x=x)]


def case_beam_search_step():
    ids, last = fluid.data("ids", [-1, 1], "int64", 2), fed("last", -1, 1, lod_level=2)
    scores = fed("scores", -1, 3, lod_level=2)
    lod = [[2, 1, 2], [1, 1, 0, 2, 1]]
    results = [
        layers.beam_search(ids, last, None, scores, size, 0, 0, accumulated, return_parent_idx=True)
        for size, accumulated in [(2, True), (3, False)]
    ]
    return fetched(
        [*results[0], *results[1]],
        ids=ragged(np.int64([[1], [2], [0], [3], [4]]), *lod),
        last=ragged(np.float32([[0.1], [0.1], [0.6], [0.2], [0.3]]), *lod),
        scores=ragged(
            np.float32([[5, 3, 3], [3, 5, 1], [9, 9, 9], [1, 2, 7], [7, 7, 2]]) / 10, *lod
        ),
    )


def translated(end_id):
    count, limit = layers.zeros([1], "int64", force_cpu=True), integer(6)
    states = layers.array_write(layers.fc(fed("context", -1, 3), 4), count)
    ids = layers.array_write(fluid.data("ids", [-1, 1], "int64", 2), count)
    scores = layers.array_write(fed("scores", -1, 1, lod_level=2), count)
    goes_on = layers.less_than(count, limit)
    with layers.While(goes_on).block():
        last_ids, last_scores = layers.array_read(ids, count), layers.array_read(scores, count)
        state = layers.sequence_expand(layers.array_read(states, count), last_scores)
        state = layers.fc([state, layers.embedding(last_ids, [7, 4]) * 6], 4, act="tanh")
        chances = layers.softmax(layers.fc(layers.lod_reset(state, last_scores), 7) * 4)
        best, best_ids = layers.topk(chances, 3)
        totals = layers.elementwise_add(layers.log(best), layers.reshape(last_scores, [-1]), 0)
        new_ids, new_scores = layers.beam_search(last_ids, last_scores, best_ids, totals, 3, end_id)
        layers.increment(count)
        for item, array in [(state, states), (new_ids, ids), (new_scores, scores)]:
            layers.array_write(item, count, array)
        has_rows = layers.logical_not(layers.is_empty(new_ids))
        layers.logical_and(layers.less_than(count, limit), has_rows, out=goes_on)
    return [*layers.beam_search_decode(ids, scores, 3, end_id), count]


def case_translation_by_beam_search():
    lod, found = [[1] * 3] * 2, []
    feed = {"ids": ragged(np.int64([[0]] * 3), *lod), "scores": ragged(np.ones((3, 1), "f"), *lod)}
    for end_id in range(1, 7):
        with fluid.program_guard(fluid.Program(), fluid.Program()), fluid.unique_name.guard():
            found.append(fetched(translated(end_id), context=drawn("context", 3, 3) * 9, **feed))
    return found
