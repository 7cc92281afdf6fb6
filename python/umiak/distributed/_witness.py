"""Names a rank that is killed under mpiexec or srun, whose own messages may not."""

from __future__ import annotations

import contextlib
import os
import subprocess


class Witness:
    """A shell that speaks if its input ends without a line.

    It shares the rank's connection to mpiexec, which so learns of the death only afterwards. That
    kills the other ranks by their process groups, so their witnesses go too and say nothing.
    """

    def __init__(self, rank: int) -> None:
        script = f"read line || echo 'umiak: rank {rank} was killed, or crashed' >&2"
        self._shell: subprocess.Popen[bytes] | None = None
        with contextlib.suppress(OSError):  # the job can do without it
            self._shell = subprocess.Popen(
                ["/bin/sh", "-c", script], bufsize=0, stdin=subprocess.PIPE, close_fds=False
            )
        os.register_at_fork(after_in_child=self._forget)

    def _forget(self) -> None:
        """A forked child must not hold the input open."""
        if self._shell and self._shell.stdin:
            self._shell.stdin.close()

    def dismiss(self) -> None:
        if shell := self._shell:
            self._shell = None
            shell.communicate(b"\n")
