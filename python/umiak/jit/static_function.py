"""`to_static`. Eager mode is as fast as a program, so one is traced only when it is asked for."""

from __future__ import annotations

import ast
import functools
import inspect
import warnings
import weakref
from collections.abc import Sequence
from typing import Any, Callable

import numpy as np

from .._C import Tensor, call_fusing
from ..framework.program import Program, in_dynamic_mode
from ..nn.layer.layers import Layer
from ..static.compiler import BuildStrategy
from ..static.input import InputSpec
from ..tensor._shapes import shapes_agree
from ..tensor.creation import to_tensor
from ._converting import definition_of
from ._nests import is_nest, leaves_of, mapped, tensors_in
from ._rewriting import rewrite
from ._settings import settings
from ._tracing import (
    Arguments,
    ConcreteProgram,
    as_specs,
    call_traced,
    positional_names,
    trace,
)


def checked_specs(input_spec: Sequence[Any] | None) -> list[Any] | None:
    if input_spec is not None and not isinstance(input_spec, (list, tuple)):
        raise TypeError(f"input_spec must be a list or a tuple, not {type(input_spec).__name__}")
    return None if input_spec is None else as_specs(list(input_spec))


def _as_tensors(nest: Any) -> Any:
    """Arrays become tensors. A nest without any stays the caller's own."""
    if not any(isinstance(leaf, np.ndarray) for leaf in leaves_of(nest)):
        return nest
    return mapped(lambda leaf: to_tensor(leaf) if isinstance(leaf, np.ndarray) else leaf, nest)


def fits(spec: InputSpec, other: InputSpec) -> bool:
    return spec.dtype in (None, other.dtype) and shapes_agree(spec.shape, other.shape)


def _check(spec: Any, value: Any, name: str) -> None:
    if isinstance(spec, dict) and isinstance(value, dict):
        for key in spec.keys() & value.keys():
            _check(spec[key], value[key], f"{name}[{key!r}]")
    elif isinstance(spec, (list, tuple)) and isinstance(value, (list, tuple)):
        if len(value) < len(spec):
            raise ValueError(f"input_spec has {len(spec)} items for {name}, which has {len(value)}")
        for place, pair in enumerate(zip(spec, value)):
            _check(*pair, f"{name}[{place}]")
    elif is_nest(spec):
        raise TypeError(f"input_spec has a {type(spec).__name__} for {name}, which is not one")
    elif isinstance(spec, InputSpec) and isinstance(value, InputSpec) and not fits(spec, value):
        warnings.warn(
            f"input_spec declares {name} as {spec.dtype} {list(spec.shape)}, "
            f"but it is {value.dtype} {list(value.shape)}",
            stacklevel=4,
        )


def _has_hooks_around(layer: Layer, function: Callable[..., Any]) -> bool:
    is_forward = getattr(layer.forward, "dygraph_function", layer.forward) == function
    return is_forward and bool(layer._forward_pre_hooks or layer._forward_post_hooks)


class StaticFunction:
    """A function that can give its program. A call runs it as it is, and notes the arguments."""

    last_called: Callable[[], StaticFunction | None] = lambda: None

    def __init__(
        self, function: Callable[..., Any], input_spec: Sequence[Any] | None = None
    ) -> None:
        functools.update_wrapper(self, function, updated=())
        self.dygraph_function = function
        self._input_spec = checked_specs(input_spec)
        self._last_call: Arguments | None = None
        self._last_results: list[int] = []  # their ids, by which output_spec picks some
        self._traced: ConcreteProgram | None = None

    @property
    def class_instance(self) -> Any:
        """The object whose method it is, or None."""
        return getattr(self.dygraph_function, "__self__", None)

    def __get__(self, instance: object, owner: type | None = None) -> StaticFunction:
        if instance is None or self.class_instance is not None:
            return self
        attributes = getattr(instance, "__dict__", {}) if in_dynamic_mode() else {}
        methods = attributes.setdefault("_static_methods", {})
        key = f"{self.__module__}.{self.dygraph_function.__qualname__}"
        if key not in methods or methods[key].class_instance is not instance:
            methods[key] = StaticFunction(self.dygraph_function.__get__(instance), self._input_spec)
        return methods[key]

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_traced": None}

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        if not settings.is_enabled:
            return self.dygraph_function(*args, **keywords)
        if not in_dynamic_mode():
            return call_traced(self.dygraph_function, args, keywords)
        args = tuple(map(_as_tensors, args))
        keywords = {key: _as_tensors(value) for key, value in keywords.items()}
        call = self._describe(args, keywords)
        results = call_fusing(self.dygraph_function, args, keywords)
        self._last_call, self._traced = call, None
        self._last_results = list(map(id, tensors_in(results)))
        StaticFunction.last_called = weakref.ref(self)
        return results

    def _describe(self, args: Any, keywords: Any) -> Arguments:
        call = Arguments(as_specs(args), as_specs(keywords))
        if self._input_spec:
            names = positional_names(self.dygraph_function)
            given = {**dict(zip(names, call.positional)), **call.keywords}
            for name, spec in zip(names, self._input_spec):
                if name in given:
                    _check(spec, given[name], name)
        return call

    def _arguments(self, input_spec: list[Any] | None = None) -> Arguments | None:
        """The specs, and after them whatever else the last call had."""
        specs = self._input_spec if input_spec is None else input_spec
        if specs is None:
            return self._last_call
        positional, keywords = self._last_call or ((), {})
        covered = positional_names(self.dygraph_function)[: len(specs)]
        others = {key: value for key, value in keywords.items() if key not in covered}
        return Arguments([*specs, *positional[len(specs) :]], others)

    def _trace(self, arguments: Arguments | None, with_hook: bool = False) -> ConcreteProgram:
        function, owner = self.dygraph_function, self.class_instance
        if not settings.is_enabled:
            raise RuntimeError("nothing can be traced after enable_to_static(False)")
        arguments = arguments or Arguments((), {})
        try:
            inspect.signature(function).bind(*arguments.positional, **arguments.keywords)
        except TypeError as error:
            name = getattr(function, "__qualname__", function)
            raise ValueError(
                f"{name} needs an input_spec that fits it, or a call after to_static: {error}"
            ) from None
        owner = owner if isinstance(owner, Layer) else None
        if with_hook and owner is not None and _has_hooks_around(owner, function):
            function = owner
        return trace(function, arguments, owner)

    def get_concrete_program(self, *args: Any, **kwargs: Any) -> tuple[ConcreteProgram, Any]:
        """The program for these tensors or InputSpecs, and a function that computes the same."""
        self._last_call = Arguments(as_specs(args), as_specs(kwargs))
        self._traced = self._trace(self._last_call)
        return self._traced, self

    def concrete_program_specify_input_spec(
        self, input_spec: Sequence[Any] | None = None, with_hook: bool = False
    ) -> ConcreteProgram:
        """The program for these specs, with its layer's hooks if `with_hook`."""
        return self._trace(self._arguments(checked_specs(input_spec)), with_hook)

    @property
    def concrete_program(self) -> ConcreteProgram:
        """The program for the `input_spec`, or else for the arguments of the last call."""
        self._traced = self._traced or self.concrete_program_specify_input_spec()
        return self._traced

    @property
    def main_program(self) -> Program:
        """That of `concrete_program`."""
        return self.concrete_program.main_program

    @property
    def inputs(self) -> list[Tensor]:
        """The variables that `main_program` is fed."""
        return tensors_in(self.concrete_program.inputs)

    @property
    def outputs(self) -> list[Tensor]:
        """The variables of `main_program` that are its results."""
        return tensors_in(self.concrete_program.outputs)

    @property
    def code(self) -> str:
        """The source, with its control flow converted."""
        function = getattr(self.dygraph_function, "__func__", self.dygraph_function)
        node = definition_of(function.__code__)
        return inspect.getsource(function) if node is None else ast.unparse(rewrite(node))

    def rollback(self) -> Callable[..., Any]:
        """The plain function. A layer gets its plain method back, and so do its sublayers."""
        owner = self.class_instance
        if isinstance(owner, Layer):
            vars(owner)[self.dygraph_function.__name__] = self.dygraph_function
            for layer in owner.sublayers():
                if isinstance(layer.forward, StaticFunction):
                    layer.forward.rollback()
        return self.dygraph_function


def to_static(
    function: Any = None,
    input_spec: Sequence[Any] | None = None,
    build_strategy: BuildStrategy | None = None,
    backend: str | None = "CINN",
    **kwargs: Any,
) -> Any:
    """Makes a StaticFunction of a function, or of a Layer's `forward`. It is a decorator too.

    `input_spec` describes the leading arguments, as InputSpecs in lists and dicts. `full_graph`,
    `build_strategy` and `backend` are hints for a compiler, and change no result.
    """
    if not isinstance(build_strategy, (BuildStrategy, type(None))):
        raise TypeError(f"to_static: a BuildStrategy is needed, not {build_strategy!r}")
    if kwargs.pop("property", False):
        raise NotImplementedError("umiak lacks to_static(property=True)")
    if unknown := kwargs.keys() - {"full_graph"}:
        raise TypeError(f"to_static has no option '{min(unknown)}'")
    if function is None:
        return functools.partial(to_static, input_spec=input_spec)
    if isinstance(function, Layer):
        vars(function)["forward"] = to_static(function.forward, input_spec)
        return function
    if isinstance(function, (staticmethod, classmethod)):
        return type(function)(to_static(function.__func__, input_spec))
    if not callable(function):
        raise TypeError(f"to_static takes a function or a Layer, not {type(function).__name__}")
    is_static = isinstance(function, StaticFunction)
    return StaticFunction(function.dygraph_function if is_static else function, input_spec)
