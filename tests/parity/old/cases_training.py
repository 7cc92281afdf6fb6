"""Optimizers, decays, clipping and metrics, in programs and in dygraph."""

import numpy as np
from paddle import fluid
from paddle.fluid import dygraph, layers, optimizer
from record import drawn, started, trained

FEED = {"x": drawn("x", 6, 4), "ids": np.array([[1], [3], [1], [0], [3], [3]], "int64")}
L2 = fluid.regularizer.L2DecayRegularizer


def network(is_sparse=False, **first):
    x, ids = fluid.data("x", [None, 4]), fluid.data("ids", [None, 1], "int64")
    words = layers.embedding(ids, [5, 4], is_sparse=is_sparse)
    hidden = layers.fc(x + words, 3, act="tanh", param_attr=fluid.ParamAttr(**first))
    return layers.mean(layers.square(layers.fc(hidden, 2) - 1))


def saved_variables():
    found = (v for v in fluid.default_main_program().list_vars() if v.persistable)
    return " ".join(sorted(f"{v.name}{list(v.shape)}" for v in found))


def apart(build):
    with fluid.program_guard(fluid.Program(), fluid.Program()), fluid.unique_name.guard():
        return build()


def losses(make, **options):
    def build():
        loss = network(**options)
        make().minimize(loss)
        return np.concatenate(trained(loss, 6, **FEED))

    return apart(build)


def case_rules():
    return [
        losses(lambda: optimizer.SGD(0.1)),
        losses(lambda: optimizer.Momentum(0.1, 0.8, use_nesterov=True)),
        losses(lambda: optimizer.Adagrad(0.1, 1e-3, initial_accumulator_value=0.2)),
        losses(lambda: optimizer.Adam(0.1, 0.8, 0.9, 1e-3)),
        losses(lambda: optimizer.Adamax(0.1, 0.8, 0.9, 1e-3)),
        losses(lambda: optimizer.RMSProp(0.01, 0.8, 1e-3, 0.5, True)),
        losses(lambda: optimizer.DecayedAdagrad(0.1, 0.8, 1e-3)),
        losses(lambda: optimizer.Ftrl(0.1, 0.02, 0.02)),
        losses(lambda: optimizer.Ftrl(0.1, lr_power=-0.3, l1=1e-4, l2=1e-4)),
        losses(lambda: optimizer.LarsMomentum(0.5, 0.8, 0.1, 0.05)),
        losses(lambda: optimizer.LambOptimizer(0.1, 0.05)),
        losses(lambda: optimizer.Dpsgd(0.1, 0.3, 8.0, 0.0)),
        losses(lambda: optimizer.LookaheadOptimizer(optimizer.SGD(0.1), 1.0, 2)),
    ]


def case_sparse_gradients():
    return [
        losses(lambda: optimizer.SGD(0.5, regularization=L2(0.1)), is_sparse=True),
        losses(lambda: optimizer.Momentum(0.1, 0.8), is_sparse=True),
        losses(lambda: optimizer.Adagrad(0.1), is_sparse=True),
    ]


def case_rates_and_penalties_of_one_parameter():
    own = {"learning_rate": 0.3, "regularizer": fluid.regularizer.L1Decay(0.2)}
    return losses(lambda: optimizer.Adam(0.1, regularization=L2(0.5)), **own)


def case_clipping():
    def by_setting():
        fluid.clip.set_gradient_clip(fluid.clip.GradientClipByGlobalNorm(0.2))
        return optimizer.SGD(0.5)

    return [
        losses(by_setting),
        losses(lambda: optimizer.SGD(0.5, grad_clip=fluid.clip.GradientClipByNorm(0.1))),
        losses(lambda: optimizer.SGD(0.5, grad_clip=fluid.clip.GradientClipByValue(0.1, -0.05))),
    ]


DECAYS = [
    lambda: layers.exponential_decay(0.1, 2, 0.5, staircase=True),
    lambda: layers.natural_exp_decay(0.1, 3, 0.5),
    lambda: layers.inverse_time_decay(0.1, 2, 0.5, True),
    lambda: layers.polynomial_decay(0.1, 4, 0.01, 2.0),
    lambda: layers.polynomial_decay(0.1, 3, 0.01, cycle=True),
    lambda: layers.piecewise_decay([2, 5], [0.1, 0.05, 0.01]),
    lambda: layers.noam_decay(16, 3, 0.5),
    lambda: layers.cosine_decay(0.1, 2, 4),
    lambda: layers.linear_lr_warmup(layers.piecewise_decay([5], [0.1, 0.2]), 3, 0.0, 0.1),
]


def case_decays():
    def rates(decay):
        loss, rate = network(), decay()
        optimizer.Momentum(rate, 0.9).minimize(loss)
        main, executor = fluid.default_main_program(), started()
        test = main.clone(for_test=True)
        found = []
        for _ in range(6):
            found += executor.run(main, FEED, [rate, loss])
            executor.run(test, FEED, [loss])
        return [np.concatenate(found), saved_variables()]

    return [apart(lambda: rates(decay)) for decay in DECAYS]  # noqa: B023


def case_step_counter_and_a_rate_that_is_fed():
    loss, steps = network(), layers.autoincreased_step_counter(begin=5, step=2)
    optimizer.SGD(fluid.data("rate", [1])).minimize(loss)
    executor, rate = started(), np.float32([0.2])
    return [executor.run(feed={**FEED, "rate": rate}, fetch_list=[loss, steps]) for _ in "abc"]


def case_names_and_shapes_of_the_state():
    optimizer.Adam(0.1).minimize(network())
    return saved_variables()


def case_model_average():
    loss = network()
    test = fluid.default_main_program().clone(for_test=True)
    optimizer.SGD(0.2).minimize(loss)
    average, executor = optimizer.ModelAverage(0.5, 2, 3), started()
    found = []
    for _ in range(8):
        executor.run(feed=FEED)
        with average.apply(executor):
            found += executor.run(test, FEED, [loss])
    return [np.concatenate(found), executor.run(test, FEED, [loss])]


def case_data_parallel_on_one_place():
    loss = network()
    optimizer.SGD(0.1).minimize(loss)
    compiled = fluid.CompiledProgram(fluid.default_main_program())
    compiled = compiled.with_data_parallel(loss.name, places=fluid.cpu_places(1))
    executor, older = started(), fluid.ParallelExecutor(False, loss.name)
    return [executor.run(compiled, FEED, [loss]), older.run([loss.name], [FEED])]


def case_a_variable_indexes_as_an_integer():
    x, i = fluid.data("x", [6, 4]), layers.fill_constant([1], "int32", 2)
    return started().run(feed={"x": FEED["x"]}, fetch_list=[x[i], x[1, 2], layers.shape(x)[0]])


def case_diagonal_initializer():
    marked = fluid.initializer.Uniform(0.0, 1e-9, diag_num=3, diag_step=4, diag_val=2.0)
    weight = layers.create_parameter(
        [3, 4], "float32", "w", fluid.ParamAttr(None, marked, 1, None, False)
    )
    return started().run(fetch_list=[weight])


def linear(key, inputs, outputs):
    layer = dygraph.Linear(inputs, outputs)
    layer.weight.set_value(drawn(key, inputs, outputs))
    return layer


def eager_losses(rate, after_step=lambda rate, loss: None):
    with dygraph.guard():
        model, rate, found = linear("w", 4, 2), rate(), []
        adam = optimizer.Adam(rate, parameter_list=model.parameters())
        for _ in range(6):
            loss = layers.mean(layers.square(model(dygraph.to_variable(FEED["x"])) - 1))
            loss.backward(dygraph.BackwardStrategy())
            adam.minimize(loss)
            model.clear_gradients()
            found += [float(loss.numpy()), float(adam.current_step_lr())]
            after_step(rate, loss)
        return [found, " ".join(sorted(adam.state_dict()))]


def case_dygraph_decays():
    return [eager_losses(rate) for rate in [lambda: 0.1, *DECAYS]]


def case_dygraph_decays_by_epoch():
    rates = [
        lambda: dygraph.StepDecay(0.1, 2, 0.5),
        lambda: dygraph.MultiStepDecay(0.1, [1, 4], 0.5),
        lambda: dygraph.LambdaDecay(0.1, lambda epoch: 0.9**epoch),
    ]
    found = [eager_losses(rate, lambda rate, loss: rate.epoch()) for rate in rates]
    plateau = lambda: dygraph.ReduceLROnPlateau(0.1, "max", 0.5, 1, cooldown=1)  # noqa: E731
    return [*found, eager_losses(plateau, lambda rate, loss: rate.step(loss))]


def case_dygraph_rivals_that_never_clear_gradients():
    with dygraph.guard():
        maker, judge, found = linear("m", 4, 3), linear("j", 3, 1), []
        steppers = [optimizer.SGD(0.3, parameter_list=m.parameters()) for m in (judge, maker)]
        for step in range(6):
            scores = judge(maker(dygraph.to_variable(FEED["x"])))
            loss = layers.mean(layers.square(scores - step % 2))
            loss.backward()
            steppers[step % 2].minimize(loss)
            found += [loss.numpy()[0], scores[1][0]]
        return found


def case_metrics():
    scores, labels = (
        np.float32([[0.2], [0.5], [0.9], [0.7], [0.1]]),
        np.int64([[1], [0], [1], [0], [0]]),
    )
    both, auc = fluid.metrics.CompositeMetric(), fluid.metrics.Auc("auc")
    both.add_metric(fluid.metrics.Precision())
    both.add_metric(fluid.metrics.Recall())
    accuracy, chunks = fluid.metrics.Accuracy(), fluid.metrics.ChunkEvaluator()
    edits, mean = fluid.metrics.EditDistance("edits"), fluid.average.WeightedAverage()
    chunks.update(9, 9, 9)
    chunks.reset()
    for n in (1, 2):
        both.update(scores, labels)
        auc.update(np.hstack([1 - scores, scores]), labels)
        accuracy.update(np.float32([0.25 * n]), n)
        chunks.update(5 * n, 4, n)
        edits.update(np.float32([[0], [n], [3]]), 3)
        mean.add(0.5 * n, n)
    results = [*both.eval(), auc.eval(), *chunks.eval(), *edits.eval(), mean.eval()]
    return [list(map(float, results)), accuracy.eval()]
