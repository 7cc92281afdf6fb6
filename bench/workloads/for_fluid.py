"""Paddle 1.8, the last that runs jieba's paddle mode. It needs Python 3.7."""

from __future__ import annotations

import paddle
import paddle.fluid

from . import PLAIN, Workloads
from .segmenting import segment


def describe() -> str:
    return f"Paddle {paddle.__version__}"


def set_threads(count: int) -> None:
    paddle.fluid.core.set_num_threads(count)


WORKLOADS: Workloads = {"jieba": {PLAIN: segment}}
