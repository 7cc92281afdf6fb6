"""Programs and modes. 1.x scripts never ask for static mode, so a guard turns it on."""

# ruff: noqa: F401 (scripts import these names from here)

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from ..base.framework import *  # noqa: F403
from ..device import CPUPlace, is_compiled_with_cuda
from ..framework import Parameter, program
from ..framework.program import in_dynamic_mode as _non_static_mode
from ..static import cpu_places, cuda_places, device_guard, name_scope
from ..utils.install_check import require_version
from . import core, unique_name

ParamBase = EagerParamBase = Parameter
_current_expected_place = CPUPlace


@contextlib.contextmanager  # type: ignore[no-redef]
def program_guard(
    main_program: program.Program, startup_program: program.Program | None = None
) -> Iterator[None]:
    """Makes these the default programs, and turns static mode on, inside the block."""
    static_mode = program.building(program.default_main_program())
    with static_mode, program.program_guard(main_program, startup_program):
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


def grad_var_name(var_name: str) -> str:
    """The name by which a variable's gradient is fetched."""
    return f"{var_name}@GRAD"


@contextlib.contextmanager
def _test_eager_guard() -> Iterator[None]:
    """Paddle 2.3 had two eager engines, and this chose the newer. umiak has one."""
    yield
