"""Comparisons, tensor arrays, While, Switch, cond and IfElse."""

import numpy as np
from paddle import fluid
from paddle.fluid import layers
from paddle.fluid.layers import control_flow
from record import drawn, fetched, ragged, started, trained


def integer(value):
    return layers.fill_constant([1], "int64", value)


def real(value, *shape):
    return layers.fill_constant(list(shape or [1]), "float32", value)


def fed(name, *shape, lod_level=0):
    x = fluid.data(name, list(shape), "float32", lod_level)
    x.stop_gradient = False
    return x


def descended(result, **feed):
    loss = layers.mean(layers.square(result - 0.3))
    fluid.optimizer.SGD(0.3).minimize(loss)
    return trained(loss, **feed)


def case_comparisons():
    x, y = fed("x", -1, 3), fed("y", 3)
    names = ["less_than", "less_equal", "greater_than", "greater_equal", "equal", "not_equal"]
    outs = [layers.create_tensor("bool") for _ in names]
    for name, out in zip(names, outs):
        getattr(layers, name)(x, y, cond=out)
    emptiness = [layers.is_empty(x), layers.is_empty(fed("z", -1, 3))]
    rows = ragged(np.float32([[1, 2, 3], [3, 2, 1]]), [2])
    return fetched(outs + emptiness, x=rows, y=np.float32([2, 2, 2]), z=drawn("z", 0, 3))


def case_increment_leaves_earlier_results_alone():
    i = integer(3)
    earlier = [layers.reshape(i, [1, 1]), layers.cast(i, "int64"), layers.sums([i]), i + 0]
    other = layers.increment(i, 2, in_place=False)
    layers.increment(layers.increment(i), 4.0)
    return fetched([i, other, layers.increment(real(0.5), 0.25), *earlier])


def case_assignment_takes_rows_and_lod():
    x, y = fed("x", -1, 2, lod_level=1), fed("y", -1, 2, lod_level=1)
    out = x * 2
    before = layers.sequence_pool(out, "sum")
    layers.assign(y, out)
    return fetched(
        [before, out], x=ragged(drawn("x", 3, 2), [1, 2]), y=ragged(drawn("y", 4, 2), [4])
    )


def case_arrays():
    x = fed("x", -1, 2, lod_level=1)
    sparse = layers.array_write(x, integer(3))
    array = layers.create_array("float32")
    for index, factor in [(0, 1), (1, 2), (0, 3)]:
        layers.array_write(x * factor, integer(index), array)
    results = [layers.array_length(sparse), layers.array_read(sparse, integer(3)), array.name]
    results += layers.tensor_array_to_tensor(array, 1)
    results += layers.tensor_array_to_tensor(array, 0, use_stack=True)[:1]
    results += [layers.concat(array, 0), layers.array_read(layers.assign(array), integer(1))]
    found = fetched(results, x=ragged(drawn("x", 3, 2), [1, 2]))
    return [*found[:2], list(found[2]), *map(np.array, found[3:])]


def case_while_with_growing_variables():
    i, x = integer(0), fed("x", 1, 2)
    rows, total, widths = real(1, 1, 2), real(0), integer(0)
    goes_on = layers.less_than(i, integer(3))
    with layers.While(goes_on).block():
        filled = layers.fill_constant_batch_size_like(rows, [-1, 2], "float32", 2)
        parts = [layers.zeros_like(rows) + 1, filled, layers.reshape(rows, [0, 2])]
        parts += [layers.expand(rows, [2, 1]), layers.flatten(rows), layers.softmax(rows)]
        parts += [layers.mean(rows), layers.reduce_mean(rows, 0), layers.fc(rows, 3)]
        parts += [layers.slice(rows, [0], [-1], [99]), rows * x, layers.reverse(rows, 0)]
        layers.sums([total, *map(layers.reduce_sum, parts)], out=total)
        layers.assign(widths + layers.cast(layers.shape(rows)[0], "int64"), widths)
        layers.assign(layers.concat([rows, x]), rows)
        layers.less_than(layers.increment(i), integer(3), cond=goes_on)
    return fetched([rows, total, widths, i], x=drawn("x", 1, 2))


def case_nested_while_and_switch():
    i, total = integer(0), real(0)
    counter = layers.create_global_var([1], 0, "float32", persistable=True)
    outer = i < 4
    with layers.While(outer).block():
        k = integer(0)
        inner = k < i
        with layers.While(inner).block():
            with layers.Switch() as switch:
                with switch.case(k == 0):
                    layers.increment(total, 100)
                with switch.default():
                    layers.assign(total + layers.cast(k * i, "float32"), total)
                    layers.increment(counter)
            layers.less_than(layers.increment(k), i, cond=inner)
        layers.assign(layers.increment(i) < 4, outer)
    executor = started()
    return [executor.run(fetch_list=[total, counter]) for _ in range(2)]


def case_switch_as_a_schedule():
    step = layers.create_global_var([1], 0, "float32", persistable=True)
    rate = layers.create_global_var([1], 0, "float32", persistable=True, name="rate")
    unset = fluid.default_main_program().global_block().create_var(name="unset", dtype="float32")
    with layers.Switch() as switch:
        with switch.case(step < 1):
            layers.assign(real(0.5), rate)
            layers.assign(real(1, 2, 2), unset)
        with switch.case(step < 3):
            layers.fill_constant([1], "float32", 0.25, out=rate)
            layers.assign(real(2, 3), unset)
        with switch.default():
            layers.assign(rate / step, rate)
            layers.assign(step, unset)
    layers.increment(step)
    executor, found = started(), []
    for _ in range(5):
        found += executor.run(fetch_list=[unset])
        found.append(np.array(fluid.global_scope().find_var("rate").get_tensor()))
    return found


def case_while_with_arrays_trains():
    ids = fluid.data("ids", [-1, 1], "int64")
    i, count = integer(0), integer(3)
    states = layers.array_write(layers.fc(fed("x", -1, 3), 4), i)
    goes_on = layers.less_than(i, count)
    with layers.While(goes_on).block():
        word = layers.embedding(ids, [6, 4])
        state = layers.fc([layers.array_read(states, i), word], 4, act="tanh")
        layers.array_write(state, layers.increment(i), states)
        layers.less_than(i, count, cond=goes_on)
    last = layers.array_read(states, count)
    return descended(last, x=drawn("x", 3, 3), ids=np.int64([[1], [4], [1]]))


def case_while_loop():
    i, x = integer(0), fed("x", 2)
    state = {"rows": real(1, 1, 2), "items": [layers.array_write(x, integer(0))]}

    def body(i, state):
        item = layers.array_read(state["items"][0], i) * x
        layers.array_write(item, i + 1, state["items"][0])
        state["rows"] = layers.concat([state["rows"], layers.unsqueeze(item, [0])])
        return i + 1, state

    last, after = layers.while_loop(lambda i, _: i < 3, body, [i, state])
    length = layers.array_length(after["items"][0])
    return fetched([i, last, state["rows"], after["rows"], length], x=np.float32([2, 3]))


def case_cond_case_and_switch_case():
    n = fluid.data("n", [1], "int32")
    branches = [lambda: real(1, 1, 2), lambda: layers.fill_constant([2, 2], "int32", 2)]
    branches.append(lambda: integer(3))
    results = [
        *layers.cond(n > 0, lambda: (real(1), real(2, 3)), lambda: [real(3, 2, 2), integer(4)]),
        layers.case([(n > 1, branches[0]), (n > 0, branches[1])], branches[2]),
        layers.case([(n > 5, branches[0]), (n > 6, branches[1])]),
        layers.switch_case(n, branches),
        layers.switch_case(n, {2: branches[0], 7: branches[1]}, branches[2]),
    ]
    return [fetched(results, n=np.int32([value])) for value in range(3)]


def case_cond_trains():
    x = fed("x", -1, 3)
    hidden = layers.fc(x, 4)
    out = layers.cond(
        layers.mean(x) > 0, lambda: layers.fc(hidden, 2, act="tanh"), lambda: layers.fc(hidden, 2)
    )
    loss = layers.mean(layers.square(out - 1))
    test = fluid.default_main_program().clone(for_test=True)
    fluid.optimizer.Momentum(0.1, 0.9).minimize(loss)
    executor, feeds = started(), [{"x": drawn("x", 2, 3) + shift} for shift in (1, -1, -1, 1, 1)]
    losses = [executor.run(feed=feed, fetch_list=[loss]) for feed in feeds]
    return [losses, [executor.run(test, feeds[0], [loss]) for _ in range(2)]]


def case_each_branch_has_its_optimizer():
    turn = fluid.data("turn", [1], "int32")
    out = layers.fc(fed("x", -1, 3), 2)

    def minimizing(optimizer, target):
        def branch():
            loss = layers.mean(layers.square(out - target))
            optimizer.minimize(loss)
            return loss

        return branch

    optimizers = [fluid.optimizer.SGD(0.2), fluid.optimizer.Adam(0.05)]
    loss = layers.switch_case(turn, list(map(minimizing, optimizers, [1, -1])))
    executor, x = started(), drawn("x", 4, 3)
    feeds = [{"x": x, "turn": np.int32([k % 2])} for k in range(5)]
    return [executor.run(feed=feed, fetch_list=[loss]) for feed in feeds]


def case_if_else_trains():
    x = fluid.data("x", [-1, 3])
    hidden = layers.fc(x, 4)
    branches = layers.IfElse(layers.reduce_sum(x, 1, keep_dim=True) > real(0))
    with branches.true_block():
        branches.output(layers.fc(branches.input(hidden), 2, act="tanh"), branches.input(x) * 2)
    with branches.false_block():
        branches.output(layers.fc(branches.input(hidden), 2), branches.input(x) - 1)
    rows, results = drawn("x", 6, 3), branches()
    return [fetched(results, x=rows), descended(layers.concat(results, 1), x=rows)]


def case_split_and_merge():
    x, mask = fed("x", -1, 1, lod_level=2), fluid.data("mask", [-1, 1], "bool")
    parts = control_flow.split_lod_tensor(x, mask)
    merged = control_flow.merge_lod_tensor(parts[0] * 2, parts[1], x, mask)
    slope = fluid.gradients(layers.reduce_sum(layers.square(merged)), x)
    rows = ragged(drawn("x", 7, 1), [2, 1, 1], [1, 0, 2, 4])
    return fetched([*parts, merged, *slope], x=rows, mask=np.bool_([[1], [0], [1]]))


def case_print_and_py_func():
    x = fed("x", -1, 2)
    out = (
        fluid.default_main_program()
        .current_block()
        .create_var(name="out", dtype="float32", shape=[-1, 2])
    )
    layers.py_func(
        lambda x: np.tanh(x), x, out, lambda y, dy: np.array(dy) * (1 - np.array(y) ** 2), x
    )
    shown = layers.Print(out, first_n=1, message="tanh", print_phase="backward")
    return fetched([shown, *fluid.gradients(layers.mean(out), x)], x=drawn("x", 2, 2))


def case_eager():
    with fluid.dygraph.guard():
        i, x = integer(0), fluid.dygraph.to_variable(np.float32([2]))
        array = layers.array_write(x, i)
        layers.array_write(x * 3, i + 1, array)
        last, power = layers.while_loop(lambda i, _: i < 3, lambda i, y: [i + 1, y * x], [i, x])
        chosen = layers.cond(layers.less_than(i, last), lambda: x + 1, lambda: x - 1)
        read = [layers.array_length(array), layers.array_read(array, i + 1)]
        return [last, power, chosen, read, layers.increment(i, 2), i, layers.equal(x, power)]
