"""The base class of all layers."""

from __future__ import annotations

import re
import warnings
from collections import OrderedDict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Callable

from ..._C import Tensor
from ...device import PlaceLike, as_place
from ...framework.dtypes import DTypeLike
from ...framework.parameter import Initialise, Parameter, make_parameter
from ...tensor.interop import real_tensor
from ...utils import unique_name


def list_options(**options: object) -> str:
    """`key=value` for each option that is set, as `extra_repr` shows them."""
    return ", ".join(f"{key}={value}" for key, value in options.items() if value is not None)


def _join(prefix: str, name: str) -> str:
    return f"{prefix}.{name}" if prefix else name


class Layer:
    """Holds parameters and other layers, which it finds as they are assigned to attributes.

    A subclass gives `forward`.
    """

    _parameters: dict[str, Parameter | None]
    _sub_layers: dict[str, Layer | None]

    def __init__(self, name_scope: str | None = None, dtype: DTypeLike = "float32") -> None:
        words = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=.)(?=[A-Z][a-z])", "_", type(self).__name__)
        vars(self).update(_parameters=OrderedDict(), _sub_layers=OrderedDict())
        self._full_name = unique_name.generate(name_scope or words.lower())
        self._dtype = dtype
        self.training = True

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} has no forward method")

    def __call__(self, *inputs: Any, **kwargs: Any) -> Any:
        return self.forward(*inputs, **kwargs)

    # Members are plain attributes as well, so that reading one costs nothing extra.
    def __setattr__(self, name: str, value: Any) -> None:
        if "_parameters" in vars(self):
            self._register(name, value)
        elif isinstance(value, (Parameter, Layer)):
            raise ValueError(f"call super().__init__() before assigning '{name}'")
        object.__setattr__(self, name, value)

    def _register(self, name: str, value: Any) -> None:
        registries: Any = ((Parameter, self._parameters), (Layer, self._sub_layers))
        for kind, registry in registries:
            if isinstance(value, kind) or (value is None and name in registry):
                registry[name] = value
            elif isinstance(value, (Parameter, Layer)):
                registry.pop(name, None)
            elif name in registry:
                raise TypeError(f"'{name}' takes a {kind.__name__} or None, not {type(value)}")

    def __delattr__(self, name: str) -> None:
        self._parameters.pop(name, None)
        self._sub_layers.pop(name, None)
        object.__delattr__(self, name)

    def full_name(self) -> str:
        """The unique name that its parameters' names start with."""
        return self._full_name

    def create_parameter(
        self,
        shape: Sequence[int],
        attr: Any = None,
        dtype: DTypeLike = None,
        is_bias: bool = False,
        default_initializer: Initialise | None = None,
        device: PlaceLike = None,
    ) -> Any:
        """A new parameter to assign to an attribute, or None if `attr` is False."""
        as_place(device)
        dtype = self._dtype if dtype is None else dtype
        return make_parameter(self._full_name, shape, dtype, attr, is_bias, default_initializer)

    def _add(self, name: str, member: Any, kind: type, registry: dict[str, Any]) -> Any:
        if member is not None and not isinstance(member, kind):
            raise TypeError(f"'{name}' takes a {kind.__name__} or None, not {type(member)}")
        setattr(self, name, member)
        registry[name] = member  # None keeps its place too
        return member

    def add_parameter(self, name: str, parameter: Parameter | None) -> Any:
        if not name or "." in name:
            raise KeyError(f"a parameter's name cannot be empty or have a dot: {name!r}")
        return self._add(name, parameter, Parameter, self._parameters)

    def add_sublayer(self, name: str, sublayer: Layer | None) -> Any:
        return self._add(name, sublayer, Layer, self._sub_layers)

    def named_children(self) -> Iterator[tuple[str, Layer]]:
        seen = set()
        for name, layer in self._sub_layers.items():
            if layer is not None and id(layer) not in seen:
                seen.add(id(layer))
                yield name, layer

    def children(self) -> Iterator[Layer]:
        return (layer for _, layer in self.named_children())

    def _walk(self, prefix: str, seen: set[int] | None) -> Iterator[tuple[str, Layer]]:
        if seen is not None:
            if id(self) in seen:
                return
            seen.add(id(self))
        yield prefix, self
        for name, layer in self._sub_layers.items():
            if layer is not None:
                yield from layer._walk(_join(prefix, name), seen)

    def named_sublayers(
        self, prefix: str = "", include_self: bool = False, *, remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Layer]]:
        layers = self._walk(prefix, set() if remove_duplicate else None)
        if not include_self:
            next(layers)
        return layers

    def sublayers(self, include_self: bool = False) -> list[Layer]:
        return [layer for _, layer in self.named_sublayers(include_self=include_self)]

    def named_parameters(
        self, prefix: str = "", include_sublayers: bool = True, remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Parameter]]:
        layers = self.named_sublayers(prefix, True, remove_duplicate=remove_duplicate)
        seen = set()
        for path, layer in layers if include_sublayers else [(prefix, self)]:
            for name, parameter in layer._parameters.items():
                if parameter is not None and not (remove_duplicate and id(parameter) in seen):
                    seen.add(id(parameter))
                    yield _join(path, name), parameter

    def parameters(self, include_sublayers: bool = True) -> list[Parameter]:
        return [parameter for _, parameter in self.named_parameters("", include_sublayers)]

    def apply(self, fn: Callable[[Layer], object]) -> Layer:
        """Calls `fn` on each sublayer, children before their parent, and then on this one."""
        for layer in self.children():
            layer.apply(fn)
        fn(self)
        return self

    def train(self, mode: bool = True) -> Layer:
        return self.apply(lambda layer: setattr(layer, "training", mode))

    def eval(self) -> Layer:
        return self.train(False)

    def clear_gradients(self, set_to_zero: bool = True) -> None:
        for parameter in self.parameters():
            parameter.clear_gradient(set_to_zero)

    def state_dict(self, *, include_sublayers: bool = True) -> dict[str, Tensor]:
        """The parameters themselves, by their paths, such as "0.weight"."""
        return OrderedDict(self.named_parameters("", include_sublayers, remove_duplicate=False))

    def set_state_dict(
        self, state_dict: Mapping[str, Any], use_structured_name: bool = True
    ) -> tuple[list[str], list[str]]:
        """Loads what fits, and warns of the rest. Returns the (missing, unexpected) keys."""
        own = {
            path if use_structured_name else tensor.name: tensor
            for path, tensor in self.state_dict().items()
        }
        missing, updates = [], []
        for key, tensor in own.items():
            value = state_dict.get(key)
            value = value if value is None or isinstance(value, Tensor) else real_tensor(value)
            if value is None or value.shape != tensor.shape:
                found = "it is missing" if value is None else f"the value's is {value.shape}"
                warnings.warn(
                    f"'{key}' of shape {tensor.shape} is not loaded: {found}", stacklevel=2
                )
                missing.append(key)
            elif value.dtype is not tensor.dtype:
                raise ValueError(f"'{key}' is {tensor.dtype}, but the value is {value.dtype}")
            else:
                updates.append((tensor, value))
        for tensor, value in updates:
            tensor.set_value(value)
        return missing, [key for key in state_dict if key not in own]

    set_dict = load_dict = set_state_dict

    def extra_repr(self) -> str:
        return ""

    def __repr__(self) -> str:
        lines = [f"({name}): {layer!r}" for name, layer in self._sub_layers.items()]
        body = "".join("\n  " + line.replace("\n", "\n  ") for line in lines)
        return f"{type(self).__name__}({self.extra_repr()}{body}{chr(10) if lines else ''})"
