"""The Python snippets that users will paste."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [
    "README.md",
    *(f"docs/{page}.md" for page in ("gpu", "models", "old-code", "ragged", "training")),
]
SNIPPETS = [
    pytest.param(code, id=f"{page}-{number}")
    for page in PAGES
    for number, code in enumerate(
        re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)
    )
]


@pytest.mark.parametrize("code", SNIPPETS)
def test_snippet_runs_and_its_assertions_hold(code):
    assert "assert " in code
    run = subprocess.run(
        [sys.executable, "-m", "umiak", "-c", code], capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
