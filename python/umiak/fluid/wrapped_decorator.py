"""Decorators that keep a function's signature, as Python's own now do."""

from __future__ import annotations

import functools
from contextlib import contextmanager as signature_safe_contextmanager
from typing import Any, Callable

__all__ = ["signature_safe_contextmanager", "wrap_decorator"]


def wrap_decorator(decorator_func: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """The decorator, but that its result has the name and signature of the function."""
    return lambda function: functools.wraps(function)(decorator_func(function))
