"""ShuffleNetV2."""

from __future__ import annotations

from typing import Any

from ... import nn
from ..._C import Tensor
from ...nn import functional
from ...tensor.manipulation import concat
from ..ops import ConvNormActivation
from ._pretrained import with_weights

# For each scale: the channels of the three stages, and of the last convolution.
_CHANNELS = {
    0.25: (24, 48, 96, 512),
    0.33: (32, 64, 128, 512),
    0.5: (48, 96, 192, 1024),
    1.0: (116, 232, 464, 1024),
    1.5: (176, 352, 704, 1024),
    2.0: (224, 488, 976, 2048),
}
_BLOCKS_PER_STAGE = (4, 8, 4)
_ACTIVATIONS = {"relu": nn.ReLU, "swish": nn.Swish, None: None}


def _pointwise(inputs: int, outputs: int, activation: Any) -> nn.Layer:
    return ConvNormActivation(inputs, outputs, 1, activation_layer=activation)


def _depthwise(channels: int, stride: int) -> nn.Layer:
    return ConvNormActivation(channels, channels, 3, stride, groups=channels, activation_layer=None)


def _interleaved(left: Tensor, right: Tensor) -> Tensor:
    return functional.channel_shuffle(concat([left, right], 1), 2)


class _Block(nn.Sequential):
    def __init__(self, half: int, activation: Any) -> None:
        super().__init__(
            ("_conv_pw", _pointwise(half, half, activation)),
            ("_conv_dw", _depthwise(half, 1)),
            ("_conv_linear", _pointwise(half, half, activation)),
        )

    def forward(self, input: Tensor) -> Tensor:
        left, right = input.chunk(2, 1)
        return _interleaved(left, super().forward(right))


class _ShrinkingBlock(nn.Layer):
    def __init__(self, inputs: int, half: int, activation: Any) -> None:
        super().__init__()
        self._conv_dw_1 = _depthwise(inputs, 2)
        self._conv_linear_1 = _pointwise(inputs, half, activation)
        self._conv_pw_2 = _pointwise(inputs, half, activation)
        self._conv_dw_2 = _depthwise(half, 2)
        self._conv_linear_2 = _pointwise(half, half, activation)

    def forward(self, x: Tensor) -> Tensor:
        left = self._conv_linear_1(self._conv_dw_1(x))
        return _interleaved(left, self._conv_linear_2(self._conv_dw_2(self._conv_pw_2(x))))


class ShuffleNetV2(nn.Layer):
    """Each block works on half of the channels, then shuffles them. `act` may also be "swish"."""

    def __init__(
        self,
        scale: float = 1.0,
        act: str | None = "relu",
        num_classes: int = 1000,
        with_pool: bool = True,
    ) -> None:
        super().__init__()
        if scale not in _CHANNELS:
            raise NotImplementedError(f"the scale is one of {list(_CHANNELS)}, not {scale}")
        if act not in _ACTIVATIONS:
            raise RuntimeError(f"the activation is one of {list(_ACTIVATIONS)}, not {act!r}")
        self.scale = scale
        self.num_classes = num_classes
        self.with_pool = with_pool
        (*widths, last), activation, channels = _CHANNELS[scale], _ACTIVATIONS[act], 24
        self._conv1 = ConvNormActivation(3, channels, 3, 2, activation_layer=activation)
        self._max_pool = nn.MaxPool2D(3, 2, 1)
        for stage, (width, count) in enumerate(zip(widths, _BLOCKS_PER_STAGE), 2):
            self.add_sublayer(f"{stage}_1", _ShrinkingBlock(channels, width // 2, activation))
            for number in range(2, count + 1):
                self.add_sublayer(f"{stage}_{number}", _Block(width // 2, activation))
            channels = width
        self._last_conv = _pointwise(channels, last, activation)
        if with_pool:
            self._pool2d_avg = nn.AdaptiveAvgPool2D(1)
        self._body = list(self._sub_layers)
        if num_classes > 0:
            self._fc = nn.Linear(last, num_classes)

    def forward(self, inputs: Tensor) -> Tensor:
        x = inputs
        for name in self._body:
            x = getattr(self, name)(x)
        return self._fc(x.flatten(1)) if self.num_classes > 0 else x


def shufflenet_v2_x0_25(pretrained: bool = False, **kwargs: Any) -> ShuffleNetV2:
    """A ShuffleNetV2 at the scale 0.25, with ImageNet weights if `pretrained`."""
    return with_weights(ShuffleNetV2(0.25, **kwargs), "shufflenet_v2_x0_25", pretrained)


def shufflenet_v2_x0_33(pretrained: bool = False, **kwargs: Any) -> ShuffleNetV2:
    """A ShuffleNetV2 at the scale 0.33, with ImageNet weights if `pretrained`."""
    return with_weights(ShuffleNetV2(0.33, **kwargs), "shufflenet_v2_x0_33", pretrained)


def shufflenet_v2_x0_5(pretrained: bool = False, **kwargs: Any) -> ShuffleNetV2:
    """A ShuffleNetV2 at the scale 0.5, with ImageNet weights if `pretrained`."""
    return with_weights(ShuffleNetV2(0.5, **kwargs), "shufflenet_v2_x0_5", pretrained)


def shufflenet_v2_x1_0(pretrained: bool = False, **kwargs: Any) -> ShuffleNetV2:
    """A ShuffleNetV2 at the scale 1.0, with ImageNet weights if `pretrained`."""
    return with_weights(ShuffleNetV2(1.0, **kwargs), "shufflenet_v2_x1_0", pretrained)


def shufflenet_v2_x1_5(pretrained: bool = False, **kwargs: Any) -> ShuffleNetV2:
    """A ShuffleNetV2 at the scale 1.5, with ImageNet weights if `pretrained`."""
    return with_weights(ShuffleNetV2(1.5, **kwargs), "shufflenet_v2_x1_5", pretrained)


def shufflenet_v2_x2_0(pretrained: bool = False, **kwargs: Any) -> ShuffleNetV2:
    """A ShuffleNetV2 at the scale 2.0, with ImageNet weights if `pretrained`."""
    return with_weights(ShuffleNetV2(2.0, **kwargs), "shufflenet_v2_x2_0", pretrained)


def shufflenet_v2_swish(pretrained: bool = False, **kwargs: Any) -> ShuffleNetV2:
    """A ShuffleNetV2 with swish, with ImageNet weights if `pretrained`."""
    return with_weights(ShuffleNetV2(1.0, "swish", **kwargs), "shufflenet_v2_swish", pretrained)
