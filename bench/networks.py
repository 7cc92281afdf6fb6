"""The networks whose training steps are timed: their sizes, first weights and arithmetic.

Weights are in Paddle's layouts. Each network ends in a linear head over `CLASSES`.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.random import RandomState

from inputs import Array, linear, normal, sequence_lengths

CLASSES = 10
RATE = 1e-3


def batch_and_head(rng: RandomState, shape: tuple[int, ...], features: int) -> dict[str, Any]:
    return {
        "x": normal(rng, *shape),
        "labels": rng.randint(0, CLASSES, shape[0], np.int64),
        "head": linear(rng, features, CLASSES),
    }


class Block(NamedTuple):
    """A convolution that pads to keep the size, batch norm, ReLU, and perhaps a 2x2 max pool."""

    channels: int
    kernel: int
    stride: int = 1
    groups: int = 1
    pools: bool = False


class ConvNet(NamedTuple):
    images: tuple[int, int, int, int]
    blocks: tuple[Block, ...]
    averages: bool  # over the last image, where the head would otherwise see all of it

    def layers(self) -> list[tuple[tuple[int, ...], int]]:
        """Each block's weight shape, and the side of its convolution's result."""
        _, channels, side, _ = self.images
        layers: list[tuple[tuple[int, ...], int]] = []
        for block in self.blocks:
            side //= block.stride
            layers.append(
                ((block.channels, channels // block.groups, block.kernel, block.kernel), side)
            )
            channels, side = block.channels, side // (1 + block.pools)
        return layers

    def inputs(self, rng: RandomState) -> dict[str, Any]:
        last, layers = self.blocks[-1], self.layers()
        pixels = 1 if self.averages else (layers[-1][1] // (1 + last.pools)) ** 2
        weights = [normal(rng, *shape, scale=np.prod(shape[1:]) ** -0.5) for shape, _ in layers]
        batch = batch_and_head(rng, self.images, last.channels * pixels)
        return {**batch, "blocks": list(zip(self.blocks, weights)), "averages": self.averages}

    def flops(self) -> int:
        """Each layer has three products, but the first needs no gradient for its input."""
        products = [
            2 * self.images[0] * side**2 * int(np.prod(shape)) for shape, side in self.layers()
        ]
        return 3 * sum(products) - products[0]


CNN = ConvNet((64, 1, 28, 28), (Block(24, 3, pools=True), Block(48, 3, pools=True)), False)
MOBILE = ConvNet(
    (16, 3, 96, 96),
    (
        Block(32, 3, stride=2),
        *(Block(32, 3, groups=32), Block(64, 1)),
        *(Block(64, 3, stride=2, groups=64), Block(112, 1)),
        *(Block(112, 3, groups=112), Block(112, 1)),
    ),
    True,
)

LSTM_INPUT = (32, 60, 100)
LSTM_FLOPS = 5 * 2 * int(np.prod(LSTM_INPUT)) * 4 * LSTM_INPUT[2]  # x needs no gradient


def recurrent_weights(rng: RandomState, gates: int, width: int) -> list[Array]:
    shapes = [(gates * width, width)] * 2 + [(gates * width,)] * 2
    return [normal(rng, *shape, scale=0.5 * width**-0.5) for shape in shapes]


def lstm_inputs(rng: RandomState) -> dict[str, Any]:
    width = LSTM_INPUT[2]
    weights = recurrent_weights(rng, 4, width)
    return {**batch_and_head(rng, LSTM_INPUT, width), "weights": weights}


SEQUENCES, TOKENS, WIDTH, HEADS, HIDDEN = 30, 50, 200, 4, 800


def encoder_flops(lengths: Iterable[int]) -> int:
    """Three products for each matrix, but the three projections of x need no gradient for it."""
    return sum(2 * int(n) * WIDTH * (9 * WIDTH + 6 * HIDDEN + 6 * int(n)) for n in lengths)


def encoder_weights(rng: RandomState) -> dict[str, Any]:
    return {
        "attention": [linear(rng, WIDTH, WIDTH) for _ in ("query", "key", "value", "out")],
        "feed_forward": [linear(rng, WIDTH, HIDDEN), linear(rng, HIDDEN, WIDTH)],
    }


def encoder_inputs(rng: RandomState) -> dict[str, Any]:
    return {**batch_and_head(rng, (SEQUENCES, TOKENS, WIDTH), WIDTH), **encoder_weights(rng)}


def ragged_lengths(rows: int) -> Array:
    """32 sequences, which padding would make about 60% empty."""
    return sequence_lengths(RandomState(0), 32, rows, spread=0.55)


def ragged_batch_and_head(
    rng: RandomState, lengths: Array, width: int, features: int
) -> dict[str, Any]:
    return {
        "x": normal(rng, lengths.sum(), width),
        "lengths": lengths,
        "labels": rng.randint(0, CLASSES, len(lengths), np.int64),
        "head": linear(rng, features, CLASSES),
    }


GRU_LENGTHS, GRU_WIDTH = ragged_lengths(650), 100
GRU_FLOPS = 2 * 5 * 2 * int(GRU_LENGTHS.sum()) * 3 * GRU_WIDTH**2  # both ways, as for the LSTM


def gru_inputs(rng: RandomState) -> dict[str, Any]:
    weights = [*recurrent_weights(rng, 3, GRU_WIDTH), *recurrent_weights(rng, 3, GRU_WIDTH)]
    return {**ragged_batch_and_head(rng, GRU_LENGTHS, GRU_WIDTH, 2 * GRU_WIDTH), "weights": weights}


ENCODER_LENGTHS = ragged_lengths(1_100)


def ragged_encoder_inputs(rng: RandomState) -> dict[str, Any]:
    return {**ragged_batch_and_head(rng, ENCODER_LENGTHS, WIDTH, WIDTH), **encoder_weights(rng)}
