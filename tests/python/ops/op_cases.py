"""All cases: those of op_table.py, and those that each cases_<family>.py adds to it."""

import importlib
from pathlib import Path

from op_table import CASES, ELEMENTWISE

__all__ = ["CASES", "ELEMENTWISE"]

for path in sorted(Path(__file__).parent.glob("cases_*.py")):
    importlib.import_module(path.stem)
