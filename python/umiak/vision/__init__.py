"""Images: transforms, datasets and well-known networks."""

import typing as _typing

from . import datasets, models, ops, transforms
from .datasets import *
from .image import get_image_backend, image_load, set_image_backend
from .models import *
from .transforms import *


def __getattr__(name: str) -> _typing.Any:
    raise AttributeError(f"umiak lacks 'paddle.vision.{name}'")
