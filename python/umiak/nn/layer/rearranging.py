"""Patches and shuffles as layers."""

from __future__ import annotations

from ..._C import Tensor
from ..functional.rearranging import (
    Sizes,
    channel_shuffle,
    fold,
    pixel_shuffle,
    pixel_unshuffle,
    shuffle_options,
    unfold,
)
from ._with_options import WithOptions

__all__ = ["ChannelShuffle", "Fold", "PixelShuffle", "PixelUnshuffle", "Unfold"]


class Unfold(WithOptions):
    """`functional.unfold` with its options fixed."""

    def __init__(
        self,
        kernel_sizes: Sizes,
        dilations: Sizes = 1,
        paddings: Sizes = 0,
        strides: Sizes = 1,
        name: str | None = None,
    ) -> None:
        super().__init__(
            kernel_sizes=kernel_sizes,
            dilations=dilations,
            paddings=paddings,
            strides=strides,
            name=name,
        )

    def forward(self, input: Tensor) -> Tensor:
        return unfold(input, **self._options())


class Fold(WithOptions):
    """`functional.fold` with its options fixed."""

    def __init__(
        self,
        output_sizes: Sizes,
        kernel_sizes: Sizes,
        dilations: Sizes = 1,
        paddings: Sizes = 0,
        strides: Sizes = 1,
        name: str | None = None,
    ) -> None:
        super().__init__(
            output_sizes=output_sizes,
            kernel_sizes=kernel_sizes,
            dilations=dilations,
            paddings=paddings,
            strides=strides,
            name=name,
        )

    def forward(self, input: Tensor) -> Tensor:
        return fold(input, **self._options())


class PixelShuffle(WithOptions):
    """`functional.pixel_shuffle` with its options fixed."""

    def __init__(
        self, upscale_factor: int, data_format: str = "NCHW", name: str | None = None
    ) -> None:
        shuffle_options("PixelShuffle", upscale_factor, data_format)
        super().__init__(upscale_factor=upscale_factor, data_format=data_format, name=name)

    def forward(self, x: Tensor) -> Tensor:
        return pixel_shuffle(x, **self._options())


class PixelUnshuffle(WithOptions):
    """`functional.pixel_unshuffle` with its options fixed."""

    def __init__(
        self, downscale_factor: int, data_format: str = "NCHW", name: str | None = None
    ) -> None:
        shuffle_options("PixelUnshuffle", downscale_factor, data_format)
        super().__init__(downscale_factor=downscale_factor, data_format=data_format, name=name)

    def forward(self, x: Tensor) -> Tensor:
        return pixel_unshuffle(x, **self._options())


class ChannelShuffle(WithOptions):
    """`functional.channel_shuffle` with its options fixed."""

    def __init__(self, groups: int, data_format: str = "NCHW", name: str | None = None) -> None:
        shuffle_options("ChannelShuffle", groups, data_format)
        super().__init__(groups=groups, data_format=data_format, name=name)

    def forward(self, x: Tensor) -> Tensor:
        return channel_shuffle(x, **self._options())
