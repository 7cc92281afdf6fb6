"""The process's one connection to MPI: starting it, waiting on it, and leaving it.

No wait blocks inside MPI. So a signal gets through, a waiting rank gives its core away, and one
that waits for a rank which has ended finds that out.
"""

from __future__ import annotations

import atexit
import os
import socket
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from .. import _C
from ..framework import ranks
from ._supervisor import VARIABLE, note_failure
from ._witness import Witness

_SPIN_SECONDS = 0.02  # covers the skew between ranks in a step, which a sleep would add to
_NAP_SECONDS = 0.0005
_MOST_THREADS = 1 << 20

# A group's number, and then None for a collective, r for a send to r, or -1 - r to receive from r.
Errand = tuple[int, "int | None"]


class Job:
    """All the ranks that were started together."""

    def __init__(self) -> None:
        try:
            import mpi4py
        except ImportError as error:
            raise ImportError("several ranks need MPI: pip install 'umiak[mpi]'") from error
        mpi4py.rc.finalize = False  # or a forked child would do that too
        self._finalizes = "mpi4py.MPI" not in sys.modules
        from mpi4py import MPI

        self.mpi: Any = MPI
        self.rank, self.count = MPI.COMM_WORLD.rank, MPI.COMM_WORLD.size
        self.started: Counter[Errand] = Counter()
        self.unfinished: list[Any] = []  # tasks, whose buffers MPI may still use
        self._pid = os.getpid()
        self._farewells: dict[int, Counter[Errand]] = {}
        self._post = MPI.COMM_WORLD.Dup()
        self._witness = None if VARIABLE in os.environ else Witness(self.rank)
        atexit.register(self._leave)
        if (self.rank, self.count) != (ranks.own_rank(), ranks.rank_count()):
            raise RuntimeError(
                f"the environment makes this rank {ranks.own_rank()} of {ranks.rank_count()}, but "
                f"MPI has {self.count}; start the job with `python -m umiak.distributed.launch`, "
                "or with the mpiexec or srun of the MPI that mpi4py uses"
            )
        self._end_all_on_failure()
        self._share_cores()

    def _end_all_on_failure(self) -> None:
        report = sys.excepthook

        def report_and_abort(kind: type[BaseException], error: BaseException, trace: Any) -> None:
            report(kind, error, trace)
            if os.getpid() == self._pid:
                self._dismiss_witness()
                note_failure(self.rank, f"failed with {kind.__name__}: {error}")
                sys.stdout.flush()
                time.sleep(0.2)  # for mpiexec to pass the output on
                self.mpi.COMM_WORLD.Abort(1)
                os._exit(1)  # MPICH's may return, and a farewell would then make the others fail

        sys.excepthook = report_and_abort

    def _dismiss_witness(self) -> None:
        if self._witness and os.getpid() == self._pid:
            self._witness.dismiss()

    def _share_cores(self) -> None:
        own = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else {0}
        host = socket.gethostname()
        everyone = self._post.allgather((host, own))
        sharers = sum(theirs == host and bool(cores & own) for theirs, cores in everyone)
        wanted = _C.num_threads()
        _C.num_threads(min(wanted, max(_C.num_threads(_MOST_THREADS) // sharers, 1)))

    def check_process(self) -> None:
        if os.getpid() != self._pid:
            raise RuntimeError("a forked process, such as a DataLoader's worker, is not a rank")

    def wait(self, is_done: Callable[[], bool], check: Callable[[float], None]) -> None:
        """`check` is given the seconds so far, now and then, and may raise."""
        start = time.monotonic()
        while not is_done():
            if (seconds := time.monotonic() - start) < _SPIN_SECONDS:
                os.sched_yield()
            else:
                check(seconds)
                time.sleep(_NAP_SECONDS)

    def deserter(self, among: Sequence[int], errand: Errand, number: int) -> int | None:
        """One of these ranks that has ended without starting the errand that many times."""
        self._read_post()
        gone = (rank for rank in among if rank in self._farewells)
        return next((rank for rank in gone if self._farewells[rank][errand] < number), None)

    def _read_post(self) -> bool:
        """Whether all the others have ended."""
        while letter := self._post.improbe():
            rank, started = letter.recv()
            self._farewells[rank] = started
        return len(self._farewells) == self.count - 1

    def _leave(self) -> None:
        self._dismiss_witness()
        if os.getpid() != self._pid or self.mpi.Is_finalized():
            return
        others = (rank for rank in range(self.count) if rank != self.rank)
        letters = [self._post.isend((self.rank, self.started), rank) for rank in others]
        self.wait(lambda: self._read_post() and self.mpi.Request.Testall(letters), lambda _: None)
        if self._finalizes:
            self.mpi.Finalize()


current: Job | None = None


def job() -> Job:
    global current
    if current is None:
        current = Job()
    current.check_process()
    return current
