"""Tensor's indexing, operators and `backward`, as they were."""

from __future__ import annotations

import functools
from typing import Any

from .. import _C
from .._C import Tensor, ops
from ..framework.dtypes import INTEGRAL
from ..framework.program import mode
from . import follows_before, predates
from .arrays import as_number_too
from .before_0d import at_least_1d
from .callers import Function, for_users

_INTEGERS = INTEGRAL[1:]  # all but bool


def _as_integer(item: Any) -> Any:
    is_single = isinstance(item, Tensor) and item.shape == [1]
    return ops.reshape(item, []) if is_single and item.dtype in _INTEGERS else item


def _old_index(index: Any) -> Any:
    """An integer tensor of the shape [1] took its axis away, as a number does."""
    return tuple(map(_as_integer, index)) if isinstance(index, tuple) else _as_integer(index)


def _reading(get: Function) -> Function:
    def read(self: Tensor, index: Any) -> Tensor:
        if follows_before(2, 5, self):
            part = at_least_1d(get(self, _old_index(index)))
        else:
            part = get(self, index)
        return ops.clone(part) if predates(2, 6) else part  # no part was a view

    return for_users(get, read)


def _writing(put: Function) -> Function:
    def write(self: Tensor, index: Any, value: Any) -> None:
        put(self, _old_index(index) if follows_before(2, 5, self) else index, value)

    return for_users(put, write)


def _converting(numpy: Function) -> Function:
    def convert(self: Tensor, *args: Any) -> Any:
        array = numpy(self, *args)
        return as_number_too(array) if mode.in_dygraph_guard or predates(3, 0) else array

    return convert


def _differentiating(backward: Function) -> Function:
    def walk(self: Tensor, *args: Any, backward_strategy: object = None, **keywords: Any) -> None:
        if args and hasattr(args[0], "sort_sum_gradient"):  # 1.x's first argument, a hint
            args = (None, *args[1:])
        if predates(2, 0):
            _C.expire_grads()
        backward(self, *args, **keywords)

    return walk


def _judging(has_truth: Function) -> Function:
    """Before 1.8, scripts wrote `if label:` for `if label is not None:` in eager mode too."""
    return lambda self: (self._value_index is None and self.size != 1) or has_truth(self)


def _multiplying(matmul: Function) -> Function:
    def multiply(self: Tensor, other: Any) -> Any:
        product = matmul(self, other)
        return at_least_1d(product) if follows_before(2, 5, self) else product

    return for_users(matmul, multiply)


def _truncated_remainder(x: Any, y: Any) -> Tensor:
    return x - ops.trunc_divide(x, y) * y


# What integers gave, and the first release in which they gave something else.
_ON_INTEGERS: dict[str, tuple[Function, tuple[int, int]]] = {
    "floordiv": (ops.trunc_divide, (2, 6)),
    "mod": (_truncated_remainder, (2, 0)),
}


def _dividing(name: str, is_reflected: bool, operator: Function) -> Function:
    """Integers were divided towards zero, as in C."""
    truncating, until = _ON_INTEGERS[name]

    def divide(self: Tensor, other: Any) -> Any:
        result = operator(self, other)
        if getattr(result, "dtype", None) in _INTEGERS and follows_before(*until, self):
            return truncating(other, self) if is_reflected else truncating(self, other)
        return result

    return for_users(operator, divide)


@functools.cache
def adapt_tensor() -> None:
    """Has these methods ask which release's rules hold. Until then, they pay nothing for it."""
    adapters: dict[str, Function] = {
        "__getitem__": _reading,
        "__setitem__": _writing,
        "__matmul__": _multiplying,
        "numpy": _converting,
        "backward": _differentiating,
    }
    if predates(1, 8):
        adapters["__bool__"] = _judging
    for name in _ON_INTEGERS:
        adapters[f"__{name}__"] = functools.partial(_dividing, name, False)
        adapters[f"__r{name}__"] = functools.partial(_dividing, name, True)
    for name, adapt in adapters.items():
        method = vars(Tensor)[name]
        setattr(Tensor, name, functools.wraps(method)(adapt(method)))
