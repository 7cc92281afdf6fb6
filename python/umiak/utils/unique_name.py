"""Automatic names, such as `linear_0.w_0`. Saved state is keyed by them."""

from __future__ import annotations

import collections
import contextlib
from collections.abc import Iterator


class UniqueNameGenerator:
    """Counts each key on its own."""

    def __init__(self, prefix: str = "") -> None:
        self._prefix = prefix
        self._counts: collections.Counter[str] = collections.Counter()

    def __call__(self, key: str) -> str:
        name = self.peek(key)
        self._counts[key] += 1
        return name

    def peek(self, key: str) -> str:
        """The name that the key gets next."""
        return f"{self._prefix}{key}_{self._counts[key]}"


_generator = UniqueNameGenerator()


def generate(key: str) -> str:
    """`key_0`, then `key_1`, and so on."""
    return _generator(key)


def current() -> UniqueNameGenerator:
    """The generator in use."""
    return _generator


def switch(
    new_generator: UniqueNameGenerator | None = None, new_para_name_checker: None = None
) -> tuple[UniqueNameGenerator, None]:
    """Starts the counts afresh, or goes back to an earlier generator.

    Returns the arguments that switch back. The second is Paddle's checker of repeated names.
    """
    global _generator
    before, _generator = _generator, new_generator or UniqueNameGenerator()
    return before, None


@contextlib.contextmanager
def guard(new_generator: UniqueNameGenerator | str | None = None) -> Iterator[None]:
    """Counts afresh inside the block. A string is put before each name."""
    before = switch(
        UniqueNameGenerator(new_generator) if isinstance(new_generator, str) else new_generator
    )
    try:
        yield
    finally:
        switch(*before)
