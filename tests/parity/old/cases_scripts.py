"""What training scripts do around their layers: names, guards, places and running totals."""

import os
import tempfile

import numpy as np
from paddle import fluid
from paddle.fluid import layers, optimizer
from record import drawn, ragged, started

X = drawn("x", 4, 3)


def network():
    hidden = layers.fc(fluid.data("x", [None, 3]), 2, act="tanh")
    return hidden, layers.reduce_sum(layers.square(layers.fc(hidden, 1)))


def value_of(name):
    return np.array(fluid.global_scope().find_var(name).get_tensor())


def case_names_of_results():
    x, label = fluid.data("x", [None, 3]), fluid.data("label", [None, 1], "int64")
    image = layers.reshape(x, [-1, 3, 1, 1])
    results = [
        image,
        layers.conv2d(image, 2, 1, act="relu"),
        layers.conv2d(image, 2, 1, name="stem"),
        layers.conv2d(image, 2, 1, bias_attr=False),
        layers.batch_norm(image, act="relu"),
        layers.layer_norm(x),
        layers.cross_entropy(layers.softmax(x), label),
        layers.softmax_with_cross_entropy(x, label),
        layers.mean(x * 2 + x),
        x - 1,
        layers.relu(x, name="gate"),
        *layers.split(x, 3, 1),
    ]
    return [result.name for result in results]


def case_fetching_from_a_twin_program():
    def build():
        with fluid.unique_name.guard():
            hidden, loss = network()
            return hidden, loss, loss * 2

    build()
    with fluid.program_guard(fluid.Program(), fluid.Program()):
        twins = build()
    return started().run(feed={"x": X}, fetch_list=[*twins, *(twin.name for twin in twins)])


def case_operators_line_batches_up_at_their_first_dims():
    cube, rows = fluid.data("cube", [None, 3, 3]), fluid.data("rows", [None, 3])
    fixed = fluid.data("fixed", [3, 3])
    feed = {"cube": drawn("cube", 3, 3, 3), "rows": X[:3], "fixed": X[:3]}
    results = [cube * rows, cube - rows, rows + cube, cube * fixed]
    return [bool(cube), started().run(feed=feed, fetch_list=results)]


def case_a_result_marked_persistable():
    hidden, loss = network()
    hidden.persistable = loss.persistable = True
    optimizer.SGD(0.1).minimize(loss)
    executor, main = started(), fluid.default_main_program()
    executor.run(feed={"x": X}, fetch_list=[hidden])
    with tempfile.TemporaryDirectory() as folder:
        fluid.io.save_persistables(executor, folder)
        fluid.save(main, os.path.join(folder, "model"))
        executor.run(feed={"x": X}, fetch_list=[hidden])
        fluid.load(main, os.path.join(folder, "model"))
    return [value_of("fc_0.w_0"), value_of(hidden.name).shape]


def case_error_clip_and_the_gradient_of_an_input():
    x = fluid.data("x", [None, 3])
    x.stop_gradient = False
    hidden = layers.fc(x, 2)
    hidden._set_error_clip(fluid.clip.ErrorClipByValue(0.3, -0.1))
    optimizer.SGD(0.1).minimize(layers.reduce_sum(layers.square(hidden)))
    return started().run(feed={"x": X}, fetch_list=[x.grad_name, "fc_0.w_0@GRAD"])


def case_weight_decay_under_the_optimizers_guard():
    _, loss = network()
    main = fluid.default_main_program()
    with main._lr_schedule_guard():
        rate = layers.create_global_var([1], 0.0, "float32", True, name="rate")
        layers.assign(layers.exponential_decay(0.1, 1, 0.5), rate)
    for parameter, grad in optimizer.SGD(rate).minimize(loss)[1]:
        with main._optimized_guard([parameter, grad]):
            layers.assign(parameter * 0.5, parameter)
    executor, test = started(), main.clone(for_test=True)
    return [executor.run(program, {"x": X}, [loss]) for program in (main, main, test, test)]


def on_two_places(loss):
    optimizer.Momentum(0.1, 0.9).minimize(loss)
    compiled = fluid.CompiledProgram(fluid.default_main_program())
    return started(), compiled.with_data_parallel(loss.name, places=fluid.cpu_places(2))


def case_places_with_batches_of_their_own_shapes():
    x = fluid.data("x", [None, None, 3])
    hidden = layers.batch_norm(layers.fc(layers.reduce_mean(x, 1), 2), moving_mean_name="mean")
    loss = layers.reduce_sum(layers.square(layers.fc(hidden, 1) - 1))
    executor, compiled = on_two_places(loss)
    feed = [{"x": drawn("a", 3, 2, 3)}, {"x": drawn("b", 4, 5, 3)}]
    merged = [executor.run(compiled, feed, [loss, hidden]) for _ in range(3)]
    return [merged, executor.run(compiled, feed, [loss], return_merged=False), value_of("mean")]


def case_places_share_a_reader():
    x = fluid.data("x", [None, 3])
    loader = fluid.io.DataLoader.from_generator([x], 4, iterable=False)
    loader.set_batch_generator(lambda: ([X + i / 4] for i in range(6)))
    loss = layers.reduce_sum(layers.square(layers.fc(x, 1)))
    (executor, compiled), losses = on_two_places(loss), []
    loader.start()
    try:
        while True:
            losses.append(np.sort(executor.run(compiled, None, [loss])[0]))
    except fluid.core.EOFException:
        return losses


def case_evaluators():
    guess, truth = (fluid.data(name, [None, 1], "int64", 1) for name in ("guess", "truth"))
    evaluators = [
        fluid.evaluator.EditDistance(guess, truth),
        fluid.evaluator.ChunkEvaluator(guess, truth, "IOB", 2),
    ]
    executor, found = started(), []
    for tags in [0, 1, 4, 2, 3], [0, 1, 4, 2, 2], [4, 1, 4, 2, 3]:
        if len(found) != 2:
            for evaluator in evaluators:
                evaluator.reset(executor)
        columns = np.array([tags, [0, 1, 4, 2, 3]], "int64")[..., None]
        feed = {"guess": ragged(columns[0], [3, 2]), "truth": ragged(columns[1], [3, 2])}
        found.append(executor.run(feed=feed, fetch_list=evaluators[0].metrics))
        found.append([evaluator.eval(executor) for evaluator in evaluators])
    return [found, [state.name for evaluator in evaluators for state in evaluator.states]]


def case_a_tensor_made_from_lengths():
    tensor = fluid.LoDTensor([[1, 3]])
    tensor.set(X, fluid.CPUPlace())
    return [tensor, isinstance(ragged(X, [4]), fluid.LoDTensor)]


def case_a_very_wrong_prediction_keeps_its_gradient():
    x, label = fluid.data("x", [None, 3]), fluid.data("label", [None, 1], "int64")
    x.stop_gradient = False
    losses = [
        layers.cross_entropy(probabilities, label)
        for probabilities in (layers.softmax(x), layers.fc(x, 3, act="softmax"))
    ]
    fluid.backward.append_backward(layers.reduce_sum(layers.sums(losses)))
    feed = {"x": X * 2000, "label": np.array([[0], [1], [2], [0]], "int64")}
    return started().run(feed=feed, fetch_list=[*losses, "x@GRAD"])
