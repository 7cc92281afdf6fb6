"""The rows of the benchmark: what each computes, from which inputs, and the least it can cost."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import RandomState

import networks
from inputs import Inputs, linear, normal, normals, sequence_lengths
from sentences import SENTENCES

FLOAT = 4  # bytes
TOLERANCE = 1e-4  # room for float32 sums taken in another order
SCALE = 10  # times the usual size, at which growth is measured
TINY_ADDS = 100  # in one call, so that the harness's own call does not show in the time
TINY_LAYERS = 10  # a multiply and an add each
MLP_BATCH, MLP_WIDTHS = 64, (784, 200, 100, 10)
MLP_RATE, TEXT_RATE = 1e-3, 1e-2
TEXT_EPSILON = 1e-12  # too small to matter, since PyTorch's sparse Adam adds it in another place


@dataclass(frozen=True)
class Row:
    name: str
    work: str
    inputs: Inputs
    flops: int = 0
    traffic: int = 0  # bytes that any op-by-op implementation has to read or write
    repeats: int = 1  # how many times one call does the work
    checked_calls: int = 1  # a step's later losses depend on its gradients and its optimizer
    tolerance: float = TOLERANCE
    built_once: bool = False  # rather than for each turn
    calls_per_process: int = 0  # if each call needs inputs that its process has not seen


def diagonal_inputs(rng: RandomState) -> dict[str, Any]:
    # Positive values keep the sum well conditioned, and large fills make the diagonal show in it.
    return {
        "x": rng.uniform(0, 1, (1024, 128, 128)).astype(np.float32),
        "fill": rng.uniform(0, 100, (1024, 128)).astype(np.float32),
    }


def pool_inputs(rng: RandomState) -> dict[str, Any]:
    return {
        "x": normal(rng, 50_000, 100),
        "lengths": sequence_lengths(rng, 2_000, 50_000),
        "upstream": normal(rng, 2_000, 100),
    }


def text_inputs(rng: RandomState) -> dict[str, Any]:
    return {
        "tokens": rng.randint(0, 5_000, 3_200, np.int64),
        "lengths": sequence_lengths(rng, 128, 3_200),
        "labels": rng.randint(0, 20, 128, np.int64),
        "table": normal(rng, 5_000, 50, scale=0.1),
        "head": linear(rng, 50, 20),
    }


def mlp_inputs(rng: RandomState) -> dict[str, Any]:
    return {
        "x": normal(rng, MLP_BATCH, MLP_WIDTHS[0]),
        "labels": rng.randint(0, MLP_WIDTHS[-1], MLP_BATCH, np.int64),
        "layers": [linear(rng, *widths) for widths in zip(MLP_WIDTHS, MLP_WIDTHS[1:])],
    }


def mlp_flops() -> int:
    """Each layer has three products, but the first needs no gradient for its input."""
    products = [2 * MLP_BATCH * m * n for m, n in zip(MLP_WIDTHS, MLP_WIDTHS[1:])]
    return 3 * sum(products) - products[0]


ROWS = (
    Row("tiny add", "8 values", normals(a=(8,), b=(8,)), repeats=TINY_ADDS),
    Row(
        "tiny backward",
        "20 elementwise ops on 8 values, and back",
        normals(x=(8,), scale=(8,), shift=(8,)),
    ),
    Row(
        "large add",
        "12 M values, into a new tensor",
        normals(a=(3_000, 4_000), b=(3_000, 4_000)),
        traffic=3 * 12_000_000 * FLOAT,
    ),
    Row("tanh", "0.5 M values", normals(x=(500, 1_000))),
    Row(
        "column sum",
        "[3000, 2000] over axis 0",
        normals(x=(3_000, 2_000)),
        traffic=6_000_000 * FLOAT,
    ),
    Row("softmax", "2,000 rows of 1,000", normals(x=(2_000, 1_000)), traffic=2 * 2_000_000 * FLOAT),
    Row(
        "transpose",
        "[2000, 2000], made contiguous",
        normals(x=(2_000, 2_000)),
        traffic=2 * 4_000_000 * FLOAT,
    ),
    Row(
        "square matmul",
        "1,000 each way",
        normals(a=(1_000, 1_000), b=(1_000, 1_000)),
        flops=2 * 1_000**3,
    ),
    Row(
        "few-row matmul",
        "[16, 768] by [768, 768]",
        normals(a=(16, 768), b=(768, 768)),
        flops=2 * 16 * 768 * 768,
    ),
    Row(
        "diagonal fill",
        "[1024, 128, 128]: scale, fill in place, sum, gradient",
        diagonal_inputs,
        traffic=4 * 1024 * 128 * 128 * FLOAT,  # read x, write y, read y, write the gradient
    ),
    Row(
        "sequence pool",
        "average of 2,000 sequences, 50,000 rows of 100, and its gradient",
        pool_inputs,
        traffic=2 * (50_000 + 2_000) * 100 * FLOAT,
    ),
    Row(
        "text classifier step",
        "128 sequences: embedding (5,000 by 50), average, linear, Adam",
        text_inputs,
        checked_calls=8,
    ),
    Row(
        "MLP step",
        "batch 64, 784-200-100-10, Adam",
        mlp_inputs,
        flops=mlp_flops(),
        checked_calls=8,
    ),
    Row(
        "CNN step",
        "64 images of 28x28: two conv, batch norm and pool blocks, Adam",
        networks.CNN.inputs,
        flops=networks.CNN.flops(),
        checked_calls=4,
    ),
    Row(
        "mobile CNN step",
        "16 images of 96x96: a stem, three depthwise and pointwise blocks, Adam",
        networks.MOBILE.inputs,
        flops=networks.MOBILE.flops(),
        checked_calls=4,
    ),
    Row(
        "LSTM step",
        "32 sequences of 60, width 100, Adam",
        networks.lstm_inputs,
        flops=networks.LSTM_FLOPS,
        checked_calls=4,
    ),
    Row(
        "Transformer step",
        "one encoder layer, 30 sequences of 50, width 200, Adam",
        networks.encoder_inputs,
        flops=networks.encoder_flops([networks.TOKENS] * networks.SEQUENCES),
        checked_calls=4,
    ),
    Row(
        "ragged GRU step",
        "both directions, 32 sequences, 650 rows, width 100, Adam",
        networks.gru_inputs,
        flops=networks.GRU_FLOPS,
        checked_calls=4,
    ),
    Row(
        "ragged Transformer step",
        "one encoder layer, 32 sequences, 1,100 rows, width 200, Adam; peers pad and mask",
        networks.ragged_encoder_inputs,
        flops=networks.encoder_flops(networks.ENCODER_LENGTHS),
        checked_calls=4,
    ),
    Row(
        "jieba",
        f"paddle mode: {len(SENTENCES)} sentences, one at a time, of "
        f"{sum(map(len, SENTENCES))} characters in all",
        lambda rng: {"sentences": SENTENCES},
    ),
)
