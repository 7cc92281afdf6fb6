"""Control flow whose body is a `with` block, which assigns to variables from outside."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager

from .. import _C
from .._C import Tensor, ops
from ..framework.program import Program, building, mode, program_of
from ..tensor._arguments import need_tensor
from ..tensor._loop_dims import dims_may_change
from ..tensor.logic import is_empty
from .loop import need_predicate


def _program_for(predicate: Tensor) -> Program:
    if mode.building is None and predicate._value_index is None:
        raise RuntimeError("a block needs static mode; in eager mode, use Python's if and while")
    return mode.building or program_of(predicate)


@contextlib.contextmanager
def loop_block(holds: Tensor) -> Iterator[None]:
    program = _program_for(holds)
    with building(program):
        _C.loop_begin(program._handle, [], ())
        try:
            _C.program_loosen(program._handle)
            _C.loop_while(program._handle, holds)
            yield
            _C.loop_end(program._handle, [])
        except BaseException:
            _C.loop_abandon(program._handle)
            raise


@contextlib.contextmanager
def _conditional_block(holds: Tensor) -> Iterator[None]:
    program = _program_for(holds)
    with building(program):
        _C.cond_begin(program._handle, holds)
        try:
            _C.program_loosen(program._handle)
            yield
            _C.cond_else(program._handle, [])
            _C.cond_end(program._handle, [])
        except BaseException:
            _C.cond_abandon(program._handle)
            raise


class While:
    """Repeats a block while `cond` holds, so the block must assign to that.

    Gradients flow through all rounds. When none is wanted nothing is kept, so `is_test` changes
    nothing. What the block computes may be read after it, if it ran.
    """

    def __init__(self, cond: Tensor, is_test: bool = False, name: str | None = None) -> None:
        self.cond_var, self.is_test = need_predicate("While", cond), is_test

    @contextlib.contextmanager
    def block(self) -> Iterator[None]:
        """The body."""
        with loop_block(self.cond_var), dims_may_change():
            yield


class ConditionalBlock:
    """Runs a block if no input is empty, or with `is_scalar_condition` if its one input holds."""

    def __init__(
        self, inputs: Sequence[Tensor], is_scalar_condition: bool = False, name: str | None = None
    ) -> None:
        self.inputs = [need_tensor("ConditionalBlock", tensor) for tensor in inputs]
        self.is_scalar_condition = is_scalar_condition
        if not self.inputs or (is_scalar_condition and len(self.inputs) > 1):
            raise ValueError(f"ConditionalBlock: it cannot have {len(self.inputs)} inputs")

    def block(self) -> AbstractContextManager[None]:
        """The body."""
        if self.is_scalar_condition:
            return _conditional_block(need_predicate("ConditionalBlock", self.inputs[0]))
        return _conditional_block(~ops.stack(*map(is_empty, self.inputs), 0).any())


class Switch:
    """Runs the first block whose condition holds. Its cases go inside `with Switch() as switch`."""

    def __init__(self, name: str | None = None) -> None:
        self.inside_scope = False
        self._none_held: Tensor | None = None

    def __enter__(self) -> Switch:
        self.inside_scope = True
        return self

    def __exit__(self, *exception: object) -> None:
        self.inside_scope = False

    def case(self, condition: Tensor) -> AbstractContextManager[None]:
        """A block that runs if this condition holds, and no earlier one did."""
        if not self.inside_scope:
            raise ValueError("Switch: a case must be inside `with Switch() as switch`")
        fails, is_open = ~need_predicate("Switch", condition), self._none_held
        self._none_held = fails if is_open is None else is_open & fails
        return _conditional_block(condition if is_open is None else is_open & condition)

    def default(self) -> AbstractContextManager[None]:
        """A block that runs if no condition held."""
        if self._none_held is None:
            raise ValueError("Switch: the default must follow a case")
        return _conditional_block(self._none_held)
