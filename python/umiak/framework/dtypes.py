"""The twelve dtypes, and how they cross to NumPy."""

from __future__ import annotations

import enum
from typing import Any

import numpy as np


class dtype(enum.IntEnum):
    """A type of element. It is also Paddle's `VarDesc.VarType`, whose numbers it has."""

    BOOL = 0
    UINT8 = 20
    INT8 = 21
    INT16 = 1
    INT32 = 2
    INT64 = 3
    FP16 = 4
    BF16 = 22
    FP32 = 5
    FP64 = 6
    COMPLEX64 = 23
    COMPLEX128 = 24

    FLOAT16 = FP16
    BFLOAT16 = BF16
    FLOAT32 = FP32
    FLOAT64 = FP64

    def __repr__(self) -> str:
        return f"paddle.{name_of(self)}"

    __str__ = __repr__

    def __format__(self, spec: str) -> str:
        return format(repr(self), spec)

    def __bool__(self) -> bool:
        return True


DTypeLike = Any

ALL = tuple(dtype)  # in the order of the C library's enum
bool_, uint8, int8, int16, int32, int64 = INTEGRAL = ALL[:6]
float16, bfloat16, float32, float64 = FLOATS = ALL[6:10]
complex64, complex128 = COMPLEX = ALL[10:]


def name_of(kind: dtype) -> str:
    """The name without a prefix, as in "float32"."""
    return kind.name.lower().replace("fp", "float").replace("bf", "bfloat")


# NumPy lacks bfloat16, so its bits cross as uint16.
TO_NUMPY = {kind: np.dtype("uint16" if kind is bfloat16 else name_of(kind)) for kind in ALL}
FROM_NUMPY = {theirs: ours for ours, theirs in TO_NUMPY.items()}
_BY_NAME = {name_of(kind): kind for kind in ALL}

_default = float32


def as_dtype(value: DTypeLike, default: dtype | None = None) -> dtype:
    """The dtype for a name or a NumPy or Python type. None is `default`, or the default float."""
    if isinstance(value, dtype):
        return value
    if value is None:
        return default or _default
    try:
        return (isinstance(value, str) and _BY_NAME.get(value)) or FROM_NUMPY[np.dtype(value)]
    except (KeyError, TypeError, ValueError):
        raise TypeError(f"{value!r} is not a dtype; there are {', '.join(_BY_NAME)}") from None


def get_default_dtype() -> str:
    """The name of the dtype that Python floats become."""
    return name_of(_default)


def set_default_dtype(d: DTypeLike) -> None:
    """Sets the dtype that Python floats become, and that new tensors and layers have."""
    global _default
    if as_dtype(d) not in FLOATS:
        raise TypeError(f"the default dtype must be a float, not {as_dtype(d)}")
    _default = as_dtype(d)
