"""Up to Paddle 2.4 a single value had the shape [1].

umiak's own code counts on 0-d tensors, so the rule applies only where a call comes from the user's.
"""

from __future__ import annotations

import functools
import inspect
import sys
from typing import Any, Callable

from .. import _C
from .._C import Tensor, ops
from ..framework import dtypes
from ..framework.program import building, is_own, mode, program_of
from . import predates
from .arrays import as_number_too


def at_least_1d(result: Any) -> Any:
    """Gives each 0-d tensor of a result the shape [1]. A leaf gives a leaf."""
    if isinstance(result, (list, tuple)) and any(isinstance(item, Tensor) for item in result):
        return getattr(result, "_make", type(result))(map(at_least_1d, result))
    if type(result) is not Tensor or result.ndim:
        return result
    if result._value_index is not None:
        return ops.reshape(result, [1])
    with building(None):
        widened: Tensor = ops.reshape(result.detach() if result.is_leaf else result, [1])
    widened.stop_gradient = result.stop_gradient
    return widened


def widening(function: Callable[..., Any]) -> Callable[..., Any]:
    """The function, but that it gives the user no 0-d result."""

    @functools.wraps(function)
    def call(*args: Any, **keywords: Any) -> Any:
        result = function(*args, **keywords)
        return result if is_own(sys._getframe(1)) else at_least_1d(result)

    return call


def widen_all(owner: Any) -> None:
    """Applies `widening` to each public function of a module or a class."""
    for name, member in list(vars(owner).items()):
        if inspect.isfunction(member) and not name.startswith("_"):
            setattr(owner, name, widening(member))


def _is_old(tensor: Tensor) -> bool:
    if tensor._value_index is None:
        return mode.in_dygraph_guard or predates(2, 5)
    return predates(2, 5) or program_of(tensor)._is_fluid


def _as_integer(item: Any) -> Any:
    is_single = isinstance(item, Tensor) and item.shape == [1]
    return ops.reshape(item, []) if is_single and item.dtype in dtypes.INTEGRAL[1:] else item


@functools.cache
def adapt_tensor() -> None:
    """Has these methods ask whether the rule holds. Until then, indexing pays nothing for it."""
    plain = dict(vars(Tensor))

    def __getitem__(self: Tensor, index: Any) -> Tensor:
        if is_own(sys._getframe(1)) or not _is_old(self):
            return plain["__getitem__"](self, index)
        items = tuple(map(_as_integer, index)) if isinstance(index, tuple) else _as_integer(index)
        return at_least_1d(plain["__getitem__"](self, items))

    def numpy(self: Tensor, *args: Any) -> Any:
        array = plain["numpy"](self, *args)
        return as_number_too(array) if mode.in_dygraph_guard or predates(3, 0) else array

    def backward(
        self: Tensor, *args: Any, backward_strategy: object = None, **keywords: Any
    ) -> None:
        if args and hasattr(args[0], "sort_sum_gradient"):  # 1.x's first argument, a hint
            args = (None, *args[1:])
        if predates(2, 0):
            _C.expire_grads()
        plain["backward"](self, *args, **keywords)

    methods: list[Any] = [__getitem__, numpy, backward]
    for method in methods:
        setattr(Tensor, method.__name__, functools.wraps(plain[method.__name__])(method))
