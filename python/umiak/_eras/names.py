"""Names that scripts for Paddle 2.4 and earlier use, and that have since been taken out."""

from __future__ import annotations

import collections.abc
import sys
from types import ModuleType
from typing import Any

import numpy as np

from .. import autograd, device


def _offer(module: ModuleType, **members: Any) -> None:
    for name, member in members.items():
        vars(module).setdefault(name, member)


def _is_compiled_with_other_device() -> bool:
    return False


def restore() -> None:
    """Paddle's own, and the aliases that went in NumPy 1.24 and in Python 3.10."""
    for module in (sys.modules["umiak"], device):
        _offer(
            module,
            is_compiled_with_mlu=_is_compiled_with_other_device,
            is_compiled_with_npu=_is_compiled_with_other_device,
            MLUPlace=lambda number: device.CustomPlace("mlu", number),
            NPUPlace=lambda number: device.CustomPlace("npu", number),
        )
    for engine in ("Eager", "Legacy"):
        for name in ("PyLayer", "PyLayerContext"):
            _offer(autograd, **{engine + name: getattr(autograd, name)})
    _offer(np, bool=bool, complex=complex, float=float, int=int, object=object, str=str)
    _offer(collections, **{name: vars(collections.abc)[name] for name in collections.abc.__all__})
