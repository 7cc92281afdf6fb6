"""MobileNetV3."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any, Callable, NamedTuple

from ... import nn
from ..._C import Tensor
from ..ops import ConvNormActivation
from ._pretrained import with_weights
from .mobilenetv2 import round_channels


class _Plan(NamedTuple):
    kernel: int
    hidden: int
    outputs: int
    excites: bool
    activation: Callable[[], nn.Layer]
    stride: int


_SMALL = (
    _Plan(3, 16, 16, True, nn.ReLU, 2),
    _Plan(3, 72, 24, False, nn.ReLU, 2),
    _Plan(3, 88, 24, False, nn.ReLU, 1),
    _Plan(5, 96, 40, True, nn.Hardswish, 2),
    _Plan(5, 240, 40, True, nn.Hardswish, 1),
    _Plan(5, 240, 40, True, nn.Hardswish, 1),
    _Plan(5, 120, 48, True, nn.Hardswish, 1),
    _Plan(5, 144, 48, True, nn.Hardswish, 1),
    _Plan(5, 288, 96, True, nn.Hardswish, 2),
    _Plan(5, 576, 96, True, nn.Hardswish, 1),
    _Plan(5, 576, 96, True, nn.Hardswish, 1),
)
_LARGE = (
    _Plan(3, 16, 16, False, nn.ReLU, 1),
    _Plan(3, 64, 24, False, nn.ReLU, 2),
    _Plan(3, 72, 24, False, nn.ReLU, 1),
    _Plan(5, 72, 40, True, nn.ReLU, 2),
    _Plan(5, 120, 40, True, nn.ReLU, 1),
    _Plan(5, 120, 40, True, nn.ReLU, 1),
    _Plan(3, 240, 80, False, nn.Hardswish, 2),
    _Plan(3, 200, 80, False, nn.Hardswish, 1),
    _Plan(3, 184, 80, False, nn.Hardswish, 1),
    _Plan(3, 184, 80, False, nn.Hardswish, 1),
    _Plan(3, 480, 112, True, nn.Hardswish, 1),
    _Plan(3, 672, 112, True, nn.Hardswish, 1),
    _Plan(5, 672, 160, True, nn.Hardswish, 2),
    _Plan(5, 960, 160, True, nn.Hardswish, 1),
    _Plan(5, 960, 160, True, nn.Hardswish, 1),
)

_norm = functools.partial(nn.BatchNorm2D, epsilon=0.001, momentum=0.99)
_conv = functools.partial(ConvNormActivation, norm_layer=_norm, activation_layer=nn.Hardswish)


class _SqueezeExcitation(nn.Layer):
    """Weighs each channel by what the whole image holds."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        squeezed = round_channels(channels // 4)
        self.avgpool = nn.AdaptiveAvgPool2D(1)
        self.fc1, self.fc2 = nn.Conv2D(channels, squeezed, 1), nn.Conv2D(squeezed, channels, 1)
        self.activation, self.scale_activation = nn.ReLU(), nn.Hardsigmoid()

    def forward(self, x: Tensor) -> Tensor:
        return x * self.scale_activation(self.fc2(self.activation(self.fc1(self.avgpool(x)))))


class _Block(nn.Layer):
    def __init__(self, inputs: int, plan: _Plan, scale: float) -> None:
        super().__init__()
        hidden, outputs = round_channels(plan.hidden * scale), round_channels(plan.outputs * scale)
        activated = functools.partial(_conv, activation_layer=plan.activation)
        self.use_res_connect = plan.stride == 1 and inputs == outputs
        if hidden != inputs:
            self.expand_conv = activated(inputs, hidden, 1)
        self.bottleneck_conv = activated(hidden, hidden, plan.kernel, plan.stride, groups=hidden)
        if plan.excites:
            self.mid_se = _SqueezeExcitation(hidden)
        self.linear_conv = _conv(hidden, outputs, 1, activation_layer=None)

    def forward(self, x: Tensor) -> Tensor:
        y = x
        for layer in self.children():
            y = layer(y)
        return x + y if self.use_res_connect else y


class _MobileNetV3(nn.Layer):
    _plans: Sequence[_Plan]
    _head_width: int

    def __init__(self, scale: float = 1.0, num_classes: int = 1000, with_pool: bool = True) -> None:
        super().__init__()
        self.scale = scale
        self.num_classes = num_classes
        self.with_pool = with_pool
        self.last_channel = round_channels(self._head_width * scale)
        widths = [
            round_channels(usual * scale) for usual in (16, *(p.outputs for p in self._plans))
        ]
        self.conv = _conv(3, widths[0], stride=2)
        self.blocks = nn.Sequential(*(_Block(w, p, scale) for w, p in zip(widths, self._plans)))
        self.lastconv = _conv(widths[-1], 6 * widths[-1], 1)
        if with_pool:
            self.avgpool = nn.AdaptiveAvgPool2D(1)
        if num_classes > 0:
            self.classifier = nn.Sequential(
                nn.Linear(6 * widths[-1], self.last_channel),
                nn.Hardswish(),
                nn.Dropout(0.2),
                nn.Linear(self.last_channel, num_classes),
            )

    def forward(self, x: Tensor) -> Tensor:
        x = self.lastconv(self.blocks(self.conv(x)))
        x = self.avgpool(x) if self.with_pool else x
        return self.classifier(x.flatten(1)) if self.num_classes > 0 else x


class MobileNetV3Small(_MobileNetV3):
    """The MobileNetV3 of 11 blocks, with `scale` times the usual channels."""

    _plans, _head_width = _SMALL, 1024


class MobileNetV3Large(_MobileNetV3):
    """The MobileNetV3 of 15 blocks, with `scale` times the usual channels."""

    _plans, _head_width = _LARGE, 1280


def mobilenet_v3_small(
    pretrained: bool = False, scale: float = 1.0, **kwargs: Any
) -> MobileNetV3Small:
    """A MobileNetV3Small, with ImageNet weights if `pretrained`."""
    name = f"mobilenet_v3_small_x{float(scale)}"
    return with_weights(MobileNetV3Small(scale, **kwargs), name, pretrained)


def mobilenet_v3_large(
    pretrained: bool = False, scale: float = 1.0, **kwargs: Any
) -> MobileNetV3Large:
    """A MobileNetV3Large, with ImageNet weights if `pretrained`."""
    name = f"mobilenet_v3_large_x{float(scale)}"
    return with_weights(MobileNetV3Large(scale, **kwargs), name, pretrained)
