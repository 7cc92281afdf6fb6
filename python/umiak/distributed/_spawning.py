"""Runs a function in several ranks."""

from __future__ import annotations

import atexit
import os
import pickle
import queue
import sys
from collections.abc import Callable, Iterable
from multiprocessing import process
from multiprocessing import spawn as processes
from pathlib import Path
from typing import Any

from ..framework import ranks
from ._starting import Ranks, card_list
from ._supervisor import VARIABLE, note_failure

_HINTS = {"start_method", "backend", "started_port"}


class SpawnedRanks:
    """Once they are joined, `return_queues` has each rank's result."""

    def __init__(self, started: Ranks) -> None:
        self._ranks = started
        self._is_joined = False
        self.return_queues: list[queue.SimpleQueue[Any]] = [
            queue.SimpleQueue() for _ in range(started.count)
        ]

    def join(self, timeout: float | None = None) -> bool:
        """Whether all have ended in that time. If one failed, the error names it."""
        if not self._is_joined and self._ranks.wait(timeout):
            for rank, results in enumerate(self.return_queues):
                path = self._ranks.folder / f"result.{rank}"
                results.put(pickle.loads(path.read_bytes()) if path.exists() else None)
            self._ranks.close()
            self._is_joined = True
        return self._is_joined


def spawn(
    func: Callable[..., Any],
    args: Iterable[Any] = (),
    nprocs: int = -1,
    join: bool = True,
    daemon: bool = False,
    **options: Any,
) -> SpawnedRanks:
    """Calls `func(*args)` in `nprocs` new processes: by default one for each GPU, or just one.

    They import the main module again, so that must guard its work. `gpus="0,1"` gives them their
    cards. With `daemon` they end when this process does.
    """
    if unknown := options.keys() - _HINTS - {"gpus"}:
        raise ValueError(f"spawn does not take {', '.join(sorted(unknown))}")
    preparation = processes.get_preparation_data("rank")  # which refuses an unguarded main module
    del preparation["authkey"]
    call = pickle.dumps((preparation, pickle.dumps((func, tuple(args)))))
    started = Ranks(None if nprocs == -1 else nprocs, card_list(options.get("gpus")))
    (started.folder / "call").write_bytes(call)
    alias = "import umiak; umiak.install_as_paddle(); " * (
        sys.modules.get("paddle") is sys.modules["umiak"]
    )
    started.start(["-u", "-c", f"{alias}from {__name__} import run_rank; run_rank()"])
    spawned = SpawnedRanks(started)
    if join:
        spawned.join()
    else:
        atexit.register(started.stop if daemon else started.wait)
    return spawned


def run_rank() -> None:
    folder, rank = Path(os.environ[VARIABLE]), ranks.own_rank()
    try:
        preparation, call = pickle.loads((folder / "call").read_bytes())
        process.current_process()._inheriting = True  # type: ignore[attr-defined]
        processes.prepare(preparation)
        func, args = pickle.loads(call)
        del process.current_process()._inheriting  # type: ignore[attr-defined]
        (folder / f"result.{rank}").write_bytes(pickle.dumps(func(*args)))
    except Exception as error:
        note_failure(rank, f"failed with {type(error).__name__}: {error}")
        raise
