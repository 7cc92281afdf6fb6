"""The methods that give a tensor another dtype or place, or make a new one like it."""

from __future__ import annotations

import builtins
from typing import Any, Callable

from .._C import Tensor, ops
from ..device.places import Place, PlaceLike, placed
from ..framework import dtypes
from ..framework.dtypes import DTypeLike, as_dtype
from . import creation
from ._arguments import Operand, Shape, documented, pinned, takes_loose_dims


def _caster(kind: dtypes.dtype) -> Callable[[Tensor], Tensor]:
    name = dtypes.name_of(kind)
    return documented(lambda self: self.astype(kind), name, f'`astype("{name}")`.')


def _here(x: Tensor, options: dict[str, Any]) -> dict[str, Any]:
    return {**options, "device": x.place} if options.get("device") is None else options


def _maker(fill: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def method(self: Tensor, size: Shape, dtype: DTypeLike = None, **options: Any) -> Tensor:
        return fill(size, as_dtype(dtype, self.dtype), **_here(self, options))

    doc = f"`{fill.__name__}`, by default in this tensor's dtype and place."
    return takes_loose_dims(1)(documented(method, f"new_{fill.__name__}", doc))


def _names_dtype(target: object) -> bool:
    try:
        as_dtype(target)
    except TypeError:
        return False
    return target is not None


class Conversions:
    """Everything here is copied onto Tensor."""

    def astype(self: Any, dtype: dtypes.DTypeLike) -> Tensor:
        """As `cast`, but a real tensor that has the dtype already is returned itself."""
        kind = dtypes.as_dtype(dtype)
        return self if kind is self.dtype and self._value_index is None else ops.cast(self, kind)

    def cpu(self: Any) -> Tensor:
        """The tensor on the CPU."""
        return placed(self, "cpu")

    def type_as(self: Any, other: Tensor) -> Tensor:
        """The tensor in the dtype of `other`."""
        return self.astype(other.dtype)

    def cuda(self: Any, device_id: Any = None, blocking: builtins.bool = True) -> Tensor:
        """The tensor on a GPU. A copy from the host never waits, so `blocking` is a hint."""
        return placed(self, "gpu" if device_id is None else device_id)

    def pin_memory(self: Any, blocking: builtins.bool = True) -> Tensor:
        """The tensor in host memory from which it may join a device's tensors in any op."""
        return pinned(self)

    def to(
        self: Any,
        *targets: Any,
        device: PlaceLike = None,
        dtype: DTypeLike = None,
        other: Tensor | None = None,
        blocking: builtins.bool | None = None,
        non_blocking: builtins.bool = False,
        copy: builtins.bool = False,
    ) -> Tensor:
        """The tensor on a device, in a dtype, or like another tensor. `copy` forces a new one."""
        for target in (*targets, other):
            if isinstance(target, Tensor):
                dtype, device = target.dtype, target.place
            elif _names_dtype(target):
                dtype = target
            elif target is not None and not isinstance(target, builtins.bool):  # nor `blocking`
                device = target
        result = self.astype(as_dtype(dtype, self.dtype))
        result = result if device is None else placed(result, device)
        return ops.clone(self) if copy and result is self else result

    def _copy_to(self: Any, place: Place, blocking: builtins.bool = True) -> Tensor:
        return self.detach().to(place, copy=True)

    def new_full(
        self: Any, size: Shape, fill_value: Operand, dtype: DTypeLike = None, **options: Any
    ) -> Tensor:
        """`full`, by default in this tensor's dtype and place."""
        return creation.full(size, fill_value, as_dtype(dtype, self.dtype), **_here(self, options))

    new_empty = _maker(creation.empty)
    new_ones = _maker(creation.ones)
    new_zeros = _maker(creation.zeros)

    bool = _caster(dtypes.bool_)
    uint8 = byte = _caster(dtypes.uint8)
    int8 = char = _caster(dtypes.int8)
    int16 = short = _caster(dtypes.int16)
    int32 = int = _caster(dtypes.int32)
    int64 = long = _caster(dtypes.int64)
    float16 = half = _caster(dtypes.float16)
    bfloat16 = _caster(dtypes.bfloat16)
    float32 = float = _caster(dtypes.float32)
    float64 = double = _caster(dtypes.float64)
    complex64 = cfloat = _caster(dtypes.complex64)
    complex128 = cdouble = _caster(dtypes.complex128)
