"""`fleet`'s names for data parallelism."""

from __future__ import annotations

from typing import Any

from ...framework.program import in_dynamic_mode
from ...nn.layer.layers import Layer
from ..collectives import barrier
from ..groups import get_rank, get_world_size, init_parallel_env
from ..parallel import DataParallel

_HINTS = {
    "fuse_all_reduce_ops",
    "nccl_comm_num",
    "sync_nccl_allreduce",
    "without_graph_optimization",
    "build_strategy",
    "execution_strategy",
}


class DistributedStrategy:
    """How gradients travel. A strategy that umiak lacks, such as sharding, is an error."""

    find_unused_parameters = False
    fuse_grad_size_in_MB = 32
    last_comm_group_size_MB = 1

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "hybrid_configs":
            others = {key for key in value if key.endswith("_degree")} - {"dp_degree"}
            is_plain = all(value[key] == 1 for key in others)
        else:
            is_plain = not value or name in _HINTS or hasattr(type(self), name)
        if not is_plain:
            raise NotImplementedError(f"umiak has only data parallelism, and lacks fleet's {name}")
        super().__setattr__(name, value)


class PaddleCloudRoleMaker:
    """Says that the launcher's environment gives each process its role."""

    def __init__(self, is_collective: bool = False, **kwargs: Any) -> None:
        self._is_collective = is_collective


class Fleet:
    """`fleet`'s own functions are the methods of one of these."""

    def __init__(self) -> None:
        self._strategy = DistributedStrategy()

    def init(
        self,
        role_maker: PaddleCloudRoleMaker | None = None,
        is_collective: bool = False,
        strategy: DistributedStrategy | None = None,
        log_level: int | str = "INFO",
    ) -> Fleet:
        """Connects the ranks. In static mode, several are refused."""
        if not in_dynamic_mode() and get_world_size() > 1:
            raise NotImplementedError("umiak lacks fleet's static mode, and its parameter servers")
        self._strategy = strategy or self._strategy
        init_parallel_env()
        return self

    def distributed_model(self, model: Layer) -> Layer:
        """The model in a `DataParallel`, if there are several ranks."""
        if get_world_size() == 1:
            return model
        limits = self._strategy.fuse_grad_size_in_MB, self._strategy.last_comm_group_size_MB
        return DataParallel(model, None, *limits)

    def distributed_optimizer(self, optimizer: Any, strategy: Any = None) -> Any:
        """The optimizer itself, since the model averages the gradients."""
        self.init(strategy=strategy)
        return optimizer

    def worker_index(self) -> int:
        """This process's rank."""
        return get_rank()

    def worker_num(self) -> int:
        """How many ranks there are."""
        return get_world_size()

    def is_first_worker(self) -> bool:
        """Whether this is rank 0."""
        return get_rank() == 0

    def is_worker(self) -> bool:
        """True, since there are no servers."""
        return True

    def is_server(self) -> bool:
        """False, since there are no servers."""
        return False

    def barrier_worker(self) -> None:
        """Waits for the other ranks."""
        barrier()


_fleet = Fleet()
init, barrier_worker = _fleet.init, _fleet.barrier_worker
distributed_model, distributed_optimizer = _fleet.distributed_model, _fleet.distributed_optimizer
worker_index, worker_num = _fleet.worker_index, _fleet.worker_num
is_first_worker, is_worker, is_server = _fleet.is_first_worker, _fleet.is_worker, _fleet.is_server
