"""How a tensor answers the user's code while that is traced.

An unknown dim is a tensor, and asking for a value is never answered with a guess. The members that
do so are on `Tensor` only while some thread traces, so eager code pays nothing for them.
"""

from __future__ import annotations

import contextlib
import sys
import threading
from collections.abc import Iterator
from typing import Any, Callable

from .._C import Size, Tensor, ops
from .._eras.callers import is_users
from ..framework.program import mode, user_line
from ..nn.layer.hooks import call_with_hooks
from ..nn.layer.layers import Layer


class ConversionError(TypeError):
    """Python code depends on a tensor's value in a way that a program cannot."""


class Attempt:
    """One run of a function on symbolic tensors."""

    def __init__(self, convert: Callable[[Any], Any] | None) -> None:
        self.convert = convert  # None while the code is run as it was written
        self.refusal: ConversionError | None = None  # kept, since the user's code may catch it
        self.lost: dict[str, str] = {}  # why each of these variables has no value

    def loss_behind(self, error: Exception) -> ConversionError | None:
        """Why a variable had no value, if the error is that of reading one which was lost."""
        text = str(error) if isinstance(error, NameError) else ""
        causes = (cause for name, cause in self.lost.items() if f"'{name}'" in text)
        return next(map(ConversionError, causes), None)


class _Current(threading.local):
    attempt: Any = None


current = _Current()


def refuse(cause: str, line: str | None = None) -> ConversionError:
    current.attempt.refusal = ConversionError(f"{line or user_line()}: {cause}")
    return current.attempt.refusal


def is_symbolic(value: object) -> bool:
    return isinstance(value, Tensor) and value._value_index is not None


def has_unknown_length(value: Any) -> bool:
    return is_symbolic(value) and value.ndim > 0 and value.shape[0] < 0


def dims(x: Tensor) -> Size:
    actual = ops.shape(x)
    return Size([dim if dim >= 0 else actual[axis] for axis, dim in enumerate(x.shape)])


class _Count(Tensor):
    """An unknown `size`, which can be called as a known one can."""

    def __call__(self, dim: int | None = None) -> Any:
        return dims(self._counted) if dim is None else dims(self._counted)[dim]


def _count(x: Tensor) -> Tensor:
    count = _Count(ops.shape(x).prod())
    count._counted = x
    return count


def _refusing(what: str) -> Callable[[Tensor], Any]:
    def answer(x: Tensor) -> Any:
        raise refuse(
            f"Python needs {what} here, which only a run can tell; this use of it cannot be "
            "converted, so write it with tensor ops, static.nn.cond or static.nn.while_loop"
        )

    return answer


def _has_unknown_dims(x: Tensor) -> bool:
    return x._value_index is not None and min(x.shape, default=0) < 0


# Each member, the tensors for which it changes, and what it then gives.
_ANSWERS: dict[str, tuple[Callable[[Tensor], bool], Callable[[Tensor], Any]]] = {
    "shape": (_has_unknown_dims, dims),
    "size": (_has_unknown_dims, _count),
    "item": (is_symbolic, lambda x: ops.reshape(x, [])),
    "numpy": (is_symbolic, lambda x: x.detach()),
    "tolist": (is_symbolic, _refusing("a tensor's values")),
    "__bool__": (lambda x: True, _refusing("a tensor's truth")),  # a buffer's may change too
    "__index__": (is_symbolic, _refusing("a tensor's value")),
    "__int__": (is_symbolic, _refusing("a tensor's value")),
    "__float__": (is_symbolic, _refusing("a tensor's value")),
    "__len__": (has_unknown_length, _refusing("a tensor's length")),
    "__iter__": (has_unknown_length, _refusing("a tensor's length")),
    "__reversed__": (has_unknown_length, _refusing("a tensor's length")),
}


def _tensor_member(name: str, usual: Any) -> Any:
    applies, answer = _ANSWERS[name]
    otherwise = usual if callable(usual) else usual.__get__

    def member(self: Tensor, *args: Any) -> Any:
        if mode.is_tracing and not args and is_users(sys._getframe(1)) and applies(self):
            return answer(self)
        return otherwise(self, *args)

    return member if callable(usual) else property(member)


def _layer_call(name: str, usual: Any) -> Any:
    """umiak's own containers call the user's layers too."""

    def call(self: Layer, *inputs: Any, **kwargs: Any) -> Any:
        if not mode.is_tracing or current.attempt.convert is None:
            return usual(self, *inputs, **kwargs)
        return call_with_hooks(self, inputs, kwargs, current.attempt.convert)

    return call


class _Members:
    """Keeps the members in place for as long as any thread is inside the block."""

    def __init__(self) -> None:
        self._lock, self._users = threading.Lock(), 0
        self._replaced: list[tuple[type, str, Any, Any]] = []

    def _replace(self, owner: type, name: str, make: Callable[[str, Any], Any]) -> None:
        usual = vars(owner)[name]
        setattr(owner, name, member := make(name, usual))
        self._replaced.append((owner, name, usual, member))

    def __enter__(self) -> None:
        with self._lock:
            self._users += 1
            if self._users == 1:
                self._replace(Layer, "__call__", _layer_call)
                for name in _ANSWERS:
                    self._replace(Tensor, name, _tensor_member)

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._users -= 1
            while self._replaced and not self._users:
                owner, name, usual, member = self._replaced.pop()
                if vars(owner)[name] is member:  # or fluid has wrapped it since
                    setattr(owner, name, usual)


_members = _Members()


@contextlib.contextmanager
def attempting(attempt: Attempt) -> Iterator[None]:
    """Traces inside the block, which fails if anything was refused in it."""
    before = current.attempt, mode.is_tracing
    current.attempt, mode.is_tracing = attempt, True
    try:
        with _members:
            yield
    except NameError as error:
        if (loss := attempt.loss_behind(error)) is None:
            raise
        raise loss from error
    finally:
        current.attempt, mode.is_tracing = before
    if attempt.refusal is not None:
        raise attempt.refusal
