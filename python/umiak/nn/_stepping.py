"""The loop that cells and decoders run in."""

from __future__ import annotations

import copy
from typing import Any, Callable

from .._C import Tensor, ops
from ..framework.program import building, mode, program_of
from ..tensor.array import array_write, create_array, tensor_array_to_tensor
from ..utils import unique_name
from ..utils.structure import flatten, map_structure, pack_sequence_as

_Proceeds = Callable[[Any, Any], Any]
_Step = Callable[[Any, Any], tuple[Any, Any]]


def swap_batch_and_time(x: Tensor) -> Tensor:
    return ops.transpose(x, [1, 0, *range(2, x.ndim)])


def choose_rows(condition: Tensor, yes: Tensor, no: Tensor) -> Tensor:
    """`where`, with a condition over the leading axes."""
    return ops.where(ops.unsqueeze(condition, list(range(condition.ndim, yes.ndim))), yes, no)


def _finish_in_program(
    proceeds: _Proceeds, step: _Step, done: list[Any], state: Any
) -> tuple[Any, Any]:
    """The steps that are done tell what the others give, so their arrays can be made first."""
    from ..static.loop import while_loop

    arrays = [create_array(each[0].dtype, each) for each in zip(*map(flatten, done))]

    def body(count: Tensor, state: Any) -> tuple[Tensor, Any]:
        outputs, state = step(count, state)
        for output, array in zip(flatten(outputs), arrays):
            array_write(output, count, array)
        return count + 1, state

    _, state = while_loop(proceeds, body, [len(done), state])
    stacked = [tensor_array_to_tensor(array, 0, use_stack=True)[0] for array in arrays]
    return pack_sequence_as(done[0], stacked), state


def _with_shared_parameters(step: _Step) -> _Step:
    """In a program, a step may make parameters. Each call gets the first one's names for them."""
    names = vars(unique_name.current())
    before = copy.deepcopy(names)
    after: dict[str, Any] = {}

    def call(count: Any, state: Any) -> tuple[Any, Any]:
        names.update(copy.deepcopy(before))
        result = step(count, state)
        if not after:
            after.update(copy.deepcopy(names))
        names.update(copy.deepcopy(after))
        return result

    return call


def repeat(proceeds: _Proceeds, step: _Step, state: Any) -> tuple[Any, Any]:
    """Runs `outputs, state = step(count, state)` once, and then while `proceeds(count, state)`.

    Returns the outputs, stacked on a new first axis, and the last state. Both may be nests. When
    only a run can tell whether to proceed, the rest is a loop of the program, and `count` a tensor.
    """
    done: list[Any] = []
    if mode.building is not None:
        step = _with_shared_parameters(step)
    while True:
        outputs, state = step(len(done), state)
        done.append(outputs)
        goes_on = proceeds(len(done), state)
        if isinstance(goes_on, Tensor) and goes_on._value_index is not None:
            with building(mode.building or program_of(goes_on)):
                return _finish_in_program(proceeds, step, done, state)
        if not goes_on:
            return map_structure(lambda *each: ops.stack(*each, 0), *done), state
