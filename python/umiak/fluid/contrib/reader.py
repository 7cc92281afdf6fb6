"""`fluid.contrib.reader`."""

from __future__ import annotations

import os

from ...io.dataloader.sampler import in_batches
from ...reader.decorator import Reader
from ...utils._checks import insist

__all__ = ["distributed_batch_reader"]


def distributed_batch_reader(batch_reader: Reader) -> Reader:
    """This process's share of the batches, by PADDLE_TRAINER_ID and PADDLE_TRAINERS_NUM."""
    count = int(os.environ.get("PADDLE_TRAINERS_NUM", "1"))
    own = int(os.environ.get("PADDLE_TRAINER_ID", "0"))
    insist(0 <= own < count, f"there is no trainer {own} among {count}")
    return lambda: (group[own] for group in in_batches(batch_reader(), count, drop_last=True))
