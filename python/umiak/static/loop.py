"""Loops."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from typing import Any, Callable

from .. import _C
from .._C import Tensor, ops
from ..framework import dtypes
from ..framework.program import Program, building, mode, program_of
from ..tensor._arguments import deliver
from ..tensor.array import TensorArray, common_shape
from ..tensor.creation import to_tensor
from ..utils import unique_name
from ..utils.structure import assert_same_structure, flatten, pack_sequence_as


def need_predicate(function: str, holds: object) -> Tensor:
    if (
        not isinstance(holds, Tensor)
        or holds.dtype is not dtypes.bool_
        or holds.size not in (1, -1)
    ):
        raise TypeError(f"{function}: the condition must be one bool, not {holds!r}")
    return holds


def condition_of(cond: Callable[..., Any], variables: Sequence[Any]) -> Tensor:
    holds = cond(*variables)
    return need_predicate("while_loop", to_tensor(holds) if isinstance(holds, bool) else holds)


def round_of(body: Callable[..., Any], variables: Sequence[Any]) -> list[Any]:
    results = body(*variables)
    results = list(results) if isinstance(results, (list, tuple)) else [results]
    if len(results) != len(variables):
        raise ValueError(
            f"while_loop: it has {len(variables)} variables, but its body gives {len(results)}"
        )
    return results


def _is_carried(leaf: object) -> bool:
    """An array is not, since it is written in place."""
    return leaf is not None and not isinstance(leaf, TensorArray)


def _next_value(variable: Tensor, result: Any) -> Tensor:
    if not _is_carried(result):
        raise ValueError(f"while_loop: the body gives {result!r} in place of a tensor")
    if not isinstance(result, Tensor):
        return to_tensor(result, variable.dtype)
    if result.ndim != variable.ndim and result.size == variable.size == 1:
        return ops.reshape(result, variable.shape)
    return result


class _Loop:
    """A loop of a program. Python code bakes in the dims that it knows, so if one proves to change,
    the loop is built again with that dim unknown."""

    def __init__(self, program: Program, loop_vars: list[Any]) -> None:
        self._program, self._nest, self._leaves = program._handle, loop_vars, flatten(loop_vars)
        carried = filter(_is_carried, self._leaves)
        self._initial = [x if isinstance(x, Tensor) else to_tensor(x) for x in carried]
        self._shapes = [x.shape for x in self._initial]
        self._begun_at = next(TensorArray.clock)

    def _packed(self, tensors: list[Tensor]) -> list[Any]:
        supply = iter(tensors)
        leaves = [next(supply) if _is_carried(leaf) else leaf for leaf in self._leaves]
        return pack_sequence_as(self._nest, leaves)

    def _next_values(self, variables: list[Tensor], results: list[Any]) -> list[Tensor]:
        assert_same_structure(self._nest, results, check_types=False)
        pairs = list(zip(self._leaves, flatten(results)))
        if any(not _is_carried(leaf) and result is not leaf for leaf, result in pairs):
            raise ValueError("while_loop: the body must give back each None and array that it gets")
        carried = [result for leaf, result in pairs if _is_carried(leaf)]
        return list(map(_next_value, variables, carried))

    def _widens(self, values: list[Tensor]) -> bool:
        before = self._shapes
        self._shapes = [
            common_shape(shape, value.shape) if len(shape) == value.ndim else shape
            for shape, value in zip(before, values)
        ]
        return self._shapes != before

    def _attempt(self, cond: Callable[..., Any], body: Callable[..., Any]) -> list[Tensor] | None:
        known, ended = len(TensorArray.outgrown), False
        variables = _C.loop_begin(self._program, self._initial, tuple(self._shapes))
        try:
            _C.loop_while(self._program, condition_of(cond, self._packed(variables)))
            values = self._next_values(variables, round_of(body, self._packed(variables)))
            if self._widens(values) or any(
                made_at < self._begun_at for made_at in TensorArray.outgrown[known:]
            ):
                return None
            _C.loop_end(self._program, values)
            ended = True
        finally:
            if not ended:
                _C.loop_abandon(self._program)
        return variables

    def build(self, cond: Callable[..., Any], body: Callable[..., Any], name: str | None) -> Any:
        names = unique_name.current()
        counts = copy.deepcopy(vars(names))
        while (results := self._attempt(cond, body)) is None:
            vars(names).update(copy.deepcopy(counts))  # so that the body makes the same parameters
        return self._packed([deliver(result, name) for result in results])


def check_loop(cond: object, body: object, loop_vars: object) -> None:
    if not callable(cond) or not callable(body):
        raise TypeError("while_loop: the condition and the body must be callable")
    if not isinstance(loop_vars, (list, tuple)):
        raise TypeError(f"while_loop: loop_vars must be a list, not {type(loop_vars).__name__}")
    if not loop_vars:
        raise ValueError("while_loop: loop_vars is empty")


def while_loop(
    cond: Callable[..., Tensor],
    body: Callable[..., Any],
    loop_vars: Sequence[Any],
    is_test: bool = False,
    name: str | None = None,
) -> list[Any]:
    """Replaces the variables by `body(*variables)` while `cond(*variables)`, and returns them.

    They are nests of tensors and tensor arrays. Each keeps its dtype and rank, but its dims may
    change. The body may also write in place to tensors from outside. Gradients flow through all
    rounds; when none is wanted nothing is kept, so `is_test` changes nothing.
    """
    check_loop(cond, body, loop_vars)
    variables = list(loop_vars)
    symbolic = (x for x in flatten(variables) if getattr(x, "_value_index", None) is not None)
    program = mode.building or next(map(program_of, symbolic), None)
    if program is None:
        while condition_of(cond, variables):
            variables = round_of(body, variables)
        return variables
    with building(program):
        return _Loop(program, variables).build(cond, body, name)
