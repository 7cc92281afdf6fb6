"""Whether ops are recorded for gradients."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Generator
from typing import Any, Callable, TypeVar, cast

from .. import _C

_Function = TypeVar("_Function", bound=Callable[..., Any])


def is_grad_enabled() -> bool:
    """Whether this thread records ops for gradients."""
    return _C.grad_enabled()


class _GradMode:
    """A context manager and decorator that turns recording on or off."""

    def __init__(self, enabled: bool) -> None:
        self._enabled = enabled
        self._before: list[bool] = []

    def __enter__(self) -> None:
        self._before.append(_C.grad_enabled(self._enabled))

    def __exit__(self, *exception: object) -> None:
        _C.grad_enabled(self._before.pop())

    def __call__(self, function: _Function) -> _Function:
        def call(*args: Any, **kwargs: Any) -> Any:
            with _GradMode(self._enabled):
                return function(*args, **kwargs)

        def generate(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
            generator = function(*args, **kwargs)
            resume, sent = generator.send, None
            while True:
                try:
                    with _GradMode(self._enabled):
                        item = resume(sent)
                except StopIteration as end:
                    return end.value
                try:
                    resume, sent = generator.send, (yield item)
                except BaseException as error:
                    resume, sent = generator.throw, error

        wrapper = generate if inspect.isgeneratorfunction(function) else call
        return cast(_Function, functools.wraps(function)(wrapper))


def no_grad(func: Callable[..., Any] | None = None) -> Any:
    """Records nothing: `with no_grad():`, `@no_grad()` or `@no_grad`."""
    return _GradMode(False) if func is None else _GradMode(False)(func)


def enable_grad() -> _GradMode:
    """Records again inside `no_grad`."""
    return _GradMode(True)


class set_grad_enabled(_GradMode):
    """Turns recording on or off at once, and back at the end if it is used in a `with`."""

    def __init__(self, mode: bool) -> None:
        super().__init__(mode)
        super().__enter__()

    def __enter__(self) -> None:
        pass

    def __call__(self, function: _Function) -> _Function:
        self.__exit__()
        return super().__call__(function)
