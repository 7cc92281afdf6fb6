"""`fluid.dygraph`: eager mode, as 1.x had it."""

from .base import guard
