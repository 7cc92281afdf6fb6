"""Averages a layer's gradients over the ranks while the backward pass goes on.

The first pass shows the order in which gradients arrive, and they are put into buckets in that
order. Later passes send each bucket as soon as it is full. Gradients that are row-sparse, or that
the first pass did not bring, go one by one at the end.
"""

from __future__ import annotations

import functools
import weakref
from collections.abc import Iterable, Sequence
from typing import Any

from .. import _C
from .._C import Tensor, ops
from ..autograd import no_grad
from ..framework import dtypes
from ._tasks import Task
from ._transfers import ReduceOp, reduced, stacked
from .groups import Group
from .objects import gathered

_ABSENT, _DENSE = -2, -1  # a gradient's kind is one of these, or its number of sparse rows


def _kind_of(gradient: Tensor | None) -> int:
    if gradient is None:
        return _ABSENT
    return _C.sparse_parts(gradient)[0]._size if gradient.is_selected_rows() else _DENSE


def _zeros(like: Tensor, shape: Sequence[int], dtype: Any = None) -> Tensor:
    return _C.to_device(ops.full(0, shape, dtype or like.dtype), _C.device_of(like))


def _send_dense(group: Group, name: str, parameters: Sequence[Tensor]) -> Task:
    bucket = _C.pack_gradients(parameters)
    store = functools.partial(_C.unpack_gradients, parameters)
    return reduced(group, name, False, bucket, ReduceOp.AVG, store, is_private=True)


def _average_rows(group: Group, name: str, parameter: Tensor, counts: Sequence[int]) -> None:
    ids = _zeros(parameter, [max(counts)], dtypes.int64)
    rows = _zeros(parameter, [max(counts), *parameter.shape[1:]])
    if own := counts[group.rank]:
        assert parameter.grad is not None
        ids[:own], rows[:own] = _C.sparse_parts(parameter.grad)
    joined: list[Tensor] = []

    def join(stack: Tensor) -> None:
        joined.append(ops.concat(*(part[:n] for part, n in zip(stack.unbind(), counts)), 0))

    for padded in ids, rows / group.nranks:
        stacked(group, name, True, padded, join)
    parameter.grad = _C.sparse_like(parameter, *joined)


def average_one_by_one(group: Group, parameters: Sequence[Tensor]) -> list[int]:
    """Gives the places of the parameters whose gradients are dense."""
    own = [_kind_of(parameter.grad) for parameter in parameters]
    tasks = {}
    with no_grad():
        for index, kinds in enumerate(zip(*gathered(own, group, "averaging gradients"))):
            if _DENSE in kinds:
                tasks[index] = _send_dense(group, f"gradient {index}", [parameters[index]])
            elif max(kinds) > _ABSENT:
                counts = [max(kind, 0) for kind in kinds]
                _average_rows(group, f"gradient {index}", parameters[index], counts)
    for task in tasks.values():
        task.wait()
    return list(tasks)


class _Pass:
    """One backward pass. It lasts only as long as that holds it, so a failed one leaves nothing."""

    def __init__(self, reducer: Reducer) -> None:
        self.reducer, self.buckets = reducer, reducer.buckets or []
        self.arrived: dict[int, None] = {}  # in order
        self.missing = [len(bucket) for bucket in self.buckets]
        self.tasks: list[Task] = []
        self.stale: set[int] = set()  # buckets that grew after they were sent

    def _send(self, number: int) -> Task:
        parameters = [self.reducer.parameters[index] for index in self.buckets[number]]
        return _send_dense(self.reducer.group, f"bucket {number} of gradients", parameters)

    def note(self, index: int) -> None:
        if (number := self.reducer.bucket_of.get(index)) is not None:
            self.missing[number] -= index not in self.arrived
            if number < len(self.tasks):
                self.stale.add(number)
        self.arrived[index] = None
        while len(self.tasks) < len(self.buckets) and not self.missing[len(self.tasks)]:
            self.tasks.append(self._send(len(self.tasks)))
        if self.tasks:
            self.tasks[-1].is_completed()

    def end(self, _: object) -> tuple[()]:
        reducer = self.reducer
        self.tasks += map(self._send, range(len(self.tasks), len(self.buckets)))
        for task in [*self.tasks, *map(self._send, sorted(self.stale))]:
            task.wait()
        loose = [i for i in range(len(reducer.parameters)) if i not in reducer.bucket_of]
        loose = [i for i in loose if not reducer.parameters[i].stop_gradient]
        parameters = [reducer.parameters[i] for i in loose]
        dense = [loose[i] for i in average_one_by_one(reducer.group, parameters)] if loose else []
        if reducer.buckets is None:
            order = gathered(list(self.arrived), reducer.group, "ordering gradients")[0]
            places = {index: place for place, index in enumerate(order)}
            reducer.fill_buckets(sorted(dense, key=lambda index: places.get(index, len(order))))
        return ()


class Reducer:
    def __init__(
        self, parameters: Sequence[Tensor], group: Group, megabytes: float, last_megabytes: float
    ) -> None:
        self.parameters, self.group = parameters, group
        self.buckets: list[list[int]] | None = None
        self.bucket_of: dict[int, int] = {}
        self._limits = megabytes * 2**20, last_megabytes * 2**20
        self._hooks: list[object] = []
        self._pass: weakref.ref[_Pass] | None = None

    def fill_buckets(self, order: Iterable[int]) -> None:
        """From the end: nothing is left to hide the last bucket behind, so that one is small."""
        buckets: list[list[int]] = []
        room, kind = 0.0, None
        for index in reversed(list(order)):
            p = self.parameters[index]
            if room <= 0 or kind != (p.dtype, _C.device_of(p)):
                room, kind = self._limits[not buckets], (p.dtype, _C.device_of(p))
                buckets.insert(0, [])
            buckets[0].append(index)
            room -= p._size * p.element_size()
        self.buckets = buckets
        self.bucket_of = {i: number for number, bucket in enumerate(buckets) for i in bucket}

    def watch(self, averages: bool) -> None:
        """Sets what the next backward passes do. A parameter may have been cast or thawed since."""
        for hook in self._hooks:
            _C.hook_remove(hook)
        note = functools.partial(_note, weakref.ref(self))
        self._hooks = [
            _C.hook_add(parameter, functools.partial(note, index), True)
            for index, parameter in enumerate(self.parameters)
            if averages and not parameter.stop_gradient
        ]


def _note(owner: weakref.ref[Reducer], index: int, _: object) -> tuple[()]:
    if reducer := owner():
        if not (current := reducer._pass and reducer._pass()):
            current = _Pass(reducer)
            reducer._pass = weakref.ref(current)
            _C.after_backward(current.end)
        current.note(index)
    return ()
