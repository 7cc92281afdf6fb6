"""Descriptions of a model's inputs."""

from __future__ import annotations

import numbers
from collections.abc import Sequence
from typing import Any

from .._C import Tensor
from ..framework.dtypes import DTypeLike, as_dtype
from ..framework.program import data


def _as_dims(shape: object) -> tuple[int, ...]:
    if not isinstance(shape, (list, tuple)):
        raise TypeError(f"InputSpec: the shape must be a list or tuple, not {type(shape).__name__}")
    for dim in shape:
        if dim is not None and not isinstance(dim, numbers.Integral):
            raise ValueError(f"InputSpec: a dim must be an integer or None, not {dim!r}")
    return tuple(-1 if dim is None else max(int(dim), -1) for dim in shape)


class InputSpec:
    """The shape, dtype and name of an input. A dim of None or -1 may have any size."""

    def __init__(
        self,
        shape: Sequence[int | None],
        dtype: DTypeLike = "float32",
        name: str | None = None,
        stop_gradient: bool = False,
    ) -> None:
        self.shape = _as_dims(shape)
        self.dtype = None if dtype is None else as_dtype(dtype)
        self.name = name
        self.stop_gradient = stop_gradient

    @classmethod
    def from_tensor(cls, tensor: Tensor, name: str | None = None) -> InputSpec:
        """Describes a tensor, under its own name unless another is given."""
        if not isinstance(tensor, Tensor):
            raise ValueError(f"InputSpec: a Tensor is needed, not {type(tensor).__name__}")
        return cls(tensor.shape, tensor.dtype, name or tensor.name)

    @classmethod
    def from_numpy(cls, ndarray: Any, name: str | None = None) -> InputSpec:
        """Describes an array."""
        return cls(ndarray.shape, ndarray.dtype, name)

    def batch(self, batch_size: int | Sequence[int]) -> InputSpec:
        """Puts a dim in front of the shape, and returns this spec."""
        sizes = batch_size if isinstance(batch_size, (list, tuple)) else [batch_size]
        if len(sizes) != 1:
            raise ValueError(f"InputSpec: one batch size is needed, not {batch_size}")
        if not isinstance(sizes[0], numbers.Integral):
            raise TypeError(f"InputSpec: the batch size must be an integer, not {sizes[0]!r}")
        self.shape = _as_dims([*sizes, *self.shape])
        return self

    def unbatch(self) -> InputSpec:
        """Removes the first dim, and returns this spec."""
        if not self.shape:
            raise ValueError("InputSpec: a 0-d shape has no batch dim to remove")
        self.shape = self.shape[1:]
        return self

    def _create_feed_layer(self) -> Tensor:
        return data(self.name, self.shape, self.dtype)  # type: ignore[arg-type]

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash((self.shape, self.dtype, self.stop_gradient))

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value}" for name, value in vars(self).items())
        return f"{type(self).__name__}({fields})"
