"""Following an earlier Paddle release, whose names are today's but whose results are not."""

from __future__ import annotations

import os
import re

from .. import version
from .._C import Tensor
from ..framework.program import mode, program_of

_LAST_PATCHES = {"1.6": 3, "1.7": 2, "1.8": 5, "2.0": 2, "2.1": 3, "2.2": 2, "2.3": 2, "2.4": 2}
_LAST_PATCHES |= {"2.5": 2, "2.6": 2, "3.0": 0, "3.1": 1, "3.2": 2, "3.3": 1}

chosen: tuple[int, int] | None = None


def predates(major: int, minor: int) -> bool:
    """Whether a release before this one was chosen."""
    return chosen is not None and chosen < (major, minor)


def follows_before(major: int, minor: int, tensor: Tensor | None = None) -> bool:
    """As `predates`. Without an era, `dygraph.guard` and a program that `fluid` built mean 1.8."""
    if chosen is not None:
        return chosen < (major, minor)
    if tensor is None or tensor._value_index is None:
        return mode.in_dygraph_guard
    return program_of(tensor)._is_fluid


def choose(era: str) -> None:
    """Makes this process and its children follow a release, such as "2.4" or "2.4.1", for good."""
    global chosen
    parts = re.fullmatch(r"((\d)\.(\d))(\.\d+)?", str(era))
    if parts is None or parts[1] not in _LAST_PATCHES:
        raise ValueError(f"the era must be one of {', '.join(_LAST_PATCHES)}, not {era!r}")
    release = (int(parts[2]), int(parts[3]))
    if chosen == release:
        return
    if chosen is not None:
        raise RuntimeError(f"the era is {version.full_version} already, so it cannot be {era}")
    chosen = release
    os.environ["UMIAK_ERA"] = parts[1] + (parts[4] or f".{_LAST_PATCHES[parts[1]]}")
    from . import changes

    changes.undo_those_after(os.environ["UMIAK_ERA"])


def might_mend(error: BaseException) -> bool:
    """Whether the error is what NumPy or umiak raises when a 0-d value is taken for a list."""
    signs = r"\b0-d|scalar variable|unsized object|shape (paddle.Size\()?\[\]"
    is_misuse = isinstance(error, (IndexError, TypeError, ValueError))
    return is_misuse and not predates(2, 5) and re.search(signs, str(error)) is not None
