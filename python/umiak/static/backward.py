"""Gradients in programs. Each can also be fetched as `<name>@GRAD`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from .._C import Tensor
from ..autograd import as_list, differentiate
from ..framework.program import program_of, set_name


def _variables(near: Tensor, given: Any) -> list[Tensor]:
    block = program_of(near).global_block()
    return [block._resolve(item) for item in as_list(given)]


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

    `checkpoints` is a hint for saving memory.
    """
    if callbacks or distop_context is not None:
        raise NotImplementedError("append_backward: umiak has no gradient ops to call back with")
    parameters = _variables(loss, parameter_list) or program_of(loss).all_parameters()
    grads = gradients(loss, parameters, no_grad_set=no_grad_set) if parameters else []
    return [(parameter, grad) for parameter, grad in zip(parameters, grads) if grad is not None]
