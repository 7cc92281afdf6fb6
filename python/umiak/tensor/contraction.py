"""Sums of products over any axes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from .._C import Tensor, ops
from ._arguments import axis_index, deliver, need_integer, need_list, need_tensor
from ._shapes import shapes_agree
from .linalg import misfit

__all__ = ["einsum", "inner", "tensordot"]

_LETTERS = "abcdefghijklmnopqrstuvwxyz"


def einsum(equation: str, *operands: Tensor) -> Tensor:
    """Einstein summation, as in "bij,bjk->bik": letters that the result lacks are summed over.

    "..." stands for the axes without a letter, and dims of 1 broadcast. A letter that is repeated
    within a term names a diagonal. Without "->", the result has the letters that occur once, in
    alphabetical order.
    """
    if not isinstance(equation, str):
        raise TypeError(f"einsum: the equation is a string, not {type(equation).__name__}")
    if len(operands) == 1 and isinstance(operands[0], (list, tuple)):
        operands = tuple(operands[0])
    return ops.einsum(*operands, equation.encode())


def _contract(x: Tensor, y: Tensor, x_axes: Iterable[int], y_axes: Iterable[int]) -> Tensor:
    x_labels = _LETTERS[: x.ndim]
    y_labels = list(_LETTERS[x.ndim : x.ndim + y.ndim])
    for x_axis, y_axis in zip(x_axes, y_axes):
        y_labels[y_axis] = x_labels[x_axis]
    return einsum(f"{x_labels},{''.join(y_labels)}", x, y)


def _axis_lists(axes: Any, x_rank: int) -> tuple[list[int], list[int]]:
    """x's axes and y's. The shorter list goes on as the longer one does."""
    axes = axes.tolist() if isinstance(axes, Tensor) else axes
    if not isinstance(axes, Iterable):
        count = need_integer("tensordot", "axes", axes)
        if not 0 <= count <= x_rank:
            raise ValueError(f"(InvalidArgument) tensordot: x cannot give {count} of its axes")
        return list(range(x_rank - count, x_rank)), list(range(count))
    items = [item.tolist() if isinstance(item, Tensor) else item for item in axes]
    lists: list[Any] = [*items, []] if items and isinstance(items[0], Iterable) else [items, []]
    first, second = (need_list("tensordot", "axes", one) for one in lists[:2])
    return first + second[len(first) :], second + first[len(second) :]


def tensordot(
    x: Tensor,
    y: Tensor,
    axes: int | Sequence[int] | Sequence[Sequence[int] | Tensor] | Tensor = 2,
    name: str | None = None,
) -> Tensor:
    """Sums x * y over pairs of axes, which broadcast. x's other axes come first, then y's.

    A number n pairs x's last n axes with y's first n. A list names the same axes of both, and two
    lists name those of each.
    """
    ranks = need_tensor("tensordot", x).ndim, need_tensor("tensordot", y).ndim
    chosen = []
    for given, rank in zip(_axis_lists(axes, x.ndim), ranks):
        chosen.append([axis_index("tensordot", axis, rank) for axis in given])
        if len(set(chosen[-1])) < len(given) or len(given) > rank:
            raise ValueError(
                f"(InvalidArgument) tensordot: {given} are not different axes among {rank}"
            )
    return deliver(_contract(x, y, *chosen), name)


def inner(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    """Sums x * y over the last axis of each. An operand with one element just scales the other."""
    if 1 in (need_tensor("inner", x).size, need_tensor("inner", y).size):
        return deliver(x * y, name)
    if not shapes_agree(x.shape[-1:], y.shape[-1:]):
        raise misfit("inner", "last axes of one size", x, y)
    return deliver(_contract(x, y, [-1], [-1]), name)
