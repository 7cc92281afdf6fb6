"""The values of a program's parameters and optimizer state, in and out of files."""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

from .._C import Tensor, ops
from ..framework import io, records
from ..framework.program import Program, building
from ..tensor.interop import real_tensor
from .executor import Executor
from .loading import deserialize_program, load_inference_model
from .persistables import (
    by_name,
    declarations,
    deserialize_persistables,
    get_program_persistable_vars,
    is_parameter,
    is_persistable,
    load_from_file,
    load_vars,
    save_to_file,
    save_vars,
    store,
    values_of,
)
from .saving import (
    normalize_program,
    save_inference_model,
    serialize_persistables,
    serialize_program,
)
from .scope import Scope

__all__ = [
    "deserialize_persistables",
    "deserialize_program",
    "get_program_persistable_vars",
    "is_parameter",
    "is_persistable",
    "load",
    "load_from_file",
    "load_inference_model",
    "load_program_state",
    "load_vars",
    "normalize_program",
    "save",
    "save_inference_model",
    "save_to_file",
    "save_vars",
    "serialize_persistables",
    "serialize_program",
    "set_program_state",
]

_FILES = {"param": ".pdparams", "opt": ".pdopt"}


def _variables(program: Program, mode: str) -> dict[str, Tensor]:
    if mode not in ("all", *_FILES):
        raise ValueError(f"the mode is 'param', 'opt' or 'all', not {mode!r}")
    return {
        variable.name: variable
        for variable in get_program_persistable_vars(program)
        if mode in ("all", "param" if is_parameter(variable) else "opt")
    }


def state_of(program: Program, mode: str, scope: Scope | None = None) -> dict[str, Tensor]:
    """What `Program.state_dict` gives."""
    return values_of(_variables(program, mode), scope)


def _assign(variables: Mapping[str, Tensor], state: Mapping[str, Any], scope: Scope | None) -> None:
    """Sets each variable that `state` names. Nothing changes unless all of them fit."""
    values = {}
    for name in variables.keys() & state.keys():
        variable, value = variables[name], state[name]
        value = real_tensor(io.value_of(value).numpy() if isinstance(value, Tensor) else value)
        if value.size == variable.size == 1:  # one number had the shape [1] before Paddle 2.5
            with building(None):
                value = ops.reshape(value, variable.shape)
        if value.shape != variable.shape or value.dtype is not variable.dtype:
            raise AssertionError(
                f"'{name}' is {variable.dtype} {variable.shape}, not {value.dtype} {value.shape}"
            )
        values[name] = value
    store(values, scope)


def restore(program: Program, state_dict: Mapping[str, Any], scope: Scope | None = None) -> None:
    """What `Program.set_state_dict` does."""
    names = state_dict.get(io.NAME_TABLE, {})
    state = {names.get(key, key): x for key, x in state_dict.items() if key != io.NAME_TABLE}
    variables = _variables(program, "all")
    _assign(variables, state, scope)
    if unused := [name for name in state if name not in variables]:
        warnings.warn(f"the program has no use for {unused}", stacklevel=3)


def set_program_state(program: Program, state_dict: Mapping[str, Any]) -> None:
    """Puts what `load_program_state` gave in the global scope."""
    restore(program, state_dict)


def save(program: Program, model_path: str, protocol: int = 4, **configs: Any) -> None:
    """Writes the parameters to `<model_path>.pdparams`, and the other state to `.pdopt`.

    Unlike Paddle it does not write the program itself, which `load` has no need of.
    """
    if configs.keys() - {"pickle_protocol"}:
        raise ValueError(f"static.save has only the option 'pickle_protocol', not {list(configs)}")
    protocol, prefix = configs.get("pickle_protocol", protocol), io.prepare_folder(model_path)
    states = {prefix + suffix: state_of(program, mode) for mode, suffix in _FILES.items()}
    io.save_together(states, protocol, with_names=False)


def prefix_of(model_path: records.Path) -> str:
    return re.sub(r"\.(pdparams|pdopt|pdmodel|json)$", "", os.fspath(model_path))


def _holds_records(model_path: records.Path) -> bool:
    return os.path.exists(model_path) and not os.path.exists(f"{prefix_of(model_path)}.pdparams")


def _read_pickles(model_path: records.Path, names: Iterable[str] | None) -> dict[str, Any]:
    state = {}
    for mode, suffix in _FILES.items():
        path = prefix_of(model_path) + suffix
        part = io.load(path, return_numpy=True) if mode == "param" or os.path.exists(path) else {}
        if not isinstance(part, dict):
            raise ValueError(f"{path!r} does not hold values by name")
        state.update(part)
    if missing := [name for name in names or () if name not in state]:
        raise AssertionError(f"the checkpoint {os.fspath(model_path)!r} lacks {missing}")
    return state if names is None else {name: state[name] for name in names}


def _read_records(path: records.Path, variables: Mapping[str, Tensor] | None) -> dict[str, Tensor]:
    if not os.path.isdir(path):
        if variables is None:
            raise ValueError(f"{os.fspath(path)!r} has no names in it, so var_list must give them")
        return records.read_combined(path, declarations(variables))
    expected = (
        dict.fromkeys(records.names_in(path)) if variables is None else declarations(variables)
    )
    return records.read_folder(path, expected)


def load_program_state(
    model_path: records.Path, var_list: Iterable[Tensor] | None = None
) -> dict[str, Any]:
    """The arrays that `save` or `save_vars` wrote, by name: all, or those of `var_list`."""
    variables = None if var_list is None else by_name(var_list)
    if _holds_records(model_path):
        return {name: x.numpy() for name, x in _read_records(model_path, variables).items()}
    return _read_pickles(model_path, variables)


def _found_in(folder: records.Path, variables: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The variables that have a file. Fine-tuning relies on the others being left alone."""
    found = {n: x for n, x in variables.items() if os.path.exists(records.path_of(folder, n))}
    if not found:
        raise ValueError(f"{os.fspath(folder)!r} has a file for none of the program's variables")
    if unused := [name for name in records.names_in(folder) if name not in found]:
        warnings.warn(f"the program has no use for {unused}", stacklevel=3)
    if lacking := [name for name, x in variables.items() if is_parameter(x) and name not in found]:
        warnings.warn(f"{os.fspath(folder)!r} has no file for {lacking}", stacklevel=3)
    return found


def load(
    program: Program,
    model_path: records.Path,
    executor: Executor | None = None,
    var_list: Iterable[Tensor] | None = None,
) -> None:
    """Restores what `save` or `save_vars` wrote: all the program's state, or the given variables.

    A combined file of `save_vars` needs `var_list`. If loading fails, no variable changes.
    """
    state = _variables(program, "all")
    variables = None if var_list is None else by_name(var_list)
    if not _holds_records(model_path):
        variables = state if variables is None else variables
        _assign(variables, _read_pickles(model_path, variables), None)
        return
    if strangers := [name for name in variables or () if not program.global_block().has_var(name)]:
        raise LookupError(f"the program does not have the variables {strangers}")
    if variables is None and os.path.isdir(model_path):
        variables = _found_in(model_path, state)
    store(_read_records(model_path, variables))
