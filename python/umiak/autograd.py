"""Gradients in eager mode."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Generator, Sequence
from typing import Any, Callable, TypeVar, cast

from . import _C
from ._C import Tensor

_Function = TypeVar("_Function", bound=Callable[..., Any])


def is_grad_enabled() -> bool:
    """Whether this thread records ops for gradients."""
    return _C.grad_enabled()


class _GradMode:
    """A context manager and decorator that turns recording on or off."""

    def __init__(self, enabled: bool) -> None:
        self._enabled = enabled
        self._before: list[bool] = []

    def __enter__(self) -> None:
        self._before.append(_C.grad_enabled(self._enabled))

    def __exit__(self, *exception: object) -> None:
        _C.grad_enabled(self._before.pop())

    def __call__(self, function: _Function) -> _Function:
        def call(*args: Any, **kwargs: Any) -> Any:
            with _GradMode(self._enabled):
                return function(*args, **kwargs)

        def generate(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
            generator = function(*args, **kwargs)
            resume, sent = generator.send, None
            while True:
                try:
                    with _GradMode(self._enabled):
                        item = resume(sent)
                except StopIteration as end:
                    return end.value
                try:
                    resume, sent = generator.send, (yield item)
                except BaseException as error:
                    resume, sent = generator.throw, error

        wrapper = generate if inspect.isgeneratorfunction(function) else call
        return cast(_Function, functools.wraps(function)(wrapper))


def no_grad(func: Callable[..., Any] | None = None) -> Any:
    """Records nothing: `with no_grad():`, `@no_grad()` or `@no_grad`."""
    return _GradMode(False) if func is None else _GradMode(False)(func)


def enable_grad() -> _GradMode:
    """Records again inside `no_grad`."""
    return _GradMode(True)


class set_grad_enabled(_GradMode):
    """Turns recording on or off at once, and back at the end if it is used in a `with`."""

    def __init__(self, mode: bool) -> None:
        super().__init__(mode)
        super().__enter__()

    def __enter__(self) -> None:
        pass

    def __call__(self, function: _Function) -> _Function:
        self.__exit__()
        return super().__call__(function)


def as_list(tensors: Any) -> list[Any]:
    """One item, several or None, as a list."""
    if tensors is None:
        return []
    return list(tensors) if isinstance(tensors, (list, tuple, set)) else [tensors]


def differentiate(
    targets: Any, inputs: Any, seeds: Any, constants: Any, retain_graph: bool, create_graph: bool
) -> list[Tensor | None]:
    """The gradient of the targets for each input; None where there is none."""
    targets, inputs = as_list(targets), as_list(inputs)
    if not targets or not inputs or not all(isinstance(t, Tensor) for t in targets + inputs):
        raise TypeError("gradients need one or more output Tensors and input Tensors")
    seeds = as_list(seeds) or [None] * len(targets)
    wanted = [not tensor.stop_gradient for tensor in inputs]
    asked = [tensor for tensor, wants in zip(inputs, wanted) if wants]
    found = iter(
        _C.gradients(targets, seeds, asked, as_list(constants), retain_graph, create_graph)
    )
    return [next(found) if wants else None for wants in wanted]


def grad(
    outputs: Tensor | Sequence[Tensor],
    inputs: Tensor | Sequence[Tensor],
    grad_outputs: Tensor | Sequence[Tensor | None] | None = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    only_inputs: bool = True,
    allow_unused: bool = False,
    no_grad_vars: Tensor | Sequence[Tensor] | None = None,
) -> list[Tensor | None]:
    """The gradient of the outputs' sum for each input, leaving `.grad` alone.

    With `create_graph` the results can be differentiated in turn.
    """
    if not only_inputs:
        raise NotImplementedError("grad: only_inputs=False is not supported, as in Paddle")
    retains = create_graph if retain_graph is None else retain_graph
    grads = differentiate(outputs, inputs, grad_outputs, no_grad_vars, retains, create_graph)
    unused = [index for index, found in enumerate(grads) if found is None]
    if unused and not allow_unused:
        raise ValueError(
            f"(InvalidArgument) grad: no gradient reaches input {unused[0]}; "
            "pass allow_unused=True to get None for it"
        )
    return grads
