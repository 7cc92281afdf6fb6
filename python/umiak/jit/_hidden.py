"""Python state that can be watched but not put back, such as an iterator's place.

A program takes no path through it, so a branch or a loop on a tensor must leave it as it is.
"""

from __future__ import annotations

import array
import collections
import contextlib
import gc
import warnings
import zlib
from collections.abc import Iterable, Iterator
from types import FrameType, GeneratorType
from typing import Any

import numpy as np

_BUFFERS = (np.ndarray, bytearray, array.array)

OPAQUE = (Iterator, collections.deque, *_BUFFERS)


def class_attributes(kind: type) -> list[Any]:
    return [value for name, value in vars(kind).items() if not name.startswith("__")]


def _counts(iterator: Any) -> list[int]:
    """Most built-in iterators tell their place only to pickle."""
    parts: list[Any] = []
    with warnings.catch_warnings(), contextlib.suppress(TypeError):
        warnings.simplefilter("ignore", DeprecationWarning)
        for part in iterator.__reduce__()[1:]:
            parts += part if isinstance(part, tuple) else [part]
    inner = [count for part in parts if isinstance(part, Iterator) for count in _counts(part)]
    return [part for part in parts if isinstance(part, int)] + inner


def _parts(value: Any) -> list[Any]:
    if isinstance(value, _BUFFERS):
        return [zlib.crc32(np.asarray(value).tobytes())]
    if isinstance(value, type):
        return class_attributes(value)
    if isinstance(value, GeneratorType):
        place = value.gi_frame and value.gi_frame.f_lasti
        return [place, *gc.get_referents(value)]
    return [*(_counts(value) if isinstance(value, Iterator) else ()), *gc.get_referents(value)]


def _glimpse(value: Any) -> list[Any]:
    """What it holds now, and so on for the iterators among that."""
    found, seen = _parts(value), {id(value)}
    for part in found:
        if isinstance(part, (Iterator, FrameType, tuple)) and id(part) not in seen:
            seen.add(id(part))
            found += _parts(part)
    return found


def _is_same(a: Any, b: Any) -> bool:
    return a is b or (type(a) is type(b) is int and a == b)


class Watch:
    """Notes the state of some values."""

    def __init__(self, values: Iterable[object]) -> None:
        self._glimpses = [(value, _glimpse(value)) for value in values]

    def changed(self) -> object | None:
        """One of them that has changed since."""
        for value, before in self._glimpses:
            now = _glimpse(value)
            if len(now) != len(before) or not all(map(_is_same, now, before)):
                return value
        return None
