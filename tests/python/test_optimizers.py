import numpy as np
import pytest

import umiak
from checks import check, close, noise, run, start_up, starting_at
from umiak import nn
from umiak.optimizer import LBFGS, SGD, Adam, AdamW
from umiak.optimizer.lr import StepDecay

TABLE, BATCHES = noise(5, 3), [[0, 0, 1], [1, 2], [4], [0, 2, 2], [1]]


def expected_table(kind, weight_decay=0, beta2=0.999, amsgrad=False, lazy_mode=False):
    """The table after each batch has taken a step of 0.1 down the sum of its squared rows."""
    table = TABLE.astype("float64")
    mean, square, peak = np.zeros([3, *table.shape])
    for step, ids in enumerate(BATCHES, 1):
        grad = table * (2 * np.bincount(ids, minlength=5)[:, None] + weight_decay)
        rows = np.unique(ids) if lazy_mode else slice(None)
        if kind is SGD:
            table -= 0.1 * grad
            continue
        mean[rows] += 0.1 * (grad - mean)[rows]
        square[rows] += (1 - beta2) * (grad**2 - square)[rows]
        peak = np.maximum(peak, square) if amsgrad else square
        spread = np.sqrt(peak / (1 - beta2**step)) + 1e-8
        table[rows] -= (0.1 * mean / (1 - 0.9**step) / spread)[rows]
    return table


def new_table(**options):
    return nn.Embedding(5, 3, weight_attr=starting_at(TABLE), **options)


def step_through(batches, table, optimizer):
    for ids in batches:
        table(umiak.to_tensor(ids)).square().sum().backward()
        optimizer.step()
        optimizer.clear_grad()


def train_eagerly(table, optimizer):
    step_through(BATCHES, table, optimizer)
    return table.weight


def train_a_program(table, optimizer):
    optimizer.minimize(table(umiak.static.data("ids", [None], "int64")).square().sum())
    start_up()
    return [run(table.weight, ids=ids) for ids in BATCHES][-1][0]


@pytest.mark.parametrize("train", [train_eagerly, train_a_program])
@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize(
    ("kind", "options"),
    [
        (SGD, {}),
        (SGD, {"weight_decay": 0.3}),
        (Adam, {}),
        (Adam, {"weight_decay": 0.3}),
        (Adam, {"amsgrad": True, "beta2": 0.5}),
        (Adam, {"lazy_mode": True}),
    ],
)
def test_several_steps(train, sparse, kind, options):
    if train is train_a_program:
        umiak.enable_static()
    table = new_table(sparse=sparse)
    trained = train(table, kind(0.1, parameters=table.parameters(), **options))
    lazy_mode = sparse and "lazy_mode" in options
    close(trained, expected_table(kind, **{**options, "lazy_mode": lazy_mode}))


def test_adam_resumes_from_its_state():
    table = new_table()
    first, second = (Adam(0.1, parameters=table.parameters()) for _ in range(2))
    step_through(BATCHES[:2], table, first)
    assert "embedding_0.w_0_moment1_0" in first.state_dict()
    second.set_state_dict({name: value.numpy() for name, value in first.state_dict().items()})
    step_through(BATCHES[2:], table, second)
    close(table.weight, expected_table(Adam))


def test_each_parameter_has_its_own_settings():
    settings = [
        {},
        {"learning_rate": 0.5},
        {"trainable": False},
        {"regularizer": umiak.regularizer.L2Decay(0)},
    ]
    weights = [umiak.create_parameter([], "float32", attr=starting_at(8, **s)) for s in settings]
    umiak.add_n(weights).backward()
    SGD(1.0, weights, weight_decay=0.25).step()
    check(umiak.stack(weights), [5, 6.5, 8, 7])


def test_grad_clip_and_set_lr():
    weight = umiak.create_parameter([], "float32", attr=starting_at(0))
    optimizer = SGD(1.0, [weight], grad_clip=lambda pairs: [(p, g.clip(-1, 1)) for p, g in pairs])
    optimizer.set_lr(0.5)
    (weight * 100).backward()
    optimizer.step()
    check(weight, -0.5)


@pytest.mark.parametrize(("multi_precision", "expected"), [(False, 4096), (True, 4092)])
def test_a_float32_copy_keeps_small_steps(multi_precision, expected):
    weight = umiak.create_parameter([], "float16", attr=starting_at(4096))
    optimizer = SGD(0.5, [weight], multi_precision=multi_precision)
    (weight * 1).backward()
    for _ in range(8):
        optimizer.step()
    check(weight, expected, "float16")


def test_a_step_before_backward_is_caught():
    layer = nn.Linear(1, 1)
    loss = layer.weight.square().sum()
    loss.backward(retain_graph=True)
    SGD(0.1, layer.parameters()).step()
    with pytest.raises(RuntimeError, match="sgd"):
        loss.backward()


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: SGD(0.1), AttributeError, "parameters"),
        (lambda: SGD("fast", []), TypeError, "str"),
        (lambda: SGD(0.1, umiak.ones([2])), TypeError, "list"),
        (lambda: SGD(0.1, [{"params": umiak.ones([2])}] * 2), ValueError, "two groups"),
        (lambda: Adam(parameters=[{"params": [], "beta1": 2}]), ValueError, "beta1"),
        (lambda: SGD(StepDecay(1, 1), []).set_lr(1), RuntimeError, "scheduler"),
        (lambda: SGD(StepDecay(1, 1), []).set_state_dict({}), AssertionError, "LR_Scheduler"),
        (lambda: LBFGS(parameters=[], weight_decay=0.1), NotImplementedError, "decay"),
        (lambda: Adam(beta2=1.0, parameters=[]), ValueError, "beta2"),
        (lambda: Adam(parameters=[]).set_state_dict({"stray": 0}), ValueError, "stray"),
    ],
)
def test_refusals(make, error, message):
    with pytest.raises(error, match=message):
        make()


def weight_at(values, **options):
    return umiak.create_parameter(np.shape(values), "float32", attr=starting_at(values, **options))


# Where Paddle 3.3.1 is after eight steps of 0.1 from [1, -2] down sum(w ** 4) / 16.
ENDS = [
    ("Momentum", {"weight_decay": 0.1}, [0.305243, 0.675168]),
    ("Momentum", {"use_nesterov": True}, [0.47451, 0.215819]),
    ("AdamW", {"weight_decay": 0.5}, [0.156951, -0.757213]),
    ("Adamax", {}, [0.487649, -1.377657]),
    ("Adagrad", {"initial_accumulator_value": 0.5}, [0.816286, -1.627445]),
    ("Adadelta", {"epsilon": 0.1}, [0.84227, -1.366973]),
    ("RMSProp", {"weight_decay": 0.1}, [0.148231, -0.846746]),
    ("RMSProp", {"centered": True, "momentum": 0.5}, [-0.073858, -0.418225]),
    ("Lamb", {}, [0.158588, -1.011742]),
    ("Lamb", {"lamb_weight_decay": 0.0}, [0.320972, -1.247017]),
    ("NAdam", {}, [0.543547, -1.456987]),
    ("RAdam", {"beta2": 0.9}, [0.787811, -1.154495]),
    ("Rprop", {}, [-0.291591, -0.350091]),
    ("ASGD", {"batch_num": 3}, [0.833683, -1.116126]),
]


@pytest.mark.parametrize(("kind", "options", "end"), ENDS)
def test_each_rule_ends_where_paddle_does_even_if_resumed(kind, options, end):
    weight, state = weight_at([1, -2]), {}
    for _ in range(2):
        optimizer = getattr(umiak.optimizer, kind)(0.1, parameters=[weight], **options)
        optimizer.set_state_dict(state)
        for _ in range(4):
            (weight**4 / 16).sum().backward()
            optimizer.step()
            optimizer.clear_grad()
        state = optimizer.state_dict()
    close(weight, end)


@pytest.mark.parametrize(("kind", "options", "end"), ENDS)
def test_each_rule_in_a_program_but_not_in_its_clone_for_testing(static_mode, kind, options, end):
    weight = weight_at([1, -2])
    loss = (weight**4 / 16).sum()
    getattr(umiak.optimizer, kind)(0.1, **options).minimize(loss)
    start_up()
    for _ in range(8):
        run()
        run(loss, umiak.static.default_main_program().clone(for_test=True))
    close(umiak.static.default_main_program().state_dict()[weight.name], end)


def test_a_program_follows_its_scheduler(static_mode):
    weight, schedule = weight_at(0), StepDecay(4, 1, 0.5)
    SGD(schedule).minimize(weight * 1)
    start_up()
    for expected in (-4, -6, -7):
        check(run(weight)[0], expected)
        schedule.step()


def test_groups_have_their_own_options():
    weights = [weight_at(8) for _ in range(3)]
    groups = [
        {"params": weights[:1]},
        {"params": weights[1], "learning_rate": 0.5, "grad_clip": nn.ClipGradByValue(0.5)},
        {"params": weights[2:], "weight_decay": umiak.regularizer.L1Decay(3)},
    ]
    umiak.add_n(weights).backward()
    SGD(1.0, groups, weight_decay=0.25).step()
    check(umiak.stack(weights), [5, 6.75, 4])


def test_adamw_shrinks_the_chosen_weights_and_the_rows_that_a_lazy_step_skips():
    table, spared = new_table(sparse=True), weight_at(8, name="spared")
    (table(umiak.to_tensor([0])).sum() + spared).backward()
    options = {"lazy_mode": True, "apply_decay_param_fun": lambda name: name != "spared"}
    AdamW(1.0, parameters=[table.weight, spared], weight_decay=0.5, **options).step()
    close(table.weight, TABLE / 2 - np.eye(5, 1))
    close(spared, 7)


def test_master_weights_are_saved_as_paddle_does():
    weight = umiak.create_parameter([], "float16", attr=starting_at(4096, name="w"))
    (weight * 1).backward()
    state = {}
    for _ in range(8):
        optimizer = umiak.optimizer.Momentum(0.5, 0, [weight], multi_precision=True)
        optimizer.set_state_dict(state)
        optimizer.step()
        state = optimizer.state_dict()
    assert list(state) == ["w_fp32_master_0_velocity_0", "master_weights"]
    check(weight, 4092, "float16")


@pytest.mark.parametrize(
    ("clip", "expected"),
    [
        (nn.ClipGradByValue(4), [[3, -4], [4], [100]]),
        (nn.ClipGradByNorm(6), [[3, -4], [6], [100]]),
        (nn.ClipGradByGlobalNorm(6.5), [[1.5, -2], [6], [100]]),
        (nn.ClipGradByGlobalNorm(14), [[3, -4], [12], [100]]),
    ],
)
def test_clipping(evaluate, clip, expected):
    def clipped(*grads):
        weights = [weight_at(0), weight_at(0), weight_at(0, need_clip=False)]
        return [grad for _, grad in clip(list(zip(weights, grads)))]

    for result, values in zip(evaluate(clipped, [3.0, -4.0], [12.0], [100.0]), expected):
        close(result, values)


def test_clipping_by_norm_keeps_a_gradient_sparse_and_adds_its_repeated_rows():
    table = nn.Embedding(3, 1, sparse=True)
    table(umiak.to_tensor([0, 0, 0, 2, 2, 2, 2])).sum().backward()
    [(_, grad)] = nn.ClipGradByGlobalNorm(1)([(table.weight, table.weight.grad)])
    assert grad.is_selected_rows()
    close(grad, [[0.6], [0], [0.8]])


@pytest.mark.parametrize("line_search_fn", [None, "strong_wolfe"])
def test_lbfgs_solves_rosenbrock_across_a_resumption(line_search_fn):
    point, state = nn.Parameter(umiak.to_tensor([-1.2, 1], "float64")), {"state": {}}

    def closure():
        point.clear_gradient()
        loss = (1 - point[0]) ** 2 + 100 * (point[1] - point[0] ** 2) ** 2
        loss.backward()
        return loss

    for _ in range(8):
        optimizer = LBFGS(line_search_fn=line_search_fn, parameters=[point], history_size=5)
        optimizer.set_state_dict(state)
        optimizer.step(closure)
        state = optimizer.state_dict()
    check(point, [1, 1], tolerance=1e-3)
