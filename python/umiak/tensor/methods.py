"""Gives `Tensor` its methods, and the extension its hooks."""

from __future__ import annotations

import importlib
import sys
from types import ModuleType
from typing import Any, Callable

from .. import _C
from .._C import Tensor
from .._synonyms import accept_synonyms
from ..device import PlaceLike
from ..framework import dtypes, program
from . import indexing, interop
from ._arguments import Operand, created, documented
from ._conversions import Conversions
from ._in_place import in_place_form, overwrite
from ._members import Contents, Properties
from ._method_names import IN_PLACE, LINALG_METHODS, METHODS
from ._protocols import Protocols
from .creation import to_tensor
from .indexing import where


class _CallablePackage(ModuleType):
    def __call__(
        self,
        data: Any,
        dtype: dtypes.DTypeLike = None,
        device: PlaceLike = None,
        requires_grad: bool = False,
        pin_memory: bool = False,
    ) -> Tensor:
        """`paddle.tensor(data)` is `to_tensor`, with PyTorch's parameters."""
        return created(to_tensor(data, dtype, device), None, None, None, requires_grad, pin_memory)


def where_(condition: Tensor, x: Tensor, y: Operand, name: str | None = None) -> Tensor:
    """`where`, written over x."""
    return overwrite(x, where, condition, x, y)


def _from_linalg(name: str) -> Callable[..., Any]:
    def method(*args: Any, **kwargs: Any) -> Any:
        return getattr(importlib.import_module("umiak.linalg"), name)(*args, **kwargs)

    return documented(method, name, f"`linalg.{name}` of this tensor.")


class _Bare:
    """Has just the attributes that Python gives every class."""


def _install(functions: dict[str, Any]) -> None:
    listed = {*METHODS, *LINALG_METHODS}
    methods = {name: _from_linalg(name) for name in LINALG_METHODS}
    methods.update({n: f for n, f in functions.items() if n in listed or n.endswith("_")})
    for members in (Properties, Contents, Conversions, Protocols):
        methods.update({n: member for n, member in vars(members).items() if n not in vars(_Bare)})
    for name, value in methods.items():
        setattr(Tensor, name, value)
    _C.connect_package(
        dtypes.ALL, interop.as_operand, indexing.get_item, indexing.set_item, program.user_line
    )


def complete(package: dict[str, Any]) -> list[str]:
    """Adds the in-place forms to the package, installs the methods, and names the exports."""
    package["where_"] = where_
    for name in IN_PLACE:
        if f"{name}_" not in package:  # a module may define a better form
            package[f"{name}_"] = in_place_form(package[name], name)
    accept_synonyms(package)
    exports = {n: v for n, v in package.items() if n[0] != "_" and not isinstance(v, ModuleType)}
    _install(exports)
    sys.modules[package["__name__"]].__class__ = _CallablePackage
    return list(exports)
