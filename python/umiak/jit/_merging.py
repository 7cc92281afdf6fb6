"""One value for a variable that has another on each path through a branch or a loop."""

from __future__ import annotations

import numbers
from typing import Any, NamedTuple

import numpy as np

from .._C import Tensor, ops
from ..framework import dtypes
from ..tensor.array import TensorArray, array_read, common_shape
from ..tensor.creation import to_tensor
from ._nests import is_nest, leaves_of, outline
from ._state import UNBOUND
from ._symbolic import refuse

_NUMBERS = (numbers.Real, np.bool_)


class Mismatch(Exception):
    """No tensor can stand for both values."""

    def __init__(self, a: object, b: object) -> None:
        super().__init__(f"is {_describe(a)} on one path, and {_describe(b)} on another")


def _describe(value: Any) -> str:
    if isinstance(value, Tensor):
        return f"a {dtypes.name_of(value.dtype)} tensor of shape {value.shape}"
    if is_nest(value):
        return f"a {type(value).__name__} of {len(value)}"
    return "missing" if value is UNBOUND else repr(value)


class Kind(NamedTuple):
    """What a merged tensor is."""

    dtype: dtypes.dtype
    shape: list[int]

    def agrees_with(self, other: Kind | None) -> bool:
        return other is not None and (self.dtype, len(self[1])) == (other.dtype, len(other[1]))

    def fit(self, value: Any) -> Tensor:
        """The value as such a tensor. Zeros stand for one that no valid path reads."""
        if not isinstance(value, Tensor):
            shape = [1 if dim < 0 else dim for dim in self.shape]
            return ops.full(0 if value is UNBOUND else np.array(value).item(), shape, self.dtype)
        value = value if value.dtype is self.dtype else ops.cast(value, self.dtype)
        return value if value.ndim == len(self.shape) else ops.reshape(value, self.shape)


def kind_of(value: Any) -> Kind:
    if isinstance(value, Tensor):
        return Kind(value.dtype, value.shape)
    if isinstance(value, (bool, np.bool_)):
        return Kind(dtypes.bool_, [])
    return Kind(dtypes.int64 if isinstance(value, numbers.Integral) else dtypes.as_dtype(None), [])


def _generality(dtype: dtypes.dtype) -> int:
    return (dtype is not dtypes.bool_) + (dtype not in dtypes.INTEGRAL)


def _kind_of_tensors(a: Tensor, b: Tensor) -> Kind:
    are_integers = _generality(a.dtype) == _generality(b.dtype) == 1
    if (a.dtype is not b.dtype and not are_integers) or (
        a.ndim != b.ndim and not a.size == b.size == 1
    ):
        raise Mismatch(a, b)
    shape = common_shape(a.shape, b.shape) if a.ndim == b.ndim else max(a.shape, b.shape)
    return Kind(a.dtype if a.dtype is b.dtype else dtypes.int64, shape)


def common_kind(a: Any, b: Any) -> Kind | None:
    """The tensor that can be either leaf, or None if one Python value serves for both."""
    if a is b or (type(a) is type(b) and isinstance(a, (*_NUMBERS, str)) and a == b):
        return None
    if isinstance(a, TensorArray) or isinstance(b, TensorArray):
        raise Mismatch(a, b)
    if a is UNBOUND or b is UNBOUND:
        return next((kind_of(leaf) for leaf in (a, b) if isinstance(leaf, Tensor)), None)
    if isinstance(a, Tensor) and isinstance(b, Tensor):
        return _kind_of_tensors(a, b)
    if not all(isinstance(leaf, (Tensor, *_NUMBERS)) for leaf in (a, b)):
        raise Mismatch(a, b)
    first, second = map(kind_of, (b, a) if isinstance(b, Tensor) else (a, b))
    return Kind(max(first.dtype, second.dtype, key=_generality), first.shape)


def pairs_of(a: Any, b: Any) -> list[tuple[Any, Any]]:
    """The matching leaves of two nests, of which one may be unbound."""
    if a is UNBOUND:
        return [(a, leaf) for leaf in leaves_of(b)]
    if b is UNBOUND:
        return [(leaf, b) for leaf in leaves_of(a)]
    if outline(a) != outline(b):
        raise Mismatch(a, b)
    return list(zip(leaves_of(a), leaves_of(b)))


class GrowingList(TensorArray):
    """Stands for a list of tensors whose length only a run can tell."""

    def __init__(self, items: list[Any]) -> None:
        super().__init__(dtypes.float32)
        self.extend(items)

    def length(self) -> Tensor:
        return ops.reshape(self._handle.detach(), [])

    def append(self, item: Any) -> None:
        if not isinstance(item, (Tensor, *_NUMBERS)):
            raise refuse(f"a list whose length depends on a tensor cannot hold {_describe(item)}")
        item = item if isinstance(item, Tensor) else to_tensor(item)
        if self._shape is None:
            self.dtype = item.dtype
        self._write(self.length(), item)

    def extend(self, items: list[Any]) -> None:
        for item in items:
            self.append(item)

    def __getitem__(self, index: Any) -> Tensor:
        if isinstance(index, slice):
            raise refuse("a list whose length depends on a tensor cannot be sliced")
        return array_read(self, index + self.length() * (index < 0))

    def __len__(self) -> int:
        raise refuse("the length of this list depends on a tensor, so Python cannot know it here")

    __iter__ = __len__

    def __repr__(self) -> str:
        return "a list whose length depends on a tensor"


class Outgrown:
    """Fills a list that a GrowingList replaced, in case some unseen name still refers to it."""

    def __init__(self, line: str) -> None:
        self._line = line

    def __repr__(self) -> str:
        return f"<a list that grows at {self._line}; return it from that function to use it>"
