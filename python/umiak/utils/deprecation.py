"""Marking a function as one to stop using."""

from __future__ import annotations

import functools
import re
import warnings
from typing import Any, Callable

from .. import version
from ._checks import insist
from .install_check import version_numbers


def _has_come(since: str) -> bool:
    numbers = re.match(r"\d+(\.\d+){0,3}", since.strip())
    return not numbers or version_numbers(numbers[0]) <= version_numbers(version.full_version)


def deprecated(
    update_to: str = "", since: str = "", reason: str = "", level: int = 0
) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """A decorator that notes it in the docstring. At level 1 a call warns, and at 2 it fails."""
    insist(level in (0, 1, 2), f"the level is 0, 1 or 2, not {level!r}")

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        notice = f"{function.__module__}.{function.__name__} is deprecated"
        for lead, detail in ((" since ", since), ("; use ", update_to), (": ", reason)):
            notice += lead + detail.strip() if detail else ""
        function.__doc__ = f"Warning: {notice}\n\n{function.__doc__ or ''}"
        if level == 0:
            return function

        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            if level == 2:
                raise RuntimeError(notice)
            if _has_come(since):
                warnings.warn(notice, stacklevel=2)
            return function(*args, **kwargs)

        return call

    return decorate
