"""`paddle.inference`: running a saved model of any era."""

from .. import version as _version
from .config import Config
from .handles import Tensor
from .kinds import DataType, PlaceType, PrecisionType, get_num_bytes_of_data_type
from .predictor import Predictor, PredictorPool, create_predictor

__all__ = [
    "Config",
    "DataType",
    "PlaceType",
    "PrecisionType",
    "Predictor",
    "PredictorPool",
    "Tensor",
    "create_predictor",
    "get_num_bytes_of_data_type",
    "get_trt_compile_version",
    "get_trt_runtime_version",
    "get_version",
]


def get_version() -> str:
    """The version of Paddle's API and umiak's own, one a line."""
    return f"version: {_version.full_version}\ncommit: {_version.commit}\n"


def get_trt_compile_version() -> tuple[int, int, int]:
    """Zeros, as in any build without TensorRT."""
    return (0, 0, 0)


get_trt_runtime_version = get_trt_compile_version
