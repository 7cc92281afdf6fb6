"""Random inputs. They come from `RandomState`, whose stream is the same in every NumPy version, so
each worker makes identical ones for itself."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray

Array = NDArray[Any]
Inputs = Callable[[RandomState], dict[str, Any]]


def normal(rng: RandomState, *shape: int, scale: float = 1.0) -> Array:
    return rng.normal(0.0, scale, shape).astype(np.float32)


def normals(**shapes: tuple[int, ...]) -> Inputs:
    return lambda rng: {name: normal(rng, *shape) for name, shape in shapes.items()}


def sequence_lengths(rng: RandomState, count: int, total: int) -> Array:
    """Log-normal lengths that sum to `total`. Padding would be about 60% of a batch of 128."""
    shares = rng.lognormal(0.0, 0.35, count)
    lengths: Array = 1 + rng.multinomial(total - count, shares / shares.sum())
    return lengths.astype(np.int64)


def linear(rng: RandomState, inputs: int, outputs: int) -> tuple[Array, Array]:
    return normal(rng, inputs, outputs, scale=inputs**-0.5), normal(rng, outputs, scale=0.1)
