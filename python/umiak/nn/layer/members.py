"""The part of a layer that holds parameters, buffers and other layers, and walks over them."""

from __future__ import annotations

import weakref
from collections import OrderedDict
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ..._C import Tensor
from ...framework.parameter import Parameter

if TYPE_CHECKING:
    from .layers import Layer

_REGISTRIES = ("_parameters", "_sub_layers", "_buffers")


class _Registry(OrderedDict[str, Any]):
    """Members by name. Each is also a plain attribute, so that reading it costs nothing extra.

    Clients edit `_sub_layers` and its kin directly, so it is the dict that keeps the two in step.
    """

    def __init__(self, owner: Members, members: Any = ()) -> None:
        self._owner = weakref.ref(owner)  # no cycle: a layer is freed with its last reference
        super().__init__(members)

    def __setitem__(self, name: str, member: Any) -> None:
        super().__setitem__(name, member)
        owner = self._owner()
        # A key such as "items" must not hide the method.
        if owner is not None and not callable(getattr(type(owner), str(name), None)):
            vars(owner)[str(name)] = member

    def __delitem__(self, name: str) -> None:
        super().__delitem__(name)
        getattr(self._owner(), "__dict__", {}).pop(str(name), None)

    def popitem(self, last: bool = True) -> tuple[str, Any]:
        if not self:
            raise KeyError("there is no member to pop")
        name = next(reversed(self) if last else iter(self))
        return name, self.pop(name)

    def copy(self) -> Any:
        return OrderedDict(self)

    def __reduce__(self) -> Any:
        return OrderedDict, (), None, None, iter(self.items())

    def pop(self, name: str, *default: Any) -> Any:
        if name not in self:
            return super().pop(name, *default)
        member = self[name]
        del self[name]
        return member

    def clear(self) -> None:
        for name in list(self):
            del self[name]


def _join(prefix: str, name: str) -> str:
    return f"{prefix}.{name}" if prefix else str(name)


class Members:
    """Finds parameters, layers and other tensors as they are assigned to attributes."""

    _parameters: OrderedDict[str, Any]
    _sub_layers: OrderedDict[str, Any]
    _buffers: OrderedDict[str, Any]
    _non_persistable_buffer_names_set: set[str]

    def __init__(self) -> None:
        vars(self).update({name: _Registry(self) for name in _REGISTRIES})
        vars(self)["_non_persistable_buffer_names_set"] = set()

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        vars(self).update({name: _Registry(self, state[name]) for name in _REGISTRIES})

    @property
    def _modules(self) -> OrderedDict[str, Any]:
        return self._sub_layers

    def _holder_of(self, name: str) -> OrderedDict[str, Any] | None:
        for registry in (self._parameters, self._sub_layers, self._buffers):
            if name in registry:
                return registry
        return None

    def _put(self, registry: OrderedDict[str, Any], name: str, member: Any) -> Any:
        holder = self._holder_of(name)
        if holder is not None and holder is not registry:
            del holder[name]
        registry[name] = member
        return member

    def __setattr__(self, name: str, value: Any) -> None:
        if "_buffers" not in vars(self):
            if isinstance(value, (Tensor, Members)):
                raise ValueError(f"call super().__init__() before assigning '{name}'")
            object.__setattr__(self, name, value)
        elif name in _REGISTRIES:
            members = OrderedDict(value)
            vars(self)[name].clear()
            vars(self)[name].update(members)
        elif isinstance(getattr(type(self), name, None), property):
            object.__setattr__(self, name, value)
        elif isinstance(value, Parameter):
            self._put(self._parameters, name, value)
        elif isinstance(value, Members):
            self._put(self._sub_layers, name, value)
        else:
            self._assign_other(name, value)

    def _assign_other(self, name: str, value: Any) -> None:
        holder, is_tensor = self._holder_of(name), isinstance(value, Tensor)
        if holder is None:
            if is_tensor and value._value_index is None:
                self._non_persistable_buffer_names_set.add(name)
                self._buffers[name] = value
            else:
                object.__setattr__(self, name, value)
        elif value is not None and not (is_tensor and holder is self._buffers):
            kind = "Parameter" if holder is self._parameters else "Layer"
            kind = "Tensor" if holder is self._buffers else kind
            raise TypeError(f"'{name}' takes a {kind} or None, not {type(value).__name__}")
        elif is_tensor and _lives_in_scope(holder[name]):
            holder[name]._write(value)
        else:
            holder[name] = value

    def __delattr__(self, name: str) -> None:
        holder = self._holder_of(name)
        if holder is None:
            object.__delattr__(self, name)
        else:
            del holder[name]
            self._non_persistable_buffer_names_set.discard(name)

    def _check_name(self, name: str, registry: str) -> None:
        if registry not in vars(self):
            raise ValueError(f"call super().__init__() before adding '{name}'")
        if not isinstance(name, str):
            raise TypeError(f"a member's name is a string, not {type(name).__name__}")
        if not name or "." in name:
            raise KeyError(f"a member's name cannot be empty or have a dot: {name!r}")
        if hasattr(self, name) and name not in vars(self)[registry]:
            raise KeyError(f"the layer has an attribute '{name}' already")

    def add_parameter(self, name: str, parameter: Parameter | None) -> Any:
        """Adds a parameter under a name, and returns it."""
        self._check_name(name, "_parameters")
        if parameter is not None and not isinstance(parameter, Parameter):
            raise TypeError(f"'{name}' takes a Parameter or None, not {type(parameter).__name__}")
        return self._put(self._parameters, name, parameter)

    def register_parameter(self, name: str, param: Parameter | None) -> None:
        """As `add_parameter`."""
        self.add_parameter(name, param)

    def add_sublayer(self, name: str, sublayer: Layer | None) -> Any:
        """Adds a layer under a name, and returns it."""
        if sublayer is not None and not isinstance(sublayer, Members):
            raise TypeError(f"'{name}' takes a Layer or None, not {type(sublayer).__name__}")
        return self._put(self._sub_layers, name, sublayer)

    def add_module(self, name: str, module: Layer | None) -> None:
        """As `add_sublayer`."""
        self.add_sublayer(name, module)

    register_module = add_module

    def register_buffer(self, name: str, tensor: Tensor | None, persistable: bool = True) -> None:
        """Adds a tensor that is not trained. A persistable one is part of `state_dict`."""
        self._check_name(name, "_buffers")
        if isinstance(tensor, Parameter) or not isinstance(tensor, (Tensor, type(None))):
            raise TypeError(f"'{name}' takes a Tensor or None, not {type(tensor).__name__}")
        self._buffers[name] = tensor
        if persistable:
            self._non_persistable_buffer_names_set.discard(name)
        else:
            self._non_persistable_buffer_names_set.add(name)

    def _find(self, target: str, kind: type) -> Any:
        path, _, name = target.rpartition(".")
        found = getattr(self.get_sublayer(path), name)
        if not isinstance(found, kind):
            raise AttributeError(f"'{target}' is a {type(found).__name__}")
        return found

    def get_sublayer(self, target: str) -> Any:
        """The layer at a path such as "encoder.0"."""
        return self._find(target, Members) if target else self

    def get_parameter(self, target: str) -> Any:
        """The parameter at a path such as "encoder.0.weight"."""
        return self._find(target, Tensor)

    def get_buffer(self, target: str) -> Any:
        """The buffer at a path such as "encoder.mask"."""
        path, _, name = target.rpartition(".")
        buffers = self.get_sublayer(path)._buffers
        if name not in buffers:
            raise AttributeError(f"'{target}' is not a buffer")
        return buffers[name]

    def set_sublayer(self, target: str, layer: Layer, strict: bool = False) -> None:
        """Puts a layer at a path. With `strict`, there must be one to replace."""
        if not target or not isinstance(layer, Members):
            raise ValueError("set_sublayer takes a path that is not empty, and a Layer")
        path, _, name = target.rpartition(".")
        parent = self.get_sublayer(path)
        if strict or hasattr(parent, name):
            parent.get_sublayer(name)
        setattr(parent, name, layer)

    get_submodule, set_submodule = get_sublayer, set_sublayer

    def named_children(self) -> Iterator[tuple[str, Layer]]:
        """(name, layer) for each layer that this one holds itself."""
        seen = set()
        for name, layer in self._sub_layers.items():
            if layer is not None and id(layer) not in seen:
                seen.add(id(layer))
                yield name, layer

    def children(self) -> Iterator[Layer]:
        """The layers that this one holds itself."""
        return (layer for _, layer in self.named_children())

    def named_sublayers(
        self,
        prefix: str = "",
        include_self: bool = False,
        layers_set: set[Any] | None = None,
        remove_duplicate: bool = True,
    ) -> Iterator[tuple[str, Any]]:
        """(path, layer) for the layers at any depth, parents first, but those in `layers_set`."""
        seen = set() if layers_set is None else layers_set
        if self in seen:
            return
        if remove_duplicate:
            seen.add(self)
        if include_self:
            yield prefix, self
        for name, layer in self._sub_layers.items():
            if layer is not None:
                yield from layer.named_sublayers(_join(prefix, name), True, seen, remove_duplicate)

    def sublayers(self, include_self: bool = False) -> list[Layer]:
        """The layers at any depth, parents first."""
        return [layer for _, layer in self.named_sublayers(include_self=include_self)]

    def named_modules(
        self, memo: set[Any] | None = None, prefix: str = "", remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Layer]]:
        """As `named_sublayers`, with this layer first."""
        return self.named_sublayers(prefix, True, memo, remove_duplicate)

    def modules(self) -> Iterator[Layer]:
        """This layer, and then `sublayers`."""
        return iter(self.sublayers(include_self=True))

    def _named_tensors(
        self, registry: str, prefix: str, deep: bool, unique: bool
    ) -> Iterator[tuple[str, Any]]:
        seen = set()
        layers = self.named_sublayers(prefix, True, None, unique) if deep else [(prefix, self)]
        for path, layer in layers:
            for name, tensor in vars(layer)[registry].items():
                if tensor is not None and not (unique and id(tensor) in seen):
                    seen.add(id(tensor))
                    yield _join(path, name), tensor

    def named_parameters(
        self, prefix: str = "", include_sublayers: bool = True, remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Parameter]]:
        """(path, parameter) for each parameter."""
        return self._named_tensors("_parameters", prefix, include_sublayers, remove_duplicate)

    def parameters(self, include_sublayers: bool = True) -> list[Parameter]:
        """The parameters, each once."""
        return [tensor for _, tensor in self.named_parameters(include_sublayers=include_sublayers)]

    def named_buffers(
        self, prefix: str = "", include_sublayers: bool = True, remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Tensor]]:
        """(path, tensor) for each buffer."""
        return self._named_tensors("_buffers", prefix, include_sublayers, remove_duplicate)

    def buffers(self, include_sublayers: bool = True) -> list[Tensor]:
        """The buffers, each once. A tensor that is assigned to an attribute is one too."""
        return [tensor for _, tensor in self.named_buffers(include_sublayers=include_sublayers)]


def _lives_in_scope(tensor: Tensor | None) -> bool:
    return tensor is not None and tensor._value_index is not None and tensor.persistable
