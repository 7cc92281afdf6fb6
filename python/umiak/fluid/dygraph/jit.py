"""Programs from eager code, under the names of 1.x."""

from ...jit import TranslatedLayer, load, not_to_static, save, to_static
from ...jit._before_2_5 import ProgramTranslator, TracedLayer

__all__ = [
    "ProgramTranslator",
    "TracedLayer",
    "TranslatedLayer",
    "declarative",
    "dygraph_to_static_func",
    "load",
    "not_to_static",
    "save",
]

declarative = dygraph_to_static_func = to_static
