"""What every function of `fluid.layers` does, besides its own work."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Mapping
from typing import Any, Callable

from .._C import Tensor
from .._eras.before_0d import at_least_1d
from ..framework.program import assume_static, in_dynamic_mode
from ..utils.structure import flatten
from ._result_names import ResultNames

_signature = functools.cache(inspect.signature)


def _arguments(function: Callable[..., Any], args: Any, keywords: Any) -> Mapping[str, Any]:
    return _signature(function).bind(*args, **keywords).arguments


def _need_declared_tensors(function: Callable[..., Any], args: Any, keywords: Any) -> None:
    """After a failure, blames an argument that should have been a tensor, if there is one."""
    declared = _signature(function).parameters
    for name, value in _arguments(function, args, keywords).items():
        if declared[name].annotation == "Tensor" and not isinstance(value, Tensor):
            kind = type(value).__name__
            raise TypeError(f"{function.__name__}: {name} must be a Tensor, not {kind}") from None


def as_in_fluid(function: Callable[..., Any]) -> Callable[..., Any]:
    """The function turns static mode on unless it has an eager operand, and gives no 0-d result.

    In a program, its results get the names that 1.x gave them.
    """

    @functools.wraps(function)
    def call(*args: Any, **keywords: Any) -> Any:
        assume_static(*flatten([args, keywords]))
        names = None if in_dynamic_mode() else ResultNames(function.__name__)
        try:
            result = at_least_1d(function(*args, **keywords))
        except (AttributeError, ValueError):
            _need_declared_tensors(function, args, keywords)
            raise
        if names is not None:
            names.give(result, _arguments(function, args, keywords))
        return result

    return call


def adopt(namespace: dict[str, Any]) -> None:
    """Applies `as_in_fluid` to each public function of a module."""
    for name, value in namespace.items():
        if inspect.isfunction(value) and not name.startswith("_"):
            namespace[name] = as_in_fluid(value)
