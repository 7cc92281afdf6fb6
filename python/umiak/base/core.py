"""The names of Paddle's own extension module that programs use."""

from .._C import Tensor
from ..device import CPUPlace, CUDAPlace, CustomPlace, PlaceLike, as_place, is_compiled_with_cuda
from ..framework.dtypes import dtype
from ..static import Scope

__all__ = [
    "CPUPlace",
    "CUDAPlace",
    "CustomPlace",
    "DataType",
    "DenseTensor",
    "EOFException",
    "LoDTensor",
    "Scope",
    "VarDesc",
    "is_bfloat16_supported",
    "is_compiled_with_cuda",
    "is_float16_supported",
]

DataType = dtype
DenseTensor = LoDTensor = Tensor


class EOFException(Exception):
    """Raised by a run whose reader has no more batches."""


class VarDesc:
    VarType = dtype


def is_float16_supported(place: PlaceLike) -> bool:
    """Whether the place computes in half types, as the CPU does."""
    return as_place(place).is_cpu_place()


is_bfloat16_supported = is_float16_supported
