"""Every kernel function under Oclgrind, an interpreter of OpenCL that reports races, divergent
barriers and accesses out of bounds. Debian's package is oclgrind."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from tour import TOUR, run_tests, take_tour

# The `oclgrind` command preloads a library, which a loader that is opened at run time passes by.
DRIVERS = [Path(root, "lib/oclgrind/liboclgrind-rt-icd.so") for root in ("/usr", "/usr/local")]
DRIVER = next((path for path in DRIVERS if path.exists()), None)
WATCHED = {
    "OCL_ICD_VENDORS": str(DRIVER),
    "OCLGRIND_DATA_RACES": "1",
    "OCLGRIND_MAX_ERRORS": "5",
    "OCLGRIND_BUILD_OPTIONS": "-fno-inline",  # inlining leaves an intrinsic that Oclgrind lacks
    "UMIAK_TEST_DEVICE": "opencl:0",
    "UMIAK_GPU_POOL": "0",
    "UMIAK_KERNEL_CACHE": "off",
}

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not DRIVER, reason="Oclgrind is not there")]


def test_no_kernel_is_reported(tmp_path):
    take_tour(tmp_path, **WATCHED)


@pytest.mark.parametrize(
    ("sabotage", "report"),
    [
        ("-Dbarrier=mem_fence", "data race"),
        ("-Dget_local_id(axis)=(get_local_id(axis)-1)", "Invalid (read|write)"),
    ],
)
def test_a_broken_kernel_is_reported(sabotage, report):
    options = {**WATCHED, "OCLGRIND_BUILD_OPTIONS": f"-fno-inline {sabotage}"}
    done = run_tests(TOUR, "-k", "transposes", **options)
    assert done.returncode == 1, done.stderr
    assert re.search(report, done.stdout), done.stdout


@pytest.mark.skipif(not shutil.which("valgrind"), reason="Valgrind is not there")
def test_the_driver_is_not_called_on_freed_state_at_exit():
    code = "import umiak; print(umiak.ones([2], device='opencl').tolist())"
    command = ["valgrind", "-q", "--undef-value-errors=no", sys.executable, "-c", code]
    done = subprocess.run(command, env={**os.environ, **WATCHED}, capture_output=True, text=True)
    assert done.stdout == "[1.0, 1.0]\n"
    assert "Invalid write" not in done.stderr
