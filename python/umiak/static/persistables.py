"""A program's variables, in and out of files of tensor records. No executor is needed for it."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Mapping
from io import BytesIO
from typing import Any, Callable, Optional, Union

from .._C import Tensor
from ..framework import records
from ..framework.program import Program, default_main_program
from ..framework.records import Path
from ..utils.atomic import replacing
from .compiler import CompiledProgram
from .executor import Executor
from .scope import Scope, global_scope

AnyProgram = Union[Program, CompiledProgram, None]
Predicate = Optional[Callable[[Tensor], Any]]


def is_parameter(var: Tensor) -> bool:
    """Whether a variable is a Parameter."""
    return bool(getattr(var, "is_parameter", False))


def is_persistable(var: Tensor) -> bool:
    """Whether a variable outlasts a run, as parameters and an optimizer's state do."""
    # Scripts mark a result so only to keep 1.x from reusing its memory before it is fetched.
    return bool(var.persistable) and (var._value_index is None or var.name in var.block._stored)


def _chosen(
    program: AnyProgram, variables: Iterable[Tensor] | None, predicate: Predicate
) -> dict[str, Tensor]:
    program = default_main_program() if program is None else program
    program = program._program if isinstance(program, CompiledProgram) else program
    if not isinstance(program, Program):
        raise TypeError(f"a Program is needed, not {type(program).__name__}")
    if variables is None:
        variables = filter(predicate or (lambda _: True), program.list_vars())
    return by_name(variables)


def by_name(variables: Iterable[Tensor]) -> dict[str, Tensor]:
    listed = list(variables)
    for variable in listed:
        if not isinstance(variable, Tensor):
            raise TypeError(f"a variable is needed, not {variable!r}")
    return {variable.name: variable for variable in listed}


def get_program_parameter(program: Program) -> list[Tensor]:
    """A program's parameters."""
    return list(_chosen(program, None, is_parameter).values())


def get_program_persistable_vars(program: Program) -> list[Tensor]:
    """A program's parameters, and its other variables that outlast a run."""
    return list(_chosen(program, None, is_persistable).values())


def values_of(names: Iterable[str], scope: Scope | None = None) -> dict[str, Tensor]:
    values = {}
    for name in names:
        found = (scope or global_scope()).find_var(name)
        if found is None:
            raise ValueError(f"'{name}' has no value in the scope; run the startup program")
        values[name] = found.get_tensor()
    return values


def store(values: Mapping[str, Tensor], scope: Scope | None = None) -> None:
    """Hands tensors that nothing else holds to a scope."""
    for name, value in values.items():
        (scope or global_scope()).var(name).get_tensor()._become(value)


def declarations(variables: Mapping[str, Tensor]) -> records.Expected:
    """What the records must hold. `create_var` without a shape makes a variable that takes any."""
    return {
        name: None if variable.ndim == 0 and vars(variable).get("is_data") else variable
        for name, variable in variables.items()
    }


def save_vars(
    executor: Executor | None,
    dirname: Path | None,
    main_program: AnyProgram = None,
    vars: Iterable[Tensor] | None = None,
    predicate: Predicate = None,
    filename: str | None = None,
) -> bytes | None:
    """Saves `vars`, or the program's variables that `predicate` accepts, from the global scope.

    Each gets a file of its name in `dirname`, unless all are to go in `filename`. With neither, the
    bytes of such a file are returned. No older file is replaced until all are written.
    """
    values = values_of(_chosen(main_program, vars, predicate))
    if not values:
        warnings.warn("there are no variables to save", stacklevel=2)
    elif filename is not None:
        records.write({os.path.join(dirname or "", filename): values})
    elif dirname is not None:
        records.write({records.path_of(dirname, name): {name: x} for name, x in values.items()})
    else:
        records.encode(values, content := BytesIO())
        return content.getvalue()
    return None


def load_vars(
    executor: Executor | None,
    dirname: Path | None,
    main_program: AnyProgram = None,
    vars: Iterable[Tensor] | None = None,
    predicate: Predicate = None,
    filename: str | bytes | None = None,
) -> None:
    """Loads what `save_vars` saved into the global scope. If that fails, no variable changes.

    Without `dirname`, `filename` is the bytes that `save_vars` returned.
    """
    expected = declarations(_chosen(main_program, vars, predicate))
    if dirname is None:
        if not isinstance(filename, bytes):
            raise ValueError("without a dirname, filename must be the bytes that were saved")
        store(records.decode(filename, "the bytes", expected))
    elif filename is None:
        store(records.read_folder(dirname, expected))
    else:
        store(records.read_combined(os.path.join(dirname, os.fsdecode(filename)), expected))


def deserialize_persistables(program: Program, data: bytes, executor: Executor | None) -> None:
    """Loads a program's persistable variables from the bytes of a combined file."""
    load_vars(executor, None, program, predicate=is_persistable, filename=data)


def save_to_file(path: Path, content: bytes) -> None:
    """Writes bytes to a file, which appears whole or not at all."""
    if not isinstance(content, bytes):
        raise ValueError(f"the content must be bytes, not {type(content).__name__}")
    with replacing(path) as file:
        file.write(content)


def load_from_file(path: Path) -> bytes:
    """A file's bytes."""
    with open(path, "rb") as file:
        return file.read()
