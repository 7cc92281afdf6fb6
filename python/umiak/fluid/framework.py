"""Programs and modes. 1.x scripts never ask for static mode, so a guard turns it on."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator

from .. import version
from ..base.framework import *  # noqa: F403
from ..device import CPUPlace, is_compiled_with_cuda
from ..framework import Parameter, program
from ..framework.program import in_dynamic_mode as _non_static_mode
from ..static import cpu_places, cuda_places, device_guard, name_scope
from ..utils import unique_name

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


def switch_main_program(program_: program.Program, /) -> program.Program:
    """Makes this the default main program, and returns the one that was."""
    before = program.default_main_program()
    program._set_defaults(program_, program.default_startup_program())
    return before


def switch_startup_program(program_: program.Program, /) -> program.Program:
    """Makes this the default startup program, and returns the one that was."""
    before = program.default_startup_program()
    program._set_defaults(program.default_main_program(), program_)
    return before


def grad_var_name(var_name: str) -> str:
    """The name by which a variable's gradient is fetched."""
    return f"{var_name}@GRAD"


def _numbers(release: object) -> list[int]:
    if not isinstance(release, str):
        raise TypeError(f"a version is a string, not {type(release).__name__}")
    if not re.fullmatch(r"\d+(\.\d+){0,3}", release):
        raise ValueError(f"a version looks like '1.8.5', not {release!r}")
    return [*map(int, release.split(".")), 0, 0, 0][:4]


def require_version(min_version: str, max_version: str | None = None) -> None:
    """Raises an exception unless `paddle.__version__`, which `--era` sets, is within these."""
    own = version.full_version
    if not _numbers(min_version) <= _numbers(own) <= _numbers(max_version or own):
        wanted = f"{min_version} to {max_version}" if max_version else f"{min_version} or later"
        raise RuntimeError(f"this code needs Paddle {wanted}, not {own}; --era chooses another")


@contextlib.contextmanager
def _test_eager_guard() -> Iterator[None]:
    """Paddle 2.3 had two eager engines, and this chose the newer. umiak has one."""
    yield
