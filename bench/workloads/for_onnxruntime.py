"""ONNX Runtime, on the inference rows."""

from __future__ import annotations

import onnxruntime

from .predicting import inference_workloads


def describe() -> str:
    return f"ONNX Runtime {onnxruntime.__version__}"


def set_threads(count: int) -> None:
    """Each predictor is given its thread count as it is opened."""


WORKLOADS = inference_workloads("onnxruntime")
