"""Limits on gradients, under their 1.x names."""

from __future__ import annotations

from collections.abc import Iterable

from .._C import Tensor
from ..framework.program import Program, default_main_program
from ..nn.clip import (
    ClipGradBase,
    ClipGradByGlobalNorm,
    ClipGradByNorm,
    ClipGradByValue,
    GradientClipBase,
    Pairs,
)

__all__ = [
    "ClipGradByGlobalNorm",
    "ClipGradByNorm",
    "ClipGradByValue",
    "ErrorClipByValue",
    "GradientClipBase",
    "GradientClipByGlobalNorm",
    "GradientClipByNorm",
    "GradientClipByValue",
    "append_gradient_clip_ops",
    "set_gradient_clip",
]

GradientClipByGlobalNorm = ClipGradByGlobalNorm
GradientClipByNorm = ClipGradByNorm
GradientClipByValue = ClipGradByValue


class ErrorClipByValue:
    """As a variable's `error_clip`, limits its gradient on the way back. `min` defaults to -max."""

    def __init__(self, max: float, min: float | None = None) -> None:
        self.max, self.min = float(max), float(-max if min is None else min)

    def __call__(self, grad: Tensor) -> Tensor:
        return grad.clip(self.min, self.max)


def set_gradient_clip(
    clip: ClipGradBase,
    param_list: Iterable[Tensor | str] | None = None,
    program: Program | None = None,
) -> None:
    """Has a later `minimize` clip these parameters, or all, unless it has a `grad_clip` itself."""
    if not isinstance(clip, ClipGradBase):
        raise TypeError(f"set_gradient_clip needs a GradientClipBy..., not {type(clip).__name__}")
    block = (program or default_main_program()).global_block()
    for parameter in block.all_parameters() if param_list is None else param_list:
        block._resolve(parameter).gradient_clip_attr = clip


def append_gradient_clip_ops(param_grads: Pairs) -> Pairs:
    """Clips each gradient as `set_gradient_clip` asked. A named group has one global norm."""
    groups: dict[object, tuple[ClipGradBase, Pairs]] = {}
    for parameter, grad in param_grads:
        clip = getattr(parameter, "gradient_clip_attr", None)
        if clip is None:
            continue
        first, pairs = groups.setdefault(getattr(clip, "group_name", clip), (clip, []))
        if vars(first) != vars(clip):
            raise ValueError(f"one group of gradients cannot have both {first} and {clip}")
        pairs.append((parameter, grad))
    clipped = dict(pair for clip, pairs in groups.values() for pair in clip(pairs))
    return [(parameter, clipped.get(parameter, grad)) for parameter, grad in param_grads]
