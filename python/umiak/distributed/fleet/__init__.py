"""Paddle's `fleet`, for collective training in eager mode."""

from . import utils
from .collective import (
    DistributedStrategy,
    Fleet,
    PaddleCloudRoleMaker,
    barrier_worker,
    distributed_model,
    distributed_optimizer,
    init,
    is_first_worker,
    is_server,
    is_worker,
    worker_index,
    worker_num,
)
