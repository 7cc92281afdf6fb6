"""umiak, standing in for Paddle."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

import umiak
from inputs import Array

from . import Workloads


def describe() -> str:
    return f"umiak {umiak.version.umiak} ({umiak.runtime.instruction_set()})"


def set_threads(count: int) -> None:
    """umiak takes its thread count from the environment."""
    if umiak.runtime.num_threads() != count:
        raise RuntimeError(f"umiak runs {umiak.runtime.num_threads()} threads, not {count}")


def to_numpy(x: Any) -> Array:
    return np.asarray(x.numpy())


def ragged(rows: Array, lengths: Array) -> tuple[Any, Callable[[Any], Any]]:
    pool = umiak.static.nn.sequence_pool
    return umiak.ragged.from_lengths(rows, lengths), lambda x: pool(x, "average")


umiak.install_as_paddle()  # before the shared code says `import paddle`
WORKLOADS: Workloads = import_module(".paddle_api", __package__).workloads(ragged)
