"""The base class of all layers."""

from __future__ import annotations

import functools
import re
import warnings
from collections import OrderedDict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Callable, NamedTuple, TypeVar

from ..._C import Tensor, ops
from ...autograd import no_grad
from ...device.places import Place, PlaceLike, as_place, on, placed
from ...framework import dtypes, program
from ...framework.dtypes import DTypeLike
from ...framework.parameter import Initialise, make_parameter
from ...tensor.interop import real_tensor
from ...utils import unique_name
from .helper import LayerObjectHelper
from .hooks import Hook, HookRemoveHelper, Hooks, call_with_hooks
from .members import Members

__all__ = ["Layer", "Module"]

_Self = TypeVar("_Self", bound="Layer")
State = dict[str, Tensor]


def list_options(**options: object) -> str:
    """`key=value` for each option that is set, as `extra_repr` shows them."""
    return ", ".join(f"{key}={value}" for key, value in options.items() if value is not None)


class IncompatibleKeys(NamedTuple):
    """What `load_state_dict` could not match."""

    missing_keys: list[str]
    unexpected_keys: list[str]


def _convert(tensor: Tensor, convert: Callable[[Tensor], Tensor]) -> None:
    """Converts in place, since optimizers and other layers hold the same object."""
    grad, frozen = tensor.grad, tensor.stop_gradient
    with no_grad(), program.building(None):
        tensor._become(convert(tensor))
        tensor.stop_gradient = frozen
        if grad is not None:
            tensor.grad = convert(grad)


def _move(tensor: Tensor, place: Place) -> None:
    if tensor._value_index is None and tensor.place != place:
        _convert(tensor, lambda x: placed(x, place))


def _retype(tensor: Tensor, dtype: dtypes.dtype) -> None:
    if tensor.dtype is dtype:
        return
    if tensor._value_index is not None:
        raise NotImplementedError(f"'{tensor.name}' is part of a program, so its dtype is fixed")
    _convert(tensor, lambda x: ops.cast(x, dtype))


def _build_at_first_call(layer: Layer, inputs: Any, kwargs: Any) -> None:
    if not layer._built:
        layer._build_once(*inputs, **kwargs)
        layer._built = True


class Layer(Members):
    """Holds parameters and other layers, which it finds as they are assigned to attributes.

    A subclass gives `forward`.
    """

    def __init__(self, name_scope: str | None = None, dtype: DTypeLike = "float32") -> None:
        super().__init__()
        words = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=.)(?=[A-Z][a-z])", "_", type(self).__name__)
        self._full_name = unique_name.generate(name_scope or words.lower())
        self._dtype = dtype
        self._forward_pre_hooks = Hooks()
        self._forward_post_hooks = Hooks()
        self._state_dict_hooks = Hooks()
        self.training = True
        if type(self)._build_once is not Layer._build_once:
            self._built = False
            self.register_forward_pre_hook(_build_at_first_call, with_kwargs=True)

    @functools.cached_property
    def _helper(self) -> LayerObjectHelper:
        return LayerObjectHelper(self._full_name)

    def _build_once(self, *inputs: Any, **kwargs: Any) -> None:
        """A subclass may make its parameters here, when it sees its first inputs."""

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        """What a call of the layer computes."""
        raise NotImplementedError(f"{type(self).__name__} has no forward method")

    def __call__(self, *inputs: Any, **kwargs: Any) -> Any:
        if self._forward_pre_hooks or self._forward_post_hooks:
            return call_with_hooks(self, inputs, kwargs)
        return self.forward(*inputs, **kwargs)

    def register_forward_pre_hook(
        self, hook: Hook, *, prepend: bool = False, with_kwargs: bool = False
    ) -> HookRemoveHelper:
        """Calls `hook(layer, inputs)` before `forward`. It may return other inputs.

        With `with_kwargs` it takes (layer, inputs, kwargs), and may return (inputs, kwargs).
        """
        return self._forward_pre_hooks.add(hook, prepend, with_kwargs)

    def register_forward_post_hook(
        self,
        hook: Hook,
        *,
        prepend: bool = False,
        with_kwargs: bool = False,
        always_call: bool = False,
    ) -> HookRemoveHelper:
        """Calls `hook(layer, inputs, outputs)` after `forward`. It may return other outputs.

        With `with_kwargs` it takes them after the inputs. With `always_call` it runs on errors too.
        """
        return self._forward_post_hooks.add(hook, prepend, with_kwargs, always_call)

    register_forward_hook = register_forward_post_hook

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
        if dtype is None and self._dtype != "float32":  # which is to say, the layer was given one
            dtype = self._dtype
        make = on(device, make_parameter)
        return make(self._full_name, shape, dtype, attr, is_bias, default_initializer)

    def create_tensor(
        self, name: str | None = None, persistable: bool | None = None, dtype: DTypeLike = None
    ) -> Tensor:
        """An empty tensor named after the layer, for `assign` to fill."""
        own = self._full_name
        name = f"{own}.{name}" if name else unique_name.generate(f"{own}._generated_var")
        if not program.in_dynamic_mode():
            block = program.default_main_program().global_block()
            return block.create_var(name, dtype=dtype, persistable=bool(persistable))
        tensor: Tensor = ops.empty([0], dtypes.as_dtype(dtype))
        tensor.name, tensor.persistable = name, bool(persistable)
        return tensor

    create_variable = create_tensor

    def apply(self: _Self, fn: Callable[[Layer], object]) -> _Self:
        """Calls `fn` on each sublayer, children before their parent, and then on this one."""
        for layer in self.children():
            layer.apply(fn)
        fn(self)
        return self

    def train(self: _Self, mode: bool = True) -> _Self:
        """Sets `training` here and in every sublayer. Dropout and batch norm read it."""
        if not isinstance(mode, bool):
            raise ValueError(f"train takes True or False, not {mode!r}")
        for layer in self.sublayers(include_self=True):
            layer.training = mode
        return self

    def eval(self: _Self) -> _Self:
        """Clears `training` here and in every sublayer."""
        return Layer.train(self, False)  # a subclass's train may take no mode

    def requires_grad_(self: _Self, requires_grad: bool = True) -> _Self:
        """Freezes or thaws every parameter."""
        for parameter in self.parameters():
            parameter.stop_gradient = not requires_grad
        return self

    def clear_gradients(self, set_to_zero: bool = True) -> None:
        """Makes the parameters' gradients zeros, or None."""
        for parameter in self.parameters():
            parameter.clear_gradient(set_to_zero)

    def zero_grad(self, set_to_none: bool = True) -> None:
        """Makes the parameters' gradients None, or zeros."""
        self.clear_gradients(not set_to_none)

    def _cast(self: _Self, dtype: DTypeLike, excluded: Any = None, ids_too: bool = False) -> _Self:
        kind = dtypes.as_dtype(dtype)
        kept = dtypes.INTEGRAL + (dtypes.COMPLEX if kind in dtypes.FLOATS else ())
        skipped = tuple(excluded) if isinstance(excluded, Iterable) else (excluded,)
        for layer in self.sublayers(include_self=True):
            if type(layer) not in skipped:
                for tensor in (*layer.parameters(False), *layer.buffers(False)):
                    if ids_too or tensor.dtype not in kept:
                        _retype(tensor, kind)
                layer._dtype = dtypes.name_of(kind)
        return self

    def to(
        self: _Self,
        device: Any = None,
        dtype: DTypeLike = None,
        blocking: bool | None = None,
        non_blocking: bool | None = None,
    ) -> _Self:
        """Moves the parameters and buffers, and casts them as `astype` does."""
        if isinstance(device, dtypes.dtype) and dtype is None:
            device, dtype = None, device
        if device is not None:
            place = as_place(device)
            for tensor in (*self.parameters(), *self.buffers()):
                _move(tensor, place)
        return self if dtype is None else self._cast(dtype)

    def cpu(self: _Self) -> _Self:
        """Moves the parameters and buffers to the CPU."""
        return self.to("cpu")

    def cuda(self: _Self, device: Any = None) -> _Self:
        """Moves the parameters and buffers to a GPU."""
        return self.to("gpu" if device is None else device)

    def xpu(self: _Self, device: Any = None) -> _Self:
        """Moves the parameters and buffers to an XPU."""
        return self.to(f"xpu:{device or 0}")

    def astype(self: _Self, dtype: DTypeLike = None) -> _Self:
        """Casts the parameters and buffers in place. Ids and masks keep their dtypes."""
        if dtype is None:
            raise ValueError("astype needs a dtype")
        return self._cast(dtype)

    def type(self: _Self, dst_type: DTypeLike) -> _Self:
        """As `astype`, but for ids and masks too."""
        return self._cast(dst_type, ids_too=True)

    def double(self: _Self) -> _Self:
        """Casts the floats to float64."""
        return self._cast(dtypes.float64)

    def half(self: _Self) -> _Self:
        """Casts the floats to float16."""
        return self._cast(dtypes.float16)

    def float(self: _Self, excluded_layers: Any = None) -> _Self:
        """Casts the floats to float32, except in layers of the excluded class or classes."""
        return self._cast(dtypes.float32, excluded_layers)

    def float16(self: _Self, excluded_layers: Any = None) -> _Self:
        """As `float`, to float16. By default `BatchNorm` is excluded."""
        return self._cast(dtypes.float16, _or_batch_norm(excluded_layers))

    def bfloat16(self: _Self, excluded_layers: Any = None) -> _Self:
        """As `float`, to bfloat16. By default `BatchNorm` is excluded."""
        return self._cast(dtypes.bfloat16, _or_batch_norm(excluded_layers))

    def register_state_dict_hook(self, hook: Hook) -> HookRemoveHelper:
        """Calls `hook(state)` at the end of `state_dict`. It may return another dict."""
        return self._state_dict_hooks.add(hook)

    def _state(
        self,
        state: State,
        deep: bool = True,
        prefix: str = "",
        use_hook: bool = True,
        keep_vars: bool = True,
        all_buffers: bool = False,
    ) -> State:
        passing = () if all_buffers else self._non_persistable_buffer_names_set
        buffers = [item for item in self._buffers.items() if item[0] not in passing]
        for name, tensor in (*self._parameters.items(), *buffers):
            if tensor is not None:
                state[prefix + name] = tensor if keep_vars else tensor.detach()
        for name, layer in self._sub_layers.items() if deep else ():
            if layer is not None:
                layer._state(state, True, f"{prefix}{name}.", use_hook, keep_vars, all_buffers)
        for hook in self._state_dict_hooks.values() if use_hook else ():
            result = hook(state)
            state = state if result is None else result
        return state

    def state_dict(
        self,
        destination: State | None = None,
        include_sublayers: bool = True,
        structured_name_prefix: str = "",
        use_hook: bool = True,
        keep_vars: bool = True,
        *,
        prefix: str = "",
    ) -> State:
        """The parameters and persistable buffers, by their paths, such as "0.weight".

        They are the tensors themselves, or without `keep_vars` detached aliases.
        """
        state = OrderedDict() if destination is None else destination
        prefix += structured_name_prefix
        return self._state(state, include_sublayers, prefix, use_hook, keep_vars)

    def to_static_state_dict(
        self,
        destination: State | None = None,
        include_sublayers: bool = True,
        structured_name_prefix: str = "",
        use_hook: bool = True,
        keep_vars: bool = True,
    ) -> State:
        """As `state_dict`, with every buffer."""
        state = OrderedDict() if destination is None else destination
        prefix = structured_name_prefix
        return self._state(state, include_sublayers, prefix, use_hook, keep_vars, all_buffers=True)

    def set_state_dict(
        self, state_dict: Mapping[str, Any], use_structured_name: bool = True
    ) -> tuple[list[str], list[str]]:
        """Loads what fits, and warns of the rest. Returns the (missing, unexpected) keys."""
        own = {
            path if use_structured_name else tensor.name: tensor
            for path, tensor in self._state(OrderedDict(), use_hook=False).items()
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

    def load_state_dict(
        self, state_dict: Mapping[str, Any], strict: bool = True, assign: bool = False
    ) -> IncompatibleKeys:
        """As `set_state_dict`. With `strict`, a key that does not match is an error."""
        if assign:
            raise NotImplementedError("umiak lacks load_state_dict(assign=True); it copies values")
        missing, unexpected = self.set_state_dict(state_dict)
        if strict and (missing or unexpected):
            raise RuntimeError(f"the state lacks {missing}, and has {unexpected} too many")
        return IncompatibleKeys(missing, unexpected)

    def extra_repr(self) -> str:
        """What `repr` shows between the parentheses."""
        return ""

    def __repr__(self) -> str:
        extra = self.extra_repr()
        lines = [f"({name}): {layer!r}" for name, layer in self._sub_layers.items()]
        if "\n" in extra:
            extra, lines = "", [extra, *lines]
        body = "".join("\n  " + line.replace("\n", "\n  ") for line in lines)
        return f"{type(self).__name__}({extra}{body}{chr(10) if lines else ''})"


def _or_batch_norm(excluded: Any) -> Any:
    from .norm import BatchNorm

    return BatchNorm if excluded is None else excluded


Module = Layer
