"""Paddle 3.2, on the inference rows. Paddle 3.3.1's oneDNN path fails on the OCR models."""

from __future__ import annotations

import paddle

from .predicting import inference_workloads


def describe() -> str:
    return f"Paddle {paddle.__version__}"


def set_threads(count: int) -> None:
    """Each predictor is given its thread count as it is opened."""


WORKLOADS = inference_workloads("paddle32")
