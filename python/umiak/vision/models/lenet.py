"""LeNet."""

from __future__ import annotations

from ... import nn
from ..._C import Tensor


class LeNet(nn.Layer):
    """A small network for gray 28x28 images."""

    def __init__(self, num_classes: int = 10) -> None:
        super().__init__()
        self.num_classes = num_classes
        self.features = nn.Sequential(
            nn.Conv2D(1, 6, 3, padding=1),
            nn.ReLU(),
            nn.MaxPool2D(2),
            nn.Conv2D(6, 16, 5),
            nn.ReLU(),
            nn.MaxPool2D(2),
        )
        if num_classes > 0:
            widths = (400, 120, 84, num_classes)
            self.fc = nn.Sequential(*map(nn.Linear, widths, widths[1:]))

    def forward(self, inputs: Tensor) -> Tensor:
        x = self.features(inputs)
        return self.fc(x.flatten(1)) if self.num_classes > 0 else x
