"""Runs clang-tidy on each source that a CMake build folder compiles but does not generate."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def findings(build: Path, source: str) -> str:
    """What clang-tidy has against a source; nothing if it passes."""
    # The commands may be GCC's, with flags that Clang does not know.
    options = ["--quiet", "--extra-arg=-Wno-unused-command-line-argument"]
    # The default of 225,000 states for each function would take most of CI's time.
    limit = ["-Xclang", "-analyzer-config", "-Xclang", "max-nodes=40000"]
    options += [f"--extra-arg={word}" for word in limit]
    run = subprocess.run(
        ["clang-tidy", "-p", str(build), *options, source], capture_output=True, text=True
    )
    return run.stdout + run.stderr if run.returncode else ""


def main(build: Path) -> str:
    commands = json.loads((build / "compile_commands.json").read_text(encoding="utf-8"))
    files = {command["file"] for command in commands}
    sources = sorted(file for file in files if not Path(file).is_relative_to(build.resolve()))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return "".join(pool.map(lambda source: findings(build, source), sources))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) or 0)
