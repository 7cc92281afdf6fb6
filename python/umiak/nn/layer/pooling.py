"""Pooling layers."""

from __future__ import annotations

from ...tensor._arguments import Shape
from ..functional import pooling, pooling_by_index
from ..functional._windows import Padding, Size
from ..functional.pooling import OutputSize
from ._applies import Applies

__all__ = [
    "AdaptiveAvgPool1D",
    "AdaptiveAvgPool2D",
    "AdaptiveAvgPool3D",
    "AdaptiveMaxPool1D",
    "AdaptiveMaxPool1d",
    "AdaptiveMaxPool2D",
    "AdaptiveMaxPool2d",
    "AdaptiveMaxPool3D",
    "AdaptiveMaxPool3d",
    "AvgPool1D",
    "AvgPool2D",
    "AvgPool3D",
    "FractionalMaxPool2D",
    "FractionalMaxPool3D",
    "LPPool1D",
    "LPPool1d",
    "LPPool2D",
    "LPPool2d",
    "MaxPool1D",
    "MaxPool2D",
    "MaxPool3D",
    "MaxUnPool1D",
    "MaxUnPool2D",
    "MaxUnPool3D",
]


class AvgPool1D(Applies):
    """`functional.avg_pool1d` as a layer."""

    def __init__(
        self,
        kernel_size: Size,
        stride: Size | None = None,
        padding: Padding = 0,
        exclusive: bool = True,
        ceil_mode: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__(pooling.avg_pool1d, locals())


class AvgPool2D(Applies):
    """`functional.avg_pool2d` as a layer."""

    def __init__(
        self,
        kernel_size: Size,
        stride: Size | None = None,
        padding: Padding = 0,
        ceil_mode: bool = False,
        exclusive: bool = True,
        divisor_override: float | None = None,
        data_format: str = "NCHW",
        name: str | None = None,
    ) -> None:
        super().__init__(pooling.avg_pool2d, locals())


class AvgPool3D(Applies):
    """`functional.avg_pool3d` as a layer."""

    def __init__(
        self,
        kernel_size: Size,
        stride: Size | None = None,
        padding: Padding = 0,
        ceil_mode: bool = False,
        exclusive: bool = True,
        divisor_override: float | None = None,
        data_format: str = "NCDHW",
        name: str | None = None,
    ) -> None:
        super().__init__(pooling.avg_pool3d, locals())


class MaxPool1D(Applies):
    """`functional.max_pool1d` as a layer."""

    def __init__(
        self,
        kernel_size: Size,
        stride: Size | None = None,
        padding: Padding = 0,
        return_mask: bool = False,
        ceil_mode: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__(pooling.max_pool1d, locals())


class MaxPool2D(Applies):
    """`functional.max_pool2d` as a layer."""

    def __init__(
        self,
        kernel_size: Size,
        stride: Size | None = None,
        padding: Padding = 0,
        return_mask: bool = False,
        ceil_mode: bool = False,
        data_format: str = "NCHW",
        name: str | None = None,
    ) -> None:
        super().__init__(pooling.max_pool2d, locals())


class MaxPool3D(Applies):
    """`functional.max_pool3d` as a layer."""

    def __init__(
        self,
        kernel_size: Size,
        stride: Size | None = None,
        padding: Padding = 0,
        return_mask: bool = False,
        ceil_mode: bool = False,
        data_format: str = "NCDHW",
        name: str | None = None,
    ) -> None:
        super().__init__(pooling.max_pool3d, locals())


class AdaptiveAvgPool1D(Applies):
    """`functional.adaptive_avg_pool1d` as a layer."""

    def __init__(self, output_size: OutputSize, name: str | None = None) -> None:
        super().__init__(pooling.adaptive_avg_pool1d, locals())


class AdaptiveAvgPool2D(Applies):
    """`functional.adaptive_avg_pool2d` as a layer."""

    def __init__(
        self, output_size: OutputSize, data_format: str = "NCHW", name: str | None = None
    ) -> None:
        super().__init__(pooling.adaptive_avg_pool2d, locals())


class AdaptiveAvgPool3D(Applies):
    """`functional.adaptive_avg_pool3d` as a layer."""

    def __init__(
        self, output_size: OutputSize, data_format: str = "NCDHW", name: str | None = None
    ) -> None:
        super().__init__(pooling.adaptive_avg_pool3d, locals())


class AdaptiveMaxPool1D(Applies):
    """`functional.adaptive_max_pool1d` as a layer."""

    def __init__(
        self, output_size: OutputSize, return_mask: bool = False, name: str | None = None
    ) -> None:
        super().__init__(pooling.adaptive_max_pool1d, locals())


class AdaptiveMaxPool2D(Applies):
    """`functional.adaptive_max_pool2d` as a layer."""

    def __init__(
        self, output_size: OutputSize, return_mask: bool = False, name: str | None = None
    ) -> None:
        super().__init__(pooling.adaptive_max_pool2d, locals())


class AdaptiveMaxPool3D(Applies):
    """`functional.adaptive_max_pool3d` as a layer."""

    def __init__(
        self, output_size: OutputSize, return_mask: bool = False, name: str | None = None
    ) -> None:
        super().__init__(pooling.adaptive_max_pool3d, locals())


class FractionalMaxPool2D(Applies):
    """`functional.fractional_max_pool2d` as a layer."""

    def __init__(
        self,
        output_size: OutputSize,
        kernel_size: Size | None = None,
        random_u: float | None = None,
        return_mask: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__(pooling_by_index.fractional_max_pool2d, locals())


class FractionalMaxPool3D(Applies):
    """`functional.fractional_max_pool3d` as a layer."""

    def __init__(
        self,
        output_size: OutputSize,
        kernel_size: Size | None = None,
        random_u: float | None = None,
        return_mask: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__(pooling_by_index.fractional_max_pool3d, locals())


class LPPool1D(Applies):
    """`functional.lp_pool1d` as a layer."""

    def __init__(
        self,
        norm_type: float,
        kernel_size: Size,
        stride: Size | None = None,
        padding: Padding = 0,
        ceil_mode: bool = False,
        data_format: str = "NCL",
        name: str | None = None,
    ) -> None:
        super().__init__(pooling.lp_pool1d, locals())


class LPPool2D(Applies):
    """`functional.lp_pool2d` as a layer."""

    def __init__(
        self,
        norm_type: float,
        kernel_size: Size,
        stride: Size | None = None,
        padding: Padding = 0,
        ceil_mode: bool = False,
        data_format: str = "NCHW",
        name: str | None = None,
    ) -> None:
        super().__init__(pooling.lp_pool2d, locals())


class MaxUnPool1D(Applies):
    """`functional.max_unpool1d` as a layer."""

    def __init__(
        self,
        kernel_size: Size,
        stride: Size | None = None,
        padding: Padding = 0,
        data_format: str = "NCL",
        output_size: Shape | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(pooling_by_index.max_unpool1d, locals())


class MaxUnPool2D(Applies):
    """`functional.max_unpool2d` as a layer."""

    def __init__(
        self,
        kernel_size: Size,
        stride: Size | None = None,
        padding: Padding = 0,
        data_format: str = "NCHW",
        output_size: Shape | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(pooling_by_index.max_unpool2d, locals())


class MaxUnPool3D(Applies):
    """`functional.max_unpool3d` as a layer."""

    def __init__(
        self,
        kernel_size: Size,
        stride: Size | None = None,
        padding: Padding = 0,
        data_format: str = "NCDHW",
        output_size: Shape | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(pooling_by_index.max_unpool3d, locals())


AdaptiveMaxPool1d = AdaptiveMaxPool1D
AdaptiveMaxPool2d = AdaptiveMaxPool2D
AdaptiveMaxPool3d = AdaptiveMaxPool3D
LPPool1d = LPPool1D
LPPool2d = LPPool2D
