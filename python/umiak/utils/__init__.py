"""Helpers that belong to no other module."""

from . import unique_name
from .structure import (
    assert_same_structure,
    flatten,
    is_sequence,
    map_structure,
    pack_sequence_as,
    to_sequence,
)
