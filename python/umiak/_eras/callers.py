"""umiak's own code counts on today's rules, so an old one holds only for a call from the user's."""

from __future__ import annotations

import functools
import sys
from types import FrameType
from typing import Any, Callable

from ..framework.program import is_own

Function = Callable[..., Any]


_passing_on: set[int] = set()  # ids of code objects, whose own hash is slow


def passing_on(wrapper: Function) -> Function:
    """Marks a wrapper of other wrappers, which then judge a call by where it got that from."""
    _passing_on.add(id(wrapper.__code__))
    return wrapper


def is_users(caller: FrameType) -> bool:
    """Whether a call from this frame is the user's."""
    while id(caller.f_code) in _passing_on and caller.f_back:
        caller = caller.f_back
    return not is_own(caller)


def for_users(function: Function, as_before: Function) -> Function:
    """`function`, but the user's calls go to `as_before`."""

    @functools.wraps(function)
    def call(*args: Any, **keywords: Any) -> Any:
        return (as_before if is_users(sys._getframe(1)) else function)(*args, **keywords)

    return call
