"""How `Tensor` takes part in Python's protocols. Its operators are in C."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .._C import Tensor
from ..framework import dtypes
from ..utils import unique_name
from . import interop, printing


def _rebuild(
    kind: type[Tensor], array: Any, offsets: list[list[int]], stop_gradient: bool
) -> Tensor:
    tensor = kind(interop.real_tensor(array))
    if offsets:
        tensor.set_lod(offsets)
    tensor.stop_gradient = stop_gradient
    return tensor


class Protocols:
    """Everything here is copied onto Tensor."""

    __array_priority__ = 100  # so that NumPy leaves `array + tensor` to the tensor
    __repr__ = printing.describe

    def __array__(self: Any, dtype: Any = None, copy: bool | None = None) -> Any:
        if copy is False:
            raise ValueError("a Tensor cannot become an array without a copy")
        return self.numpy() if dtype is None else interop.to_numbers(self).astype(dtype)

    def __dlpack__(
        self: Any,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        if not self.stop_gradient:
            raise BufferError("a tensor that requires a gradient cannot be shared; detach it")
        if dl_device not in (None, interop.DLPACK_CPU):
            raise BufferError(f"the tensor is on the CPU, not on DLPack's device {dl_device}")
        versioned = max_version is not None and max_version[0] >= 1
        return (self.clone() if copy else self)._to_dlpack(versioned)

    def __dlpack_device__(self: Any) -> tuple[int, int]:
        return interop.DLPACK_CPU

    def __bool__(self: Any) -> bool:
        if self._value_index is not None:
            raise TypeError("a symbolic tensor has no truth value; use static.nn.cond")
        return bool(self._item())

    def __int__(self: Any) -> int:
        return int(self._item())

    def __float__(self: Any) -> float:
        return float(self._item())

    def __complex__(self: Any) -> complex:
        return complex(self._item())

    def __index__(self: Any) -> int:
        if self.size != 1 or self.dtype not in dtypes.INTEGRAL:
            raise TypeError(f"a {self.dtype} tensor of shape {self.shape} is not one integer")
        return int(self._item())

    def __format__(self: Any, spec: str) -> str:
        is_number = self._value_index is None and (self.ndim == 0 or (spec and self.size == 1))
        return format(self._item() if is_number else repr(self), spec)

    def __len__(self: Any) -> int:
        if self.ndim == 0 or self.shape[0] < 0:
            raise TypeError(f"a tensor of shape {self.shape} has no length")
        return self.shape[0]

    def __iter__(self: Any) -> Iterator[Tensor]:
        return map(self.__getitem__, range(len(self)))

    def __reversed__(self: Any) -> Iterator[Tensor]:
        return map(self.__getitem__, reversed(range(len(self))))

    def __reduce__(self: Any) -> Any:
        state = (type(self), self.numpy(), self.lod(), self.stop_gradient)
        return _rebuild, state, vars(self)

    def __deepcopy__(self: Any, memo: dict[int, Any]) -> Tensor:
        """The copy gets a name of its own, since optimizers key their state by names."""
        from copy import deepcopy

        function, arguments, attributes = self.__reduce__()
        duplicate = memo[id(self)] = function(*arguments)
        vars(duplicate).update(deepcopy(attributes, memo))
        if "_name" in attributes:
            duplicate.name = unique_name.generate(f"{self.name}_deepcopy")
        return duplicate
