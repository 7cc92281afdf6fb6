"""Tensor arrays. In a program, their items may differ in dtype and rank, and leave gaps."""

from __future__ import annotations

from ... import tensor
from ..._C import Tensor
from ...framework import dtypes
from ...tensor import array as arrays
from ...tensor._arguments import Integer, need_tensor
from ...tensor.array import Array, TensorArray, array_length, create_array

__all__ = ["array_length", "array_read", "array_write", "create_array", "tensor_array_to_tensor"]


def _need_index(function: str, i: Integer) -> Integer:
    if isinstance(i, Tensor) and (i.dtype not in dtypes.INTEGRAL[1:] or i.size not in (1, -1)):
        raise TypeError(f"{function}: the index must be one integer, not {i.dtype} {i.shape}")
    return i


def array_write(x: Tensor, i: Integer, array: Array | None = None) -> Array:
    """Makes x item `i` of the array, or of a new one, and returns that."""
    need_tensor("array_write", x)
    array = create_array(x.dtype) if array is None else array
    if not isinstance(array, TensorArray):
        return tensor.array_write(x, _need_index("array_write", i), array)
    array._write(_need_index("array_write", i), x, loosely=True)
    return array


def array_read(array: Array, i: Integer) -> Tensor:
    """Item `i`. In a loop, the write may come later than the read."""
    if isinstance(array, TensorArray) and array._shape is None:
        return array._read(_need_index("array_read", i), [-1])
    return tensor.array_read(array, _need_index("array_read", i))


def tensor_array_to_tensor(
    input: Array, axis: int = 1, name: str | None = None, use_stack: bool = False
) -> tuple[Tensor, Tensor]:
    """The items concatenated or stacked, and how much of that axis each takes."""
    return arrays.tensor_array_to_tensor(input, axis, use_stack, name)
