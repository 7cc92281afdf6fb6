"""A process's place in its job, as its launcher left that in the environment."""

from __future__ import annotations

import os

# What Paddle's launcher, Open MPI, MPICH and Slurm call them.
_RANK = ("PADDLE_TRAINER_ID", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID")
_COUNT = ("PADDLE_TRAINERS_NUM", "OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS")
_RANK_ON_HOST = ("OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID")


def _first_of(names: tuple[str, ...], default: int) -> int:
    for name in names:
        if text := os.environ.get(name):
            if not text.strip().isdigit():
                raise ValueError(f"the environment's {name} must be a number, not {text!r}")
            return int(text)
    return default


def own_rank() -> int:
    return _first_of(_RANK, 0)


def rank_count() -> int:
    return _first_of(_COUNT, 1)


def own_card(cards: int) -> int:
    """The one that the launcher chose, or else the host's ranks take them in turn."""
    if rank_count() == 1 and "PADDLE_TRAINER_ID" not in os.environ:
        return 0
    return _first_of(("FLAGS_selected_gpus",), _first_of(_RANK_ON_HOST, 0) % max(cards, 1))
