"""InceptionV3."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ... import nn
from ..._C import Tensor
from ...tensor.manipulation import concat
from ..ops import ConvNormActivation
from ._parts import dropout, uniform_linear
from ._pretrained import with_weights

_ROW, _COLUMN = (1, 7), (7, 1)


def _conv(inputs: int, outputs: int, size: Any, stride: int = 1) -> nn.Layer:
    """It keeps the image's size, unless it strides."""
    sizes = size if isinstance(size, tuple) else (size, size)
    padding = [n // 2 for n in sizes] if stride == 1 else 0
    return ConvNormActivation(inputs, outputs, size, stride, padding)


class _Mixed(nn.Layer):
    """Branches side by side, and last a pool: of averages into `pooled` channels, or of maxima.

    A branch is a chain of convolutions, each (outputs, size) or (outputs, size, stride). A list
    of two that ends a chain is a fork.
    """

    def __init__(self, inputs: int, pooled: int | None, **branches: list[Any]) -> None:
        super().__init__()
        self._chains: list[list[list[str]]] = []
        for branch, steps in branches.items():
            channels, chain = inputs, []
            for number, step in enumerate(steps, 1):
                name = branch if len(steps) == 1 else f"{branch}_{number}"
                is_fork = isinstance(step, list)
                convs = dict(zip((f"{name}a", f"{name}b"), step)) if is_fork else {name: step}
                for key, conv in convs.items():
                    self.add_sublayer(key, _conv(channels, *conv))
                chain.append(list(convs))
                channels = step[0]
            self._chains.append(chain)
        self._chains.append([["branch_pool"]])
        if pooled is None:
            self.branch_pool: nn.Layer = nn.MaxPool2D(3, 2)
        else:
            self.branch_pool = nn.AvgPool2D(3, 1, 1, exclusive=False)
            self.branch_pool_conv = _conv(inputs, pooled, 1)
            self._chains[-1].append(["branch_pool_conv"])

    def forward(self, x: Tensor) -> Tensor:
        results = []
        for chain in self._chains:
            ends = [x]
            for step in chain:
                ends = [getattr(self, name)(*ends) for name in step]
            results += ends
        return concat(results, 1)


def _blocks() -> Iterator[nn.Layer]:
    for inputs, pooled in ((192, 32), (256, 64), (288, 64)):
        yield _Mixed(
            inputs,
            pooled,
            branch1x1=[(64, 1)],
            branch5x5=[(48, 1), (64, 5)],
            branch3x3dbl=[(64, 1), (96, 3), (96, 3)],
        )
    yield _Mixed(288, None, branch3x3=[(384, 3, 2)], branch3x3dbl=[(64, 1), (96, 3), (96, 3, 2)])
    for n in (128, 160, 160, 192):
        yield _Mixed(
            768,
            192,
            branch1x1=[(192, 1)],
            branch7x7=[(n, 1), (n, _ROW), (192, _COLUMN)],
            branch7x7dbl=[(n, 1), (n, _COLUMN), (n, _ROW), (n, _COLUMN), (192, _ROW)],
        )
    yield _Mixed(
        768,
        None,
        branch3x3=[(192, 1), (320, 3, 2)],
        branch7x7x3=[(192, 1), (192, _ROW), (192, _COLUMN), (192, 3, 2)],
    )
    fork = [(384, (1, 3)), (384, (3, 1))]
    for inputs in (1280, 2048):
        yield _Mixed(
            inputs,
            192,
            branch1x1=[(320, 1)],
            branch3x3=[(384, 1), fork],
            branch3x3dbl=[(448, 1), (384, 3), fork],
        )


class InceptionV3(nn.Layer):
    """Inception blocks whose large convolutions are factored. It was trained at 299x299."""

    def __init__(self, num_classes: int = 1000, with_pool: bool = True) -> None:
        super().__init__()
        self.num_classes = num_classes
        self.with_pool = with_pool
        self.inception_stem = nn.Sequential(
            ("conv_1a_3x3", _conv(3, 32, 3, 2)),
            ("conv_2a_3x3", ConvNormActivation(32, 32, 3, padding=0)),
            ("conv_2b_3x3", _conv(32, 64, 3)),
            ("max_pool", nn.MaxPool2D(3, 2)),
            ("conv_3b_1x1", _conv(64, 80, 1)),
            ("conv_4a_3x3", ConvNormActivation(80, 192, 3, padding=0)),
            ("last_pool", nn.MaxPool2D(3, 2)),
        )
        self.inception_block_list = nn.Sequential(*_blocks())
        if with_pool:
            self.avg_pool = nn.AdaptiveAvgPool2D(1)
        if num_classes > 0:
            self.dropout = dropout(0.2)
            self.fc = uniform_linear(2048, num_classes, 2048**-0.5)

    def forward(self, x: Tensor) -> Tensor:
        x = self.inception_block_list(self.inception_stem(x))
        x = self.avg_pool(x) if self.with_pool else x
        return self.fc(self.dropout(x.flatten(1))) if self.num_classes > 0 else x


def inception_v3(pretrained: bool = False, **kwargs: Any) -> InceptionV3:
    """An InceptionV3, with ImageNet weights if `pretrained`."""
    return with_weights(InceptionV3(**kwargs), "inception_v3", pretrained)
