"""Layers."""

from . import functional, init, initializer, layer, utils
from .clip import *
from .decode import *
from .layer import *
from .parameter import *
