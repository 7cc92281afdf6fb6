"""What fills a parameter whose ParamAttr names no initializer."""

from __future__ import annotations

from ...framework import dtypes
from ...framework.parameter import Initialise
from ._base import Initializer
from ._drawn import XavierUniform
from ._fixed import Constant

_global: dict[bool, Initialise | None] = {}  # by whether it is for biases


def set_global_initializer(
    weight_init: Initializer | None, bias_init: Initializer | None = None
) -> None:
    """Sets what fills new parameters whose ParamAttr names no initializer. None undoes it."""
    for given in (weight_init, bias_init):
        if given is not None and not isinstance(given, Initializer):
            raise TypeError(f"set_global_initializer takes Initializers or None, not {given!r}")
    _global.update({False: weight_init, True: bias_init})


def choose(default: Initialise | None, is_bias: bool, dtype: dtypes.DTypeLike) -> Initialise:
    """The initializer of a parameter whose ParamAttr names none."""
    is_zero = is_bias or dtypes.as_dtype(dtype) in dtypes.INTEGRAL
    return _global.get(bool(is_bias)) or default or (Constant() if is_zero else XavierUniform())
