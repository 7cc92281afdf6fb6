"""The ranks of a job, and groups of them."""

from __future__ import annotations

import itertools
import os
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from .. import _C
from ..framework import ranks
from . import _mpi

_numbers = itertools.count(1)
_groups: dict[int, Group] = {}


class ParallelEnv:
    """The rank, the number of ranks and their addresses, as the launcher set them."""

    def __init__(self) -> None:
        self.rank = self.local_rank = ranks.own_rank()
        self.world_size = self.nranks = ranks.rank_count()
        self.device_type = ""
        self.current_endpoint = os.environ.get("PADDLE_CURRENT_ENDPOINT", "")
        self.trainer_endpoints = os.environ.get("PADDLE_TRAINER_ENDPOINTS", "").split(",")

    @property
    def device_id(self) -> int:
        """The card that 'gpu' means in this rank."""
        return ranks.own_card(_C.device_count("gpu") if self.nranks > 1 else 0)

    dev_id = device_id


class Group:
    """Ranks that take part in a collective together. `rank` is -1 in a process outside it."""

    backend = "MPI"

    def __init__(self, id: int, members: Sequence[int], timeout: float | None = None) -> None:
        self.id, self.name, self.ranks = id, f"group_{id}", list(members)
        self.nranks = self.world_size = len(members)
        self.rank = self.get_group_rank(ranks.own_rank())
        self._timeout, self._twins = timeout, 0
        self._communicator: Any = None  # MPI's, unless there is nobody to talk to
        self._cards: dict[str, object] = {}  # NCCL's communicator for a device, or None

    def is_member(self) -> bool:
        """Whether this process belongs to it."""
        return self.rank >= 0

    def get_group_rank(self, rank: int) -> int:
        """The place in the group of one of the job's ranks, or -1."""
        return self.ranks.index(rank) if rank in self.ranks else -1

    def get_global_rank(self, rank: int) -> int:
        """The job's rank at that place in the group."""
        return self.ranks[rank]

    def _place_of(self, rank: int) -> int:
        if rank not in self.ranks:
            raise ValueError(f"rank {rank} is not in the group, which has {self.ranks}")
        return self.ranks.index(rank)

    def _twin(self) -> Group:
        """The same ranks, whose collectives keep an order of their own."""
        self._twins += 1
        twin = Group(hash((self.id, self._twins)), self.ranks, self._timeout)
        twin._communicator = self._communicator and self._communicator.Dup()
        return twin

    def __repr__(self) -> str:
        return f"rank: {self.rank}, nranks: {self.nranks}, id: {self.id}, ranks: {self.ranks}"


def init_parallel_env(nccl_config: object = None) -> Group | None:
    """Connects the job's ranks, and gives the group of all. With one there is nothing to connect.

    The ranks on one host then share out its cores.
    """
    if ranks.rank_count() == 1:
        return None
    if 0 not in _groups:
        world = Group(0, range(ranks.rank_count()))
        world._communicator = _mpi.job().mpi.COMM_WORLD.Dup()
        _groups[0] = world
    return _groups[0]


def is_initialized() -> bool:
    """Whether ranks are connected. As in Paddle, those of a one-process job never are."""
    return 0 in _groups


def is_available() -> bool:
    """True: only starting several ranks tells whether MPI is installed."""
    return True


def get_group(id: int = 0) -> Group:
    """The group with that number. 0 is the whole job."""
    if id in _groups:
        return _groups[id]
    if id != 0:
        raise ValueError(f"there is no group {id}")
    if ranks.rank_count() > 1:
        raise RuntimeError("the ranks are not connected; call init_parallel_env() first")
    return Group(0, [ranks.own_rank()])


def new_group(
    ranks: Sequence[int] | None = None,
    backend: str | None = None,
    timeout: timedelta = timedelta(minutes=30),
    nccl_comm_init_option: int = 0,
    nccl_config: object = None,
) -> Group:
    """Every rank of the job must call it, with the same ranks. `backend` is only a hint."""
    from ._tasks import collective

    world = get_group()
    members = world.ranks if ranks is None else sorted(set(ranks))
    for rank in members:
        world._place_of(rank)
    collective(world, f"new_group({members})", True)
    group = Group(next(_numbers), members, timeout.total_seconds())
    if world._communicator:
        joined = world._communicator.Split(group.is_member(), group.rank)
        group._communicator = joined if group.is_member() and group.nranks > 1 else None
    _groups[group.id] = group
    return group


def destroy_process_group(group: Group | None = None) -> None:
    """Forgets a group, or all of them. MPI itself stays up until the process ends."""
    if group is None:
        _groups.clear()
    else:
        _groups.pop(group.id, None)


def get_backend(group: Group | None = None) -> str:
    """'MPI'. Tensors on NVIDIA cards go through NCCL where that is installed."""
    return (group or get_group()).backend


def get_rank(group: Group | None = None) -> int:
    """This process's number in the job or the group, from 0."""
    return ranks.own_rank() if group is None else group.rank


def get_world_size(group: Group | None = None) -> int:
    """How many processes the job or the group has."""
    return ranks.rank_count() if group is None else group.nranks
