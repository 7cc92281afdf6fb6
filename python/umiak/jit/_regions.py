"""Branches and loops of a program, made from Python functions that change variables.

What a function changes is found by running it, and then undone. Whatever differs between the paths
becomes a result of the `cond`, or a variable of the `while_loop`. That is known only afterwards, so
a region that guessed wrong is built again.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Callable

from .._C import Tensor, ops
from ..framework import dtypes
from ..framework.program import user_line
from ..static.control_flow import cond
from ..static.loop import while_loop
from ._hidden import Watch
from ._merging import (
    GrowingList,
    Kind,
    Mismatch,
    Outgrown,
    common_kind,
    kind_of,
    pairs_of,
)
from ._nests import leaves_of, refilled
from ._rewriting import RESULT, RETURNED
from ._state import UNBOUND, Slot, State, Values
from ._symbolic import ConversionError, current, refuse

Leaf = tuple[Slot, int]
Plan = dict[Leaf, Kind]

_MOST_ATTEMPTS = 64


def as_predicate(value: Any) -> Tensor:
    if not isinstance(value, Tensor):
        return ops.full(bool(value), [], dtypes.bool_)
    if max(value.shape, default=1) > 1:
        raise refuse(f"a tensor of shape {value.shape} is neither true nor false")
    value = value if value.dtype is dtypes.bool_ else ops.cast(value, dtypes.bool_)
    return ops.reshape(value, []) if value.ndim else value


class _Again(Exception):
    """The region must be built again, with what was learnt."""


class Region:
    """`roots` reach all that its code may change. That assigns the local variables `assigned`, of
    which no other code reads those in `private`."""

    def __init__(
        self, roots: Sequence[object], assigned: Sequence[str] = (), private: Sequence[str] = ()
    ) -> None:
        self._roots, self._assigned, self._private = roots, assigned, private
        self._line = user_line()
        self._begin()

    def _begin(self) -> None:
        self._state = State(self._roots)
        self._watch = Watch(self._state.opaque)
        self._plan: Plan = {}
        self._needed: Plan = {}  # the part of the plan that proved to differ between the paths
        self._lost: set[Slot] = set()  # variables that cannot be merged, which is fine if unread
        self._nests: Values = {}  # each changed slot's value, but for the leaves of the plan
        self._growing: list[Slot] = []

    def _run(self, function: Callable[[], Any]) -> tuple[Any, Values]:
        result = function()
        if (changed := self._watch.changed()) is not None:
            kind = changed if isinstance(changed, type) else type(changed)
            cause = f"one way changes a Python {kind.__name__}, which a program cannot do"
            raise refuse(f"the path depends on a tensor, and {cause}", self._line)
        changes, state = self._state.take_changes(), self._state
        names = {slot: state.variables.get(slot) for slot in changes}
        has_returned = any(names[slot] == RETURNED and changes[slot] is True for slot in changes)
        for slot, name in names.items():
            is_unread = name in self._private and state.before(slot) is UNBOUND
            if is_unread or (has_returned and name in self._assigned):
                del changes[slot]
        return result, changes

    def _fitted(self, changes: Values) -> list[Tensor]:
        def leaf(slot: Slot, index: int) -> Any:
            value = changes.get(slot, self._state.before(slot))
            return value if value is UNBOUND else leaves_of(value)[index]

        return [kind.fit(leaf(*place)) for place, kind in self._plan.items()]

    def _give_up(self, slot: Slot, mismatch: Mismatch) -> None:
        name = self._state.variables.get(slot)
        if isinstance(self._state.holders[slot[0]], list):
            self._growing.append(slot)
        elif name is None or name == RESULT:
            subject = "the result" if name else "a value" if slot[1] is None else repr(slot[1])
            raise refuse(f"the path depends on a tensor, but {subject} {mismatch}", self._line)
        else:
            cause = f"{self._line}: the path depends on a tensor, but '{name}' {mismatch}"
            current.attempt.lost[name] = cause
            self._lost.add(slot)

    def _compare(self, first: Values, second: Values) -> None:
        """Learns how to merge what two paths changed, and starts again if the plan falls short."""
        state, needed, lost = self._state, {}, len(self._lost)
        self._nests = {}
        for slot in (slot for slot in {**first, **second} if slot not in self._lost):
            a, b = (changes.get(slot, state.before(slot)) for changes in (first, second))
            is_item = slot not in state.variables and slot[0] not in state.attributes
            try:
                if is_item and (a is UNBOUND) != (b is UNBOUND):
                    raise Mismatch(a, b)
                kinds = [common_kind(*pair) for pair in pairs_of(a, b)]
            except Mismatch as mismatch:
                self._give_up(slot, mismatch)
                continue
            needed.update({(slot, index): kind for index, kind in enumerate(kinds) if kind})
            self._nests[slot] = b if a is UNBOUND else a
        is_planned = all(kind.agrees_with(self._plan.get(leaf)) for leaf, kind in needed.items())
        if not is_planned or self._growing or len(self._lost) > lost:
            self._plan = needed
            raise _Again
        self._needed = needed

    def _assign(self, tensors: Sequence[Tensor]) -> None:
        merged = dict(zip(self._plan, tensors))
        for slot, nest in self._nests.items():
            leaves = [
                merged[slot, index] if (slot, index) in self._needed else leaf
                for index, leaf in enumerate(leaves_of(nest))
            ]
            self._state.put(slot, refilled(nest, leaves))
        for slot in self._lost:
            self._state.put(slot, UNBOUND)

    def _replace_growing_lists(self) -> None:
        for address, _ in self._growing:
            items = self._state.holders[address]
            array = GrowingList(items)
            for slot in self._state.slots_of(items):
                self._state.put(slot, array)
            items[:] = [Outgrown(self._line)]
        self._begin()

    def _build(self, attempt: Callable[[], Sequence[Tensor]]) -> None:
        for _ in range(_MOST_ATTEMPTS):
            try:
                return self._assign(attempt())
            except _Again:
                if self._growing:
                    self._replace_growing_lists()
            except ConversionError:
                self._state.restore()
                raise
            except Exception as error:  # were it caught, every run would take the handler's path
                self._state.restore()
                cause = f"the path depends on a tensor, and one way raises {error!r}"
                failure = current.attempt.loss_behind(error) or refuse(cause, self._line)
                current.attempt.refusal = failure
                raise failure from error
        raise refuse("the path depends on a tensor, and its variables never settle", self._line)

    def branch(self, test: Tensor, if_true: Callable[[], Any], if_false: Callable[[], Any]) -> None:
        """Adds a conditional, and gives the variables their merged values."""
        taken: Values = {}

        def first() -> list[Tensor]:
            nonlocal taken
            _, taken = self._run(if_true)
            self._plan = self._plan or {  # the guess that the other branch assigns the same
                (slot, index): kind_of(leaf)
                for slot, value in taken.items()
                for index, leaf in enumerate(leaves_of(value))
                if isinstance(leaf, Tensor) and slot not in self._lost
            }
            return self._fitted(taken)

        def second() -> list[Tensor]:
            _, other = self._run(if_false)
            self._compare(taken, other)
            return self._fitted(other)

        predicate = as_predicate(test)
        self._build(lambda: cond(predicate, first, second))

    def loop(self, test: Any, round: Callable[[], Any]) -> None:
        """Adds a loop that starts if `test` holds, and goes on while what `round` gives does.

        If it reads a variable that is None until the first round, that round is laid out before.
        """
        refusal = current.attempt.refusal
        try:
            self._loop(test, round)
        except ConversionError:
            if not any(self._state.before(slot) is None for slot in self._lost):
                raise
            current.attempt.refusal = refusal
            self._begin()
            self.branch(test, lambda: self._rest_of_loop(round(), round), lambda: None)

    def _rest_of_loop(self, test: Any, round: Callable[[], Any]) -> None:
        Region(self._roots, self._assigned, self._private)._loop(test, round)

    def _loop(self, test: Any, round: Callable[[], Any]) -> None:
        def body(_: Tensor, *carried: Tensor) -> list[Tensor]:
            self._assign(carried)
            goes_on, changes = self._run(round)
            self._compare({}, changes)
            return [as_predicate(goes_on), *self._fitted(changes)]

        def attempt() -> list[Tensor]:
            self._needed = self._plan
            return while_loop(lambda goes_on, *_: goes_on, body, [start, *self._fitted({})])[1:]

        start = as_predicate(test)
        self._build(attempt)
