"""`fluid.io`: saving and loading variables, and the readers that feed a program."""

from __future__ import annotations

from typing import Any

from .._C import Tensor
from ..framework.program import Program, default_main_program
from ..framework.records import Path
from ..io import BatchSampler, Dataset
from ..io.readers import batch
from ..reader import decorator as _decorator
from ..reader.decorator import *  # noqa: F403
from ..static.executor import Executor
from ..static.io import load, load_program_state, save, set_program_state
from ..static.persistables import (
    AnyProgram,
    get_program_parameter,
    get_program_persistable_vars,
    is_parameter,
    is_persistable,
    load_vars,
    save_vars,
    values_of,
)
from ..static.saving import save_inference_folder as save_inference_model
from .loading import load_inference_model
from .reader import DataLoader, PyReader, default_collate_fn

__all__ = [
    "BatchSampler",
    "DataLoader",
    "Dataset",
    "PyReader",
    "batch",
    "default_collate_fn",
    "get_parameter_value",
    "get_parameter_value_by_name",
    "get_program_parameter",
    "get_program_persistable_vars",
    "is_belong_to_optimizer",
    "is_parameter",
    "is_persistable",
    "load",
    "load_inference_model",
    "load_params",
    "load_persistables",
    "load_program_state",
    "load_vars",
    "save",
    "save_inference_model",
    "save_params",
    "save_persistables",
    "save_vars",
    "set_program_state",
]
__all__ += _decorator.__all__


def is_belong_to_optimizer(var: Tensor) -> bool:
    """Whether a variable is state that `save` puts in the `.pdopt` file."""
    return is_persistable(var) and not is_parameter(var)


def save_params(
    executor: Executor,
    dirname: Path | None,
    main_program: AnyProgram = None,
    filename: str | None = None,
) -> bytes | None:
    """`save_vars` for the parameters."""
    return save_vars(executor, dirname, main_program, None, is_parameter, filename)


def save_persistables(
    executor: Executor,
    dirname: Path | None,
    main_program: AnyProgram = None,
    filename: str | None = None,
) -> bytes | None:
    """`save_vars` for all that training needs to resume."""
    return save_vars(executor, dirname, main_program, None, is_persistable, filename)


def load_params(
    executor: Executor,
    dirname: Path | None,
    main_program: AnyProgram = None,
    filename: str | bytes | None = None,
) -> None:
    """`load_vars` for the parameters."""
    load_vars(executor, dirname, main_program, None, is_parameter, filename)


def load_persistables(
    executor: Executor,
    dirname: Path | None,
    main_program: AnyProgram = None,
    filename: str | bytes | None = None,
) -> None:
    """`load_vars` for all that training needs to resume."""
    load_vars(executor, dirname, main_program, None, is_persistable, filename)


def get_parameter_value(para: Tensor, executor: Executor) -> Any:
    """A parameter's value in the global scope, as an array."""
    if not is_parameter(para):
        raise AssertionError(f"{getattr(para, 'name', para)!r} is not a parameter")
    return values_of([para.name])[para.name].numpy()


def get_parameter_value_by_name(
    name: str, executor: Executor, program: Program | None = None
) -> Any:
    """`get_parameter_value` for a parameter of this program, or of the default one."""
    block = (program or default_main_program()).global_block()
    return get_parameter_value(block.var(name), executor)
