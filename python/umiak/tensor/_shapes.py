"""What the functions that rearrange, search and reduce share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from .._C import Tensor, ops
from ..framework import dtypes
from ..framework.dtypes import DTypeLike, as_dtype
from ._arguments import Integer, axis_index, dims_of

FAR = 2**63 - 1  # a bound beyond any dim


def invalid(function: str, cause: str) -> ValueError:
    return ValueError(f"(InvalidArgument) {function}: {cause}")


def check_choice(function: str, role: str, value: str, choices: Any) -> None:
    if value not in choices:
        raise invalid(function, f"{role} is one of {', '.join(choices)}, not {value!r}")


def shapes_agree(a: Sequence[int], b: Sequence[int]) -> bool:
    """Whether two shapes are equal but for unknown dims."""
    return len(a) == len(b) and all(i == j or min(i, j) < 0 for i, j in zip(a, b))


def converted(x: Tensor, dtype: DTypeLike) -> Tensor:
    """x, or a copy of it if another dtype is asked for."""
    return x if dtype is None or as_dtype(dtype) is x.dtype else ops.cast(x, as_dtype(dtype))


def index_dtype(function: str, dtype: DTypeLike) -> dtypes.dtype:
    if dtype is None:
        raise invalid(function, "the dtype is int32 or int64, not None")
    if as_dtype(dtype) not in (dtypes.int32, dtypes.int64):
        raise TypeError(f"(InvalidArgument) {function}: the dtype is int32 or int64, not {dtype!r}")
    return as_dtype(dtype)


def truncated(value: Any) -> Any:
    """For an integer that Paddle also takes from a float tensor, or from a whole float."""
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return converted(value, dtypes.int64) if isinstance(value, Tensor) else value


def flat(x: Tensor) -> Tensor:
    return ops.flatten(x, (0, -1))


def along(x: Tensor, axis: int | None) -> tuple[Tensor, int]:
    """No axis means the only one of x flattened."""
    return (flat(x), 0) if axis is None else (x, axis)


def size_along(x: Tensor, axis: int) -> Any:
    """A dim, which is a symbolic tensor if only a run can tell it."""
    return dims_of(x)[axis] if x.ndim else 1


def with_dims(x: Tensor, like: Tensor) -> Tensor:
    """x's elements in the shape of `like`."""
    return ops.reshape(x, dims_of(like))


def counting(count: Integer) -> Tensor:
    return ops.arange(0, count, 1, dtypes.int64)


def window(x: Tensor, axis: int, start: Integer, stop: Integer = FAR) -> Tensor:
    return ops.slice(x, (axis, start, stop, 1))


def on_axis(vector: Tensor, axis: int, rank: int) -> Tensor:
    """A vector that broadcasts over all other axes."""
    return ops.unsqueeze(vector, [other for other in range(rank) if other != axis])


def listed_axes(function: str, axis: int | Sequence[int] | None, rank: int) -> list[int]:
    """Non-negative axes. None, or an empty list, means all of them."""
    given: Any = axis.tolist() if isinstance(axis, Tensor) else () if axis is None else axis
    axes = given if isinstance(given, Iterable) else [given]
    found = [axis_index(function, one, rank) for one in axes] or list(range(rank))
    if len(set(found)) != len(found):
        raise invalid(function, f"the axes {axis} name one axis twice")
    return found if rank else []
