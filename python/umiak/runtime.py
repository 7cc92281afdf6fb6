"""Threads, instruction sets and memory. Paddle has no counterpart to this module."""

from __future__ import annotations

from . import _C


def num_threads() -> int:
    """How many threads share a large op. Results are bit-identical at any count."""
    return _C.num_threads()


def set_num_threads(count: int) -> None:
    """Sets an upper limit; umiak never uses more threads than the process has cores."""
    _C.num_threads(count)


def instruction_set() -> str:
    """The set in use: the best one, unless `UMIAK_ISA` or `set_instruction_set` chose another."""
    return _C.instruction_set()


def instruction_sets() -> list[str]:
    """The sets that this CPU runs, best first."""
    return _C.instruction_sets()


def set_instruction_set(name: str) -> None:
    """Uses one of `instruction_sets()` from now on."""
    _C.instruction_set(name)


def empty_cache() -> None:
    """Returns the freed blocks that the allocator keeps to the system."""
    _C.empty_cache()
