"""How each framework opens a saved model and runs it, from an array to an array of the caller's.

A cold start is timed through this module, so each framework is imported only when it is used.
"""

from __future__ import annotations

import os
from functools import partial
from importlib import import_module
from typing import Any, Callable

Predict = Callable[[Any], Any]
# Takes a model's path without its suffix, and the input's shape if that never changes.
Opener = Callable[[str, "tuple[int, ...] | None"], Predict]

ONEDNN, STATIC = "oneDNN", "static"


def threads() -> int:
    return int(os.environ["OMP_NUM_THREADS"])


def open_paddle(package: str, onednn: bool, model: str, shape: object) -> Predict:
    inference = import_module(f"{package}.inference")
    config = inference.Config(f"{model}.pdmodel", f"{model}.pdiparams")
    config.disable_glog_info()
    config.enable_memory_optim()
    config.set_cpu_math_library_num_threads(threads())
    if onednn:
        config.enable_mkldnn()
        if shape is None:
            config.set_mkldnn_cache_capacity(10)  # without a cap, new shapes are slower
    else:
        config.disable_mkldnn()
    predictor = inference.create_predictor(config)
    source = predictor.get_input_handle(predictor.get_input_names()[0])
    result = predictor.get_output_handle(predictor.get_output_names()[0])

    def predict(x: Any) -> Any:
        source.copy_from_cpu(x)
        predictor.run()
        return result.copy_to_cpu()

    return predict


def open_onnxruntime(model: str, shape: object) -> Predict:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads()
    session = onnxruntime.InferenceSession(f"{model}.onnx", options, ["CPUExecutionProvider"])
    name = session.get_inputs()[0].name
    return lambda x: session.run(None, {name: x})[0]


def open_openvino(static: bool, model: str, shape: tuple[int, ...] | None) -> Predict:
    import openvino

    core = openvino.Core()
    graph = core.read_model(f"{model}.onnx")
    if static:
        graph.reshape(shape)
    settings = {
        "INFERENCE_PRECISION_HINT": "f32",  # the default is 16 bits on a CPU that has them
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_NUM_THREADS": threads(),
        "ENABLE_HYPER_THREADING": True,  # or it would leave one of two sibling cores idle
    }
    request = core.compile_model(graph, "CPU", settings).create_infer_request()
    return lambda x: request.infer(x, share_inputs=True)[0]


# By framework, then variant.
OPENERS: dict[str, dict[str, Opener]] = {
    "umiak": {"": partial(open_paddle, "umiak", True)},
    "paddle32": {
        ONEDNN: partial(open_paddle, "paddle", True),
        "no oneDNN": partial(open_paddle, "paddle", False),
    },
    "onnxruntime": {"": open_onnxruntime},
    "openvino": {STATIC: partial(open_openvino, True), "dynamic": partial(open_openvino, False)},
}
