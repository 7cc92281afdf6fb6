"""The loop that cells and decoders run in."""

from __future__ import annotations

from typing import Any, Callable

from .._C import Tensor, ops
from ..utils.structure import map_structure


def swap_batch_and_time(x: Tensor) -> Tensor:
    return ops.transpose(x, [1, 0, *range(2, x.ndim)])


def choose_rows(condition: Tensor, yes: Tensor, no: Tensor) -> Tensor:
    """`where`, with a condition over the leading axes."""
    return ops.where(ops.unsqueeze(condition, list(range(condition.ndim, yes.ndim))), yes, no)


def repeat(
    proceeds: Callable[[Any, Any], Any], step: Callable[[Any, Any], tuple[Any, Any]], state: Any
) -> tuple[Any, Any]:
    """Runs `outputs, state = step(count, state)` once, and then while `proceeds(count, state)`.

    Returns the outputs, stacked on a new first axis, and the last state. Both may be nests.
    """
    steps: list[Any] = []
    while not steps or proceeds(len(steps), state):
        outputs, state = step(len(steps), state)
        steps.append(outputs)
    return map_structure(lambda *each: ops.stack(*each, 0), *steps), state
