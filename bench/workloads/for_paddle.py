"""PaddlePaddle itself."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import paddle

from inputs import Array, averaging, padded

from . import PLAIN, Call, paddle_api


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


def average_over(real: Array) -> Callable[[Any], Any]:
    shares = paddle.to_tensor(averaging(real))
    return lambda y: (shares @ y).squeeze(1)


def padded_gru_step(x: Array, lengths: Array, **rest: Any) -> Call:
    x, real = padded(x, lengths)
    counts = paddle.to_tensor(lengths)
    return paddle_api.gru_step(average_over(real), x=x, sequence_length=counts, **rest)


def masked_encoder_step(x: Array, lengths: Array, **rest: Any) -> Call:
    x, real = padded(x, lengths)
    mask = paddle.to_tensor(np.where(real, 0, -1e9).astype(np.float32)[:, None, None])
    return paddle_api.encoder_step(average_over(real), x=x, src_mask=mask, **rest)


WORKLOADS = paddle_api.workloads(ragged)
WORKLOADS["ragged GRU step"] = {PLAIN: padded_gru_step}
WORKLOADS["ragged Transformer step"] = {PLAIN: masked_encoder_step}
# Paddle's sparse Adam corrects its bias one step ahead, so its losses match nobody else's.
del WORKLOADS["text classifier step"]["sparse"]
WORKLOADS["text classifier step"]["multi-tensor"] = partial(
    paddle_api.text_step, ragged, use_multi_tensor=True
)
WORKLOADS["MLP step"]["multi-tensor"] = partial(paddle_api.mlp_step, use_multi_tensor=True)
