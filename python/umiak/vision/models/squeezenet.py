"""SqueezeNet."""

from __future__ import annotations

from typing import Any

from ... import nn
from ..._C import Tensor
from ...nn import functional
from ...tensor.manipulation import concat
from ...utils._checks import insist
from ._parts import dropout
from ._pretrained import with_weights

# For each version: the first convolution's channels, size and padding, and the fires to pool after.
_VERSIONS = {"1.0": (96, 7, 0, (3, 7)), "1.1": (64, 3, 1, (2, 4))}
_SQUEEZED_CHANNELS = (16, 16, 32, 32, 48, 48, 64, 64)


def _conv(inputs: int, outputs: int, size: int) -> nn.Layer:
    conv = nn.Conv2D(inputs, outputs, size, padding=size // 2)
    return nn.Sequential(("_conv", conv), ("_relu", nn.ReLU()))


class _Fire(nn.Layer):
    def __init__(self, inputs: int, squeezed: int) -> None:
        super().__init__()
        self._conv = _conv(inputs, squeezed, 1)
        self._conv_path1 = _conv(squeezed, 4 * squeezed, 1)
        self._conv_path2 = _conv(squeezed, 4 * squeezed, 3)

    def forward(self, x: Tensor) -> Tensor:
        x = self._conv(x)
        return concat([self._conv_path1(x), self._conv_path2(x)], 1)


class SqueezeNet(nn.Layer):
    """Blocks that squeeze the channels and expand them again. The version is "1.0" or "1.1"."""

    def __init__(self, version: str, num_classes: int = 1000, with_pool: bool = True) -> None:
        super().__init__()
        insist(version in _VERSIONS, f"the version is '1.0' or '1.1', not {version!r}")
        self.version = version
        self.num_classes = num_classes
        self.with_pool = with_pool
        channels, size, padding, self._pooled_fires = _VERSIONS[version]
        self._conv = nn.Conv2D(3, channels, size, 2, padding)
        self._pool = nn.MaxPool2D(3, 2)
        for number, squeezed in enumerate(_SQUEEZED_CHANNELS, 1):
            self.add_sublayer(f"_conv{number}", _Fire(channels, squeezed))
            channels = 8 * squeezed
        if num_classes > 0:
            self._drop = dropout(0.5)
            self._conv9 = nn.Conv2D(channels, num_classes, 1)

    def forward(self, inputs: Tensor) -> Tensor:
        x = self._pool(functional.relu(self._conv(inputs)))
        for number, _ in enumerate(_SQUEEZED_CHANNELS, 1):
            x = getattr(self, f"_conv{number}")(x)
            x = self._pool(x) if number in self._pooled_fires else x
        x = self._conv9(self._drop(x)) if self.num_classes > 0 else x
        return functional.relu(x).mean([2, 3]) if self.with_pool else x


def squeezenet1_0(pretrained: bool = False, **kwargs: Any) -> SqueezeNet:
    """SqueezeNet 1.0, with ImageNet weights if `pretrained`."""
    return with_weights(SqueezeNet("1.0", **kwargs), "squeezenet1_0", pretrained)


def squeezenet1_1(pretrained: bool = False, **kwargs: Any) -> SqueezeNet:
    """SqueezeNet 1.1, with ImageNet weights if `pretrained`."""
    return with_weights(SqueezeNet("1.1", **kwargs), "squeezenet1_1", pretrained)
