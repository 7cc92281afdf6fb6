"""Layer's methods, as they were. There is one class, since scripts mix its two names."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from .._C import Tensor
from ..autograd import set_grad_enabled
from ..framework.dtypes import DTypeLike
from ..nn.layer.layers import Layer
from . import follows_before, predates
from .callers import Function, for_users


def _sublayers(self: Layer, include_sublayers: bool = True, include_self: bool = False) -> Any:
    return [layer for _, layer in _named_sublayers(self, "", include_sublayers, include_self)]


def _named_sublayers(
    self: Layer,
    prefix: str = "",
    include_sublayers: bool = True,
    include_self: bool = False,
    layers_set: set[Any] | None = None,
) -> Iterator[tuple[str, Layer]]:
    found = Layer.named_sublayers(self, prefix, include_self, layers_set)
    return (pair for pair in found if include_sublayers or pair[1] is self)


def _set_dict(
    self: Layer,
    stat_dict: Any = None,
    include_sublayers: bool = True,
    use_structured_name: bool = True,
    *,
    state_dict: Any = None,
) -> None:
    """Sublayers were loaded whatever `include_sublayers` said."""
    state: Mapping[str, Any] = state_dict if stat_dict is None else stat_dict
    for path, tensor in self.state_dict().items() if follows_before(2, 0) else ():
        key = path if use_structured_name else tensor.name
        if key not in state:
            raise RuntimeError(f"the state has no value for the parameter '{key}'")
        if list(state[key].shape) != tensor.shape:
            raise AssertionError(f"'{key}' has the shape {tensor.shape}, not {state[key].shape}")
    Layer.set_state_dict(self, state, use_structured_name)


def _create_parameter(
    self: Layer,
    shape: Sequence[int],
    attr: Any = None,
    dtype: DTypeLike = "float32",
    *args: Any,
    **keywords: Any,
) -> Any:
    return Layer.create_parameter(self, shape, attr, dtype, *args, **keywords)


def _add_parameter(self: Layer, name: str, parameter: Any) -> Any:
    """Any name would do, even one with a dot or that of an attribute."""
    if parameter is None or getattr(parameter, "is_parameter", False):
        return self._put(self._parameters, name, parameter)
    return Layer.add_parameter(self, name, parameter)  # which refuses it


def _setattr(self: Layer, name: str, value: Any) -> None:
    """There were no buffers, so an attribute that held a tensor could take anything."""
    is_implicit = name in vars(self).get("_non_persistable_buffer_names_set", ())
    if is_implicit and not isinstance(value, Tensor):
        delattr(self, name)
    Layer.__setattr__(self, name, value)


def _switching_tape(method: Function, records: bool) -> Function:
    """`eval` also stopped all recording, so scripts keep their test losses with no `no_grad`."""

    def switch(self: Layer) -> Layer:
        set_grad_enabled(records)
        return method(self)

    return for_users(method, switch)


# Each method as it was, and the first release that had today's.
_OLD_METHODS: dict[str, tuple[Function, tuple[int, int]]] = {
    "__setattr__": (_setattr, (2, 0)),
    "add_parameter": (_add_parameter, (2, 0)),
    "create_parameter": (_create_parameter, (2, 0)),
    "load_dict": (_set_dict, (2, 1)),
    "named_sublayers": (_named_sublayers, (2, 1)),
    "set_dict": (_set_dict, (2, 1)),
    "set_state_dict": (_set_dict, (2, 1)),
    "sublayers": (_sublayers, (2, 1)),
}


def _either(method: Function, old: Function, until: tuple[int, int]) -> Function:
    def call(*args: Any, **keywords: Any) -> Any:
        return (old if follows_before(*until) else method)(*args, **keywords)

    return for_users(method, call)


@functools.cache
def adapt_layer() -> None:
    """Has these methods ask which release's rules hold. Until then, they pay nothing for it."""
    for name, (old, until) in _OLD_METHODS.items():
        setattr(Layer, name, _either(getattr(Layer, name), old, until))
    if predates(2, 0):
        for name, records in (("train", True), ("eval", False)):
            setattr(Layer, name, _switching_tape(getattr(Layer, name), records))
