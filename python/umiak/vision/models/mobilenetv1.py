"""MobileNetV1."""

from __future__ import annotations

from typing import Any

from ... import nn
from ..._C import Tensor
from ..ops import ConvNormActivation
from ._pretrained import with_weights

# Each block's name, output channels and stride.
_BLOCKS = (
    ("conv2_1", 64, 1),
    ("conv2_2", 128, 2),
    ("conv3_1", 128, 1),
    ("conv3_2", 256, 2),
    ("conv4_1", 256, 1),
    ("conv4_2", 512, 2),
    *((f"conv5_{number}", 512, 1) for number in range(1, 6)),
    ("conv5_6", 1024, 2),
    ("conv6", 1024, 1),
)


def _separable(inputs: int, outputs: int, stride: int) -> nn.Layer:
    return nn.Sequential(
        ("_depthwise_conv", ConvNormActivation(inputs, inputs, 3, stride, groups=inputs)),
        ("_pointwise_conv", ConvNormActivation(inputs, outputs, 1)),
    )


class MobileNetV1(nn.Layer):
    """Depthwise separable convolutions, with `scale` times the usual channels."""

    def __init__(self, scale: float = 1.0, num_classes: int = 1000, with_pool: bool = True) -> None:
        super().__init__()
        self.scale = scale
        self.num_classes = num_classes
        self.with_pool = with_pool
        channels = int(32 * scale)
        self.conv1 = ConvNormActivation(3, channels, stride=2)
        for name, outputs, stride in _BLOCKS:
            self.add_sublayer(name, _separable(channels, int(outputs * scale), stride))
            channels = int(outputs * scale)
        if with_pool:
            self.pool2d_avg = nn.AdaptiveAvgPool2D(1)
        if num_classes > 0:
            self.fc = nn.Linear(channels, num_classes)

    def forward(self, x: Tensor) -> Tensor:
        x = self.conv1(x)
        for name, _, _ in _BLOCKS:
            x = getattr(self, name)(x)
        x = self.pool2d_avg(x) if self.with_pool else x
        return self.fc(x.flatten(1)) if self.num_classes > 0 else x


def mobilenet_v1(pretrained: bool = False, scale: float = 1.0, **kwargs: Any) -> MobileNetV1:
    """A MobileNetV1, with ImageNet weights if `pretrained`."""
    return with_weights(MobileNetV1(scale, **kwargs), f"mobilenetv1_{float(scale)}", pretrained)
