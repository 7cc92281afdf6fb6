"""Random inputs. They come from `RandomState`, whose stream is the same in every NumPy version, so
each worker makes identical ones for itself."""

from __future__ import annotations

from typing import Any, Callable

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray

Array = NDArray[Any]
Inputs = Callable[[RandomState], "dict[str, Any]"]


def normal(rng: RandomState, *shape: int, scale: float = 1.0) -> Array:
    return rng.normal(0.0, scale, shape).astype(np.float32)


def normals(**shapes: tuple[int, ...]) -> Inputs:
    return lambda rng: {name: normal(rng, *shape) for name, shape in shapes.items()}


def sequence_lengths(rng: RandomState, count: int, total: int, spread: float = 0.35) -> Array:
    """Log-normal lengths that sum to `total`. By default, padding would be
    about 60% of a batch of 128."""
    shares = rng.lognormal(0.0, spread, count)
    lengths: Array = 1 + rng.multinomial(total - count, shares / shares.sum())
    return lengths.astype(np.int64)


def padded(rows: Array, lengths: Array) -> tuple[Array, Array]:
    """The rows as [sequences, longest, width], and which of those steps are real."""
    real = np.arange(lengths.max()) < lengths[:, None]
    batch = np.zeros((*real.shape, rows.shape[1]), rows.dtype)
    batch[real] = rows
    return batch, real


def averaging(real: Array) -> Array:
    """[sequences, 1, longest] weights, whose product with a padded batch averages each sequence."""
    return np.asarray(real / real.sum(1, keepdims=True), np.float32)[:, None]


def linear(rng: RandomState, inputs: int, outputs: int) -> tuple[Array, Array]:
    return normal(rng, inputs, outputs, scale=inputs**-0.5), normal(rng, outputs, scale=0.1)
