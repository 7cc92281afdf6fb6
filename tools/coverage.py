"""Compares umiak's public names and signatures with those of a real Paddle.

usage: python tools/coverage.py PYTHON    where PYTHON is an interpreter that has Paddle

It writes docs/coverage.md, and prints each signature that would refuse or misread a Paddle call.
"""

from __future__ import annotations

import json
import pkgutil
import re
import subprocess
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from public_api import NO_DEFAULT, SOME_DEFAULT, Parameters, parameters

HERE = Path(__file__).resolve().parent
Modules = dict[str, dict[str, Parameters]]

# Known and accepted: the place of `name`; a format that follows from the rank; operands that
# Paddle refuses to leave out; parameters for its own use; and `perm` for `swapaxes`.
HARMLESS = re.compile(
    r"name is not at|data_format defaults to None|[xy] defaults to none"
    r"|lacks (dump_backward_graph_path|new_para_name_checker|perm|op_name|expected_\w+)$"
    r"|lacks (programs|persistable_vars)$"
)

INTRODUCTION = """\
# Coverage

Which public names of Paddle {version} umiak has: those in each module's `__all__`, and the members
of `Tensor` and `Layer`. Using one that it lacks raises an error that says so.
[Differences](differences.md) lists where a name that is present behaves otherwise.

`python tools/coverage.py PYTHON` writes this page, given an interpreter that has Paddle.
"""


def ask_paddle(python: str) -> tuple[str, Modules]:
    output = subprocess.check_output([python, HERE / "public_api.py"], text=True, timeout=300)
    answer = json.loads(output.splitlines()[-1])
    return answer["version"], answer["modules"]


def counterpart(module: str) -> Any:
    try:
        return pkgutil.resolve_name("umiak" + module.removeprefix("paddle"))
    except (AttributeError, ImportError):
        return None


def _paragraph(text: str) -> str:
    return textwrap.fill(text, 100, subsequent_indent="  ")


def page(version: str, modules: Modules) -> str:
    rows, partly, wholly = [], [], []
    present = listed = 0
    for module, names in sorted(modules.items()):
        ours = counterpart(module)
        lacking = sorted(name for name in names if ours is None or not hasattr(ours, name))
        if len(lacking) == len(names):
            wholly.append(f"- `{module}` ({len(names)})")
            continue
        present, listed = present + len(names) - len(lacking), listed + len(names)
        rows.append(f"| `{module}` | {len(names) - len(lacking)} | {len(names)} |")
        if lacking:
            partly.append(_paragraph(f"- **{module}**: `{'`, `'.join(lacking)}`"))
    total = sum(map(len, modules.values()))
    lines = [
        INTRODUCTION.format(version=version),
        "| Module | umiak has | Of |\n| --- | ---: | ---: |",
        *rows,
        f"| these modules together | {present} | {listed} |",
        f"| with the missing modules | {present} | {total} |",
        "\n## Missing names\n",
        *partly,
        "\n## Missing modules\n\nEach with its number of names.\n",
        *wholly,
    ]
    return "\n".join(lines) + "\n"


def mismatches(theirs: list[list[str]], ours: list[list[str]]) -> Iterator[str]:
    """umiak may take more than Paddle does: further parameters, or defaults where it has none."""
    defaults = {name: default for name, _, default in ours}
    kinds = {kind for _, kind, _ in ours}
    positional = [name for name, kind, _ in ours if kind.startswith("POSITIONAL")]
    for position, (name, kind, default) in enumerate(theirs):
        if kind.startswith("VAR_") or name == "self" or name.startswith("_"):
            continue
        if name not in defaults:
            if "VAR_KEYWORD" not in kinds:
                yield f"lacks {name}"
        elif kind.startswith("POSITIONAL") and positional[position : position + 1] != [name]:
            yield f"{name} is not at position {position}"
        elif default not in (NO_DEFAULT, SOME_DEFAULT, defaults[name]):
            yield f"{name} defaults to {defaults[name]}, not {default}"


def signature_report(modules: Modules) -> Iterator[str]:
    for module, names in sorted(modules.items()):
        namespace = counterpart(module)
        for name, theirs in sorted(names.items()):
            ours = parameters(getattr(namespace, name, None))
            if theirs and ours is not None:
                if module == "paddle.Tensor" and ours:
                    ours[0] = theirs[0]  # a method's first parameter is never named by a caller
                if found := [m for m in mismatches(theirs, ours) if not HARMLESS.match(m)]:
                    yield f"{module}.{name}: {'; '.join(found)}"


def main(python: str) -> None:
    version, modules = ask_paddle(python)
    (HERE.parent / "docs/coverage.md").write_text(page(version, modules), encoding="utf-8")
    print("\n".join(signature_report(modules)))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
