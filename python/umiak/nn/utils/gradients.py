"""Limits on the gradients that parameters have stored."""

from __future__ import annotations

import math
from collections.abc import Iterable

from ..._C import Tensor, ops
from ...autograd import no_grad
from ...framework.program import in_dynamic_mode
from ...tensor._constants import zeros
from ...tensor.manipulation import stack
from ...tensor.norms import vector_norm


def _with_gradients(function: str, given: Iterable[Tensor] | Tensor) -> list[tuple[Tensor, Tensor]]:
    if not in_dynamic_mode():
        raise RuntimeError(f"{function} is for eager mode; give the optimizer a grad_clip instead")
    parameters = [given] if isinstance(given, Tensor) else dict.fromkeys(given)
    return [(parameter, grad) for parameter in parameters if (grad := parameter.grad) is not None]


def clip_grad_norm_(
    parameters: Iterable[Tensor] | Tensor,
    max_norm: float,
    norm_type: float = 2.0,
    error_if_nonfinite: bool = False,
) -> Tensor:
    """Scales the gradients down to a joint norm of `max_norm`. Returns their norm from before."""
    pairs = _with_gradients("clip_grad_norm_", parameters)
    if not pairs:
        return zeros([])
    with no_grad():
        if norm_type == 2:
            total, *others = (ops.squared_norm(grad) for _, grad in pairs)
            norm: Tensor = ops.sqrt(sum(others, total))
        else:
            order = float(norm_type)
            norm = vector_norm(stack([vector_norm(grad, order) for _, grad in pairs]), order)
        if error_if_nonfinite and not math.isfinite(norm):
            raise RuntimeError(f"the gradients cannot be clipped, as their norm is {float(norm)}")
        factor = float(max_norm) / (norm + 1e-6)
        if not float(factor) >= 1:
            for parameter, grad in pairs:
                if grad.is_selected_rows():
                    parameter.grad = ops.scale_gradient(grad, factor)
                else:
                    ops.multiply.in_place(grad, float(factor))
    return norm


def clip_grad_value_(parameters: Iterable[Tensor] | Tensor, clip_value: float) -> None:
    """Brings each element of the gradients into [-clip_value, clip_value]."""
    limit = float(clip_value)
    if limit < 0:
        raise ValueError(f"(InvalidArgument) clip_grad_value_: the limit {limit} is negative")
    with no_grad():
        for parameter, grad in _with_gradients("clip_grad_value_", parameters):
            if grad.is_selected_rows():
                parameter.grad = ops.clip(grad, -limit, limit)
            else:
                ops.clip.in_place(grad, -limit, limit)
