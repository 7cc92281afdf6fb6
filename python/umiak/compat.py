"""What 1.x offered for code that had to run on Python 2 as well."""

from __future__ import annotations

import math
from typing import Any, Callable

__all__ = ["floor_division", "get_exception_message", "long_type", "round", "to_bytes", "to_text"]

long_type = int


def _converted(obj: Any, convert: Callable[[Any], Any], inplace: bool) -> Any:
    if isinstance(obj, dict):
        items: Any = {convert(key): convert(value) for key, value in obj.items()}
    elif isinstance(obj, (list, set)):
        items = type(obj)(map(convert, obj))
    else:
        return convert(obj)
    if not inplace:
        return items
    obj.clear()
    (obj.extend if isinstance(obj, list) else obj.update)(items)
    return obj


def to_text(obj: Any, encoding: str = "utf-8", inplace: bool = False) -> Any:
    """Decodes bytes, or those in a list, a set or a dict."""
    return _converted(obj, lambda x: x.decode(encoding) if isinstance(x, bytes) else x, inplace)


def to_bytes(obj: Any, encoding: str = "utf-8", inplace: bool = False) -> Any:
    """Encodes a string, or those in a list, a set or a dict."""
    return _converted(obj, lambda x: x.encode(encoding) if isinstance(x, str) else x, inplace)


def round(x: float, d: int = 0) -> float:
    """Rounds to d places, and ties away from zero."""
    return math.copysign(math.floor(abs(x) * 10**d + 0.5), x) / 10**d


def floor_division(x: Any, y: Any) -> Any:
    """x // y."""
    return x // y


def get_exception_message(exc: BaseException) -> str:
    """`str(exc)`."""
    return str(exc)
