"""The switches of `jit`, and which code it leaves as it is."""

from __future__ import annotations

import functools
import os
import sys
import sysconfig
from collections.abc import Sequence
from types import ModuleType
from typing import Any, Callable

_OWN = os.path.dirname(os.path.dirname(__file__)) + os.sep


class _Settings:
    is_enabled = True
    ignored = frozenset(["numpy", "scipy"])
    names_conversions = False
    shows_code = False
    names_on_stdout = False
    code_on_stdout = False


settings = _Settings()


def enable_to_static(enable_to_static_bool: bool) -> None:
    """With False, functions of `to_static` are plain calls, and nothing can be traced or saved."""
    if not isinstance(enable_to_static_bool, bool):
        raise TypeError(f"enable_to_static takes True or False, not {enable_to_static_bool!r}")
    settings.is_enabled = enable_to_static_bool


def not_to_static(func: Callable[..., Any] | None = None) -> Any:
    """Marks a function whose control flow is never converted. Its ops are still traced."""
    if func is None:
        return not_to_static
    vars(getattr(func, "__func__", func))["_is_not_to_static"] = True
    return func


def ignore_module(modules: Sequence[ModuleType]) -> None:
    """As `not_to_static`, for every function of these modules and their submodules."""
    settings.ignored |= {module.__name__ for module in modules}


def _is_on(function: str, level: int | None) -> bool:
    if level is not None and not isinstance(level, int):
        raise TypeError(f"{function}: the level must be an integer, not {level!r}")
    return level is not None and level > 0


def set_verbosity(level: int = 0, also_to_stdout: bool = False) -> None:
    """Above 0, names each function on stderr as its control flow is converted."""
    settings.names_conversions = _is_on("set_verbosity", level)
    settings.names_on_stdout = also_to_stdout


def set_code_level(level: int = 100, also_to_stdout: bool = False) -> None:
    """Above 0, prints the code of each function on stderr as it is converted."""
    settings.shows_code = _is_on("set_code_level", level)
    settings.code_on_stdout = also_to_stdout


def log(text: str, also_to_stdout: bool) -> None:
    for stream in (sys.stderr, sys.stdout)[: 1 + also_to_stdout]:
        print(text, file=stream)


@functools.cache
def is_library(path: str) -> bool:
    """Whether the file is umiak's, or Python's own."""
    is_installed = "site-packages" in path or "dist-packages" in path
    is_standard = path.startswith((sysconfig.get_path("stdlib") + os.sep, "<frozen "))
    return path.startswith(_OWN) or (is_standard and not is_installed)


def is_ignored(module: str | None) -> bool:
    return any(f"{module}.".startswith(f"{name}.") for name in settings.ignored)
