"""What every function of `fluid.layers` does, besides its own work."""

from __future__ import annotations

import functools
import inspect
from typing import Any, Callable

from .._eras.before_0d import at_least_1d
from ..framework.program import assume_static
from ..utils.structure import flatten


def as_in_fluid(function: Callable[..., Any]) -> Callable[..., Any]:
    """The function turns static mode on unless it has an eager operand, and gives no 0-d result."""

    @functools.wraps(function)
    def call(*args: Any, **keywords: Any) -> Any:
        assume_static(*flatten([args, keywords]))
        return at_least_1d(function(*args, **keywords))

    return call


def adopt(namespace: dict[str, Any]) -> None:
    """Applies `as_in_fluid` to each public function of a module."""
    for name, value in namespace.items():
        if inspect.isfunction(value) and not name.startswith("_"):
            namespace[name] = as_in_fluid(value)
