"""What a transform is, and those that change an image's form.

The random transforms draw from `random` and `numpy.random` in Paddle's order, so a script that
seeds those sees the same augmentations.
"""

from __future__ import annotations

import numbers
from collections.abc import Sequence
from typing import Any, Callable, Optional

import numpy as np

from ..._C import Tensor
from . import functional as F

Keys = Optional[Sequence[str]]


def is_symbolic(img: F.Image) -> bool:
    """Whether the image is a variable of a program."""
    return isinstance(img, Tensor) and img._value_index is not None


class BaseTransform:
    """The base class. It takes an image, or a tuple whose first items `keys` describes.

    An item goes through the method for its key, such as `_apply_image` or `_apply_boxes`. Those may
    read `self.params`, which `_get_params` makes once for each call.
    """

    _draws_in_python = False

    def __init__(self, keys: Keys = None) -> None:
        self.keys = ("image",) if keys is None else keys
        if not isinstance(self.keys, (list, tuple)):
            raise ValueError(f"keys must be a list or a tuple, not {keys!r}")
        for key in self.keys:
            if not hasattr(self, f"_apply_{key}"):
                raise NotImplementedError(f"{type(self).__name__} cannot transform a {key!r}")
        self.params: Any = None

    def __class_getitem__(cls, kinds: object) -> type:
        return cls

    def _get_params(self, inputs: tuple[Any, ...]) -> Any:
        return None

    def _apply_image(self, img: F.Image) -> F.Image:
        raise NotImplementedError(f"{type(self).__name__} has no _apply_image method")

    def __call__(self, inputs: Any) -> Any:
        items = inputs if isinstance(inputs, tuple) else (inputs,)
        if self._draws_in_python and any(map(is_symbolic, items)):
            raise NotImplementedError(
                f"{type(self).__name__} would make one choice for every run of the program; "
                "apply it in the dataset"
            )
        self.params = self._get_params(items)
        results = [getattr(self, f"_apply_{key}")(item) for key, item in zip(self.keys, items)]
        results += items[len(results) :]
        return results[0] if len(results) == 1 else tuple(results)


class Compose:
    """Transforms, applied one after another."""

    def __init__(self, transforms: Sequence[Callable[[Any], Any]]) -> None:
        self.transforms = transforms

    def __call__(self, data: Any) -> Any:
        for transform in self.transforms:
            data = transform(data)
        return data

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.transforms})"


class ToTensor(BaseTransform):
    """`to_tensor`: bytes become float32 from 0 to 1."""

    def __init__(self, data_format: str = "CHW", keys: Keys = None) -> None:
        super().__init__(keys)
        self.data_format = data_format

    def _apply_image(self, img: F.Image) -> Tensor:
        return F.to_tensor(img, self.data_format)


class Normalize(BaseTransform):
    """`normalize`. As in Paddle, one number stands for three, so a gray image gets 3 channels."""

    def __init__(
        self,
        mean: Any = 0.0,
        std: Any = 1.0,
        data_format: str = "CHW",
        to_rgb: bool = False,
        keys: Keys = None,
    ) -> None:
        super().__init__(keys)
        self.mean, self.std = ([x] * 3 if isinstance(x, numbers.Real) else x for x in (mean, std))
        self.data_format = data_format
        self.to_rgb = to_rgb

    def _apply_image(self, img: F.Image) -> F.Image:
        return F.normalize(img, self.mean, self.std, self.data_format, self.to_rgb)


class Transpose(BaseTransform):
    """Reorders the axes, by default from HWC to CHW. A Pillow image becomes an array."""

    def __init__(self, order: Sequence[int] = (2, 0, 1), keys: Keys = None) -> None:
        super().__init__(keys)
        self.order = order

    def _apply_image(self, img: F.Image) -> F.Image:
        return (img if isinstance(img, Tensor) else np.atleast_3d(img)).transpose(self.order)
