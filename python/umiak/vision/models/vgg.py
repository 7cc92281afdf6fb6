"""The VGG networks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Callable

from ... import nn
from ..._C import Tensor
from ...tensor._arguments import documented
from ._pretrained import with_weights


class VGG(nn.Layer):
    """Three linear layers on top of `features`, which must give 512 channels."""

    def __init__(self, features: nn.Layer, num_classes: int = 1000, with_pool: bool = True) -> None:
        super().__init__()
        self.features = features
        self.num_classes = num_classes
        self.with_pool = with_pool
        if with_pool:
            self.avgpool = nn.AdaptiveAvgPool2D(7)
        if num_classes > 0:
            self.classifier = nn.Sequential(
                *(nn.Linear(512 * 7 * 7, 4096), nn.ReLU(), nn.Dropout()),
                *(nn.Linear(4096, 4096), nn.ReLU(), nn.Dropout()),
                nn.Linear(4096, num_classes),
            )

    def forward(self, x: Tensor) -> Tensor:
        x = self.features(x)
        x = self.avgpool(x) if self.with_pool else x
        return self.classifier(x.flatten(1)) if self.num_classes > 0 else x


def make_layers(cfg: Sequence[int | str], batch_norm: bool = False) -> nn.Sequential:
    """A 3x3 convolution and a ReLU for each number of channels, and a max pool for each "M"."""
    layers: list[nn.Layer] = []
    channels = 3
    for item in cfg:
        if isinstance(item, str):
            layers.append(nn.MaxPool2D(2))
        else:
            layers.append(nn.Conv2D(channels, item, 3, padding=1))
            layers += [nn.BatchNorm2D(item), nn.ReLU()] if batch_norm else [nn.ReLU()]
            channels = item
    return nn.Sequential(*layers)


def _variant(*convolutions: int) -> Callable[..., VGG]:
    name, plan = f"vgg{sum(convolutions) + 3}", list[Any]()
    for count, channels in zip(convolutions, (64, 128, 256, 512, 512)):
        plan += [channels] * count + ["M"]

    def build(pretrained: bool = False, batch_norm: bool = False, **kwargs: Any) -> VGG:
        network = VGG(make_layers(plan, batch_norm), **kwargs)
        return with_weights(network, f"{name}_bn" if batch_norm else name, pretrained)

    return documented(build, name, f"A VGG of {name[3:]} layers, with ImageNet weights if asked.")


vgg11 = _variant(1, 1, 2, 2, 2)
vgg13 = _variant(2, 2, 2, 2, 2)
vgg16 = _variant(2, 2, 3, 3, 3)
vgg19 = _variant(2, 2, 4, 4, 4)
