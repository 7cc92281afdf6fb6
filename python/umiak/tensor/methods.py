"""Gives `Tensor` its methods, and the extension its hooks."""

from __future__ import annotations

import importlib
from typing import Any, Callable

from .. import _C
from .._C import Tensor
from .._gather import gather
from ..framework import dtypes, program
from . import indexing, interop
from ._arguments import Operand, documented
from ._conversions import Conversions
from ._in_place import in_place_form, overwrite
from ._members import Contents, Properties
from ._method_names import IN_PLACE, LINALG_METHODS, METHODS
from ._protocols import Protocols


def where_(condition: Tensor, x: Tensor, y: Operand, name: str | None = None) -> Tensor:
    """`where`, written over x."""
    return overwrite(x, FUNCTIONS["where"], condition, x, y)


def _with_in_place_forms(functions: dict[str, Any]) -> dict[str, Any]:
    """A form that a module defines itself takes the place of the generic one."""
    forms = {f"{n}_": in_place_form(functions[n], n) for n in IN_PLACE if n in functions}
    return {"where_": where_, **forms, **functions}


FUNCTIONS = _with_in_place_forms(gather("umiak.tensor"))


def _from_linalg(name: str) -> Callable[..., Any]:
    def method(self: Tensor, *args: Any, **kwargs: Any) -> Any:
        return getattr(importlib.import_module("umiak.linalg"), name)(self, *args, **kwargs)

    return documented(method, name, f"`linalg.{name}` of this tensor.")


class _Bare:
    """Has just the attributes that Python gives every class."""


def _install() -> None:
    listed = {*METHODS, *LINALG_METHODS}
    methods = {name: _from_linalg(name) for name in LINALG_METHODS}
    methods.update({n: f for n, f in FUNCTIONS.items() if n in listed or n.endswith("_")})
    for members in (Properties, Contents, Conversions, Protocols):
        methods.update({n: member for n, member in vars(members).items() if n not in vars(_Bare)})
    for name, value in methods.items():
        setattr(Tensor, name, value)
    _C.connect_package(
        dtypes.ALL, interop.as_operand, indexing.get_item, indexing.set_item, program.user_line
    )


_install()
