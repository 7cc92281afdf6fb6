"""Layers that hold other layers, or parameters."""

from __future__ import annotations

import operator
from collections import OrderedDict
from collections.abc import ItemsView, Iterable, Iterator, KeysView, Mapping, ValuesView
from typing import Any, TypeVar

from ..._C import Tensor
from ...framework.parameter import Parameter
from .layers import Layer

__all__ = [
    "LayerDict",
    "LayerList",
    "ModuleDict",
    "ModuleList",
    "ParameterDict",
    "ParameterList",
    "Sequential",
]

_Self = TypeVar("_Self", bound="_LayerSequence")


def _name_at(members: Mapping[str, Any], key: int | str) -> str:
    if isinstance(key, str):
        return key
    if not -len(members) <= operator.index(key) < len(members):
        raise IndexError(f"index {key} is out of range for {len(members)} members")
    return list(members)[key]


class _LayerSequence(Layer):
    """Layers in order. Those without a name of their own are named by their position."""

    def __len__(self) -> int:
        return len(self._sub_layers)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._sub_layers.values())

    def __setitem__(self, key: int | str, layer: Layer) -> None:
        self.add_sublayer(_name_at(self._sub_layers, key), layer)

    def _append(self, layer: Layer | None) -> None:
        number = len(self)
        while str(number) in self._sub_layers:
            number += 1
        self.add_sublayer(str(number), layer)

    def _renumber(self, members: Iterable[tuple[str, Any]]) -> None:
        self._sub_layers = OrderedDict(
            (str(index) if name.isdigit() else name, layer)
            for index, (name, layer) in enumerate(members)
        )

    def _insert(self: _Self, index: int, layer: Layer) -> _Self:
        if not -len(self) <= index <= len(self):
            raise IndexError(f"index {index} is out of range for {len(self)} layers")
        self._append(layer)
        *members, new = self._sub_layers.items()
        members.insert(index, new)
        self._renumber(members)
        return self

    def _extend(self: _Self, layers: Iterable[Layer | None]) -> _Self:
        for layer in list(layers):
            self._append(layer)
        return self


class Sequential(_LayerSequence):
    """Calls layers one after the other. It takes layers, (name, layer) pairs, or one dict."""

    def __init__(self, *layers: Any) -> None:
        super().__init__()
        if len(layers) == 1 and isinstance(layers[0], Mapping):
            layers = tuple(layers[0].items())
        for index, item in enumerate(layers):
            name, layer = item if isinstance(item, (list, tuple)) else (index, item)
            self.add_sublayer(str(name), layer)

    def forward(self, input: Any) -> Any:
        for layer in self._sub_layers.values():
            input = layer(input)
        return input

    def __getitem__(self, key: int | str | slice) -> Any:
        if isinstance(key, slice):
            return Sequential(*list(self)[key])
        return self._sub_layers[_name_at(self._sub_layers, key)]

    def __delitem__(self, key: int | str) -> None:
        """The other layers keep their names, and so their keys in a `state_dict`."""
        del self._sub_layers[_name_at(self._sub_layers, key)]

    def append(self, module: Layer) -> Sequential:
        """Adds a layer at the end."""
        return self._extend([module])

    def insert(self, index: int, module: Layer) -> Sequential:
        """Adds a layer before the one at `index`."""
        return self._insert(index, module)

    def extend(self, sequential: Iterable[Layer]) -> Sequential:
        """Adds layers at the end."""
        return self._extend(sequential)


class LayerList(_LayerSequence):
    """A list whose layers are sublayers."""

    def __init__(self, sublayers: Iterable[Layer | None] | None = None) -> None:
        super().__init__()
        self._extend(() if sublayers is None else sublayers)

    def __getitem__(self, idx: int | str | slice) -> Any:
        if isinstance(idx, slice):
            return LayerList(list(self)[idx])
        if str(idx) in self._sub_layers:  # the usual case, in constant time
            return self._sub_layers[str(idx)]
        return self._sub_layers[_name_at(self._sub_layers, idx)]

    def __delitem__(self, idx: int | slice) -> None:
        members = list(self._sub_layers.items())
        del members[idx]
        self._renumber(members)

    def __iadd__(self, sublayers: Iterable[Layer]) -> LayerList:
        return self._extend(sublayers)

    def __add__(self, sublayers: Iterable[Layer]) -> LayerList:
        return LayerList([*self, *sublayers])

    def append(self, sublayer: Layer | None) -> LayerList:
        """Adds a layer at the end."""
        return self._extend([sublayer])

    def insert(self, index: int, sublayer: Layer) -> None:
        """Adds a layer before the one at `index`."""
        self._insert(index, sublayer)

    def extend(self, sublayers: Iterable[Layer]) -> LayerList:
        """Adds layers at the end."""
        return self._extend(sublayers)

    def pop(self, key: int | slice) -> Any:
        """Removes a layer, or a slice of them, and returns it."""
        removed = self[key]
        del self[key]
        return removed


class ParameterList(Layer):
    """A list whose parameters are the layer's."""

    def __init__(self, parameters: Iterable[Parameter] | None = None) -> None:
        super().__init__()
        for parameter in () if parameters is None else parameters:
            self.append(parameter)

    def __len__(self) -> int:
        return len(self._parameters)

    def __iter__(self) -> Iterator[Parameter]:
        return iter(self._parameters.values())

    def __getitem__(self, idx: int | str) -> Any:
        return self._parameters[_name_at(self._parameters, idx)]

    def __setitem__(self, idx: int | str, param: Tensor) -> None:
        """A Parameter takes the place of the one there. Another Tensor is copied into it."""
        if isinstance(param, Tensor) and not isinstance(param, Parameter):
            self[idx].set_value(param)
        else:
            self.add_parameter(_name_at(self._parameters, idx), param)

    def append(self, parameter: Parameter) -> ParameterList:
        """Adds a parameter at the end."""
        self.add_parameter(str(len(self)), parameter)
        return self


class _Dict(Layer):
    """A dict's methods, over one of the layer's registries."""

    @property
    def _members(self) -> OrderedDict[str, Any]:
        raise NotImplementedError

    def __setitem__(self, key: str, member: Any) -> None:
        raise NotImplementedError

    def __getitem__(self, key: str) -> Any:
        return self._members[key]

    def __delitem__(self, key: str) -> None:
        del self._members[key]

    def __len__(self) -> int:
        return len(self._members)

    def __iter__(self) -> Iterator[str]:
        return iter(self._members)

    def __contains__(self, key: object) -> bool:
        return key in self._members

    def keys(self) -> KeysView[str]:
        """The names."""
        return self._members.keys()

    def values(self) -> ValuesView[Any]:
        """The members."""
        return self._members.values()

    def items(self) -> ItemsView[str, Any]:
        """(name, member) for each member."""
        return self._members.items()

    def pop(self, key: str) -> Any:
        """Removes a member, and returns it."""
        return self._members.pop(key)

    def clear(self) -> None:
        """Removes every member."""
        self._members.clear()

    def _update(self, members: Any) -> None:
        for key, member in dict(() if members is None else members).items():
            self[key] = member


class LayerDict(_Dict):
    """An ordered dict whose layers are sublayers."""

    def __init__(self, sublayers: Any = None) -> None:
        super().__init__()
        self._update(sublayers)

    @property
    def _members(self) -> OrderedDict[str, Any]:
        return self._sub_layers

    def __setitem__(self, key: str, member: Layer | None) -> None:
        self.add_sublayer(key, member)

    def update(self, sublayers: Any) -> None:
        """Adds the layers of a dict, or of (name, layer) pairs."""
        self._update(sublayers)


class ParameterDict(_Dict):
    """An ordered dict whose parameters are the layer's."""

    def __init__(self, parameters: Any = None) -> None:
        super().__init__()
        self._update(parameters)

    @property
    def _members(self) -> OrderedDict[str, Any]:
        return self._parameters

    def __setitem__(self, key: str, member: Parameter | None) -> None:
        self.add_parameter(key, member)

    def update(self, parameters: Any) -> None:
        """Adds the parameters of a dict, or of (name, parameter) pairs."""
        self._update(parameters)


ModuleList, ModuleDict = LayerList, LayerDict
