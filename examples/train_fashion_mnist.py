"""Trains a small CNN on Fashion-MNIST with `paddle.Model`. It runs unchanged on Paddle.

python -m umiak examples/train_fashion_mnist.py /usr/share/datasets/fashion-mnist
python -m umiak examples/train_fashion_mnist.py          downloads the images (30 MB)
"""

from __future__ import annotations

import argparse
import math
from pathlib import Path
from typing import Any

import paddle
from paddle import nn
from paddle.vision import datasets, transforms

BATCH_SIZE = 128
LEARNING_RATE = 0.002
PIXEL_MEAN, PIXEL_DEVIATION = 72.9, 90.0


def make_network() -> Any:
    def stage(inputs: int, outputs: int) -> list[Any]:
        convolution = nn.Conv2D(inputs, outputs, 3, padding=1, bias_attr=False)
        return [convolution, nn.BatchNorm2D(outputs), nn.MaxPool2D(2), nn.ReLU()]

    return nn.Sequential(
        *stage(1, 32),
        *stage(32, 64),
        nn.Flatten(),
        nn.Linear(64 * 7 * 7, 128, bias_attr=False),
        nn.BatchNorm1D(128),
        nn.ReLU(),
        nn.Dropout(0.2),
        nn.Linear(128, 10),
    )


def load(folder: Path | None, mode: str, limit: int | None) -> Any:
    prefix = "train" if mode == "train" else "t10k"
    images, labels = (
        folder and str(folder / f"{prefix}-{kind}-ubyte.gz")
        for kind in ("images-idx3", "labels-idx1")
    )
    normalize = transforms.Normalize([PIXEL_MEAN], [PIXEL_DEVIATION])
    dataset = datasets.FashionMNIST(images, labels, mode, normalize, backend="cv2")  # as arrays
    return paddle.io.Subset(dataset, range(len(dataset))[:limit])


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", nargs="?", type=Path, help="where the four .gz files are")
    parser.add_argument("--epochs", type=positive, default=3)
    parser.add_argument("--limit", type=positive, help="use only this many images of each set")
    options = parser.parse_args()
    try:
        training, test = (load(options.folder, mode, options.limit) for mode in ("train", "test"))
    except (OSError, RuntimeError, ValueError) as error:
        parser.exit(1, f"cannot load Fashion-MNIST: {error}\n")

    paddle.seed(0)
    model = paddle.Model(make_network())
    steps = options.epochs * math.ceil(len(training) / BATCH_SIZE)
    schedule = paddle.optimizer.lr.CosineAnnealingDecay(LEARNING_RATE, steps)
    optimizer = paddle.optimizer.Adam(schedule, parameters=model.parameters())
    model.prepare(optimizer, nn.CrossEntropyLoss(), paddle.metric.Accuracy())
    model.fit(training, batch_size=BATCH_SIZE, epochs=options.epochs, verbose=1)
    results = model.evaluate(test, batch_size=BATCH_SIZE, verbose=0)
    print(f"test accuracy: {results['acc']:.2%}")


if __name__ == "__main__":
    main()
