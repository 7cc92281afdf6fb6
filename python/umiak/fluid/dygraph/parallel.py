"""Data parallelism, as 1.x's eager scripts set it up."""

from __future__ import annotations

from ...distributed import parallel
from ...distributed.parallel import DataParallel, ParallelEnv

__all__ = ["DataParallel", "Env", "ParallelEnv", "prepare_context"]

Env = ParallelEnv


def prepare_context(strategy: object = None) -> object:
    """Connects the job's ranks, and returns the strategy for `DataParallel`."""
    parallel.init_parallel_env()
    return strategy or ParallelEnv()
