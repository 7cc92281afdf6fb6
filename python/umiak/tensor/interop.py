"""Tensors from Python's and NumPy's data, and back."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _C
from .._C import Tensor, ops
from ..device import PlaceLike, as_place
from ..framework import dtypes
from ..framework.program import building

if TYPE_CHECKING:
    from numpy.typing import NDArray

__all__ = ["from_dlpack", "from_numpy", "to_dlpack"]

DLPACK_CPU = (1, 0)


def _from_array(array: NDArray[Any]) -> Tensor:
    kind = dtypes.FROM_NUMPY.get(array.dtype)
    if kind is None:
        if not array.dtype.isnative:
            return _from_array(array.astype(array.dtype.newbyteorder("=")))
        if array.dtype == object:
            raise ValueError("(InvalidArgument) to_tensor: the data is uneven, or is not numbers")
        raise TypeError(f"to_tensor: a tensor cannot hold {array.dtype}")
    return _C.from_buffer(np.ascontiguousarray(array), kind, array.shape)


def _read(data: Any) -> NDArray[Any]:
    if data is None:
        raise TypeError("to_tensor: numbers are needed, not None")
    try:
        return np.asarray(data)
    except ValueError as error:
        raise ValueError(
            "(InvalidArgument) to_tensor: the data is uneven; "
            "umiak.ragged.from_sequences takes `levels` levels of uneven lists"
        ) from error


def real_tensor(data: Any, dtype: dtypes.DTypeLike = None) -> Tensor:
    """A copy that has values even in static mode. Python's floats get the default dtype."""
    tensor = _from_array(_read(data))
    if dtype is not None:
        kind = dtypes.as_dtype(dtype)
    elif isinstance(data, (np.ndarray, np.generic)):
        return tensor
    elif tensor.dtype is dtypes.float64:
        kind = dtypes.as_dtype(None)
    elif tensor.dtype is dtypes.complex128 and dtypes.as_dtype(None) is not dtypes.float64:
        kind = dtypes.complex64
    else:
        return tensor
    if kind is tensor.dtype:
        return tensor
    with building(None):
        return ops.cast(tensor, kind)


def as_operand(value: Any) -> Any:
    """What the C library takes in place of a value that is neither a Tensor nor a plain number."""
    if isinstance(value, (np.number, np.bool_)):
        return value.item()
    return real_tensor(value) if isinstance(value, (np.ndarray, list, tuple)) else NotImplemented


def to_numpy(tensor: Tensor, warn_on_0d: bool = False, /) -> NDArray[Any]:
    """A copy of the elements. bfloat16 comes as its bits, in uint16."""
    if tensor._value_index is not None:
        raise RuntimeError(f"'{tensor.name}' is symbolic; fetch it with an Executor to get values")
    array = np.empty(tensor.shape, dtypes.TO_NUMPY[tensor.dtype])
    tensor._read_into(array)
    return array


def to_numbers(tensor: Tensor) -> NDArray[Any]:
    """As `to_numpy`, but with bfloat16's values rather than its bits."""
    with building(None):
        widens = tensor.dtype is dtypes.bfloat16
        return to_numpy(ops.cast(tensor, dtypes.float32) if widens else tensor)


def to_dlpack(x: Tensor) -> Any:
    """A DLPack capsule that shares x's elements."""
    if not isinstance(x, Tensor):
        raise TypeError(f"to_dlpack: a Tensor is needed, not {type(x).__name__}")
    return x._to_dlpack(False)


def from_dlpack(dlpack: Any, *, device: PlaceLike = None, copy: bool | None = None) -> Tensor:
    """A tensor that shares the elements of a DLPack capsule, or of an object that makes one."""
    as_place(device)
    if hasattr(dlpack, "__dlpack__"):
        try:
            dlpack = dlpack.__dlpack__(max_version=(1, 0))
        except TypeError:  # from before DLPack 1
            dlpack = dlpack.__dlpack__()
    tensor = _C.from_capsule(dlpack)
    with building(None):
        return ops.clone(tensor) if copy else tensor


def from_numpy(ndarray: NDArray[Any]) -> Tensor:
    """A tensor that shares the array's elements, or a copy if the array cannot be shared."""
    if not isinstance(ndarray, np.ndarray):
        raise TypeError(f"from_numpy: an array is needed, not {type(ndarray).__name__}")
    kind = dtypes.FROM_NUMPY.get(ndarray.dtype)
    is_even = all(stride % ndarray.itemsize == 0 for stride in ndarray.strides if kind)
    shares = kind not in (None, dtypes.bfloat16) and ndarray.flags.behaved and is_even
    return from_dlpack(ndarray) if shares else _from_array(ndarray)
