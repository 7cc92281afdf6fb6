import numpy as np
import pytest

import umiak
from checks import check, close, noise, run, start_up, starting_at
from umiak import nn
from umiak.optimizer import SGD, Adam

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
        (lambda: SGD(0.1, [{"params": []}]), NotImplementedError, "groups"),
        (lambda: Adam(beta2=1.0, parameters=[]), ValueError, "beta2"),
        (lambda: Adam(parameters=[]).set_state_dict({"stray": 0}), ValueError, "stray"),
    ],
)
def test_refusals(make, error, message):
    with pytest.raises(error, match=message):
        make()
