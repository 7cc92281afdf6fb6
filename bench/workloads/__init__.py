"""The rows of the benchmark, written in each framework.

A module `for_<framework>` has `WORKLOADS`, `describe()` and `set_threads(count)`, and for its
tensors `to_numpy(x)`.

`WORKLOADS` maps a row's name to its variants, the ways in which a user might reasonably write it.
A variant takes the row's inputs and returns the call to time, which returns what is to be compared:
a tensor or an array, or a tuple of them.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Callable

if TYPE_CHECKING:
    from typing_extensions import TypeAlias

Call = Callable[[], Any]
Workloads: TypeAlias = "dict[str, dict[str, Callable[..., Call]]]"

PLAIN = ""  # the name of a row's only variant
