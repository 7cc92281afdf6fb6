"""AlexNet."""

from __future__ import annotations

from typing import Any

from ... import nn
from ..._C import Tensor
from ...nn.functional.activation import relu
from ._pretrained import with_weights


def _uniform(fan_in: int) -> dict[str, Any]:
    initializer = nn.initializer.Uniform(-(fan_in**-0.5), fan_in**-0.5)
    return {"weight_attr": initializer, "bias_attr": initializer}


def _conv(inputs: int, outputs: int, size: int, stride: int = 1, padding: int = 1) -> nn.Layer:
    return nn.Conv2D(inputs, outputs, size, stride, padding, **_uniform(inputs * size * size))


def _pooled(conv: nn.Layer) -> nn.Layer:
    return nn.Sequential(("_conv", conv), ("relu", nn.ReLU()), ("_pool", nn.MaxPool2D(3, 2)))


class AlexNet(nn.Layer):
    """Five convolutions and three linear layers, for 224x224 images."""

    def __init__(self, num_classes: int = 1000) -> None:
        super().__init__()
        self.num_classes = num_classes
        self._conv1 = _pooled(_conv(3, 64, 11, stride=4, padding=2))
        self._conv2 = _pooled(_conv(64, 192, 5, padding=2))
        self._conv3 = _conv(192, 384, 3)
        self._conv4 = _conv(384, 256, 3)
        self._conv5 = _pooled(_conv(256, 256, 3))
        if num_classes > 0:
            features = 256 * 6 * 6
            self._drop = nn.Dropout(0.5, mode="downscale_in_infer")
            self._fc6 = nn.Linear(features, 4096, **_uniform(features))
            self._fc7 = nn.Linear(4096, 4096, **_uniform(features))
            self._fc8 = nn.Linear(4096, num_classes, **_uniform(features))

    def forward(self, inputs: Tensor) -> Tensor:
        x = self._conv2(self._conv1(inputs))
        x = self._conv5(relu(self._conv4(relu(self._conv3(x)))))
        if self.num_classes <= 0:
            return x
        x = relu(self._fc6(self._drop(x.flatten(1))))
        return self._fc8(relu(self._fc7(self._drop(x))))


def alexnet(pretrained: bool = False, **kwargs: Any) -> AlexNet:
    """An AlexNet, with ImageNet weights if `pretrained`."""
    return with_weights(AlexNet(**kwargs), "alexnet", pretrained)
