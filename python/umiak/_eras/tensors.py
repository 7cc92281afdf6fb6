"""Tensor's `numpy`, `backward` and truth, as they were."""

from __future__ import annotations

import functools
from typing import Any

from .. import _C
from .._C import Tensor
from ..framework.program import mode
from . import predates
from .arrays import as_number_too
from .callers import Function
from .operators import adapt_operators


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


@functools.cache
def adapt_tensor() -> None:
    """Has these methods ask which release's rules hold. Until then, they pay nothing for it."""
    adapt_operators(eagerly=True)
    adapters: dict[str, Function] = {"numpy": _converting, "backward": _differentiating}
    if predates(1, 8):
        adapters["__bool__"] = _judging
    for name, adapt in adapters.items():
        method = vars(Tensor)[name]
        setattr(Tensor, name, functools.wraps(method)(adapt(method)))
