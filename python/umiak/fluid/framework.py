"""Programs and modes. 1.x scripts never ask for static mode, so a guard turns it on."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from ..base.framework import *  # noqa: F403
from ..framework import program


@contextlib.contextmanager  # type: ignore[no-redef]
def program_guard(
    main_program: program.Program, startup_program: program.Program | None = None
) -> Iterator[None]:
    """Makes these the default programs, and turns static mode on, inside the block."""
    static_mode = program.building(program.default_main_program())
    with static_mode, program.program_guard(main_program, startup_program):
        yield


@contextlib.contextmanager
def _test_eager_guard() -> Iterator[None]:
    """Paddle 2.3 had two eager engines, and this chose the newer. umiak has one."""
    yield
