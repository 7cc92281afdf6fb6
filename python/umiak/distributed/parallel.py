"""A process's place in its job. Anything that would need to reach another rank is refused."""

from __future__ import annotations

import contextlib
import os
from typing import Any

from .._C import Tensor
from ..nn.layer.layers import Layer

# What Paddle's launcher, Open MPI and MPICH call them.
_RANK = ("PADDLE_TRAINER_ID", "OMPI_COMM_WORLD_RANK", "PMI_RANK")
_WORLD_SIZE = ("PADDLE_TRAINERS_NUM", "OMPI_COMM_WORLD_SIZE", "PMI_SIZE")


def _from_environment(names: tuple[str, ...], default: int) -> int:
    for name in names:
        if text := os.environ.get(name):
            if not text.strip().isdigit():
                raise ValueError(f"the environment's {name} must be a number, not {text!r}")
            return int(text)
    return default


class ParallelEnv:
    """The rank, the number of ranks and their addresses, as the launcher set them."""

    def __init__(self) -> None:
        self.rank = self.local_rank = _from_environment(_RANK, 0)
        self.world_size = self.nranks = _from_environment(_WORLD_SIZE, 1)
        self.device_id = self.dev_id = 0
        self.device_type = ""
        self.current_endpoint = os.environ.get("PADDLE_CURRENT_ENDPOINT", "")
        self.trainer_endpoints = os.environ.get("PADDLE_TRAINER_ENDPOINTS", "").split(",")


def _refuse_group(group: object) -> None:
    if group is not None:
        raise NotImplementedError("umiak lacks process groups")


def get_rank(group: None = None) -> int:
    """This process's number in the job, from 0."""
    _refuse_group(group)
    return ParallelEnv().rank


def get_world_size(group: None = None) -> int:
    """How many processes the job has."""
    _refuse_group(group)
    return ParallelEnv().world_size


def need_one_rank(caller: str, group: None = None) -> None:
    """Refuses a job of several ranks, each of which would otherwise train alone, unnoticed."""
    if (count := get_world_size(group)) > 1:
        raise NotImplementedError(
            f"{caller}: the environment asks for {count} ranks, but umiak trains in one process"
        )


def init_parallel_env(nccl_config: object = None) -> None:
    """Connects the job's ranks. With one there is nothing to connect."""
    need_one_rank("init_parallel_env")


def is_initialized() -> bool:
    """Whether ranks are connected. As in Paddle, those of a one-process job never are."""
    return False


def barrier(group: None = None) -> None:
    """Waits for the other ranks."""
    need_one_rank("barrier", group)


class DataParallel(Layer):
    """A layer whose gradients are averaged over the ranks. Its state is that of the inner layer."""

    def __init__(
        self,
        layers: Layer,
        strategy: object = None,
        comm_buffer_size: float = 25,
        last_comm_buffer_size: float = 1,
        find_unused_parameters: bool = False,
        group: None = None,
    ) -> None:
        need_one_rank("DataParallel", group)
        super().__init__(f"{layers.full_name()}_data_parallel")
        self._layers = layers
        self.find_unused_parameters = find_unused_parameters

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        return self._layers(*inputs, **kwargs)

    def no_sync(self) -> contextlib.AbstractContextManager[None]:
        """A block in which gradients stay local."""
        return contextlib.nullcontext()

    def scale_loss(self, loss: Tensor) -> Tensor:
        """The loss, divided by the number of ranks."""
        return loss

    def state_dict(self, *args: Any, **kwargs: Any) -> Any:
        return self._layers.state_dict(*args, **kwargs)

    def set_state_dict(self, *args: Any, **kwargs: Any) -> Any:
        return self._layers.set_state_dict(*args, **kwargs)

    set_dict = load_dict = set_state_dict
