"""Readers that run in processes of their own."""

from __future__ import annotations

import collections
import contextlib
import multiprocessing
import signal
import traceback
from collections.abc import Iterable, Iterator, Sequence
from multiprocessing.connection import Connection
from typing import Any, Callable

from ..framework.program import building
from ..io.dataloader.pool import _parent_ends

_Reader = Callable[[], Iterable[Any]]


def _serve(reader: _Reader, parent: Connection) -> None:
    """Sends each sample in a tuple of one, then None; or a traceback, as text."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent gets it too, and ends this process
    ending = None
    try:
        for sample in reader():
            parent.send((sample,))
    except Exception:
        ending = traceback.format_exc()
    with contextlib.suppress(ConnectionError):
        parent.send(ending)


def _samples_of(reader: _Reader, cleanup: contextlib.ExitStack) -> Callable[[], Any]:
    context = multiprocessing.get_context("fork")  # so that the reader need not be picklable
    ours, theirs = context.Pipe(duplex=False)
    _parent_ends.add(cleanup.enter_context(ours))
    process = context.Process(target=_serve, args=(reader, theirs), daemon=True)
    with theirs, building(None):
        process.start()
    cleanup.callback(process.join)
    cleanup.callback(process.kill)

    def receive() -> Any:
        try:
            message = ours.recv()
        except (EOFError, OSError):
            process.join()
            raise RuntimeError(f"a reader's process ended with status {process.exitcode}") from None
        if isinstance(message, str):
            raise ValueError(f"a reader failed in its process:\n{message}")
        return message

    return receive


def interleaved(readers: Sequence[_Reader]) -> Iterator[Any]:
    """A sample from each reader in turn, until all have ended."""
    with contextlib.ExitStack() as cleanup:
        turns = collections.deque(_samples_of(reader, cleanup) for reader in readers)
        while turns:
            if message := (receive := turns.popleft())():
                turns.append(receive)
                yield message[0]
