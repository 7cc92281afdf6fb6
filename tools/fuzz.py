"""Seeds each libFuzzer target with files that umiak writes, and runs it. See `make fuzz`."""

from __future__ import annotations

import argparse
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import umiak
from umiak import Tensor, nn, ragged
from umiak.static import InputSpec

SUFFIXES = {"npy": ".npy", "pir": ".json", "program_desc": ".pdmodel", "records": ".pdiparams"}
DTYPES = ["bool", "uint8", "int32", "int64", "float16", "float32", "float64", "complex64"]


class Halving(nn.Layer):
    def forward(self, x: Tensor) -> Tensor:
        while x.sum() > 1:
            x = x / 2 if x.max() > 1 else x - 1
        return x


class Fusable(nn.Layer):
    """Has a layer for each kernel of a predictor, and constants to fold."""

    def __init__(self) -> None:
        super().__init__()
        self.winograd = nn.Sequential(nn.Conv2D(16, 16, 3, padding=1), nn.BatchNorm2D(16))
        self.depthwise = nn.Sequential(nn.Conv2D(16, 16, 3, groups=16), nn.Hardswish())
        self.spreading = nn.Sequential(nn.Conv2DTranspose(16, 2, 2, 2), nn.LeakyReLU())
        self.weight = self.create_parameter([2, 4])

    def forward(self, x: Tensor) -> Tensor:
        x = self.spreading(self.depthwise((self.winograd(x) + x).clip(0, 6)) * 2 - 1)
        return x @ umiak.concat([self.weight, self.weight.sqrt()]).T + umiak.full([4], 0.5)


def networks() -> Iterator[tuple[str, nn.Layer, InputSpec]]:
    convolving = nn.Sequential(nn.Conv2D(1, 2, 3), nn.BatchNorm2D(2), nn.MaxPool2D(2))
    yield "conv", convolving, InputSpec([None, 1, 6, 6])
    yield "fusable", Fusable(), InputSpec([None, 16, 4, 4])
    yield "lstm", nn.LSTM(2, 2), InputSpec([None, 3, 2])
    yield "transformer", nn.TransformerEncoderLayer(4, 2, 4), InputSpec([None, 3, 4])
    yield "loop", Halving(), InputSpec([2])
    yield "linear", nn.Linear(2, 3), InputSpec([None, 2])


def write_seeds(command: Path, folder: Path) -> None:
    def run(*arguments: str | Path) -> None:
        subprocess.run([command, "run", *arguments], check=True, stdout=subprocess.DEVNULL)

    for name, network, spec in networks():
        network.eval()
        umiak.jit.save(network, str(folder / name), [spec])
    rows = ragged.from_lengths(umiak.ones([3, 2]), [2, 1])
    umiak.save(rows, str(folder / "ragged.pdiparams"), use_binary_format=True)
    for place, dtype in enumerate(DTYPES):
        tensor, model = umiak.ones([2] * (place % 4), dtype), folder / dtype / "copy"
        umiak.save(tensor, str(folder / f"{dtype}.pdiparams"), use_binary_format=True)
        umiak.jit.save(nn.Identity(), str(model), [InputSpec(tensor.shape, dtype)])
        np.save(model.with_suffix(".npy"), np.asfortranarray(tensor.numpy()).reshape(tensor.shape))
        run(model, model.with_suffix(".npy"), "--out", model.parent)


def seed(build: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_seeds(build / "umiak", Path(folder))
        for target, suffix in SUFFIXES.items():
            corpus = build / "corpus" / target
            corpus.mkdir(parents=True, exist_ok=True)
            for file in Path(folder).rglob(f"*{suffix}"):
                shutil.copy(file, corpus / "-".join(file.relative_to(folder).parts))


def survives(build: Path, target: str, seconds: int) -> bool:
    options = [f"-max_total_time={seconds}", "-timeout=10", f"-artifact_prefix={build}/{target}-"]
    command = [str(build / f"fuzz_{target}"), *options, str(build / "corpus" / target)]
    return subprocess.run(command, check=False).returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a folder built with -DUMIAK_FUZZ=ON")
    parser.add_argument("targets", nargs="*", help=f"of {', '.join(SUFFIXES)}; all if none")
    parser.add_argument("--seconds", type=int, default=600, help="for each target")
    given = parser.parse_intermixed_args()
    if unknown := set(given.targets) - set(SUFFIXES):
        parser.error(f"there is no target {', '.join(sorted(unknown))}")
    seed(given.build)
    targets = given.targets or SUFFIXES
    if failed := [name for name in targets if not survives(given.build, name, given.seconds)]:
        sys.exit(f"found a fault in: {', '.join(failed)}")


if __name__ == "__main__":
    main()
