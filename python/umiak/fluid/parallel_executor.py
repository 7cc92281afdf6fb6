"""`fluid.parallel_executor`."""

from .compiler import BuildStrategy, ExecutionStrategy
from .executor import ParallelExecutor

__all__ = ["BuildStrategy", "ExecutionStrategy", "ParallelExecutor"]
