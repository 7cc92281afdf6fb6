"""umiak's own code counts on today's rules, so an old one holds only for a call from the user's."""

from __future__ import annotations

import functools
import sys
from typing import Any, Callable

from ..framework.program import is_own

Function = Callable[..., Any]


def for_users(function: Function, as_before: Function) -> Function:
    """`function`, but the user's calls go to `as_before`."""

    @functools.wraps(function)
    def call(*args: Any, **keywords: Any) -> Any:
        return (function if is_own(sys._getframe(1)) else as_before)(*args, **keywords)

    return call
