"""Arguments that many functions share: `name`, `out`, `device` and their kin."""

from __future__ import annotations

import functools
import operator
import sys
from collections.abc import Iterable, Sequence
from typing import Any, Callable, Protocol, TypeVar, Union, cast

import numpy as np

from .._C import Tensor, ops, program_assign
from ..device.places import PINNED, PlaceLike, as_place, place_named, placed
from ..framework.dtypes import INTEGRAL, bool_, dtype, float32
from ..framework.program import set_name
from ..utils import unique_name
from ._loop_dims import blocks, loop_dims

Number = Union[bool, int, float, complex]
Operand = Union[Tensor, Number]
Integer = Union[int, Tensor]
Shape = Union[Sequence[Integer], Tensor]
Axes = Union[int, Sequence[int], Tensor, None]

_Function = TypeVar("_Function", bound=Callable[..., Tensor])


class Unary(Protocol):
    def __call__(
        self, x: Tensor, name: str | None = None, *, out: Tensor | None = None
    ) -> Tensor: ...


class Binary(Protocol):
    def __call__(
        self, x: Operand, y: Operand, name: str | None = None, *, out: Tensor | None = None
    ) -> Tensor: ...


def present(*optional: Tensor | None) -> list[Tensor]:
    """Those of an op's optional inputs that were given."""
    return [operand for operand in optional if operand is not None]


def _fits(result: Tensor, out: Tensor) -> bool:
    is_cut_alike = not result.lod_level or result.lod() == out.lod()
    return out.shape == result.shape and out.dtype == result.dtype and is_cut_alike


def deliver(result: Tensor, name: str | None, out: Tensor | None = None) -> Tensor:
    """Names a program's result, and puts it in `out`, which keeps real storage that fits."""
    if out is not None:
        if out._value_index is not None:
            program_assign(out, result)
        elif _fits(result, out):
            if out.is_leaf and not out.persistable:
                out.stop_gradient = True
            out._write(result)
        else:
            out._become(result)
        return out
    if name is not None and result._value_index is not None:
        set_name(result, unique_name.generate(f"{name}.tmp"))
    return result


def pinned(x: Tensor) -> Tensor:
    try:
        place = as_place(PINNED) if x._place_name == "cpu" else place_named(PINNED)
    except ValueError:
        raise RuntimeError("(Unavailable) pin_memory needs a GPU, and there is none") from None
    return placed(x, place)


def created(
    result: Tensor,
    name: str | None,
    out: Tensor | None,
    device: PlaceLike,
    requires_grad: bool,
    pin_memory: bool = False,
) -> Tensor:
    """Applies the keywords that the creation functions share."""
    if pin_memory:
        result = pinned(result)
    elif device is not None:
        result = placed(result, device)
    else:
        result._stay()
    result = deliver(result, name, out)
    if requires_grad:
        result.stop_gradient = False
    return result


def _is_dim(value: object) -> bool:
    return hasattr(value, "__index__") and not isinstance(value, dtype)


def takes_loose_dims(position: int) -> Callable[[_Function], _Function]:
    """Lets the list at this position be given as separate arguments, as in `zeros(2, 3)`."""

    def decorate(function: _Function) -> _Function:
        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> Tensor:
            if len(args) > position + 1 and _is_dim(args[position + 1]):
                return function(*args[:position], args[position:], **kwargs)
            return function(*args, **kwargs)

        return cast(_Function, call)

    return decorate


def need_tensor(function: str, value: object) -> Tensor:
    if not isinstance(value, Tensor):
        raise TypeError(f"{function}: a Tensor is needed, not {type(value).__name__}")
    return value


def need_tensors(function: str, *values: object) -> None:
    for value in values:
        need_tensor(function, value)


def need_list(function: str, role: str, value: Any) -> list[Any]:
    if not isinstance(value, Iterable):
        raise TypeError(f"(InvalidType) {function}: {role} must be a list, not {value!r}")
    return list(value)


def need_integer(function: str, role: str, value: Any) -> int:
    """Python's or NumPy's integer, or the one that a Tensor holds."""
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(
            f"(InvalidType) {function}: {role} must be an integer, not {value!r}"
        ) from None


def is_scalar_integer(value: object) -> bool:
    """Python's or NumPy's, but not a Tensor."""
    return isinstance(value, (int, np.integer))


def need_number(function: str, role: str, value: Any) -> Any:
    """A real number, or a Tensor that stands for one."""
    if not hasattr(value, "__float__"):
        raise TypeError(f"(InvalidType) {function}: {role} must be a number, not {value!r}")
    return value


def floating(x: Tensor) -> Tensor:
    """x, in float32 if it holds integers."""
    return ops.cast(x, float32) if x.dtype in INTEGRAL else x


def axis_index(function: str, axis: int, rank: int) -> int:
    axis = need_integer(function, "an axis", axis)
    if not -max(rank, 1) <= axis < max(rank, 1):
        raise ValueError(
            f"(InvalidArgument) {function}: axis {axis} is out of range for {rank} dims"
        )
    return axis % max(rank, 1)


def dims_of(x: Tensor) -> list[Any]:
    """x's shape, with a symbolic tensor for each dim that only a run can tell."""
    if blocks.depth and x._value_index is not None and not x.persistable:
        return loop_dims(x)
    if x._size >= 0:
        return x.shape
    actual = ops.shape(x)
    return [dim if dim >= 0 else actual[axis] for axis, dim in enumerate(x.shape)]


def cut_like(result: Tensor, x: Tensor) -> Tensor:
    """A result of x's shape, with its LoD. Unlike `lod_from`, it lets a program feed x dense."""
    if x.lod_level <= result.lod_level:
        return result
    return ops.where(ops.full_like(x, True, bool_), result, result)


def documented(function: Any, name: str, doc: str) -> Any:
    """Names a generated function, as a member of the module being imported so that it pickles."""
    frame: Any = sys._getframe()
    while frame.f_back and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    function.__name__ = function.__qualname__ = name
    function.__module__ = frame.f_globals["__name__"]
    function.__doc__ = doc
    return function


def unary(op_name: str, doc: str) -> Unary:
    op = getattr(ops, op_name)

    def function(x: Tensor, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
        return op(x) if name is None and out is None else deliver(op(x), name, out)

    return documented(function, op_name, doc)


def binary(op_name: str, doc: str) -> Binary:
    op = getattr(ops, op_name)

    def function(
        x: Operand, y: Operand, name: str | None = None, *, out: Tensor | None = None
    ) -> Tensor:
        return op(x, y) if name is None and out is None else deliver(op(x, y), name, out)

    return documented(function, op_name, doc)
