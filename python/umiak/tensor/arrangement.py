"""Copies that repeat, rotate or mask a tensor."""

from __future__ import annotations

from collections.abc import Sequence

from .._C import Tensor, ops
from ._arguments import (
    Axes,
    Integer,
    Shape,
    deliver,
    need_integer,
    need_list,
    need_tensor,
    takes_loose_dims,
)
from ._shapes import along, invalid, listed_axes, shapes_agree
from .views import swapaxes

__all__ = ["repeat_interleave", "roll", "rot90", "shard_index", "tile", "tril", "triu"]


@takes_loose_dims(1)
def tile(x: Tensor, repeat_times: Shape, name: str | None = None) -> Tensor:
    """x repeated whole along each axis. The shorter of its shape and the counts gets leading 1s."""
    return deliver(ops.tile(x, repeat_times), name)


def repeat_interleave(
    x: Tensor,
    repeats: Integer,
    axis: int | None = None,
    name: str | None = None,
    *,
    output_size: int | None = None,
) -> Tensor:
    """Repeats each slice along the axis, or each element, by one count or by one of its own.

    `output_size` is the size that the axis is expected to get.
    """
    x, axis = along(x, axis)
    result = ops.repeat_interleave(x, repeats, axis)
    if output_size is not None and not shapes_agree([result.shape[axis]], [output_size]):
        raise invalid("repeat_interleave", f"the size is {result.shape[axis]}, not {output_size}")
    return deliver(result, name)


def roll(x: Tensor, shifts: Integer | Shape, axis: Axes = None, name: str | None = None) -> Tensor:
    """Moves elements on by a shift for each axis, and round the end. With no axis, x is flat."""
    return deliver(ops.roll(x, shifts, axis), name)


def rot90(x: Tensor, k: int = 1, axes: Sequence[int] = (0, 1), name: str | None = None) -> Tensor:
    """Turns x by k right angles, from the first of the two axes towards the second."""
    if len(need_list("rot90", "the axes", axes)) != 2 or need_tensor("rot90", x).ndim < 2:
        raise invalid("rot90", f"the axes {axes} are no plane of the shape {x.shape}")
    first, second = listed_axes("rot90", axes, x.ndim)
    reversed_axes = ([], [first], [first, second], [second])[need_integer("rot90", "k", k) % 4]
    return deliver(ops.flip(swapaxes(x, first, second) if k % 2 else x, reversed_axes), name)


def tril(
    x: Tensor, diagonal: int = 0, name: str | None = None, *, out: Tensor | None = None
) -> Tensor:
    """x with zeros above a diagonal of its last two axes. A positive one is above the main one."""
    return deliver(ops.tril(x, diagonal), name, out)


def triu(
    x: Tensor, diagonal: int = 0, name: str | None = None, *, out: Tensor | None = None
) -> Tensor:
    """x with zeros below a diagonal of its last two axes. A positive one is above the main one."""
    return deliver(ops.triu(x, diagonal), name, out)


def shard_index(
    input: Tensor, index_num: int, nshards: int, shard_id: int, ignore_value: int = -1
) -> Tensor:
    """Each id's place within one of several equal shards of the ids, or else `ignore_value`."""
    return ops.shard_index(input, index_num, nshards, shard_id, ignore_value)
