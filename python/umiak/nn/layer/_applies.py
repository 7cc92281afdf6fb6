"""The base of the layers that only call a function."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Callable

from ..._C import Tensor
from .layers import Layer, list_options


class Applies(Layer):
    """Calls a function with the constructor's arguments, which become attributes.

    A subclass hands over `locals()`, so its parameters have the names of the function's.
    """

    def __init__(self, function: Callable[..., Any], arguments: Mapping[str, Any]) -> None:
        super().__init__()
        options = {key: arguments[key] for key in arguments if key not in ("self", "__class__")}
        vars(self).update(options)
        self._function, self._option_names = function, tuple(options)

    def _options(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in self._option_names}

    def forward(self, x: Tensor, *others: Tensor, **named: Tensor) -> Any:
        return self._function(x, *others, **named, **self._options())

    def extra_repr(self) -> str:
        return list_options(**self._options())
