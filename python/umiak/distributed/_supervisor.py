"""Runs one rank under mpiexec, which would not say which rank failed, or how.

It is run by its path and needs only the standard library, so that it is small beside each rank.
"""

from __future__ import annotations

import contextlib
import json
import os
import signal
import subprocess
import sys
import threading

VARIABLE = "UMIAK_JOB"  # a folder with `settings.json`, in which the first failure is noted


def note_failure(rank: int, how: str) -> None:
    """For the launcher to report, if there is one."""
    try:
        with open(os.path.join(os.environ[VARIABLE], "failure"), "x", encoding="utf-8") as note:
            note.write(f"rank {rank} {how}")
    except FileExistsError:
        pass
    except (KeyError, OSError):
        print(f"umiak: rank {rank} {how}", file=sys.stderr, flush=True)


def _echo(pipe: int, log: int) -> None:
    while chunk := os.read(pipe, 1 << 16):
        os.write(log, chunk)
        os.write(sys.stdout.fileno(), chunk)


def _run_logged(command: list[str], path: str, echoes: bool) -> int:
    with open(path, "wb") as log:
        output = subprocess.PIPE if echoes else log
        rank = subprocess.Popen(command, stdout=output, stderr=subprocess.STDOUT, close_fds=False)
        if not rank.stdout:
            return rank.wait()
        echo = threading.Thread(
            target=_echo, args=(rank.stdout.fileno(), log.fileno()), daemon=True
        )
        echo.start()
        rank.wait()
        echo.join(1)  # the rank's children may hold the pipe open
        return rank.returncode


def main() -> int:
    with open(os.path.join(os.environ[VARIABLE], "settings.json"), encoding="utf-8") as file:
        settings = json.load(file)
    command, rank = (
        settings["command"],
        int(os.environ.get("PMI_RANK") or os.environ["OMPI_COMM_WORLD_RANK"]),
    )
    os.environ.update(settings["environments"][rank])
    signal.signal(signal.SIGINT, lambda *_: None)  # the rank gets it too, and ends this in turn
    if logs := settings["logs"]:
        status = _run_logged(command, os.path.join(logs, f"workerlog.{rank}"), rank == 0)
    else:
        status = subprocess.call(command, close_fds=False)  # MPI reaches mpiexec by a descriptor
    if status:
        how = f"ended with the status {status}"
        with contextlib.suppress(ValueError):
            how = f"was killed by {signal.Signals(-status).name}"
        note_failure(rank, how)
    return int(status != 0)


if __name__ == "__main__":
    sys.exit(main())
