"""Starts jobs as users do."""

import os
import shutil
import subprocess
import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
MPIEXEC = shutil.which("mpiexec", path=f"{sysconfig.get_path('scripts')}:{os.environ['PATH']}")
LAUNCH = [sys.executable, "-m", "umiak.distributed.launch"]

needs_mpi = pytest.mark.skipif(not (find_spec("mpi4py") and MPIEXEC), reason="MPI is not there")


def run(*command, timeout=120, **options):
    return subprocess.run(
        list(map(str, command)), capture_output=True, text=True, timeout=timeout, **options
    )


def launch(count, *arguments, **options):
    return run(*LAUNCH, "--nproc_per_node", count, *arguments, **options)


def assert_all_passed(done, count):
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("passed") == count
