"""ResNet, ResNeXt and wide ResNet."""

from __future__ import annotations

from typing import Any, Callable

from ... import nn
from ..._C import Tensor
from ...tensor._arguments import documented
from ._pretrained import with_weights

_BLOCKS_BY_DEPTH = {
    18: (2, 2, 2, 2),
    34: (3, 4, 6, 3),
    50: (3, 4, 6, 3),
    101: (3, 4, 23, 3),
    152: (3, 8, 36, 3),
}


def _conv(
    inputs: int, outputs: int, size: int, stride: int = 1, groups: int = 1, dilation: int = 1
) -> nn.Layer:
    padding = size // 2 * dilation
    return nn.Conv2D(inputs, outputs, size, stride, padding, dilation, groups, bias_attr=False)


class BasicBlock(nn.Layer):
    """Two 3x3 convolutions, added to the input, which passes through `downsample` if given."""

    expansion = 1

    def __init__(
        self,
        inplanes: int,
        planes: int,
        stride: int = 1,
        downsample: nn.Layer | None = None,
        groups: int = 1,
        base_width: int = 64,
        dilation: int = 1,
        norm_layer: Callable[[int], nn.Layer] | None = None,
    ) -> None:
        super().__init__()
        if (groups, base_width, dilation) != (1, 64, 1):
            raise NotImplementedError("groups, base_width and dilation need a BottleneckBlock")
        norm = norm_layer or nn.BatchNorm2D
        self.conv1, self.bn1 = _conv(inplanes, planes, 3, stride), norm(planes)
        self.relu = nn.ReLU()
        self.conv2, self.bn2 = _conv(planes, planes, 3), norm(planes)
        self.downsample = downsample
        self.stride = stride

    def forward(self, x: Tensor) -> Tensor:
        y = self.bn2(self.conv2(self.relu(self.bn1(self.conv1(x)))))
        return self.relu(y + (x if self.downsample is None else self.downsample(x)))


class BottleneckBlock(nn.Layer):
    """As BasicBlock, with one narrow 3x3 convolution between two of 1x1."""

    expansion = 4

    def __init__(
        self,
        inplanes: int,
        planes: int,
        stride: int = 1,
        downsample: nn.Layer | None = None,
        groups: int = 1,
        base_width: int = 64,
        dilation: int = 1,
        norm_layer: Callable[[int], nn.Layer] | None = None,
    ) -> None:
        super().__init__()
        norm = norm_layer or nn.BatchNorm2D
        width, outputs = planes * base_width // 64 * groups, planes * self.expansion
        self.conv1, self.bn1 = _conv(inplanes, width, 1), norm(width)
        self.conv2, self.bn2 = _conv(width, width, 3, stride, groups, dilation), norm(width)
        self.conv3, self.bn3 = _conv(width, outputs, 1), norm(outputs)
        self.relu = nn.ReLU()
        self.downsample = downsample
        self.stride = stride

    def forward(self, x: Tensor) -> Tensor:
        y = self.relu(self.bn1(self.conv1(x)))
        y = self.bn3(self.conv3(self.relu(self.bn2(self.conv2(y)))))
        return self.relu(y + (x if self.downsample is None else self.downsample(x)))


class ResNet(nn.Layer):
    """Four stages of residual blocks. `width` is that of each of a first-stage block's `groups`."""

    def __init__(
        self,
        block: Any,
        depth: int = 50,
        width: int = 64,
        num_classes: int = 1000,
        with_pool: bool = True,
        groups: int = 1,
    ) -> None:
        super().__init__()
        if depth not in _BLOCKS_BY_DEPTH:
            raise KeyError(f"the depth is one of {list(_BLOCKS_BY_DEPTH)}, not {depth}")
        self.groups, self.base_width, self.inplanes = groups, width, 64
        self.num_classes = num_classes
        self.with_pool = with_pool
        self.conv1, self.bn1 = _conv(3, 64, 7, stride=2), nn.BatchNorm2D(64)
        self.relu = nn.ReLU()
        self.maxpool = nn.MaxPool2D(3, stride=2, padding=1)
        counts = _BLOCKS_BY_DEPTH[depth]
        self.layer1 = self._make_layer(block, 64, counts[0])
        self.layer2 = self._make_layer(block, 128, counts[1], stride=2)
        self.layer3 = self._make_layer(block, 256, counts[2], stride=2)
        self.layer4 = self._make_layer(block, 512, counts[3], stride=2)
        if with_pool:
            self.avgpool = nn.AdaptiveAvgPool2D(1)
        if num_classes > 0:
            self.fc = nn.Linear(self.inplanes, num_classes)

    def _make_layer(self, block: Any, planes: int, blocks: int, stride: int = 1) -> nn.Layer:
        inputs, outputs, shortcut = self.inplanes, planes * block.expansion, None
        if stride != 1 or inputs != outputs:
            shortcut = nn.Sequential(_conv(inputs, outputs, 1, stride), nn.BatchNorm2D(outputs))
        self.inplanes = outputs
        shared = (self.groups, self.base_width, 1, nn.BatchNorm2D)
        return nn.Sequential(
            block(inputs, planes, stride, shortcut, *shared),
            *(block(outputs, planes, 1, None, *shared) for _ in range(blocks - 1)),
        )

    def forward(self, x: Tensor) -> Tensor:
        x = self.maxpool(self.relu(self.bn1(self.conv1(x))))
        x = self.layer4(self.layer3(self.layer2(self.layer1(x))))
        x = self.avgpool(x) if self.with_pool else x
        return self.fc(x.flatten(1)) if self.num_classes > 0 else x


def _variant(name: str, depth: int, **shape: Any) -> Callable[..., ResNet]:
    def build(pretrained: bool = False, **kwargs: Any) -> ResNet:
        network = ResNet(BasicBlock if depth < 50 else BottleneckBlock, depth, **shape, **kwargs)
        return with_weights(network, name, pretrained)

    details = "".join(f", {key} {value}" for key, value in shape.items())
    return documented(
        build, name, f"A ResNet of depth {depth}{details}; ImageNet weights if asked."
    )


resnet18 = _variant("resnet18", 18)
resnet34 = _variant("resnet34", 34)
resnet50 = _variant("resnet50", 50)
resnet101 = _variant("resnet101", 101)
resnet152 = _variant("resnet152", 152)
resnext50_32x4d = _variant("resnext50_32x4d", 50, groups=32, width=4)
resnext50_64x4d = _variant("resnext50_64x4d", 50, groups=64, width=4)
resnext101_32x4d = _variant("resnext101_32x4d", 101, groups=32, width=4)
resnext101_64x4d = _variant("resnext101_64x4d", 101, groups=64, width=4)
resnext152_32x4d = _variant("resnext152_32x4d", 152, groups=32, width=4)
resnext152_64x4d = _variant("resnext152_64x4d", 152, groups=64, width=4)
wide_resnet50_2 = _variant("wide_resnet50_2", 50, width=128)
wide_resnet101_2 = _variant("wide_resnet101_2", 101, width=128)
