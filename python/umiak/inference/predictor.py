"""Running a frozen model."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from typing import Any, TypeVar

from .. import _C
from .config import Config
from .handles import Slot, SlotsByThread, Tensor

_Predictor = TypeVar("_Predictor", bound="Predictor")


class Predictor:
    """A model that is ready to run. Threads may share one, and run it at the same time."""

    def __init__(self, config: Config) -> None:
        if not isinstance(config, Config):
            raise TypeError(f"a predictor is made from a Config, not {type(config).__name__}")
        self._model = config._open()
        self._threads = config._threads
        self._inputs, self._outputs = _C.model_signature(self._model)
        self._slots = SlotsByThread()

    def get_input_names(self) -> list[str]:
        """The inputs' names, in order."""
        return [name for name, _ in self._inputs]

    def get_output_names(self) -> list[str]:
        """The outputs' names, in order."""
        return [name for name, _ in self._outputs]

    def _handle(self, name: str, is_input: bool) -> Tensor:
        declared = dict(self._inputs if is_input else self._outputs)
        if name not in declared:
            kind = "input" if is_input else "output"
            raise RuntimeError(f"(NotFound) the model has no {kind} {name!r}, only {[*declared]}")
        return Tensor(self._slots, name, declared[name], is_input)

    def get_input_handle(self, name: str) -> Tensor:
        """The handle that feeds an input."""
        return self._handle(name, is_input=True)

    def get_output_handle(self, name: str) -> Tensor:
        """The handle that reads an output."""
        return self._handle(name, is_input=False)

    def _run(self, inputs: Sequence[_C.Tensor]) -> list[_C.Tensor]:
        return _C.model_run(self._model, inputs, self._threads)

    def run(self, inputs: Sequence[Any] | None = None) -> Any:
        """Runs on what the handles were fed; or on Tensors or arrays, and returns Tensors."""
        if inputs is not None:
            if not isinstance(inputs, (list, tuple)):
                raise TypeError(f"run takes a list of tensors, not {type(inputs).__name__}")
            return self._run(inputs)
        slots = self._slots.current()
        slots.outputs = {}  # a failed run must not leave older results to be read
        results = self._run([self.get_input_handle(name)._value() for name, _ in self._inputs])
        slots.outputs = {name: Slot(result) for (name, _), result in zip(self._outputs, results)}
        return True

    def clone(self: _Predictor) -> _Predictor:
        """A predictor with the same weights, not copied, and handles of its own."""
        clone = copy.copy(self)
        clone._slots = SlotsByThread()
        return clone

    def clear_intermediate_tensor(self) -> None:
        """A hint: a run frees each value after its last use."""

    def try_shrink_memory(self) -> int:
        """A hint, which frees 0 bytes. `umiak.runtime.empty_cache` frees the process's cache."""
        return 0

    def register_output_hook(self, hook: object) -> None:
        """An error: a frozen model does not show its intermediate values."""
        raise NotImplementedError(
            "a predictor of umiak has no hooks; fetch a variable through load_inference_model"
        )

    register_input_hook = register_output_hook


def create_predictor(config: Config) -> Predictor:
    """Loads the model that a Config names."""
    return Predictor(config)


class PredictorPool:
    """Predictors that share one model's weights."""

    def __init__(self, config: Config, size: int = 1) -> None:
        if size < 1:
            raise ValueError(f"(InvalidArgument) a pool needs at least 1 predictor, not {size}")
        first = Predictor(config)
        self._predictors = [first, *(first.clone() for _ in range(size - 1))]

    def retrieve(self, index: int) -> Predictor:
        """One of the predictors."""
        if not 0 <= index < len(self._predictors):
            raise ValueError(
                f"(InvalidArgument) a pool of {len(self._predictors)} has no predictor {index}"
            )
        return self._predictors[index]

    retrive = retrieve  # as Paddle 2 spelt it
