"""The high-level API: `Model`, its callbacks, and reports on a network."""

from . import callbacks
from .inspection import flops, summary
from .model import Model
