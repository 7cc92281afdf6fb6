"""Creation functions for umiak's own use. What they make joins operands on any device, since the
user's tensors need not be where new ones go."""

from __future__ import annotations

from typing import Any, Callable

from .._C import Tensor
from . import creation, random


def _roaming(create: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def constant(*args: Any, **options: Any) -> Tensor:
        made = create(*args, **options)
        made._roam()
        return made

    return constant


arange = _roaming(creation.arange)
full = _roaming(creation.full)
randn = _roaming(random.randn)
to_tensor = _roaming(creation.to_tensor)
zeros = _roaming(creation.zeros)
zeros_like = _roaming(creation.zeros_like)
