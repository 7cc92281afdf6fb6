"""Programs and modes. 1.x scripts never ask for static mode, so a guard turns it on."""

# ruff: noqa: F401 (scripts import these names from here)

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator
from typing import Any, Callable

from .._C import Tensor
from ..base.framework import *  # noqa: F403
from ..device import CPUPlace, is_compiled_with_cuda
from ..framework import Parameter, program
from ..framework.program import default_main_program
from ..framework.program import in_dynamic_mode as _non_static_mode
from ..static import cpu_places, cuda_places, device_guard, name_scope
from ..utils._checks import insist
from ..utils.install_check import require_version
from . import core, unique_name

ParamBase = EagerParamBase = Parameter
_current_expected_place = CPUPlace


@contextlib.contextmanager  # type: ignore[no-redef]
def program_guard(
    main_program: program.Program, startup_program: program.Program | None = None
) -> Iterator[None]:
    """Makes these the default programs, and outside `dygraph.guard` turns static mode on."""
    stays_eager = program.mode.in_dygraph_guard and program.in_dynamic_mode()
    mode = program.building(None if stays_eager else program.default_main_program())
    with mode, program.program_guard(main_program, startup_program):
        yield


def switch_main_program(main: program.Program, /) -> program.Program:
    """Makes this the default main program, and returns the one that was."""
    before = program.default_main_program()
    program._set_defaults(main, program.default_startup_program())
    return before


def switch_startup_program(startup: program.Program, /) -> program.Program:
    """Makes this the default startup program, and returns the one that was."""
    before = program.default_startup_program()
    program._set_defaults(program.default_main_program(), startup)
    return before


def _get_var(name: str, program: program.Program | None = None) -> Tensor:
    """The variable of that name in this program, or in the default one."""
    return (program or default_main_program()).global_block().var(name)


def dygraph_only(func: Callable[..., Any]) -> Callable[..., Any]:
    """The function, which now refuses to run in static mode."""

    @functools.wraps(func)
    def call(*args: Any, **keywords: Any) -> Any:
        insist(program.in_dynamic_mode(), f"{func.__name__} is for eager mode")
        return func(*args, **keywords)

    return call


def grad_var_name(var_name: str) -> str:
    """The name by which a variable's gradient is fetched."""
    return f"{var_name}@GRAD"


@contextlib.contextmanager
def _test_eager_guard() -> Iterator[None]:
    """Paddle 2.3 had two eager engines, and this chose the newer. umiak has one."""
    yield
