"""What a program's variables had in 1.x, and tensors have not."""

from __future__ import annotations

import functools
import sys
from typing import Any, Callable

from .. import _eras
from .._C import Tensor, ops
from ..framework.program import is_own, mode, offer_name, program_of
from ..utils import unique_name
from . import predates
from .callers import passing_on

_OPERATORS = "add radd sub rsub mul rmul truediv rtruediv pow rpow floordiv mod neg lt le gt ge"


def _is_old_variable(tensor: Tensor) -> bool:
    is_variable = tensor._value_index is not None and not mode.is_tracing
    return is_variable and program_of(tensor)._is_fluid


def _lined_up(x: Tensor, y: object) -> tuple[Tensor, object]:
    """Before Paddle 2, two batches of different ranks were lined up at their first dims."""
    if not isinstance(y, Tensor) or x.ndim == y.ndim or (_eras.chosen and not predates(2, 0)):
        return x, y
    shorter = min(x, y, key=lambda operand: operand.ndim)
    if not y.shape[:1] == shorter.shape[:1] == [-1]:
        return x, y
    widened = ops.unsqueeze(shorter, range(shorter.ndim, max(x.ndim, y.ndim)))
    return (widened, y) if shorter is x else (x, widened)


def _as_in_programs(operator: Callable[..., Any]) -> Callable[..., Any]:
    """The operator, but that the user's 1.x variables are lined up, and their result is named."""

    @functools.wraps(operator)
    def call(x: Tensor, *others: Any) -> Any:
        if not _is_old_variable(x) or is_own(sys._getframe(1)):
            return operator(x, *others)
        result = operator(*_lined_up(x, *others)) if others else operator(x)
        if isinstance(result, Tensor):
            offer_name(result, unique_name.generate("tmp"))
        return result

    return passing_on(call)


@functools.cache
def adapt_variable() -> None:
    """Waits for the first 1.x program, so that until then operators pay nothing for it."""
    has_truth = vars(Tensor)["__bool__"]

    @passing_on
    def __bool__(self: Tensor) -> bool:
        # Scripts write `if mask:` for `if mask is not None:`.
        return (_is_old_variable(self) and not is_own(sys._getframe(1))) or has_truth(self)

    def to_string(self: Tensor, throw_on_error: bool = False, with_details: bool = False) -> str:
        """The name, dtype and shape."""
        return f"{self.name}: {self.dtype} {list(self.shape)}"

    def _set_error_clip(self: Tensor, error_clip: object) -> None:
        self.error_clip = error_clip

    operators = [f"__{name}__" for name in _OPERATORS.split()]
    members = {
        **{name: _as_in_programs(getattr(Tensor, name)) for name in operators},
        **{method.__name__: method for method in (__bool__, to_string, _set_error_clip)},
        "error_clip": None,
        "grad_name": property(lambda self: f"{self.name}@GRAD", doc="Its gradient's name."),
        "is_data": False,
    }
    for name, member in members.items():
        setattr(Tensor, name, member)
