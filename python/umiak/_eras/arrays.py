"""Old scripts write `"%f" % loss` for an array of shape [1], which NumPy now refuses."""

from __future__ import annotations

from typing import Any

import numpy as np


class _Single(np.ndarray):
    """An array that, while it has one element, also converts to a Python number."""

    def __float__(self) -> float:
        return float(self._number())

    def __int__(self) -> int:
        return int(self._number())

    def __complex__(self) -> complex:
        return complex(self._number())

    def _number(self) -> Any:
        return self.item() if self.size == 1 else np.asarray(self)

    def __array_wrap__(self, array: Any, *context: Any) -> Any:
        return as_number_too(np.asarray(array)) if array.ndim else array[()]

    def __repr__(self) -> str:
        return repr(np.asarray(self))

    def __reduce_ex__(self, protocol: Any) -> Any:
        return np.asarray(self).__reduce_ex__(protocol)


def as_number_too(array: Any) -> Any:
    """The array, in a form that `float` takes if it has one element, as it does a column's rows."""
    if isinstance(array, list):  # a tensor array
        return list(map(as_number_too, array))
    return array.view(_Single) if array.shape[-1:] == (1,) else array
