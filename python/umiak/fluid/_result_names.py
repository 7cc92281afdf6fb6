"""The names of layers' results in a program, such as `conv2d_0.tmp_1`.

Scripts fetch by them. Above all, they build a network twice under `unique_name.guard`, and fetch
from one program by the names in the other.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .._C import Tensor
from ..framework.program import offer_name, program_of
from ..utils import unique_name

# The layers whose results are named after another operator.
_OWNERS = {
    "argmax": "arg_max",
    "argmin": "arg_min",
    "cross_entropy": "cross_entropy2",
    "dynamic_gru": "gru",
    "dynamic_lstm": "lstm",
    "lstm": "cudnn_lstm",
    "reshape": "reshape2",
    "topk": "top_k",
    "unsqueeze": "unsqueeze2",
}

# The layers that made so many variables before their result, besides one for each later step.
_EARLIER = {
    "batch_norm": 2,
    "group_norm": 2,
    "instance_norm": 2,
    "layer_norm": 2,
    "linear_chain_crf": 3,
    "softmax_with_cross_entropy": 1,
    "square_error_cost": 1,
}
_ADD_A_BIAS = {"conv2d", "conv2d_transpose", "conv3d", "conv3d_transpose", "sequence_conv"}


class ResultNames:
    """Made before a call of a layer, which may or may not take a name for its parameters."""

    def __init__(self, layer: str) -> None:
        self._layer, self._key = layer, _OWNERS.get(layer, layer)
        self._next_owner = unique_name.current().peek(self._key)

    def _owner(self) -> str:
        if unique_name.current().peek(self._key) == self._next_owner:
            unique_name.generate(self._key)
        return self._next_owner

    def give(self, result: Any, arguments: Mapping[str, Any]) -> None:
        """Names the variables that the call made."""
        owner = arguments.get("name") or self._owner()
        first = _EARLIER.get(self._layer, 0) + bool(arguments.get("act"))
        first += self._layer in _ADD_A_BIAS and arguments.get("bias_attr") is not False
        for number, item in enumerate(result if isinstance(result, (list, tuple)) else [result]):
            if not isinstance(item, Tensor) or item._value_index is None:
                continue
            provisional = f"{owner}.tmp_0"  # which `paddle.*` gives, whatever the layer
            if first and self._layer != "fc" and vars(item).get("_name") == provisional:
                del program_of(item).global_block().vars[provisional], item._name
            offer_name(item, f"{owner}.tmp_{first + number}")
