"""Runs test_every_kernel.py in a process of its own, and finds what it compiled."""

import os
import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
HOST_CODE = HERE.parents[2] / "src" / "gpu"
TOUR = HERE / "test_every_kernel.py"


def run_tests(*arguments, environment=os.environ, **variables):
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "-m", "", *arguments]
    return subprocess.run(
        command, env={**environment, **variables}, capture_output=True, text=True, timeout=3000
    )


def kernel_functions():
    """The host names each as "file.function"."""
    files = "|".join(path.stem for path in HOST_CODE.glob("kernels/*.cl"))
    code = "".join(path.read_text() for path in HOST_CODE.glob("*.[ch]"))
    return set(re.findall(rf'"((?:{files})\.(?![ch]"|cl")\w+)"', code))


def function_of(dump):
    return dump.name.partition("-")[0]


def take_tour(dumps, *options, **variables):
    """Checks that it passes and misses no function. Their sources are left in `dumps`."""
    done = run_tests(TOUR, *options, UMIAK_DUMP_KERNELS=str(dumps), **variables)
    assert done.returncode == 0, done.stdout + done.stderr
    assert set(map(function_of, dumps.iterdir())) == kernel_functions()
