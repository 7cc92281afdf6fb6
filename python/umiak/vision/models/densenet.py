"""DenseNet."""

from __future__ import annotations

from typing import Any

from ... import nn
from ..._C import Tensor
from ...tensor.manipulation import concat
from ...utils._checks import insist
from ._parts import dropout, uniform_linear
from ._pretrained import with_weights

# For each depth: the channels that a layer adds, and the layers of each block.
_DEPTHS = {
    121: (32, (6, 12, 24, 16)),
    161: (48, (6, 12, 36, 24)),
    169: (32, (6, 12, 32, 32)),
    201: (32, (6, 12, 48, 32)),
    264: (32, (6, 12, 64, 48)),
}


def _norm_conv(inputs: int, outputs: int, size: int) -> nn.Layer:
    return nn.Sequential(
        ("_batch_norm", nn.BatchNorm(inputs, act="relu")),
        ("_conv", nn.Conv2D(inputs, outputs, size, padding=size // 2, bias_attr=False)),
    )


class _DenseLayer(nn.Sequential):
    def __init__(self, inputs: int, hidden: int, growth: int, p: float) -> None:
        super().__init__(
            ("bn_ac_func1", _norm_conv(inputs, hidden, 1)),
            ("bn_ac_func2", _norm_conv(hidden, growth, 3)),
            *([("dropout_func", dropout(p))] if p else []),
        )

    def forward(self, input: Tensor) -> Tensor:
        return concat([input, super().forward(input)], 1)


class DenseNet(nn.Layer):
    """Each layer sees all before it in its block. `bn_size` widens the layers' bottlenecks."""

    def __init__(
        self,
        layers: int = 121,
        bn_size: int = 4,
        dropout: float = 0.0,
        num_classes: int = 1000,
        with_pool: bool = True,
    ) -> None:
        super().__init__()
        insist(layers in _DEPTHS, f"a DenseNet has one of {list(_DEPTHS)} layers, not {layers}")
        self.num_classes = num_classes
        self.with_pool = with_pool
        growth, counts = _DEPTHS[layers]
        channels = 2 * growth
        self.conv1_func = nn.Sequential(
            ("_conv", nn.Conv2D(3, channels, 7, 2, 3, bias_attr=False)),
            ("_batch_norm", nn.BatchNorm(channels, act="relu")),
        )
        self.pool2d_max = nn.MaxPool2D(3, 2, 1)
        for stage, count in enumerate(counts, 2):
            block = self.add_sublayer(f"db_conv_{stage}", nn.Sequential())
            for number in range(1, count + 1):
                layer = _DenseLayer(channels, bn_size * growth, growth, dropout)
                block.add_sublayer(f"conv{stage}_{number}", layer)
                channels += growth
            if stage <= len(counts):
                transition = nn.Sequential(
                    ("conv_ac_func", _norm_conv(channels, channels // 2, 1)),
                    ("pool2d_avg", nn.AvgPool2D(2)),
                )
                self.add_sublayer(f"tr_conv{stage}_blk", transition)
                channels //= 2
        self.batch_norm = nn.BatchNorm(channels, act="relu")
        if with_pool:
            self.pool2d_avg = nn.AdaptiveAvgPool2D(1)
        self._body = list(self._sub_layers)
        if num_classes > 0:
            self.out = uniform_linear(channels, num_classes, channels**-0.5)

    def forward(self, input: Tensor) -> Tensor:
        x = input
        for name in self._body:
            x = getattr(self, name)(x)
        return self.out(x.flatten(1)) if self.num_classes > 0 else x


def densenet121(pretrained: bool = False, **kwargs: Any) -> DenseNet:
    """A DenseNet of 121 layers, with ImageNet weights if `pretrained`."""
    return with_weights(DenseNet(121, **kwargs), "densenet121", pretrained)


def densenet161(pretrained: bool = False, **kwargs: Any) -> DenseNet:
    """A DenseNet of 161 layers, with ImageNet weights if `pretrained`."""
    return with_weights(DenseNet(161, **kwargs), "densenet161", pretrained)


def densenet169(pretrained: bool = False, **kwargs: Any) -> DenseNet:
    """A DenseNet of 169 layers, with ImageNet weights if `pretrained`."""
    return with_weights(DenseNet(169, **kwargs), "densenet169", pretrained)


def densenet201(pretrained: bool = False, **kwargs: Any) -> DenseNet:
    """A DenseNet of 201 layers, with ImageNet weights if `pretrained`."""
    return with_weights(DenseNet(201, **kwargs), "densenet201", pretrained)


def densenet264(pretrained: bool = False, **kwargs: Any) -> DenseNet:
    """A DenseNet of 264 layers, with ImageNet weights if `pretrained`."""
    return with_weights(DenseNet(264, **kwargs), "densenet264", pretrained)
