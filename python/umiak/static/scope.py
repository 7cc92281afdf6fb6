"""The scopes that hold programs' parameters."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator

from .. import _C
from .._C import Tensor
from ..framework.program import building


class _ScopedTensor(Tensor):
    """A scope's tensor, whose `set` reaches the scope."""

    def _become(self, other: Tensor) -> None:
        Tensor._become(self, other)  # type: ignore[attr-defined]
        _C.scope_set(self._scope, self._name, other)


class _ScopeVariable:
    def __init__(self, scope: object, name: str) -> None:
        self._scope, self._name = scope, name

    def get_tensor(self) -> Tensor:
        found = _C.scope_find(self._scope, self._name)
        tensor = _ScopedTensor() if found is None else _ScopedTensor(found)
        vars(tensor).update(vars(self))
        return tensor


class Scope:
    """The values of persistable variables, by name."""

    def __init__(self) -> None:
        self._handle = _C.scope_new()

    def var(self, name: str) -> _ScopeVariable:
        """The variable, which is there once its tensor is set."""
        return _ScopeVariable(self._handle, name)

    def find_var(self, name: str) -> _ScopeVariable | None:
        """The variable, or None if it has no value."""
        return None if _C.scope_find(self._handle, name) is None else self.var(name)

    def _copy(self, names: Iterable[str]) -> Scope:
        copy = Scope()
        with building(None):
            for name in names:
                if (found := _C.scope_find(self._handle, name)) is not None:
                    _C.scope_set(copy._handle, name, found.detach().clone())
        return copy

    def drop_kids(self) -> None:
        """Does nothing: a run leaves no scopes of its own behind."""


_scope = Scope()


def global_scope() -> Scope:
    """The scope that runs use unless they are given one."""
    return _scope


@contextlib.contextmanager
def scope_guard(scope: Scope) -> Iterator[None]:
    """Makes this the global scope inside the block."""
    global _scope
    if not isinstance(scope, Scope):
        raise TypeError(f"scope_guard takes a Scope, not {type(scope).__name__}")
    before, _scope = _scope, scope
    try:
        yield
    finally:
        _scope = before
