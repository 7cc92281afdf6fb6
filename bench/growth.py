"""How umiak's time and memory grow at ten times the usual size.

`growth.py CASE SCALE...` prints the seconds of a call at each scale, which take turns, and then the
bytes by which all that raised the process's peak.
Without arguments it lists the cases. Both are JSON.
"""

from __future__ import annotations

import gc
import json
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

import networks
import umiak
from cold_start import peak_resident_bytes
from inference_rows import print_like
from peers import MODELS_FOLDER
from predictors import OPENERS
from rows import SCALE
from umiak import nn, static
from workloads import Call

TURNS = 5


@dataclass(frozen=True)
class Case:
    grows: str
    build: Callable[[int], Call]
    work: float = SCALE  # how many times that grows


def training(model: nn.Layer, x: Any) -> Call:
    optimizer = umiak.optimizer.Adam(parameters=model.parameters())

    def step() -> None:
        y = model(x)
        (y[0] if isinstance(y, tuple) else y).mean().backward()
        optimizer.step()
        optimizer.clear_grad()

    return step


def mlp(scale: int) -> Call:
    layers = nn.Linear(784, 200), nn.ReLU(), nn.Linear(200, 100), nn.ReLU(), nn.Linear(100, 10)
    return training(nn.Sequential(*layers), umiak.randn([64 * scale, 784]))


def cnn() -> nn.Layer:
    blocks = [
        nn.Sequential(nn.Conv2D(a, b, 3, padding=1), nn.BatchNorm2D(b), nn.ReLU(), nn.MaxPool2D(2))
        for a, b in ((1, 24), (24, 48))
    ]
    return nn.Sequential(*blocks, nn.Flatten(), nn.Linear(48 * 7 * 7, networks.CLASSES))


def lstm(scale: int) -> Call:
    return training(nn.LSTM(100, 100), umiak.randn([32, 60 * scale, 100]))


def ragged_gru(scale: int) -> Call:
    lengths = np.tile(networks.GRU_LENGTHS, scale)
    batch = umiak.ragged.from_lengths(umiak.randn([int(lengths.sum()), 100]), lengths)
    return training(nn.GRU(100, 100, direction="bidirect"), batch)


def transformer(scale: int) -> Call:
    layer = nn.TransformerEncoderLayer(networks.WIDTH, networks.HEADS, networks.HIDDEN, 0.0)
    return training(layer, umiak.randn([8, networks.TOKENS * scale, networks.WIDTH]))


def chain(x: Any, scale: int) -> Any:
    for _ in range(1_000 * scale):
        x = (x * 0.5).sin()
    return x.sum()


def tape(scale: int) -> Call:
    x = umiak.to_tensor([1.0] * 8, stop_gradient=False)
    return lambda: chain(x, scale).backward()


def program(scale: int) -> Call:
    def build_and_run() -> None:
        umiak.enable_static()
        with static.program_guard(main := static.Program()):
            x = static.data("x", [8])
            x.stop_gradient = False
            gradients = static.gradients(chain(x, scale), x)
        static.Executor().run(main, {"x": np.ones(8, np.float32)}, gradients)

    return build_and_run


def predicting(model: str, x: Any) -> Call:
    return partial(OPENERS["umiak"][""](str(MODELS_FOLDER / model), x.shape), x)


def recogniser(scale: int) -> Call:
    return predicting("recogniser", print_like(np.random.RandomState(0), 2 * scale, 48, 320, 4))


def detector(scale: int) -> Call:
    return predicting("detector", print_like(np.random.RandomState(0), 1, 320 * scale, 704, 3))


CASES = {
    "MLP step": Case("the batch, from 64", mlp),
    "CNN step": Case(
        "the batch, from 64", lambda scale: training(cnn(), umiak.randn([64 * scale, 1, 28, 28]))
    ),
    "ragged GRU step": Case("the batch, from 32", ragged_gru),
    "LSTM step": Case("the length, from 60", lstm),
    "Transformer step": Case(
        "the length, from 50",
        transformer,
        networks.encoder_flops([networks.TOKENS * SCALE])
        / networks.encoder_flops([networks.TOKENS]),
    ),
    "eager ops and their gradients": Case("the ops, from 2,000", tape),
    "building and running a program": Case("the nodes, from 2,000", program),
    "OCR recogniser": Case("the batch, from 2", recogniser),
    "OCR detector": Case("the page's height, from 320", detector),
}


def mean_seconds(call: Call, count: int) -> float:
    gc.collect()  # or the last turn's programs would still hold their memory
    start = time.perf_counter()
    for _ in range(count):
        call()
    return (time.perf_counter() - start) / count


def measure(case: str, *scales: str) -> list[float]:
    """A smaller size is repeated, so that each meets a slow spell of the machine as often."""
    before = peak_resident_bytes()
    calls = {int(scale): CASES[case].build(int(scale)) for scale in scales}
    turns = [
        [mean_seconds(call, max(calls) // scale) for scale, call in calls.items()]
        for _ in range(1 + TURNS * (len(calls) > 1))
    ]
    return [*map(statistics.median, zip(*turns[-TURNS:])), peak_resident_bytes() - before]


if __name__ == "__main__":
    listing = [(name, case.grows, case.work) for name, case in CASES.items()]
    print(json.dumps(measure(*sys.argv[1:]) if sys.argv[1:] else listing))
