"""Whole training steps on an accelerator: the CPU's losses, no fallback, and no waiting."""

import numpy as np
import pytest

import umiak
from devices import counted, no_fallbacks
from umiak import _C, fluid, nn, static

LENGTHS, WIDTH, CLASSES, STEPS = [7, 1, 12, 4, 9, 3], 16, 3, 5
BATCH = len(LENGTHS)


def normal(*shape):
    return umiak.to_tensor(np.random.default_rng(0).standard_normal(shape, np.float32))


def ragged_rows():
    return umiak.ragged.from_lengths(normal(sum(LENGTHS), WIDTH), LENGTHS)


def average(x):
    return umiak.static.nn.sequence_pool(x, "average")


def encoder():
    return nn.TransformerEncoderLayer(WIDTH, 2, 24, dropout=0.1)


# Each gives a layer, its batch, and what makes WIDTH features of the layer's result.


def mlp():
    return nn.Sequential(nn.Linear(20, 30), nn.ReLU(), nn.Linear(30, WIDTH)), normal(BATCH, 20), abs


def cnn():
    def block(*convolution, **options):
        layer = nn.Conv2D(*convolution, bias_attr=False, **options)
        return layer, nn.BatchNorm2D(convolution[1]), nn.ReLU()

    layers = *block(3, 8, 3), nn.MaxPool2D(2), *block(8, 8, 3, padding=1, groups=8)
    body = nn.Sequential(*layers, *block(8, WIDTH, 1), nn.AdaptiveAvgPool2D(1))
    return body, normal(BATCH, 3, 12, 12), lambda y: y.flatten(1)


def lstm():
    return nn.LSTM(10, WIDTH), normal(BATCH, 7, 10), lambda results: results[0].mean(1)


def transformer():
    return encoder(), normal(BATCH, 7, WIDTH), lambda y: y.mean(1)


def bag_of_words(sparse=False):
    ids = umiak.ragged.from_lengths(np.arange(sum(LENGTHS)) ** 2 % 23, LENGTHS)
    return nn.Embedding(23, WIDTH, sparse=sparse), ids, average


def sparse_bag_of_words():
    return bag_of_words(sparse=True)


def ragged_gru():
    body = nn.GRU(WIDTH, WIDTH // 2, direction="bidirect")
    return body, ragged_rows(), lambda results: average(results[0])


def ragged_transformer():
    return encoder(), ragged_rows(), average


def training_step(network):
    """Weights and dropout come from the seed, which gives the same numbers on every device."""
    umiak.seed(1)
    body, batch, features = network()
    head, labels = nn.Linear(WIDTH, CLASSES), umiak.to_tensor(np.arange(BATCH) % CLASSES)
    parameters = [*body.parameters(), *head.parameters()]
    adam = umiak.optimizer.Adam(
        0.01, epsilon=1e-6, parameters=parameters, grad_clip=nn.ClipGradByGlobalNorm(1)
    )

    def step():
        loss = nn.functional.cross_entropy(head(features(body(batch))), labels)
        loss.backward()
        adam.step()
        adam.clear_grad()
        return loss

    return step


SLOW = cnn, lstm, transformer, sparse_bag_of_words, ragged_gru, ragged_transformer


@pytest.mark.parametrize(
    "network", [mlp, bag_of_words, *(pytest.param(each, marks=pytest.mark.slow) for each in SLOW)]
)
def test_steps_agree_with_the_cpu_and_download_nothing(network, device):
    with umiak.device.device_guard("cpu"):
        step = training_step(network)
        expected = [float(step()) for _ in range(STEPS)]
    assert expected[-1] < expected[0]

    with umiak.device.device_guard(device), no_fallbacks():
        step = training_step(network)
        downloads = _C.device_counts()[2]
        losses = [step() for _ in range(STEPS)]
        assert _C.device_counts()[2] == downloads
    assert {_C.device_of(loss) for loss in losses} == {device}
    np.testing.assert_allclose([float(loss) for loss in losses], expected, rtol=1e-3)


def test_a_program_trains_without_a_download(device):
    def losses_on(place):
        umiak.seed(1)
        main, startup, scope = static.Program(), static.Program(), static.Scope()
        with fluid.program_guard(main, startup):
            words = static.data("words", [None, 1], "int64", lod_level=1)
            pooled = fluid.layers.sequence_pool(fluid.layers.embedding(words, [23, WIDTH]), "sum")
            loss = fluid.layers.fc(pooled, CLASSES, act="tanh").square().mean()
            rate = fluid.layers.exponential_decay(0.05, 2, 0.5)
            clip = fluid.clip.GradientClipByGlobalNorm(0.5)
            fluid.optimizer.Adam(rate, grad_clip=clip).minimize(loss)
        executor, ids = static.Executor(place), np.arange(sum(LENGTHS))[:, None] % 23
        executor.run(startup, scope=scope)
        feed = {"words": umiak.ragged.from_lengths(ids, LENGTHS)}
        with counted() as counts:
            runs = [
                executor.run(main, feed, loss, scope=scope, return_numpy=False)
                for _ in range(STEPS)
            ]
        assert counts["downloads"] == counts["fallbacks"] == 0
        return [float(loss) for (loss,) in runs]

    np.testing.assert_allclose(losses_on(device), losses_on("cpu"), rtol=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_mixed_precision_takes_effect(device, dtype):
    with umiak.device.device_guard(device), no_fallbacks():
        body, batch, _ = cnn()
        momentum = umiak.optimizer.Momentum(0.2, parameters=body.parameters())
        scaler, losses = umiak.amp.GradScaler(init_loss_scaling=64), []
        for _ in range(STEPS):
            with umiak.amp.auto_cast(dtype=dtype):
                assert body[0](batch).dtype == getattr(umiak, dtype)
                losses.append(body(batch).square().mean())
            scaler.scale(losses[-1]).backward()
            scaler.step(momentum)
            scaler.update()
            momentum.clear_grad()
    assert float(losses[-1]) < 0.9 * float(losses[0])
