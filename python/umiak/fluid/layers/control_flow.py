"""Conditionals, loops, and steps that call Python."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Callable

from ... import _C
from ..._C import Tensor, ops
from ...framework.program import in_dynamic_mode
from ...static import callbacks, loop
from ...static.blocks import ConditionalBlock, Switch, While
from ...static.callbacks import Assert, py_func
from ...static.control_flow import Branch, choose, choose_first, indexed_cases
from ...static.stepping import StaticRNN
from ...tensor.array import TensorArray
from ...tensor.creation import to_tensor
from ...utils.structure import assert_same_structure, flatten, pack_sequence_as

__all__ = [
    "Assert",
    "ConditionalBlock",
    "Print",
    "StaticRNN",
    "Switch",
    "While",
    "case",
    "cond",
    "py_func",
    "switch_case",
    "while_loop",
]


def cond(
    pred: Tensor,
    true_fn: Branch = None,
    false_fn: Branch = None,
    name: str | None = None,
    return_names: object = None,
) -> Any:
    """What `true_fn()` gives if `pred` holds, else what `false_fn()` gives. Only that one runs.

    Both return the same nest, but its tensors may differ in dtype and shape.
    """
    if not in_dynamic_mode():
        loop.need_predicate("cond", pred)
    return choose(pred, true_fn, false_fn, name, loosely=True)


def case(
    pred_fn_pairs: Sequence[tuple[Tensor, Branch]], default: Branch = None, name: str | None = None
) -> Any:
    """What the first function gives whose predicate holds; else the default, or the last one."""
    return choose_first(pred_fn_pairs, default, name, loosely=True)


def switch_case(
    branch_index: Tensor,
    branch_fns: Mapping[int, Branch] | Sequence[Any],
    default: Branch = None,
    name: str | None = None,
) -> Any:
    """What the function with that index gives; else the default, or the one with the highest."""
    return case(indexed_cases(branch_index, branch_fns, default), default, name)


def _carriers(leaves: list[Any]) -> list[Any]:
    """The variables themselves, but copies of parameters and of those that are given twice."""
    seen: set[int] = set()
    carriers = []
    for leaf in leaves:
        if leaf is not None and not isinstance(leaf, (Tensor, TensorArray)):
            leaf = to_tensor([leaf])
        if isinstance(leaf, Tensor) and (
            id(leaf) in seen or leaf._value_index is None or getattr(leaf, "is_parameter", False)
        ):
            leaf = ops.clone(leaf)
        seen.add(id(leaf))
        carriers.append(leaf)
    return carriers


def _held(variable: Any, result: Any) -> Any:
    """The result as it is now, since the variables may take each other's places."""
    if result is variable or type(variable) is type(result) is TensorArray:
        return result
    if not isinstance(variable, Tensor) or result is None or isinstance(result, TensorArray):
        raise ValueError(f"while_loop: the body gives {result!r} in place of {variable!r}")
    if not isinstance(result, Tensor):
        return to_tensor([result], variable.dtype)
    return ops.clone(result) if result.persistable else _C.same(result)


def while_loop(
    cond: Callable[..., Tensor],
    body: Callable[..., Any],
    loop_vars: Sequence[Any],
    is_test: bool = False,
    name: str | None = None,
) -> list[Any]:
    """Assigns `body(*variables)` to the variables while `cond(*variables)`, and returns them.

    They are nests of tensors and tensor arrays. In a program the given variables themselves
    change, and their gradients are those of their first values.
    """
    if in_dynamic_mode():
        return loop.while_loop(cond, body, loop_vars)
    loop.check_loop(cond, body, loop_vars)
    nest = list(loop_vars)
    variables = _carriers(flatten(nest))
    holds = ops.clone(loop.condition_of(cond, pack_sequence_as(nest, variables)))
    for variable in variables:
        if isinstance(variable, Tensor) and not variable.persistable:
            vars(variable).setdefault("_before_loop", _C.program_snapshot(variable))
    with While(holds).block():
        results = loop.round_of(body, pack_sequence_as(nest, variables))
        assert_same_structure(nest, results, check_types=False)
        for variable, value in zip(variables, list(map(_held, variables, flatten(results)))):
            if isinstance(variable, TensorArray):
                variable._assign(value)
            elif value is not variable:
                _C.program_assign(variable, value)
        _C.program_assign(holds, loop.condition_of(cond, pack_sequence_as(nest, variables)))
    return pack_sequence_as(nest, variables)


def Print(
    input: Tensor,
    first_n: int = -1,
    message: str | None = None,
    summarize: int = 20,
    print_tensor_name: bool = True,
    print_tensor_type: bool = True,
    print_tensor_shape: bool = True,
    print_tensor_lod: bool = True,
    print_phase: str = "both",
    *,
    print_tensor_layout: bool = False,
) -> Tensor:
    """A copy of the input, which each of the first `first_n` runs prints. See `static.Print`."""
    fields = (print_tensor_name, print_tensor_type, print_tensor_shape, print_tensor_layout)
    return callbacks.Print(
        input, first_n, message, summarize, *fields, print_tensor_lod, print_phase
    )
