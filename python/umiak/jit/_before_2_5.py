"""`TracedLayer` and `ProgramTranslator`, which Paddle had from 1.x until 2.4."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Callable, ClassVar

from .._C import Tensor
from ..framework.program import Program, building
from ..framework.records import Path
from ..nn.layer.layers import Layer
from ..static.executor import Executor
from ..static.input import InputSpec
from ..static.saving import save_inference_folder
from ._nests import tensors_in
from ._settings import enable_to_static
from ._tracing import ConcreteProgram
from .static_function import StaticFunction, to_static


def _picked(role: str, variables: list[Tensor], places: Sequence[int] | None) -> list[Tensor]:
    if places is None:
        return variables
    if not isinstance(places, (list, tuple)) or not all(isinstance(at, int) for at in places):
        raise TypeError(f"{role} must be a list of positions, not {places!r}")
    return [variables[at] for at in places]


def _save(traced: ConcreteProgram, folder: Path, feed: Any, fetch: Any) -> None:
    names = [variable.name for variable in _picked("feed", tensors_in(traced.inputs), feed)]
    fetches = _picked("fetch", tensors_in(traced.outputs), fetch)
    save_inference_folder(folder, names, fetches, None, traced.main_program)


class TracedLayer:
    """A layer's program for testing, which shares its parameters. `trace` makes one."""

    def __init__(self, traced: ConcreteProgram) -> None:
        self._traced = traced
        self._inputs = tensors_in(traced.inputs)
        self.program = traced.main_program.clone(for_test=True)
        for variable in self._inputs:
            del variable._feed_check  # 1.x took any batch size

    @staticmethod
    def trace(layer: Layer, inputs: Any) -> tuple[Any, TracedLayer]:
        """What the layer gives for a list of inputs, and its TracedLayer."""
        if not isinstance(layer, Layer):
            raise TypeError(f"TracedLayer.trace takes a Layer, not {type(layer).__name__}")
        inputs = inputs if isinstance(inputs, (list, tuple)) else [inputs]
        outputs = layer(*inputs)
        specs = [
            InputSpec(x.shape, x.dtype, f"feed_{place}") if isinstance(x, Tensor) else x
            for place, x in enumerate(inputs)
        ]
        forward = to_static(layer.forward)
        return outputs, TracedLayer(forward.concrete_program_specify_input_spec(specs, True))

    def set_strategy(self, build_strategy: object = None, exec_strategy: object = None) -> None:
        """Does nothing, since the strategies are hints that change no result."""

    def __call__(self, inputs: Any) -> list[Any]:
        """Runs the program on a list of tensors, and returns arrays."""
        if not isinstance(inputs, (list, tuple)) or len(inputs) != len(self._inputs):
            raise ValueError(f"a list of {len(self._inputs)} inputs is needed")
        feed = {variable.name: value for variable, value in zip(self._inputs, inputs)}
        with building(None):
            return Executor().run(self.program, feed, tensors_in(self._traced.outputs))

    def save_inference_model(
        self, dirname: Path, feed: Sequence[int] | None = None, fetch: Sequence[int] | None = None
    ) -> None:
        """Saves to a folder, with all the inputs and outputs or those at these positions."""
        _save(self._traced, dirname, feed, fetch)


class ProgramTranslator:
    """The one object that switches `declarative`, and applies it to plain functions."""

    _instance: ClassVar[ProgramTranslator | None] = None

    def __new__(cls) -> ProgramTranslator:
        cls._instance = cls._instance or super().__new__(cls)
        return cls._instance

    @classmethod
    def get_instance(cls) -> ProgramTranslator:
        """The same as calling the class."""
        return cls()

    def enable(self, enable_declarative: bool) -> None:
        """`jit.enable_to_static`."""
        enable_to_static(enable_declarative)

    def get_func(self, dygraph_func: Callable[..., Any]) -> Callable[..., Any]:
        """A function whose control flow can take a program's variables."""
        return to_static(dygraph_func)

    def get_output(self, dygraph_func: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        """What the function gives for these tensors or arrays."""
        with building(None):
            return to_static(dygraph_func)(*args, **kwargs)

    def get_program(
        self, dygraph_func: Callable[..., Any], *args: Any, **kwargs: Any
    ) -> tuple[Program, Program, list[Tensor], list[Tensor]]:
        """The main and startup programs for these arguments, and the inputs and outputs."""
        traced, _ = to_static(dygraph_func).get_concrete_program(*args, **kwargs)
        inputs, outputs = tensors_in(traced.inputs), tensors_in(traced.outputs)
        return traced.main_program, traced.startup_program, inputs, outputs

    def get_code(self, dygraph_func: Callable[..., Any]) -> str:
        """The function's source, with its control flow converted."""
        return to_static(dygraph_func).code

    def save_inference_model(
        self, dirname: Path, feed: Sequence[int] | None = None, fetch: Sequence[int] | None = None
    ) -> None:
        """Saves the `declarative` function that last returned, as a TracedLayer is saved."""
        function = StaticFunction.last_called()
        if function is None:
            raise ValueError("no declarative function has been called, so none can be saved")
        _save(function.concrete_program, dirname, feed, fetch)
