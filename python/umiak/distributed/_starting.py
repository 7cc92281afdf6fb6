"""Starts a job's ranks on this machine, and ends them all when one fails."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from .. import _C
from . import _supervisor

_POLL_SECONDS, _GRACE_SECONDS = 0.05, 3


def _mpiexec() -> str:
    """The environment's own, which goes with the MPI library that mpi4py finds there."""
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    if found := shutil.which("mpiexec", path=path):
        return found
    raise FileNotFoundError("several ranks need mpiexec: pip install 'umiak[mpi]'")


def card_list(text: str | None) -> list[int]:
    words = [word.strip() for word in text.split(",")] if text else []
    if not all(word.isdecimal() for word in words):
        raise ValueError(f"the devices are numbers with commas between, not {text!r}")
    if any(int(word) >= _C.device_count("gpu") for word in words):
        raise ValueError(f"the devices {text} are asked for, among {_C.device_count('gpu')} GPUs")
    return list(map(int, words))


class Ranks:
    """`count` defaults to one for each card: those given, or else the machine's."""

    def __init__(self, count: int | None, cards: Sequence[int], logs: str | None = None) -> None:
        self.count = count if count is not None else len(cards) or _C.device_count("gpu") or 1
        if self.count < 1 or 0 < len(cards) < self.count:
            raise ValueError(
                f"{self.count} ranks cannot run" + f" on {len(cards)} cards" * bool(cards)
            )
        environments = [
            {"PADDLE_TRAINER_ID": str(rank), "PADDLE_TRAINERS_NUM": str(self.count)}
            for rank in range(self.count)
        ]
        for environment, card in zip(environments, cards):
            environment.update(FLAGS_selected_gpus=str(card), UMIAK_DEVICE=f"gpu:{card}")
        if logs:
            os.makedirs(logs, exist_ok=True)
        self._temporary = tempfile.TemporaryDirectory(prefix="umiak-job-")
        self.folder = Path(self._temporary.name)
        self._settings = {"environments": environments, "logs": logs and os.path.abspath(logs)}

    def start(self, arguments: Sequence[str]) -> None:
        """Each rank runs Python with these."""
        supervisor = [sys.executable, "-I", "-S", _supervisor.__file__]
        # In a file, since mpiexec would take a lone colon among the arguments for its own.
        settings = {**self._settings, "command": [sys.executable, *arguments]}
        (self.folder / "settings.json").write_text(json.dumps(settings), encoding="utf-8")
        self._process = subprocess.Popen(
            [_mpiexec(), "-n", str(self.count), *supervisor],
            env={**os.environ, _supervisor.VARIABLE: str(self.folder)},
        )

    def _failure(self) -> str:
        with contextlib.suppress(FileNotFoundError):
            return (self.folder / "failure").read_text(encoding="utf-8")
        status = self._process.poll()
        return f"mpiexec ended with the status {status}" if status else ""

    def stop(self) -> None:
        self._process.terminate()
        try:
            self._process.wait(_GRACE_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def wait(self, timeout: float | None = None) -> bool:
        """Whether they all ended in time. A failure is an error, and so stops the rest."""
        deadline = None if timeout is None else time.monotonic() + timeout
        try:
            while self._process.poll() is None and not self._failure():
                if deadline is not None and time.monotonic() >= deadline:
                    return False
                time.sleep(_POLL_SECONDS)
            if self._failure():
                with contextlib.suppress(subprocess.TimeoutExpired):
                    self._process.wait(1)  # for the rank's last words
                raise RuntimeError(self._failure())
        except BaseException:
            self.stop()
            raise
        return True

    def close(self) -> None:
        self._temporary.cleanup()
