"""Makes a program of a function, by calling it on symbolic tensors."""

from __future__ import annotations

import inspect
from collections.abc import Mapping, Sequence
from typing import Any, Callable, NamedTuple

import numpy as np

from .._C import Tensor
from ..autograd import enable_grad
from ..framework.program import Program, building, data, program_guard
from ..nn.layer.layers import Layer
from ..static.input import InputSpec
from ._converting import convert
from ._nests import copied, is_nest, leaves_of, mapped
from ._state import State
from ._symbolic import Attempt, ConversionError, attempting, current


class Arguments(NamedTuple):
    """Those of a call, with an InputSpec in place of each tensor."""

    positional: Sequence[Any]
    keywords: Mapping[str, Any]


class ConcreteProgram(NamedTuple):
    """A traced function. `inputs` and `outputs` are nests of its program's variables."""

    inputs: list[Any]
    outputs: Any
    parameters: list[Tensor]
    function: Callable[..., Any]
    main_program: Program
    startup_program: Program


def as_specs(nest: Any) -> Any:
    def describe(leaf: Any) -> Any:
        is_data = isinstance(leaf, (Tensor, np.ndarray))
        return InputSpec(leaf.shape, leaf.dtype) if is_data else leaf

    return mapped(describe, nest)


def positional_names(function: Callable[..., Any]) -> list[str]:
    parameters = inspect.signature(function).parameters.values()
    return [p.name for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]


def _declare(argument: Any, name: str, program: Program) -> Any:
    """An input for each spec, which is named after the argument unless it has a name."""
    places = iter(range(len(leaves_of(argument))))

    def declare(leaf: Any) -> Any:
        place = next(places)
        if not isinstance(leaf, InputSpec):
            return leaf
        own = leaf.name or (f"{name}_{place}" if is_nest(argument) else name)
        if program.global_block().has_var(own):
            raise ValueError(f"two inputs are named '{own}'")
        variable = data(own, leaf.shape, leaf.dtype)
        variable.stop_gradient = leaf.stop_gradient
        return variable

    return mapped(declare, argument)


def call_traced(function: Callable[..., Any], args: Any, keywords: Any) -> Any:
    """Adds a call to the program that is being built."""
    if current.attempt is None:  # a failed plain attempt would leave its ops in that program
        with attempting(Attempt(convert)):
            return convert(function)(*args, **keywords)
    return (convert(function) if current.attempt.convert else function)(*args, **keywords)


def _attempt(
    function: Callable[..., Any], arguments: Arguments, owner: Layer | None, attempt: Attempt
) -> ConcreteProgram:
    main, startup = Program(), Program()
    names = positional_names(function.forward if isinstance(function, Layer) else function)
    names += [f"input_{place}" for place in range(len(names), len(arguments.positional))]
    state = State([function, owner])  # so that no symbolic tensor stays on a layer
    try:
        with program_guard(main, startup), building(main), enable_grad():
            args = [_declare(arg, name, main) for arg, name in zip(arguments.positional, names)]
            keywords = {key: _declare(arg, key, main) for key, arg in arguments.keywords.items()}
            inputs = copied([*args, *keywords.values()])
            with attempting(attempt):
                outputs = call_traced(function, args, keywords)
                outputs = copied(outputs)
    finally:
        state.restore()
    if made := main.all_parameters():
        raise ConversionError(
            f"the parameter '{made[0].name}' is made while its function is traced; make it in a "
            "layer's __init__, or call the layer once before"
        )
    parameters = [] if owner is None else list(owner.to_static_state_dict().values())
    return ConcreteProgram(inputs, outputs, parameters, function, main, startup)


def trace(
    function: Callable[..., Any], arguments: Arguments, owner: Layer | None
) -> ConcreteProgram:
    """The code is run as it was written, and converted only if that asks for a tensor's value."""
    plain = Attempt(None)
    try:
        return _attempt(function, arguments, owner, plain)
    except Exception:
        if plain.refusal is None:
            raise
    return _attempt(function, arguments, owner, Attempt(convert))
