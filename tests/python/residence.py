"""The process's own memory, as Linux reports it."""

import re
from pathlib import Path

import pytest

STATUS = Path("/proc/self/status")
needs_proc = pytest.mark.skipif(not STATUS.exists(), reason="needs Linux's /proc")


def megabytes(field):
    return int(re.search(rf"{field}:\s*(\d+) kB", STATUS.read_text())[1]) / 1024
