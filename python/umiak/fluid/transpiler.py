"""`fluid.transpiler`, but for its parameter servers."""

from .executor import memory_optimize, release_memory

__all__ = ["memory_optimize", "release_memory"]
