"""The parent's side of the worker processes.

Each worker has one connection, and answers its tasks in order. The parent deals tasks in turn and
reads in the same turn, so batches keep their order with no queue, lock or thread in the parent.
"""

from __future__ import annotations

import collections
import contextlib
import itertools
import multiprocessing
import os
import pickle
import select
import signal
import sys
import time
import weakref
from collections.abc import Iterator
from multiprocessing.connection import Connection
from typing import Any, Callable, NoReturn

import numpy as np

from ...framework.program import building
from .collate import delivered, map_fields
from .fetcher import Fetcher, Signal
from .shared import Slot
from .worker import GRACE_SECONDS, Failure, Task, WorkerInfo, serve

_POLL_MILLISECONDS = 100

# A worker learns of its parent's death when the connection closes, so no child may keep a copy.
_parent_ends: weakref.WeakSet[Connection] = weakref.WeakSet()


def _close_parent_ends() -> None:
    for connection in _parent_ends:
        connection.close()


os.register_at_fork(after_in_child=_close_parent_ends)


class WorkerTraceback(Exception):
    """The cause of an exception that was raised in a worker: where it happened there."""


class _Worker:
    def __init__(
        self, fetcher: Fetcher, info: WorkerInfo, initialise: Any, depth: int, shares: bool
    ) -> None:
        self.name = f"DataLoader worker {info.id}"
        self.slots = [Slot() for _ in range(depth if shares else 0)]
        self.pending: collections.deque[int] = collections.deque()  # the slots of its tasks
        self.starts_pass = True
        self._turns = itertools.cycle(range(depth))
        context = multiprocessing.get_context("fork")  # so that the dataset need not be picklable
        self.connection, theirs = context.Pipe()
        _parent_ends.add(self.connection)
        arguments = (theirs, self.slots, fetcher, info, initialise)
        self.process = context.Process(target=serve, args=arguments, name=self.name, daemon=True)
        with theirs, building(None):
            self.process.start()
        self._readable = select.poll()
        self._readable.register(self.connection, select.POLLIN)

    def send(self, request: Any) -> None:
        self.pending.append(next(self._turns))
        message = pickle.dumps(Task(request, self.pending[-1], self.starts_pass))
        self.starts_pass = False
        with contextlib.suppress(ConnectionError):  # `receive` reports its death, in its turn
            self.connection.send_bytes(message)

    def receive(self, timeout: float) -> Any:
        """The answer to its oldest task."""
        start = time.monotonic()
        while not self._readable.poll(_POLL_MILLISECONDS):
            if not self.process.is_alive() and not self._readable.poll(0):
                self._report_death()
            if timeout and time.monotonic() - start > timeout:
                raise RuntimeError(f"{self.name} timed out: no batch came in {timeout} seconds")
        try:
            message = self.connection.recv_bytes()
        except (EOFError, OSError):
            self._report_death()
        slot, answer = self.pending.popleft(), pickle.loads(message)
        return self.slots[slot].load(answer) if self.slots else map_fields(delivered, answer)

    def _report_death(self) -> NoReturn:
        self.process.join(GRACE_SECONDS)
        code = self.process.exitcode or 0
        how = f"was ended by signal {-code}" if code < 0 else f"exited with status {code}"
        hint = ", as happens when memory runs out" if code == -signal.SIGKILL else ""
        raise RuntimeError(f"{self.name} (process {self.process.pid}) {how}{hint}") from None


def _dismiss(workers: list[_Worker], owner: int) -> None:
    if os.getpid() != owner:
        return
    for worker in workers:
        worker.connection.close()
    deadline = time.monotonic() + GRACE_SECONDS
    for worker in workers:
        worker.process.join(max(deadline - time.monotonic(), 0))
        worker.process.kill()
        worker.process.join()
        for slot in worker.slots:
            slot.close()
    workers.clear()


class Pool:
    """Worker processes, which last until `close` is called or the pool is dropped."""

    def __init__(
        self,
        fetcher: Fetcher,
        count: int,
        initialise: Callable[[int], object] | None,
        depth: int,
        shares_memory: bool,
    ) -> None:
        self._workers: list[_Worker] = []
        self._depth = depth
        self.close = weakref.finalize(self, _dismiss, self._workers, os.getpid())
        seed = int(np.random.randint(0, sys.maxsize))
        for number in range(count):
            info = WorkerInfo(number, count, fetcher.dataset, seed)
            self._workers.append(_Worker(fetcher, info, initialise, depth, shares_memory))

    def batches(self, requests: Iterator[Any], timeout: float) -> Iterator[Any]:
        """One pass. Each worker is kept `depth` tasks ahead."""
        for worker in self._workers:
            while worker.pending:  # left by a pass that was cut short
                worker.receive(timeout)
            worker.starts_pass = True
        turns: collections.deque[_Worker] = collections.deque()

        def deal(worker: _Worker) -> None:
            if (request := next(requests, Signal.END)) is not Signal.END:
                worker.send(request)
                turns.append(worker)

        for worker in self._workers * self._depth:
            deal(worker)
        while turns:
            worker = turns.popleft()
            answer = worker.receive(timeout)
            if isinstance(answer, Failure):
                raise answer.error from WorkerTraceback(f"in {worker.name}\n{answer.traceback}")
            if answer is not Signal.END:
                deal(worker)
                yield answer
