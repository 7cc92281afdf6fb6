"""The values of a program's parameters and optimizer state, in and out of files."""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

from .._C import Tensor, ops
from ..framework import io
from ..framework.program import Program, building
from ..tensor.interop import real_tensor
from .executor import Executor, Scope, global_scope

_FILES = {"param": ".pdparams", "opt": ".pdopt"}


def _variables(program: Program, mode: str) -> dict[str, Tensor]:
    if not isinstance(program, Program):
        raise TypeError(f"a Program is needed, not {type(program).__name__}")
    if mode not in ("all", *_FILES):
        raise ValueError(f"the mode is 'param', 'opt' or 'all', not {mode!r}")
    return {
        variable.name: variable
        for variable in program.list_vars()
        if variable.persistable
        and mode in ("all", "param" if getattr(variable, "is_parameter", False) else "opt")
    }


def state_of(program: Program, mode: str, scope: Scope | None = None) -> dict[str, Tensor]:
    """What `Program.state_dict` gives."""
    state = {}
    for name in _variables(program, mode):
        found = (scope or global_scope()).find_var(name)
        if found is None:
            raise ValueError(f"'{name}' has no value in the scope; run the startup program")
        state[name] = found.get_tensor()
    return state


def _assign(variables: Mapping[str, Tensor], state: Mapping[str, Any], scope: Scope) -> None:
    """Sets each variable that `state` names. Nothing changes unless all of them fit."""
    values = {}
    for name in variables.keys() & state.keys():
        variable, value = variables[name], state[name]
        value = io.value_of(value) if isinstance(value, Tensor) else real_tensor(value)
        if value.size == variable.size == 1:  # one number had the shape [1] before Paddle 2.5
            with building(None):
                value = ops.reshape(value, variable.shape)
        if value.shape != variable.shape or value.dtype is not variable.dtype:
            raise AssertionError(
                f"'{name}' is {variable.dtype} {variable.shape}, not {value.dtype} {value.shape}"
            )
        values[name] = value
    for name, value in values.items():
        scope.var(name).get_tensor().set(value)


def restore(program: Program, state_dict: Mapping[str, Any], scope: Scope | None = None) -> None:
    """What `Program.set_state_dict` does."""
    names = state_dict.get(io.NAME_TABLE, {})
    state = {names.get(key, key): x for key, x in state_dict.items() if key != io.NAME_TABLE}
    variables = _variables(program, "all")
    _assign(variables, state, scope or global_scope())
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


def _read(model_path: str, mode: str) -> dict[str, Any]:
    prefix = re.sub(r"\.(pdparams|pdopt|pdmodel|json)$", "", os.fspath(model_path))
    if not os.path.exists(f"{prefix}.pdparams") and os.path.exists(model_path):
        raise NotImplementedError(f"umiak reads .pdparams files, and {model_path!r} has none")
    if mode == "opt" and not os.path.exists(f"{prefix}.pdopt"):
        return {}
    state = io.load(prefix + _FILES[mode], return_numpy=True)
    if not isinstance(state, dict):
        raise ValueError(f"'{prefix}{_FILES[mode]}' does not hold values by name")
    return state


def load_program_state(model_path: str, var_list: Iterable[Tensor] | None = None) -> dict[str, Any]:
    """The arrays that `save` wrote, by name: all of them, or those of the given variables."""
    state = {**_read(model_path, "param"), **_read(model_path, "opt")}
    return state if var_list is None else {x.name: state[x.name] for x in var_list}


def load(
    program: Program,
    model_path: str,
    executor: Executor | None = None,
    var_list: Iterable[Tensor] | None = None,
) -> None:
    """Restores what `save` wrote: all the program's state, or the given variables."""
    variables = _variables(program, "all") if var_list is None else {x.name: x for x in var_list}
    state = load_program_state(model_path)
    if missing := [name for name in variables if name not in state]:
        raise AssertionError(f"the checkpoint {os.fspath(model_path)!r} lacks {missing}")
    _assign(variables, state, global_scope())
