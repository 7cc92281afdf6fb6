"""PaddlePaddle itself."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import paddle

from inputs import Array

from . import paddle_api


def describe() -> str:
    return f"Paddle {paddle.__version__}"


def set_threads(count: int) -> None:
    paddle.base.core.set_num_threads(count)


def to_numpy(x: Any) -> Array:
    return np.asarray(x.numpy())


def ragged(rows: Array, lengths: Array) -> tuple[Any, Callable[[Any], Any]]:
    """Eager Paddle has no ragged tensors: each row's sequence number travels beside it."""
    segments = paddle.to_tensor(np.repeat(np.arange(len(lengths)), lengths))
    return paddle.to_tensor(rows), lambda x: paddle.geometric.segment_mean(x, segments)


WORKLOADS = paddle_api.workloads(ragged)
# Paddle's sparse Adam corrects its bias one step ahead, so its losses match nobody else's.
del WORKLOADS["text classifier step"]["sparse"]
WORKLOADS["text classifier step"]["multi-tensor"] = partial(
    paddle_api.text_step, ragged, use_multi_tensor=True
)
WORKLOADS["MLP step"]["multi-tensor"] = partial(paddle_api.mlp_step, use_multi_tensor=True)
