"""The Python values that some code can reach, so that what it changes can be seen and undone."""

from __future__ import annotations

import contextlib
import functools
import operator
import sys
from collections.abc import Iterable, Iterator
from types import (
    BuiltinMethodType,
    CellType,
    CodeType,
    FunctionType,
    MethodType,
    MethodWrapperType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any

from .._C import Tensor
from ..nn.layer.layers import Layer
from ._hidden import OPAQUE, class_attributes
from ._nests import copied
from ._settings import is_ignored, is_library

UNBOUND: Any = type("Unbound", (), {})()

# Where a value is: the id of its holder, and for a dict the key. A list or a set is one value.
Slot = tuple[int, Any]
Values = dict[Slot, Any]


def _contents(holder: Any) -> dict[Any, Any]:
    if isinstance(holder, dict):
        return dict(holder)
    if isinstance(holder, (list, set)):
        return {None: list(holder) if isinstance(holder, list) else frozenset(holder)}
    try:
        return {None: holder.cell_contents}
    except ValueError:
        return {}


def _global_names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _global_names(inner)


def _is_users(kind: type) -> bool:
    path = getattr(sys.modules.get(kind.__module__), "__file__", None)
    if path is None:  # built in, or else typed at a prompt
        return kind.__module__ == "__main__" or kind.__module__ not in sys.modules
    return not (is_library(path) or is_ignored(kind.__module__))


def _has_users_attributes(value: object) -> bool:
    if isinstance(value, (type, ModuleType, Tensor)) or not hasattr(value, "__dict__"):
        return False
    return isinstance(value, (Layer, SimpleNamespace)) or _is_users(type(value))


class State:
    """The variables, attributes and items that are reached from `roots`, as they are now."""

    def __init__(self, roots: Iterable[object]) -> None:
        self.holders: dict[int, Any] = {}
        self.variables: dict[Slot, str] = {}
        self.attributes: set[int] = set()  # the dicts that are an object's or a module's
        self.opaque: list[object] = []  # whose changes cannot be undone
        seen, waiting = set(), list(roots)
        while waiting:
            value = waiting.pop()
            if id(value) not in seen and not isinstance(value, (Tensor, str, int, float)):
                seen.add(id(value))
                waiting += self._visit(value)
        self._before = self._read()
        self._versions = {
            slot: value._value_index
            for slot, value in self._before.items()
            if isinstance(value, Tensor)
        }

    def _visit(self, value: Any) -> Iterable[object]:
        if isinstance(value, (list, set, dict, CellType)):
            self.holders[id(value)] = value
            return value if isinstance(value, list) else _contents(value).values()
        if isinstance(value, tuple):
            return value
        if isinstance(value, MethodType):
            return value.__self__, value.__func__
        if isinstance(value, functools.partial):
            return value.func, *value.args, *value.keywords.values()
        if isinstance(value, FunctionType) and not is_library(value.__code__.co_filename):
            code, cells = value.__code__, value.__closure__ or ()
            self.holders[id(value.__globals__)] = value.__globals__
            self.attributes.add(id(value.__globals__))
            self.variables.update({(id(c), None): n for n, c in zip(code.co_freevars, cells)})
            return *cells, *map(value.__globals__.get, _global_names(code))
        if _has_users_attributes(value):
            self.attributes.add(id(vars(value)))
            return vars(value), type(value)
        if isinstance(value, type) and _is_users(value):
            self.opaque.append(value)
            return *value.__bases__, *(x for x in class_attributes(value) if not callable(x))
        if isinstance(value, OPAQUE) or _is_users(type(value)):  # which then has slots
            self.opaque.append(value)
        if isinstance(value, (BuiltinMethodType, MethodWrapperType)):
            return [value.__self__]
        return [getattr(value, "__dict__", {}).get("__wrapped__")]  # under a library's decorator

    def _read(self) -> Values:
        return {
            (address, key): value
            for address, holder in self.holders.items()
            for key, value in _contents(holder).items()
        }

    def before(self, slot: Slot) -> Any:
        return self._before.get(slot, UNBOUND)

    def slots_of(self, value: object) -> list[Slot]:
        return [slot for slot, held in self._before.items() if held is value]

    def _differs(self, slot: Slot, value: Any) -> bool:
        before = self.before(slot)
        if isinstance(self.holders[slot[0]], list):
            return len(value) != len(before) or any(map(operator.is_not, value, before))
        if isinstance(self.holders[slot[0]], set):
            return value != before
        is_written = isinstance(value, Tensor) and value._value_index != self._versions.get(slot)
        return value is not before or is_written

    def _changes(self) -> Values:
        now = self._read()
        now.update((slot, UNBOUND) for slot in self._before if slot not in now)
        return {slot: value for slot, value in now.items() if self._differs(slot, value)}

    def put(self, slot: Slot, value: Any) -> None:
        holder, key = self.holders[slot[0]], slot[1]
        if isinstance(holder, list):
            holder[:] = value
        elif isinstance(holder, set):
            holder.clear()
            holder.update(value)
        elif isinstance(holder, dict) and value is UNBOUND:
            holder.pop(key, None)
        elif isinstance(holder, dict):
            holder[key] = value
        elif value is UNBOUND:
            with contextlib.suppress(ValueError):
                del holder.cell_contents
        else:
            holder.cell_contents = value

    def restore(self) -> None:
        for slot in self._changes():
            self.put(slot, self.before(slot))

    def take_changes(self) -> Values:
        """Restores everything, and gives the values that this replaced."""
        changes = {slot: copied(value) for slot, value in self._changes().items()}
        self.restore()
        return changes
