"""Guards that choose between Paddle's two kinds of program. umiak has one kind, for both."""

from __future__ import annotations

from .framework.program import building, default_main_program


class IrGuard:
    """Static mode inside the block."""

    def __enter__(self) -> None:
        self._mode = building(default_main_program())
        self._mode.__enter__()

    def __exit__(self, *exception: object) -> None:
        self._mode.__exit__()


OldIrGuard = IrGuard
