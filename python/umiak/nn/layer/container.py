"""Layers that hold other layers."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from .layers import Layer


class Sequential(Layer):
    """Calls layers one after the other. It takes layers, (name, layer) pairs, or one dict."""

    def __init__(self, *layers: Any) -> None:
        super().__init__()
        if len(layers) == 1 and isinstance(layers[0], Mapping):
            layers = tuple(layers[0].items())
        for index, item in enumerate(layers):
            name, layer = item if isinstance(item, (list, tuple)) else (index, item)
            self.add_sublayer(str(name), layer)

    def forward(self, input: Any) -> Any:
        for layer in self:
            input = layer(input)
        return input

    def append(self, module: Layer) -> Sequential:
        self.add_sublayer(str(len(self)), module)
        return self

    def _name_of(self, key: int | str) -> str:
        return key if isinstance(key, str) else list(self._sub_layers)[key]

    def __getitem__(self, key: int | str | slice) -> Any:
        if isinstance(key, slice):
            return Sequential(*list(self)[key])
        return self._sub_layers[self._name_of(key)]

    def __setitem__(self, key: int | str, layer: Layer) -> None:
        self.add_sublayer(self._name_of(key), layer)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._sub_layers.values())

    def __len__(self) -> int:
        return len(self._sub_layers)
