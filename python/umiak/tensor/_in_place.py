"""Makes a function's in-place form."""

from __future__ import annotations

import functools
import inspect
from typing import Any, Callable

from .._C import Tensor, ops
from ..autograd import is_grad_enabled
from ..framework import dtypes
from ._arguments import documented, need_tensor

Function = Callable[..., Tensor]

# With just this many operands each is one elementwise op, whose kernel needs no temporary.
_OPERANDS = {
    **dict.fromkeys(["abs", "ceil", "cos", "erf", "exp", "floor", "log", "neg", "reciprocal"], 1),
    **dict.fromkeys(["round", "rsqrt", "sigmoid", "sin", "sqrt", "square", "tanh", "trunc"], 1),
    **dict.fromkeys(["hardswish", "relu", "relu6", "silu"], 1),
    **dict.fromkeys(["add", "subtract", "multiply", "divide", "floor_divide", "remainder"], 2),
    **dict.fromkeys(["bitwise_and", "bitwise_or", "bitwise_xor", "leaky_relu", "pow"], 2),
}


def _kind(x: Tensor) -> int:
    return (x.dtype is not dtypes.bool_) + (x.dtype not in dtypes.INTEGRAL)


def _retypes(writer: str, x: Tensor, result: Tensor) -> bool:
    """Whether x takes the result's dtype, rather than the reverse."""
    if writer == "cast_":
        return result.dtype is not x.dtype
    return writer != "clip_" and _kind(result) != _kind(x)


def is_learning_leaf(x: Tensor) -> bool:
    """Whether a write would lose a gradient. To the tape, all that a program makes is a leaf."""
    return x.is_leaf and not x.stop_gradient and (x._value_index is None or x.persistable)


def replace(x: Tensor, result: Tensor, writer: str) -> Tensor:
    """Makes x stand for a result that its storage cannot hold."""
    learns = is_learning_leaf(x)
    if learns and is_grad_enabled():
        raise ValueError(
            f"(InvalidArgument) {writer}: a leaf that requires a gradient cannot be written in "
            "place; use no_grad"
        )
    x._become(result)
    if learns:
        x.stop_gradient = False
    return x


def overwrite(x: Tensor, function: Function, /, *args: Any, **kwargs: Any) -> Tensor:
    """Writes `function(*args, **kwargs)` over x, which is one of the arguments."""
    writer = f"{function.__name__}_"
    need_tensor(writer, x)
    tensors = [a for a in (*args, *kwargs.values()) if isinstance(a, Tensor)]
    if is_grad_enabled() and not all(a.stop_gradient for a in tensors):
        old = ops.clone(x)  # the gradient may need the elements that the write replaces
        args = tuple(old if a is x else a for a in args)
        kwargs = {key: old if a is x else a for key, a in kwargs.items()}
    result = function(*args, **kwargs)
    if result.shape != x.shape:
        raise ValueError(
            f"(InvalidArgument) {writer}: a result of shape {result.shape} "
            f"cannot be written over the shape {x.shape}"
        )
    if _retypes(writer, x, result):
        return replace(x, result, writer)
    x._write(result)
    return x


def in_place_form(function: Function, name: str | None = None) -> Function:
    """`function`, with its result written over its first argument."""
    operands = _OPERANDS.get(function.__name__)
    name = name or function.__name__

    @functools.wraps(function)
    def form(*args: Any, **kwargs: Any) -> Tensor:
        if len(args) == operands and not kwargs:
            return getattr(ops, function.__name__).in_place(*args)
        x = args[0] if args else kwargs.get(next(iter(inspect.signature(function).parameters)))
        return overwrite(need_tensor(f"{name}_", x), function, *args, **kwargs)

    return documented(form, f"{name}_", f"`{name}`, in place.")
