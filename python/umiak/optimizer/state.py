"""What an optimizer keeps for each parameter, and Paddle's names for it."""

from __future__ import annotations

import re
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from .._C import Tensor, ops
from ..device.places import beside
from ..framework import dtypes
from ..framework.parameter import Initialise, create_state
from ..framework.program import in_dynamic_mode
from ..nn.initializer import Constant, Initializer
from ..tensor.interop import real_tensor
from ..utils import unique_name


class Slot(NamedTuple):
    """An accumulator. By default it has its parameter's shape, in at least float32."""

    role: str
    start: float = 0.0
    shape: Sequence[int] | None = None
    dtype: dtypes.dtype | None = None


class CopyOf(Initializer):
    """Starts a tensor from the values of another."""

    def __init__(self, source: Tensor) -> None:
        self._source = source

    def values(self, like: Tensor) -> Tensor:
        return ops.cast(self._source, like.dtype)


def _create(stem: str, shape: Sequence[int], dtype: dtypes.dtype, fill: Initialise) -> Tensor:
    # In a scope, two optimizers of one parameter must not share a name. Elsewhere the name is only
    # a key in `state_dict`, which is best kept the same for every optimizer.
    name = f"{stem}_0" if in_dynamic_mode() else unique_name.generate(stem)
    return create_state(name, shape, dtype, fill)


class State:
    """A parameter's accumulators, and the tensor that is trained: it, or its float32 master."""

    def __init__(
        self, parameter: Tensor, slots: Sequence[Slot], prefix: str, multi_precision: bool
    ) -> None:
        trained, shape, create = parameter, parameter.shape, beside(parameter, _create)
        wide = dtypes.float64 if parameter.dtype is dtypes.float64 else dtypes.float32
        if multi_precision and parameter.dtype in (dtypes.float16, dtypes.bfloat16):
            trained = create(f"{parameter.name}_fp32_master", shape, wide, CopyOf(parameter))
        self.trained = trained
        self.accumulators = [
            create(
                f"{trained.name}_{prefix}{slot.role}",
                shape if slot.shape is None else slot.shape,
                slot.dtype or wide,
                Constant(slot.start),
            )
            for slot in slots
        ]


def _fitted(key: str, value: Any, target: Tensor) -> Tensor:
    value = value if isinstance(value, Tensor) else real_tensor(value)
    if value.shape != target.shape and not value.size == target.size == 1:
        raise ValueError(f"'{key}' has the shape {target.shape}, but the value has {value.shape}")
    return ops.reshape(ops.cast(value, target.dtype), target.shape)


def match(
    states: Mapping[Tensor, State], saved: Mapping[str, Any], masters: Mapping[str, Any]
) -> dict[Tensor, list[tuple[Tensor, Tensor]]]:
    """(tensor, saved value) for all the state of each parameter that has any in `saved`."""
    # Paddle counts up the last number for each further optimizer of a parameter.
    left = {re.sub(r"_\d+$", "_0", key): key for key in saved}
    found, unmatched = {}, []
    for parameter, state in states.items():
        keys = {tensor: left.pop(tensor.name, None) for tensor in state.accumulators}
        pairs = [(t, _fitted(key, saved[key], t)) for t, key in keys.items() if key is not None]
        missing = [tensor.name for tensor, key in keys.items() if key is None]
        if pairs and missing:
            raise ValueError(f"the optimizer's state lacks '{missing[0]}'")
        if state.trained is not parameter and parameter.name in masters:
            master = _fitted(parameter.name, masters[parameter.name], state.trained)
            pairs.append((state.trained, master))
        if pairs:
            found[parameter] = pairs
        elif missing and not parameter.stop_gradient:
            unmatched.append(missing[0])
    if left:
        problem = f"'{next(iter(left.values()))}' is not part of this optimizer's state"
        if unmatched or not found:
            raise ValueError(
                f"{problem}. Its keys hold the parameters' automatic names, so build the network "
                "first in its process, or under utils.unique_name.guard()"
            )
        warnings.warn(problem, stacklevel=3)
    return found
