"""Weights that a hook computes from other parameters before each call of their layer."""

from __future__ import annotations

from typing import Any, TypeVar

from ..._C import Tensor, ops
from ...autograd import no_grad
from ...framework.parameter import ParamAttr, create_state
from ...utils import unique_name
from ..initializer import Initializer
from ..layer.layers import Layer
from ..layer.spectral import divide_by_spectral_norm, matrix_shape, unit

_Layer = TypeVar("_Layer", bound=Layer)


class _Computed(Initializer):
    """Calls a function for the values, so that in static mode the startup program computes them."""

    def __init__(self, function: Any) -> None:
        self._function = function

    def values(self, like: Tensor) -> Tensor:
        return ops.reshape(self._function(), like.shape)


class _WeightHook:
    def __init__(self, name: str) -> None:
        self.name = name

    def compute_weight(self, layer: Layer) -> Tensor:
        raise NotImplementedError

    def __call__(self, layer: Layer, inputs: object) -> None:
        vars(layer)[self.name] = self.compute_weight(layer)  # neither a parameter nor a buffer


def _find_hook(layer: Layer, kind: type[_WeightHook], name: str) -> int | None:
    hooks = layer._forward_pre_hooks.items()
    return next((key for key, hook in hooks if isinstance(hook, kind) and hook.name == name), None)


def _weight_of(layer: Layer, kind: type[_WeightHook], name: str) -> Tensor:
    if _find_hook(layer, kind, name) is not None:
        raise RuntimeError(f"'{name}' has a {kind.__name__} already")
    weight: Tensor | None = layer._parameters.get(name)
    if weight is None:
        raise KeyError(f"{type(layer).__name__} has no parameter '{name}'")
    return weight


def _derive(layer: Layer, like: Tensor, shape: list[int], function: Any) -> Any:
    attr = ParamAttr(initializer=_Computed(function), trainable=not like.stop_gradient)
    return layer.create_parameter(shape, attr, like.dtype)


class WeightNorm(_WeightHook):
    """Makes the weight `g * v / norm(v)`."""

    def __init__(self, name: str, dim: int) -> None:
        super().__init__(name)
        self.dim = dim

    def norms(self, v: Tensor) -> Tensor:
        """With v's rank, so that they broadcast."""
        axes = [axis for axis in range(v.ndim) if axis != self.dim]
        squares = ops.sum(ops.square(v), axes, True) if axes else ops.square(v)
        return ops.sqrt(squares + 1e-12)

    def compute_weight(self, layer: Layer) -> Tensor:
        g, v = (layer._parameters[f"{self.name}_{part}"] for part in "gv")
        norms = self.norms(v)
        return v * (ops.reshape(g, norms.shape) / norms)


def weight_norm(layer: _Layer, name: str = "weight", dim: int | None = 0) -> _Layer:
    """Splits a weight into a length `<name>_g` and a direction `<name>_v` (Salimans and Kingma).

    There is a length for each index of the axis `dim`, or one in all if that is None or -1.
    """
    weight = _weight_of(layer, WeightNorm, name)
    dim = -1 if dim is None else dim
    if not -weight.ndim <= dim < weight.ndim:
        raise AssertionError(f"weight_norm: the shape {weight.shape} has no axis {dim}")
    hook = WeightNorm(name, -1 if dim == -1 else dim % weight.ndim)
    lengths = [] if dim == -1 else [weight.shape[dim]]
    layer.add_parameter(f"{name}_v", _derive(layer, weight, weight.shape, lambda: weight))
    layer.add_parameter(f"{name}_g", _derive(layer, weight, lengths, lambda: hook.norms(weight)))
    delattr(layer, name)
    hook(layer, ())
    layer.register_forward_pre_hook(hook)
    return layer


def remove_weight_norm(layer: _Layer, name: str = "weight") -> _Layer:
    """Makes the weight one parameter again, with the values that it has now."""
    key = _find_hook(layer, WeightNorm, name)
    if key is None:
        raise ValueError(f"'{name}' of {type(layer).__name__} has no weight norm")
    hook: Any = layer._forward_pre_hooks.pop(key)
    v = layer._parameters[f"{name}_v"]
    weight = _derive(layer, v, v.shape, lambda: hook.compute_weight(layer))
    for old in (name, f"{name}_g", f"{name}_v"):
        delattr(layer, old)
    layer.add_parameter(name, weight)
    return layer


class SpectralNorm(_WeightHook):
    """Divides the weight by its largest singular value, whose estimate improves in training."""

    def __init__(self, name: str, n_power_iterations: int, dim: int, eps: float) -> None:
        super().__init__(name)
        self.n_power_iterations, self.dim, self.eps = n_power_iterations, dim, eps

    def compute_weight(self, layer: Layer) -> Tensor:
        weight, u, v = (getattr(layer, f"{self.name}_{part}") for part in ("orig", "u", "v"))
        rounds = self.n_power_iterations if layer.training else 0
        weight, *vectors = divide_by_spectral_norm(weight, u, v, self.dim, rounds, self.eps)
        with no_grad():
            for old, new in zip((u, v), vectors if rounds else ()):
                ops.store_state(old, new)
        return weight


def spectral_norm(
    layer: _Layer,
    name: str = "weight",
    n_power_iterations: int = 1,
    eps: float = 1e-12,
    dim: int | None = None,
) -> _Layer:
    """Keeps a weight's largest singular value near 1. The parameter becomes `<name>_orig`.

    `dim` is the axis of the outputs: by default 1 for Linear and transposed convolutions, else 0.
    """
    from ... import nn

    weight = _weight_of(layer, SpectralNorm, name)
    if n_power_iterations <= 0:
        raise ValueError(f"spectral_norm needs at least one iteration, not {n_power_iterations}")
    if dim is None:
        kinds = ("Linear", "Conv1DTranspose", "Conv2DTranspose", "Conv3DTranspose")
        dim = int(any(isinstance(layer, getattr(nn, kind, ())) for kind in kinds))
    for part, size in zip("uv", matrix_shape(weight.shape, dim)):
        draw = _Computed(lambda size=size: unit(ops.normal([size], weight.dtype, 0, 1, 0), eps))
        own_name = unique_name.generate(f"{layer.full_name()}.{part}")
        layer.register_buffer(f"{name}_{part}", create_state(own_name, [size], weight.dtype, draw))
    delattr(layer, name)
    layer.add_parameter(f"{name}_orig", weight)  # type: ignore[arg-type]
    vars(layer)[name] = ops.clone(weight)
    layer.register_forward_pre_hook(SpectralNorm(name, n_power_iterations, dim, eps))
    return layer
