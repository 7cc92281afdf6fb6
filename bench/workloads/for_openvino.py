"""OpenVINO, on the inference rows."""

from __future__ import annotations

import openvino

from .predicting import inference_workloads


def describe() -> str:
    return f"OpenVINO {openvino.__version__.partition('-')[0]}"


def set_threads(count: int) -> None:
    """Each predictor is given its thread count as it is opened."""


WORKLOADS = inference_workloads("openvino")
