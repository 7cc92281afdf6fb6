"""The enumerations of the inference API, with Paddle's numbers."""

from __future__ import annotations

import enum
from typing import Any

import numpy as np

from ..framework import dtypes


class DataType(enum.IntEnum):
    """The dtype of an input or an output."""

    FLOAT32 = 0
    INT64 = 1
    INT32 = 2
    UINT8 = 3
    INT8 = 4
    FLOAT16 = 5
    BOOL = 6
    FLOAT64 = 7
    BFLOAT16 = 8


class PlaceType(enum.IntEnum):
    """A kind of device."""

    UNK = -1
    CPU = 0
    GPU = 1
    XPU = 2
    CUSTOM = 4


class PrecisionType(enum.IntEnum):
    """The precision that an engine is asked for."""

    Float32 = 0
    Int8 = 1
    Half = 2
    Bfloat16 = 3


def data_type_of(dtype: dtypes.DTypeLike) -> DataType:
    name = dtypes.name_of(dtypes.as_dtype(dtype))
    if name.upper() not in DataType.__members__:
        raise TypeError(f"the inference API has no DataType for {name}")
    return DataType[name.upper()]


def numpy_dtype_of(dtype: DataType) -> np.dtype[Any]:
    return np.dtype(dtypes.TO_NUMPY[dtypes.as_dtype(DataType(dtype).name.lower())])


def get_num_bytes_of_data_type(dtype: DataType) -> int:
    """The size of one element."""
    return numpy_dtype_of(dtype).itemsize
