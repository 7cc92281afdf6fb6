"""Builds umiak, then runs its tests and its benchmark's rows on a GPU, within a time limit.

It needs no network and installs nothing. It takes a C compiler, CMake and Ninja from PATH, and
NumPy, tqdm, SciPy, pytest, pytest-xdist and PyTorch from the Python that runs it. A stage that
fails or outlasts its share of the time does not stop the others.
"""

from __future__ import annotations

import argparse
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import time
import venv
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

Command = Sequence["str | Path"]

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build" / "gpu"
PYTHON = BUILD / "venv" / "bin" / "python"
SHARES = {"tests": 4, "bench": 3, "sanitizer": 2}  # of the time that the build leaves
MARGIN_SECONDS = 20  # for a stage to end, and for the summary
WORKERS = str(min(os.cpu_count() or 1, 12))
PYTEST: Command = [PYTHON, "-m", "pytest", "-p", "no:cacheprovider", "--tb=short", "-rf"]


def build() -> None:
    """Makes an environment that has umiak, and sees this Python's packages after it."""
    options = ["-DUMIAK_PYTHON=ON", "-DUMIAK_TESTS=ON", f"-DPython_EXECUTABLE={sys.executable}"]
    subprocess.run(["cmake", "-S", ROOT, "-B", BUILD, "-G", "Ninja", *options], check=True)
    subprocess.run(["ninja", "--quiet", "-C", BUILD], check=True)
    prefix = PYTHON.parents[1]
    venv.create(prefix, clear=True, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "posix_prefix", {"base": prefix}))
    stale = shutil.ignore_patterns("*.so", "__pycache__")
    shutil.copytree(ROOT / "python", packages, ignore=stale, dirs_exist_ok=True)
    shutil.copy(BUILD / f"_C{sysconfig.get_config_var('EXT_SUFFIX')}", packages / "umiak")
    shutil.copy(BUILD / "umiak", PYTHON.parent)
    (packages / "outer.pth").write_text("\n".join(sys.path[1:]) + "\n")


def commands(stage: str, device: str) -> list[Command]:
    """They run side by side. There are none if this machine lacks the stage's tool."""
    if stage == "tests":
        folders = ["tests/python", "tests/project", "tests/examples/test_examples_on_device.py"]
        return [
            ["ctest", "--test-dir", BUILD, "--output-on-failure", "-R", "ragged|device"],
            [*PYTEST, "-n", WORKERS, "-m", "device", *folders],
        ]
    if stage == "bench":
        own = ["--python", f"torch={sys.executable}"]
        peer = own if find_spec("torch") else ["--frameworks", "umiak"]
        return [[PYTHON, "bench/run.py", "--rows", "gpu", "--device", device, *peer]]
    if device != "gpu" or not shutil.which("compute-sanitizer"):
        return []
    sanitizer = ["compute-sanitizer", "--target-processes=all", "--error-exitcode=1"]
    kernels: Command = [*PYTEST, "-m", "slow", "tests/python/gpu/test_every_kernel.py"]
    tools = "memcheck", "racecheck", "initcheck", "synccheck"
    return [["env", "UMIAK_GPU_POOL=0", *sanitizer, f"--tool={tool}", *kernels] for tool in tools]


def outcome(process: subprocess.Popen[bytes], deadline: float) -> str:
    try:
        return "FAILED" if process.wait(deadline - time.monotonic()) else "passed"
    except subprocess.TimeoutExpired:
        return "OUT OF TIME"


def stop(process: subprocess.Popen[bytes]) -> None:
    """An interrupt comes first, on which pytest reports what it has run."""
    for number in (signal.SIGINT, signal.SIGKILL):
        if process.poll() is None:
            os.killpg(process.pid, number)
            outcome(process, time.monotonic() + 4)


def run(stage: Sequence[Command], device: str, seconds: float) -> list[str]:
    variables = {**os.environ, "UMIAK_TEST_DEVICE": f"{device}:0", "PYTHONUNBUFFERED": "1"}
    variables["OMP_NUM_THREADS"] = "1"  # the workers fill the cores
    deadline = time.monotonic() + seconds
    processes = [
        subprocess.Popen(command, cwd=ROOT, env=variables, start_new_session=True)
        for command in stage
    ]
    try:
        return [outcome(process, deadline) for process in processes]
    finally:
        for process in processes:
            stop(process)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stages", nargs="+", choices=list(SHARES), default=list(SHARES))
    parser.add_argument("--device", choices=["gpu", "opencl"], default="gpu")
    parser.add_argument("--seconds", type=float, default=600, help="for all, with the build")
    options = parser.parse_args()
    deadline = time.monotonic() + options.seconds - MARGIN_SECONDS
    try:
        build()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"the build failed: {error}")
    probe = f"import umiak; umiak.set_device('{options.device}')"
    if subprocess.run([PYTHON, "-c", probe]).returncode:
        sys.exit(f"umiak cannot use the device '{options.device}'")

    summary, passed = [], True
    for number, stage in enumerate(options.stages):
        share = SHARES[stage] / sum(SHARES[later] for later in options.stages[number:])
        print(f"== {stage}", flush=True)
        start = time.monotonic()
        outcomes = run(commands(stage, options.device), options.device, share * (deadline - start))
        passed &= set(outcomes) <= {"passed"}
        verdict = ", ".join(outcomes) or "left out: it needs CUDA and compute-sanitizer"
        summary.append(f"{stage}: {verdict} ({time.monotonic() - start:.0f} s)")
    print(*summary, sep="\n")
    sys.exit(not passed)


if __name__ == "__main__":
    main()
