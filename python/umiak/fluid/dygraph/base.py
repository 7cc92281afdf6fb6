"""Eager mode, as 1.x entered it."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from ...device import PlaceLike, as_place
from ...framework.program import building, mode


@contextlib.contextmanager
def guard(place: PlaceLike = None) -> Iterator[None]:
    """Runs ops at once inside the block."""
    as_place(place)
    before, mode.insists_on_eager = mode.insists_on_eager, True
    try:
        with building(None):
            yield
    finally:
        mode.insists_on_eager = before
