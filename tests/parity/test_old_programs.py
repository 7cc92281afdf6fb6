"""fluid programs give what Paddle 1.8.5 gave for them. old/record.py says how to record that."""

import functools
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

OLD = Path(__file__).resolve().parent / "old"
CASES = [
    (script.stem.removeprefix("cases_"), name)
    for script in sorted(OLD.glob("cases_*.py"))
    for name in re.findall(r"^def case_(\w+)", script.read_text(encoding="utf-8"), re.MULTILINE)
]


@functools.cache
def results_of(script):
    command = [sys.executable, "-m", "umiak", OLD / "record.py", script]
    return json.loads(
        subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=300).stdout
    )


def close_to(recorded):
    if isinstance(recorded, list):
        return [close_to(item) for item in recorded]
    is_real = isinstance(recorded, float)
    return pytest.approx(recorded, rel=2e-4, abs=2e-5, nan_ok=True) if is_real else recorded


@pytest.mark.parametrize(("script", "name"), CASES)
def test_a_case_gives_what_paddle_gave(script, name):
    recorded = json.loads((OLD / f"{script}.json").read_text())[name]
    result = results_of(script)[name]
    for outcome in (recorded, result):
        assert not isinstance(outcome, dict), outcome["error"]
    assert result == close_to(recorded)
