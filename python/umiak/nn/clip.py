"""Limits on gradients, for an optimizer's `grad_clip`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from .._C import Tensor, ops
from ..autograd import no_grad
from ..framework.dtypes import FLOATS
from ..tensor._arguments import deliver

__all__ = ["ClipGradByGlobalNorm", "ClipGradByNorm", "ClipGradByValue"]

Pairs = list[tuple[Tensor, Tensor]]


class ClipGradBase:
    """Takes and returns (parameter, gradient) pairs. A parameter without `need_clip` is spared."""

    def _limit(self, grads: list[Tensor]) -> list[Tensor]:
        raise NotImplementedError

    def _dygraph_clip(self, params_grads: Iterable[tuple[Tensor, Any]]) -> Pairs:
        pairs = [(parameter, grad) for parameter, grad in params_grads if grad is not None]
        chosen = [i for i, pair in enumerate(pairs) if getattr(pair[0], "need_clip", True)]
        if chosen:
            for i, grad in zip(chosen, self._limit([pairs[i][1] for i in chosen])):
                pairs[i] = (pairs[i][0], grad)
        return pairs

    def __repr__(self) -> str:
        options = ", ".join(f"{key}={value}" for key, value in vars(self).items())
        return f"{type(self).__name__}({options})"

    def __call__(self, params_grads: Iterable[tuple[Tensor, Any]]) -> Pairs:
        with no_grad():
            return self._dygraph_clip(params_grads)


GradientClipBase = ClipGradBase


class ClipGradByValue(ClipGradBase):
    """Brings each element into [min, max]. By default `min` is -max."""

    def __init__(self, max: float, min: float | None = None) -> None:
        if min is None and max <= 0:
            raise AssertionError(f"ClipGradByValue: without min, max must be positive, not {max}")
        self.max, self.min = float(max), float(-max if min is None else min)
        if self.min > self.max:
            raise ValueError(f"(InvalidArgument) ClipGradByValue: min {min} is above max {max}")

    def _limit(self, grads: list[Tensor]) -> list[Tensor]:
        return [ops.clip(grad, self.min, self.max) for grad in grads]


def _within(grads: list[Tensor], limit: float) -> list[Tensor]:
    """The gradients, scaled alike so that their norm together is at most `limit`."""
    for grad in grads:
        if grad.dtype not in FLOATS:
            raise RuntimeError(f"(NotFound) a gradient of {grad.dtype} cannot be clipped by norm")
    total, *others = map(ops.squared_norm, grads)
    norm = ops.sqrt(sum(others, total))
    is_at_hand = norm._value_index is None and norm._place_name == "cpu"  # else reading it waits
    if is_at_hand and float(norm) <= limit:
        return grads
    factor = ops.where(norm <= limit, 1, limit / norm)
    return [ops.scale_gradient(grad, factor) for grad in grads]


class ClipGradByNorm(ClipGradBase):
    """Scales down each gradient whose L2 norm is above `clip_norm`."""

    def __init__(self, clip_norm: float) -> None:
        if not clip_norm > 0:
            raise ValueError(f"(InvalidArgument) ClipGradByNorm: {clip_norm} is not positive")
        self.clip_norm = float(clip_norm)

    def _limit(self, grads: list[Tensor]) -> list[Tensor]:
        return [_within([grad], self.clip_norm)[0] for grad in grads]


class ClipGradByGlobalNorm(ClipGradBase):
    """Scales down all gradients alike if their L2 norm together is above `clip_norm`.

    Gradients within the limit are never scaled, so `auto_skip_clip` changes nothing.
    """

    def __init__(
        self, clip_norm: float, group_name: str = "default_group", auto_skip_clip: bool = False
    ) -> None:
        self.clip_norm, self.group_name = float(clip_norm), group_name
        self.auto_skip_clip = auto_skip_clip

    def _limit(self, grads: list[Tensor]) -> list[Tensor]:
        return _within(grads, self.clip_norm)


def clip_by_norm(x: Tensor, max_norm: float, name: str | None = None) -> Tensor:
    """x, scaled down if its L2 norm is above `max_norm`."""
    (limited,) = ClipGradByNorm(max_norm)._limit([x])
    return deliver(ops.clone(limited) if limited is x else limited, name)
