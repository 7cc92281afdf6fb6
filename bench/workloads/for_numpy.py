"""NumPy, on the rows that need no gradient."""

from __future__ import annotations

import numpy as np

from inputs import Array

from . import PLAIN, Workloads
from .operators import operator_workloads, unary


def describe() -> str:
    return f"NumPy {np.__version__}"


def set_threads(count: int) -> None:
    """NumPy's BLAS takes its thread count from the environment."""


def to_numpy(x: Array) -> Array:
    return x


def softmax(x: Array) -> Array:
    y: Array = x - x.max(axis=-1, keepdims=True)
    np.exp(y, out=y)
    y /= y.sum(axis=-1, keepdims=True)
    return y


WORKLOADS: Workloads = {
    **operator_workloads(np.array),
    "tanh": {PLAIN: unary(np.array, np.tanh)},
    "column sum": {PLAIN: unary(np.array, lambda x: x.sum(axis=0))},
    "softmax": {PLAIN: unary(np.array, softmax)},
    "transpose": {PLAIN: unary(np.array, lambda x: np.ascontiguousarray(x.T))},
}
