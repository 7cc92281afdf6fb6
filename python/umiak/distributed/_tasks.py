"""Communication that is under way.

Each step of it starts with a line of text that says what the rank is doing. MPI would hang or give
garbage where ranks disagree, and the lines turn that into an error which says how.
"""

from __future__ import annotations

import zlib
from collections.abc import Callable, Sequence
from typing import Any

from .._C import Tensor
from . import _mpi
from .groups import Group

_LINE = 128  # bytes
_LINE_TAG, _DATA_TAG, COLLECTIVE_TAG = range(3)


def _line(text: str) -> bytes:
    whole = text.encode()
    short = whole if len(whole) <= _LINE else b"%s... %08x" % (whole[:100], zlib.crc32(whole))
    return short.ljust(_LINE)


def buffer_of(x: Tensor) -> Any:
    """The bytes of a row-major tensor on the host."""
    return _mpi.job().mpi.buffer.fromaddress(x.data_ptr(), x._size * x.element_size())


class Task:
    """Gives its results only when it is waited for."""

    def __init__(self, group: Group, doing: str, finish: Callable[[], object] | None) -> None:
        self.targets: Sequence[Tensor] = ()  # that it will write
        self._group, self._doing, self._finish = group, doing, finish
        self._peers: Sequence[int] = ()  # whose lines it hears
        self._heard = bytearray()
        self._greeting: list[Any] = []
        self._requests: list[Any] = []
        self._held: object = None  # which owns the memory that they use
        self._errand: tuple[Sequence[int], _mpi.Errand, int] = ((), (group.id, None), 0)

    def _begin(self, awaited: Sequence[int], own: _mpi.Errand, theirs: _mpi.Errand) -> _mpi.Job:
        job = _mpi.job()
        job.started[own] += 1
        job.unfinished.append(self)
        self._errand = awaited, theirs, job.started[own]
        return job

    def _is_greeted(self) -> bool:
        if not all(request.Test() for request in self._greeting):
            return False
        peers, self._peers, self._greeting = self._peers, (), []
        for place, rank in enumerate(peers):
            if (theirs := self._heard[place * _LINE : (place + 1) * _LINE]) != _line(self._doing):
                raise RuntimeError(
                    f"rank {_mpi.job().rank} is at {self._doing}, "
                    f"but rank {rank} is at {theirs.decode(errors='replace').rstrip()}"
                )
        return True

    def _check(self, seconds: float) -> None:
        if (rank := _mpi.job().deserter(*self._errand)) is not None:
            raise RuntimeError(f"rank {rank} has ended, and will never come to {self._doing}")
        if self._group._timeout is not None and seconds > self._group._timeout:
            raise TimeoutError(f"{self._doing} took over {self._group._timeout:g} s")

    def is_completed(self) -> bool:
        """Whether `wait` would return at once. Asking also lets MPI get on with it."""
        return self._is_greeted() and all(request.Test() for request in self._requests)

    def wait(self) -> bool:
        """Finishes it."""
        if self._greeting or self._requests:
            job = _mpi.job()
            job.wait(self.is_completed, self._check)
            self._requests = []
        if _mpi.current and self in _mpi.current.unfinished:
            _mpi.current.unfinished.remove(self)
        finish, self._finish = self._finish, None
        if finish:
            finish()
        return True


def collective(
    group: Group,
    doing: str,
    waits: bool,
    start: Callable[[Any], Sequence[Any]] = lambda communicator: (),
    finish: Callable[[], object] | None = None,
) -> Task:
    """`start` gives MPI's requests. A rank that is alone skips it, so it must work in place."""
    task = Task(group, doing, finish)
    if communicator := group._communicator:
        job = task._begin(group.ranks, (group.id, None), (group.id, None))
        task._peers, task._heard = group.ranks, bytearray(_line(doing) * group.nranks)
        task._greeting = [communicator.Iallgather(job.mpi.IN_PLACE, task._heard)]
        if waits:
            job.wait(task._is_greeted, task._check)
        task._requests, task._held = list(start(communicator)), start
    if waits or not communicator:
        task.wait()
    return task


def message(
    group: Group, peer: int, x: Tensor, doing: str, finish: Callable[[], object] | None
) -> Task:
    """Sends x, which is row-major and on the host; or with `finish`, receives it."""
    place, task, communicator = (
        group._place_of(peer),
        Task(group, doing, finish),
        group._communicator,
    )
    if place == group.rank:
        raise ValueError(f"rank {peer} cannot send to itself")
    task._held = x
    if finish:
        task._begin([peer], (group.id, -1 - peer), (group.id, _mpi.job().rank))
        task._peers, task._heard = [peer], bytearray(_LINE)
        task._greeting = [communicator.Irecv(task._heard, place, _LINE_TAG)]
        task._requests = [communicator.Irecv(buffer_of(x), place, _DATA_TAG)]
    else:
        task._begin([peer], (group.id, peer), (group.id, -1 - _mpi.job().rank))
        task._heard = bytearray(_line(doing))
        task._greeting = [communicator.Isend(task._heard, place, _LINE_TAG)]
        task._requests = [communicator.Isend(buffer_of(x), place, _DATA_TAG)]
    return task
