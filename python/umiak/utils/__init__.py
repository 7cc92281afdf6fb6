"""Helpers that belong to no other module."""

from .. import _namespace
from . import unique_name

_STRUCTURE = "assert_same_structure flatten is_sequence map_structure pack_sequence_as to_sequence"

# `import umiak` needs none of these.
_namespace.defer(
    __name__,
    ["dlpack", "download"],
    deprecated="deprecation",
    require_version="install_check",
    run_check="install_check",
    try_import="lazy_import",
    **dict.fromkeys(_STRUCTURE.split(), "structure"),
)
