"""Measures umiak against its peers, and prints the results as Markdown.

umiak runs in this interpreter's environment. The peers are installed under build/peers/ on first
use. Paddle 1.8, for the jieba row, needs a `python3.7` on PATH or named in PYTHON37, and is left
out otherwise. The inference rows have peers of their own, paddle32, onnxruntime and openvino, and
`--rows inference` runs those rows alone. `--rows gpu` runs the GPU rows, beside PyTorch; without a
GPU they are left out. The run fails if the frameworks' outputs disagree.
"""

from __future__ import annotations

import argparse
import dataclasses
import json
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import machine
import peers
from agreement import DisagreementError
from gpu_rows import DEVICE_ROWS
from inference_rows import INFERENCE_ROWS
from measure import (
    has_device,
    measure_cold_starts,
    measure_device_rows,
    measure_growth,
    measure_imports,
    measure_ranks,
    measure_rows,
)
from remote import WorkerError
from report import SUBJECT, TITLES, Report, markdown, takes_part
from rows import ROWS

IMPORT_ROW, COLD_START_ROW = "import", "cold start"
GPU_PREFIX = "GPU "
GROUPS = {
    "training": [*(row.name for row in ROWS), IMPORT_ROW],
    "inference": [*(row.name for row in INFERENCE_ROWS), COLD_START_ROW],
    "scaling": ["growth", "ranks"],
    "gpu": [GPU_PREFIX + row.name for row in DEVICE_ROWS["gpu"]],
}
ROUNDS, INFERENCE_ROUNDS, GPU_ROUNDS = 10, 5, 3
OLD_PADDLE, OLD_PADDLE_ROW = "fluid", "jieba"  # the only row that it takes part in


def selection(
    names: Sequence[str], groups: Mapping[str, Sequence[str]] | None = None
) -> Callable[[str], list[str]]:
    """Parses a list such as `tanh,matmul` into the names that contain any of its words.

    A group's name stands for its members.
    """

    def parse(text: str) -> list[str]:
        chosen = set()
        for word in text.split(","):
            part = word.strip().lower().replace("-", " ")
            matches = {name for name in names if part in name.lower().replace("-", " ")}
            matches.update((groups or {}).get(part, ()))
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
    rows = [name for group in GROUPS.values() for name in group]
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "--rows",
        type=selection(rows, GROUPS),
        default=rows,
        help=f"comma-separated names, or parts of names, of: {', '.join(rows)}; "
        f"or a group: {' or '.join(GROUPS)}",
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
    add(
        "--rounds",
        type=count,
        help=f"turns of each framework (default: {ROUNDS}, but {INFERENCE_ROUNDS} for inference "
        f"and {GPU_ROUNDS} on a GPU)",
    )
    add(
        "--device",
        choices=list(DEVICE_ROWS),
        default="gpu",
        help="where umiak runs the GPU rows. Beside opencl, PyTorch runs on one CPU core",
    )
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


def interpreters(report: Report, options: argparse.Namespace, inference: bool) -> dict[str, Path]:
    """The Python of each chosen framework that takes part in one group of rows."""
    given, pythons = {SUBJECT: Path(sys.executable), **dict(options.python)}, {}
    for name in options.frameworks:
        if not takes_part(name, inference):
            continue
        if name == OLD_PADDLE and OLD_PADDLE_ROW not in options.rows:
            continue
        try:
            pythons[name] = given.get(name) or peers.interpreter(name, peers.PEERS_FOLDER)
        except peers.AbsentError as absence:
            report.absences.append(str(absence))
    return pythons


def run_training(report: Report, options: argparse.Namespace) -> None:
    pythons, rounds = interpreters(report, options, inference=False), options.rounds or ROUNDS
    if pythons and (rows := [row for row in ROWS if row.name in options.rows]):
        for threads in options.threads:
            measure_rows(report, pythons, rows, threads, rounds)
    if IMPORT_ROW in options.rows:
        pythons.pop(OLD_PADDLE, None)
        measure_imports(report, pythons, rounds)


def run_inference(report: Report, options: argparse.Namespace) -> None:
    if not any(takes_part(name, inference=True) for name in options.frameworks):
        return
    try:
        peers.export_models(peers.MODELS_FOLDER)
    except peers.AbsentError as absence:
        report.absences.append(str(absence))
        return
    pythons = interpreters(report, options, inference=True)
    rounds = options.rounds or INFERENCE_ROUNDS
    if rows := [row for row in INFERENCE_ROWS if row.name in options.rows]:
        for threads in options.threads:
            measure_rows(report, pythons, rows, threads, rounds)
    if COLD_START_ROW in options.rows:
        measure_cold_starts(report, pythons, rounds)


def run_scaling(report: Report, options: argparse.Namespace) -> None:
    python = dict(options.python).get(SUBJECT, Path(sys.executable)).absolute()
    if SUBJECT in options.frameworks and "growth" in options.rows:
        measure_growth(report, python, peers.MODELS_FOLDER.exists())
    if SUBJECT in options.frameworks and "ranks" in options.rows:
        measure_ranks(report, python, 2 * (options.rounds or ROUNDS))


def run_gpu(report: Report, options: argparse.Namespace) -> None:
    given = {SUBJECT: Path(sys.executable), **dict(options.python)}
    if not has_device(given[SUBJECT], options.device):
        report.absences.append(f"The GPU rows are absent: umiak finds no {options.device} device.")
        return
    peer = "torch-cuda" if options.device == "gpu" else "torch"
    pythons = {
        name: given.get(name) or peers.interpreter(peer, peers.PEERS_FOLDER)
        for name in (SUBJECT, "torch")
        if name in options.frameworks
    }
    names = [name.removeprefix(GPU_PREFIX) for name in options.rows if name in GROUPS["gpu"]]
    measure_device_rows(report, pythons, options.device, names, options.rounds or GPU_ROUNDS)


def run(options: argparse.Namespace) -> None:
    report = Report(machine.describe())
    runners = {
        "training": run_training,
        "inference": run_inference,
        "scaling": run_scaling,
        "gpu": run_gpu,
    }
    for group, run_group in runners.items():
        if any(name in options.rows for name in GROUPS[group]):
            run_group(report, options)
    print(markdown(report))
    if options.json:
        options.json.write_text(json.dumps(dataclasses.asdict(report), indent=2) + "\n")
    if report.failures:
        sys.exit("\n".join(f"error: {failure}" for failure in report.failures))


if __name__ == "__main__":
    try:
        run(parse_arguments())
    except (DisagreementError, WorkerError, OSError, subprocess.SubprocessError) as error:
        sys.exit(f"error: {error}")
