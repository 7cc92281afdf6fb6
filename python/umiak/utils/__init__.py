"""Helpers that belong to no other module."""

import importlib as _importlib
import typing as _typing

from . import unique_name
from .deprecation import deprecated
from .install_check import require_version, run_check
from .lazy_import import try_import
from .structure import (
    assert_same_structure,
    flatten,
    is_sequence,
    map_structure,
    pack_sequence_as,
    to_sequence,
)


def __getattr__(name: str) -> _typing.Any:
    if name in ("dlpack", "download"):  # one needs Tensor, which needs this package; one is slow
        return _importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"umiak lacks 'paddle.utils.{name}'")
