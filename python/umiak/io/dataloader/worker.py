"""What runs in a worker process."""

from __future__ import annotations

import contextlib
import dataclasses
import os
import pickle
import queue
import random
import signal
import threading
import time
import traceback
from collections.abc import Sequence
from multiprocessing.connection import Connection
from typing import Any, Callable, NamedTuple

import numpy as np

from ... import _C
from .fetcher import Fetcher
from .shared import Slot

GRACE_SECONDS = 1.0  # how long a dismissed worker may take over the batch in hand


@dataclasses.dataclass(frozen=True)
class WorkerInfo:
    """`dataset` is the worker's own copy. `seed` is common to all; each adds its `id` to it."""

    id: int
    num_workers: int
    dataset: Any
    seed: int


_info: WorkerInfo | None = None


def get_worker_info() -> WorkerInfo | None:
    """Which DataLoader worker this process is, or None if it is not one."""
    return _info


class Task(NamedTuple):
    request: Any
    slot: int
    starts_pass: bool


class Failure:
    """An exception on its way to the parent."""

    def __init__(self, error: Exception) -> None:
        self.traceback = traceback.format_exc()
        try:
            self.error = pickle.loads(pickle.dumps(error))
        except Exception:
            self.error = RuntimeError(f"{type(error).__name__}: {error}")


def _become_worker(info: WorkerInfo) -> None:
    global _info
    _info = info
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    _C.num_threads(1)
    _C.current_device("cpu")  # a forked child can use no other
    _C.seed(info.seed + info.id)
    random.seed(info.seed + info.id)
    np.random.seed(np.random.SeedSequence([info.id, info.seed]).generate_state(4))


def _listen(connection: Connection, inbox: queue.SimpleQueue[bytes | None]) -> None:
    """Takes tasks as they come, so that the parent never blocks on a worker that is sending.

    It also ends the process when the parent has gone, even if the dataset is stuck.
    """
    with contextlib.suppress(EOFError, OSError):
        while True:
            inbox.put(connection.recv_bytes())
    inbox.put(None)
    time.sleep(GRACE_SECONDS)
    os._exit(0)


def _answer(task: Task, fetcher: Fetcher, slots: Sequence[Slot]) -> Any:
    if task.starts_pass:
        fetcher.rewind()
    batch = fetcher.fetch(task.request)
    return slots[task.slot].store(batch) if slots else batch


def serve(
    connection: Connection,
    slots: Sequence[Slot],
    fetcher: Fetcher,
    info: WorkerInfo,
    initialise: Callable[[int], object] | None,
) -> None:
    """Answers each task in order, with a batch or a Failure, until the connection closes."""
    _become_worker(info)
    inbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(connection, inbox), daemon=True).start()
    while (message := inbox.get()) is not None:
        try:
            if initialise is not None:
                initialise(info.id)
                initialise = None
            answer = _answer(pickle.loads(message), fetcher, slots)
            reply = pickle.dumps(answer, pickle.HIGHEST_PROTOCOL)
        except Exception as error:
            reply = pickle.dumps(Failure(error))
        try:
            connection.send_bytes(reply)
        except OSError:
            return
