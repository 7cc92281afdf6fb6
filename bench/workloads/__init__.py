"""The rows of the benchmark, written in each framework.

A module `for_<framework>` has `WORKLOADS`, `describe()` and `set_threads(count)`, and for its
tensors `to_numpy(x)`. One that takes part in the GPU rows also has `use_device(kind)`.

`WORKLOADS` maps a row's name to its variants, the ways in which a user might reasonably write it.
A variant takes the row's inputs and returns the call to time, which returns what is to be compared:
a tensor or an array, or a tuple of them.
"""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any, Callable, NamedTuple

if TYPE_CHECKING:
    from typing_extensions import TypeAlias

Call = Callable[[], Any]
Workloads: TypeAlias = "dict[str, dict[str, Callable[..., Call]]]"

PLAIN = ""  # the name of a row's only variant


class Device(NamedTuple):
    """Where a framework runs the rows."""

    model: str = "the CPU"
    event: Callable[[], Any] | None = None  # makes one that keeps time
    placing: Callable[[], AbstractContextManager[Any]] = nullcontext  # around a variant's setup
