"""Shared memory that carries a batch's large arrays from a worker to its parent."""

from __future__ import annotations

import math
import mmap
import os
import tempfile
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from ..._C import Tensor
from ...tensor.interop import real_tensor
from .collate import delivered, is_numeric_array, map_fields

_WORTH_SHARING = 1 << 13  # bytes; a smaller array travels faster inside the message


class _Stored:
    def __init__(self, offset: int, array: NDArray[Any]) -> None:
        self.offset, self.shape, self.dtype = offset, array.shape, array.dtype.str


def _nameless_file() -> BinaryIO:
    if hasattr(os, "memfd_create"):  # unlike /dev/shm, it is not kept small in containers
        return open(os.memfd_create("umiak-batch"), "r+b", buffering=0)
    return tempfile.TemporaryFile(buffering=0)


class Slot:
    """Room for one batch, made before the fork and reused.

    It is a file without a name, so however the processes end, nothing is left behind.
    """

    def __init__(self) -> None:
        self._file = _nameless_file()
        self._mapping: Any = b""

    def store(self, batch: Any) -> Any:
        """In the worker: the batch, with each large array swapped for a note of where it is."""
        self._file.seek(0)
        return map_fields(self._store_field, batch)

    def _store_field(self, field: Any) -> Any:
        if isinstance(field, Tensor) and not field.lod():
            field = field.numpy()
        if not is_numeric_array(field) or field.nbytes < _WORTH_SHARING:
            return field
        # Written, not mapped: when memory runs out, that is an error rather than a SIGBUS.
        stored = _Stored(self._file.seek(-self._file.tell() % 64, os.SEEK_CUR), field)
        unwritten = np.ascontiguousarray(field).reshape(-1).view(np.uint8).data
        while unwritten:
            unwritten = unwritten[self._file.write(unwritten) :]
        return stored

    def load(self, batch: Any) -> Any:
        """In the parent: the batch as Tensors. They are copies, so the slot is free again."""
        return map_fields(self._load_field, batch)

    def _load_field(self, field: Any) -> Any:
        if not isinstance(field, _Stored):
            return delivered(field)
        count, dtype = math.prod(field.shape), np.dtype(field.dtype)
        if field.offset + count * dtype.itemsize > len(self._mapping):
            self._mapping = mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ)
        array = np.frombuffer(self._mapping, dtype, count, field.offset)
        return real_tensor(array.reshape(field.shape))

    def close(self) -> None:
        self._mapping = b""
        self._file.close()
