"""Dims inside a While block, which is built once although later rounds may have other shapes."""

from __future__ import annotations

import contextlib
import functools
import operator
from _thread import _local  # threading.local, without the time to import threading
from collections.abc import Iterator
from typing import Any, Callable

from .._C import Tensor, ops


class _Blocks(_local):
    depth = 0


blocks = _Blocks()


@contextlib.contextmanager
def dims_may_change() -> Iterator[None]:
    blocks.depth += 1
    try:
        yield
    finally:
        blocks.depth -= 1


def _arithmetic(function: Callable[[Any, Any], Any]) -> tuple[Any, Any]:
    def apply(*operands: Any) -> Any:
        if not all(isinstance(operand, int) for operand in operands):
            return function(*(int(x) if isinstance(x, LoopDim) else x for x in operands))
        return LoopDim(function(*map(int, operands)), lambda: function(*map(_in_run, operands)))

    return apply, lambda right, left: apply(left, right)


def _in_run(dim: int) -> Any:
    return dim._in_run() if isinstance(dim, LoopDim) else dim


class LoopDim(int):
    """A dim as it is declared. An op may declare its result by that, but runs with the tensor that
    `_in_run()` gives. The extension knows this class by its name."""

    _in_run: Callable[[], Tensor]

    def __new__(cls, declared: int, in_run: Callable[[], Tensor]) -> Any:
        self = super().__new__(cls, declared)
        self._in_run = functools.cache(in_run)
        return self

    __add__, __radd__ = _arithmetic(operator.add)
    __sub__, __rsub__ = _arithmetic(operator.sub)
    __mul__, __rmul__ = _arithmetic(operator.mul)
    __floordiv__, __rfloordiv__ = _arithmetic(operator.floordiv)


def loop_dims(x: Tensor) -> list[Any]:
    actual = ops.shape(x)

    def dim_at(axis: int, declared: int) -> Any:
        return LoopDim(declared, lambda: actual[axis]) if declared >= 0 else actual[axis]

    return [dim_at(axis, declared) for axis, declared in enumerate(x.shape)]
