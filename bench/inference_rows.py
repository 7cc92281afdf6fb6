"""The rows that run a saved model. `export_models.py` makes the models."""

from __future__ import annotations

from typing import Any, Callable

import numpy as np
from numpy.random import RandomState

from inputs import Array, normal
from peers import MODELS_FOLDER
from rows import Row

TOLERANCE = 1e-3  # rounding grows through dozens of layers
RECOGNISER_TOLERANCE = 1e-2  # after its softmax, the peers are nearly 1e-3 from one another
LINE_HEIGHT = 48
RECOGNISER_STRIDE = 8  # widths that are closer than this have the same shapes in the last layers
RECOGNISER_FLOPS_PER_COLUMN = 4_270_000
NARROWEST, WIDTH_TRIPLES = 104, 21  # only an odd number of triples can have equal sums


def print_like(rng: RandomState, count: int, height: int, width: int, dot: int) -> Array:
    """Lines of random black glyphs, 5 by 7 dots each, on white. In noise, OCR would find nothing,
    and outputs of nearly zero would check little."""
    lines, glyphs = height // (12 * dot) + 1, width // (6 * dot) + 1
    ink = np.zeros((count, 1, lines, 12, glyphs, 6), bool)
    ink[:, :, :, 2:9, :, :5] = rng.uniform(size=(count, 1, lines, 7, glyphs, 5)) < 0.5
    ink = ink.reshape(count, 1, lines * 12, glyphs * 6).repeat(dot, 2).repeat(dot, 3)
    return np.where(ink[..., :height, :width], -1, 1).astype(np.float32).repeat(3, 1)


def text_lines(rng: RandomState, count: int, width: int) -> Array:
    return print_like(rng, count, LINE_HEIGHT, width, dot=4)


def width_triples() -> list[tuple[int, ...]]:
    """A narrow, a middling and a wide line for each call. No width comes twice, and every triple
    has the same sum, so that every call has the same work."""
    count, half = WIDTH_TRIPLES, WIDTH_TRIPLES // 2
    pairs = [(first, (first + half) % count) for first in range(count)]
    ranks = [(a, count + b, 2 * count + 3 * half - a - b) for a, b in pairs]
    return [tuple(NARROWEST + RECOGNISER_STRIDE * rank for rank in triple) for triple in ranks]


def new_width_inputs(rng: RandomState) -> dict[str, Any]:
    calls = [[text_lines(rng, 1, width) for width in triple] for triple in width_triples()]
    return {"model": str(MODELS_FOLDER / "recogniser"), "calls": calls}


def fixed_size(
    name: str,
    work: str,
    model: str,
    x: Callable[[RandomState], Array],
    flops: int,
    tolerance: float = TOLERANCE,
) -> Row:
    def inputs(rng: RandomState) -> dict[str, Any]:
        return {"model": str(MODELS_FOLDER / model), "x": x(rng)}

    return Row(name, work, inputs, flops, tolerance=tolerance, built_once=True)


# The arithmetic is that of the convolutions and matrix products, each done directly.
DETECTOR = fixed_size(
    "OCR detector",
    "PP-OCRv4, one page of 608x704",
    "detector",
    lambda rng: print_like(rng, 1, 608, 704, dot=3),
    flops=4_810_000_000,
)
INFERENCE_ROWS = (
    DETECTOR,
    fixed_size(
        "OCR recogniser",
        "PP-OCRv4, 6 lines of 48x320",
        "recogniser",
        lambda rng: text_lines(rng, 6, 320),
        flops=6 * 320 * RECOGNISER_FLOPS_PER_COLUMN,
        tolerance=RECOGNISER_TOLERANCE,
    ),
    fixed_size(
        "OCR classifier",
        "6 lines of 48x192",
        "classifier",
        lambda rng: text_lines(rng, 6, 192),
        flops=196_000_000,
    ),
    Row(
        "new widths",
        "the recogniser on 3 single lines, each of a width not seen before",
        new_width_inputs,
        flops=sum(width_triples()[0]) * RECOGNISER_FLOPS_PER_COLUMN,
        tolerance=RECOGNISER_TOLERANCE,
        built_once=True,
        calls_per_process=WIDTH_TRIPLES,
    ),
    fixed_size(
        "ResNet-18",
        "1 image of 224x224",
        "resnet18",
        lambda rng: normal(rng, 1, 3, 224, 224),
        flops=3_630_000_000,
    ),
    fixed_size(
        "MobileNetV2",
        "1 image of 224x224",
        "mobilenet_v2",
        lambda rng: normal(rng, 1, 3, 224, 224),
        flops=600_000_000,
    ),
    fixed_size(
        "encoder",
        "4 layers of width 312, 100 tokens",
        "encoder",
        lambda rng: normal(rng, 1, 100, 312),
        flops=960_000_000,
    ),
)
