"""Gradients in programs. Each can also be fetched as `<name>@GRAD`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from .._C import Tensor
from ..autograd import as_list, differentiate
from ..framework.program import Program, program_of, set_name
from .data_parallel import pooled


def _variables(near: Tensor, given: Any) -> list[Tensor]:
    block = program_of(near).global_block()
    return [block._resolve(item) for item in as_list(given)]


def _is_trained_input(variable: Tensor) -> bool:
    is_declared = vars(variable).get("is_data", False)
    return is_declared and variable.is_floating_point() and not variable.stop_gradient


def _clip_errors(program: Program) -> None:
    """Has each variable's `error_clip` limit its gradient before that flows on."""
    for variable in program.list_vars():
        clip = vars(variable).get("error_clip")
        if clip is not None and not variable.stop_gradient:
            variable.register_hook(clip)


def gradients(
    targets: Tensor | Sequence[Tensor],
    inputs: Tensor | Sequence[Tensor],
    target_gradients: Tensor | Sequence[Tensor | None] | None = None,
    no_grad_set: Iterable[Tensor | str] | None = None,
) -> list[Tensor | None]:
    """The gradient of the targets' sum for each input, or None if they do not depend on it."""
    constants = _variables(next(iter(as_list(targets)), Tensor()), no_grad_set)
    # fluid's while_loop assigns to its variables, whose gradients are those of their first values.
    firsts = [getattr(tensor, "_before_loop", tensor) for tensor in as_list(inputs)]
    grads = differentiate(targets, firsts, target_gradients, constants, False, False)
    for tensor, grad in zip(as_list(inputs), grads):
        if grad is not None:
            set_name(grad, f"{tensor.name}@GRAD")
    return grads


def append_backward(
    loss: Tensor,
    parameter_list: Iterable[Tensor | str] | None = None,
    no_grad_set: Iterable[Tensor | str] | None = None,
    callbacks: Sequence[Any] | None = None,
    checkpoints: Sequence[Tensor] | None = None,
    distop_context: Any = None,
) -> list[tuple[Tensor, Tensor]]:
    """(parameter, gradient) for each trainable parameter that the loss depends on.

    An input without `stop_gradient` gets a gradient too, to be fetched by name.
    `checkpoints` is a hint for saving memory.
    """
    if callbacks or distop_context is not None:
        raise NotImplementedError("append_backward: umiak has no gradient ops to call back with")
    program = program_of(loss)
    parameters = _variables(loss, parameter_list) or program.all_parameters()
    asked = list(dict.fromkeys([*parameters, *filter(_is_trained_input, program.list_vars())]))
    _clip_errors(program)
    grads = dict(zip(asked, gradients(loss, asked, no_grad_set=no_grad_set) if asked else ()))
    found = {p: grad for p in parameters if (grad := grads[p]) is not None}
    program._trains = True
    if found and program._is_fluid:
        found = dict(zip(found, pooled(list(found.values()))))
        for parameter, grad in found.items():
            set_name(grad, f"{parameter.name}@GRAD")
    return list(found.items())
