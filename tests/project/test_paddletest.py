"""Paddle's API tests, if PADDLETEST names a checkout and their runner lies beside this one."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

RUNNER = Path(__file__).resolve().parents[3] / "shared" / "paddletest" / "run.py"
CHECKOUT = os.environ.get("PADDLETEST")
LEAST_PASSED = 3025


@pytest.mark.slow
@pytest.mark.skipif(not (CHECKOUT and RUNNER.exists()), reason="PaddleTest is not there")
def test_no_fewer_cases_pass():
    run = subprocess.run(
        [sys.executable, "-m", "umiak", RUNNER, CHECKOUT], capture_output=True, text=True
    )
    count = re.search(r"^paddletest: (\d+) of", run.stdout, re.MULTILINE)
    assert count, run.stderr
    assert int(count[1]) >= LEAST_PASSED, run.stdout
