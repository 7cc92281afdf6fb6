"""Takes the measurements: checks that the frameworks agree on a row, then times them in turn."""

from __future__ import annotations

import math
import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import agreement
import machine
from gpu_rows import COPY, DEVICE_ROWS
from inference_rows import DETECTOR, INFERENCE_ROWS
from predictors import OPENERS
from remote import Worker, WorkerError, cold_start, figures, import_seconds
from report import SUBJECT, TITLES, ColdStart, DeviceTable, Growth, Report, Result, Table
from rows import SCALE, Row
from worker import COUNTED_TURN_CALLS, inputs

IMPORT_TURN_SECONDS = 0.5  # a quick import is repeated, to meet the machine at its best
HAS_MPI = "import importlib.util as u; print(int(bool(u.find_spec('mpi4py'))))"
BEYOND_CACHES = 512 << 20  # bytes

Entrant = tuple[Worker, str]  # a framework and one of its variants


def measure_rows(
    report: Report, pythons: dict[str, Path], rows: Sequence[Row], threads: int, rounds: int
) -> None:
    """Adds the table for one thread count to `report`."""
    with machine.pinned(threads), TemporaryDirectory() as folder, ExitStack() as stack:
        scratch, workers = Path(folder), []
        for framework, python in pythons.items():
            workers.append(stack.enter_context(closing(Worker(framework, python, threads))))
            report.versions[framework] = workers[-1].ask("describe")

        limits = machine.Limits(scratch)
        peak = limits.flops_per_second(threads)
        table = Table(threads, peak, limits.bytes_per_second(threads, BEYOND_CACHES))
        table.inference = rows[0] in INFERENCE_ROWS
        for row in rows:
            entrants = [(w, variant) for w in workers for variant in w.ask("variants", row.name)]
            if SUBJECT in pythons and not any(w.framework == SUBJECT for w, _ in entrants):
                absence = (
                    f"umiak is absent from the row {row.name}, whose package is not installed."
                )
                report.absences += [absence] * (absence not in report.absences)
            check_outputs(row, entrants, scratch / "outputs.npz")
            result = Result(row.name, row.work, best_medians(row, entrants, rounds))
            if row.flops:
                result.limit_seconds = row.flops / peak
            elif row.traffic:
                result.limit_seconds = row.traffic / limits.bytes_per_second(threads, row.traffic)
            table.results.append(result)
            print(f"threads {threads}, {result.summary()}", file=sys.stderr)
        report.tables.append(table)


def has_device(python: Path, kind: str) -> bool:
    with closing(Worker(SUBJECT, python, 1)) as worker:
        return worker.ask("use_device", kind) is not None


def measure_device_rows(
    report: Report, pythons: dict[str, Path], kind: str, names: Sequence[str], rounds: int
) -> None:
    """Adds the table for an accelerator. Time on one is scarce, so it goes on if a row fails."""
    table = DeviceTable()
    with TemporaryDirectory() as folder, ExitStack() as stack:
        workers = []
        for framework, python in pythons.items():
            worker = stack.enter_context(closing(Worker(framework, python, 1)))
            if model := worker.ask("use_device", kind):
                table.devices[framework] = f"{worker.ask('describe')} on {model}"
                workers.append(worker)
            else:
                report.absences.append(f"{TITLES[framework]} in {python} finds no GPU.")
        rows = [row for row in DEVICE_ROWS[kind] if workers and row.name in names]
        if any(row.traffic for row in rows) and COPY not in names:
            rows.insert(0, DEVICE_ROWS[kind][0])
        for row in rows:
            try:
                entrants = [(w, each) for w in workers for each in w.ask("variants", row.name)]
                check_outputs(row, entrants, Path(folder, "outputs.npz"))
                result = Result(row.name, row.work, best_medians(row, entrants, rounds))
            except (agreement.DisagreementError, WorkerError) as error:
                report.failures.append(str(error))
                print(f"{kind}, {error}", file=sys.stderr)
                for worker in workers:
                    worker.restart()
                    worker.ask("use_device", kind)
                continue
            if row.name == COPY:
                table.bytes_per_second = row.traffic / min(
                    min(variants.values()) for variants in result.seconds.values()
                )
            if row.traffic and table.bytes_per_second:
                result.limit_seconds = row.traffic / table.bytes_per_second
            table.results.append(result)
            print(f"{kind}, {result.summary()}", file=sys.stderr)
    report.device_table = table if table.results else None


def check_outputs(row: Row, entrants: Sequence[Entrant], path: Path) -> None:
    """Compares every entrant with the last, which is a peer whenever one takes part."""
    reference = None
    for worker, variant in reversed(entrants):
        worker.ask("save_outputs", row.name, variant, str(path))
        with np.load(path) as saved:
            outputs = list(saved.values())
        name = f"{worker.framework} {variant}".strip()
        reference = reference or (name, outputs)
        subject = f"{row.name}, {name} against {reference[0]}"
        agreement.check(subject, outputs, reference[1], row.tolerance)


def best_medians(row: Row, entrants: Sequence[Entrant], rounds: int) -> dict[str, dict[str, float]]:
    """Alternates the entrants, so that a slow spell of the machine falls on all of them."""
    seconds: dict[str, dict[str, float]] = {worker.framework: {} for worker, _ in entrants}
    rounds_per_process = row.calls_per_process // COUNTED_TURN_CALLS
    for number in range(rounds):
        if rounds_per_process and number % rounds_per_process == 0:
            # A new predictor would not do: oneDNN keeps its kernels for the life of the process.
            for worker in {worker for worker, _ in entrants}:
                worker.restart()
        for worker, variant in entrants:
            best = seconds[worker.framework]
            median = worker.ask("median_seconds", row.name, variant)
            best[variant] = min(best.get(variant, math.inf), median)
    return seconds


def measure_imports(report: Report, pythons: dict[str, Path], rounds: int) -> None:
    best = report.import_seconds
    with machine.pinned(1):
        for _ in range(rounds):
            for name, python in pythons.items():
                spent = 0.0
                while spent < IMPORT_TURN_SECONDS:
                    seconds = import_seconds(name, python)
                    best[name], spent = min(best.get(name, math.inf), seconds), spent + seconds


def measure_cold_starts(report: Report, pythons: dict[str, Path], rounds: int) -> None:
    """Runs the detector once in each of many new processes, and keeps each variant's best."""
    given = inputs(DETECTOR)
    starts = [ColdStart(name, variant) for name in pythons for variant in OPENERS[name]]
    with machine.pinned(1), TemporaryDirectory() as folder:
        page, result = Path(folder, "page.npy"), Path(folder, "result.npy")
        np.save(page, given["x"])
        for _ in range(rounds):
            reference = None
            for start in reversed(starts):
                arguments = (start.framework, start.variant, given["model"], page, result)
                start.add(*cold_start(pythons[start.framework], *arguments))
                outputs = [np.load(result)]
                reference = reference or outputs
                subject = f"cold start, {start.title()} against {starts[-1].title()}"
                agreement.check(subject, outputs, reference, DETECTOR.tolerance)
    report.cold_starts = starts


def measure_growth(report: Report, python: Path, has_models: bool) -> None:
    """Each size has a process of its own for its memory."""
    with machine.pinned(1):
        for name, grows, work in figures(python, "growth.py"):
            if has_models or not name.startswith("OCR"):
                peaks = [figures(python, "growth.py", name, scale)[-1] for scale in (1, SCALE)]
                seconds = figures(python, "growth.py", name, 1, SCALE)[:2]
                report.growths.append(Growth(name, grows, work, seconds, peaks))


def measure_ranks(report: Report, python: Path, rounds: int) -> None:
    launch = "-m", "umiak.distributed.launch", "--nproc_per_node=2"
    if machine.core_count() < 2 or not figures(python, "-c", HAS_MPI):
        report.absences.append("The two ranks are absent: they need two cores, and umiak[mpi].")
        return
    with machine.pinned(2):
        report.rank_seconds = figures(python, *launch, "ranks.py", rounds)
