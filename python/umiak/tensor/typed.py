"""`FloatTensor` and its kin, which make tensors of one dtype."""

from __future__ import annotations

from typing import Any, Callable

from .._C import Tensor
from ..framework import dtypes
from ._arguments import documented
from .creation import empty, to_tensor

__all__ = [
    "BFloat16Tensor",
    "BoolTensor",
    "ByteTensor",
    "CharTensor",
    "DoubleTensor",
    "FloatTensor",
    "HalfTensor",
    "IntTensor",
    "LongTensor",
    "ShortTensor",
]


def _maker(prefix: str, dtype: dtypes.dtype) -> Callable[..., Tensor]:
    def make(*data_or_dims: Any) -> Tensor:
        if len(data_or_dims) == 1 and not isinstance(data_or_dims[0], int):
            return to_tensor(data_or_dims[0], dtype)
        return empty(data_or_dims or [0], dtype)

    doc = (
        f"A copy of some data as {dtypes.name_of(dtype)}; or, for integers, `empty` of those dims."
    )
    return documented(make, f"{prefix}Tensor", doc)


BFloat16Tensor = _maker("BFloat16", dtypes.bfloat16)
BoolTensor = _maker("Bool", dtypes.bool_)
ByteTensor = _maker("Byte", dtypes.uint8)
CharTensor = _maker("Char", dtypes.int8)
DoubleTensor = _maker("Double", dtypes.float64)
FloatTensor = _maker("Float", dtypes.float32)
HalfTensor = _maker("Half", dtypes.float16)
IntTensor = _maker("Int", dtypes.int32)
LongTensor = _maker("Long", dtypes.int64)
ShortTensor = _maker("Short", dtypes.int16)
