"""Variables, constants and writes. `force_cpu` and `device` are hints.

Scripts import this module by name, so a function with no operand turns static mode on by itself.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ... import tensor
from ..._C import Tensor, ops
from ...framework import dtypes, parameter
from ...framework.dtypes import DTypeLike, as_dtype
from ...framework.program import assume_static, default_main_program, in_dynamic_mode
from ...static import variables
from ...tensor._arguments import (
    Integer,
    Operand,
    Shape,
    axis_index,
    dims_of,
    need_list,
    need_tensor,
)
from ...tensor._shapes import converted
from ...tensor.array import TensorArray
from ...utils import unique_name
from .._conventions import as_in_fluid
from .._results import constant, put

__all__ = [
    "arange",
    "assign",
    "cast",
    "create_global_var",
    "create_parameter",
    "create_tensor",
    "diag",
    "diag_embed",
    "eye",
    "fill_constant",
    "fill_constant_batch_size_like",
    "full",
    "full_like",
    "linspace",
    "ones",
    "ones_like",
    "range",
    "zeros",
    "zeros_like",
]

cast = tensor.cast
create_parameter = as_in_fluid(parameter.create_parameter)


def create_tensor(dtype: DTypeLike, name: str | None = None, persistable: bool = False) -> Tensor:
    """A variable that has no value yet, to feed or for `assign` to write to."""
    assume_static()
    name = name or unique_name.generate("create_tensor")
    if in_dynamic_mode():
        return tensor.create_tensor(dtype, name, persistable)
    return default_main_program().global_block().create_var(name, [-1], dtype, None, persistable)


def create_global_var(
    shape: Sequence[int],
    value: float,
    dtype: DTypeLike,
    persistable: bool = False,
    force_cpu: bool = False,
    name: str | None = None,
) -> Tensor:
    """A variable that the startup program fills, and that keeps what later runs write to it."""
    assume_static()
    name = name or unique_name.generate("_generated_var")
    return variables.create_global_var(shape, value, dtype, persistable, name=name)


def assign(input: Any, output: Any = None) -> Any:
    """A copy of a tensor or an array. With `output`, it becomes the value of that variable."""
    assume_static(input, output)
    if isinstance(input, TensorArray):
        return (output or TensorArray(input.dtype))._assign(input)
    return put(tensor.assign(input), None, output)


def from_array(function: str, value: Any) -> Tensor:
    """A tensor as it is, or an array as a tensor."""
    if not isinstance(value, (Tensor, np.ndarray)):
        raise TypeError(f"{function}: a Tensor or an array is needed, not {type(value).__name__}")
    return value if isinstance(value, Tensor) else assign(value)


def fill_constant(
    shape: Shape,
    dtype: DTypeLike,
    value: Operand,
    force_cpu: bool = False,
    out: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """A tensor of one value. The dtype of `out` outranks `dtype`."""
    assume_static(shape, value, out)
    filled = tensor.full(shape, value, dtype if out is None else out.dtype)
    return put(constant(filled), name, out)


def with_batch_size(
    function: str, shape: Sequence[Integer], position: int, size: Integer
) -> list[Integer]:
    """The shape with one dim replaced."""
    dims = need_list(function, "the shape", shape)
    dims[axis_index(function, position, len(dims))] = size
    return dims


def dim_of(function: str, x: Tensor, axis: int) -> Integer:
    """A dim, which is a symbolic tensor if only a run can tell it."""
    return dims_of(need_tensor(function, x))[axis_index(function, axis, x.ndim)]


def fill_constant_batch_size_like(
    input: Tensor,
    shape: Sequence[int],
    dtype: DTypeLike,
    value: float,
    input_dim_idx: int = 0,
    output_dim_idx: int = 0,
    force_cpu: bool = False,
) -> Tensor:
    """`fill_constant` with one dim taken from the input. A ragged batch counts its sequences."""
    function = "fill_constant_batch_size_like"
    size = dim_of(function, input, input_dim_idx)
    if input_dim_idx == 0 and (input.lod_level or isinstance(size, Tensor)):
        size = ops.batch_size(input)
    return fill_constant(with_batch_size(function, shape, output_dim_idx, size), dtype, value)


def ones(shape: Shape, dtype: DTypeLike, force_cpu: bool = False) -> Tensor:
    """A tensor of ones."""
    return fill_constant(shape, dtype, 1)


def zeros(
    shape: Shape, dtype: DTypeLike, force_cpu: bool = False, name: str | None = None
) -> Tensor:
    """A tensor of zeros."""
    return fill_constant(shape, dtype, 0, name=name)


def made(
    result: Tensor, name: str | None, out: Tensor | None, device: str | None, stop_gradient: bool
) -> Tensor:
    """Applies the keywords that 1.8's newest creation functions share."""
    if device not in (None, "cpu", "gpu"):
        raise ValueError(f"(InvalidArgument) the device is 'cpu', 'gpu' or None, not {device!r}")
    result = put(result, name, out)
    result.stop_gradient = stop_gradient
    return result


def full(
    shape: Shape,
    fill_value: Operand,
    out: Tensor | None = None,
    dtype: DTypeLike = None,
    device: str | None = None,
    stop_gradient: bool = True,
    name: str | None = None,
) -> Tensor:
    """A tensor of one value, by default in float32."""
    kind = as_dtype(dtype, dtypes.float32) if out is None else out.dtype
    return made(fill_constant(shape, kind, fill_value), name, out, device, stop_gradient)


def full_like(
    input: Tensor,
    fill_value: Operand,
    out: Tensor | None = None,
    dtype: DTypeLike = None,
    device: str | None = None,
    stop_gradient: bool = True,
    name: str | None = None,
) -> Tensor:
    """One value, in the input's shape and LoD."""
    return made(tensor.full_like(input, fill_value, dtype), name, out, device, stop_gradient)


def zeros_like(x: Tensor, out: Tensor | None = None) -> Tensor:
    """Zeros in x's shape and LoD."""
    return full_like(x, 0, out)


def ones_like(x: Tensor, out: Tensor | None = None) -> Tensor:
    """Ones in x's shape and LoD."""
    return full_like(x, 1, out)


def range(
    start: Operand, end: Operand, step: Operand, dtype: DTypeLike, name: str | None = None
) -> Tensor:
    """start, start + step, ... up to but without `end`. All three are cast to `dtype` first."""
    assume_static(start, end, step)
    kind = as_dtype(dtype)
    bounds: list[Any] = [start, end, step]
    if kind in dtypes.INTEGRAL:
        bounds = [converted(x, kind) if isinstance(x, Tensor) else int(x) for x in bounds]
    return put(constant(ops.arange(*bounds, kind)), name)


def arange(
    start: Operand,
    end: Operand,
    step: Operand = 1,
    dtype: DTypeLike = None,
    name: str | None = None,
) -> Tensor:
    """`range`, by default in the dtype of a `start` that is a tensor, and else in float32."""
    default = start.dtype if isinstance(start, Tensor) else dtypes.float32
    return range(start, end, step, as_dtype(dtype, default), name)


def linspace(
    start: float | Tensor,
    stop: float | Tensor,
    num: Integer,
    dtype: DTypeLike = None,
    name: str | None = None,
) -> Tensor:
    """`num` evenly spaced values that hit both ends."""
    assume_static(start, stop, num)
    return tensor.linspace(start, stop, num, dtype, name)


def eye(
    num_rows: int,
    num_columns: int | None = None,
    batch_shape: Sequence[int] | None = None,
    dtype: DTypeLike = "float32",
    name: str | None = None,
) -> Tensor:
    """Ones on the diagonal and zeros elsewhere, repeated over the leading dims `batch_shape`."""
    assume_static()
    batch = [] if batch_shape is None else need_list("eye", "batch_shape", batch_shape)
    if min(batch, default=1) < 1:
        raise TypeError(f"eye: the dims of batch_shape must be positive, not {batch}")
    return tensor.tile(tensor.eye(num_rows, num_columns, dtype), [*batch, 1, 1], name)


def diag(diagonal: Any) -> Tensor:
    """A matrix with a vector, which may be an array, on its diagonal."""
    return constant(tensor.diagflat(from_array("diag", diagonal)))


def diag_embed(input: Any, offset: int = 0, dim1: int = -2, dim2: int = -1) -> Tensor:
    """Lays the last axis of a tensor or an array on the diagonal of two new axes."""
    return constant(tensor.diag_embed(from_array("diag_embed", input), offset, dim1, dim2))
