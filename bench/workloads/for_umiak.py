"""umiak, standing in for Paddle."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np

import umiak
from inputs import Array

from . import PLAIN, Call, Device, Workloads
from .predicting import inference_workloads
from .segmenting import segment


def describe() -> str:
    return f"umiak {umiak.version.umiak} ({umiak.runtime.instruction_set()})"


def set_threads(count: int) -> None:
    """umiak takes its thread count from the environment."""
    if umiak.runtime.num_threads() != count:
        raise RuntimeError(f"umiak runs {umiak.runtime.num_threads()} threads, not {count}")


def use_device(kind: str) -> Device | None:
    if f"{kind}:0" not in umiak.device.get_available_device():
        return None
    umiak.set_device(kind)
    model = umiak.device.get_device_properties().name
    return Device(model, partial(umiak.device.Event, enable_timing=True))


def to_numpy(x: Any) -> Array:
    return np.asarray((x.astype("float32") if x.dtype == umiak.bfloat16 else x).numpy())


def ragged(rows: Array, lengths: Array) -> tuple[Any, Callable[[Any], Any]]:
    pool = umiak.static.nn.sequence_pool
    return umiak.ragged.from_lengths(rows, lengths), lambda x: pool(x, "average")


def ragged_step(step: Callable[..., Call], x: Array, lengths: Array, **rest: Any) -> Call:
    batch, average = ragged(x, lengths)
    return step(average, x=batch, **rest)


umiak.install_as_paddle()  # before the shared code says `import paddle`
paddle_api = import_module(".paddle_api", __package__)
WORKLOADS: Workloads = {
    **paddle_api.workloads(ragged),
    **inference_workloads("umiak"),
    "ragged GRU step": {PLAIN: partial(ragged_step, paddle_api.gru_step)},
    "ragged Transformer step": {PLAIN: partial(ragged_step, paddle_api.encoder_step)},
    "jieba": {PLAIN: segment} if find_spec("jieba") else {},
}
