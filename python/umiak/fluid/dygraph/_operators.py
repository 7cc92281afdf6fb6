"""Operators that 1.x had no eager layer for, so that models apply them through `Layer._helper`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Callable, NamedTuple

from ..._C import Tensor, ops
from ...autograd import as_list
from ...tensor._arguments import present
from ...tensor._shapes import invalid
from .._results import put
from ..layers.products import mul
from ..layers.tagging import chunk_eval, crf_decoding


class _Operator(NamedTuple):
    function: Callable[..., Any]  # it takes the attributes as keywords
    inputs: Mapping[str, str]  # the parameter for each slot
    outputs: str


def _crf_loss(
    input: Tensor, transitions: Tensor, label: Tensor, length: Tensor | None = None
) -> Tensor:
    return ops.linear_chain_crf(input, transitions, label, *present(length))


_TAGGED = {"Emission": "input", "Label": "label", "Length": "length"}

OPERATORS = {
    "chunk_eval": _Operator(
        chunk_eval,
        {"Inference": "input", "Label": "label", "SeqLength": "seq_length"},
        "Precision Recall F1-Score NumInferChunks NumLabelChunks NumCorrectChunks",
    ),
    "crf_decoding": _Operator(crf_decoding, {**_TAGGED, "Transition": "param_attr"}, "ViterbiPath"),
    "linear_chain_crf": _Operator(
        _crf_loss, {**_TAGGED, "Transition": "transitions"}, "LogLikelihood"
    ),
    "mul": _Operator(mul, {"X": "x", "Y": "y"}, "Out"),
}


def _only(type: str, slot: str, held: Any) -> Tensor:
    if len(tensors := as_list(held)) != 1:
        raise invalid(type, f"its slot '{slot}' needs one variable")
    return tensors[0]


def apply(
    type: str,
    inputs: Mapping[str, Any],
    outputs: Mapping[str, Any],
    attrs: Mapping[str, Any] | None = None,
    stop_gradient: bool = False,
) -> None:
    """As `LayerHelper.append_op`."""
    operator = OPERATORS[type]
    arguments = {name: value for name, value in (attrs or {}).items() if name != "is_test"}
    for slot, held in inputs.items():
        if slot not in operator.inputs:
            raise invalid(type, f"it has no input '{slot}'")
        if held is not None:
            arguments[operator.inputs[slot]] = _only(type, slot, held)
    for slot, result in zip(operator.outputs.split(), as_list(operator.function(**arguments))):
        target = _only(type, slot, outputs.get(slot))
        put(result.detach() if stop_gradient else result, None, target)
