"""A run with a batch for each of several places, which take turns and average their gradients."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from itertools import chain
from typing import Any, Callable

from .. import _C
from .._C import Tensor, ops
from ..framework.program import as_callback, building, program_of
from ..tensor.interop import real_tensor


class _Round(threading.local):
    """The run in progress: each pool's sums so far, and at the last turn the count of places."""

    sums: dict[object, Sequence[Tensor]] | None = None
    places = 0


_round = _Round()


def pooled(grads: Sequence[Tensor]) -> list[Tensor]:
    """The gradients; but in the last turn of `in_turns`, their means over all the turns."""

    def pool(*own: Tensor) -> Sequence[Tensor]:
        if _round.sums is None:
            return own
        before = _round.sums.get(pool)
        sums = [a + b for a, b in zip(before, own)] if before else own
        _round.sums[pool] = sums
        return [total / _round.places for total in sums] if _round.places else own

    return _C.program_call(program_of(grads[0])._handle, as_callback(pool), grads, grads)


def in_turns(places: int, run: Callable[[int], list[Tensor]]) -> list[list[Tensor]]:
    """What `run(place)` gives for each place. Place 0 goes last, and gets the mean gradients."""
    _round.sums = {}
    try:
        others = [run(place) for place in range(1, places)]
        _round.places = places
        return [run(0), *others]
    finally:
        _round.sums, _round.places = None, 0


def joined(batches: Sequence[Any]) -> Tensor:
    """The batches one after another, with their LoD."""
    tensors = [batch if isinstance(batch, Tensor) else real_tensor(batch) for batch in batches]
    levels = zip(*(tensor.recursive_sequence_lengths() for tensor in tensors))
    with building(None):
        rows = ops.concat(*(x if x.ndim else x[None] for x in tensors), 0)
        rows.set_recursive_sequence_lengths([list(chain(*level)) for level in levels])
    return rows
