"""Patches and shuffles as layers."""

from __future__ import annotations

from ..functional._windows import Size
from ..functional.rearranging import (
    channel_shuffle,
    fold,
    pixel_shuffle,
    pixel_unshuffle,
    shuffle_options,
    unfold,
)
from ._applies import AppliesToInput, AppliesToX, alias

__all__ = ["ChannelShuffle", "Fold", "PixelShuffle", "PixelUnshuffle", "Unfold"]


class Unfold(AppliesToInput, function=unfold):
    """`functional.unfold` with its options fixed."""

    def __init__(
        self,
        kernel_sizes: Size,
        dilations: Size = 1,
        paddings: Size = 0,
        strides: Size = 1,
        name: str | None = None,
    ) -> None:
        super().__init__(locals())


class Fold(AppliesToInput, function=fold):
    """`functional.fold` with its options fixed."""

    output_size, kernel_size = alias("output_sizes"), alias("kernel_sizes")
    dilation, padding, stride = alias("dilations"), alias("paddings"), alias("strides")

    def __init__(
        self,
        output_sizes: Size,
        kernel_sizes: Size,
        dilations: Size = 1,
        paddings: Size = 0,
        strides: Size = 1,
        name: str | None = None,
    ) -> None:
        super().__init__(locals())


class PixelShuffle(AppliesToX, function=pixel_shuffle):
    """`functional.pixel_shuffle` with its options fixed."""

    _prefix = "_"

    def __init__(
        self, upscale_factor: int, data_format: str = "NCHW", name: str | None = None
    ) -> None:
        shuffle_options("PixelShuffle", upscale_factor, data_format)
        super().__init__(locals())


class PixelUnshuffle(AppliesToX, function=pixel_unshuffle):
    """`functional.pixel_unshuffle` with its options fixed."""

    _prefix = "_"

    def __init__(
        self, downscale_factor: int, data_format: str = "NCHW", name: str | None = None
    ) -> None:
        shuffle_options("PixelUnshuffle", downscale_factor, data_format)
        super().__init__(locals())


class ChannelShuffle(AppliesToX, function=channel_shuffle):
    """`functional.channel_shuffle` with its options fixed."""

    _prefix = "_"

    def __init__(self, groups: int, data_format: str = "NCHW", name: str | None = None) -> None:
        shuffle_options("ChannelShuffle", groups, data_format)
        super().__init__(locals())
