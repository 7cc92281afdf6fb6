"""Making tensors."""

from __future__ import annotations

import numbers
from typing import Any

from .._C import Tensor, ops
from ..autograd import no_grad
from ..device.places import PlaceLike, as_place, beside, on, placed
from ..framework import dtypes
from ..framework.dtypes import DTypeLike, as_dtype
from ..framework.program import default_main_program, in_dynamic_mode
from ._arguments import (
    Integer,
    Operand,
    Shape,
    created,
    cut_like,
    deliver,
    dims_of,
    need_integer,
    need_list,
    need_tensor,
    takes_loose_dims,
)
from ._shapes import index_dtype, invalid, truncated
from .interop import real_tensor

__all__ = [
    "arange",
    "as_tensor",
    "asarray",
    "assign",
    "check_shape",
    "clone",
    "create_tensor",
    "empty",
    "empty_like",
    "eye",
    "fill_constant",
    "full",
    "full_like",
    "linspace",
    "ones",
    "ones_like",
    "range",
    "to_tensor",
    "zeros",
    "zeros_like",
]


def _holds_tensor(data: Any) -> bool:
    """Whether a nested list starts with a Tensor, or has one at its top level."""
    if not isinstance(data, (list, tuple)) or not data:
        return False
    return _holds_tensor(data[0]) or any(issubclass(kind, Tensor) for kind in set(map(type, data)))


def _joined(data: Any) -> Tensor:
    if _holds_tensor(data):
        return ops.stack(*map(_joined, data), 0)
    return data if isinstance(data, Tensor) else real_tensor(data)


def to_tensor(
    data: Any, dtype: DTypeLike = None, place: PlaceLike = None, stop_gradient: bool = True
) -> Tensor:
    """A copy of a number, a nested list, an array or a Tensor, with no history."""
    if isinstance(data, Tensor) or _holds_tensor(data):
        with no_grad():
            tensor = _joined(data)
            tensor = placed(ops.cast(tensor, as_dtype(dtype, tensor.dtype)), place)
    else:
        tensor = real_tensor(data, dtype)
        tensor = placed(tensor if in_dynamic_mode() else ops.clone(tensor), place)
    if not stop_gradient:
        tensor.stop_gradient = False
    return tensor


def as_tensor(
    data: Any,
    dtype: DTypeLike = None,
    device: PlaceLike = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    """`to_tensor`, with the keywords of the other creation functions."""
    return created(to_tensor(data, dtype, device), None, None, None, requires_grad, pin_memory)


def asarray(
    obj: Any,
    *,
    dtype: DTypeLike = None,
    device: PlaceLike = None,
    copy: bool | None = None,
    requires_grad: bool = False,
) -> Tensor:
    """`as_tensor`. With `copy=False`, it shares a Tensor of that dtype and place, or fails."""
    if copy is None or copy:
        return as_tensor(obj, dtype, device, requires_grad)
    fits = isinstance(obj, Tensor) and as_dtype(dtype, obj.dtype) is obj.dtype
    if not fits or (device is not None and as_place(device) != obj.place):
        raise ValueError("(InvalidArgument) asarray: this needs a copy, but copy is False")
    return created(obj.detach(), None, None, device, requires_grad)


def assign(x: Any, output: Tensor | None = None) -> Tensor:
    """A copy of x that passes gradients on, in `output` if that is given.

    As in Paddle, a number becomes a vector of one element.
    """
    x = [x] if isinstance(x, numbers.Number) else x
    return deliver(ops.clone(x if isinstance(x, Tensor) else to_tensor(x)), None, output)


def clone(x: Tensor, name: str | None = None) -> Tensor:
    """A copy of x that passes gradients on."""
    return deliver(ops.clone(x), name)


def create_tensor(dtype: DTypeLike, name: str | None = None, persistable: bool = False) -> Tensor:
    """A tensor that has no elements yet, for `assign` to write to."""
    if persistable and not in_dynamic_mode():
        return default_main_program().global_block().create_var(name, None, dtype, None, True)
    tensor = ops.empty([0], as_dtype(dtype))
    tensor.persistable = persistable
    if name is not None:
        tensor.name = name
    return tensor


def check_shape(shape: Shape) -> None:
    """Raises an error unless every dim is an integer that is not negative, or a tensor of such."""
    for dim in [shape] if isinstance(shape, Tensor) else need_list("check_shape", "a shape", shape):
        if isinstance(dim, Tensor):
            index_dtype("check_shape", dim.dtype)
        elif need_integer("check_shape", "a dim", dim) < 0:
            raise invalid("check_shape", f"a dim cannot be {dim}")


def _fill_value(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return int(value) if value.lstrip("+-").isdigit() else float(value)


def full(
    shape: Shape,
    fill_value: Operand | str,
    dtype: DTypeLike = None,
    name: str | None = None,
    *,
    out: Tensor | None = None,
    device: PlaceLike = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    """A tensor of one value. Without a dtype, integers too give the default float."""
    kind = as_dtype(dtype, {bool: dtypes.bool_, complex: dtypes.complex128}.get(type(fill_value)))
    result = on(device, ops.full)(_fill_value(fill_value), shape, kind)
    return created(result, name, out, device, requires_grad, pin_memory)


def fill_constant(
    shape: Shape,
    dtype: DTypeLike,
    value: Operand | str,
    force_cpu: bool = False,
    out: Tensor | None = None,
    place: PlaceLike = None,
    name: str | None = None,
) -> Tensor:
    """`full`, with its arguments in the older order."""
    return full(shape, value, dtype, name, out=out, device=place)


@takes_loose_dims(0)
def zeros(
    shape: Shape,
    dtype: DTypeLike = None,
    name: str | None = None,
    *,
    out: Tensor | None = None,
    device: PlaceLike = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    """A tensor of zeros."""
    result = on(device, ops.full)(0, shape, as_dtype(dtype))
    return created(result, name, out, device, requires_grad, pin_memory)


@takes_loose_dims(0)
def ones(
    shape: Shape,
    dtype: DTypeLike = None,
    name: str | None = None,
    *,
    out: Tensor | None = None,
    device: PlaceLike = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    """A tensor of ones."""
    result = on(device, ops.full)(1, shape, as_dtype(dtype))
    return created(result, name, out, device, requires_grad, pin_memory)


@takes_loose_dims(0)
def empty(
    shape: Shape,
    dtype: DTypeLike = None,
    name: str | None = None,
    *,
    out: Tensor | None = None,
    device: PlaceLike = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    """A tensor whose elements are not initialised."""
    result = on(device, ops.empty)(shape, as_dtype(dtype))
    return created(result, name, out, device, requires_grad, pin_memory)


def full_like(
    x: Tensor,
    fill_value: Operand | str,
    dtype: DTypeLike = None,
    name: str | None = None,
    *,
    device: PlaceLike = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    """One value, in x's shape and LoD."""
    need_tensor("full_like", x)
    result = ops.full_like(x, _fill_value(fill_value), as_dtype(dtype, x.dtype))
    return created(result, name, None, device, requires_grad, pin_memory)


def zeros_like(
    x: Tensor,
    dtype: DTypeLike = None,
    name: str | None = None,
    *,
    device: PlaceLike = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    """Zeros in x's shape and LoD."""
    need_tensor("zeros_like", x)
    result = ops.full_like(x, 0, as_dtype(dtype, x.dtype))
    return created(result, name, None, device, requires_grad, pin_memory)


def ones_like(
    x: Tensor,
    dtype: DTypeLike = None,
    name: str | None = None,
    *,
    device: PlaceLike = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    """Ones in x's shape and LoD."""
    need_tensor("ones_like", x)
    result = ops.full_like(x, 1, as_dtype(dtype, x.dtype))
    return created(result, name, None, device, requires_grad, pin_memory)


def empty_like(
    x: Tensor,
    dtype: DTypeLike = None,
    name: str | None = None,
    *,
    device: PlaceLike = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    """Uninitialised elements in x's shape and LoD."""
    need_tensor("empty_like", x)
    result = cut_like(beside(x, ops.empty)(dims_of(x), as_dtype(dtype, x.dtype)), x)
    return created(result, name, None, device, requires_grad, pin_memory)


def _is_integral(value: Operand) -> bool:
    if isinstance(value, Tensor):
        return value.dtype in dtypes.INTEGRAL
    return isinstance(value, numbers.Integral)


def arange(
    start: Operand = 0,
    end: Operand | None = None,
    step: Operand = 1,
    dtype: DTypeLike = None,
    *,
    out: Tensor | None = None,
    device: PlaceLike = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
    name: str | None = None,
) -> Tensor:
    """start, start + step, ... up to but without `end`; int64 if all three are integers."""
    bounds = (0, start, step) if end is None else (start, end, step)
    kind = as_dtype(dtype, dtypes.int64 if all(map(_is_integral, bounds)) else None)
    result = on(device, ops.arange)(*bounds, kind)
    return created(result, name, out, device, requires_grad, pin_memory)


def range(
    start: Operand = 0,
    end: Operand | None = None,
    step: Operand = 1,
    dtype: DTypeLike = None,
    *,
    out: Tensor | None = None,
    device: PlaceLike = None,
    requires_grad: bool = False,
    name: str | None = None,
) -> Tensor:
    """As `arange`, but with `end` included, and in the default float."""
    bounds: Any = (0, start, step) if end is None else (start, end, step)
    first, last, stride = bounds
    beyond = first + ((last - first) / stride // 1 + 0.5) * stride
    result = on(device, ops.arange)(first, beyond, stride, as_dtype(dtype))
    return created(result, name, out, device, requires_grad)


def _check_static_linspace(ends: tuple[Any, Any], kind: dtypes.dtype) -> None:
    """What Paddle refuses only while it builds a program."""
    if kind not in (*dtypes.FLOATS, dtypes.int32, dtypes.int64):
        raise TypeError(f"linspace: a program cannot have the dtype {kind}")
    holders = {dtypes.float64: (dtypes.float32, dtypes.int32), dtypes.int64: (dtypes.int32,)}
    for end in ends:
        if isinstance(end, Tensor) and kind in holders.get(end.dtype, ()):
            raise ValueError(f"linspace: an end of dtype {end.dtype} may overflow {kind}")


def linspace(
    start: float | Tensor,
    stop: float | Tensor | None = None,
    num: Integer | None = None,
    dtype: DTypeLike = None,
    name: str | None = None,
    *,
    out: Tensor | None = None,
    device: PlaceLike = None,
    requires_grad: bool = False,
    end: float | Tensor | None = None,
    steps: Integer | None = None,
) -> Tensor:
    """`num` evenly spaced values that hit both ends. `end` and `steps` are aliases."""
    if (stop is None) == (end is None) or (num is None) == (steps is None):
        raise TypeError("linspace takes one of stop and end, and one of num and steps")
    ends: Any = (start, end if stop is None else stop)
    for value in ends:
        if not isinstance(value, (Tensor, numbers.Real)):
            raise TypeError(f"linspace: an end must be a number or a Tensor, not {value!r}")
    kind = as_dtype(dtype)
    if not in_dynamic_mode():
        _check_static_linspace(ends, kind)
    if kind in dtypes.INTEGRAL:
        ends = [ops.trunc(value) if isinstance(value, Tensor) else int(value) for value in ends]
    result = on(device, ops.linspace)(*ends, truncated(steps if num is None else num), kind)
    return created(result, name, out, device, requires_grad)


def eye(
    num_rows: Integer,
    num_columns: Integer | None = None,
    dtype: DTypeLike = None,
    name: str | None = None,
    *,
    out: Tensor | None = None,
    device: PlaceLike = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    """Ones on the diagonal and zeros elsewhere."""
    shape = [num_rows, num_rows if num_columns is None else num_columns]
    if any(isinstance(dim, int) and dim < 0 for dim in shape):
        raise TypeError(f"(InvalidArgument) eye: rows and columns are counted, so not {shape}")
    result = on(device, ops.eye)([truncated(dim) for dim in shape], as_dtype(dtype))
    return created(result, name, out, device, requires_grad, pin_memory)
