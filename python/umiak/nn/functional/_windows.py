"""The arguments that functions of images share: the format, and sizes for each axis."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Union

from ..._C import Tensor, ops

Size = Union[int, Sequence[int]]
Padding = Union[str, int, Sequence[int], Sequence[Sequence[int]]]

FORMATS = {1: ("NCL", "NLC"), 2: ("NCHW", "NHWC"), 3: ("NCDHW", "NDHWC")}
ANY_FORMAT = ("NC", *(name for pair in FORMATS.values() for name in pair))


def is_channels_last(data_format: str, allowed: Sequence[str] = ANY_FORMAT) -> bool:
    if data_format not in allowed:
        raise ValueError(f"data_format is one of {', '.join(allowed)}, not {data_format!r}")
    return data_format[1] != "C"


def check_image(x: Tensor, axes: int, data_format: str) -> bool:
    """Whether x, an image with this many axes, has its channels last."""
    if x.ndim != axes + 2:
        raise ValueError(
            f"(InvalidArgument) the input must have {axes + 2} dims, but its shape is {x.shape}"
        )
    return is_channels_last(data_format, FORMATS[axes])


def channels_first(x: Tensor, last: bool) -> Tensor:
    """A view of x as the ops take it."""
    return ops.transpose(x, (0, x.ndim - 1, *range(1, x.ndim - 1))) if last and x.ndim > 2 else x


def channels_back(x: Tensor, last: bool) -> Tensor:
    """Undoes `channels_first`."""
    return ops.transpose(x, (0, *range(2, x.ndim), 1)) if last and x.ndim > 2 else x


def _is_list(value: Any) -> bool:
    return hasattr(value, "__iter__") and getattr(value, "ndim", 1) > 0


def listed(value: Any) -> list[Any]:
    """The items of a list, an array or a tensor; or one number as a list."""
    return list(value) if _is_list(value) else [value]


def for_each_axis(value: Any, axes: int, role: str, whole: bool = True) -> list[Any]:
    """An integer for each axis, from one or from as many. Unless `whole`, any number will do."""
    if type(value) is int:
        return [value] * axes
    values = list(value) if _is_list(value) else [value] * axes
    kind, method = ("an integer", "__index__") if whole else ("a number", "__float__")
    if len(values) != axes or not all(hasattr(item, method) for item in values):
        raise ValueError(f"(InvalidArgument) {role} is {kind} or {axes} of them, not {value!r}")
    return values


def both_sides(padding: Padding, axes: int, last: bool) -> list[Any]:
    """The padding before and after each axis, or nothing for "SAME"."""
    if type(padding) is int:
        return [padding] * (2 * axes)
    if isinstance(padding, str):
        if padding.upper() not in ("SAME", "VALID"):
            raise ValueError(f"(InvalidArgument) padding is 'SAME' or 'VALID', not {padding!r}")
        return [] if padding.upper() == "SAME" else [0] * (2 * axes)
    items: Any = padding
    if isinstance(items, (list, tuple)) and items and isinstance(items[0], (list, tuple)):
        batch, *pairs = items
        if len(pairs) != axes + 1 or any([*batch, *pairs.pop(-1 if last else 0)]):
            raise ValueError(
                f"(InvalidArgument) the padding {padding} needs {axes + 2} pairs, "
                "with zeros for the batch and the channels"
            )
        return [side for pair in pairs for side in for_each_axis(pair, 2, "a pair of padding")]
    if isinstance(items, (list, tuple)) and len(items) == 2 * axes:
        return for_each_axis(items, 2 * axes, "padding")
    return [side for side in for_each_axis(items, axes, "padding") for _ in range(2)]
