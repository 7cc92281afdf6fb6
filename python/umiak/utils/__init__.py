"""Helpers that belong to no other module."""

from .. import _namespace
from . import unique_name
from .deprecation import deprecated
from .install_check import require_version, run_check
from .lazy_import import try_import
from .structure import (
    assert_same_structure,
    flatten,
    is_sequence,
    map_structure,
    pack_sequence_as,
    to_sequence,
)

# One needs Tensor, which needs this package. The other is slow to import.
_namespace.defer(__name__, ["dlpack", "download"])
