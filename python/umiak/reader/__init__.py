"""Readers, which came before datasets: functions that return an iterator over samples."""

from . import decorator
from .decorator import *

__all__ = decorator.__all__
