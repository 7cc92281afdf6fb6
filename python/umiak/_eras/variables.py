"""What a program's variables had in 1.x, and tensors have not."""

from __future__ import annotations

import functools
import sys

from .._C import Tensor
from ..framework.program import is_own
from .callers import passing_on
from .operators import adapt_operators, is_old_variable


@functools.cache
def adapt_variable() -> None:
    """Waits for the first 1.x program, so that until then tensors pay nothing for it."""
    adapt_operators(eagerly=False)
    has_truth = vars(Tensor)["__bool__"]

    @passing_on
    def __bool__(self: Tensor) -> bool:
        # Scripts write `if mask:` for `if mask is not None:`.
        return (is_old_variable(self) and not is_own(sys._getframe(1))) or has_truth(self)

    def to_string(self: Tensor, throw_on_error: bool = False, with_details: bool = False) -> str:
        """The name, dtype and shape."""
        return f"{self.name}: {self.dtype} {list(self.shape)}"

    def _set_error_clip(self: Tensor, error_clip: object) -> None:
        self.error_clip = error_clip

    members = {
        **{method.__name__: method for method in (__bool__, to_string, _set_error_clip)},
        "error_clip": None,
        "grad_name": property(lambda self: f"{self.name}@GRAD", doc="Its gradient's name."),
        "is_data": False,
    }
    for name, member in members.items():
        setattr(Tensor, name, member)
