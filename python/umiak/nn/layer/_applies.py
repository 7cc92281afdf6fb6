"""The base of the layers that are a function with its options fixed."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Callable, ClassVar

from ..._C import Tensor
from .layers import Layer


class Applies(Layer):
    """Calls the class's function with the constructor's arguments.

    A constructor hands over `locals()`, so its parameters have the names of the function's. Each
    becomes the attribute that it is in Paddle, since scripts read and change those.
    """

    _function: ClassVar[Callable[..., Any]]
    _prefix = ""  # of an option's attribute, unless `_renamed` has the option
    _renamed: ClassVar[Mapping[str, str]] = {}
    _shown: tuple[str, ...] | None = None  # the options in `repr`; by default, all that are set

    def __init_subclass__(cls, function: Callable[..., Any] | None = None, **others: Any) -> None:
        super().__init_subclass__(**others)
        if function is not None:
            cls._function = function

    def __init__(self, arguments: Mapping[str, Any]) -> None:
        super().__init__()
        self._attributes = {
            option: self._renamed.get(option, self._prefix + option)
            for option in arguments
            if option not in ("self", "__class__")
        }
        for option, attribute in self._attributes.items():
            setattr(self, attribute, arguments[option])

    def _options(self) -> dict[str, Any]:
        return {option: getattr(self, attribute) for option, attribute in self._attributes.items()}

    def _call(self, *inputs: Any, **overrides: Any) -> Any:
        return type(self)._function(*inputs, **(self._options() | overrides))

    def extra_repr(self) -> str:
        options = self._options()
        shown = self._shown
        if shown is None:
            shown = tuple(option for option, value in options.items() if value is not None)
        return ", ".join(f"{option}={options[option]}" for option in shown)


class AppliesToX(Applies):
    """One whose only input is called `x`."""

    def forward(self, x: Tensor) -> Any:
        return self._call(x)


class AppliesToInput(Applies):
    """One whose only input is called `input`."""

    def forward(self, input: Tensor) -> Any:
        return self._call(input)


def alias(attribute: str) -> Any:
    """A second name for a layer's attribute."""
    return property(
        lambda layer: getattr(layer, attribute),
        lambda layer, value: setattr(layer, attribute, value),
        doc=f"Another name for `{attribute}`.",
    )
