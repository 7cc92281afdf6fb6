"""Dropout."""

from __future__ import annotations

import sys
from typing import Any

from ..._C import Tensor, ops
from ...autograd import is_grad_enabled
from ...framework import dtypes
from ...framework.program import in_dynamic_mode
from ...nn import Layer, functional
from ...tensor._arguments import deliver, dims_of
from ...tensor._shapes import check_choice

__all__ = ["dropout"]

_MODES = {
    "downgrade_in_infer": "downscale_in_infer",
    "upscale_in_train": "upscale_in_train",
}


def dropout(
    x: Tensor,
    dropout_prob: float,
    is_test: bool | None = False,
    seed: int | None = None,
    name: str | None = None,
    dropout_implementation: str = "downgrade_in_infer",
) -> Tensor:
    """Zeroes elements at random while training. With a `seed`, they are the same at each run.

    By default inference multiplies by 1 - dropout_prob; under "upscale_in_train", training divides.
    In eager mode it follows the `eval` and `train` of the layer that calls it, and `no_grad`.
    """
    training = not is_test and (not in_dynamic_mode() or _caller_trains())
    return dropped(x, dropout_prob, training, seed, dropout_mode(dropout_implementation), name)


def _caller_trains() -> bool:
    """Whether the innermost layer with a running method, if there is one, is training."""
    if not is_grad_enabled():  # 1.x had one switch for both
        return False
    frame: Any = sys._getframe()
    while frame := frame.f_back:
        owner = frame.f_locals.get("self") if "self" in frame.f_code.co_varnames else None
        if isinstance(owner, Layer):
            return owner.training
    return True


def dropout_mode(implementation: str) -> str:
    """What `functional.dropout` calls that implementation."""
    check_choice("dropout", "dropout_implementation", implementation, _MODES)
    return _MODES[implementation]


def dropped(
    x: Tensor, p: float, training: bool, seed: int | None, mode: str, name: str | None = None
) -> Tensor:
    """`functional.dropout` with a seed."""
    if seed is None or not training:
        return functional.dropout(x, p, training=training, mode=mode, name=name)
    inferred = functional.dropout(x, p, training=False, mode=mode)
    # `uniform` takes the seed 0 for none.
    is_kept = ops.uniform(dims_of(x), dtypes.float32, 0, 1, 2 * seed + 1) >= p
    gain = 1 / (1 - p) if mode == "upscale_in_train" and p < 1 else 1
    return deliver(ops.where(_is_testing(), inferred, x * is_kept * gain), name)


def _is_testing() -> Tensor:
    """0, but 1 in a program's clone for testing."""
    return ops.dropout(ops.full(1, [], dtypes.float32), 1, None, True, True)
