"""Paddle's own suites, run unmodified where they lie beside the checkout."""

import functools
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

SUITES = Path(__file__).resolve().parents[3] / "shared" / "acceptance"
pytestmark = pytest.mark.skipif(not SUITES.is_dir(), reason="the acceptance suites are not there")


@functools.cache
def run(suite, *runner):
    """Each suite gets a process of its own, since they leave global modes changed."""
    return subprocess.run(
        [sys.executable, "-m", "umiak", *runner, str(SUITES / suite), "-v"],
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


@pytest.mark.parametrize(("name", "cases"), [("diag", 7), ("linspace", 6)])
@pytest.mark.usefixtures("device")  # the suites find it by themselves
def test_the_operator_cases_run_on_the_accelerator(name, cases):
    result = run(f"test_{name}.py", Path(__file__).with_name("counted_cases.py"))
    assert result.returncode == 0, result.stderr
    counts = json.loads(result.stdout.splitlines()[-1])
    assert not [case for case, each in counts.items() if each["fallbacks"]]
    # The bfloat16 cases return before they check anything.
    checks = [case for case in counts if case.endswith("check_output") and "BF16" not in case]
    assert len(checks) == cases
    assert not [case for case in checks if not counts[case]["launches"]]


@pytest.mark.parametrize("name", edge_cases())
def test_edge(name):
    log = run("test_edges.py").stderr
    assert re.search(rf"^{name} \(.*\) \.\.\. ok$", log, re.MULTILINE), log
