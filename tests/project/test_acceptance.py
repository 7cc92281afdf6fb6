"""Paddle's own suites, run unmodified where they lie beside the checkout."""

import functools
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

SUITES = Path(__file__).resolve().parents[3] / "shared" / "acceptance"
pytestmark = pytest.mark.skipif(not SUITES.is_dir(), reason="the acceptance suites are not there")


@functools.cache
def run(suite):
    """Each suite gets a process of its own, since they leave global modes changed."""
    return subprocess.run(
        [sys.executable, "-m", "umiak", str(SUITES / suite), "-v"],
        capture_output=True,
        text=True,
        timeout=300,
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
    )


def edge_cases():
    source = (SUITES / "test_edges.py").read_text() if SUITES.is_dir() else ""
    return re.findall(r"^    def (test_\w+)", source, re.MULTILINE)


@pytest.mark.parametrize("name", ["diag", "fill_diagonal_tensor", "linspace", "math_op_patches"])
def test_suite(name):
    result = run(f"test_{name}.py")
    assert result.returncode == 0, result.stderr
    assert re.search(r"^Ran [1-9]\d* tests", result.stderr, re.MULTILINE)


@pytest.mark.parametrize("name", edge_cases())
def test_edge(name):
    log = run("test_edges.py").stderr
    assert re.search(rf"^{name} \(.*\) \.\.\. ok$", log, re.MULTILINE), log
