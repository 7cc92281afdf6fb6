"""Data parallelism, as 1.x's eager scripts set it up. With one rank there is nothing to share."""

from __future__ import annotations

from ...distributed import parallel
from ...distributed.parallel import ParallelEnv

__all__ = ["DataParallel", "Env", "ParallelEnv", "prepare_context"]

Env = ParallelEnv


def prepare_context(strategy: object = None) -> object:
    """Connects the job's ranks, and returns the strategy for `DataParallel`."""
    parallel.init_parallel_env()
    return strategy or ParallelEnv()


class DataParallel(parallel.DataParallel):
    """A layer whose gradients `apply_collective_grads` adds up over the ranks."""

    def apply_collective_grads(self) -> None:
        """Adds up the ranks' gradients."""
        parallel.need_one_rank("apply_collective_grads")
