"""Programs from eager code: tracing functions and layers, saving them, and loading them again."""

from .. import _namespace
from ._settings import (
    enable_to_static,
    ignore_module,
    not_to_static,
    set_code_level,
    set_verbosity,
)
from .saving import save
from .static_function import to_static
from .translated_layer import TranslatedLayer, load

__all__ = [
    "TranslatedLayer",
    "enable_to_static",
    "ignore_module",
    "load",
    "not_to_static",
    "save",
    "set_code_level",
    "set_verbosity",
    "to_static",
]

_namespace.defer(__name__, [], ProgramTranslator="_before_2_5", TracedLayer="_before_2_5")
