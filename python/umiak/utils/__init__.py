"""Helpers that belong to no other module."""

from . import unique_name
