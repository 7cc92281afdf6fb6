"""Saves one of each kind of file in tests/project/saved/<version>, for later versions to open."""

from __future__ import annotations

import warnings
from pathlib import Path
from typing import Any

import numpy as np

import umiak
from umiak import nn, static

FOLDERS = Path(__file__).resolve().parents[1] / "tests/project/saved"


class Network(nn.Layer):
    def __init__(self) -> None:
        super().__init__()
        self.image = nn.Sequential(nn.Conv2D(1, 2, 3), nn.BatchNorm2D(2), nn.Hardswish())
        self.lstm = nn.LSTM(3, 2)

    def forward(self, x: Any) -> Any:
        y = self.lstm(self.image(x).mean(1))[0]
        while y.abs().max() < 1:
            y = y * 2
        return y


def trainee() -> tuple[Any, Any]:
    with umiak.utils.unique_name.guard():
        network = Network()
        rate = umiak.optimizer.lr.StepDecay(0.01, 1, 0.5)
        return network, umiak.optimizer.Adam(rate, parameters=network.parameters())


def step(network: Any, optimizer: Any, x: Any) -> Any:
    (loss := network(umiak.to_tensor(x)).square().mean()).backward()
    optimizer.step()
    optimizer.clear_grad()
    optimizer._learning_rate.step()
    return loss.numpy()


def ragged_program() -> tuple[Any, Any, Any, Any]:
    main, startup = static.Program(), static.Program()
    with umiak.utils.unique_name.guard(), umiak.fluid.program_guard(main, startup):
        rows = static.data("rows", [None, 2], lod_level=1)
        pooled = static.nn.sequence_pool(static.nn.fc(rows, 3), "max")
        return main, startup, rows, umiak.cummax(pooled.logcumsumexp(1), 1)[0].i0e()


def save(folder: Path) -> None:
    umiak.seed(0)
    x = umiak.randn([2, 1, 6, 5]).numpy()
    network, optimizer = trainee()
    step(network, optimizer, x)
    umiak.save(network.state_dict(), folder / "training.pdparams")
    umiak.save(optimizer.state_dict(), folder / "training.pdopt")
    umiak.save({"generator": umiak.get_rng_state(), "note": [1, "é", None]}, folder / "state")
    expected = {"x": x, "draws": umiak.rand([3]).numpy()}
    expected["losses"] = np.stack([step(network, optimizer, x) for _ in range(2)])
    umiak.jit.save(network.eval(), folder / "layer", [static.InputSpec([None, 1, 6, 5])])
    expected["layer"] = network(umiak.to_tensor(x)).numpy()

    batch = umiak.ragged.from_lengths(umiak.randn([5, 2]), [2, 3])
    umiak.save(batch, folder / "ragged", use_binary_format=True)
    main, startup, rows, result = ragged_program()
    executor = static.Executor()
    executor.run(startup)
    static.save(main, str(folder / "variables"))
    static.save_inference_model(str(folder / "program"), [rows], [result], executor, program=main)
    (expected["program"],) = executor.run(main, {"rows": batch}, [result])
    np.savez(folder / "expected.npz", **expected)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    (own := FOLDERS / umiak.version.umiak).mkdir(parents=True)  # a release's files never change
    save(own)
