"""A saved model as a layer."""

from __future__ import annotations

import functools
import os
import pathlib
import pickle
from collections.abc import Mapping
from typing import Any, NamedTuple

from .. import _C
from .._C import Tensor
from ..device.places import placed
from ..framework import unpickle
from ..framework.parameter import Parameter
from ..framework.program import (
    Program,
    as_callback,
    building,
    default_main_program,
    in_dynamic_mode,
)
from ..framework.records import Path
from ..nn.layer.layers import Layer
from ..static.input import InputSpec
from ..static.loading import LoadedModel, load_model
from ..static.persistables import values_of
from ..static.scope import Scope
from ..tensor.creation import to_tensor
from ..utils import unique_name
from ..utils.atomic import Replacement
from ._nests import leaves_of
from .static_function import fits

INFO = ".pdiparams.info"

_FORMATS = (".json", ".pdmodel")

Info = dict[str, dict[str, Any]]


class _Method(NamedTuple):
    model: LoadedModel
    files: dict[str, bytes]  # its program, by suffix, for saving it again
    info: Info

    def __deepcopy__(self, memo: object) -> _Method:
        return self  # nothing in it changes

    def run(self, values: Mapping[str, Tensor], learns: bool) -> list[Tensor]:
        """The outputs, for the inputs and the weights by name."""
        scope, (program, _, fetches, _) = _C.scope_new(), self.model
        for name, tensor in values.items():
            _C.scope_set(scope, name, tensor)
        return _C.run(program._handle, scope, scope, fetches, learns and _C.grad_enabled())

    def append(self, values: Mapping[str, Tensor], learns: bool) -> list[Tensor]:
        """Adds a run to the program that is being built. It is saved as the model's operators."""
        if not self.files:
            raise NotImplementedError("to add a loaded model to a program, load it by its prefix")
        names = list(values)
        return _C.program_call_model(
            default_main_program()._handle,
            as_callback(lambda *tensors: self.run(dict(zip(names, tensors)), learns)),
            next(iter(self.files.values())),
            tuple(values.items()),
            self.model.fetches,
        )


def _read_info(path: str) -> Info:
    if not os.path.isfile(path):
        return {}
    try:
        with open(path, "rb") as file:
            info = unpickle.read(file)
        if not isinstance(info, dict) or not all(isinstance(x, dict) for x in info.values()):
            raise ValueError("it is not a dict of dicts")
    except ValueError as error:
        raise ValueError(f"{path!r} does not describe a model's weights: {error}") from error
    return info


def _program_files(path: str) -> dict[str, bytes]:
    files = {suffix: path + suffix for suffix in _FORMATS if os.path.isfile(path + suffix)}
    for whole in (path, os.path.join(path, "__model__")):
        if not files and os.path.isfile(whole):
            files[".json" if whole.endswith(".json") else ".pdmodel"] = whole
    return {suffix: pathlib.Path(file).read_bytes() for suffix, file in files.items()}


def _read_method(path: str, parameters: str | None = None) -> tuple[_Method, dict[str, Tensor]]:
    scope = Scope()
    model = load_model(path, parameters, scope, is_testing=True)
    stem, suffix = os.path.splitext(path)
    info = _read_info((stem if suffix in _FORMATS else path) + INFO)
    values = {name: placed(x) for name, x in values_of(model.weights, scope).items()}
    return _Method(model, _program_files(path), info), values


class TranslatedLayer(Layer):
    """What `jit.load` gives. It starts in eval mode; after `train()` it has gradients.

    Either way its dropout and batch norm act as in testing, as in Paddle 3, so their statistics
    stay as saved. Another layer may hold it, and be saved with it.
    """

    def __init__(self) -> None:
        super().__init__()
        self.training = False
        self._methods: dict[str, _Method] = {}
        self._member_names: dict[str, str] = {}  # by the weights' names in the files

    def _add_method(self, name: str, method: _Method, values: Mapping[str, Tensor]) -> None:
        self._methods[name] = method
        if name != "forward":
            setattr(self, name, functools.partial(self._run, name))
        for key in (key for key in values if key not in self._member_names):
            notes = method.info.get(key, {"trainable": not method.model.weights[key].stop_gradient})
            if "trainable" in notes:
                member, weight = (
                    f"param_{len(self._parameters)}",
                    Parameter(values[key], bool(notes["trainable"])),
                )
                self.add_parameter(member, weight)
            else:
                member, weight = f"buffer_{len(self._buffers)}", values[key]
                self.register_buffer(member, weight)
            weight.name = unique_name.generate(key)  # optimizers tell parameters apart by name
            self._member_names[key] = member

    def _method(self, name: str) -> _Method:
        if name not in self._methods:
            raise ValueError(f"the model has no method '{name}', only {list(self._methods)}")
        return self._methods[name]

    def _weights(self, method: _Method) -> dict[str, Tensor]:
        return {key: getattr(self, self._member_names[key]) for key in method.model.weights}

    def _run(self, name: str, *inputs: Any) -> Any:
        method = self._method(name)
        names = method.model.feed_names
        tensors = [x if isinstance(x, Tensor) else to_tensor(x) for x in leaves_of(inputs)]
        if len(tensors) != len(names):
            raise ValueError(f"the model's inputs are {names}, but {len(tensors)} are given")
        values = {**self._weights(method), **dict(zip(names, tensors))}
        learns = self.training or not all(tensor.stop_gradient for tensor in tensors)
        outputs = (method.run if in_dynamic_mode() else method.append)(values, learns)
        return outputs[0] if len(outputs) == 1 else outputs

    def forward(self, *inputs: Any) -> Any:
        """The model's output, or a list if it has several."""
        return self._run("forward", *inputs)

    def program(self, method_name: str = "forward") -> Program:
        """A method's program."""
        return self._method(method_name).model.program

    def _input_spec(self, method_name: str = "forward") -> list[InputSpec]:
        program, names, _, _ = self._method(method_name).model
        return [InputSpec.from_tensor(program.global_block().var(name)) for name in names]

    def _output_spec(self, method_name: str = "forward") -> list[InputSpec]:
        return list(map(InputSpec.from_tensor, self._method(method_name).model.fetches))

    def _check_unchanged(self, specs: list[Any] | None, configs: Mapping[str, Any]) -> None:
        if changes := [key for key in configs if key != "clip_extra" and configs[key]]:
            raise NotImplementedError(f"a loaded model is saved whole, so without {changes[0]}")
        if not all(method.files for method in self._methods.values()):
            raise NotImplementedError("to save a loaded model again, load it by its files' prefix")
        if specs is not None:
            own, given = (
                self._input_spec(),
                [x for x in leaves_of(specs) if isinstance(x, InputSpec)],
            )
            if len(own) != len(given) or not all(map(fits, given, own)):
                raise ValueError(f"a loaded model keeps its inputs, which are {own}")

    def _save(self, prefix: str, specs: list[Any] | None, configs: Mapping[str, Any]) -> None:
        """Writes the programs as they were read, and the weights as they are now."""
        self._check_unchanged(specs, configs)
        os.makedirs(os.path.dirname(prefix) or ".", exist_ok=True)
        stale = []
        with Replacement() as replacement:
            for name, method in self._methods.items():
                stem = prefix if name == "forward" else f"{prefix}.{name}"
                records = b"".join(map(_C.record_bytes, self._weights(method).values()))
                files = {**method.files, ".pdiparams": records, INFO: pickle.dumps(method.info, 2)}
                stale += [stem + suffix for suffix in _FORMATS if suffix not in files]
                for suffix, content in files.items():
                    with replacement.open(stem + suffix) as file:
                        file.write(content)
        for path in filter(os.path.isfile, stale):  # another model's program, in the other format
            os.remove(path)


def _other_methods(prefix: str) -> list[str]:
    folder, stem = os.path.split(prefix)
    files = os.listdir(folder or ".") if os.path.isdir(folder or ".") else []
    parts = [file[len(stem) + 1 :].split(".") for file in files if file.startswith(f"{stem}.")]
    names = {part[0] for part in parts if part[1:] in (["pdiparams"], ["pdmodel"])}
    return sorted(
        name for name in names if name.isidentifier() and not hasattr(TranslatedLayer, name)
    )


def load(path: Path, **configs: Any) -> TranslatedLayer:
    """The model that `jit.save` or `save_inference_model` wrote, in umiak or in Paddle.

    `path` is its prefix, or a folder, where `model_filename` and `params_filename` name its files.
    """
    if unknown := configs.keys() - {"model_filename", "params_filename"}:
        raise ValueError(f"jit.load has no option '{min(unknown)}'")
    path = os.fspath(path)
    model, parameters = (
        configs.get(key) and os.path.join(path, configs[key])
        for key in ("model_filename", "params_filename")
    )
    sources: dict[str, Any] = {name: (f"{path}.{name}", None) for name in _other_methods(path)}
    if any(os.path.exists(path + suffix) for suffix in ("", *_FORMATS)):
        sources = {"forward": (model or path, parameters), **sources}
    if not sources:
        raise ValueError(f"there is no model at {path!r}: no folder, .json or .pdmodel")
    with building(None):
        layer = TranslatedLayer()
        for name, source in sources.items():
            layer._add_method(name, *_read_method(*source))
    return layer


def saved_state(path: Path, **configs: Any) -> dict[str, Tensor]:
    """A saved model's weights, by their paths in its layer if those were saved too."""
    layer = load(path, **configs)
    return {
        method.info.get(key, {}).get("structured_name", key): weight.detach()
        for method in layer._methods.values()
        for key, weight in layer._weights(method).items()
    }
