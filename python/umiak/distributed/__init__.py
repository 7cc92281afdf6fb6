"""Distributed training, for a job of one process."""

import typing as _typing

from .parallel import (
    DataParallel,
    ParallelEnv,
    barrier,
    get_rank,
    get_world_size,
    init_parallel_env,
    is_initialized,
)


def __getattr__(name: str) -> _typing.Any:
    raise AttributeError(f"umiak lacks 'paddle.distributed.{name}'")
