"""The names of Paddle's own extension module that programs use."""

from collections.abc import Sequence
from typing import Any

from .._C import Tensor
from ..device import CPUPlace, CUDAPlace, CustomPlace, PlaceLike, as_place, is_compiled_with_cuda
from ..framework.dtypes import dtype
from ..inference import Config as AnalysisConfig
from ..inference import DataType as PaddleDType
from ..inference import PlaceType as PaddlePlace
from ..inference import Predictor as PaddleInferPredictor
from ..inference import PredictorPool, create_predictor
from ..inference import Tensor as PaddleInferTensor
from ..inference import Tensor as ZeroCopyTensor
from ..inference.older import (
    AnalysisPredictor,
    NativeConfig,
    PaddleBuf,
    PaddleTensor,
    create_paddle_predictor,
)
from ..inference.older import AnalysisPredictor as NativePaddlePredictor
from ..inference.older import AnalysisPredictor as PaddlePredictor
from ..inference.switches import PassBuilder as PaddlePassBuilder
from ..static import Scope

__all__ = [
    "AnalysisConfig",
    "AnalysisPredictor",
    "CPUPlace",
    "CUDAPlace",
    "CustomPlace",
    "DataType",
    "DenseTensor",
    "EOFException",
    "LoDTensor",
    "NativeConfig",
    "NativePaddlePredictor",
    "PaddleBuf",
    "PaddleDType",
    "PaddleInferPredictor",
    "PaddleInferTensor",
    "PaddlePassBuilder",
    "PaddlePlace",
    "PaddlePredictor",
    "PaddleTensor",
    "PredictorPool",
    "Scope",
    "VarDesc",
    "ZeroCopyTensor",
    "create_paddle_predictor",
    "create_predictor",
    "is_bfloat16_supported",
    "is_compiled_with_cuda",
    "is_float16_supported",
]

DataType = dtype
DenseTensor = Tensor


class _AnyTensor(type):
    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, Tensor)


class LoDTensor(Tensor, metaclass=_AnyTensor):
    """Makes a tensor with no data yet, and with these lengths of sequences. Any Tensor is one."""

    def __new__(cls, recursive_sequence_lengths: Sequence[Sequence[int]] = ()) -> Any:
        tensor = Tensor()
        if len(recursive_sequence_lengths):
            tensor.set_recursive_sequence_lengths(recursive_sequence_lengths)
        return tensor


class EOFException(Exception):
    """Raised by a run whose reader has no more batches."""


class VarDesc:
    VarType = dtype


def is_float16_supported(place: PlaceLike) -> bool:
    """Whether the place computes in half types, as the CPU does."""
    return as_place(place).is_cpu_place()


is_bfloat16_supported = is_float16_supported
