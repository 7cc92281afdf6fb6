"""Resizing as layers."""

from __future__ import annotations

from ..._C import Tensor
from ...tensor._arguments import Shape
from ..functional.resampling import Scales, interpolate
from ._with_options import WithOptions

__all__ = ["Upsample", "UpsamplingBilinear2D", "UpsamplingNearest2D"]


class Upsample(WithOptions):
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
        super().__init__(
            size=size,
            scale_factor=scale_factor,
            mode=mode,
            align_corners=align_corners,
            align_mode=align_mode,
            data_format=data_format,
            recompute_scale_factor=recompute_scale_factor,
            name=name,
        )

    def forward(self, x: Tensor) -> Tensor:
        return interpolate(x, **self._options())


class UpsamplingNearest2D(WithOptions):
    """Resizes images to the nearest pixel."""

    def __init__(
        self,
        size: Shape | int | None = None,
        scale_factor: Scales | None = None,
        data_format: str = "NCHW",
        name: str | None = None,
    ) -> None:
        super().__init__(size=size, scale_factor=scale_factor, data_format=data_format, name=name)

    def forward(self, x: Tensor) -> Tensor:
        return interpolate(x, **self._options())


class UpsamplingBilinear2D(WithOptions):
    """Resizes images bilinearly, with their corners aligned."""

    def __init__(
        self,
        size: Shape | int | None = None,
        scale_factor: Scales | None = None,
        data_format: str = "NCHW",
        name: str | None = None,
    ) -> None:
        super().__init__(size=size, scale_factor=scale_factor, data_format=data_format, name=name)

    def forward(self, x: Tensor) -> Tensor:
        return interpolate(x, mode="bilinear", align_corners=True, **self._options())
