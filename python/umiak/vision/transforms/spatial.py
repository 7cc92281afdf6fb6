"""Transforms that move pixels."""

from __future__ import annotations

import random
from collections.abc import Sequence
from typing import Any, Callable, Union

from ...tensor.random import rand, randint
from ...utils._checks import insist
from . import _draws
from . import functional as F
from .base import BaseTransform, Keys, is_symbolic

Size = Union[int, Sequence[int]]
Angles = Union[float, Sequence[float]]


class Resize(BaseTransform):
    """`resize`: to (height, width), or so that the shorter side is one number."""

    def __init__(self, size: Size, interpolation: str = "bilinear", keys: Keys = None) -> None:
        super().__init__(keys)
        insist(not isinstance(size, Sequence) or len(size) == 2, f"the size cannot be {size}")
        self.size = size
        self.interpolation = interpolation

    def _apply_image(self, img: F.Image) -> F.Image:
        return F.resize(img, self.size, self.interpolation)


class Pad(BaseTransform):
    """`pad`."""

    def __init__(
        self, padding: Size, fill: Any = 0, padding_mode: str = "constant", keys: Keys = None
    ) -> None:
        super().__init__(keys)
        self.padding = F.borders_of(padding, padding_mode)
        self.fill = fill
        self.padding_mode = padding_mode

    def _apply_image(self, img: F.Image) -> F.Image:
        return F.pad(img, self.padding, self.fill, self.padding_mode)


class CenterCrop(BaseTransform):
    """`center_crop`."""

    def __init__(self, size: Size, keys: Keys = None) -> None:
        super().__init__(keys)
        self.size = F.as_pair(size)

    def _apply_image(self, img: F.Image) -> F.Image:
        return F.center_crop(img, self.size)


class RandomCrop(BaseTransform):
    """A crop at a random place, after any `padding`. `pad_if_needed` grows a small image."""

    def __init__(
        self,
        size: Size,
        padding: Size | None = None,
        pad_if_needed: bool = False,
        fill: Any = 0,
        padding_mode: str = "constant",
        keys: Keys = None,
    ) -> None:
        super().__init__(keys)
        self.size = F.as_pair(size)
        self.padding = padding
        self.pad_if_needed = pad_if_needed
        self.fill = fill
        self.padding_mode = padding_mode

    def _slack(self, img: F.Image) -> list[int]:
        return [side - wanted for side, wanted in zip(F.image_size(img), self.size)]

    def _apply_image(self, img: F.Image) -> F.Image:
        if self.padding is not None:
            img = F.pad(img, self.padding, self.fill, self.padding_mode)
        if min(slack := self._slack(img)) < 0:
            if not self.pad_if_needed:
                raise ValueError(f"a crop of {self.size} exceeds the image's {F.image_size(img)}")
            img = F.pad(img, [max(-gap, 0) for gap in slack[::-1]], self.fill, self.padding_mode)
        if not any(slack := self._slack(img)):
            return img
        corner: Any = [
            randint(0, gap + 1, []) if is_symbolic(img) else random.randint(0, gap) for gap in slack
        ]
        return F.crop(img, corner[0], corner[1], *self.size)


class RandomResizedCrop(BaseTransform):
    """A random crop, resized. Its share of the area is in `scale`, and its aspect in `ratio`."""

    _draws_in_python = True

    def __init__(
        self,
        size: Size,
        scale: Sequence[float] = (0.08, 1.0),
        ratio: Sequence[float] = (3 / 4, 4 / 3),
        interpolation: str = "bilinear",
        keys: Keys = None,
    ) -> None:
        super().__init__(keys)
        self.size = F.as_pair(size)
        self.scale = _draws.interval("scale", scale)
        self.ratio = _draws.interval("ratio", ratio)
        self.interpolation = interpolation

    def _choose(self, rows: int, columns: int) -> tuple[int, int, int, int]:
        for width, height in _draws.rectangles(rows * columns, self.scale, self.ratio):
            if 0 < height <= rows and 0 < width <= columns:
                top = random.randint(0, rows - height)
                return top, random.randint(0, columns - width), height, width
        height = min(rows, max(round(columns / self.ratio[0]), 1))
        width = min(columns, max(round(rows * self.ratio[1]), 1))
        return (rows - height) // 2, (columns - width) // 2, height, width

    def _apply_image(self, img: F.Image) -> F.Image:
        part = F.crop(img, *self._choose(*F.image_size(img)))
        return F.resize(part, self.size, self.interpolation)


class _RandomFlip(BaseTransform):
    _flip: Callable[[F.Image], F.Image]

    def __init__(self, prob: float = 0.5, keys: Keys = None) -> None:
        super().__init__(keys)
        self.prob = _draws.fraction("prob", prob)

    def _apply_image(self, img: F.Image) -> F.Image:
        if is_symbolic(img):
            return (rand([]) < self.prob).where(self._flip(img), img)
        return self._flip(img) if random.random() < self.prob else img


class RandomHorizontalFlip(_RandomFlip):
    """Swaps left and right, with probability `prob`."""

    _flip = staticmethod(F.hflip)


class RandomVerticalFlip(_RandomFlip):
    """Swaps top and bottom, with probability `prob`."""

    _flip = staticmethod(F.vflip)


def _angles(name: str, given: Angles, lengths: Sequence[int] = (2,)) -> list[float]:
    ends = list(given) if isinstance(given, Sequence) else [-given, given]
    if len(ends) not in lengths or (not isinstance(given, Sequence) and given < 0):
        raise ValueError(f"{name} is a positive number or (low, high), not {given}")
    return ends


class RandomRotation(BaseTransform):
    """`rotate`, by a random angle within `degrees` of 0, or from a (low, high) pair."""

    _draws_in_python = True

    def __init__(
        self,
        degrees: Angles,
        interpolation: str = "nearest",
        expand: bool = False,
        center: Sequence[float] | None = None,
        fill: Any = 0,
        keys: Keys = None,
    ) -> None:
        super().__init__(keys)
        self.degrees = _angles("degrees", degrees)
        self.interpolation = interpolation
        self.expand = expand
        self.center = center
        self.fill = fill

    def _apply_image(self, img: F.Image) -> F.Image:
        angle = random.uniform(*self.degrees)
        return F.rotate(img, angle, self.interpolation, self.expand, self.center, self.fill)


class RandomAffine(BaseTransform):
    """`affine`, with each part drawn from its range.

    `translate` is the largest move, in fractions of the width and the height. `shear` is a range
    for x, and may go on with one for y.
    """

    _draws_in_python = True

    def __init__(
        self,
        degrees: Angles,
        translate: Sequence[float] | None = None,
        scale: Sequence[float] | None = None,
        shear: Angles | None = None,
        interpolation: str = "nearest",
        fill: Any = 0,
        center: Sequence[float] | None = None,
        keys: Keys = None,
    ) -> None:
        super().__init__(keys)
        if translate and (len(translate) != 2 or not all(0 <= part <= 1 for part in translate)):
            raise ValueError(f"translate is two fractions from 0 to 1, not {translate}")
        if scale and (len(scale) != 2 or min(scale) <= 0):
            raise ValueError(f"scale is two positive numbers, not {scale}")
        self.degrees = _angles("degrees", degrees)
        self.translate = translate
        self.scale = scale
        self.shear = None if shear is None else _angles("shear", shear, (2, 4))
        self.interpolation = interpolation
        self.fill = fill
        self.center = center

    def _apply_image(self, img: F.Image) -> F.Image:
        angle = random.uniform(*self.degrees)
        reach = [part * side for part, side in zip(self.translate or (), F.image_size(img)[::-1])]
        move = [int(random.uniform(-limit, limit)) for limit in reach] or [0, 0]
        scale = random.uniform(*self.scale) if self.scale else 1
        ends = self.shear or []
        shear = [*map(random.uniform, ends[::2], ends[1::2]), 0, 0][:2]
        return F.affine(img, angle, move, scale, shear, self.interpolation, self.fill, self.center)


class RandomPerspective(BaseTransform):
    """With probability `prob`, pulls each corner inwards, by up to `distortion_scale`."""

    _draws_in_python = True

    def __init__(
        self,
        prob: float = 0.5,
        distortion_scale: float = 0.5,
        interpolation: str = "nearest",
        fill: Any = 0,
        keys: Keys = None,
    ) -> None:
        super().__init__(keys)
        self.prob = _draws.fraction("prob", prob)
        self.distortion_scale = _draws.fraction("distortion_scale", distortion_scale)
        self.interpolation = interpolation
        self.fill = fill

    def get_params(self, width: int, height: int, distortion_scale: float) -> tuple[Any, Any]:
        """The corners, clockwise from the top left, and where they go."""

        def pulled(position: int, side: int) -> int:
            reach = int(distortion_scale * (side // 2)) + 1
            return int(random.uniform(side - reach, side) if position else random.uniform(0, reach))

        corners = [[0, 0], [width - 1, 0], [width - 1, height - 1], [0, height - 1]]
        return corners, [[pulled(x, width), pulled(y, height)] for x, y in corners]

    def _apply_image(self, img: F.Image) -> F.Image:
        if random.random() >= self.prob:
            return img
        height, width = F.image_size(img)
        start, end = self.get_params(width, height, self.distortion_scale)
        return F.perspective(img, start, end, self.interpolation, self.fill)
