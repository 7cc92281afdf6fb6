"""Saved models as programs, which an Executor can run and a script can add to."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, NamedTuple

from .. import _C
from .._C import Tensor
from ..framework.parameter import Parameter
from ..framework.program import Program
from ..framework.records import Path
from .executor import Executor
from .persistables import store
from .scope import Scope

if TYPE_CHECKING:
    from .._C import _Built


class LoadedModel(NamedTuple):
    """A program with its inputs' names, its outputs, and its weights' variables by name."""

    program: Program
    feed_names: list[str]
    fetches: list[Tensor]
    weights: dict[str, Tensor]


def _adopt(program: Program, built: _Built, scope: Scope | None) -> LoadedModel:
    """Gives the variables their names, and the scope the weights' values."""
    inputs, outputs, stored, results, values = built
    weights: dict[str, Tensor] = {name: Parameter(x, not x.stop_gradient) for name, x in stored}
    for _, variable in inputs:
        variable.is_data = True
    block = program.global_block()
    block._stored.update(weights)
    # A model may overwrite an input, whose name must still be one that can be fed.
    for name, variable in (*inputs, *weights.items(), *outputs, *results):
        variable._name = name
        block.vars.setdefault(name, variable)
    store({name: value for name, value in values if value is not None}, scope)
    return LoadedModel(program, [name for name, _ in inputs], [x for _, x in outputs], weights)


def load_model(
    path: Path, parameters: Path | None = None, scope: Scope | None = None, is_testing: bool = False
) -> LoadedModel:
    """Builds a model's program, and puts its weights in a scope, by default the global one.

    `path` is a program file, its prefix or its folder. `parameters` is the weights' file or folder,
    if they are not beside it. `is_testing` overrules operators that were saved as in training. If
    loading fails, the scope does not change.
    """
    program = Program()
    weights = None if parameters is None else os.fsencode(parameters)
    built = _C.model_load(program._handle, is_testing, os.fsencode(path), weights)
    return _adopt(program, built, scope)


def read_model(content: object, parameters: object) -> LoadedModel:
    """`load_model` from the bytes of a program, and those of its weights or None."""
    if not isinstance(content, bytes) or not isinstance(parameters, (bytes, type(None))):
        raise ValueError("without a path, the program and its weights must be given as bytes")
    program = Program()
    return _adopt(program, _C.model_load_bytes(program._handle, False, content, parameters), None)


def deserialize_program(data: bytes) -> Program:
    """The program in the bytes of a `.pdmodel` or `.json` file, without its weights' values."""
    return read_model(data, None).program


def _file_in(folder: Path, name: str, *suffixes: str) -> str:
    path = os.path.join(folder, name)
    return next((path + suffix for suffix in suffixes if os.path.isfile(path + suffix)), path)


def load_inference_model(
    path_prefix: Path | None,
    executor: Executor,
    *,
    model_filename: Any = None,
    params_filename: Any = None,
) -> list[Any]:
    """Loads a model of any era, and returns its program, its inputs' names and its outputs.

    The weights go to the global scope. With file names, `path_prefix` is their folder; and if it is
    None, they are the files' bytes instead.
    """
    if path_prefix is None:
        return list(read_model(model_filename, params_filename or b"")[:3])
    path, parameters = path_prefix, None
    if model_filename is not None:
        path = _file_in(path_prefix, model_filename, ".json", ".pdmodel")
    if params_filename is not None:
        parameters = _file_in(path_prefix, params_filename, ".pdiparams")
    return list(load_model(path, parameters)[:3])
