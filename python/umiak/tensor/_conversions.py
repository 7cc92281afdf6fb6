"""The methods that give a tensor another dtype or place, or make a new one like it."""

from __future__ import annotations

import builtins
from typing import Any, Callable

from .._C import Tensor, ops
from ..device import CPUPlace, CUDAPlace, PlaceLike, as_place
from ..framework import dtypes
from ..framework.dtypes import DTypeLike, as_dtype
from . import creation
from ._arguments import Operand, Shape, documented, takes_loose_dims


def _caster(kind: dtypes.dtype) -> Callable[[Tensor], Tensor]:
    name = dtypes.name_of(kind)
    return documented(lambda self: self.astype(kind), name, f'`astype("{name}")`.')


def _maker(fill: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def method(self: Tensor, size: Shape, dtype: DTypeLike = None, **options: Any) -> Tensor:
        return fill(size, as_dtype(dtype, self.dtype), **options)

    doc = f"`{fill.__name__}`, by default in this tensor's dtype."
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
        return self

    def type_as(self: Any, other: Tensor) -> Tensor:
        """The tensor in the dtype of `other`."""
        return self.astype(other.dtype)

    def cuda(self: Any, device_id: Any = None, blocking: builtins.bool = True) -> Tensor:
        """The tensor on a GPU: an error, since umiak has the CPU only."""
        return self.to(CUDAPlace(device_id or 0))

    def pin_memory(self: Any, blocking: builtins.bool = True) -> Tensor:
        """The tensor in a GPU's page-locked memory: an error, since umiak has the CPU only."""
        raise RuntimeError("(Unavailable) pin_memory needs a GPU, and umiak has 'cpu' only")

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
                dtype = target.dtype
            elif _names_dtype(target):
                dtype = target
            elif not isinstance(target, builtins.bool):  # which would be `blocking`
                as_place(target)
        as_place(device)
        kind = as_dtype(dtype, self.dtype)
        return ops.cast(self, kind) if copy else self.astype(kind)

    def _copy_to(self: Any, place: CPUPlace, blocking: builtins.bool = True) -> Tensor:
        return self.detach().to(place, copy=True)

    def new_full(
        self: Any, size: Shape, fill_value: Operand, dtype: DTypeLike = None, **options: Any
    ) -> Tensor:
        """`full`, by default in this tensor's dtype."""
        return creation.full(size, fill_value, as_dtype(dtype, self.dtype), **options)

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
