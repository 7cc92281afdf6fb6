"""Running programs, and the scopes that hold their parameters."""

from __future__ import annotations

import contextlib
import warnings
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from .. import _C, _eras
from .._C import Tensor
from .._eras.arrays import as_number_too
from ..autograd import as_list
from ..device import PlaceLike, as_place
from ..framework.program import Block, Program, building, default_main_program
from ..tensor.array import TensorArray
from ..tensor.interop import real_tensor
from .compiler import CompiledProgram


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


def _as_feed(variable: Tensor, value: Any) -> Tensor:
    attributes = vars(variable)
    if not (attributes.get("is_data") or variable.persistable):
        raise ValueError(f"'{variable.name}' is computed by the program, so it cannot be fed")
    if not isinstance(value, Tensor):
        value = real_tensor(value, None if isinstance(value, np.ndarray) else variable.dtype)
    if "_feed_check" in attributes:
        dtype, shape = attributes["_feed_check"]
        fits = len(shape) == value.ndim and all(a in (b, -1) for a, b in zip(shape, value.shape))
        if not fits or value.dtype is not dtype:
            clash = (
                f"'{variable.name}' is declared as {dtype} {shape}, "
                f"but is fed {value.dtype} {value.shape}"
            )
            if value.dtype is not dtype:
                raise ValueError(f"(InvalidArgument) {clash}")
            warnings.warn(clash, stacklevel=3)
    return value


def _joined(shares: Sequence[Mapping[str, Any]]) -> Mapping[str, Any]:
    """One batch from a feed for each place: the threads share its work instead."""
    if not shares or not all(isinstance(s, Mapping) and set(s) == set(shares[0]) for s in shares):
        raise TypeError("a list to feed must hold a dict for each place, all with the same names")
    if len(shares) == 1:
        return shares[0]
    return {name: _one_after_another([share[name] for share in shares]) for name in shares[0]}


def _one_after_another(batches: Sequence[Any]) -> Tensor:
    tensors = [batch if isinstance(batch, Tensor) else real_tensor(batch) for batch in batches]
    levels = zip(*(tensor.recursive_sequence_lengths() for tensor in tensors))
    with building(None):
        rows = _C.ops.concat(*tensors, 0)
        rows.set_recursive_sequence_lengths([list(chain(*level)) for level in levels])
    return rows


def _fetches(block: Block, fetch_list: Any) -> Iterator[Tensor]:
    for item in as_list(fetch_list):
        if isinstance(item, (list, tuple)):
            yield from _fetches(block, item)
            continue
        item = item._handle if isinstance(item, TensorArray) else item
        if not isinstance(item, (Tensor, str)):
            raise TypeError(f"a variable or its name can be fetched, but not {item!r}")
        variable = block._resolve(item)
        if "_lacking" in vars(variable):
            raise NotImplementedError(f"umiak lacks {variable._lacking}")
        yield variable


class Executor:
    """Runs programs on a place."""

    def __init__(self, place: PlaceLike = None) -> None:
        self.place = as_place(place)

    def run(
        self,
        program: Program | CompiledProgram | None = None,
        feed: Mapping[str, Any] | Sequence[Mapping[str, Any]] | None = None,
        fetch_list: Any = None,
        feed_var_name: str = "feed",
        fetch_var_name: str = "fetch",
        scope: Scope | None = None,
        return_numpy: bool = True,
        use_program_cache: bool = False,
        use_prune: bool = False,
    ) -> list[Any]:
        """Runs what the fetches and the program's updates need, and returns the fetches.

        They are arrays, or with `return_numpy=False` Tensors, which keep their LoD. Runs are always
        pruned and their plans cached, so the other options change nothing.
        """
        program = default_main_program() if program is None else program
        program = program._program if isinstance(program, CompiledProgram) else program
        if not isinstance(program, Program):
            raise TypeError(f"a Program is needed, not {type(program).__name__}")
        feed = _joined(feed) if isinstance(feed, (list, tuple)) else feed
        if feed is not None and not isinstance(feed, Mapping):
            raise TypeError(f"feed must be a dict or a list of dicts, not {type(feed).__name__}")
        for feeder in program._feeders:
            feed = {**feeder(), **(feed or {})}
        block, feeds = program.global_block(), _C.scope_new()
        for name, value in (feed or {}).items():
            if block.has_var(name):
                _C.scope_set(feeds, name, _as_feed(block.var(name), value))
            else:
                warnings.warn(f"'{name}' is fed, but the program has no such input", stacklevel=2)
        fetches = list(_fetches(block, fetch_list))
        results = _C.run(program._handle, feeds, (scope or _scope)._handle, fetches)
        if not return_numpy:
            return results
        is_old = program._is_fluid or _eras.predates(3, 0)
        arrays = [result.numpy() for result in results]
        return list(map(as_number_too, arrays)) if is_old else arrays

    def close(self) -> None:
        """Does nothing: an Executor holds no resources."""
