"""Pooling layers."""

from __future__ import annotations

from typing import ClassVar

from ..._C import Tensor
from ...tensor._arguments import Shape
from ..functional import pooling, pooling_by_index
from ..functional._windows import Padding, Size
from ..functional.pooling import OutputSize
from ._applies import Applies, AppliesToInput, AppliesToX, alias

__all__ = [
    "AdaptiveAvgPool1D",
    "AdaptiveAvgPool1d",
    "AdaptiveAvgPool2D",
    "AdaptiveAvgPool2d",
    "AdaptiveAvgPool3D",
    "AdaptiveAvgPool3d",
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
    "MaxUnpool1d",
    "MaxUnpool2d",
    "MaxUnpool3d",
]

_WINDOW = ("kernel_size", "stride", "padding")


class _Pool(AppliesToX):
    _renamed: ClassVar = {"kernel_size": "ksize", "divisor_override": "divisor"}
    _shown: tuple[str, ...] = _WINDOW


class _Fitted(AppliesToX):
    _prefix = "_"
    output_size = alias("_output_size")


class _Unpool(Applies):
    _renamed: ClassVar = {"kernel_size": "ksize"}
    _shown = ("output_size",)

    def forward(self, x: Tensor, indices: Tensor, output_size: Shape | None = None) -> Tensor:
        if output_size is None:
            return self._call(x, indices)
        return self._call(x, indices, output_size=output_size)


class AvgPool1D(AppliesToX, function=pooling.avg_pool1d):
    """`functional.avg_pool1d` as a layer."""

    _shown = _WINDOW

    def __init__(
        self,
        kernel_size: Size,
        stride: Size | None = None,
        padding: Padding = 0,
        exclusive: bool = True,
        ceil_mode: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__(locals())


class AvgPool2D(_Pool, function=pooling.avg_pool2d):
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
        super().__init__(locals())


class AvgPool3D(_Pool, function=pooling.avg_pool3d):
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
        super().__init__(locals())


class MaxPool1D(AppliesToInput, function=pooling.max_pool1d):
    """`functional.max_pool1d` as a layer."""

    _shown = _WINDOW

    def __init__(
        self,
        kernel_size: Size,
        stride: Size | None = None,
        padding: Padding = 0,
        return_mask: bool = False,
        ceil_mode: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__(locals())


class MaxPool2D(_Pool, function=pooling.max_pool2d):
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
        super().__init__(locals())


class MaxPool3D(_Pool, function=pooling.max_pool3d):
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
        super().__init__(locals())


class AdaptiveAvgPool1D(AppliesToInput, function=pooling.adaptive_avg_pool1d):
    """`functional.adaptive_avg_pool1d` as a layer."""

    def __init__(self, output_size: OutputSize, name: str | None = None) -> None:
        super().__init__(locals())


class AdaptiveAvgPool2D(_Fitted, function=pooling.adaptive_avg_pool2d):
    """`functional.adaptive_avg_pool2d` as a layer."""

    _shown = ("output_size",)

    def __init__(
        self, output_size: OutputSize, data_format: str = "NCHW", name: str | None = None
    ) -> None:
        super().__init__(locals())


class AdaptiveAvgPool3D(_Fitted, function=pooling.adaptive_avg_pool3d):
    """`functional.adaptive_avg_pool3d` as a layer."""

    _shown = ("output_size",)

    def __init__(
        self, output_size: OutputSize, data_format: str = "NCDHW", name: str | None = None
    ) -> None:
        super().__init__(locals())


class AdaptiveMaxPool1D(AppliesToInput, function=pooling.adaptive_max_pool1d):
    """`functional.adaptive_max_pool1d` as a layer."""

    return_indices = alias("return_mask")

    def __init__(
        self, output_size: OutputSize, return_mask: bool = False, name: str | None = None
    ) -> None:
        super().__init__(locals())


class AdaptiveMaxPool2D(_Fitted, function=pooling.adaptive_max_pool2d):
    """`functional.adaptive_max_pool2d` as a layer."""

    return_indices = alias("_return_mask")

    def __init__(
        self, output_size: OutputSize, return_mask: bool = False, name: str | None = None
    ) -> None:
        super().__init__(locals())


class AdaptiveMaxPool3D(_Fitted, function=pooling.adaptive_max_pool3d):
    """`functional.adaptive_max_pool3d` as a layer."""

    return_indices = alias("_return_mask")

    def __init__(
        self, output_size: OutputSize, return_mask: bool = False, name: str | None = None
    ) -> None:
        super().__init__(locals())


class FractionalMaxPool2D(_Fitted, function=pooling_by_index.fractional_max_pool2d):
    """`functional.fractional_max_pool2d` as a layer."""

    def __init__(
        self,
        output_size: OutputSize,
        kernel_size: Size | None = None,
        random_u: float | None = None,
        return_mask: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__(locals())


class FractionalMaxPool3D(_Fitted, function=pooling_by_index.fractional_max_pool3d):
    """`functional.fractional_max_pool3d` as a layer."""

    def __init__(
        self,
        output_size: OutputSize,
        kernel_size: Size | None = None,
        random_u: float | None = None,
        return_mask: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__(locals())


class LPPool1D(AppliesToX, function=pooling.lp_pool1d):
    """`functional.lp_pool1d` as a layer."""

    _shown = ("norm_type", *_WINDOW)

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
        super().__init__(locals())


class LPPool2D(_Pool, function=pooling.lp_pool2d):
    """`functional.lp_pool2d` as a layer."""

    _shown = ("norm_type", *_WINDOW)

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
        super().__init__(locals())


class MaxUnPool1D(_Unpool, function=pooling_by_index.max_unpool1d):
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
        super().__init__(locals())


class MaxUnPool2D(_Unpool, function=pooling_by_index.max_unpool2d):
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
        super().__init__(locals())


class MaxUnPool3D(_Unpool, function=pooling_by_index.max_unpool3d):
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
        super().__init__(locals())


AdaptiveMaxPool1d = AdaptiveMaxPool1D
AdaptiveMaxPool2d = AdaptiveMaxPool2D
AdaptiveMaxPool3d = AdaptiveMaxPool3D
LPPool1d = LPPool1D
LPPool2d = LPPool2D
AdaptiveAvgPool1d = AdaptiveAvgPool1D
AdaptiveAvgPool2d = AdaptiveAvgPool2D
AdaptiveAvgPool3d = AdaptiveAvgPool3D
MaxUnpool1d = MaxUnPool1D
MaxUnpool2d = MaxUnPool2D
MaxUnpool3d = MaxUnPool3D
