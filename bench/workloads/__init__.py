"""The rows of the benchmark, written in each framework.

A module `for_<framework>` has `WORKLOADS`, `describe()`, `set_threads(count)` and `to_numpy(x)`.
`WORKLOADS` maps a row's name to its variants, the ways in which a user might reasonably write it.
A variant takes the row's inputs and returns the call to time, which returns what is to be compared:
a tensor, or a tuple of them.
"""

from collections.abc import Callable
from typing import Any

Call = Callable[[], Any]
Workloads = dict[str, dict[str, Callable[..., Call]]]

PLAIN = ""  # the name of a row's only variant
