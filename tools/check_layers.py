"""Checks that each folder under src/ includes only from itself and those before it."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ORDER = [
    "base",
    "tensor",
    "core",
    "ops",
    "autograd",
    "graph",
    "cpu",
    "gpu",
    "paddle",
    "python",
    "cli",
]
PUBLIC = "umiak"
INCLUDE = re.compile(r'\s*#\s*include\s*"([^"]+)"')


def violations(root: Path) -> Iterator[str]:
    """Yields a line for each include that points the wrong way."""
    for path in sorted([*root.glob("src/**/*.[ch]"), *root.glob("include/**/*.h")]):
        name = path.relative_to(root)
        folder = name.parts[1]
        if folder not in (PUBLIC, *ORDER):
            yield f"{name}: its folder has no place in the order"
            continue
        allowed = [PUBLIC] if folder == PUBLIC else [PUBLIC, *ORDER[: ORDER.index(folder) + 1]]
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            match = INCLUDE.match(line)
            if match and (match[1].split("/")[0] not in allowed or ".." in match[1]):
                yield f"{name}:{number}: {folder} may not include {match[1]}"


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path(__file__).resolve().parents[1])) or 0)
