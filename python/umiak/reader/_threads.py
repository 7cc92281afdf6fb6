"""Threads that work ahead of whoever iterates.

They are daemons, and meet their consumer only in SimpleQueues. Those take no lock that a thread
could be left holding, so neither an abandoned reader nor a blocked one can hang the exit.
"""

from __future__ import annotations

import itertools
import threading
import weakref
from collections.abc import Iterable, Iterator
from queue import SimpleQueue
from typing import Any, Callable, NamedTuple

_PARTING_SECONDS = 2.0


class _Outcome(NamedTuple):
    """What a call gave or raised, on its way to another thread."""

    value: Any = None
    error: BaseException | None = None

    def get(self) -> Any:
        if self.error is not None:
            raise self.error
        return self.value


def _attempt(function: Callable[[Any], Any], argument: Any) -> _Outcome:
    try:
        return _Outcome(function(argument))
    except BaseException as error:
        return _Outcome(error=error)


class _Producer(threading.Thread):
    def __init__(self, items: Iterator[Any], capacity: int) -> None:
        super().__init__(name="umiak reader", daemon=True)
        self._items, self._capacity, self._is_wanted = items, capacity, True
        self.ready: SimpleQueue[_Outcome] = SimpleQueue()
        self.taken: SimpleQueue[None] = SimpleQueue()

    def run(self) -> None:
        for count in itertools.count():
            if 0 < self._capacity <= count:
                self.taken.get()
            if not self._is_wanted:
                break
            self.ready.put(outcome := _attempt(next, self._items))
            if outcome.error is not None:
                break
        del self._items  # so that a generator's `finally` runs now

    def dismiss(self) -> None:
        """Waits briefly for the item at hand, since the next pass may use the same files."""
        self._is_wanted = False
        self.taken.put(None)
        if threading.current_thread() is not self:
            self.join(_PARTING_SECONDS)


class ReadAhead(Iterator[Any]):
    """Items of which a thread keeps up to `capacity` ready, or all if that is 0.

    An exception is raised in its turn. The thread ends when this is closed or dropped.
    """

    def __init__(self, items: Iterable[Any], capacity: int) -> None:
        self._producer, self._capacity = _Producer(iter(items), capacity), capacity
        self._producer.start()
        self.close = weakref.finalize(self, self._producer.dismiss)
        self.close.atexit = False

    def __next__(self) -> Any:
        if not self.close.alive:
            raise StopIteration
        outcome = self._producer.ready.get()
        if outcome.error is not None:
            self.close()
        self._producer.taken.put(None)
        return outcome.get()

    next = __next__

    def size(self) -> int:
        """How many items are ready."""
        return self._producer.ready.qsize()

    def capacity(self) -> int:
        """How many may be."""
        return self._capacity


def mapped(
    function: Callable[[Any], Any], items: Iterable[Any], threads: int, capacity: int
) -> Iterator[Any]:
    """`map`, in order, with the calls spread over threads."""
    tasks: SimpleQueue[tuple[Any, SimpleQueue[_Outcome]] | None] = SimpleQueue()
    is_wanted = True

    def work() -> None:
        while (task := tasks.get()) and is_wanted:
            item, reply = task
            reply.put(_attempt(function, item))

    def submit(item: Any) -> SimpleQueue[_Outcome]:
        reply: SimpleQueue[_Outcome] = SimpleQueue()
        tasks.put((item, reply))
        return reply

    try:
        for _ in range(threads):
            threading.Thread(target=work, name="umiak mapper", daemon=True).start()
        for reply in ReadAhead(map(submit, items), capacity and capacity + threads):
            yield reply.get().get()
    finally:
        is_wanted = False
        for _ in range(threads):
            tasks.put(None)
