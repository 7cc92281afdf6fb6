"""Saves a layer or a function as a model that runs without its Python code."""

from __future__ import annotations

import os
import pickle
from collections.abc import Mapping, Sequence
from typing import Any

from .._C import Tensor
from ..distributed import DataParallel
from ..framework.records import Path
from ..nn.layer.layers import Layer
from ..static.input import InputSpec
from ..static.saving import save_program
from ._nests import leaves_of, tensors_in
from ._tracing import ConcreteProgram
from .static_function import StaticFunction, checked_specs
from .translated_layer import INFO, TranslatedLayer

_CONFIGS = {
    "clip_extra",
    "combine_params",
    "input_names_after_prune",
    "output_spec",
    "separate_parameters",
    "skip_forward",
    "skip_prune_program",
    "with_hook",
}


def _as_static(function: Any) -> StaticFunction:
    return function if isinstance(function, StaticFunction) else StaticFunction(function)


def _functions_of(layer: Any, skip_forward: bool) -> dict[str, StaticFunction]:
    """What is saved, by what each adds to the prefix."""
    if not isinstance(layer, Layer):
        return {"": _as_static(layer)}
    kind = type(layer)
    names = [name for name in dir(kind) if isinstance(getattr(kind, name, None), StaticFunction)]
    names += [name for name, value in vars(layer).items() if isinstance(value, StaticFunction)]
    functions = {
        f".{name}": _as_static(getattr(layer, name)) for name in names if name != "forward"
    }
    if not skip_forward and (
        kind.forward is not Layer.forward or "forward" in vars(layer) or not functions
    ):
        functions[""] = _as_static(layer.forward)
    return functions


def _names_in(specs: Any) -> list[str | None]:
    return [leaf.name for leaf in leaves_of(specs) if isinstance(leaf, InputSpec)]


def _kept_inputs(function: StaticFunction, specs: list[Any] | None) -> list[str | None] | None:
    """Their names, if the specs only pick some of those that the function was given before."""
    names, known = _names_in(specs), _names_in(function._input_spec)
    return names if names and None not in names and set(names) < set(known) else None


def _feeds(traced: ConcreteProgram, names: Sequence[str | None] | None) -> list[Tensor]:
    inputs = {variable.name: variable for variable in tensors_in(traced.inputs)}
    if unknown := [name for name in names or () if name not in inputs]:
        raise ValueError(f"jit.save: there is no input '{unknown[0]}', only {list(inputs)}")
    return [variable for name, variable in inputs.items() if names is None or name in names]


def _fetches(function: StaticFunction, traced: ConcreteProgram, output_spec: Any) -> list[Tensor]:
    outputs = tensors_in(traced.outputs)
    if not outputs:
        raise ValueError("jit.save: the function returns no tensor")
    if output_spec is None:
        return outputs
    if not isinstance(output_spec, list):
        raise TypeError(f"jit.save: output_spec must be a list, not {type(output_spec).__name__}")
    shown = function._traced.outputs if function._traced else ()
    places = {id(output): place for place, output in enumerate(tensors_in(shown))}
    places.update((address, place) for place, address in enumerate(function._last_results))
    chosen = [item if isinstance(item, int) else places.get(id(item), -1) for item in output_spec]
    if not chosen or not all(0 <= place < len(outputs) for place in chosen):
        raise ValueError(
            f"jit.save: output_spec must list positions below {len(outputs)}, or results of the "
            "last call after to_static"
        )
    return [outputs[place] for place in chosen]


def weights_of(tensors: Sequence[Tensor]) -> dict[str, Tensor]:
    """By their own names, or by longer ones where two have the same."""
    weights: dict[str, Tensor] = {}
    for tensor in tensors:
        name = tensor.name
        while weights.setdefault(name, tensor) is not tensor:
            name += "_"
    return weights


def _info(layer: object, weights: Mapping[str, Tensor]) -> dict[str, dict[str, Any]]:
    """Where each weight is in the layer, and whether it learns."""
    state = layer.to_static_state_dict() if isinstance(layer, Layer) else {}
    paths = {id(tensor): path for path, tensor in state.items()}
    info: dict[str, dict[str, Any]] = {}
    for name, weight in weights.items():
        info[name] = {"structured_name": paths[id(weight)], "stop_gradient": weight.stop_gradient}
        if getattr(weight, "is_parameter", False):
            info[name]["trainable"] = weight.trainable
    return info


def _save_function(
    function: StaticFunction, prefix: str, specs: list[Any] | None, configs: Mapping[str, Any]
) -> None:
    kept = _kept_inputs(function, specs)
    traced = function.concrete_program_specify_input_spec(None if kept else specs, with_hook=True)
    feeds = _feeds(traced, configs.get("input_names_after_prune") or kept)
    fetches = _fetches(function, traced, configs.get("output_spec"))
    weights = weights_of(traced.parameters)
    info = _info(function.class_instance, weights)

    def notes(saved: Mapping[str, Tensor]) -> dict[str, bytes]:
        constant = {"stop_gradient": True}
        return {INFO: pickle.dumps({name: info.get(name, constant) for name in saved}, protocol=2)}

    save_program(prefix, traced.main_program, feeds, fetches, weights, notes)


def save(layer: Any, path: Path, input_spec: Sequence[Any] | None = None, **configs: Any) -> None:
    """Traces a layer or a function, and writes `<path>.pdmodel`, `.json` and `.pdiparams`.

    The inputs are described by `input_spec`, or else by that of `to_static` or by the last call
    since. Dropout and batch norm are saved as in testing. Each other method that has `to_static`
    goes to `<path>.<method>`. `output_spec` and `input_names_after_prune` keep only some outputs
    and inputs, and `skip_forward` only the other methods. A layer's hooks are always traced.
    """
    if unknown := configs.keys() - _CONFIGS:
        raise ValueError(f"jit.save has no option '{min(unknown)}'")
    if lacking := [
        name for name in ("separate_parameters", "skip_prune_program") if configs.get(name)
    ]:
        raise NotImplementedError(f"umiak lacks jit.save({lacking[0]}=True)")
    if not callable(layer) or isinstance(layer, type):
        raise TypeError(f"jit.save takes a Layer or a function, not {type(layer).__name__}")
    prefix, specs = os.fspath(path), checked_specs(input_spec)
    if not os.path.basename(prefix):
        raise ValueError(f"the path needs a file prefix, as in {os.path.join(prefix, 'model')!r}")
    layer = layer._layers if isinstance(layer, DataParallel) else layer
    if isinstance(layer, TranslatedLayer):
        return layer._save(prefix, specs, configs)
    functions = _functions_of(layer, configs.get("skip_forward", False))
    if specs is not None and any(functions):
        raise ValueError("jit.save: with several methods, give each its input_spec in to_static")
    if configs.get("combine_params") and any(functions):
        raise NotImplementedError("umiak lacks combine_params for methods other than forward")
    for suffix, function in functions.items():
        _save_function(function, prefix + suffix, specs, configs)
