"""Running programs."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from .. import _C, _eras
from .._C import Tensor
from .._eras.arrays import as_number_too
from ..autograd import as_list
from ..device.places import PlaceLike, as_place, on
from ..framework.program import Block, Program, default_main_program
from ..tensor.array import TensorArray
from ..tensor.interop import real_tensor
from .compiler import CompiledProgram
from .data_parallel import in_turns, joined
from .scope import Scope, global_scope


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
            warnings.warn(clash, stacklevel=4)
    return value


def _shares(program: Program, feed: Any, places: int) -> list[Mapping[str, Any]]:
    """A feed for each place that has work, with a batch from each of the program's readers."""
    shares = list(feed) if isinstance(feed, (list, tuple)) else [{} if feed is None else feed]
    if not shares or not all(isinstance(s, Mapping) and set(s) == set(shares[0]) for s in shares):
        raise TypeError("feed must be a dict, or a list of one for each place with the same names")
    if program._feeders and len(shares) == 1:
        shares *= places
    for feeder in program._feeders:
        shares = [{**feeder(), **share} for share in shares]
    if len(shares) > 1 and program._trains and not program._is_fluid:  # its gradients have no pool
        return [{name: joined([share[name] for share in shares]) for name in shares[0]}]
    return shares


def _feeds(block: Block, shares: Sequence[Mapping[str, Any]]) -> list[object]:
    scopes = [_C.scope_new() for _ in shares]
    for scope, share in zip(scopes, shares):
        for name, value in share.items():
            if block.has_var(name):
                _C.scope_set(scope, name, _as_feed(block.var(name), value))
            else:
                warnings.warn(f"'{name}' is fed, but the program has no such input", stacklevel=3)
    return scopes


def _run_on_places(
    program: Program, feeds: Sequence[object], scope: Scope, fetches: Sequence[Tensor]
) -> list[list[Tensor]]:
    """Each place's results. The scope keeps those that were marked persistable."""
    stored = program.global_block()._stored

    def run(place: int) -> list[Tensor]:
        is_spare = place > 0 and program._trains  # only the first place's updates count
        own = scope._copy(stored) if is_spare else scope
        return _C.run(program._handle, feeds[place], own._handle, fetches)

    by_place = [run(0)] if len(feeds) == 1 else in_turns(len(feeds), run)
    for variable, value in zip(fetches, by_place[0]):
        if variable.persistable and variable.name not in stored and isinstance(value, Tensor):
            _C.scope_set(scope._handle, variable.name, value)
    return by_place


def _counterpart(block: Block, variable: Tensor) -> Tensor:
    """The variable; or for another 1.x program's, the one that has its name here."""
    namesake = block._find(vars(variable).get("_name", "")) if block.program._is_fluid else None
    if namesake is None or namesake is variable or variable._value_index is None:
        return variable
    return variable if block.program._descends_from(variable.block.program) else namesake


def _as_arrays(results: Sequence[Tensor], is_old: bool) -> list[Any]:
    arrays = [result.numpy() for result in results]
    return list(map(as_number_too, arrays)) if is_old else arrays


def _fetches(block: Block, fetch_list: Any) -> Iterator[Tensor]:
    for item in as_list(fetch_list):
        if isinstance(item, (list, tuple)):
            yield from _fetches(block, item)
            continue
        item = item._handle if isinstance(item, TensorArray) else item
        if not isinstance(item, (Tensor, str)):
            raise TypeError(f"a variable or its name can be fetched, but not {item!r}")
        variable = _counterpart(block, block._resolve(item))
        if "_lacking" in vars(variable):
            raise NotImplementedError(f"umiak lacks {variable._lacking}")
        yield variable


class Executor:
    """Runs programs on a place, by default the chosen one. The scope's variables move there."""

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
        return_merged: bool = True,
    ) -> list[Any]:
        """Runs what the fetches and the program's updates need, and returns the fetches.

        They are arrays, or with `return_numpy=False` Tensors, which keep their LoD. Runs are always
        pruned and their plans cached, so the other options change nothing. Given a feed for each
        of several places, a fetch joins their results, or if not `return_merged` lists them.
        """
        program = default_main_program() if program is None else program
        places = 1
        if isinstance(program, CompiledProgram):
            places, program = program._places, program._program
        if not isinstance(program, Program):
            raise TypeError(f"a Program is needed, not {type(program).__name__}")
        block = program.global_block()
        feeds = _feeds(block, _shares(program, feed, places))
        by_place = on(self.place, _run_on_places)(
            program, feeds, scope or global_scope(), [*_fetches(block, fetch_list)]
        )
        if return_merged and len(by_place) > 1:
            by_place = [[joined(parts) for parts in zip(*by_place)]]
        if return_numpy:
            is_old = program._is_fluid or _eras.predates(3, 0)
            by_place = [_as_arrays(results, is_old) for results in by_place]
        return by_place[0] if return_merged else [list(parts) for parts in zip(*by_place)]

    def close(self) -> None:
        """Does nothing: an Executor holds no resources."""
