"""Resizing as layers."""

from __future__ import annotations

from ..._C import Tensor
from ...tensor._arguments import Shape
from ..functional.resampling import Scales, interpolate
from ._applies import AppliesToX

__all__ = [
    "Upsample",
    "UpsamplingBilinear2D",
    "UpsamplingBilinear2d",
    "UpsamplingNearest2D",
    "UpsamplingNearest2d",
]


class Upsample(AppliesToX, function=interpolate):
    """`functional.interpolate` with its options fixed."""

    def __init__(
        self,
        size: Shape | int | None = None,
        scale_factor: Scales | None = None,
        mode: str = "nearest",
        align_corners: bool = False,
        align_mode: int = 0,
        data_format: str | None = None,
        recompute_scale_factor: bool | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(locals())


class UpsamplingNearest2D(AppliesToX, function=interpolate):
    """Resizes images to the nearest pixel."""

    def __init__(
        self,
        size: Shape | int | None = None,
        scale_factor: Scales | None = None,
        data_format: str = "NCHW",
        name: str | None = None,
    ) -> None:
        super().__init__(locals())


class UpsamplingBilinear2D(AppliesToX, function=interpolate):
    """Resizes images bilinearly, with their corners aligned."""

    def __init__(
        self,
        size: Shape | int | None = None,
        scale_factor: Scales | None = None,
        data_format: str = "NCHW",
        name: str | None = None,
    ) -> None:
        super().__init__(locals())

    def forward(self, x: Tensor) -> Tensor:
        return self._call(x, mode="bilinear", align_corners=True)


UpsamplingBilinear2d, UpsamplingNearest2d = UpsamplingBilinear2D, UpsamplingNearest2D
