"""Building blocks of image networks."""

from __future__ import annotations

from typing import Any, Callable

from .. import nn


class ConvNormActivation(nn.Sequential):
    """A convolution, a norm and an activation. It pads to keep the size, unless told otherwise."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: int = 3,
        stride: int = 1,
        padding: Any = None,
        groups: int = 1,
        norm_layer: Callable[[int], nn.Layer] | None = nn.BatchNorm2D,
        activation_layer: Callable[[], nn.Layer] | None = nn.ReLU,
        dilation: int = 1,
        bias: bool | None = None,
    ) -> None:
        padding = (kernel_size - 1) // 2 * dilation if padding is None else padding
        bias = norm_layer is None if bias is None else bias
        window = (kernel_size, stride, padding, dilation)
        super().__init__(
            nn.Conv2D(in_channels, out_channels, *window, groups=groups, bias_attr=bias),
            *([norm_layer(out_channels)] if norm_layer else []),
            *([activation_layer()] if activation_layer else []),
        )
