"""Measures umiak against Paddle, PyTorch and NumPy, and prints the results as Markdown.

umiak runs in this interpreter's environment. The peers are installed under build/peers/ on first
use. Paddle 1.8, for the jieba row, needs a `python3.7` on PATH or named in PYTHON37, and is left
out otherwise. The run fails if the frameworks' outputs disagree.
"""

from __future__ import annotations

import argparse
import dataclasses
import json
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import machine
import peers
from agreement import DisagreementError
from measure import measure_imports, measure_rows
from remote import WorkerError
from report import SUBJECT, TITLES, Report, markdown
from rows import ROWS

PEERS_FOLDER = Path(__file__).resolve().parents[1] / "build" / "peers"
IMPORT_ROW = "import"
OLD_PADDLE, OLD_PADDLE_ROW = "fluid", "jieba"  # the only row that it takes part in


def selection(names: Sequence[str]) -> Callable[[str], list[str]]:
    """Parses a list such as `tanh,matmul` into the names that contain any of its words."""

    def parse(text: str) -> list[str]:
        chosen = set()
        for word in text.split(","):
            part = word.strip().lower().replace("-", " ")
            matches = {name for name in names if part in name.lower().replace("-", " ")}
            if not part or not matches:
                raise argparse.ArgumentTypeError(f"{word!r} is in none of: {', '.join(names)}")
            chosen |= matches
        return [name for name in names if name in chosen]

    return parse


def count(text: str) -> int:
    if not text.strip().isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)


def thread_counts(text: str) -> list[int]:
    counts = [count(word) for word in text.split(",")]
    if max(counts) > machine.core_count():
        raise argparse.ArgumentTypeError(f"this process has only {machine.core_count()} cores")
    return counts


def interpreter(text: str) -> tuple[str, Path]:
    framework, _, python = text.partition("=")
    if framework not in TITLES or not python:
        raise argparse.ArgumentTypeError(f"expected {'|'.join(TITLES)}=PATH, not {text!r}")
    return framework, Path(python).expanduser()


def parse_arguments() -> argparse.Namespace:
    rows = [*(row.name for row in ROWS), IMPORT_ROW]
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "--rows",
        type=selection(rows),
        default=rows,
        help=f"comma-separated names, or parts of names, of: {', '.join(rows)}",
    )
    add(
        "--frameworks",
        type=selection(list(TITLES)),
        default=list(TITLES),
        help=f"default: {','.join(TITLES)}",
    )
    add(
        "--threads",
        type=thread_counts,
        default=[1, 2][: machine.core_count()],
        help="comma-separated thread counts (default: 1,2)",
    )
    add("--rounds", type=count, default=10, help="turns of each framework (default: %(default)s)")
    add(
        "--python",
        type=interpreter,
        action="append",
        default=[],
        metavar="FRAMEWORK=PATH",
        help="use this interpreter for a framework, and install nothing for it; may be repeated",
    )
    add("--json", type=Path, metavar="FILE", help="also write every variant's time to FILE")
    return parser.parse_args()


def run(options: argparse.Namespace) -> None:
    given = {SUBJECT: Path(sys.executable), **dict(options.python)}
    report, pythons = Report(machine.describe()), {}
    for name in options.frameworks:
        if name == OLD_PADDLE and OLD_PADDLE_ROW not in options.rows:
            continue
        try:
            pythons[name] = given.get(name) or peers.interpreter(name, PEERS_FOLDER)
        except peers.AbsentError as absence:
            report.absences.append(str(absence))
    if rows := [row for row in ROWS if row.name in options.rows]:
        for threads in options.threads:
            measure_rows(report, pythons, rows, threads, options.rounds)
    if IMPORT_ROW in options.rows:
        pythons.pop(OLD_PADDLE, None)
        measure_imports(report, pythons, options.rounds)
    print(markdown(report))
    if options.json:
        options.json.write_text(json.dumps(dataclasses.asdict(report), indent=2) + "\n")


if __name__ == "__main__":
    try:
        run(parse_arguments())
    except (DisagreementError, WorkerError, OSError, subprocess.SubprocessError) as error:
        sys.exit(f"error: {error}")
