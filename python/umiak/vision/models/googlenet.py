"""GoogLeNet."""

from __future__ import annotations

from typing import Any

from ... import nn
from ..._C import Tensor
from ...nn import functional
from ...tensor.manipulation import concat
from ._parts import dropout, uniform_linear
from ._pretrained import with_weights

# Each block's channels: of the 1x1 branch, into and out of the 3x3 and the 5x5, and of the pool.
_BLOCKS = {
    "3a": (64, 96, 128, 16, 32, 32),
    "3b": (128, 128, 192, 32, 96, 64),
    "4a": (192, 96, 208, 16, 48, 64),
    "4b": (160, 112, 224, 24, 64, 64),
    "4c": (128, 128, 256, 24, 64, 64),
    "4d": (112, 144, 288, 32, 64, 64),
    "4e": (256, 160, 320, 32, 128, 128),
    "5a": (256, 160, 320, 32, 128, 128),
    "5b": (384, 192, 384, 48, 128, 128),
}


def _conv(inputs: int, outputs: int, size: int, stride: int = 1) -> nn.Layer:
    conv = nn.Conv2D(inputs, outputs, size, stride, size // 2, bias_attr=False)
    return nn.Sequential(("_conv", conv))


def _linear(inputs: int, outputs: int, fan: int = 1024) -> nn.Layer:
    return uniform_linear(inputs, outputs, (3 / fan) ** 0.5)


class _Inception(nn.Layer):
    def __init__(self, inputs: int, widths: tuple[int, ...]) -> None:
        super().__init__()
        plain, into3, out3, into5, out5, pooled = widths
        self.outputs = plain + out3 + out5 + pooled
        self._conv1 = _conv(inputs, plain, 1)
        self._conv3r, self._conv3 = _conv(inputs, into3, 1), _conv(into3, out3, 3)
        self._conv5r, self._conv5 = _conv(inputs, into5, 1), _conv(into5, out5, 5)
        self._pool, self._convprj = nn.MaxPool2D(3, 1, 1), _conv(inputs, pooled, 1)

    def forward(self, x: Tensor) -> Tensor:
        wide = self._conv3(self._conv3r(x)), self._conv5(self._conv5r(x))
        return functional.relu(concat([self._conv1(x), *wide, self._convprj(self._pool(x))], 1))


class GoogLeNet(nn.Layer):
    """The first Inception network. It gives its own scores, then those of two earlier heads."""

    def __init__(self, num_classes: int = 1000, with_pool: bool = True) -> None:
        super().__init__()
        self.num_classes = num_classes
        self.with_pool = with_pool
        self._conv, self._pool = _conv(3, 64, 7, 2), nn.MaxPool2D(3, 2)
        self._conv_1, self._conv_2 = _conv(64, 64, 1), _conv(64, 192, 3)
        channels = 192
        for name, widths in _BLOCKS.items():
            self.add_sublayer(f"_ince{name}", block := _Inception(channels, widths))
            channels = block.outputs
        if num_classes > 0:
            self._drop, self._fc_out = dropout(0.4), _linear(channels, num_classes)
            self._conv_o1, self._fc_o1 = _conv(512, 128, 1), _linear(1152, 1024, 2048)
            self._drop_o1, self._out1 = dropout(0.7), _linear(1024, num_classes)
            self._conv_o2, self._fc_o2 = _conv(528, 128, 1), _linear(1152, 1024, 2048)
            self._drop_o2, self._out2 = dropout(0.7), _linear(1024, num_classes)

    def forward(self, inputs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        x, taps = self._conv_2(self._conv_1(self._pool(self._conv(inputs)))), []
        for name in _BLOCKS:
            x = getattr(self, f"_ince{name}")(self._pool(x) if name.endswith("a") else x)
            taps += [x] if name in ("4a", "4d") else []
        first, second = (
            functional.avg_pool2d(tap, 5, 3) if self.with_pool else tap for tap in taps
        )
        x = functional.adaptive_avg_pool2d(x, 1) if self.with_pool else x
        if self.num_classes <= 0:
            return x, first, second
        first = functional.relu(self._fc_o1(self._conv_o1(first).flatten(1)))
        second = self._fc_o2(self._conv_o2(second).flatten(1))
        scores = self._fc_out(self._drop(x).flatten(1))
        return scores, self._out1(self._drop_o1(first)), self._out2(self._drop_o2(second))


def googlenet(pretrained: bool = False, **kwargs: Any) -> GoogLeNet:
    """A GoogLeNet, with ImageNet weights if `pretrained`."""
    return with_weights(GoogLeNet(**kwargs), "googlenet", pretrained)
