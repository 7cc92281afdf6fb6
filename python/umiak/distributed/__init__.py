"""Distributed training, for a job of one process."""

from .parallel import (
    DataParallel,
    ParallelEnv,
    barrier,
    get_rank,
    get_world_size,
    init_parallel_env,
    is_initialized,
)
