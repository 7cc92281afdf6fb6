"""Preparing models and optimizers for training in a half type."""

from __future__ import annotations

from typing import Any

from .._C import Tensor
from ..autograd import as_list
from ..framework import dtypes, program
from ..nn.layer.layers import Layer, _retype
from .casting import half_type, is_float16_supported


def _keeps_float32(layer: Layer, half: dtypes.dtype) -> bool:
    norms = ("BatchNorm", "LayerNorm", "InstanceNorm") if half is dtypes.float16 else ("BatchNorm",)
    ours = (kind.__name__ for kind in type(layer).__mro__ if kind.__module__.startswith("umiak."))
    return any(norm in name for name in ours for norm in norms)


def _cast(model: Layer, half: dtypes.dtype, excluded: list[Any]) -> None:
    kinds = tuple(item for item in excluded if isinstance(item, type))
    spared = [item for item in excluded if isinstance(item, Layer)]
    spared = [layer for item in spared for layer in item.sublayers(include_self=True)]
    for layer in model.sublayers(include_self=True):
        if layer in spared or isinstance(layer, kinds) or _keeps_float32(layer, half):
            continue
        for tensor in (*layer.parameters(False), *layer.buffers(False)):
            if tensor.dtype in dtypes.FLOATS:
                _retype(tensor, half)


def _save_as(model: Layer, dtype: dtypes.dtype) -> None:
    def retyped(tensor: Tensor) -> Tensor:
        if tensor.dtype not in dtypes.FLOATS or tensor.dtype is dtype:
            return tensor
        copy = tensor.detach().astype(dtype)
        copy.name = tensor.name
        return copy

    def hook(state: dict[str, Tensor]) -> None:
        state.update({key: retyped(tensor) for key, tensor in state.items()})

    model.register_state_dict_hook(hook)


def decorate(
    models: Any,
    optimizers: Any = None,
    level: str = "O1",
    dtype: dtypes.DTypeLike = "float16",
    master_weight: bool | None = None,
    save_dtype: dtypes.DTypeLike = None,
    master_grad: bool = False,
    excluded_layers: Any = None,
) -> Any:
    """At level "O2", casts the models' parameters to `dtype`, but for norms and `excluded_layers`.

    The optimizers then train float32 copies, unless `master_weight` is False. `state_dict` gives
    `save_dtype`. Returns the models, with the optimizers if there are any.

    A program's parameters stay in float32, as their own masters: `auto_cast` casts each use.
    """
    half = half_type("decorate", dtype)
    if level not in ("O1", "O2"):
        raise ValueError(f"decorate: the level must be 'O1' or 'O2', not {level!r}")
    if level == "O2" and is_float16_supported():
        is_eager = program.in_dynamic_mode()
        if is_eager and master_grad:
            raise NotImplementedError("decorate: umiak lacks master_grad in eager mode")
        if not is_eager and master_weight is False:
            raise NotImplementedError("decorate: a program's parameters stay in float32")
        if not all(isinstance(model, Layer) for model in as_list(models)):
            raise TypeError("decorate: the models must be a Layer or a list of them")
        saved = None if save_dtype is None else dtypes.as_dtype(save_dtype)
        if saved is not None and saved not in dtypes.FLOATS:
            raise ValueError(f"decorate: save_dtype must be a float, not {saved}")
        for model in as_list(models):
            if is_eager:
                _cast(model, half, as_list(excluded_layers))
            if saved is not None:
                _save_as(model, saved)
        for optimizer in as_list(optimizers):
            optimizer._multi_precision = master_weight is not False
    return models if optimizers is None else (models, optimizers)
