"""Starts and drives the processes in which the frameworks run."""

from __future__ import annotations

import json
import os
import select
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

PATIENCE_SECONDS = 120

# Settings that would favour or hobble one framework, or put another package in its place.
DROPPED = ("OPENBLAS_", "GOTO", "MKL_", "OMP_", "GOMP_", "KMP_", "MALLOC_", "PYTHONPATH")
THREAD_COUNTS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
NO_TELEMETRY = {"ORT_DISABLE_TELEMETRY": "1"}  # ONNX Runtime reports to its makers by default
NO_TF32 = {"NVIDIA_TF32_OVERRIDE": "0"}  # cuBLAS and cuDNN obey it, whatever a framework asks


class WorkerError(Exception):
    """A framework died or hung."""


def environment(threads: int) -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if not name.startswith(DROPPED)}
    return {**kept, **NO_TELEMETRY, **NO_TF32, **dict.fromkeys(THREAD_COUNTS, str(threads))}


def import_seconds(framework: str, python: Path) -> float:
    """Times `import framework` in a new process, leaving out the interpreter's own start."""
    code = f"from time import perf_counter as now; t = now(); import {framework}; print(now() - t)"
    output = subprocess.check_output(
        [python, "-I", "-W", "ignore", "-c", code], env=environment(1), timeout=PATIENCE_SECONDS
    )
    return float(output.split()[-1])


def cold_start(python: Path, *arguments: str | Path) -> tuple[float, int]:
    """Runs `cold_start.py`: the seconds from its launch to its result, and its peak memory."""
    command = [python, "-W", "ignore", Path(__file__).with_name("cold_start.py"), *arguments]
    launched = time.clock_gettime(time.CLOCK_MONOTONIC)  # one clock for all processes
    output = subprocess.check_output(command, env=environment(1), timeout=PATIENCE_SECONDS)
    ready, peak_bytes = output.split()[-2:]
    return float(ready) - launched, int(peak_bytes)


def figures(python: Path, *arguments: object) -> Any:
    """Runs a script of this folder's on one thread, and gives the JSON that it prints."""
    command, folder = [str(python), *map(str, arguments)], Path(__file__).parent
    return json.loads(
        subprocess.check_output(command, cwd=folder, env=environment(1), timeout=PATIENCE_SECONDS)
    )


class Worker:
    """A `worker.py` process. It is suspended between requests, since idle thread pools spin."""

    def __init__(self, framework: str, python: Path, threads: int) -> None:
        self.framework, self.python, self.threads = framework, python, threads
        self.process = self.start()

    def start(self) -> subprocess.Popen[bytes]:
        script = Path(__file__).with_name("worker.py")
        return subprocess.Popen(
            [self.python, "-W", "ignore", script, self.framework, str(self.threads)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            env=environment(self.threads),
            # If the harness is killed, the kernel hangs up on a suspended group of its own.
            preexec_fn=os.setpgrp,
        )

    def ask(self, *request: str) -> Any:
        """Calls a method of `worker.Service`: its name, then its arguments."""
        requests, replies = self.process.stdin, self.process.stdout
        assert requests is not None
        assert replies is not None
        self.process.send_signal(signal.SIGCONT)
        with suppress(BrokenPipeError):  # a dead worker shows below, as an empty reply
            requests.write(json.dumps(request).encode() + b"\n")
        if not select.select([replies], [], [], PATIENCE_SECONDS)[0]:
            raise WorkerError(f"{self.framework} hung on {list(request)}")
        reply = replies.readline()
        if not reply:
            raise WorkerError(f"{self.framework} died on {list(request)}")
        self.process.send_signal(signal.SIGSTOP)
        return json.loads(reply)

    def restart(self) -> None:
        self.close()
        self.process = self.start()
        self.ask("describe")  # its imports must not run beside another's turn

    def close(self) -> None:
        self.process.kill()
        self.process.communicate()
