"""Where 1.x also had `ProgramTranslator`."""

from .jit import ProgramTranslator

__all__ = ["ProgramTranslator"]
