"""Tensor arrays: lists in eager mode, and in a program a list that a loop can fill."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence
from typing import Any, Union

from .. import _C
from .._C import Tensor, ops
from ..framework import dtypes
from ..framework.program import in_dynamic_mode, program_of
from ._arguments import Integer, axis_index, deliver, need_tensor

__all__ = ["array_length", "array_read", "array_write", "create_array", "tensor_array_to_tensor"]


def common_shape(a: Sequence[int], b: Sequence[int]) -> list[int]:
    """The shape that both have, with -1 where they differ."""
    return [dim if dim == other else -1 for dim, other in zip(a, b)]


class LoDTensorArray(list[Tensor]):
    """A fetched tensor array. An item that was never written is empty."""

    def __init__(self, items: Iterable[Tensor | None] = ()) -> None:
        super().__init__(Tensor() if item is None else item for item in items)

    def numpy(self) -> list[Any]:
        """The items as arrays."""
        return [item.numpy() for item in self]


_C.use_array_type(LoDTensorArray)


class TensorArray:
    """A program's list of tensors. `dtype`, `shape` and `lod_level` declare its items."""

    clock = itertools.count()

    # The `_made_at` of each array whose dims changed after a read, so that loops build anew.
    outgrown: list[int] = []  # noqa: RUF012

    stop_gradient = False

    def __init__(self, dtype: dtypes.dtype, handle: Tensor | None = None) -> None:
        self.dtype, self.lod_level = dtype, 0
        self._handle: Tensor = _C.array_new() if handle is None else handle
        self._shape: list[int] | None = None
        self._made_at, self._was_read = next(self.clock), False

    @property
    def name(self) -> str:
        """The name by which it is fetched, as a list."""
        return self._handle.name

    @property
    def shape(self) -> list[int]:
        """The dims that the items share, with -1 where they differ."""
        return list(self._shape or ())

    @property
    def block(self) -> Any:
        """The block of its program."""
        return program_of(self._handle).global_block()

    def _declare(self, dtype: dtypes.dtype, shape: Sequence[int], lod_level: int) -> TensorArray:
        """Widens the declaration to fit such an item too. Another dtype or rank replaces it."""
        before = self._shape
        if before is None or dtype is not self.dtype or len(shape) != len(before):
            self.dtype, self._shape = dtype, list(shape)
        else:
            self._shape = common_shape(before, shape)
        self.lod_level = max(self.lod_level, lod_level)
        if self._was_read and self._shape != before:
            self.outgrown.append(self._made_at)
        return self

    def _declare_like(self, other: TensorArray) -> TensorArray:
        if other._shape is None:
            return self
        return self._declare(other.dtype, other._shape, other.lod_level)

    def _assign(self, other: TensorArray) -> TensorArray:
        _C.program_assign(self._handle, other._handle)
        return self._declare_like(other)

    def _write(self, index: Integer, item: Tensor, loosely: bool = False) -> None:
        """Paddle 1 was loose: its items could differ in dtype and rank, and leave gaps."""
        shape = item.shape if self._shape is None else self._shape
        if not loosely and (item.dtype is not self.dtype or item.ndim != len(shape)):
            raise ValueError(
                f"(InvalidArgument) array_write: the array holds {self.dtype} {shape}, "
                f"but is given {item.dtype} {item.shape}"
            )
        item = item if _C.grad_enabled() else item.detach()
        recording = _C.grad_enabled(True)  # the items that it has already keep their gradients
        try:
            self._handle._become(_C.array_write(self._handle, item, index, loosely))
        finally:
            _C.grad_enabled(recording)
        self._declare(item.dtype, item.shape, item.lod_level)

    def _item_shape(self, function: str) -> list[int]:
        if self._shape is None:
            raise ValueError(f"(InvalidArgument) {function}: nothing was written to the array")
        self._was_read = True
        return list(self._shape)

    def _give(self, result: Tensor) -> Tensor:
        if self.stop_gradient:
            result.stop_gradient = True
        return result

    def _read(self, index: Integer, shape: Sequence[int]) -> Tensor:
        return self._give(_C.array_read(self._handle, index, self.dtype, shape, self.lod_level))


Array = Union[list[Tensor], TensorArray]


def _need_array(function: str, array: object) -> None:
    if not isinstance(array, (list, TensorArray)):
        raise TypeError(f"{function}: a tensor array is needed, not {type(array).__name__}")


def as_tensor_array(function: str, array: Array) -> TensorArray:
    """The array itself, or one with a list's items."""
    _need_array(function, array)
    if isinstance(array, TensorArray):
        return array
    items = [need_tensor(function, item) for item in array]
    made = TensorArray(items[0].dtype if items else dtypes.float32)
    for index, item in enumerate(items):
        made._write(index, item)
    return made


def _place(function: str, index: Any, array: list[Tensor], limit: int) -> int:
    if not 0 <= (place := index.__index__()) < limit:
        raise IndexError(f"{function}: index {place} is out of range for {len(array)} items")
    return place


def create_array(
    dtype: dtypes.DTypeLike, initialized_list: Sequence[Tensor] | None = None
) -> Array:
    """An array that is empty, or has these items."""
    if not isinstance(initialized_list, (list, tuple, type(None))):
        raise TypeError(f"create_array: a list is needed, not {type(initialized_list).__name__}")
    items = [need_tensor("create_array", item) for item in initialized_list or ()]
    if in_dynamic_mode():
        return items
    array = TensorArray(dtypes.as_dtype(dtype))
    for index, item in enumerate(items):
        array._write(index, item.astype(dtype))
    return array


def array_write(x: Tensor, i: Integer, array: Array | None = None) -> Array:
    """Replaces item `i`, or appends if `i` is the length. Returns the array, or a new one."""
    need_tensor("array_write", x)
    array = create_array(x.dtype) if array is None else array
    _need_array("array_write", array)
    if isinstance(array, TensorArray):
        array._write(i, x)
    else:
        place = _place("array_write", i, array, len(array) + 1)
        array[place : place + 1] = [x]
    return array


def array_read(array: Array, i: Integer) -> Tensor:
    """Item `i`."""
    _need_array("array_read", array)
    if isinstance(array, TensorArray):
        return array._read(i, array._item_shape("array_read"))
    return array[_place("array_read", i, array, len(array))]


def array_length(array: Array) -> int | Tensor:
    """The number of items; in a program, as an int64 tensor of shape [1]."""
    _need_array("array_length", array)
    if isinstance(array, TensorArray):
        return ops.reshape(array._handle.detach(), [1])
    return len(array)


def tensor_array_to_tensor(
    input: Array, axis: int = 1, use_stack: bool = False, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """The items concatenated or stacked, and how much of that axis each takes."""
    array = as_tensor_array("tensor_array_to_tensor", input)
    shape = array._item_shape("tensor_array_to_tensor")
    axis = axis_index("tensor_array_to_tensor", axis, len(shape) + use_stack)
    shape[axis : axis + (not use_stack)] = [-1]
    joined, sizes = _C.array_join(array._handle, axis, use_stack, array.dtype, shape, 0)
    return deliver(array._give(joined), name), sizes
