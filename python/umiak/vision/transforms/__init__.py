"""Preparing and augmenting images: Pillow's, arrays of shape [H, W, C], and Tensors [C, H, W]."""

from . import functional, transforms
from .functional import *
from .transforms import *

__all__ = [*functional.__all__, *transforms.__all__]
