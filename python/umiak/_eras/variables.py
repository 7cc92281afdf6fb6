"""What a program's variables had in 1.x, and tensors have not."""

from __future__ import annotations

import functools
import sys
from typing import Any, Callable

from .._C import Tensor
from ..framework.program import is_own, offer_name, program_of
from ..utils import unique_name

_OPERATORS = "add radd sub rsub mul rmul truediv rtruediv pow rpow floordiv mod neg"


def _is_old_variable(value: object) -> bool:
    is_variable = isinstance(value, Tensor) and value._value_index is not None
    return is_variable and program_of(value)._is_fluid  # type: ignore[arg-type]


def _naming(operator: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(operator)
    def call(*operands: Any) -> Any:
        result = operator(*operands)
        if _is_old_variable(result) and not is_own(sys._getframe(1)):
            offer_name(result, unique_name.generate("tmp"))
        return result

    return call


@functools.cache
def adapt_variable() -> None:
    """Waits for the first 1.x program, so that until then operators pay nothing for it."""
    has_truth = Tensor.__bool__

    def __bool__(self: Tensor) -> bool:
        # Scripts write `if mask:` for `if mask is not None:`.
        return (_is_old_variable(self) and not is_own(sys._getframe(1))) or has_truth(self)

    def to_string(self: Tensor, throw_on_error: bool = False, with_details: bool = False) -> str:
        return f"{self.name}: {self.dtype} {list(self.shape)}"

    def _set_error_clip(self: Tensor, error_clip: object) -> None:
        self.error_clip = error_clip

    operators = [f"__{name}__" for name in _OPERATORS.split()]
    members = {
        **{name: _naming(getattr(Tensor, name)) for name in operators},
        **{method.__name__: method for method in (__bool__, to_string, _set_error_clip)},
        "error_clip": None,
        "grad_name": property(lambda self: f"{self.name}@GRAD"),
        "is_data": False,
    }
    for name, member in members.items():
        setattr(Tensor, name, member)
