"""Numbers, further names of the dtypes, and their limits."""

from math import e, inf, nan, pi

from ..framework import dtypes
from ..framework.dtypes import finfo, iinfo

__all__ = [
    "cdouble",
    "cfloat",
    "double",
    "e",
    "finfo",
    "float",
    "half",
    "iinfo",
    "inf",
    "long",
    "nan",
    "newaxis",
    "pi",
    "short",
]

newaxis = None

short, long = dtypes.int16, dtypes.int64
half, float, double = dtypes.float16, dtypes.float32, dtypes.float64
cfloat, cdouble = dtypes.COMPLEX
