"""Transforms that change pixels where they are."""

from __future__ import annotations

import random
from collections.abc import Sequence
from typing import Any, Callable, Union

import numpy as np

from ..._C import Tensor
from ...tensor._constants import randn, to_tensor
from . import _draws
from . import functional as F
from .base import BaseTransform, Keys

Spread = Union[float, Sequence[float]]


class _Jitter(BaseTransform):
    _draws_in_python = True
    _adjust: Callable[[F.Image, float], F.Image]
    _neutral, _lowest, _highest = 1.0, 0.0, float("inf")

    def __init__(self, value: Spread, keys: Keys = None) -> None:
        super().__init__(keys)
        if isinstance(value, Sequence):
            ends = list(value)
        else:
            ends = [max(self._neutral - value, self._lowest), self._neutral + value]
        if len(ends) != 2 or not self._lowest <= ends[0] <= ends[1] <= self._highest:
            raise ValueError(
                f"{type(self).__name__}: {value} does not give a range "
                f"between {self._lowest} and {self._highest}"
            )
        self.value = None if ends == [self._neutral] * 2 else ends

    def _apply_image(self, img: F.Image) -> F.Image:
        return self._adjust(img, random.uniform(*self.value)) if self.value else img


class BrightnessTransform(_Jitter):
    """`adjust_brightness`, by a random factor within `value` of 1, or from a (low, high) pair."""

    _adjust = staticmethod(F.adjust_brightness)


class ContrastTransform(_Jitter):
    """`adjust_contrast`, by a random factor within `value` of 1, or from a (low, high) pair."""

    _adjust = staticmethod(F.adjust_contrast)


class SaturationTransform(_Jitter):
    """`adjust_saturation`, by a random factor within `value` of 1, or from a (low, high) pair."""

    _adjust = staticmethod(F.adjust_saturation)


class HueTransform(_Jitter):
    """`adjust_hue`, by a random amount within `value` of 0, or from a (low, high) pair."""

    _adjust = staticmethod(F.adjust_hue)
    _neutral, _lowest, _highest = 0.0, -0.5, 0.5


class ColorJitter(BaseTransform):
    """The four random adjustments, in a random order."""

    _draws_in_python = True

    def __init__(
        self,
        brightness: Spread | None = 0,
        contrast: Spread | None = 0,
        saturation: Spread | None = 0,
        hue: Spread | None = 0,
        keys: Keys = None,
    ) -> None:
        super().__init__(keys)
        kinds = (BrightnessTransform, ContrastTransform, SaturationTransform, HueTransform)
        spreads = (brightness, contrast, saturation, hue)
        self._jitters = [kind(value) for kind, value in zip(kinds, spreads) if value is not None]

    def _apply_image(self, img: F.Image) -> F.Image:
        jitters = list(self._jitters)
        random.shuffle(jitters)
        for jitter in jitters:
            img = jitter(img)
        return img


class Grayscale(BaseTransform):
    """`to_grayscale`."""

    def __init__(self, num_output_channels: int = 1, keys: Keys = None) -> None:
        super().__init__(keys)
        self.num_output_channels = num_output_channels

    def _apply_image(self, img: F.Image) -> F.Image:
        return F.to_grayscale(img, self.num_output_channels)


class RandomErasing(BaseTransform):
    """With probability `prob`, paints a random rectangle.

    Its share of the area is in `scale`, and its height over its width in `ratio`. `value` is a
    number, one for each channel, or "random" for noise.
    """

    _draws_in_python = True

    def __init__(
        self,
        prob: float = 0.5,
        scale: Sequence[float] = (0.02, 0.33),
        ratio: Sequence[float] = (0.3, 3.3),
        value: Any = 0,
        inplace: bool = False,
        keys: Keys = None,
    ) -> None:
        super().__init__(keys)
        if isinstance(value, str) and value != "random":
            raise ValueError(f"the value is numbers or 'random', not {value!r}")
        self.prob = _draws.fraction("prob", prob)
        self.scale = _draws.interval("scale", scale)
        self.ratio = _draws.interval("ratio", ratio)
        self.value = value
        self.inplace = inplace
        _draws.fraction("scale", scale[1])

    def _paint(self, img: F.Image, height: int, width: int) -> Any:
        count = F.channel_count(img)
        if isinstance(self.value, str):
            if isinstance(img, Tensor):
                return randn([count, height, width]).astype(img.dtype)
            return np.random.normal(size=[height, width, count]) * 255
        color = np.ravel(self.value)
        if color.size not in (1, count):
            raise ValueError(f"the image has {count} channels, but the value is {self.value}")
        return to_tensor(color.reshape(-1, 1, 1), img.dtype) if isinstance(img, Tensor) else color

    def _apply_image(self, img: F.Image) -> F.Image:
        if random.random() >= self.prob:
            return img
        rows, columns = F.image_size(img)
        for height, width in _draws.rectangles(rows * columns, self.scale, self.ratio):
            if height < rows and width < columns:
                paint = self._paint(img, height, width)
                top = np.random.randint(0, rows - height + 1)
                left = np.random.randint(0, columns - width + 1)
                return F.erase(img, top, left, height, width, paint, self.inplace)
        return img
