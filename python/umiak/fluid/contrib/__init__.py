"""`fluid.contrib`: what 1.x offered beside its main layers."""

from . import layers
from .layers import *
