"""Models that umiak saves give the same outputs in umiak's loaders and in real Paddle's.

REAL_PADDLE names a Python that has Paddle 2.6 or 3, and REAL_FLUID one that has 1.8.
"""

import os
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest

import umiak
import umiak.nn.functional as F
from umiak import fluid, nn, static

HERE = Path(__file__).parent
PADDLE = os.environ.get("REAL_PADDLE") or HERE.parents[1] / "build/peers/paddle/bin/python"
FLUID = os.environ.get("REAL_FLUID", "")
IMAGE, STEPS, ROWS = (4, 9, 10), (5, 8), (8,)


def cnn(x):
    layers = nn.Conv2D(4, 6, 3, padding=1), nn.BatchNorm2D(6), nn.ReLU(), nn.MaxPool2D(2)
    head = nn.AdaptiveAvgPool2D(1), nn.Flatten(), nn.Dropout(), nn.Linear(6, 3), nn.Softmax()
    return [nn.Sequential(*layers, *head)(x)]


def images(x):
    layers = [
        nn.Conv2D(4, 4, 3, stride=2, padding="SAME", groups=4),
        nn.Conv2DTranspose(4, 2, 3, stride=2, output_padding=1),
        nn.AvgPool2D(3, 2, 1),
        nn.AdaptiveMaxPool2D([2, 3]),
        nn.GroupNorm(2, 4),
        nn.InstanceNorm2D(4),
        nn.PReLU(4),
        nn.PixelShuffle(2),
        nn.Pad2D([1, 2, 0, 1], mode="reflect"),
        nn.ChannelShuffle(2),
        nn.Pad2D(1, value=2.0),
        nn.Upsample(scale_factor=2),
        nn.Upsample([5, 7], mode="bilinear"),
    ]
    return [*(layer(x) for layer in layers), F.grid_sample(x, x[..., :2].tanh())]


def transformer(x):
    encoded = nn.TransformerEncoder(nn.TransformerEncoderLayer(8, 2, 16, activation="gelu"), 2)(x)
    heads = x.reshape([0, 0, 2, 4])
    causal = F.scaled_dot_product_attention(heads, heads, heads, is_causal=True)
    return [encoded, causal, nn.Embedding(8, 3)(x.argmax(-1)), nn.Conv1D(5, 2, 3)(x)]


def lstm(x):
    steps, states = nn.LSTM(8, 6, num_layers=2, direction="bidirect")(x)
    return [steps, *states]


def cells(x):
    lengths = x.argmax(-1)[:, 0] % 5 + 1
    backwards = nn.RNN(nn.SimpleRNNCell(8, 3), is_reverse=True)
    return [*nn.GRU(8, 4)(x, sequence_length=lengths), *backwards(x)]


def loop(x):
    layer = nn.Linear(8, 8)

    def body(i, a, b):
        return i + 1, b, static.nn.cond(i % 2 == 0, lambda: layer(a).tanh(), lambda: a - b)

    first = umiak.zeros([], "int64")
    return static.nn.while_loop(lambda i, a, b: i < umiak.shape(x)[0], body, [first, x, x * 2])


def arrays(x):
    layer, items = nn.Linear(8, 2), umiak.tensor.create_array("float32")

    def body(i):
        umiak.tensor.array_write(layer(x[i]), i, items)
        return [i + 1]

    static.nn.while_loop(lambda i: i < umiak.shape(x)[0], body, [umiak.zeros([], "int64")])
    return [umiak.tensor.array_read(items, umiak.ones([1], "int64"))]


def arithmetic(x):
    x = nn.Linear(8, 8)(x)
    whole = (x * 9).astype("int64")
    activations = F.silu, F.hardswish, F.hardsigmoid, F.relu6, F.leaky_relu, F.log_softmax
    activations += F.elu, F.mish, F.softplus, F.hardtanh, F.softshrink, F.swiglu
    return [
        *(activation(x) for activation in activations),
        *(1 - x, -x / 3, x**2, whole // 4, whole % 3, whole + x, (whole / 2).round()),
        *(x.clip(-0.5, 0.5), umiak.where(x > 0, x[:1], 7.0), F.normalize(x), x.cumsum(1)),
        *(x.sum(), x.mean(0), x.max(-1, keepdim=True), (x > 0).sum(1), x.logsumexp(1)),
        x.astype("float64") * 0.1,
        F.one_hot(x.argmax(1), 8),
        umiak.einsum("ij,kj->ik", x, x),
    ]


def indexing(x):
    x = nn.Linear(8, 8)(x)
    written, count = x.clone(), umiak.shape(x)[0]
    written[:, 1:3] = 5.0
    written[count - 1, 0] = -1.0
    written[umiak.to_tensor([0, -2])] = x[2]
    return [
        *(x[:, ::-2], x[-1], x[count - 1], x[1:count], x[:, umiak.to_tensor([[1, -1]])], written),
        *(*x.split([3, -1], 1), umiak.stack([x, x], -1), x.tile([2, 1]), x.flip(0), x.roll(1, 1)),
        *(*x.topk(3), x.argsort(), x.T, umiak.ones([count, 2]), umiak.arange(count)),
        *(x[:1].expand([count, -1]), x.tril(1), x.diagonal(), x.take_along_axis(x.argsort(), 1)),
        x[umiak.to_tensor([[0], [-1]]), umiak.to_tensor([1, 5, -2])],
        static.nn.cond(count > 2, lambda: umiak.ones([1]), lambda: umiak.zeros([1])),
        *(umiak.eye(count, 4), umiak.linspace(0, 1, 5), F.pad(x, [1, 0, 2, 1], value=3.0)),
    ]


MODELS = {cnn: IMAGE, images: IMAGE, transformer: STEPS, lstm: STEPS, cells: STEPS}
MODELS.update(dict.fromkeys([loop, arrays, arithmetic, indexing], ROWS))


def tagger(words):
    """LAC's network."""
    layers = fluid.layers
    x = layers.embedding(words, [20, 8])
    ways = [layers.dynamic_gru(layers.fc(x, 12), 4, is_reverse=way) for way in (False, True)]
    emissions = layers.fc(layers.concat(ways, 1), 5)
    layers.create_parameter([7, 5], "float32", "crfw")
    return [layers.crf_decoding(emissions, fluid.ParamAttr("crfw")), emissions]


def sentiment(words):
    layers = fluid.layers
    x = layers.dropout(layers.embedding(words, [20, 8]), 0.25)
    last = layers.sequence_last_step(layers.dynamic_lstm(layers.fc(x, 16), 16)[0])
    pooled = fluid.nets.sequence_conv_pool(x, 4, 3, act="tanh", pool_type="sqrt")
    scores = layers.fc([last, layers.batch_norm(pooled)], 3, act="softmax")
    return [scores, layers.reduce_mean(scores), layers.topk(scores, 2)[1]]


FLUID_MODELS = [tagger, sentiment]


def save(model, folder):
    """Saves a model and its inputs, and returns its outputs."""
    random, executor = np.random.default_rng(0), static.Executor()
    with fluid.program_guard(main := static.Program(), startup := static.Program()):
        if model in MODELS:
            x = static.data("x", [None, *MODELS[model]])
            feed = inputs = {"x": random.normal(size=(3, *MODELS[model])).astype("float32")}
        else:
            x = fluid.data("words", [None, 1], "int64", lod_level=1)
            inputs = {"words": random.integers(20, size=(9, 1)), "lengths": [4, 2, 3]}
            feed = {
                "words": fluid.create_lod_tensor(inputs["words"], [[4, 2, 3]], fluid.CPUPlace())
            }
        fetches = list(model(x))
    with static.scope_guard(static.Scope()), warnings.catch_warnings():
        warnings.filterwarnings("error", "only umiak can load|no .json file")
        executor.run(startup)
        if model in MODELS:
            static.save_inference_model(folder / "model", x, fetches, executor, program=main)
        else:
            fluid.io.save_inference_model(folder, ["words"], fetches, executor, main)
        np.savez(folder / "inputs", **inputs)
        return executor.run(main.clone(for_test=True), feed, fetches)


@pytest.fixture(scope="module")
def check(tmp_path_factory):
    root, expected, reports = tmp_path_factory.mktemp("saved"), {}, {}

    def outputs(model):
        if model not in expected:
            expected[model] = save(model, root / model.__name__)
        return expected[model]

    def check(model, loader, *command):
        group = FLUID_MODELS if loader == "fluid" else MODELS
        if (loader, command) not in reports:
            names = [each.__name__ for each in group if outputs(each)]
            arguments = [*command, HERE / "run_saved.py", loader, root, *names]
            done = subprocess.run(arguments, capture_output=True, text=True, timeout=100)
            reports[loader, command] = done.stdout + done.stderr[-2000:]
        path = root / model.__name__ / f"{loader}.npz"
        assert path.exists(), reports[loader, command]
        results = list(np.load(path).values())
        path.unlink()
        assert len(results) == len(outputs(model))
        for i, (got, wanted) in enumerate(zip(results, outputs(model))):
            assert (i, got.dtype, got.shape) == (i, wanted.dtype, wanted.shape)
            np.testing.assert_allclose(got, wanted, rtol=1e-4, atol=1e-5, err_msg=f"output {i}")

    return check


@pytest.fixture(scope="module")
def paddle_version():
    script = "from importlib.metadata import version; print(version('paddlepaddle'))"
    return subprocess.check_output([PADDLE, "-c", script], text=True)


@pytest.mark.parametrize("model", [*MODELS, *FLUID_MODELS])
def test_umiak_loads_it(check, model):
    for loader in ["pdmodel", "json"] if model in MODELS else ["fluid"]:
        check(model, loader, sys.executable, "-m", "umiak")


@pytest.mark.skipif(not Path(PADDLE).exists(), reason="real Paddle is not installed")
@pytest.mark.parametrize("loader", ["pdmodel", "json", "jit"])
@pytest.mark.parametrize("model", MODELS)
def test_real_paddle_loads_it(check, paddle_version, model, loader):
    if loader == "json" and paddle_version < "3":
        pytest.skip("Paddle 2 has no JSON programs")
    check(model, loader, PADDLE)


@pytest.mark.skipif(not FLUID, reason="Paddle 1 is not installed")
@pytest.mark.parametrize("model", FLUID_MODELS)
def test_real_fluid_loads_it(check, model):
    check(model, "fluid", FLUID)
