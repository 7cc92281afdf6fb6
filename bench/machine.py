"""The machine under the benchmark: its name, its cores, and the limits that `limits.c` finds."""

from __future__ import annotations

import os
import platform
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def describe() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = (
        re.search(r"^model name\s*: (.+)", cpuinfo.read_text(), re.M) if cpuinfo.exists() else None
    )
    name = model[1] if model else platform.processor() or "Unknown CPU"
    return f"{name}, {core_count()} cores, {platform.system()} {platform.machine()}"


def core_count() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    else:
        return os.cpu_count() or 1


@contextmanager
def pinned(cores: int) -> Iterator[None]:
    """Keeps this process, and those it starts, on its first `cores` cores. Only Linux can."""
    if sys.platform == "linux":
        allowed = os.sched_getaffinity(0)
        os.sched_setaffinity(0, sorted(allowed)[:cores])
        try:
            yield
        finally:
            os.sched_setaffinity(0, allowed)
    else:
        yield


class Limits:
    """Compiles `limits.c` into `folder`, and runs it."""

    def __init__(self, folder: Path) -> None:
        self.program = folder / "limits"
        compiler = shlex.split(os.environ.get("CC", "cc"))
        flags = ["-std=c11", "-O2", "-ffp-contract=fast", "-pthread", "-Wall", "-Wextra"]
        source = Path(__file__).with_name("limits.c")
        subprocess.run([*compiler, *flags, source, "-o", self.program], check=True)

    def flops_per_second(self, threads: int) -> float:
        return float(subprocess.check_output([self.program, str(threads)]))

    def bytes_per_second(self, threads: int, size: int) -> float:
        """The rate of streaming over `size` bytes, which is higher if they fit in a cache."""
        return float(subprocess.check_output([self.program, str(threads), str(size)]))
