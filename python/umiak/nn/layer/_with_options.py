"""The base of the layers that are a function with its options fixed."""

from __future__ import annotations

from typing import Any

from ..._C import Tensor
from .layers import Layer, list_options


class WithOptions(Layer):
    """Keeps each option as an attribute, so that a user can read and change it."""

    def __init__(self, **options: Any) -> None:
        super().__init__()
        self._option_names = tuple(options)
        for key, value in options.items():
            setattr(self, key, value)

    def _options(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in self._option_names}

    def extra_repr(self) -> str:
        options = self._options().items()
        return list_options(**{k: v for k, v in options if not isinstance(v, (Tensor, Layer))})
