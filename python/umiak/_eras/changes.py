"""What Paddle's releases changed under names that they kept, and how each change is undone."""

from __future__ import annotations

import functools
import importlib
import sys
from typing import Any, Callable

from .. import nn, tensor, version
from .._C import Tensor, ops
from ..framework import dtypes
from . import before_0d, predates

_WITH_FUNCTIONS = ["", ".tensor", ".linalg", ".metric", ".nn.functional", ".static", ".static.nn"]


def _replace(name: str, adapt: Callable[[Any], Any]) -> None:
    """Adapts a function of the tensor API, and its method."""
    adapted = functools.wraps(getattr(tensor, name))(adapt(getattr(tensor, name)))
    for owner in (sys.modules["umiak"], tensor, Tensor):
        if getattr(owner, name, None) is adapted.__wrapped__:
            setattr(owner, name, adapted)


def _from_minus_one(uniform: Any) -> Any:
    def call(shape: Any, dtype: Any = None, min: float = -1.0, *args: Any, **more: Any) -> Any:
        return uniform(shape, dtype, min, *args, **more)

    return call


def _in_int32(shape: Any) -> Any:
    return lambda input: ops.cast(shape(input), dtypes.int32)


def _keeping_integers(divide: Any) -> Any:
    def call(x: Any, y: Any, *args: Any, **keywords: Any) -> Any:
        if all(getattr(operand, "dtype", None) in dtypes.INTEGRAL for operand in (x, y)):
            keywords.setdefault("rounding_mode", "trunc")
        return divide(x, y, *args, **keywords)

    return call


def undo_those_after(release: str) -> None:
    """Adapts the package to the era that was just chosen."""
    version.full_version = vars(sys.modules["umiak"])["__version__"] = release
    version.major, version.minor, version.patch = release.split(".")
    if predates(3, 0):
        before_0d.adapt_tensor()
        _replace("uniform", _from_minus_one)
        _replace("shape", _in_int32)
    if predates(2, 5):
        _replace("divide", _keeping_integers)
        for module in _WITH_FUNCTIONS:
            before_0d.widen_all(importlib.import_module(f"umiak{module}"))
        before_0d.widen_all(Tensor)
        nn.Layer.__call__ = before_0d.widening(nn.Layer.__call__)  # type: ignore[method-assign]
