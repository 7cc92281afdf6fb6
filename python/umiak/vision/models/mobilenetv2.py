"""MobileNetV2."""

from __future__ import annotations

import functools
from typing import Any, Callable

from ... import nn
from ..._C import Tensor
from ..ops import ConvNormActivation
from ._pretrained import with_weights

# Each stage's expansion, output channels, number of blocks and first stride.
_STAGES = (
    (1, 16, 1, 1),
    (6, 24, 2, 2),
    (6, 32, 3, 2),
    (6, 64, 4, 2),
    (6, 96, 3, 1),
    (6, 160, 3, 2),
    (6, 320, 1, 1),
)

_conv = functools.partial(ConvNormActivation, activation_layer=nn.ReLU6)


def round_channels(channels: float) -> int:
    """The nearest multiple of 8, or the next if that would lose over a tenth."""
    rounded = max(8, int(channels + 4) // 8 * 8)
    return rounded + 8 if rounded < 0.9 * channels else rounded


class InvertedResidual(nn.Layer):
    """Widens, filters depthwise and narrows; and adds the input if it has the same shape."""

    def __init__(
        self,
        inp: int,
        oup: int,
        stride: int,
        expand_ratio: float,
        norm_layer: Callable[[int], nn.Layer] = nn.BatchNorm2D,
    ) -> None:
        super().__init__()
        hidden = round(inp * expand_ratio)
        self.use_res_connect = stride == 1 and inp == oup
        self.conv = nn.Sequential(
            *([_conv(inp, hidden, 1, norm_layer=norm_layer)] if expand_ratio != 1 else []),
            _conv(hidden, hidden, 3, stride, groups=hidden, norm_layer=norm_layer),
            nn.Conv2D(hidden, oup, 1, bias_attr=False),
            norm_layer(oup),
        )

    def forward(self, x: Tensor) -> Tensor:
        return x + self.conv(x) if self.use_res_connect else self.conv(x)


class MobileNetV2(nn.Layer):
    """Inverted residual blocks, with `scale` times the usual channels."""

    def __init__(self, scale: float = 1.0, num_classes: int = 1000, with_pool: bool = True) -> None:
        super().__init__()
        self.num_classes = num_classes
        self.with_pool = with_pool
        self.last_channel = round_channels(1280 * max(scale, 1))
        channels = round_channels(32 * scale)
        layers: list[nn.Layer] = [_conv(3, channels, stride=2)]
        for expansion, usual, count, first_stride in _STAGES:
            outputs = round_channels(usual * scale)
            for stride in [first_stride] + [1] * (count - 1):
                layers.append(InvertedResidual(channels, outputs, stride, expansion))
                channels = outputs
        self.features = nn.Sequential(*layers, _conv(channels, self.last_channel, 1))
        if with_pool:
            self.pool2d_avg = nn.AdaptiveAvgPool2D(1)
        if num_classes > 0:
            self.classifier = nn.Sequential(
                nn.Dropout(0.2), nn.Linear(self.last_channel, num_classes)
            )

    def forward(self, x: Tensor) -> Tensor:
        x = self.features(x)
        x = self.pool2d_avg(x) if self.with_pool else x
        return self.classifier(x.flatten(1)) if self.num_classes > 0 else x


def mobilenet_v2(pretrained: bool = False, scale: float = 1.0, **kwargs: Any) -> MobileNetV2:
    """A MobileNetV2, with ImageNet weights if `pretrained`."""
    return with_weights(MobileNetV2(scale, **kwargs), f"mobilenet_v2_x{float(scale)}", pretrained)
