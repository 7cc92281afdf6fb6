"""Compiles GPU kernels through NVRTC, which needs no GPU.

    python tools/check_kernels.py [--arch 75,90] COMMAND...

runs the command, on any device, and then compiles each variant of a kernel that it launched. In
place of a command it takes a folder that UMIAK_DUMP_KERNELS has filled.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from umiak import _C


def complaints(sources: Iterable[Path], architectures: Sequence[int]) -> list[str]:
    """What NVRTC says of each source that it refuses for one of the architectures."""

    def complaint(source: Path) -> str:
        for architecture in architectures:
            try:
                _C.compile_for_cuda(source.read_text(encoding="utf-8"), architecture)
            except RuntimeError as error:
                return f"{source.name} for sm_{architecture}: {error}"
        return ""

    with ThreadPoolExecutor(_C.num_threads()) as pool:
        return [text for text in pool.map(complaint, sources) if text]


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--arch", default="90", help="compute capabilities, times ten")
    parser.add_argument("command", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    if not options.command:
        parser.error("a command or a folder is needed")
    with tempfile.TemporaryDirectory() as folder:
        status = 0
        if os.path.isdir(options.command[0]):
            folder = options.command[0]
        else:
            status = subprocess.call(
                options.command, env={**os.environ, "UMIAK_DUMP_KERNELS": folder}
            )
        sources = sorted(Path(folder).glob("*.cu"))
        found = complaints(sources, [int(number) for number in options.arch.split(",")])
    print(*found, f"NVRTC compiled {len(sources) - len(found)} of {len(sources)}", sep="\n")
    return status or int(bool(found) or not sources)


if __name__ == "__main__":
    sys.exit(main())
