"""The twelve dtypes, and how they cross to NumPy."""

from __future__ import annotations

import enum
import math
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


class Storage(enum.IntEnum):
    """How a tensor holds its elements. Paddle has these in `VarDesc.VarType` too."""

    DENSE_TENSOR = LOD_TENSOR = 7
    SELECTED_ROWS = 8


for _name, _storage in Storage.__members__.items():
    setattr(dtype, _name, _storage)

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


class UnknownDtype(TypeError, ValueError):
    """Paddle raises the one or the other, depending on the function."""


def as_dtype(value: DTypeLike, default: dtype | None = None) -> dtype:
    """The dtype for a name or a NumPy or Python type. None is `default`, or the default float."""
    if isinstance(value, dtype):
        return value
    if value is None:
        return default or _default
    try:
        return (isinstance(value, str) and _BY_NAME.get(value)) or FROM_NUMPY[np.dtype(value)]
    except (KeyError, TypeError, ValueError):
        raise UnknownDtype(f"{value!r} is not a dtype; there are {', '.join(_BY_NAME)}") from None


def get_default_dtype() -> str:
    """The name of the dtype that Python floats become."""
    return name_of(_default)


def set_default_dtype(d: DTypeLike) -> None:
    """Sets the dtype that Python floats become, and that new tensors and layers have."""
    global _default
    if as_dtype(d) not in FLOATS:
        raise TypeError(f"the default dtype must be a float, not {as_dtype(d)}")
    _default = as_dtype(d)


class _Limits:
    def __repr__(self) -> str:
        shown = (
            f"{k}={v:g}" if isinstance(v, float) else f"{k}={v}" for k, v in vars(self).items()
        )
        return f"paddle.{type(self).__name__}({', '.join(shown)})"


class iinfo(_Limits):
    """The range of an integer dtype."""

    def __init__(self, dtype: DTypeLike) -> None:
        kind = as_dtype(dtype)
        if kind not in INTEGRAL[1:]:
            raise ValueError(f"(InvalidArgument) iinfo: {kind} is not an integer dtype")
        limits = np.iinfo(TO_NUMPY[kind])
        self.min, self.max, self.bits = limits.min, limits.max, limits.bits
        self.dtype = name_of(kind)


# The bits of the exponent, and those of the fraction.
_FIELDS = {float16: (5, 10), bfloat16: (8, 7), float32: (8, 23), float64: (11, 52)}
PARTS = {complex64: float32, complex128: float64}


class finfo(_Limits):
    """The range and precision of a float dtype, or of a complex one's parts."""

    def __init__(self, dtype: DTypeLike) -> None:
        kind = PARTS.get(as_dtype(dtype), as_dtype(dtype))
        if kind not in FLOATS:
            raise ValueError(f"(InvalidArgument) finfo: {kind} is not a floating-point dtype")
        exponent, fraction = _FIELDS[kind]
        eps, bias = 2.0**-fraction, 2 ** (exponent - 1) - 1
        self.min = (eps - 2) * 2.0**bias
        self.max = -self.min
        self.eps = eps
        self.resolution = 10.0 ** -int(-math.log10(eps))
        self.smallest_normal = self.tiny = 2.0 ** (1 - bias)
        self.bits = 1 + exponent + fraction
        self.dtype = name_of(kind)
