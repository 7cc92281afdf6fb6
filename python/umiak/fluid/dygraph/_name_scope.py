"""The string that a layer took before its other arguments up to Paddle 1.6."""

from __future__ import annotations

import functools
from typing import Any, Callable

from ...utils import unique_name

Constructor = Callable[..., None]


def _prefixed(prefix: str) -> Any:
    """Goes on with the current counts. A parameter's key has its layer's prefix already."""
    generate = unique_name.current()
    return lambda key: generate(prefix + key.removeprefix(prefix))


def takes_name_scope(inferred: str | None = None) -> Callable[[Constructor], Constructor]:
    """Lets a constructor take it, as a prefix of the layer's name and as `_name_scope`.

    Those layers read the size `inferred`, which is now their first argument, from their input.
    """

    def decorate(constructor: Constructor) -> Constructor:
        @functools.wraps(constructor)
        def construct(self: Any, *args: Any, name_scope: str | None = None, **others: Any) -> None:
            if args and isinstance(args[0], str):
                name_scope, args = args[0], args[1:]
            if name_scope is None:
                constructor(self, *args, **others)
                return
            if inferred is not None and inferred not in others:
                args = (None, *args)
            with unique_name.guard(_prefixed(f"{name_scope}/")):
                constructor(self, *args, **others)
            self._name_scope = name_scope

        return construct

    return decorate
